//! What an import has to say of its result.

use crate::measure::Deviation;
use crate::network::Network;
use crate::quantise::Quantised;
use crate::samples::Inputs;
use crate::{Activation, Options, emit};
use itertools::Itertools;
use std::fmt;

const HEADINGS: [&str; 6] = [
    "LAYER",
    "INPUTS",
    "OUTPUTS",
    "ACTIVATION",
    "WEIGHTS",
    "BYTES",
];

/// The layers, the size and the error of an import. It is displayed as lines of text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// From the first to the last.
    pub layers: Vec<LayerReport>,
    /// How the function is called.
    pub signature: String,
    /// What the weights and biases would take as f32.
    pub f32_bytes: usize,
    /// How many inputs the errors were measured on.
    pub tried_on: usize,
    /// The range of those, if they were random and no samples.
    pub range: Option<[f32; 2]>,
    /// How many other inputs it was calibrated with.
    pub calibrated_with: usize,
    /// The largest error of any output.
    pub largest_error: f64,
    /// The root of the errors' mean square.
    pub rms_error: f64,
    /// That of the original's outputs.
    pub rms_of_outputs: f64,
    /// If there are several outputs, for how many inputs the same one is the largest.
    pub same_top_output: Option<usize>,
    /// Whether neither the file nor the options named the activation.
    pub assumes_relu: bool,
}

/// A layer, as it was imported.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LayerReport {
    /// What the file calls it.
    pub name: String,
    /// How many values it takes.
    pub inputs: usize,
    /// How many it gives.
    pub outputs: usize,
    /// What follows it.
    pub activation: Activation,
    /// The name of their type.
    pub weights: &'static str,
    /// Whether only two of each four are kept.
    pub is_sparse: bool,
    /// Those of its weights and biases.
    pub bytes: usize,
}

impl Report {
    pub(crate) fn new(
        network: &Network,
        quantised: &[Quantised],
        inputs: &Inputs,
        deviation: &Deviation,
        options: &Options,
    ) -> Self {
        let layers = network.layers.iter().zip(quantised);
        let layers = layers.map(|(layer, made)| LayerReport {
            name: layer.name.clone(),
            inputs: made.inputs,
            outputs: made.outputs(),
            activation: made.activation,
            weights: made.format.element().name(),
            is_sparse: made.sparse,
            bytes: made.bytes(),
        });
        let floats = (network.layers.iter()).map(|layer| layer.weights.len() + layer.bias.len());
        let has_several = quantised.last().is_some_and(|last| last.outputs() > 1);
        Self {
            layers: layers.collect(),
            signature: emit::signature(quantised, options),
            f32_bytes: 4 * floats.sum::<usize>(),
            tried_on: inputs.measured.len(),
            range: options.samples.is_none().then_some(options.range),
            calibrated_with: inputs.calibrating.len(),
            largest_error: deviation.largest,
            rms_error: deviation.rms,
            rms_of_outputs: deviation.rms_of_outputs,
            same_top_output: has_several.then_some(deviation.agreements),
            assumes_relu: network.assumes_relu,
        }
    }

    /// The bytes of all weights and biases.
    pub fn bytes(&self) -> usize {
        self.layers.iter().map(|layer| layer.bytes).sum()
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let (bytes, original, measured) = (self.bytes(), self.f32_bytes, self.tried_on);
        let share = 100.0 * bytes as f64 / original as f64;
        let size = format!("{bytes} bytes, {share:.0}% of {original} in f32");
        let tried = match (self.range, self.calibrated_with) {
            (Some([low, high]), _) => format!("{measured} random inputs from {low} to {high}"),
            (_, 0) => format!("{measured} of your samples, too few to calibrate with"),
            (_, others) => {
                format!("{measured} of your samples, after calibrating with {others} others")
            }
        };
        let relative = 100.0 * self.rms_error / self.rms_of_outputs.max(f64::MIN_POSITIVE);
        let [largest, rms, relative] = [self.largest_error, self.rms_error, relative].map(rounded);
        let error = format!("largest {largest}, RMS {rms} ({relative}% of the outputs' RMS)");

        let mut facts = vec![
            ("function", self.signature.clone()),
            ("size", size),
            ("tried on", tried),
            ("error", error),
        ];
        if let Some(same) = self.same_top_output {
            facts.push(("top output", format!("the same for {same} of {measured}")));
        }
        if self.assumes_relu {
            let note = "the file names no activation, so relu is assumed; --activation sets it";
            facts.push(("note", note.into()));
        }
        facts
    }
}

impl LayerReport {
    fn cells(&self) -> [String; 6] {
        let sparse = if self.is_sparse { " 2:4" } else { "" };
        [
            self.name.clone(),
            self.inputs.to_string(),
            self.outputs.to_string(),
            self.activation.to_string(),
            format!("{}{sparse}", self.weights),
            self.bytes.to_string(),
        ]
    }
}

/// To three digits.
fn rounded(value: f64) -> String {
    let places = match value {
        0.0 => 0.0,
        _ => 2.0 - value.log10().floor(),
    };
    match places {
        0.0..=8.0 => format!("{value:.*}", places as usize),
        _ => format!("{value:.2e}"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut rows = vec![HEADINGS.map(String::from)];
        rows.extend(self.layers.iter().map(LayerReport::cells));
        let widths: [usize; 6] = std::array::from_fn(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            // `format!` takes no more, and a name may be of any length.
            widths.max().unwrap_or(0).min(u16::MAX.into())
        });
        for row in &rows {
            let mut cells = (row.iter().zip(widths)).map(|(cell, width)| format!("{cell:width$}"));
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        writeln!(f)?;
        (self.facts().iter()).try_for_each(|(name, fact)| writeln!(f, "{name:12}{fact}"))
    }
}
