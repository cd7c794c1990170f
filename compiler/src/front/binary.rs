//! SPIR-V files.

use crate::Error;
use rspirv::spirv::MAGIC_NUMBER;

/// The words of a module that was saved in either byte order.
pub(super) fn words(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let (words, rest) = bytes.as_chunks();
    let orders: [fn([u8; 4]) -> u32; 2] = [u32::from_le_bytes, u32::from_be_bytes];
    let first = words.first().copied().unwrap_or_default();
    let Some(read) = orders.into_iter().find(|read| read(first) == MAGIC_NUMBER) else {
        let error = Error::new("this is not SPIR-V: it does not start with the magic number");
        return Err(error.with_help("give the binary module; `spirv-as` makes one from assembly"));
    };
    if !rest.is_empty() {
        let length = bytes.len();
        return Err(Error::new(format!(
            "the SPIR-V is cut short: {length} bytes are not a whole number of words"
        )));
    }
    Ok(words.iter().copied().map(read).collect())
}
