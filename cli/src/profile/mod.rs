//! `mugo profile`.

mod json;
mod text;

use crate::args::{Machine, Source};
use crate::build::core_of;
use crate::failure::Failure;
use crate::job;
use crate::json::{Flag, Float, document};
use crate::output::print;
use crate::render::file_format;
use crate::trace::launch::Launch;
use clap::{Args, value_parser};
use json::Report;
use mugo_host::graph::Outline;
use mugo_host::profile::{Processor, Profiler, Speed};
use mugo_host::{Core, Device, Error, Outcome, Shader, Target, Work, files};
use serde::Serialize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(Args)]
#[command(after_help = "\
Examples:
  mugo profile shaders/mandelbrot.vliw --size 32x32 --heat-map cost.png
  mugo profile shaders/rings.wgsl --setup setups/matrix.toml --on qemu:riscv32-virt --json
  mugo profile shaders/julia.wgsl --size 16x16 -o julia.profile
  mugo build shaders/julia.wgsl --profile julia.profile -o julia.mugo")]
pub struct Profile {
    /// Write what the compiler can use, for --profile
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add this run to what that file holds
    #[arg(long, requires = "output")]
    add: bool,
    /// Write a picture of what each pixel costs
    #[arg(long, visible_alias = "heatmap", value_name = "OUT.png")]
    heat_map: Option<PathBuf>,
    /// How many frames to draw
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Frames in a second. Few make the frames differ more
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1000))]
    fps: u16,
    /// How many of the dearest lines to show
    #[arg(long, value_name = "N", default_value_t = 15)]
    lines: usize,
    #[command(flatten)]
    json: Flag,
    /// Where to run: host, qemu:BOARD or a serial port. Under QEMU the cycles are counted
    #[arg(long, value_name = "TARGET", default_value = "host")]
    on: Target,
    /// The folder of firmware images [default: $MUGO_FIRMWARE, or else the folder of mugo]
    #[arg(long, value_name = "DIR")]
    firmware: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
    #[command(flatten)]
    source: Source,
}

pub fn profile(args: &Profile) -> Result<(), Failure> {
    let heat_map = args
        .heat_map
        .as_deref()
        .map(|path| file_format(path).map(|format| (path, format)))
        .transpose()?;
    if args.output.is_some() && args.output == args.heat_map {
        return Err(Failure::Usage(
            "the profile and the heat map need a file each".into(),
        ));
    }
    for path in args.output.iter().chain(&args.heat_map) {
        args.source.protect_from(path)?;
        args.json.check_apart_from(path)?;
        files::check_writable(path)?;
    }
    let options = args.source.build_options(core_of(&args.on));
    let profiler = match Profiler::open(&args.source.path, &options) {
        Err(Error::NotOneProgram { .. }) if args.output.is_none() && heat_map.is_none() => {
            return graph(args, &Shader::open(&args.source.path, &options)?);
        }
        opened => opened?,
    };
    let processor = match &args.on {
        Target::Qemu(board) => Processor::named(board.core),
        _ if options.compiler.core == Core::SoftFloat => Processor::Rv32,
        _ => Processor::CortexM4F,
    };
    let mut found = profiler.start(processor);
    let runs = args.run(profiler.shader(), false, |work, outcome| {
        (outcome.cycles.into_iter()).for_each(|cycles| found.add_counted(processor, cycles));
        found.add(work)
    })?;

    let (mut files, mut heat) = (job::Files::new(), None);
    if let (Some((path, format)), Some((picture, range))) = (heat_map, found.heat_map()) {
        files.push((path, format.encode(picture)?));
        heat = Some(range);
    }
    if let Some(path) = &args.output {
        let earlier = Some(path.as_path()).filter(|path| args.add && path.exists());
        files.push((path, found.to_file(earlier)?));
    }
    let report = match args.json.is_set {
        true => document(&Report::of_program(&runs, &found, heat)),
        false => text::program(&runs, &found, args.lines, heat),
    };
    job::deliver(&report, &files)
}

/// A graph's profile is that of its scheduler.
fn graph(args: &Profile, shader: &Shader) -> Result<(), Failure> {
    let (mut sums, mut cycles) = (Vec::<(String, [u64; 4])>::new(), 0);
    let mut pc = Device::open(&Target::Host, &Default::default())?;
    let draws = Outline::of(shader).is_some_and(|graph| graph.draws());
    let runs = args.run(shader, draws, |work, mut outcome| {
        cycles += outcome.cycles.unwrap_or(0);
        // A board does not send its counts, which are those of the PC.
        if args.on != Target::Host {
            outcome = pc.run(work)?;
        }
        sums.resize(outcome.nodes.len(), Default::default());
        for (sum, (name, it)) in sums.iter_mut().zip(outcome.nodes) {
            let more = [it.records, it.batches, it.switches, it.stalls];
            *sum = (name, [0, 1, 2, 3].map(|n| sum.1[n] + u64::from(more[n])));
        }
        Ok(())
    })?;
    let average = |sum: u64| sum as f64 / f64::from(runs.count);
    let node = |(name, sums): (String, [u64; 4])| {
        let [records, batches, switches, stalls] = sums.map(average).map(Float);
        Node {
            name,
            records,
            batches,
            switches,
            stalls,
        }
    };
    let nodes: Vec<_> = sums.into_iter().map(node).collect();
    let speeds = match &args.on {
        Target::Qemu(board) => Some(Processor::named(board.core)),
        _ => None,
    };
    let speeds = speeds.map(|processor| Speed::of_boards_with(processor, average(cycles)));
    print(&match args.json.is_set {
        true => document(&Report::new(&runs, &nodes, speeds.unwrap_or_default())),
        false => text::graph(&runs, &nodes, speeds),
    })
}

/// What a node of a graph did in the average frame.
#[derive(Serialize)]
struct Node {
    name: String,
    records: Float,
    batches: Float,
    switches: Float,
    stalls: Float,
}

/// What was run.
struct Runs {
    count: u32,
    /// That of each frame. A dispatch has none.
    size: Option<[u32; 2]>,
    /// The port of a real board, if it was one, and how long each run took there.
    timed: Option<(String, Duration)>,
}

impl Profile {
    /// Runs each frame on the target, which is quick to find a loop that never ends, and then
    /// hands it to `each`.
    fn run(
        &self,
        shader: &Shader,
        draws: bool,
        mut each: impl FnMut(&Work, Outcome) -> Result<(), Error>,
    ) -> Result<Runs, Failure> {
        let mut works = self.launch.prepare(&self.source.path, shader, draws)?;
        let size = works.frame.as_mut().map(|frame| {
            frame.fps = self.fps;
            [frame.width, frame.height]
        });
        let count = size.map_or(1, |_| self.frames);
        let machine = Machine {
            on: self.on.clone(),
            fuel: None,
            cycles: matches!(self.on, Target::Qemu(_)),
            firmware: self.firmware.clone(),
        };
        let (mut device, mut spent) = (machine.open()?, Duration::ZERO);
        for index in 0..count {
            let (work, start) = (works.work(index)?, Instant::now());
            let outcome = device.run(&work)?;
            spent += start.elapsed();
            each(&work, outcome)?;
        }
        let timed = match &self.on {
            Target::Serial(port) => Some((port.clone(), spent / count)),
            _ => None,
        };
        Ok(Runs { count, size, timed })
    }
}
