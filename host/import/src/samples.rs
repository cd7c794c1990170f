//! The inputs on which a network is calibrated and measured.

use crate::tensors::{File, is_safetensors, other_format};
use crate::{Error, Options};
use std::borrow::Cow;

/// The most samples that are used. More change little, and take long.
const MOST: usize = 4096;
/// Fewer than this say too little to calibrate with.
const FEWEST_TO_CALIBRATE: usize = 32;
/// One in this many is held back, so that the error is not measured on what was fitted.
const HELD_BACK: usize = 4;
const RANDOM: usize = 1024;

const FORMATS: &str = "text with a sample on each line, or a safetensors file of one tensor";

/// Inputs such as a network will see: at least one, and all of one length.
#[derive(Clone, Debug)]
pub struct Samples {
    width: usize,
    values: Vec<f64>,
}

impl Samples {
    /// Reads a safetensors file of one tensor, whose first side counts the samples, or text with a
    /// sample on each line. Commas or spaces part its numbers, or else semicolons, and then they may
    /// have decimal commas. `#` starts a comment, and lines above the first number are a header.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let samples = match other_format(bytes) {
            _ if is_safetensors(bytes) => Self::from_tensor(bytes)?,
            None => Self::from_text(&mugo_compiler::decode(bytes))?,
            Some(_) => return Err(Error::SampleFormat(FORMATS)),
        };
        match samples.values.is_empty() {
            true => Err(Error::SampleFormat("at least one row of numbers")),
            false => Ok(samples),
        }
    }

    fn from_tensor(bytes: &[u8]) -> Result<Self, Error> {
        let [tensor] = &File::read(bytes)?.tensors[..] else {
            return Err(Error::SampleFormat(FORMATS));
        };
        let values = tensor.values()?;
        let width = values.len() / tensor.shape.first().map_or(1, |&count| count.max(1));
        Ok(Self { width, values })
    }

    fn from_text(text: &str) -> Result<Self, Error> {
        if text.contains('\0') {
            return Err(Error::SampleFormat(FORMATS));
        }
        let (mut width, mut values) = (0, Vec::new());
        for (line, text) in (1..).zip(text.lines()) {
            let wrong = |why| Error::SampleLine { line, why };
            let before = values.len();
            let numbers = text.split_once('#').map_or(text, |(numbers, _)| numbers);
            let numbers = match numbers.contains(';') {
                true => Cow::from(numbers.replace(',', ".")),
                false => Cow::from(numbers),
            };
            let words = numbers.split([',', ';', ' ', '\t']);
            let words = words
                .map(|it| it.trim_matches('"'))
                .filter(|it| !it.is_empty());
            if width == 0 && words.clone().all(|word| word.parse::<f32>().is_err()) {
                continue;
            }
            for word in words {
                let value = word.parse().ok().filter(|value: &f32| value.is_finite());
                let value = value.ok_or_else(|| wrong(format!("`{word:.40}` is not a number")))?;
                values.push(f64::from(value));
            }
            match values.len() - before {
                found if width == 0 => width = found,
                found if found == 0 || found == width => {}
                found => return Err(wrong(format!("it has {found} values, not {width}"))),
            }
        }
        Ok(Self { width, values })
    }
}

pub(crate) struct Inputs {
    /// None, unless there are enough real samples.
    pub calibrating: Vec<Vec<f64>>,
    pub measured: Vec<Vec<f64>>,
}

impl Inputs {
    pub fn new(options: &Options, inputs: usize) -> Result<Self, Error> {
        let mut random = fastrand::Rng::with_seed(0);
        let Some(samples) = &options.samples else {
            let [low, high] = options.range.map(f64::from);
            let mut value = |_| low + (high - low) * random.f64();
            let measured = (0..RANDOM).map(|_| (0..inputs).map(&mut value).collect());
            return Ok(Self {
                calibrating: Vec::new(),
                measured: measured.collect(),
            });
        };
        if samples.width != inputs {
            let found = samples.width;
            return Err(Error::SampleWidth { found, inputs });
        }
        // Samples often come sorted, or with a period.
        let mut order = Vec::from_iter(0..(samples.values.len() / inputs) as u32);
        for last in 1..order.len() {
            order.swap(last, random.u32(..=last as u32) as usize);
        }
        let row = |index| samples.values[index as usize * inputs..][..inputs].to_vec();
        let mut calibrating: Vec<_> = order.into_iter().take(MOST).map(row).collect();
        let count = calibrating.len();
        let measured = calibrating.split_off(match count {
            ..FEWEST_TO_CALIBRATE => 0,
            _ => count - count / HELD_BACK,
        });
        Ok(Self {
            calibrating,
            measured,
        })
    }
}
