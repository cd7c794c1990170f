//! How records come to each node: how many at a time, how often round a cycle, and the first ones.

use super::feeds;
use crate::Error;
use crate::graph::digraph::Digraph;
use crate::graph::layout::{Record, Scalar};
use crate::graph::links::Link;
use crate::graph::nodes::Node;
use crate::graph::unknown;
use crate::lights::table::Value;
use mugo_pipeline::internal::format::{Launch, limits};

/// The most levels that a recursion may have.
const MOST_DEPTH: u16 = limits::QUEUES as u16 - 1;

/// How a node takes its records.
#[derive(Default)]
pub(in crate::graph) struct Flow {
    /// Their layout, unless it neither reads any nor is sent any.
    pub record: Option<Record>,
    /// How often a line of records may come back to it.
    pub depth: Option<u16>,
    /// The records that it is given in each frame.
    pub start: u32,
    /// The most that one group takes.
    pub gathers: u16,
    /// How many words of a record give its groups, and the first of them.
    pub grid: [u16; 2],
}

/// Reads the keys that say how a node takes its records.
pub(super) fn settle(node: &mut Node) -> Result<(), Error> {
    let threads = node.header().group.iter().product();
    let reads_records = node.links.iter().flatten().any(|&it| it == Link::Records);
    let (table, flow) = (&node.table, &mut node.flow);
    if reads_records && flow.record.is_none() {
        flow.record = Record::parse("u32");
    }
    flow.depth = table.read("depth", |it| it.whole(0..=MOST_DEPTH))?;
    table.set("start", &mut flow.start, |it| it.whole(1..=i32::MAX as u32))?;
    flow.gathers = match node.launch {
        Launch::COALESCING => threads,
        _ => 1,
    };
    table.set("gather", &mut flow.gathers, |it| it.whole(1..=4096))?;
    if let Some(at) = table.get("grid") {
        flow.grid = grid(&at, &flow.record.clone().unwrap_or_default())?;
        table.need("groups", "[64, 1]")?;
    }
    Ok(())
}

/// [`Flow::grid`], for the member that a value names.
fn grid(at: &Value, record: &Record) -> Result<[u16; 2], Error> {
    let name = at.string()?;
    let Some((_, range)) = record.members.iter().find(|it| it.0 == name) else {
        let known = record.members.iter().map(|it| &*it.0);
        return Err(unknown("member of its record called", name, at, known));
    };
    let scalars = &record.scalars[range.clone()];
    let is_count = |(n, it): (u32, &Scalar)| {
        it.kind != 'f' && it.bytes == 4 && it.offset == scalars[0].offset + 4 * n
    };
    if !(1..=2).contains(&scalars.len()) || !(0..).zip(scalars).all(is_count) {
        return Err(at.is_not("a member that is one integer or two: the groups in x and y"));
    }
    Ok([scalars.len() as u16, (scalars[0].offset / 4) as u16])
}

pub(super) fn check_cycles(nodes: &[Node]) -> Result<(), Error> {
    let mut unbounded = Digraph::new(nodes.len());
    for (from, node) in nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| node.flow.depth.is_none())
    {
        node.outputs
            .iter()
            .for_each(|output| unbounded.add(from, output.node));
    }
    let Some(cycle) = unbounded.cycle() else {
        return Ok(());
    };
    let names: Vec<_> = cycle
        .iter()
        .map(|&it| format!("`{}`", nodes[it].name))
        .collect();
    let message = format!("records go round for ever: {}", names.join(" feeds "));
    let help = format!(
        "say how often they may come back to {}, with a line such as `depth = 8`",
        names[0]
    );
    Err(nodes[cycle[0]].table.error_at("outputs", &message, &help))
}

/// Gives one record to each node that would get none, or to the first of such a cycle.
pub(super) fn start(nodes: &mut [Node]) {
    let feeds = feeds(nodes);
    for index in 0..nodes.len() {
        let brings_records = |other: usize| {
            feeds.way(other, index).is_some()
                && (nodes[other].flow.start > 0 || feeds.way(index, other).is_none())
        };
        if nodes[index].has_queue() && !(0..nodes.len()).any(brings_records) {
            nodes[index].flow.start = nodes[index].flow.start.max(1);
        }
    }
}
