//! Draws a picture in characters.

use crate::Picture;
use image::{Rgba, RgbaImage, imageops};
use std::fmt::Write;

/// What a picture is drawn with. Either way a character is one pixel wide and two high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ink {
    /// Half blocks in 24-bit colour.
    Colour,
    /// Five shades of block, and no escape codes.
    Shades,
}

impl Picture {
    /// The picture as lines of text, shrunk if it would not fit `columns` and `lines`.
    pub fn to_text(&self, columns: u32, lines: u32, ink: Ink) -> String {
        let image = self.shrunk(columns, lines.saturating_mul(2));
        let mut text = String::new();
        for y in (0..image.height()).step_by(2) {
            for x in 0..image.width() {
                let (upper, lower) = (image.get_pixel(x, y), image.get_pixel_checked(x, y + 1));
                match ink {
                    Ink::Colour => half_block(&mut text, upper, lower),
                    Ink::Shades => text.push(shade(upper, lower.unwrap_or(upper))),
                }
            }
            if ink == Ink::Colour {
                text.push_str("\x1b[0m");
            }
            text.push('\n');
        }
        text
    }

    fn shrunk(&self, width: u32, height: u32) -> RgbaImage {
        let ratio = |room: u32, side: u32| f64::from(room) / f64::from(side);
        let scale = ratio(width, self.width()).min(ratio(height, self.height()));
        if scale >= 1.0 {
            return self.0.clone();
        }
        let scaled = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
        imageops::thumbnail(&self.0, scaled(self.width()), scaled(self.height()))
    }
}

fn half_block(text: &mut String, upper: &Rgba<u8>, lower: Option<&Rgba<u8>>) {
    for (layer, pixel) in [(38, Some(upper)), (48, lower)] {
        if let Some(Rgba([red, green, blue, _])) = pixel {
            // Writing to a string cannot fail.
            _ = write!(text, "\x1b[{layer};2;{red};{green};{blue}m");
        }
    }
    text.push('▀');
}

fn shade(upper: &Rgba<u8>, lower: &Rgba<u8>) -> char {
    const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];
    let luma = |pixel| usize::from(image::Pixel::to_luma(pixel)[0]);
    SHADES[(luma(upper) + luma(lower)) * SHADES.len() / 512]
}
