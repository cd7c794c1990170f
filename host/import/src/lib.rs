//! Turns a small dense network into a shader function for mugo's matrix unit.
//!
//! [`import`] goes through these stages:
//!
//! 1. The **tensors** of a safetensors file are read as f64.
//! 2. Their **names** and shapes say which make a layer, and in what **order** the layers stand.
//! 3. Each layer is **quantised**, and perhaps pruned. With sample inputs, later weights
//!    **compensate** for the error of earlier ones.
//! 4. The result is **measured** against the original.
//! 5. It is **emitted** as plain WGSL, GLSL or HLSL, whose layer functions mugo compiles to `MMA`.
//!
//! WGSL cannot include a file, so [`splice`] puts the result into a shader.

mod activation;
mod compensate;
mod emit;
mod error;
mod format;
mod measure;
mod names;
mod network;
mod order;
mod quantise;
mod report;
mod samples;
mod splice;
mod tensors;

pub use activation::Activation;
pub use emit::Language;
pub use error::Error;
pub use format::Format;
pub use names::{check_name, default_name};
pub use order::Orientation;
pub use report::{LayerReport, Report};
pub use samples::Samples;
pub use splice::{Origin, origin, splice};

use network::Network;
use samples::Inputs;

/// What is refused as too large.
pub mod limits {
    /// The bytes of a model, or of a file of samples.
    pub const FILE_BYTES: u64 = 64 << 20;
    /// The bytes of a model's header, which lists its tensors.
    pub const HEADER_BYTES: usize = 4 << 20;
    /// The layers of a network.
    pub const LAYERS: usize = 32;
    /// The inputs or the outputs of a layer.
    pub const WIDTH: usize = 1024;
    /// The weights of all layers.
    pub const WEIGHTS: usize = 1 << 18;
    /// The bytes of the text, which leaves 32 KiB of the compiler's limit to the rest of a shader.
    pub const SOURCE_BYTES: usize = mugo_compiler::SOURCE_BYTES - (32 << 10);
    /// The bytes of the function's name, which is a part of the layer functions' names.
    pub const NAME_BYTES: usize = 22;
}

/// How to read a model, and what to make of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The function's name.
    pub name: String,
    /// The language to write.
    pub language: Language,
    /// The type of the weights.
    pub format: Format,
    /// Whether to keep only two of each four weights.
    pub sparse: bool,
    /// One for all hidden layers, one for each of them, or one for each layer. If there is none,
    /// the file's metadata decides, or else it is ReLU.
    pub activations: Vec<Activation>,
    /// That of the last layer.
    pub output_activation: Option<Activation>,
    /// The layers to take, in order. If there is none, all are taken.
    pub layers: Vec<String>,
    /// How the weights lie, where their names and shapes do not tell.
    pub orientation: Option<Orientation>,
    /// Real inputs, to calibrate with and to measure the error on.
    pub samples: Option<Samples>,
    /// Without samples, the error is measured on random inputs between these two.
    pub range: [f32; 2],
}

impl Default for Options {
    fn default() -> Self {
        Self {
            name: "net".into(),
            language: Language::Wgsl,
            format: Format::F16,
            sparse: false,
            activations: Vec::new(),
            output_activation: None,
            layers: Vec::new(),
            orientation: None,
            samples: None,
            range: [-1.0, 1.0],
        }
    }
}

/// A network as a shader function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The function and all that it needs.
    pub source: String,
    /// Its layers, size and error.
    pub report: Report,
}

/// Imports the bytes of a safetensors file. The same bytes and options give the same text.
pub fn import(model: &[u8], options: &Options) -> Result<Imported, Error> {
    check_name(&options.name)?;
    let network = Network::read(model, options)?;
    let inputs = Inputs::new(options, network.inputs())?;
    let layers = quantise::network(&network, &inputs, options);
    let source = emit::source(&layers, options);
    if source.len() > limits::SOURCE_BYTES {
        let hint = match (options.format, options.sparse) {
            (Format::F16, _) => "; --quantise i8 about halves it",
            (_, false) => "; --prune takes off about a third",
            (_, true) => "",
        };
        let found = source.len();
        return Err(Error::TextTooLong { found, hint });
    }
    let deviation = measure::deviation(&network, &layers, &inputs.measured)?;
    let report = Report::new(&network, &layers, &inputs, &deviation, options);
    Ok(Imported { source, report })
}
