//! What `mugo profile --json` prints.

use super::{Node, Runs};
use crate::json::{Float, Line, Number};
use mugo_host::Value;
use mugo_host::profile::{self, Behaviour, Construct, Profile, UniformUse};
use serde::Serialize;

#[derive(Serialize)]
pub struct Report<'a> {
    runs: u32,
    size: Option<[u32; 2]>,
    core: Option<String>,
    lines: Vec<LineCost>,
    branches: Vec<Branch>,
    uniforms: Vec<Uniform>,
    nodes: &'a [Node],
    boards: Vec<Speed>,
    heat_map: Option<HeatMap>,
    timed_seconds: Option<Float>,
}

#[derive(Serialize)]
struct LineCost {
    line: Option<Line>,
    cycles: Float,
    idle: Float,
}

#[derive(Serialize)]
struct Branch {
    line: Line,
    kind: &'static str,
    kept: bool,
    idle: Float,
    lanes: Option<Float>,
    waves: Option<Float>,
}

#[derive(Serialize)]
struct Uniform {
    name: String,
    behaviour: &'static str,
    values: Option<Vec<Number>>,
}

#[derive(Serialize)]
struct Speed {
    name: &'static str,
    core: &'static str,
    megahertz: u32,
    cycles: Float,
    rate: Float,
    counted: bool,
}

#[derive(Serialize)]
struct HeatMap {
    least_cycles: Float,
    most_cycles: Float,
}

impl<'a> Report<'a> {
    /// `heat` has the cycles of the cheapest pixel and of the dearest.
    pub fn of_program(runs: &Runs, found: &Profile, heat: Option<[f64; 2]>) -> Self {
        let lines = found.lines().into_iter().map(|it| LineCost {
            line: it.line.as_ref().map(Line::from),
            cycles: Float(it.cycles),
            idle: Float(it.idle),
        });
        Self {
            core: Some(found.processor().to_string()),
            lines: lines.collect(),
            branches: found.branches().into_iter().map(Branch::from).collect(),
            uniforms: found.uniforms().into_iter().map(Uniform::from).collect(),
            heat_map: heat.map(|[least, most]| HeatMap {
                least_cycles: Float(least),
                most_cycles: Float(most),
            }),
            ..Self::new(runs, &[], found.speeds())
        }
    }

    /// All that there is to say of a graph.
    pub fn new(runs: &Runs, nodes: &'a [Node], speeds: Vec<profile::Speed>) -> Self {
        let boards = speeds.into_iter().map(|it| Speed {
            name: it.board.name,
            core: it.board.core,
            megahertz: it.board.megahertz,
            cycles: Float(it.cycles),
            rate: Float(it.rate),
            counted: it.is_counted,
        });
        Self {
            runs: runs.count,
            size: runs.size,
            core: None,
            lines: Vec::new(),
            branches: Vec::new(),
            uniforms: Vec::new(),
            nodes,
            boards: boards.collect(),
            heat_map: None,
            timed_seconds: (runs.timed.as_ref()).map(|(_, time)| Float(time.as_secs_f64())),
        }
    }
}

impl From<profile::Branch> for Branch {
    fn from(branch: profile::Branch) -> Self {
        let (kind, lanes, waves) = match branch.construct {
            Construct::If { lanes, waves } => ("if", Some(lanes), Some(waves)),
            Construct::Loop {
                lane_passes,
                wave_passes,
            } => ("loop", Some(lane_passes), Some(wave_passes)),
            Construct::Exit { lanes } => ("exit", Some(lanes), None),
            _ => ("other", None, None),
        };
        Self {
            line: Line::from(&branch.line),
            kind,
            kept: branch.is_kept,
            idle: Float(branch.idle),
            lanes: lanes.map(Float),
            waves: waves.map(Float),
        }
    }
}

impl From<UniformUse> for Uniform {
    fn from(uniform: UniformUse) -> Self {
        let number = |text: &str| text.parse::<Value>().ok().map(Number::from);
        let numbers = |text: String| text.split(',').map(number).collect();
        let (behaviour, values) = match uniform.behaviour {
            Behaviour::Constant(text) => ("constant", numbers(text)),
            Behaviour::Filled(text) => ("filled", numbers(text)),
            _ => ("varied", None),
        };
        Self {
            name: uniform.name,
            behaviour,
            values,
        }
    }
}
