//! Sizes that are refused before anything is allocated for them.

use crate::Error;
use mugo_isa::limits;

/// Bytes in one buffer or image.
pub(crate) const MEMORY_BYTES: u64 = 1 << 30;

/// Bytes in the file of a picture.
pub(crate) const PICTURE_FILE_BYTES: u64 = 256 << 20;

/// Bytes that a buffer takes from a pipe or a device. They must be held before they can be counted.
pub(crate) const PIPED_BYTES: u64 = 256 << 20;

pub(crate) fn check(what: &'static str, found: u64, limit: u64) -> Result<(), Error> {
    if found > limit {
        return Err(Error::Limit { what, found, limit });
    }
    Ok(())
}

pub(crate) fn check_memory(bytes: u64) -> Result<(), Error> {
    check("bytes in a buffer or image", bytes, MEMORY_BYTES)
}

pub(crate) fn check_words(words: usize) -> Result<(), Error> {
    check_memory((words as u64).saturating_mul(4))
}

pub(crate) fn check_sides(width: u64, height: u64) -> Result<(), Error> {
    let what = "pixels along the side of an image or picture";
    check(what, width.max(height), limits::IMAGE_SIDE.into())
}

pub(crate) fn check_groups(groups: [u32; 3]) -> Result<(), Error> {
    let what = "groups along an axis";
    (groups.into_iter()).try_for_each(|count| check(what, count.into(), limits::GROUPS.into()))
}
