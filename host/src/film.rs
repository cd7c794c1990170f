//! Encodes frames as a PNG or a GIF.

use crate::{Error, Picture};

/// The format of a picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// Exact colours. Several frames make an animated PNG, whose still picture is the first.
    Png,
    /// At most 256 colours in each frame.
    Gif,
}

impl FileFormat {
    /// A file of one picture.
    pub fn encode(self, picture: Picture) -> Result<Vec<u8>, Error> {
        self.encode_frames(1, 1, |_| Ok(picture.clone()))
    }

    /// A file of `count` frames of one size, which play in a loop at `fps` frames a second.
    /// Each frame is asked for in turn, and is not kept.
    pub fn encode_frames<E: From<Error>>(
        self,
        count: u32,
        fps: u16,
        mut frame: impl FnMut(u32) -> Result<Picture, E>,
    ) -> Result<Vec<u8>, E> {
        let first = frame(0)?;
        let size = (first.width(), first.height());
        let frames = [Ok(first)].into_iter().chain((1..count).map(frame));
        let mut file = Vec::new();
        match self {
            Self::Png => write_png(&mut file, size, count, fps, frames)?,
            Self::Gif => write_gif(&mut file, size, fps, frames)?,
        }
        Ok(file)
    }
}

fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Encode(cause.into())
}

fn write_png<E: From<Error>>(
    file: &mut Vec<u8>,
    (width, height): (u32, u32),
    count: u32,
    fps: u16,
    frames: impl Iterator<Item = Result<Picture, E>>,
) -> Result<(), E> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    if count > 1 {
        encoder.set_animated(count, 0).map_err(failed)?;
        encoder.set_frame_delay(1, fps).map_err(failed)?;
    }
    let mut writer = encoder.write_header().map_err(failed)?;
    for frame in frames {
        writer.write_image_data(frame?.bytes()).map_err(failed)?;
    }
    Ok(writer.finish().map_err(failed)?)
}

fn write_gif<E: From<Error>>(
    file: &mut Vec<u8>,
    (width, height): (u32, u32),
    fps: u16,
    frames: impl Iterator<Item = Result<Picture, E>>,
) -> Result<(), E> {
    /// The palette is learnt from one pixel in this many, as its authors advise.
    const SAMPLING: i32 = 10;
    let side = |side: u32| u16::try_from(side).map_err(failed);
    let mut encoder = gif::Encoder::new(file, side(width)?, side(height)?, &[]).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    for (index, frame) in (0..).zip(frames) {
        let frame = frame?.0;
        let (width, height) = (side(frame.width())?, side(frame.height())?);
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut frame.into_raw(), SAMPLING);
        frame.delay = gif_delay(index, fps);
        encoder.write_frame(&frame).map_err(failed)?;
    }
    encoder.into_inner().map_err(failed)?;
    Ok(())
}

/// A GIF counts in hundredths of a second, so delays vary to keep time. Viewers turn a delay below
/// 2 into 10.
fn gif_delay(index: u64, fps: u16) -> u16 {
    let start = |index| index * 100 / u64::from(fps.max(1));
    (start(index + 1) - start(index)).max(2) as u16
}
