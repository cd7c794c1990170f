//! Joins each output to the node that it feeds.

mod flow;
mod joins;

pub(super) use flow::Flow;

use super::digraph::Digraph;
use super::layout::{Packet, Record};
use super::nodes::Node;
use super::reflect::Types;
use super::resources::{Home, Resource};
use crate::lights::table::{Table, Value};
use crate::{Error, limit};
use mugo_pipeline::internal::format::limits;

/// One of a node's outputs.
#[derive(Clone)]
pub(super) struct Output<'a> {
    pub at: Value<'a>,
    pub binding: &'a str,
    pub node_name: &'a str,
    /// What the file says of a packet, for a listing.
    most: Option<u32>,
    record: Option<Record>,

    // What `connect` finds.
    pub node: usize,
    pub packet: Option<Packet>,
}

impl<'a> Output<'a> {
    /// Reads `["node"]`, or a table of `binding = "node"`, `node = most` and
    /// `binding = { to, most, record }`.
    pub fn all_of(node: &Table<'a>) -> Result<Vec<Self>, Error> {
        let new = |at: &Value<'a>, binding, node_name| Self {
            at: at.clone(),
            binding,
            node_name,
            most: None,
            record: None,
            node: 0,
            packet: None,
        };
        let most = |it: Value| it.whole(1..=limits::BATCH_WORDS as u32 - 1);
        let keyed = |at: Value<'a>| {
            let mut output = new(&at, at.key(), at.as_str().unwrap_or(at.key()));
            if at.is_table() {
                let table = at.table()?;
                table.only(&[&["to", "most", "record"]])?;
                table.set("to", &mut output.node_name, |it| it.string())?;
                (output.most, output.record) =
                    (table.read("most", most)?, table.read("record", stated)?);
            } else if at.as_str().is_none() {
                output.most = Some(most(at)?);
            }
            Ok(output)
        };
        let outputs: Result<Vec<_>, Error> = match node.get("outputs") {
            Some(all) if all.is_table() => all.table()?.values().into_iter().map(keyed).collect(),
            Some(all) => all
                .list()
                .iter()
                .map(|it| Ok(new(it, it.string()?, it.string()?)))
                .collect(),
            None => Ok(Vec::new()),
        };
        let outputs = outputs?;
        limit::check(
            "outputs of a node",
            outputs.len() as u64,
            limits::OUTPUTS as u64,
        )?;
        Ok(outputs)
    }
}

fn stated(value: Value) -> Result<Record, Error> {
    let expected = "types such as \"at: f32x2, u32, pad\", of f32, i32, u32, f16 and pad";
    Record::parse(value.string()?).ok_or_else(|| value.is_not(expected))
}

/// Refuses packets that bear a node's name and are in no `outputs`, as they would leave the graph.
pub(super) fn check_unsent(
    root: &Table,
    nodes: &[Node],
    resources: &[Resource],
) -> Result<(), Error> {
    let declared = root.section("buffer")?;
    let takes_records = |node: &Node| {
        node.has_queue()
            || node
                .uses()
                .any(|it| resources[it.resource].name == "records")
    };
    for node in nodes.iter().filter(|node| !node.draws()) {
        let Some(source) = &node.parts[0].source else {
            continue;
        };
        for written in node.uses().filter(|it| it.writes) {
            let Resource { name, home, .. } = &resources[written.resource];
            if matches!(home, Home::Outside(..))
                && declared.get(name).is_none()
                && nodes.iter().any(|it| it.name == *name && takes_records(it))
                && Types::of(&source.translate()?).packet(name).is_some()
            {
                let message = format!(
                    "`{}` writes packets for `{name}`, which is not among its `outputs`",
                    node.name
                );
                let help = format!(
                    "list it, as in `outputs = [\"{name}\"]`; or add `[buffer.{name}]`, if it is a buffer to bind from outside"
                );
                return Err(node.table.error_at("outputs", &message, &help));
            }
        }
    }
    Ok(())
}

pub(super) fn connect(nodes: &mut [Node]) -> Result<(), Error> {
    let names: Vec<_> = nodes
        .iter()
        .map(|it| it.has_queue().then(|| it.name.clone()))
        .collect();
    for node in nodes.iter_mut().filter(|node| node.has_queue()) {
        for output in &mut node.outputs {
            let position = names
                .iter()
                .position(|it| it.as_deref() == Some(output.node_name));
            output.node = position.expect("a node that is fed has a queue");
        }
        joins::reflect(node)?;
    }
    for from in 0..nodes.len() {
        for index in 0..nodes[from].outputs.len() {
            joins::join(nodes, from, index)?;
        }
    }
    for node in nodes.iter_mut().filter(|node| node.has_queue()) {
        joins::check_strides(node)?;
        flow::settle(node)?;
    }
    flow::check_cycles(nodes)?;
    flow::start(nodes);
    Ok(())
}

/// Which nodes send records to which.
pub(super) fn feeds(nodes: &[Node]) -> Digraph {
    let mut feeds = Digraph::new(nodes.len());
    for (from, node) in nodes.iter().enumerate() {
        node.outputs
            .iter()
            .for_each(|output| feeds.add(from, output.node));
    }
    feeds
}
