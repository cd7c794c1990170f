//! Writes a node's row, with its programs and what is bound to them.

use super::{Draft, append, place};
use crate::Error;
use crate::graph::links::{Link, Use, When};
use crate::graph::memory::ALWAYS;
use crate::graph::nodes::Node;
use crate::graph::resources::{Resource, words};
use crate::graph::uniforms::Sizes;
use crate::setup::bindings_called;
use mugo_pipeline::internal::format::{self, Call, Extent, Launch, Place, Space, Span, limits};

impl<'a> Draft<'a> {
    /// `is_early` tells whether the node runs before all writers of a resource.
    pub(super) fn node(
        &mut self,
        index: usize,
        node: &'a Node,
        resources: &[Resource],
        is_early: &dyn Fn(usize) -> bool,
    ) -> Result<(), Error> {
        let canvas = node.canvas.map(|it| self.homes[it]);
        let target = canvas.filter(|_| node.draws()).unwrap_or_default();
        let resolve =
            |links: &Vec<Link>| Vec::from_iter(links.iter().map(|&it| self.place_of(it, is_early)));
        let mut places: Vec<_> = node.links.iter().map(resolve).collect();
        let buffers = resolve(&node.buffers);
        if node.launch == Launch::PIXELS {
            for colour in bindings_called(&node.parts[0].shader.program(), "PIX0") {
                places[0][colour] = target;
            }
        }
        let sizes = Sizes {
            canvas: canvas.filter(|it| it.space != Space::OUTSIDE),
            channels: [0, 1, 2, 3].map(|n| self.channel(node, n, resources)),
        };
        let mut uniforms = std::mem::take(&mut self.uniforms);
        uniforms.add(node, &sizes, |part, binding, len| {
            let region = self.region("", words(len), ALWAYS);
            places[part][binding] = place(Space::REGION, region.into());
            region
        })?;
        self.uniforms = uniforms;

        let row = format::Node {
            target,
            calls: self.calls(node, places),
            buffers: append(&mut self.places, buffers),
            ..self.row(node)
        };
        // Nodes come in the order in which they run, and keep the numbers that they have.
        let count = self.nodes.len().max(index + 1);
        self.nodes.resize(count, format::Node::default());
        self.names.notes.resize(count, String::new());
        self.nodes[index] = row;
        self.names.notes[index] = node.drawing.iter().map(|it| &*it.summary).collect();
        Ok(())
    }

    fn place_of(&self, link: Link, is_early: &dyn Fn(usize) -> bool) -> Place {
        match link {
            Link::Resource(Use { resource, when, .. }) => {
                let home = self.homes[resource];
                match home.space == Space::REGION && when != When::Now && !is_early(resource) {
                    true => place(Space::PREVIOUS, home.index.into()),
                    false => home,
                }
            }
            Link::Records => place(Space::RECORDS, 0),
            Link::Output(output) => place(Space::PACKETS, output),
            Link::None | Link::Constants => Place::default(),
        }
    }

    /// Where the image is that one of Shadertoy's channels shows.
    fn channel(&self, node: &Node, number: usize, resources: &[Resource]) -> Place {
        let name = format!("iChannel{number}");
        let wire = node.wires.iter().find(|it| it.at.key() == name);
        let name = wire.map_or(&name, |it| &it.resource);
        let resource = resources.iter().position(|it| it.name == *name);
        resource.map_or(Place::default(), |it| self.homes[it])
    }

    /// Adds a call for each part. Equal programs are stored once.
    fn calls(&mut self, node: &'a Node, places: Vec<Vec<Place>>) -> Span {
        let calls = node.parts.iter().zip(places).map(|(part, places)| {
            let file = part.shader.bytes();
            let known = self.programs.iter().position(|&it| it == file);
            let program =
                known.unwrap_or_else(|| append(&mut self.programs, [file]).first as usize);
            Call {
                program: program as u8,
                places: append(&mut self.places, places),
            }
        });
        append(&mut self.calls, calls)
    }

    /// As much of a node's row as has nothing to do with its bindings.
    fn row(&mut self, node: &Node) -> format::Node {
        let (drawing, [x, y, _]) = (node.drawing.as_ref(), node.header().group);
        let (extent, deep) = node.extent;
        // `groups` counts groups, and anything else threads.
        let covers = node.table.get("groups").is_none() && extent != Extent::fixed(1, 1);
        let scratch = Span {
            first: self.scratch_words,
            len: drawing.map_or(0, |it| it.scratch_words),
        };
        self.scratch_words += scratch.len;
        let mut name = [0; limits::NAME_BYTES];
        name[..node.name.len()].copy_from_slice(node.name.as_bytes());
        let detail = drawing.into_iter().flat_map(|it| &it.detail);
        format::Node {
            name,
            launch: node.launch,
            extent,
            group: if covers { [x, y, deep] } else { [1, 1, deep] },
            record_words: node.record_words() as u16,
            gathers: node.flow.gathers.max(1),
            grid: node.flow.grid,
            detail: append(&mut self.details, detail.copied()),
            scratch,
            ..format::Node::default()
        }
    }
}
