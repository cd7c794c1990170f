//! `mugo setup`.

use super::args::Setup;
use crate::failure::Failure;
use crate::json::{self, Float};
use crate::output::{note, print};
use mugo_host::lights::{self, Output, Rig};
use serde::Serialize;

#[derive(Serialize)]
struct Report<'a> {
    output: &'static str,
    pins: Vec<u8>,
    leds: Option<u16>,
    width: u16,
    height: u16,
    fps: u16,
    time_period_seconds: u32,
    brightness: Float<f32>,
    limit_milliamps: Option<u32>,
    inputs: Vec<Input<'a>>,
}

#[derive(Serialize)]
struct Input<'a> {
    uniform: &'a str,
    pin: u8,
    analog: bool,
    range: [Float<f32>; 2],
}

pub fn setup(args: &Setup) -> Result<(), Failure> {
    let Some(path) = &args.file else {
        let rig = args.link.open()?.rig()?;
        return print(&match args.json.is_set {
            true => json::document(&Report::new(rig.setup())),
            false => format!("{rig}\n"),
        });
    };
    let rig = Rig::from_file(path)?;
    args.link.open()?.configure(&rig)?;
    let stored = args.link.stored();
    note(&format!("the set-up is in use, and is {stored}"));
    Ok(())
}

impl<'a> Report<'a> {
    fn new(setup: &'a lights::Setup) -> Self {
        let inputs = setup.inputs.iter().map(|input| Input {
            uniform: input.name(),
            pin: input.pin(),
            analog: input.is_analog(),
            range: input.range().map(Float),
        });
        Self {
            output: match setup.output {
                Output::Ws2812 { .. } => "ws2812",
                Output::Sk6812Rgbw { .. } => "sk6812-rgbw",
                Output::Apa102 { .. } => "apa102",
                Output::Ssd1306 { .. } => "ssd1306",
                Output::St7789 { .. } => "st7789",
                _ => "other",
            },
            pins: setup.output.pins().collect(),
            leds: (!setup.is_display()).then_some(setup.leds),
            width: setup.width,
            height: setup.height,
            fps: setup.fps,
            time_period_seconds: setup.time_period_s,
            brightness: Float(f32::from(setup.color.brightness) / f32::from(u16::MAX)),
            limit_milliamps: setup.power.limit_ma,
            inputs: inputs.collect(),
        }
    }
}
