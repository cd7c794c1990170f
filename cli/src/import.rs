//! `mugo import`.

use crate::failure::Failure;
use crate::json::{self, Float};
use crate::output::{note, print};
use clap::ValueEnum;
use mugo_host::files;
use mugo_import::{Activation, Format, Language, Options, Orientation, Origin, Samples, limits};
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
The function is plain WGSL, GLSL or HLSL, as the output's extension says. mugo runs its layers on \
the matrix unit. Its signature, size and error are printed.

Examples:
  mugo import model.safetensors
  mugo import model.safetensors --quantise i8 --samples inputs.csv --into shader.wgsl
  mugo import siren.safetensors --activation sin:30 --name colour -o colour.glsl")]
pub struct Import {
    /// A chain of dense layers, as PyTorch, Keras or NumPy code saves it; `-` is standard input
    #[arg(value_name = "MODEL.safetensors")]
    model: PathBuf,
    /// A file for the function alone; `-` is standard output [default: MODEL.wgsl]
    #[arg(short, long, value_name = "OUT.wgsl|OUT.glsl|OUT.hlsl")]
    output: Option<PathBuf>,
    /// Add the function to this shader, or replace the one that an earlier import added
    #[arg(long, value_name = "SHADER", conflicts_with = "output")]
    into: Option<PathBuf>,
    /// The language, where no extension tells it [default: wgsl]
    #[arg(long, value_name = "LANGUAGE")]
    language: Option<LanguageName>,
    /// The function's name [default: MODEL_net]
    #[arg(long, value_name = "NAME", value_parser = name)]
    name: Option<String>,
    /// The type of the weights; fp8 is e4m3
    #[arg(
        short,
        long,
        visible_alias = "quantize",
        value_name = "TYPE",
        default_value = "f16"
    )]
    quantise: FormatName,
    /// Keep only two of each four weights (2:4)
    #[arg(long, visible_alias = "sparse")]
    prune: bool,
    /// Real inputs, to calibrate with and to measure the error on: a line of numbers for each, or
    /// a safetensors file
    #[arg(long, value_name = "FILE")]
    samples: Option<PathBuf>,
    /// Without samples, measure the error on random inputs in this range [default: -1,1]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    #[arg(conflicts_with = "samples")]
    range: Option<[f32; 2]>,
    /// What follows all hidden layers, or each in turn: none, relu, relu6, leaky_relu[:SLOPE], elu,
    /// gelu, silu, softplus, sigmoid, tanh, sin[:FREQUENCY], softmax [default: the file's, or relu]
    #[arg(long, value_name = "NAME[,NAME...]", value_delimiter = ',')]
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is help text")]
    activation: Vec<Activation>,
    /// What follows the last layer [default: the file's, or none]
    #[arg(long, value_name = "NAME")]
    output_activation: Option<Activation>,
    /// Take just these layers, in this order
    #[arg(long, value_name = "NAME[,NAME...]", value_delimiter = ',')]
    layers: Vec<String>,
    /// How the weights lie, where their names and shapes do not tell
    #[arg(long, value_name = "LAYOUT")]
    layout: Option<Layout>,
    #[command(flatten)]
    json: json::Flag,
}

#[derive(Serialize)]
struct Report<'a> {
    file: String,
    signature: &'a str,
    layers: Vec<Layer<'a>>,
    bytes: usize,
    f32_bytes: usize,
    tried_on: usize,
    calibrated_with: usize,
    largest_error: Float,
    rms_error: Float,
    rms_of_outputs: Float,
    same_top_output: Option<usize>,
    assumes_relu: bool,
}

#[derive(Serialize)]
struct Layer<'a> {
    name: &'a str,
    inputs: usize,
    outputs: usize,
    activation: String,
    weights: &'a str,
    sparse: bool,
    bytes: usize,
}

