//! JPEG files, decoded strictly: a lenient decoder makes up whatever the header promises.

use super::Cause;
use crate::limit;
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

pub(super) const SIGNATURE: &[u8] = b"\xff\xd8\xff";

const BASELINE: u8 = 0xc0;
const PROGRESSIVE: u8 = 0xc2;
const SCAN: u8 = 0xda;

/// The most rows that are coded together.
const BAND: u16 = 32;
/// The most that a square of that side takes in a progressive file's first scan, which has one
/// coefficient of each block: 16 blocks of 4 components, each with its escapes and a restart marker.
const FIRST_SCAN_BYTES: usize = 16 * 4 * 10;

pub(super) fn decode(file: &[u8]) -> Result<(DynamicImage, Orientation), Cause> {
    let mut decoder = open(file)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    limit::check_sides(width as u64, height as u64)?;
    let size = format!("its header says {width}x{height} pixels");
    // The first scan has a bit or more for each block. Were a progressive one to end early, even the
    // strict decoder would go on.
    let blocks = |side: usize| width.div_ceil(side) * height.div_ceil(side);
    let (least, found) = (blocks(8).div_ceil(8), first_scan_bytes(file));
    if let Some(found) = found.filter(|&found| found < least) {
        let error = format!("{size}, which take at least {least} bytes, and it holds {found}");
        return Err(error.into());
    }
    let holds_more = match find(file, PROGRESSIVE) {
        Some(_) => found > Some(blocks(BAND.into()) * FIRST_SCAN_BYTES),
        None => holds_more_rows(file),
    };
    if holds_more {
        return Err(format!("{size}, and it holds more").into());
    }
    let pixels = decoder.decode().map_err(|cause| {
        let cause = cause.to_string();
        let (bytes, cause) = (file.len(), cause.trim().trim_matches('"'));
        Cause::from(format!(
            "{size}, and its {bytes} bytes do not hold them: {cause}"
        ))
    })?;
    // A file may state its height only after its data.
    let (width, height) = decoder.dimensions().unwrap_or_default();
    limit::check_sides(width as u64, height as u64)?;
    let image = RgbImage::from_raw(width as u32, height as u32, pixels);
    let image = image.filter(|image| !image.is_empty());
    let image = image.ok_or_else(|| Cause::from("it holds no picture"))?;
    let orientation = (decoder.exif()).and_then(|exif| Orientation::from_exif_chunk(exif));
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    Ok((image.into(), orientation))
}

/// Cameras leave stray bytes between headers, so only the data is held to the standard.
fn open(file: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>, DecodeErrors> {
    let options = DecoderOptions::default().set_strict_mode(false);
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers()?;
    decoder.set_options(decoder.options().set_strict_mode(true));
    Ok(decoder)
}

/// No decoder minds data that is left over. So this asks for more rows than a baseline header has.
fn holds_more_rows(file: &[u8]) -> bool {
    let taller = || {
        let at = find(file, BASELINE)? + 3;
        let height = u16::from_be_bytes(*file.get(at..)?.first_chunk()?);
        let mut taller = file.to_vec();
        let more = height.checked_add(BAND).filter(|_| height > 0)?;
        taller[at..at + 2].copy_from_slice(&more.to_be_bytes());
        open(&taller).ok()?.decode().ok()
    };
    taller().is_some()
}

fn first_scan_bytes(file: &[u8]) -> Option<usize> {
    let header = find(file, SCAN)?;
    let data = file.get(header + segment_bytes(file, header)?..)?;
    let is_marker = |pair: &[u8]| matches!(pair, [0xff, 0xc0..=0xcf | 0xd8..=0xfe]);
    Some(data.windows(2).position(is_marker).unwrap_or(data.len()))
}

/// Where the first segment with this marker has its length.
fn find(file: &[u8], marker: u8) -> Option<usize> {
    let mut at = 2;
    loop {
        match *file.get(at..)? {
            [0xff, found, ..] if found == marker => return Some(at + 2),
            [0xff, SCAN, ..] => return None,
            [0xff, 0xc0..=0xfe, ..] => at += 2 + segment_bytes(file, at + 2)?,
            _ => at += 1,
        }
    }
}

fn segment_bytes(file: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*file.get(at..)?.first_chunk()?).into())
}
