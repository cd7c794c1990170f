//! The command line.

use crate::json;
use crate::parse::{self, BufferData, Named, Size, TextureData};
use clap::builder::PossibleValuesParser;
use clap::error::{ContextKind, ContextValue};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use mugo_host::{Place, Precision, Target, Value, passes};
use mugo_isa::{Channel, Width};
use std::num::NonZero;
use std::path::{Path, PathBuf};

/// A GPU for a microcontroller: builds shader programs, and runs them on this PC or on a board
/// with the same bits.
#[derive(Parser)]
#[command(
    version,
    propagate_version = true,
    max_term_width = 100,
    after_help = "\
Examples:
  mugo render shaders/plasma.vliw --size 64x48 --frames 120
  mugo render shaders/plasma.vliw --size 64x48 --on qemu:mps2-an386 --cycles -o plasma.png
  mugo render pasted.wgsl --size 640x360 --time 2 -o picture.png
  mugo run pasted.vliw --set R0.x=0.25 --get R3.x
  mugo flash --board pico
  mugo live shaders/fire.glsl

`mugo COMMAND --help` has more. Exit status: 0 done, 1 bad input or a fault, 2 bad usage."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

impl Cli {
    /// Parses the arguments of this process. The help and the version count as errors.
    pub fn read() -> Result<Self, clap::Error> {
        Self::try_parse().map_err(|mut mistake| {
            if let Some(ContextValue::String(word)) = mistake.get(ContextKind::InvalidSubcommand)
                && Path::new(word).is_file()
            {
                let tip = format!("to see that file drawn: mugo render {word} --size 64x64");
                let tips = ContextValue::StyledStrs(vec![tip.into()]);
                mistake.insert(ContextKind::Suggested, tips);
            }
            mistake
        })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile or assemble sources, verify them, and write each as a program file
    Build(Build),
    /// Print a program as a listing that builds back to the same bytes
    Disasm(Disasm),
    /// Draw a picture or an animation, in the terminal or into a file
    Render(Render),
    /// Run a program on buffers and registers
    Run(Run),
    /// Show a program's size, its inputs, and how many of its waves fit on each board
    Info(crate::info::Args),
    /// Show where a shader's time goes, and how fast it should run on each board
    Profile(crate::profile::Profile),
    /// Follow one pixel or thread through a shader, and find NaNs, bad accesses and races
    Trace(crate::trace::Trace),
    /// List the functions that a library defines and needs
    Functions(crate::functions::Args),
    /// Show or clear the cache of compiled programs
    Cache(crate::cache::Args),
    /// Turn a small dense network into a function that a shader can call
    Import(crate::import::Import),
    /// Put mugo's firmware on a real board
    Flash(crate::flash::Flash),
    #[command(flatten)]
    Board(crate::board::Command),
    /// List the boards, emulated and real, and how far each was tested
    Boards(crate::boards::Args),
    /// Print a script with which a shell completes commands and flags
    Completions(crate::completions::Args),
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo build shaders/plasma.vliw -o plasma.mugo
  mugo build kernels.hlsl --entry Blur -D RADIUS=2 --max-gprs 8
  mugo build shaders/*.vliw -o built
  mugo build --library shapes.wgsl
  mugo build scene.wgsl --link shapes.mugolib --link std
  mugo build pasted.vliw --emit listing")]
pub struct Build {
    /// The program file, or a folder for several [default: SRC with the extension .mugo, or none
    /// with --emit]
    #[arg(short, long, value_name = "OUT.mugo|DIR")]
    pub output: Option<PathBuf>,
    /// Print this on standard output
    #[arg(long, value_name = "WHAT")]
    pub emit: Option<Emit>,
    /// Compile to a .mugolib file, which is linked later with no parsing again
    #[arg(long, conflicts_with = "emit")]
    pub library: bool,
    /// How many sources to build at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    pub source: Source,
    /// More sources, which are built in parallel. One that fails does not stop the rest
    #[arg(value_name = "MORE", help_heading = None)]
    pub more: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Emit {
    /// The program as it was built, in AMD's layout
    Listing,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  mugo disasm plasma.mugo > plasma.vliw")]
pub struct Disasm {
    /// A built program
    #[arg(value_name = "PROGRAM.mugo")]
    pub program: PathBuf,
}

#[derive(Args)]
#[command(after_help = "\
The picture is the colour of a fragment shader, what a listing exports to PIX0, or the one image
or buffer of packed pixels that a compute shader writes. Shadertoy's uniforms are filled in, and so
are resolution, time and frame, also as u_time or uTime.

Examples:
  mugo render shaders/plasma.vliw --size 64x48 --frames 120
  mugo render shaders/mandelbrot.vliw --size 320x240 --uniform zoom=4 -o set.png
  mugo render shaders/ripple.vliw --size 64x64 --texture photo=cat.jpg --frames 10 -o cat.gif
  mugo render shaders/plasma.vliw --setup setups/ring.toml --frames 120")]
pub struct Render {
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", value_parser = parse::size, required_unless_present = "setup")]
    pub size: Option<Size>,
    /// Show the LEDs or the display of a set-up file, which gives the size
    #[arg(
        long,
        visible_alias = "layout",
        value_name = "FILE.toml",
        conflicts_with = "size"
    )]
    pub setup: Option<PathBuf>,
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", value_parser = parse::seconds, allow_hyphen_values = true)]
    pub time: Option<f32>,
    /// How many frames to draw
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Run so many frames first and drop them, so that a graph's feedback has built up
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=1_000_000))]
    pub skip: u32,
    /// Frames in a second [default: the set-up's, or else 30]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1000))]
    pub fps: Option<u16>,
    /// Write a file instead of showing the picture; `-` is standard output
    #[arg(short, long, value_name = "OUT.png|OUT.gif")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub job: Job,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo run pasted.vliw --set R0.x=0.25 --set 'CB0[1].x=2.0' --get R3.x
  mugo run shaders/sum.vliw --groups 4 --buffer numbers=in.bin --buffer total=zeros:4 \\
      --out total=total.bin
  mugo run pasted.vliw --get R3.x --on qemu:microbit --cycles --json")]
pub struct Run {
    /// How many groups run. A pixel program's group is one wave's block of pixels
    #[arg(long, value_name = "X[,Y[,Z]]", default_value = "1", value_parser = parse::groups)]
    pub groups: [u32; 3],
    /// Print the first thread's final value of a channel, such as R3.x
    #[arg(long, value_name = "REG", value_parser = parse::channel)]
    pub get: Vec<Channel>,
    #[command(flatten)]
    pub job: Job,
}

/// What `render` and `run` share.
#[derive(Args)]
#[command(next_help_heading = "Inputs and outputs")]
pub struct Job {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Write a buffer, an image or an export when the program is done: raw, or as .png or .gif
    #[arg(long, value_name = "NAME=FILE", value_parser = parse::out)]
    pub out: Vec<Named<PathBuf>>,
    /// Give every lane a start value: R0.x=0.25 (a float), R0.z=3 (an integer), R1.w=0x3f800000
    /// (bits), CB0[1].x=2.0 (a constant)
    #[arg(long, value_name = "REG=VALUE", value_parser = parse::preset)]
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is help text")]
    pub set: Vec<(Place, u32)>,
    #[command(flatten)]
    pub json: json::Flag,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
#[command(next_help_heading = "Inputs and outputs")]
pub struct Inputs {
    /// Set a uniform: time=1.5, params.tint=1,0.5,0
    #[arg(long, value_name = "NAME=V[,V...]", value_parser = parse::uniform)]
    pub uniform: Vec<Named<Vec<Value>>>,
    /// Bind a PNG or a JPEG to an image, by its name or number
    #[arg(long, value_name = "NAME=FILE|NAME=zeros:WxH", value_parser = parse::texture)]
    pub texture: Vec<Named<TextureData>>,
    /// Bind raw little-endian bytes to a buffer, by its name or number
    #[arg(long, value_name = "NAME=FILE|NAME=zeros:BYTES", value_parser = parse::buffer)]
    pub buffer: Vec<Named<BufferData>>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Machine {
    /// Where to run: host, qemu:BOARD or a serial port
    #[arg(long, value_name = "TARGET", default_value = "host")]
    pub on: Target,
    /// Stop with an error when one wave has made this many loop passes and calls
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub fuel: Option<u32>,
    /// Under QEMU, print the cycles of each frame or dispatch, by a model of the core
    #[arg(long)]
    pub cycles: bool,
    /// The folder of firmware images [default: $MUGO_FIRMWARE, or else the folder of mugo]
    #[arg(long, value_name = "DIR")]
    pub firmware: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Building")]
pub struct Source {
    /// A shader (.wgsl, .glsl, .frag, .comp, .hlsl, .spv), a fragment (.mugolib), a listing (.vliw)
    /// or a built program (.mugo); `-` is standard input
    #[arg(value_name = "SRC", help_heading = None)]
    pub path: PathBuf,
    /// Slots in a bundle, if not as the source has them
    #[arg(long, value_name = "4|5", value_parser = parse::width)]
    pub vliw: Option<Width>,
    /// Lanes in a wave, if not as the source has them: 4, 8, 16, 32 or 64
    #[arg(long, value_name = "N", value_parser = parse::lanes)]
    pub lanes: Option<u8>,
    /// Compile anew, and neither read nor write the cache
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub compiler: Compiler,
}

#[derive(Args)]
#[command(next_help_heading = "Compiling (a listing is built as it is written)")]
pub struct Compiler {
    /// How hard to optimise. Every level gives the same bits
    #[arg(short = 'O', value_name = "0|1|2", default_value_t = 2, value_parser = value_parser!(u8).range(0..=2), overrides_with = "level")]
    pub level: u8,
    /// Define a macro of GLSL or HLSL, or set an override of WGSL or a specialisation constant
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = parse::define)]
    pub define: Vec<(String, String)>,
    /// Look in this folder for what #include names
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Take the functions that the source lacks from a .mugolib file, from another source, or from
    /// `std`, which has noise, palettes, easing, distance fields and HSV
    #[arg(short, long, value_name = "LIB")]
    pub link: Vec<PathBuf>,
    /// Do not optimise across the calls into libraries. The bits are the same
    #[arg(long)]
    pub no_lto: bool,
    /// The entry point, where a source has several
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Use at most this many registers, besides T0 to T3
    #[arg(long, value_name = "N", value_parser = parse::max_gprs)]
    pub max_gprs: Option<u8>,
    /// What becomes of floats: f16 saves memory, and q16 is fast on a core with no FPU
    #[arg(long, value_name = "f32|f16|q16", value_parser = parse::precision, default_value = "f32", overrides_with = "precision")]
    pub precision: Precision,
    /// Allow rewrites that change rounding, or assume that there is no NaN, infinity or -0
    #[arg(long)]
    pub fast_math: bool,
    /// Whether a reciprocal square root becomes an estimate and Newton-Raphson steps
    #[arg(long, value_name = "on|off", hide_possible_values = true)]
    #[arg(requires_if("on", "fast_math"))]
    pub newton_raphson: Option<Switch>,
    /// Keep every `if` a branch
    #[arg(long)]
    pub no_predicates: bool,
    /// The kind of core to choose operations for [default: that of --on's board, or else fpu]
    #[arg(long, value_name = "fpu|soft-float", hide_possible_values = true)]
    pub costs: Option<Costs>,
    /// Add a variant with this value of a uniform folded in. Any other value runs the general code
    #[arg(long, visible_alias = "specialise", value_name = "NAME=V[,V...]", value_parser = parse::assumption)]
    pub specialize: Vec<(String, String)>,
    /// Choose branches, unrolling and variants by what `mugo profile -o FILE` has found
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Leave out a pass of the optimiser
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(passes()))]
    pub disable_pass: Vec<String>,
    /// Print the code on standard error after a pass, or after `all`
    #[arg(long, value_name = "NAME", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(passes().chain(["all"])))]
    pub print_after: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Costs {
    Fpu,
    SoftFloat,
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    #[test]
    fn every_command_has_examples_and_each_parses() {
        let mugo = Cli::command();
        mugo.clone().debug_assert();
        for command in [&mugo].into_iter().chain(mugo.get_subcommands()) {
            let name = command.get_name();
            let help = command.get_after_help().expect(name).to_string();
            let (_, examples) = help.split_once("Examples:\n").expect(name);
            let examples = examples.replace("\\\n", "");
            let lines = examples.lines().take_while(|line| !line.is_empty());
            let mut own = 0;
            for example in lines.flat_map(|line| line.split(" && ")) {
                let words = example.split_whitespace().take_while(|&word| word != ">");
                let words: Vec<_> = words.map(|word| word.trim_matches('\'')).collect();
                own += usize::from(words[..2].contains(&name));
                if let Err(mistake) = Cli::try_parse_from(words) {
                    panic!("{example}: {mistake}");
                }
            }
            assert!(own > 0, "{name}");
        }
    }
}
