//! `mugo trace`.

mod json;
pub mod launch;

use crate::args::Source;
use crate::failure::Failure;
use crate::json::Flag;
use crate::output::{count, print, show, warn};
use clap::{ArgGroup, Args, ValueEnum};
use launch::Launch;
use mugo_host::trace::{Check, Finding, Query, Step, Tracer, View};
use mugo_host::{Core, Precision};
use mugo_isa::{Features, Stage};
use std::fmt::Write;

#[derive(Args)]
#[command(group(ArgGroup::new("task").required(true).multiple(true)))]
#[command(after_help = "\
Each step shows the line, the wave's lanes (@ this one, # active, . idle) and the values made. With no
--pixel or --thread, all are searched. The exit status is 1 if anything is found.

Examples:
  mugo trace shaders/fire.glsl --pixel 10,20 --time 2
  mugo trace pasted.wgsl --stop-at nan --json
  mugo trace shaders/rings.wgsl --precision q16 --size 16x16 --stop-at saturation
  mugo trace shaders/sum.vliw --groups 4 --check-races \\
      --buffer numbers=zeros:1024 --buffer total=zeros:4")]
pub struct Trace {
    /// Follow this pixel, counted from the top left of the picture
    #[arg(long, value_name = "X,Y", value_parser = |text: &str| place(text, 2..=2), group = "task")]
    pixel: Option<[u32; 3]>,
    /// Follow the thread with this global id
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = |text: &str| place(text, 1..=3), group = "task", conflicts_with = "pixel")]
    thread: Option<[u32; 3]>,
    /// Stop at the first of these, and name its line
    #[arg(
        long,
        visible_alias = "stop-on",
        value_name = "WHAT",
        value_delimiter = ',',
        ignore_case = true,
        group = "task"
    )]
    stop_at: Vec<Stop>,
    /// Do not stop there, but name every line where it happens
    #[arg(long, requires = "stop_at")]
    keep_going: bool,
    /// Report two threads that touch one address with no barrier between them
    #[arg(long, group = "task")]
    check_races: bool,
    /// Show the bundles of the program as it is built, and not the source's values
    #[arg(long)]
    bundles: bool,
    /// The number of the frame
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: u32,
    #[command(flatten)]
    json: Flag,
    #[command(flatten)]
    launch: Launch,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stop {
    /// An operation gives a NaN
    Nan,
    /// A Q16.16 result does not fit
    Saturation,
    /// An access is outside its array, buffer or image
    #[value(alias = "out-of-bounds", alias = "oob")]
    Bounds,
    /// Any of the three
    Any,
}

fn place(text: &str, lengths: std::ops::RangeInclusive<usize>) -> Result<[u32; 3], String> {
    let numbers: Result<Vec<u32>, _> = text.split(',').map(|it| it.trim().parse()).collect();
    match numbers {
        Ok(numbers) if lengths.contains(&numbers.len()) => {
            Ok([0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(0)))
        }
        _ => Err("write whole numbers from 0 with commas between them, such as 10,20".into()),
    }
}

impl Trace {
    /// Each check that is asked for, and what to say if it finds nothing.
    fn checks(&self) -> Vec<(Check, &'static str)> {
        let stops = |stop| self.stop_at.contains(&stop) || self.stop_at.contains(&Stop::Any);
        let all = [
            (stops(Stop::Nan), Check::Nan, "no NaN"),
            (stops(Stop::Saturation), Check::Saturation, "no saturation"),
            (
                stops(Stop::Bounds),
                Check::Bounds,
                "no access out of bounds",
            ),
            (self.check_races, Check::Race, "no race"),
        ];
        let asked = all.into_iter().filter(|&(is_asked, ..)| is_asked);
        asked.map(|(_, check, absent)| (check, absent)).collect()
    }
}

pub fn trace(args: &Trace) -> Result<(), Failure> {
    let (path, options) = (&args.source.path, args.source.build_options(Core::Fpu));
    let view = if args.bundles {
        View::Bundles
    } else {
        View::Source
    };
    let tracer = Tracer::open(path, &options, view)?;
    let header = *tracer.shader().program().header();
    let has_q16 = header.features.with(Features::Q16) == header.features;
    if args.stop_at == [Stop::Saturation]
        && !has_q16
        && options.compiler.precision != Precision::Q16
    {
        return Err(Failure::Usage(
            "only Q16.16 saturates; add --precision q16".into(),
        ));
    }
    let works = args
        .launch
        .prepare(path, tracer.shader(), args.pixel.is_some())?;

    let (checks, absent): (Vec<_>, Vec<_>) = args.checks().into_iter().unzip();
    let mut query = Query::default();
    (query.thread, query.checks) = (args.pixel.or(args.thread), checks);
    query.keep_going = args.keep_going;
    let (mut printed, mut report) = (Ok(()), args.json.is_set.then(json::Report::default));
    let findings = tracer.run(&works.work(args.frame)?, &query, |step| {
        printed = match &mut report {
            Some(report) => report.add(step),
            None => print(&describe(step, header.lanes)),
        };
        printed.is_ok()
    });
    let ended = report.map_or(Ok(()), |report| report.end(findings.as_deref().ok()));
    let findings = findings?;
    printed?;
    let Some(first) = findings.first() else {
        return match absent.is_empty() || args.json.is_set {
            true => ended,
            false => print(&format!("found {}\n", absent.join(", "))),
        };
    };
    findings.iter().for_each(explain);
    let found = format!("found {}", count(findings.len(), "problem"));
    let flag = match first.thread.filter(|_| query.thread.is_none()) {
        Some([x, y, _]) if header.stage == Stage::Pixel => format!("--pixel {x},{y}"),
        Some([x, y, z]) => format!("--thread {x},{y},{z}"),
        None => return Err(Failure::Input(found)),
    };
    Err(Failure::Input(format!(
        "{found}; add {flag} to see the way there"
    )))
}

fn explain(finding: &Finding) {
    match &finding.diagnostics[..] {
        [] => warn(&finding.message),
        diagnostics => diagnostics.iter().for_each(show),
    }
}

fn describe(step: &Step, width: u8) -> String {
    let mask = match step.lanes {
        Some((own, active)) => (0..usize::from(width))
            .map(|lane| match active >> lane & 1 {
                _ if lane == own => '@',
                1 => '#',
                _ => '.',
            })
            .collect(),
        None => "prologue".to_owned(),
    };
    let (place, source) = match &step.line {
        Some(line) => (line.to_string(), line.text.as_str()),
        None => (String::new(), ""),
    };
    let mut text = format!("{mask:0$}  {place}  {source}", usize::from(width).max(8));
    text.truncate(text.trim_end().len());
    for value in &step.values {
        _ = write!(text, "\n{:1$}{value}", "", usize::from(width).max(8) + 6);
    }
    text + "\n"
}
