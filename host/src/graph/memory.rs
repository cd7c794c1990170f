//! Shares the arena out, so that regions which never live at once lie in the same words.

use mugo_pipeline::Frame;
use mugo_pipeline::internal::format::Region;
use std::ops::RangeInclusive;

/// The size of picture at which regions are compared, since the true one is not known yet.
const TYPICAL: Frame = Frame::new(128, 128);

/// The life of what lasts from frame to frame.
pub(super) const ALWAYS: RangeInclusive<usize> = 0..=usize::MAX;

/// A region that has yet to get its place.
pub(super) struct Wanted {
    pub region: Region,
    /// The units that need it, by their positions in the order.
    pub life: RangeInclusive<usize>,
    pub name: String,
}

/// Gives the order of the regions in the file, and marks each that reuses the one before it there.
///
/// The largest are placed first, each in the first block whose regions it never meets.
pub(super) fn arrange(wanted: &mut [Wanted]) -> Vec<usize> {
    let mut by_size: Vec<_> = (0..wanted.len()).collect();
    by_size.sort_by_key(|&it| std::cmp::Reverse(wanted[it].region.words_within(TYPICAL)));
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for index in by_size {
        let life = &wanted[index].life;
        let is_apart = |&other: &usize| {
            let other = &wanted[other].life;
            other.end() < life.start() || life.end() < other.start()
        };
        match blocks.iter_mut().find(|block| block.iter().all(is_apart)) {
            Some(block) => {
                block.push(index);
                wanted[index].region.reuses = 1;
            }
            None => blocks.push(vec![index]),
        }
    }
    blocks.concat()
}
