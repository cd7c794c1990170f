//! Joins each output to the node that it feeds, and sees that both mean the same by a record.

use super::compile::reached;
use super::digraph::Digraph;
use super::links::Link;
use super::nodes::Node;
use super::reflect::{Packet, Record, Types};
use super::resources::{Home, Resource};
use crate::lights::table::{Table, Value};
use crate::{Error, limit};
use mugo_pipeline::internal::format::{Launch, limits};

/// The most levels that a recursion may have.
const MOST_DEPTH: u16 = limits::QUEUES as u16 - 1;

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

/// How a node takes its records.
#[derive(Default)]
pub(super) struct Flow {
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
        reflect(node)?;
    }
    for from in 0..nodes.len() {
        for index in 0..nodes[from].outputs.len() {
            join(nodes, from, index)?;
        }
    }
    for node in nodes.iter_mut().filter(|node| node.has_queue()) {
        check_strides(node)?;
        settle(node)?;
    }
    check_cycles(nodes)?;
    start(nodes);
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

/// Finds the layouts that a node's own sources declare.
fn reflect(node: &mut Node) -> Result<(), Error> {
    let (name, table) = (&node.name, &node.table);
    let mut record = table.read("record", stated)?;
    for (part, links) in node.parts.iter().zip(&node.links) {
        let is_joined = links
            .iter()
            .any(|it| matches!(it, Link::Records | Link::Output(_)));
        let Some(source) = part.source.as_ref().filter(|_| is_joined) else {
            continue;
        };
        let spirv = source.translate()?;
        let types = Types::of(&spirv);
        for (binding, link) in part.shader.program().bindings().zip(links) {
            let variable = binding.name();
            if let Link::Output(index) = *link {
                let output = &mut node.outputs[index];
                let message = format!("`{variable}` of `{name}` is not an array of packets");
                let help = "a packet is `struct { count: u32, records: array<Record, MOST> }`, and the buffer has no fixed length";
                output.packet = Some(
                    types
                        .packet(variable)
                        .ok_or_else(|| output.at.error(&message, help))?,
                );
            } else if *link == Link::Records {
                let message = format!("`{variable}` of `{name}` is not a buffer of records");
                let found = types.record(variable).ok_or_else(|| {
                    table.error(&message, "a record has a fixed size, of at most 32 KiB")
                })?;
                if let Some(other) = record.as_ref().filter(|other| !other.agrees_with(&found)) {
                    let message = format!("`{name}` takes records of {other} and of {found}");
                    return Err(table.error_at("record", &message, &other.advice(&found)));
                }
                record = record.filter(|it| it.stride.is_some()).or(Some(found));
            }
        }
    }
    node.flow.record = record;
    Ok(())
}

/// Compares what an output sends with what its node takes. One that says nothing follows the other.
fn join(nodes: &mut [Node], from: usize, index: usize) -> Result<(), Error> {
    let output = nodes[from].outputs[index].clone();
    let (sender, receiver) = (&nodes[from].name, &nodes[output.node].name);
    let taken = nodes[output.node].flow.record.as_ref();
    let packet = match (
        &output.packet,
        output.most,
        output.record.as_ref().or(taken),
    ) {
        (Some(packet), ..) => packet.clone(),
        (None, Some(most), Some(record)) => Packet {
            record: record.clone(),
            most,
            first_byte: 4,
            bytes: 4 + most * record.bytes(),
        },
        _ => {
            let message = format!(
                "`{sender}` has no types, so the graph must say what it sends to `{receiver}`"
            );
            let help = format!(
                "write `outputs.{} = {{ to = \"{receiver}\", most = 2, record = \"f32x2, u32\" }}`",
                output.binding
            );
            return Err(output.at.error(&message, &help));
        }
    };
    let Packet {
        record: sent,
        most,
        bytes,
        ..
    } = &packet;
    let others = [
        (output.record.as_ref(), "the graph says".to_owned()),
        (taken, format!("`{receiver}` takes")),
    ];
    for (other, who) in others {
        if let Some(other) = other.filter(|other| !other.agrees_with(sent)) {
            let message = format!("`{sender}` sends records of {sent}, and {who} {other}");
            return Err(output.at.error(&message, &sent.advice(other)));
        }
    }
    if let Some(stated) = output.most.filter(|stated| stated != most) {
        let message =
            format!("`{sender}` has room for {most} records in a packet, and not for {stated}");
        return Err(output
            .at
            .error(&message, "leave out the number, since the shader has it"));
    }
    let limit = 4 * limits::BATCH_WORDS as u32;
    if *bytes > limit
        || sent.bytes() == 0
        || (sent.stride.unwrap_or(0) | bytes | packet.first_byte) % 4 != 0
    {
        let message = format!("a packet of `{sender}` has {bytes} bytes");
        return Err(output.at.error(
            &message,
            &format!("it and its records are whole words, and the limit is {limit} bytes"),
        ));
    }
    let taken = &mut nodes[output.node].flow.record;
    let record = taken.get_or_insert_with(|| sent.clone());
    record.stride = record.stride.or(sent.stride);
    nodes[from].outputs[index].packet = Some(packet);
    Ok(())
}

