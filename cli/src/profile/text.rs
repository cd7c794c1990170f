//! The tables that `mugo profile` prints.

use super::{Node, Runs};
use crate::output::{self, count};
use mugo_host::Line;
use mugo_host::profile::{Behaviour, Branch, Construct, Profile, Speed, UniformUse};

/// A line's text is cut here, so that a row fits a terminal.
const TEXT_COLUMNS: usize = 64;

/// `heat` has the cycles of the cheapest pixel and of the dearest.
pub fn program(runs: &Runs, found: &Profile, most: usize, heat: Option<[f64; 2]>) -> String {
    let legend = heat.map(|heat| heat.map(grouped)).map(|[least, most]| {
        format!(
            "The heat map goes from black for 0 cycles through blue, red and yellow to white for \
             {most}.\nThe cheapest pixel has {least}.\n"
        )
    });
    paragraphs([
        title(runs),
        lines(found, most, noun(runs)),
        branches(found),
        uniforms(found),
        speeds(found.speeds(), noun(runs)),
        timing(runs),
        legend.unwrap_or_default(),
    ])
}

pub fn graph(runs: &Runs, all: &[Node], counted: Option<Vec<Speed>>) -> String {
    let advice = "Add --on qemu:BOARD for the speed to expect of boards with that core.\n";
    let speeds = counted.map_or(advice.into(), |counted| speeds(counted, noun(runs)));
    paragraphs([title(runs), nodes(all), speeds, timing(runs)])
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<_> = parts.into_iter().filter(|it| !it.is_empty()).collect();
    parts.join("\n")
}

fn noun(runs: &Runs) -> &'static str {
    runs.size.map_or("dispatch", |_| "frame")
}

fn title(runs: &Runs) -> String {
    let count = count(runs.count as usize, noun(runs));
    match runs.size {
        Some([width, height]) => format!("{count} of {width}x{height}\n"),
        None => format!("{count}\n"),
    }
}

fn timing(runs: &Runs) -> String {
    let Some((port, time)) = &runs.timed else {
        return String::new();
    };
    let (noun, milliseconds) = (noun(runs), time.as_secs_f64() * 1e3);
    format!("On {port} a {noun} took {milliseconds:.1} ms, with loading and the link.\n")
}

fn lines(found: &Profile, most: usize, noun: &str) -> String {
    let (lines, processor) = (found.lines(), found.processor());
    let total: f64 = lines.iter().map(|it| it.cycles).sum();
    let row = |cycles: f64, idle: String, [place, text]: [String; 2]| {
        vec![
            format!("{:.1}%", 100.0 * cycles / total),
            grouped(cycles),
            idle,
            place,
            text,
        ]
    };
    let (shown, rest) = lines.split_at(most.min(lines.len()));
    let mut rows: Vec<_> = (shown.iter())
        .map(|it| {
            let elsewhere = || {
                [
                    String::new(),
                    "(starting waves, and code of no line)".into(),
                ]
            };
            row(
                it.cycles,
                percent(it.idle),
                it.line.as_ref().map_or_else(elsewhere, cells),
            )
        })
        .collect();
    if !rest.is_empty() {
        let label = [String::new(), format!("({} more)", rest.len())];
        rows.push(row(
            rest.iter().map(|it| it.cycles).sum(),
            String::new(),
            label,
        ));
    }
    let title = format!("Cost by line, in cycles a {noun} on the {processor}: a model's estimate");
    table(&title, &["SHARE", "CYCLES", "IDLE", "LINE", ""], 0..3, rows)
}

fn branches(found: &Profile) -> String {
    let row = |Branch {
                   line,
                   construct,
                   idle,
                   is_kept,
                   ..
               }| {
        let (kind, gone, what) = match construct {
            Construct::If { lanes, waves } => (
                "if",
                "selects",
                format!("{} of lanes, {} of waves", percent(lanes), percent(waves)),
            ),
            Construct::Loop {
                lane_passes,
                wave_passes,
            } => (
                "loop",
                "unrolled",
                format!("{lane_passes:.1} passes a lane, {wave_passes:.1} a wave"),
            ),
            Construct::Exit { lanes } => {
                ("exit", "unrolled", format!("{} of lanes", percent(lanes)))
            }
            _ => ("", "", String::new()),
        };
        let kind = if is_kept {
            kind.into()
        } else {
            format!("{kind} ({gone})")
        };
        [vec![percent(idle), kind, what], cells(&line).into()].concat()
    };
    let rows = found.branches().into_iter().map(row).collect();
    table(
        "Idle lanes at each branch",
        &["IDLE", "KIND", "TAKEN", "LINE", ""],
        0..1,
        rows,
    )
}

fn uniforms(found: &Profile) -> String {
    let row = |it: UniformUse| {
        let said = match it.behaviour {
            Behaviour::Constant(value) => format!("constant: {value}"),
            Behaviour::Filled(value) => format!("constant here, but a frame fills it in: {value}"),
            _ => "varied".into(),
        };
        vec![it.name, said]
    };
    table(
        "Uniforms",
        &[],
        0..0,
        found.uniforms().into_iter().map(row).collect(),
    )
}

fn speeds(speeds: Vec<Speed>, noun: &str) -> String {
    let row = |it: Speed| {
        let rate = match it.rate {
            ..1.0 => format!("{:.2}", it.rate),
            ..10.0 => format!("{:.1}", it.rate),
            _ => grouped(it.rate),
        };
        let from = if it.is_counted {
            "counted in QEMU"
        } else {
            "the table of costs"
        };
        let core = format!("{}, {} MHz", it.board.core, it.board.megahertz);
        vec![
            it.board.name.into(),
            core,
            grouped(it.cycles),
            rate,
            from.into(),
        ]
    };
    let (title, rate) = match noun {
        "frame" => ("Frames per second", "FPS"),
        _ => ("Dispatches per second", "RATE"),
    };
    let title = format!("{title} on each board: a model's estimate, not a measurement");
    table(
        &title,
        &["BOARD", "CORE", "CYCLES", rate, "FROM"],
        2..4,
        speeds.into_iter().map(row).collect(),
    )
}

fn nodes(nodes: &[Node]) -> String {
    let row = |it: &Node| {
        let counts = [it.records, it.batches, it.switches, it.stalls].map(|it| grouped(it.0));
        [it.name.clone()].into_iter().chain(counts).collect()
    };
    let headings = ["NODE", "RECORDS", "BATCHES", "SWITCHES", "STALLS"];
    table(
        "Scheduling, in each frame",
        &headings,
        1..5,
        nodes.iter().map(row).collect(),
    )
}

/// Nothing if there are no rows. The columns of `numbers` are set to the right.
fn table(
    title: &str,
    headings: &[&str],
    numbers: std::ops::Range<usize>,
    mut rows: Vec<Vec<String>>,
) -> String {
    if rows.is_empty() {
        return String::new();
    }
    if !headings.is_empty() {
        rows.insert(0, headings.iter().map(|&it| it.into()).collect());
    }
    let lines = output::table(&rows, numbers);
    let lines: String = lines.lines().map(|line| format!("  {line}\n")).collect();
    format!("{title}\n{lines}")
}

fn cells(line: &Line) -> [String; 2] {
    let text = line.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = match text.char_indices().nth(TEXT_COLUMNS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    };
    [line.to_string(), text]
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A whole number with commas between its thousands.
fn grouped(number: f64) -> String {
    indicatif::HumanCount(number.round() as u64).to_string()
}
