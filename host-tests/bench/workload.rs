//! The benchmarks: each a listing, its native twin, and what is asked of it.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mugo_host::{BuildOptions, Outcome, Setup, Shader, Value, Work};

use crate::native::{self, COUNT, Image, TIME, VIEW, math::Fast};

pub struct Workload {
    pub name: &'static str,
    listing: &'static str,
    uniforms: &'static [(&'static str, &'static [f32])],
    pub twin: fn(&mut Image),
    /// FNV-1a of the twin's output, on any target.
    pub checksum: u32,
    /// How many levels a colour may be from the twin's, whose sine is not the instruction set's.
    tolerance: u8,
    /// The most cycles allowed on the Cortex-M4F, as a multiple of the twin's.
    pub ratio_limit: f64,
    /// The most plan and arena allowed there.
    pub memory_limit: Option<u32>,
}

/// In the order in which the twins' image runs them.
pub const WORKLOADS: [Workload; 2] = [
    Workload {
        name: "plasma",
        listing: include_str!("plasma.vliw"),
        uniforms: &[("time", &[TIME])],
        twin: |pixels| native::plasma::<Fast>(black_box(TIME), pixels),
        checksum: 0xa55f_5af3,
        tolerance: 1,
        ratio_limit: 3.0,
        memory_limit: Some(4096),
    },
    Workload {
        name: "mandelbrot",
        listing: include_str!("mandelbrot.vliw"),
        uniforms: &[("origin", &VIEW.origin), ("step", &[VIEW.step])],
        twin: |pixels| native::mandelbrot(black_box(&VIEW), pixels),
        checksum: 0xfcc5_3802,
        tolerance: 0,
        ratio_limit: 6.0,
        memory_limit: None,
    },
];

impl Workload {
    /// The dispatch of all the invocations.
    pub fn work(&self) -> Result<Work> {
        let path = Path::new(self.name).with_extension("vliw");
        let shader = Shader::assemble(&path, self.listing, &BuildOptions::default())?;
        let mut setup = Setup::new(&shader);
        for (name, values) in self.uniforms {
            let values: Vec<_> = values.iter().copied().map(Value::Float).collect();
            setup.set_uniform(name, &values)?;
        }
        setup.bind_zeros("pixels", size_of::<Image>() as u64)?;
        setup.read_bytes("pixels")?;
        Ok(setup.dispatch([4, 4, 1])?)
    }

    /// Fails unless an outcome holds the twin's picture.
    pub fn check(&self, outcome: &Outcome) -> Result<()> {
        let mut expected = [0; COUNT];
        (self.twin)(&mut expected);
        let expected = expected.map(u32::to_le_bytes);
        let name = self.name;
        ensure!(
            native::checksum(expected.as_flattened()) == self.checksum,
            "{name}: the PC's twin is wrong"
        );

        let found = outcome
            .slots
            .iter()
            .flatten()
            .find(|words| words.len() == COUNT);
        let found = found.with_context(|| format!("{name}: there is no picture"))?;
        for (index, (found, expected)) in found
            .iter()
            .map(|word| word.to_le_bytes())
            .zip(expected)
            .enumerate()
        {
            let is_close = found
                .iter()
                .zip(expected)
                .all(|(a, b)| a.abs_diff(b) <= self.tolerance);
            ensure!(
                is_close,
                "{name}: pixel {index} is {found:?}, and the twin's is {expected:?}"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_listing_draws_the_picture_of_its_twin() -> Result<()> {
        WORKLOADS
            .iter()
            .try_for_each(|workload| workload.check(&mugo_host::pc::run(&workload.work()?)?))
    }

    #[test]
    fn a_picture_that_is_two_levels_off_fails_the_check() -> Result<()> {
        let [plasma, _] = &WORKLOADS;
        let mut pixels = [0; COUNT];
        (plasma.twin)(&mut pixels);
        pixels[COUNT - 1] ^= 2;
        let mut outcome = Outcome::default();
        outcome.slots.push(Some(pixels.to_vec()));
        assert!(
            plasma
                .check(&outcome)
                .is_err_and(|error| error.to_string().contains("pixel 1023"))
        );
        Ok(())
    }
}
