//! Draws the steps of a graph as text.

use super::Outline;
use crate::graph::part::reached;
use mugo_pipeline::internal::format::{Action, Edge, Launch, Node, Place, Queue, Space, Step};
use std::fmt::Write;

impl Outline<'_> {
    /// Its steps in the order of a frame: what each node reads and writes, and where records go.
    ///
    /// It is for people to read, and its form may change.
    pub fn drawing(&self) -> String {
        let (tables, mut text) = (self.tables(), String::new());
        let runs: Vec<_> = tables
            .steps
            .iter()
            .filter(|it| matches!(it.action, Action::PASS | Action::WORK))
            .collect();
        for (number, alike) in (1..).zip(runs.chunk_by(|a, b| a == b)) {
            let mut lines = match alike[0].action {
                Action::PASS => tables
                    .nodes
                    .get(usize::from(alike[0].index))
                    .map(|it| self.line(it, &[]))
                    .into_iter()
                    .collect(),
                _ => self.work(alike[0]),
            };
            if let (Some(line), count @ 2..) = (lines.first_mut(), alike.len()) {
                _ = write!(line, ", {count} times");
            }
            for (row, line) in lines.iter().enumerate() {
                let number = if row == 0 {
                    number.to_string()
                } else {
                    String::new()
                };
                _ = writeln!(text, "{number:>2}  {line}");
            }
        }
        text
    }

    fn name(&self, place: Place) -> Option<String> {
        let index = usize::from(place.index);
        let name = match place.space {
            Space::OUTSIDE if place == self.tables().summary.picture => "picture".into(),
            Space::OUTSIDE => self.stub.bindings().nth(index)?.name().into(),
            Space::REGION | Space::PREVIOUS => self.names.regions.get(index)?.clone(),
            Space::DATA => self.names.data.get(index)?.clone(),
            _ => return None,
        };
        Some(name).filter(|name: &String| !name.is_empty())
    }

    /// Whether a node finds at a place what was there before it was last cleared, or will be.
    fn is_old(&self, place: Place, node: &Node) -> bool {
        let tables = self.tables();
        let is_it = |index: usize| tables.nodes.get(index) == Some(node);
        let runs_it = |step: &Step| match step.action {
            Action::PASS => is_it(step.index.into()),
            _ => step
                .queues
                .of(tables.queues)
                .into_iter()
                .flatten()
                .any(|it| is_it(it.node.into())),
        };
        let clears = |step: &Step| step.action == Action::CLEAR && step.index == place.index;
        let first = |is_it: &dyn Fn(&Step) -> bool| tables.steps.iter().position(is_it);
        place.space == Space::PREVIOUS
            || place.space == Space::REGION && first(&runs_it) < first(&clears)
    }

    /// `reads ─► [node] ─► writes`, and how it is launched.
    fn line(&self, node: &Node, queues: &[&Queue]) -> String {
        let [read, written] = self.traffic(node).map(|names| names.join(", "));
        let parts = [read, format!("[{}]", node.name()), written];
        let parts: Vec<_> = parts.into_iter().filter(|it| !it.is_empty()).collect();
        let facts = self.facts(node, queues);
        format!("{}   {}", parts.join(" ─► "), facts.join(", "))
    }

    /// The names of what a node reads, and of what it writes.
    fn traffic(&self, node: &Node) -> [Vec<String>; 2] {
        let buffers = node.buffers.of(self.tables().places).unwrap_or_default();
        let read = buffers.iter().filter_map(|&it| self.name(it)).collect();
        let mut lists: [Vec<_>; 2] = [read, Vec::from_iter(self.name(node.target))];
        for (file, places) in self.calls(node) {
            for (&place, reached) in places.iter().zip(reached(file).unwrap_or_default()) {
                let list = &mut lists[usize::from(reached.is_written)];
                let is_old = !reached.is_written && self.is_old(place, node);
                let name = (self.name(place)).map(|it| if is_old { it + " (before)" } else { it });
                list.extend(name.filter(|name| !list.contains(name)));
            }
        }
        lists
    }

    fn facts(&self, node: &Node, queues: &[&Queue]) -> Vec<String> {
        let position = self.tables().nodes.iter().position(|it| it == node);
        let note = position.and_then(|it| self.names.notes.get(it));
        let mut facts = vec![match node.launch {
            Launch::PIXELS => "pixels".into(),
            Launch::DISPATCH => "compute".into(),
            Launch::THREAD => "thread".into(),
            Launch::COALESCING => format!("coalescing {}", { node.gathers }),
            Launch::BROADCASTING => "broadcasting".into(),
            _ => note.cloned().unwrap_or_default(),
        }];
        let starts = queues.iter().map(|it| it.start).filter(|&it| it > 0);
        facts.extend(starts.map(|it| format!("starts with {it}")));
        facts.extend((queues.len() > 1).then(|| format!("{} levels", queues.len())));
        let bytes = 4 * u32::from(node.record_words);
        if let (Some(capacity), 1..) = (queues.iter().map(|it| it.capacity).max(), bytes) {
            facts.push(format!("queue of {capacity} x {bytes} bytes"));
        }
        facts
    }

    /// A tree for each node that starts with records.
    fn work(&self, step: &Step) -> Vec<String> {
        let queues = step.queues.of(self.tables().queues).unwrap_or_default();
        let (mut lines, mut seen) = (Vec::new(), Vec::new());
        for queue in queues.iter().filter(|it| it.start > 0) {
            if !seen.contains(&queue.node) {
                self.branch(queue.node, queues, ["", ""], &mut seen, &mut lines);
            }
        }
        lines
    }

    /// `head` goes before the node's own line, and `indent` before those of the nodes that it feeds.
    fn branch(
        &self,
        index: u8,
        all: &[Queue],
        [head, indent]: [&str; 2],
        seen: &mut Vec<u8>,
        lines: &mut Vec<String>,
    ) {
        let tables = self.tables();
        let Some(node) = tables.nodes.get(usize::from(index)) else {
            return;
        };
        if seen.contains(&index) {
            return lines.push(format!("{head}[{}], as above", node.name()));
        }
        seen.push(index);
        let queues: Vec<_> = all.iter().filter(|it| it.node == index).collect();
        lines.push(format!("{head}{}", self.line(node, &queues)));
        let edges = queues
            .first()
            .and_then(|it| it.edges.of(tables.edges))
            .unwrap_or_default();
        let fed = |edge: &Edge| Some((tables.queues.get(usize::from(edge.queue))?.node, edge.most));
        let fed: Vec<_> = edges.iter().filter_map(fed).collect();
        for (n, (target, most)) in fed.iter().enumerate() {
            let (corner, stem) = if n + 1 == fed.len() {
                ('└', ' ')
            } else {
                ('├', '│')
            };
            let arrow = format!("─{most}─► ");
            let below = format!("{indent} {stem}{}", " ".repeat(arrow.chars().count()));
            self.branch(
                *target,
                all,
                [&format!("{indent} {corner}{arrow}"), &below],
                seen,
                lines,
            );
        }
    }
}
