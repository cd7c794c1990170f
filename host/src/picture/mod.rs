//! Pictures of 8-bit RGBA, and their way from files and to and from a program's texels.

mod jpeg;
mod png;

use crate::{Error, Shape, files, limit};
use image::RgbaImage;
use mugo_isa::Format;
use std::path::Path;

/// Why a file gives no picture.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A picture of at least one pixel, with a byte each of red, green, blue and alpha.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture(pub(crate) RgbaImage);

impl Picture {
    /// Reads a PNG or a JPEG, told by its contents, and turns it upright if it says how.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = files::read(path, "a picture file", limit::PICTURE_FILE_BYTES)?;
        let path = path.into();
        let decoded = if file.starts_with(png::SIGNATURE) {
            png::decode(&file)
        } else if file.starts_with(jpeg::SIGNATURE) {
            jpeg::decode(&file)
        } else {
            return Err(Error::NotAPicture { path });
        };
        let (mut image, orientation) = decoded.map_err(|cause| Error::Decode { path, cause })?;
        image.apply_orientation(orientation);
        Ok(Self(image.into_rgba8()))
    }

    /// The picture that these texels show, or `None` if there are none or too few.
    ///
    /// Words of the formats other than `rgba8` are taken as floats, and `r32` is grey.
    pub(crate) fn from_texels(shape: Shape, words: &[u32]) -> Option<Self> {
        // A cast rounds down and turns NaN into 0, so this is the machine's own rule.
        let byte = |&word: &u32| (f32::from_bits(word).clamp(0.0, 1.0) * 255.0 + 0.5) as u8;
        let words = words.get(..shape.words()).filter(|w| !w.is_empty())?.iter();
        let bytes = match shape.format {
            Format::Rgba8 => words.flat_map(|word| word.to_le_bytes()).collect(),
            Format::R32 => words.map(byte).flat_map(|v| [v, v, v, 255]).collect(),
            Format::Rgba32 => words.map(byte).collect(),
            _ => return None,
        };
        RgbaImage::from_raw(shape.width, shape.height, bytes).map(Self)
    }

    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.0.width()
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.0.height()
    }

    /// Red, green, blue and alpha of each pixel, row by row from the top.
    pub fn bytes(&self) -> &[u8] {
        self.0.as_raw()
    }

    /// The same colours, with an alpha of 255.
    #[must_use]
    pub fn opaque(mut self) -> Self {
        self.0.pixels_mut().for_each(|pixel| pixel[3] = 255);
        self
    }

    /// Its pixels as texels. `r32` keeps red alone.
    pub(crate) fn to_texels(&self, format: Format) -> Vec<u32> {
        let float = |&byte: &u8| (f32::from(byte) / 255.0).to_bits();
        match format {
            Format::R32 => self.bytes().iter().step_by(4).map(float).collect(),
            Format::Rgba32 => self.bytes().iter().map(float).collect(),
            _ => self.0.pixels().map(|p| u32::from_le_bytes(p.0)).collect(),
        }
    }
}