/// All that a listing says of a layout is the strides that it steps by.
fn check_strides(node: &Node) -> Result<(), Error> {
    for (part, links) in node
        .parts
        .iter()
        .zip(&node.links)
        .filter(|(part, _)| part.source.is_none())
    {
        for (reached, link) in reached(part.shader.bytes())?.iter().zip(links) {
            let (sizes, what) = match (link, &node.flow.record) {
                (Link::Records, Some(record)) => (
                    [record.bytes(); 2],
                    format!("it takes records of {record}, which have"),
                ),
                (&Link::Output(index), _) if let Some(packet) = &node.outputs[index].packet => (
                    [packet.bytes, packet.record.bytes()],
                    format!("its packets for `{}` have", node.outputs[index].node_name),
                ),
                _ => continue,
            };
            if let Some(stride) = reached
                .strides
                .iter()
                .find(|&&it| it > 4 && !sizes.contains(&it.into()))
            {
                let message = format!(
                    "`{}` steps by {stride} bytes, and {what} {}",
                    node.name, sizes[0]
                );
                return Err(node.table.error_at(
                    "shader",
                    &message,
                    "change the buffer's `stride`, or the layout",
                ));
            }
        }
    }
    Ok(())
}

/// Reads the keys that say how a node takes its records.
fn settle(node: &mut Node) -> Result<(), Error> {
    let threads = node.header().group.iter().product();
    let reads_records = node
        .links
        .iter()
        .flatten()
        .any(|&link| link == Link::Records);
    let (table, flow) = (&node.table, &mut node.flow);
    if reads_records && flow.record.is_none() {
        flow.record = Record::parse("u32");
    }
    flow.depth = table.read("depth", |it| it.whole(0..=MOST_DEPTH))?;
    table.set("start", &mut flow.start, |it| it.whole(1..=i32::MAX as u32))?;
    flow.gathers = if node.launch == Launch::COALESCING {
        threads
    } else {
        1
    };
    table.set("gather", &mut flow.gathers, |it| it.whole(1..=4096))?;
    if let Some(at) = table.get("grid") {
        let (name, record) = (at.string()?, flow.record.clone().unwrap_or_default());
        let known = || {
            super::unknown(
                "member of its record called",
                name,
                &at,
                record.members.iter().map(|it| &*it.0),
            )
        };
        let (_, range) = record
            .members
            .iter()
            .find(|it| it.0 == name)
            .ok_or_else(known)?;
        let scalars = &record.scalars[range.clone()];
        let is_count = |(n, it): (u32, &super::reflect::Scalar)| {
            it.kind != 'f' && it.offset == scalars[0].offset + 4 * n
        };
        if !(1..=2).contains(&scalars.len()) || !(0..).zip(scalars).all(is_count) {
            return Err(at.is_not("a member that is one integer or two: the groups in x and y"));
        }
        table.need("groups", "[64, 1]")?;
        flow.grid = [scalars.len() as u16, (scalars[0].offset / 4) as u16];
    }
    Ok(())
}

fn check_cycles(nodes: &[Node]) -> Result<(), Error> {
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
fn start(nodes: &mut [Node]) {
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
