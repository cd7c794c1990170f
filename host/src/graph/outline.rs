//! What a built graph holds, drawn as text.

use super::compile::reached;
use crate::{Error, Shader};
use mugo_isa::Program;
use mugo_pipeline::internal::format::{
    Action, Edge, Launch, Node, Place, Queue, Space, Step, Tables,
};
use mugo_pipeline::{Frame, Graph, Plan};
use std::fmt::Write;

/// What only people need to know about a graph. It is a section of its own, which no board reads.
#[derive(Default)]
pub(super) struct Names {
    /// Empty for a region that is no image or buffer.
    pub regions: Vec<String>,
    pub data: Vec<String>,
    /// For each node, what there is to add about it.
    pub notes: Vec<String>,
}

impl Names {
    pub const TAG: u16 = mugo_pipeline::internal::format::TAG + 1;

    /// A line for each list, with a tab after each name.
    pub fn to_bytes(&self) -> Vec<u8> {
        let name = |it: &String| it.replace(['\t', '\n'], " ") + "\t";
        let line = |names: &Vec<String>| names.iter().map(name).collect::<String>() + "\n";
        [&self.regions, &self.data, &self.notes]
            .map(line)
            .concat()
            .into_bytes()
    }

    fn of(stub: &Program) -> Self {
        let section = stub.skipped_sections().find(|it| it.0 == Self::TAG);
        let text = String::from_utf8_lossy(section.unwrap_or_default().1);
        let mut lines = text
            .lines()
            .map(|line| line.split_terminator('\t').map(String::from).collect());
        let [regions, data, notes] = [(); 3].map(|()| lines.next().unwrap_or_default());
        Self {
            regions,
            data,
            notes,
        }
    }
}

/// A graph's steps and nodes.
pub struct Outline<'a> {
    graph: Graph<'a>,
    stub: Program<'a>,
    names: Names,
}

/// The RAM that a graph takes: its plan, its arena and a band of its picture.
pub(super) fn memory_bytes(graph: &Graph, frame: Frame) -> Result<usize, Error> {
    let mut words = crate::pc::zeros(graph.load(&mut [])?)?;
    graph.load(&mut words)?;
    let band = if graph.tables().summary.picture.space == Space::NONE {
        0
    } else {
        frame.band_pixels()
    };
    Ok(Plan::open(&words)?
        .arena_words(frame)
        .saturating_add(words.len() + band)
        .saturating_mul(4))
}

impl<'a> Outline<'a> {
    /// That of a shader, if it is a graph.
    pub fn of(shader: &'a Shader) -> Option<Self> {
        let stub = Some(shader.program()).filter(super::is_stub)?;
        Some(Self {
            graph: Graph::parse(shader.bytes()).ok()?,
            names: Names::of(&stub),
            stub,
        })
    }

    /// Whether it draws a picture.
    pub fn draws(&self) -> bool {
        self.tables().summary.picture.space != Space::NONE
    }

    /// The RAM that it takes for a picture of this size, in the lowest bands and with its plan. A
    /// board's plan differs a little from the PC's.
    pub fn memory_bytes(&self, width: u32, height: u32) -> Result<usize, Error> {
        memory_bytes(&self.graph, Frame::new(width, height).in_bands_of(0))
    }

    /// The name of each node, with each of its programs.
    pub fn programs(&self) -> Result<Vec<(&'a str, Shader)>, Error> {
        let mut all = Vec::new();
        for node in self.tables().nodes {
            for (file, _) in self.calls(node) {
                all.push((node.name(), Shader::from_bytes(file.into())?));
            }
        }
        Ok(all)
    }

    /// Each image and buffer in its memory, with its size for such a picture and what it shares.
    pub fn resources(&self, width: u32, height: u32) -> Vec<(String, String)> {
        let (mut rows, mut block) = (Vec::new(), None);
        for (region, name) in self.tables().regions.iter().zip(&self.names.regions) {
            if region.reuses == 0 {
                block = None;
            }
            if name.is_empty() {
                continue;
            }
            let bytes = region
                .words_within(Frame::new(width, height))
                .saturating_mul(4);
            let mut text = match region.extent.within([width, height]) {
                [1, 1] => format!("{bytes} bytes"),
                [width, height] => format!("{width}x{height}, {bytes} bytes"),
            };
            if region.is_double == 1 {
                text += ", twice";
            }
            match block {
                Some(first) => text += &format!(", in the memory of {first}"),
                None => block = Some(name),
            }
            rows.push((name.clone(), text));
        }
        rows
    }

    /// Its steps in the order of a frame: what each node reads and writes, and where records go.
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

    fn tables(&self) -> &Tables<'a> {
        self.graph.tables()
    }

    /// The file and the places of each of a node's programs.
    fn calls(&self, node: &Node) -> impl Iterator<Item = (&'a [u8], &'a [Place])> {
        let calls = node
            .calls
            .of(self.tables().calls)
            .unwrap_or_default()
            .iter();
        calls.filter_map(|it| {
            Some((
                self.graph.programs().nth(it.program.into())?,
                it.places.of(self.tables().places)?,
            ))
        })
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
        let (mut read, mut written) = (Vec::new(), Vec::from_iter(self.name(node.target)));
        let buffers = node.buffers.of(self.tables().places).unwrap_or_default();
        read.extend(buffers.iter().filter_map(|&it| self.name(it)));
        for (file, places) in self.calls(node) {
            for (&place, reached) in places.iter().zip(reached(file).unwrap_or_default()) {
                let list = if reached.is_written {
                    &mut written
                } else {
                    &mut read
                };
                let is_old = !reached.is_written && self.is_old(place, node);
                let name = self
                    .name(place)
                    .map(|it| if is_old { it + " (before)" } else { it });
                list.extend(name.filter(|name| !list.contains(name)));
            }
        }
        let parts = [
            read.join(", "),
            format!("[{}]", node.name()),
            written.join(", "),
        ];
        let parts: Vec<_> = parts.into_iter().filter(|it| !it.is_empty()).collect();
        let position = self.tables().nodes.iter().position(|it| it == node);
        let mut facts = vec![match node.launch {
            Launch::PIXELS => "pixels".into(),
            Launch::DISPATCH => "compute".into(),
            Launch::THREAD => "thread".into(),
            Launch::COALESCING => format!("coalescing {}", { node.gathers }),
            Launch::BROADCASTING => "broadcasting".into(),
            _ => position
                .and_then(|it| self.names.notes.get(it))
                .cloned()
                .unwrap_or_default(),
        }];
        facts.extend(
            queues
                .iter()
                .filter(|it| it.start > 0)
                .map(|it| format!("starts with {}", { it.start })),
        );
        facts.extend((queues.len() > 1).then(|| format!("{} levels", queues.len())));
        let capacity = queues
            .iter()
            .map(|it| it.capacity)
            .max()
            .filter(|_| node.record_words > 0);
        facts.extend(
            capacity
                .map(|it| format!("queue of {it} x {} bytes", 4 * u32::from(node.record_words))),
        );
        format!("{}   {}", parts.join(" ─► "), facts.join(", "))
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
