//! PNG files, whose header is held to their data before any memory is set aside for it.

use super::Cause;
use crate::limit;
use flate2::read::ZlibDecoder;
use image::codecs::png::PngDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, Limits};
use std::io::{self, Cursor, Read};

pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// For all but the pixels: a profile of colours, for one, is compressed too.
const METADATA_BYTES: u64 = 64 << 20;

pub(super) fn decode(file: &[u8]) -> Result<(DynamicImage, Orientation), Cause> {
    let mut header = png::Decoder::new(Cursor::new(file));
    let info = header.read_header_info()?;
    limit::check_sides(info.width.into(), info.height.into())?;
    let samples = (u64::from(info.width) * u64::from(info.height)) * info.bytes_per_pixel() as u64;
    limit::check_memory(samples)?;
    check_length(file, info)?;

    let mut limits = Limits::default();
    limits.max_alloc = Some(METADATA_BYTES);
    let mut decoder = PngDecoder::with_limits(Cursor::new(file), limits)?;
    let orientation = decoder.orientation()?;
    let image = DynamicImage::from_decoder(decoder)?;
    Ok((image, orientation))
}

/// The decoder would pass over data that is left, and make a picture of rows that are out of step.
fn check_length(file: &[u8], info: &png::Info) -> Result<(), Cause> {
    let needed = inflated_bytes(info);
    // Some encoders leave a few bytes over, but never a row.
    let too_many = needed + info.raw_row_length() as u64;
    let data = Vec::from_iter(data_chunks(file)).concat();
    let mut inflater = ZlibDecoder::new(&data[..]);
    let ending = io::copy(&mut inflater.by_ref().take(too_many), &mut io::sink());
    let found = match (ending, inflater.total_out()) {
        (Err(cause), _) if cause.kind() != io::ErrorKind::UnexpectedEof => {
            return Err(Cause::from(cause));
        }
        (_, found) if found < needed => found.to_string(),
        (_, found) if found >= too_many => format!("{too_many} or more"),
        _ => return Ok(()),
    };
    let (width, height) = info.size();
    Err(Cause::from(format!(
        "its header says {width}x{height} pixels, which take {needed} bytes, and it holds {found}"
    )))
}

/// The bytes of all rows, with that of each one's filter.
fn inflated_bytes(info: &png::Info) -> u64 {
    /// Each pass's first column and row, and its steps between them.
    const INTERLACED: [[u32; 4]; 7] = [
        [0, 0, 8, 8],
        [4, 0, 8, 8],
        [0, 4, 4, 8],
        [2, 0, 4, 4],
        [0, 2, 2, 4],
        [1, 0, 2, 2],
        [0, 1, 1, 2],
    ];
    let passes: &[_] = match info.interlaced {
        true => &INTERLACED,
        false => &[[0, 0, 1, 1]],
    };
    let bytes = |&[left, top, across, down]: &[u32; 4]| {
        let columns = info.width.saturating_sub(left).div_ceil(across);
        let rows = info.height.saturating_sub(top).div_ceil(down);
        match columns {
            0 => 0,
            _ => info.raw_row_length_from_width(columns) as u64 * u64::from(rows),
        }
    };
    passes.iter().map(bytes).sum()
}

/// The last may be cut short.
fn data_chunks(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    const CRC_BYTES: usize = 4;
    let mut rest = &file[SIGNATURE.len()..];
    let chunks = std::iter::from_fn(move || {
        let length = u32::from_be_bytes(*rest.split_off(..4)?.first_chunk()?);
        let kind = rest.split_off(..4)?;
        let data = rest.split_off(..rest.len().min(length as usize))?;
        rest = rest.get(CRC_BYTES..).unwrap_or_default();
        Some((kind, data))
    });
    chunks.filter_map(|(kind, data)| (kind == b"IDAT").then_some(data))
}
