//! Sees that the sender and the receiver of a record mean the same by it.

use super::{Output, stated};
use crate::Error;
use crate::graph::layout::{Packet, Record};
use crate::graph::links::Link;
use crate::graph::nodes::Node;
use crate::graph::part::reached;
use crate::graph::reflect::Types;
use mugo_pipeline::internal::format::limits;

/// Finds the layouts that a node's own sources declare.
pub(super) fn reflect(node: &mut Node) -> Result<(), Error> {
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
pub(super) fn join(nodes: &mut [Node], from: usize, index: usize) -> Result<(), Error> {
    let (sender, output) = (&nodes[from].name, &nodes[from].outputs[index]);
    let (to, taken) = (output.node, nodes[output.node].flow.record.as_ref());
    let packet = packet(sender, output, taken)?;
    check_agreement(sender, output, &packet, taken)?;
    check_size(sender, output, &packet)?;

    let sent = &packet.record;
    let record = nodes[to].flow.record.get_or_insert_with(|| sent.clone());
    record.stride = record.stride.or(sent.stride);
    nodes[from].outputs[index].packet = Some(packet);
    Ok(())
}

/// The one that the sender declares, or for a listing the one that follows from the graph.
fn packet(sender: &str, output: &Output, taken: Option<&Record>) -> Result<Packet, Error> {
    match (
        &output.packet,
        output.most,
        output.record.as_ref().or(taken),
    ) {
        (Some(packet), ..) => Ok(packet.clone()),
        (None, Some(most), Some(record)) => Ok(Packet {
            record: record.clone(),
            most,
            first_byte: 4,
            bytes: most.saturating_mul(record.bytes()).saturating_add(4),
        }),
        _ => {
            let (binding, receiver) = (output.binding, output.node_name);
            let message = format!(
                "`{sender}` has no types, so the graph must say what it sends to `{receiver}`"
            );
            let help = format!(
                "write `outputs.{binding} = {{ to = \"{receiver}\", most = 2, record = \"f32x2, u32\" }}`"
            );
            Err(output.at.error(&message, &help))
        }
    }
}

fn check_agreement(
    sender: &str,
    output: &Output,
    packet: &Packet,
    taken: Option<&Record>,
) -> Result<(), Error> {
    let (sent, most) = (&packet.record, packet.most);
    let others = [
        (output.record.as_ref(), "the graph says".to_owned()),
        (taken, format!("`{}` takes", output.node_name)),
    ];
    for (other, who) in others {
        if let Some(other) = other.filter(|other| !other.agrees_with(sent)) {
            let message = format!("`{sender}` sends records of {sent}, and {who} {other}");
            return Err(output.at.error(&message, &sent.advice(other)));
        }
    }
    let Some(stated) = output.most.filter(|&stated| stated != most) else {
        return Ok(());
    };
    let message =
        format!("`{sender}` has room for {most} records in a packet, and not for {stated}");
    let help = "leave out the number, since the shader has it";
    Err(output.at.error(&message, help))
}

fn check_size(sender: &str, output: &Output, packet: &Packet) -> Result<(), Error> {
    let (record, bytes, limit) = (&packet.record, packet.bytes, 4 * limits::BATCH_WORDS as u32);
    let are_words = (record.stride.unwrap_or(0) | bytes | packet.first_byte).is_multiple_of(4);
    if bytes <= limit && record.bytes() > 0 && packet.most > 0 && are_words {
        return Ok(());
    }
    let message = format!("a packet of `{sender}` has {bytes} bytes");
    let help = format!("it and its records are whole words, and the limit is {limit} bytes");
    Err(output.at.error(&message, &help))
}

/// All that a listing says of a layout is the strides that it steps by.
pub(super) fn check_strides(node: &Node) -> Result<(), Error> {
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
