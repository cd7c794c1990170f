//! `mugo info`. This gathers the facts, and `text` and `json` lay them out.

mod json;
mod text;

use crate::args::{Inputs, Source};
use crate::failure::Failure;
use crate::json::{Flag, document};
use crate::output::{print, warn};
use crate::parse::{self, Size};
use json::Report;
use mugo_host::board::Board;
use mugo_host::graph::Outline;
use mugo_host::{Core, Difference, Error, Frame, Precision, Shader, Target, Usage, Value, pc};
use mugo_isa::{Assumption, BindingKind, Program, UniformType};
use serde::Serialize;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mugo info shaders/julia.wgsl --max-gprs 8
  mugo info shaders/rings.wgsl --precision q16
  mugo info shaders/plasma.vliw --json")]
pub struct Args {
    /// The size of the picture by which --precision is compared with f32, or a graph's memory told
    #[arg(long, value_name = "WxH", value_parser = parse::size, default_value = "64x64")]
    size: Size,
    /// Its time, in seconds
    #[arg(long, value_name = "T", value_parser = parse::seconds, allow_hyphen_values = true, default_value = "1")]
    time: f32,
    #[command(flatten)]
    json: Flag,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    source: Source,
}

pub fn info(args: &Args) -> Result<(), Failure> {
    let shader = &args.source.load(&Target::Host)?;
    let comparison = args.compare(shader)?;
    let comparison = comparison.as_ref();
    if let (true, Some(Err(why))) = (args.json.is_set, comparison.map(|it| &it.found)) {
        warn(&format!("the difference from f32 is not measured: {why}"));
    }
    let graph = Outline::of(shader).map(|outline| Graph::new(outline, args.size));
    print(&match (graph.transpose()?, args.json.is_set) {
        (Some(graph), true) => document(&Report::of_graph(shader, &graph, comparison)),
        (Some(graph), false) => text::graph(shader, &graph, comparison),
        (None, true) => document(&Report::of_program(shader, &Usage::of(shader)?, comparison)),
        (None, false) => text::program(shader, &Usage::of(shader)?, comparison),
    })
}

/// A graph, for a picture of one size.
struct Graph<'a> {
    outline: Outline<'a>,
    size: Size,
    /// Each with the name of its node.
    programs: Vec<(&'a str, Usage)>,
    memory_bytes: usize,
}

impl<'a> Graph<'a> {
    fn new(outline: Outline<'a>, size: Size) -> Result<Self, Error> {
        let programs = outline.programs()?.into_iter();
        let programs = programs.map(|(node, shader)| Ok((node, Usage::of(&shader)?)));
        Ok(Self {
            programs: programs.collect::<Result<_, Error>>()?,
            memory_bytes: outline.memory_bytes(size.width, size.height)?,
            outline,
            size,
        })
    }

    fn fits(&self, board: &Board) -> bool {
        board.has_pipeline && self.memory_bytes <= board.job_bytes as usize
    }
}

/// One frame beside the same in f32.
struct Comparison {
    size: Size,
    time: f32,
    /// Or else why there is no measure.
    found: Result<Difference, String>,
}

impl Args {
    /// There is none unless another precision is asked for.
    fn compare(&self, shader: &Shader) -> Result<Option<Comparison>, Error> {
        let mut options = self.source.build_options(Core::Fpu);
        if std::mem::take(&mut options.compiler.precision) == Precision::F32 {
            return Ok(None);
        }
        let (size, time) = (self.size, self.time);
        let compared = |found| Ok(Some(Comparison { size, time, found }));
        if !self.source.path.is_file() {
            return compared(Err("the source can be read only once".into()));
        }
        let mut frame = Frame::new(size.width, size.height);
        frame.start = Some(time);
        let draw = |shader| {
            let mut setup = self.inputs.bind(shader)?;
            let colour = setup.read_colour()?;
            let work = setup.draw(&frame)?;
            colour.picture(&work, &pc::run(&work)?)
        };
        // A mistake in the inputs is an error. A program that makes no picture is none.
        self.inputs.bind(shader)?;
        let exact = Shader::open(&self.source.path, &options)?;
        let difference = || Ok::<_, Error>(Difference::between(&draw(&exact)?, &draw(shader)?));
        compared(match difference() {
            Ok(found) => found.ok_or("the pictures differ in size".into()),
            Err(error) => Err(error.to_string()),
        })
    }
}

/// What `--buffer` or `--texture` can name.
#[derive(Serialize)]
struct Input {
    #[serde(skip)]
    is_image: bool,
    name: String,
    number: u16,
    writable: bool,
}

fn bindings(shader: &Shader) -> Vec<Input> {
    let inputs = shader.program().bindings().filter_map(|binding| {
        let (is_image, writable) = match binding.kind() {
            BindingKind::Buffer { writable } => (false, writable),
            BindingKind::Image { writable, .. } => (true, writable),
            _ => return None,
        };
        Some(Input {
            is_image,
            name: binding.name().into(),
            number: binding.number(),
            writable,
        })
    });
    inputs.collect()
}

/// What a variant takes one component of a uniform to be.
struct Assumed {
    uniform: String,
    /// None for a scalar.
    component: Option<usize>,
    /// That of an f16 is its bits.
    value: Value,
}

fn assumptions(variant: &Program) -> Vec<Assumed> {
    let mut all = Vec::new();
    for uniform in variant.uniforms() {
        let (ty, count) = (uniform.ty(), uniform.default().len());
        for component in 0..count {
            let (word, half) = ty.locate(component);
            let place = (uniform.binding(), uniform.word() + word);
            let mask = half.map_or(u32::MAX, |at| 0xffff << at);
            let is_its = |it: &Assumption| {
                (it.binding.into(), it.word.into()) == place && it.mask & mask == mask
            };
            all.extend(variant.guard().find(is_its).map(|it| Assumed {
                uniform: uniform.name().into(),
                component: (count > 1).then_some(component),
                value: match (half, ty) {
                    (Some(at), _) => Value::Bits(it.bits >> at & 0xffff),
                    (_, UniformType::F32) => Value::Float(f32::from_bits(it.bits)),
                    (_, UniformType::I32) => Value::Integer(it.bits.cast_signed().into()),
                    _ => Value::Integer(it.bits.into()),
                },
            }));
        }
    }
    all
}
