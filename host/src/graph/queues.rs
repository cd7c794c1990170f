//! Unrolls a work graph's recursion into queues that only feed later ones, and sizes them.

use super::digraph::Digraph;
use super::layout::{Packet, Record};
use super::nodes::Node;
use super::records::feeds;
use crate::Error;
use crate::lights::table::{Table, Value};
use mugo_pipeline::internal::format::{Edge, limits};

/// The words of a queue, unless the file says otherwise, and the least and the most records.
const USUAL_WORDS: u32 = 512;
const USUAL_RECORDS: [u32; 2] = [64, 256];
/// A larger batch would save nothing more on scheduling.
const BATCH_WORDS: u32 = 4096;
/// A batch has whole waves of the usual size, if it has more than one.
const WAVE: u32 = 16;

/// The records that wait for a node at one level.
pub(super) struct Queue {
    pub node: usize,
    pub capacity: u32,
    pub batch: u16,
    pub start: u32,
    /// Their queues count from the work graph's first.
    pub edges: Vec<Edge>,
    /// What the packets of a whole batch take.
    pub packet_words: u32,
}

impl Node<'_> {
    pub fn record_words(&self) -> u32 {
        self.flow.record.as_ref().map_or(0, Record::bytes) / 4
    }
}

/// A node, and how often a line of records has come to each node of its cycle that has a depth.
#[derive(Clone, PartialEq)]
struct Level {
    node: usize,
    visits: Vec<u16>,
}

/// The queues of these nodes, in an order that all records follow.
pub(super) fn unroll(root: &Table, nodes: &[Node], members: &[usize]) -> Result<Vec<Queue>, Error> {
    let Levels {
        levels,
        started,
        targets,
    } = levels(nodes, members)?;
    let mut flow = Digraph::new(levels.len());
    for (from, targets) in targets.iter().enumerate() {
        targets.iter().flatten().for_each(|&to| flow.add(from, to));
    }
    let order = flow.sorted(|level| levels[level].node);
    let queue = |&level: &usize| {
        let node = &nodes[levels[level].node];
        let position = |target: &Option<usize>| order.iter().position(|&it| Some(it) == *target);
        Queue {
            node: levels[level].node,
            capacity: 0,
            batch: 0,
            start: if level < started { node.flow.start } else { 0 },
            edges: edges(node, &Vec::from_iter(targets[level].iter().map(position))),
            packet_words: 0,
        }
    };
    let mut queues: Vec<_> = order.iter().map(queue).collect();
    set_capacities(root, nodes, &mut queues)?;
    let capacities: Vec<_> = queues.iter().map(|it| it.capacity).collect();
    for queue in &mut queues {
        set_batch(&nodes[queue.node], queue, &capacities)?;
    }
    Ok(queues)
}

/// All the levels that records can come to.
struct Levels {
    levels: Vec<Level>,
    /// So many of the first are given records by the scheduler.
    started: usize,
    /// For each, the level that each of its outputs feeds, unless that would be too deep.
    targets: Vec<Vec<Option<usize>>>,
}

fn levels(nodes: &[Node], members: &[usize]) -> Result<Levels, Error> {
    let feeds = feeds(nodes);
    let enter = |node: usize, from: Option<&Level>| {
        let within = from.filter(|from| feeds.are_in_cycle(from.node, node));
        let mut visits = within.map_or(vec![0; nodes.len()], |from| from.visits.clone());
        let depth = nodes[node].flow.depth;
        visits[node] += u16::from(depth.is_some());
        let is_allowed = depth.is_none_or(|depth| visits[node] <= depth + 1);
        is_allowed.then_some(Level { node, visits })
    };
    let starts = members.iter().filter(|&&it| nodes[it].flow.start > 0);
    let mut levels: Vec<_> = starts.filter_map(|&it| enter(it, None)).collect();
    let (started, mut targets) = (levels.len(), Vec::new());
    while let Some(level) = levels.get(targets.len()).cloned() {
        let node = &nodes[level.node];
        if levels.len() > limits::QUEUES {
            let message = format!(
                "the recursion takes more than {} queues, one for each node at each level",
                limits::QUEUES
            );
            return Err(node.table.error_at("depth", &message, "lower a `depth`"));
        }
        let mut position = |next: Level| {
            levels.iter().position(|it| *it == next).unwrap_or_else(|| {
                levels.push(next);
                levels.len() - 1
            })
        };
        let fed = node.outputs.iter().map(|it| enter(it.node, Some(&level)));
        targets.push(fed.map(|it| it.map(&mut position)).collect());
    }
    Ok(Levels {
        levels,
        started,
        targets,
    })
}

