//! What `mugo trace --json` prints.

use crate::failure::Failure;
use crate::json::{Line, fragment};
use crate::output::print;
use mugo_host::trace::{self, Check};
use serde::Serialize;

const HEAD: &str = r#"{"steps":["#;

/// One document, printed as it grows, since there may be millions of steps.
#[derive(Default)]
pub struct Report {
    has_begun: bool,
}

#[derive(Serialize)]
struct Step<'a> {
    line: Option<Line>,
    lane: Option<usize>,
    /// Not as a mask, whose 64 bits many readers would round.
    active_lanes: Vec<u32>,
    values: &'a [String],
}

#[derive(Serialize)]
struct Finding<'a> {
    check: &'static str,
    thread: Option<[u32; 3]>,
    line: Option<Line>,
    message: &'a str,
}

impl Report {
    pub fn add(&mut self, step: &trace::Step) -> Result<(), Failure> {
        let active = step.lanes.map_or(0, |(_, active)| active);
        let step = Step {
            line: step.line.as_ref().map(Line::from),
            lane: step.lanes.map(|(own, _)| own),
            active_lanes: (0..u64::BITS).filter(|n| active >> n & 1 == 1).collect(),
            values: &step.values,
        };
        let before = if self.has_begun { "," } else { HEAD };
        self.has_begun = true;
        print(&format!("{before}{}", fragment(&step)))
    }

    /// A run that has failed has no findings. Its steps are still the way to the fault.
    pub fn end(self, findings: Option<&[trace::Finding]>) -> Result<(), Failure> {
        if findings.is_none() && !self.has_begun {
            return Ok(());
        }
        let findings = findings.map(|all| all.iter().map(Finding::from).collect::<Vec<_>>());
        let head = if self.has_begun { "" } else { HEAD };
        print(&format!("{head}],\"findings\":{}}}\n", fragment(&findings)))
    }
}

impl<'a> From<&'a trace::Finding> for Finding<'a> {
    fn from(finding: &'a trace::Finding) -> Self {
        Self {
            check: match finding.check {
                Check::Nan => "nan",
                Check::Saturation => "saturation",
                Check::Bounds => "bounds",
                Check::Race => "race",
                _ => "other",
            },
            thread: finding.thread,
            line: finding.line.as_ref().map(Line::from),
            message: &finding.message,
        }
    }
}
