//! What a built graph holds.

mod drawing;

use crate::{Error, Shader};
use mugo_isa::Program;
use mugo_pipeline::internal::format::{Node, Place, Space, Tables};
use mugo_pipeline::{Frame, Graph, Plan};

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
    ///
    /// The second text is for people to read, and its form may change.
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
}