impl<'a> Report<'a> {
    fn new(report: &'a mugo_import::Report, file: &Path) -> Self {
        let layers = report.layers.iter().map(|layer| Layer {
            name: &layer.name,
            inputs: layer.inputs,
            outputs: layer.outputs,
            activation: layer.activation.to_string(),
            weights: layer.weights,
            sparse: layer.is_sparse,
            bytes: layer.bytes,
        });
        Self {
            file: file.to_string_lossy().into(),
            signature: &report.signature,
            layers: layers.collect(),
            bytes: report.bytes(),
            f32_bytes: report.f32_bytes,
            tried_on: report.tried_on,
            calibrated_with: report.calibrated_with,
            largest_error: Float(report.largest_error),
            rms_error: Float(report.rms_error),
            rms_of_outputs: Float(report.rms_of_outputs),
            same_top_output: report.same_top_output,
            assumes_relu: report.assumes_relu,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LanguageName {
    Wgsl,
    Glsl,
    Hlsl,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    F16,
    Fp8,
    E4m3,
    E5m2,
    #[value(alias = "int8")]
    I8,
}

#[derive(Clone, Copy, ValueEnum)]
enum Layout {
    /// A row for each output, as in `W @ x`
    OutIn,
    /// A row for each input, as in `x @ W`
    InOut,
}

fn name(text: &str) -> Result<String, mugo_import::Error> {
    mugo_import::check_name(text).map(|()| text.into())
}

fn range(text: &str) -> Result<[f32; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|n: &f32| n.is_finite());
    match text.split_once(',').map(|(a, b)| (number(a), number(b))) {
        Some((Some(low), Some(high))) if low < high => Ok([low, high]),
        _ => Err("expected two numbers, the lower first, such as 0,1"),
    }
}

pub fn import(args: &Import) -> Result<(), Failure> {
    let output = args.output()?;
    args.json.check_apart_from(&output)?;
    let mut options = args.options(&output)?;
    let model = files::read(&args.model, "a model", limits::FILE_BYTES)?;
    if let Some(path) = &args.samples {
        let bytes = files::read(path, "samples", limits::FILE_BYTES)?;
        options.samples = Some(Samples::parse(&bytes).map_err(blame(path))?);
    }
    let imported = mugo_import::import(&model, &options).map_err(blame(&args.model))?;

    let text = if args.into.is_some() {
        let shader = files::read(&output, "a source", limits::FILE_BYTES)?;
        mugo_import::splice(&shader, options.language, &options.name, &imported.source)
            .map_err(blame(&output))?
    } else {
        args.protect(&output)?;
        imported.source.into_bytes()
    };
    files::replace(&[(&output, text)])?;

    if args.json.is_set {
        return print(&json::document(&Report::new(&imported.report, &output)));
    }
    let report = imported.report.to_string();
    if files::is_stdout(&output) {
        note(report.trim_end());
        return Ok(());
    }
    print(&format!("{report}written to  {}\n", output.display()))
}

fn blame<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Failure {
    move |error| Failure::Input(format!("{}: {error}", path.display()))
}

impl Import {
    fn output(&self) -> Result<PathBuf, Failure> {
        let output = match (&self.into, &self.output) {
            (Some(path), _) | (_, Some(path)) => path.clone(),
            _ if self.model == Path::new("-") => "-".into(),
            _ => self.model.with_extension(match self.language {
                None | Some(LanguageName::Wgsl) => "wgsl",
                Some(LanguageName::Glsl) => "glsl",
                Some(LanguageName::Hlsl) => "hlsl",
            }),
        };
        let place = output.canonicalize().ok().filter(|place| place.is_file());
        let mut inputs = self.samples.iter().chain([&self.model]);
        match place.is_some() && inputs.any(|input| input.canonicalize().ok() == place) {
            true => Err(Failure::Usage(format!(
                "{} is an input; write to another file",
                output.display()
            ))),
            false => Ok(output),
        }
    }

    /// Refuses to replace a shader: one that holds an import, or one that nobody has named.
    fn protect(&self, output: &Path) -> Result<(), Failure> {
        if files::is_stdout(output) || !output.is_file() {
            return Ok(());
        }
        let old = files::read(output, "a source", limits::FILE_BYTES).unwrap_or_default();
        match mugo_import::origin(&old) {
            Origin::Imported => Ok(()),
            Origin::Other if self.output.is_some() => Ok(()),
            _ => Err(blame(output)(
                "it holds more than an imported function; put the function into it with --into, \
                 or name another file with -o",
            )),
        }
    }

    fn language(&self, output: &Path) -> Result<Language, Failure> {
        let refuse = |why| Err(Failure::Usage(format!("{} {why}", output.display())));
        let implied = match mugo_host::Language::of(output) {
            Some(mugo_host::Language::Wgsl) => Some(LanguageName::Wgsl),
            Some(mugo_host::Language::Glsl) => Some(LanguageName::Glsl),
            Some(mugo_host::Language::Hlsl) => Some(LanguageName::Hlsl),
            _ => None,
        };
        let is_named = files::extension(output).is_some();
        Ok(match (self.language, implied) {
            (Some(given), Some(implied)) if given != implied => {
                return refuse("has the extension of another language than --language");
            }
            (None, None) if is_named => {
                return refuse("is not a .wgsl, .glsl or .hlsl file; name one, or give --language");
            }
            (given, implied) => match given.or(implied) {
                None | Some(LanguageName::Wgsl) => Language::Wgsl,
                Some(LanguageName::Glsl) => Language::Glsl,
                Some(LanguageName::Hlsl) => Language::Hlsl,
            },
        })
    }

    fn options(&self, output: &Path) -> Result<Options, Failure> {
        let stem = self.model.file_stem().unwrap_or_default().to_string_lossy();
        let mut options = Options::default();
        options.name = (self.name.clone()).unwrap_or_else(|| mugo_import::default_name(&stem));
        options.language = self.language(output)?;
        options.format = match self.quantise {
            FormatName::F16 => Format::F16,
            FormatName::Fp8 | FormatName::E4m3 => Format::E4M3,
            FormatName::E5m2 => Format::E5M2,
            FormatName::I8 => Format::I8,
        };
        options.sparse = self.prune;
        options.activations.clone_from(&self.activation);
        options.output_activation = self.output_activation;
        options.layers.clone_from(&self.layers);
        options.orientation = self.layout.map(|layout| match layout {
            Layout::OutIn => Orientation::OutIn,
            Layout::InOut => Orientation::InOut,
        });
        options.range = self.range.unwrap_or(options.range);
        Ok(options)
    }
}