fn edges(node: &Node, targets: &[Option<usize>]) -> Vec<Edge> {
    let packets = || {
        node.outputs
            .iter()
            .filter_map(|it| it.packet.as_ref())
            .zip(targets)
    };
    let edge = |(packet, target): (&Packet, &Option<usize>)| Edge {
        queue: target.map_or(Edge::TOO_DEEP, |it| it as u16),
        most: packet.most as u16,
        reserve: packets()
            .filter(|it| it.1 == target)
            .map(|it| it.0.most)
            .sum::<u32>()
            .min(u16::MAX.into()) as u16,
        first_word: (packet.first_byte / 4) as u16,
        packet_words: (packet.bytes / 4) as u16,
    };
    packets().map(edge).collect()
}

fn set_capacities(root: &Table, nodes: &[Node], queues: &mut [Queue]) -> Result<(), Error> {
    // For each queue: the most records that can ever come, and the most that one launch sends.
    let mut arrivals: Vec<_> = queues.iter().map(|it| (it.start, (1, it.node))).collect();
    for index in 0..queues.len() {
        let (queue, (most, (least, sender))) = (&mut queues[index], arrivals[index]);
        let node = &nodes[queue.node];
        let stated = node.table.get("queue").or(root.get("queue"));
        let read = |at: Value| match at.whole(1..=1 << 24)? {
            records if records < least => {
                let [sender, name] = [sender, queue.node].map(|it| &nodes[it].name);
                let message = format!(
                    "one launch of `{sender}` may send {least} records to `{name}`, whose queue holds {records}"
                );
                Err(at.error(
                    &message,
                    &format!("the smallest that will do is `queue = {least}`"),
                ))
            }
            records => Ok(records),
        };
        let usual = USUAL_WORDS / node.record_words().max(1) / WAVE * WAVE;
        let usual = usual
            .clamp(USUAL_RECORDS[0], USUAL_RECORDS[1])
            .max(least)
            .max(node.flow.gathers.into());
        queue.capacity = stated.map_or(Ok(usual), read)?.min(most);
        for edge in queue.edges.iter().filter(|it| it.queue != Edge::TOO_DEEP) {
            let (all, largest) = &mut arrivals[usize::from(edge.queue)];
            *all = all.saturating_add(most.saturating_mul(edge.most.into()));
            *largest = (edge.reserve.into(), queue.node).max(*largest);
        }
    }
    Ok(())
}

/// A batch has as many launches as its packets and the queues that it feeds have room for.
fn set_batch(node: &Node, queue: &mut Queue, capacities: &[u32]) -> Result<(), Error> {
    let (gathers, record_words) = (u32::from(node.flow.gathers), node.record_words().max(1));
    let packet_words: u32 = queue
        .edges
        .iter()
        .map(|it| u32::from(it.packet_words))
        .sum();
    let words = packet_words.max(gathers.saturating_mul(record_words));
    if words as usize > limits::BATCH_WORDS {
        let (name, bytes, limit) = (&node.name, 4 * u64::from(words), 4 * limits::BATCH_WORDS);
        let message = format!(
            "one launch of `{name}` takes or emits {bytes} bytes, and the limit is {limit}"
        );
        return Err(node
            .table
            .error(&message, "use fewer records or smaller ones"));
    }
    let room = |it: &Edge| Some(capacities.get(usize::from(it.queue))? / u32::from(it.reserve));
    let rooms = queue.edges.iter().filter_map(room);
    let launches = rooms.fold((BATCH_WORDS / words).max(1), u32::min);
    let launches = match queue.capacity.div_ceil(gathers) {
        all if all <= launches => all,
        _ if launches > WAVE => launches / WAVE * WAVE,
        _ => launches,
    };
    queue.batch = (launches * gathers).min(queue.capacity) as u16;
    queue.packet_words = launches * packet_words;
    Ok(())
}
