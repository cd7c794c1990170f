//! What `profile` and `trace` share: which threads run, and on what inputs.

use crate::args::Inputs;
use crate::failure::Failure;
use crate::inputs::warn_of_unbound;
use crate::output::show;
use crate::parse::{self, Size};
use clap::{Args, value_parser};
use mugo_host::lights::Rig;
use mugo_host::{Frame, Place, Setup, Shader, Work};
use mugo_isa::Stage;
use std::path::{Path, PathBuf};

const DEFAULT_SIZE: Size = Size {
    width: 64,
    height: 64,
};

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Launch {
    /// Draw a picture of this size, as `render` does [default for a pixel program: 64x64]
    #[arg(long, value_name = "WxH", value_parser = parse::size, group = "threads")]
    size: Option<Size>,
    /// Draw for the LEDs or the display of a set-up file
    #[arg(long, value_name = "FILE.toml", group = "threads")]
    setup: Option<PathBuf>,
    /// Run this many groups, as `run` does [default for a compute program: 1]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse::groups, group = "threads")]
    groups: Option<[u32; 3]>,
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", value_parser = parse::seconds, allow_hyphen_values = true)]
    time: Option<f32>,
    /// Stop with an error when one wave has made this many loop passes and calls
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    fuel: Option<u32>,
    /// Give every lane a start value: R0.x=0.25 (a float), R0.z=3 (an integer), R1.w=0x3f800000 (bits)
    #[arg(long, value_name = "REG=VALUE", value_parser = parse::preset)]
    set: Vec<(Place, u32)>,
    #[command(flatten)]
    inputs: Inputs,
}

/// Makes the work of each frame.
pub struct Works<'a> {
    setup: Setup<'a>,
    rig: Option<Rig>,
    /// None for a dispatch.
    pub frame: Option<Frame>,
    groups: [u32; 3],
}

impl Launch {
    /// Binds the inputs. If no flag says otherwise, it draws a pixel program, or any if `draws`.
    pub fn prepare<'a>(
        &self,
        path: &Path,
        shader: &'a Shader,
        draws: bool,
    ) -> Result<Works<'a>, Failure> {
        shader.warnings().iter().for_each(show);
        let mut setup = self.inputs.bind(shader)?;
        for &(place, bits) in &self.set {
            setup.set(place, bits)?;
        }
        self.fuel.into_iter().for_each(|fuel| setup.set_fuel(fuel));

        let is_pixel = shader.program().header().stage == Stage::Pixel;
        let rig = self.setup.as_deref().map(Rig::from_file).transpose()?;
        let by_default = (self.groups.is_none() && (is_pixel || draws)).then_some(DEFAULT_SIZE);
        let sized = (self.size.or(by_default)).map(|size| Frame::new(size.width, size.height));
        let mut frame = rig.as_ref().map(Rig::frame).or(sized);
        if let Some(frame) = &mut frame {
            frame.start = self.time;
            match setup.read_colour() {
                // A pasted listing may export nothing.
                Err(mugo_host::Error::NoPicture) if is_pixel => {}
                read => drop(read?),
            }
        }
        warn_of_unbound(path, &setup);
        let groups = self.groups.unwrap_or([1; 3]);
        Ok(Works {
            setup,
            rig,
            frame,
            groups,
        })
    }
}

impl Works<'_> {
    pub fn work(&self, index: u32) -> Result<Work, Failure> {
        let Some(mut frame) = self.frame else {
            return Ok(self.setup.dispatch(self.groups)?);
        };
        frame.index = index;
        Ok(match &self.rig {
            Some(rig) => rig.work(&self.setup, &frame)?,
            None => self.setup.draw(&frame)?,
        })
    }
}
