//! Writes a graph's tables and its stub.

use super::links::{Link, Use, When};
use super::memory::{self, ALWAYS, Wanted};
use super::nodes::Node;
use super::order::Unit;
use super::outline::Names;
use super::queues;
use super::resources::{Home, Resource, words};
use super::uniforms::{Sizes, Uniforms};
use crate::lights::table::Table;
use crate::{Error, limit};
use mugo_isa::build::{self, Instruction};
use mugo_isa::{BindingKind, Control, Features, Header, Stage, Target};
use mugo_pipeline::internal::format::{
    self, Action, Call, Datum, Edge, Extent, Launch, Place, Region, Space, Span, Step, Summary,
    Tables, limits,
};

/// The tables so far. Regions have the numbers that they were asked for in.
#[derive(Default)]
struct Draft<'a> {
    /// Where each resource is.
    homes: Vec<Place>,
    regions: Vec<Wanted>,
    steps: Vec<Step>,
    nodes: Vec<format::Node>,
    calls: Vec<Call>,
    places: Vec<Place>,
    queues: Vec<format::Queue>,
    edges: Vec<Edge>,
    data: Vec<Datum>,
    words: Vec<u32>,
    details: Vec<u8>,
    scratch_words: u32,
    programs: Vec<&'a [u8]>,
    uniforms: Uniforms,
    /// The stub's, after its constant buffer.
    bindings: Vec<build::Binding>,
    names: Names,
}

/// Appends rows to a table.
fn append<T>(table: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> Span {
    let first = table.len();
    table.extend(rows);
    Span {
        first: first as u32,
        len: (table.len() - first) as u32,
    }
}

fn place(space: Space, index: usize) -> Place {
    Place {
        space,
        index: index as u16,
    }
}

/// The program file of a graph.
pub(super) fn file(
    root: &Table,
    nodes: &[Node],
    resources: &[Resource],
    units: &[Unit],
) -> Result<Vec<u8>, Error> {
    let mut draft = Draft::default();
    for (index, resource) in resources.iter().enumerate() {
        let home = draft.house(index, resource, units);
        draft.homes.push(home);
    }
    for node in resources.iter().filter_map(|it| it.restorer) {
        draft.node(node, &nodes[node], resources, &|_| false)?;
    }
    let mut summary = Summary::default();
    for (position, unit) in units.iter().enumerate() {
        for &node in &unit.nodes {
            let is_early = |resource| !units[..=position].iter().any(|it| it.writes(resource));
            draft.node(node, &nodes[node], resources, &is_early)?;
        }
        let step = match nodes[unit.nodes[0]].has_queue() {
            true => draft.work(root, nodes, unit, position)?,
            false => Step {
                action: Action::PASS,
                index: unit.nodes[0] as u16,
                ..Step::default()
            },
        };
        for round in 0..nodes[unit.nodes[0]].repeats {
            for (index, resource) in resources.iter().enumerate().filter(|it| unit.writes(it.0)) {
                let is_first = round == 0 && !units[..position].iter().any(|it| it.writes(index));
                if unit.looks_back(index) || is_first && !resource.keeps {
                    draft.prepare(index, resource.restorer);
                }
            }
            draft.steps.push(step);
        }
        if !unit.is_banded {
            summary.first_banded = draft.steps.len() as u32;
        }
    }
    draft.uniforms.set_defaults(root)?;
    let picture = resources
        .iter()
        .position(|it| matches!(it.home, Home::Picture));
    summary.picture = picture.map_or(Place::default(), |it| draft.homes[it]);
    if picture.is_none() {
        check_sizes(root, nodes, &draft.regions)?;
    }
    draft.finish(summary)
}

/// With no picture, nothing can have its size.
fn check_sizes(root: &Table, nodes: &[Node], regions: &[Wanted]) -> Result<(), Error> {
    let extents = regions.iter().map(|it| (&it.name, it.region.extent));
    let mut extents = extents.chain(nodes.iter().map(|it| (&it.name, it.extent.0)));
    let Some((name, _)) = extents.find(|(_, extent)| extent.divisor != 0) else {
        return Ok(());
    };
    let message = format!("`{name}` has the size of the picture, and no node draws that");
    let help = format!("show it with a first line `picture = \"{name}\"`, or give it a `size`");
    Err(root.error(&message, &help))
}

impl<'a> Draft<'a> {
    fn region(&mut self, name: &str, region: Region, life: std::ops::RangeInclusive<usize>) -> u16 {
        self.regions.push(Wanted {
            region,
            life,
            name: name.into(),
        });
        self.regions.len() as u16 - 1
    }

    fn bind(&mut self, kind: BindingKind, number: u16, name: &str) -> Place {
        let is_alike = |it: &&build::Binding| {
            std::mem::discriminant(&it.kind) == std::mem::discriminant(&kind)
        };
        let is_free = |&number: &u16| {
            self.bindings
                .iter()
                .filter(is_alike)
                .all(|it| it.number != number)
        };
        let number = [number]
            .into_iter()
            .chain(0..)
            .find(is_free)
            .unwrap_or(number);
        self.bindings.push(build::Binding::new(kind, number, name));
        place(Space::OUTSIDE, self.bindings.len())
    }

    /// Gives a resource its place, unless nothing uses it.
    fn house(&mut self, index: usize, resource: &Resource, units: &[Unit]) -> Place {
        let users = |is_it: fn(&Use) -> bool| {
            (0..units.len()).filter(move |&it| units[it].has(index, is_it))
        };
        let (Some(first), Some(last)) = (users(|_| true).next(), users(|_| true).next_back())
        else {
            return Place::default();
        };
        match resource.home {
            Home::Outside(kind, number) => self.bind(kind, number, &resource.name),
            Home::Picture => self.bind(BindingKind::Export(Target::Colour), 0, ""),
            Home::Data(ref data, size) => {
                let words = append(&mut self.words, data.iter().copied());
                self.data.push(Datum { words, size });
                self.names.data.push(resource.name.clone());
                place(Space::DATA, self.data.len() - 1)
            }
            Home::Arena(mut region) => {
                let writer = users(|it| it.writes).next();
                let is_late = |reader| writer.is_some_and(|writer| reader >= writer);
                let looks_back = users(|it| it.when == When::Before).next().is_some();
                region.is_double =
                    u8::from(looks_back || users(|it| it.when == When::Last).any(is_late));
                let lasts = resource.keeps
                    || writer.is_none()
                    || users(|it| it.when != When::Now).next().is_some();
                let life = match (lasts, units[last].is_banded) {
                    (true, _) => ALWAYS,
                    (_, true) => first..=usize::MAX,
                    _ => first..=last,
                };
                place(
                    Space::REGION,
                    self.region(&resource.name, region, life).into(),
                )
            }
        }
    }

    /// Readies a resource for a unit that writes it: sets its contents aside, and clears or restores it.
    fn prepare(&mut self, resource: usize, restorer: Option<usize>) {
        let Place { space, index } = self.homes[resource];
        if space == Space::REGION {
            let is_double = self.regions[usize::from(index)].region.is_double == 1;
            let swap = is_double.then_some((Action::SWAP, index));
            let fill = restorer.map_or((Action::CLEAR, index), |it| (Action::PASS, it as u16));
            let steps = swap.into_iter().chain([fill]);
            self.steps.extend(steps.map(|(action, index)| Step {
                action,
                index,
                ..Step::default()
            }));
        }
    }

    /// `is_early` tells whether the node runs before all writers of a resource.
    fn node(
        &mut self,
        index: usize,
        node: &'a Node,
        resources: &[Resource],
        is_early: &dyn Fn(usize) -> bool,
    ) -> Result<(), Error> {
        let canvas = node.canvas.map(|it| self.homes[it]);
        let target = canvas.filter(|_| node.draws()).unwrap_or_default();
        let resolve = |link: &Link| match *link {
            Link::Resource(Use { resource, when, .. }) => match self.homes[resource] {
                home if home.space != Space::REGION || when == When::Now || is_early(resource) => {
                    home
                }
                home => Place {
                    space: Space::PREVIOUS,
                    ..home
                },
            },
            Link::Records => place(Space::RECORDS, 0),
            Link::Output(output) => place(Space::PACKETS, output),
            Link::None | Link::Constants => Place::default(),
        };
        let mut places: Vec<Vec<_>> = node
            .links
            .iter()
            .map(|it| it.iter().map(resolve).collect())
            .collect();
        let buffers: Vec<_> = node.buffers.iter().map(resolve).collect();
        if node.launch == Launch::PIXELS {
            let colour = crate::setup::bindings_called(&node.parts[0].shader.program(), "PIX0");
            colour.into_iter().for_each(|it| places[0][it] = target);
        }
        let channel = |n: usize| {
            let name = format!("iChannel{n}");
            let wire = node.wires.iter().find(|it| it.at.key() == name);
            let name = wire.map_or(&name, |it| &it.resource);
            resources
                .iter()
                .position(|it| it.name == *name)
                .map_or(Place::default(), |it| self.homes[it])
        };
        let sizes = Sizes {
            canvas: canvas.filter(|it| it.space != Space::OUTSIDE),
            channels: [0, 1, 2, 3].map(channel),
        };
        let mut uniforms = std::mem::take(&mut self.uniforms);
        uniforms.add(node, &sizes, |part, binding, len| {
            let region = self.region("", words(len), ALWAYS);
            places[part][binding] = place(Space::REGION, region.into());
            region
        })?;
        self.uniforms = uniforms;

        let first_call = self.calls.len() as u32;
        for (part, places) in node.parts.iter().zip(places) {
            let file = part.shader.bytes();
            let known = self.programs.iter().position(|&it| it == file);
            let program =
                known.unwrap_or_else(|| append(&mut self.programs, [file]).first as usize) as u8;
            self.calls.push(Call {
                program,
                places: append(&mut self.places, places),
            });
        }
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
        self.nodes
            .resize(self.nodes.len().max(index + 1), format::Node::default());
        self.nodes[index] = format::Node {
            name,
            launch: node.launch,
            calls: Span {
                first: first_call,
                len: node.parts.len() as u32,
            },
            target,
            extent,
            group: if covers { [x, y, deep] } else { [1, 1, deep] },
            record_words: node.record_words() as u16,
            gathers: node.flow.gathers.max(1),
            grid: node.flow.grid,
            detail: append(
                &mut self.details,
                drawing.into_iter().flat_map(|it| it.detail.clone()),
            ),
            buffers: append(&mut self.places, buffers),
            scratch,
        };
        self.names.notes.resize(self.nodes.len(), String::new());
        self.names.notes[index] = drawing.map_or(String::new(), |it| it.summary.clone());
        Ok(())
    }

    fn work(
        &mut self,
        root: &Table,
        nodes: &[Node],
        unit: &Unit,
        position: usize,
    ) -> Result<Step, Error> {
        let (queues, first) = (queues::unroll(root, nodes, &unit.nodes)?, self.queues.len());
        limit::check(
            "queues in a graph",
            (first + queues.len()) as u64,
            limits::QUEUES as u64,
        )?;
        for queue in &queues {
            let len = u64::from(queue.capacity) * u64::from(nodes[queue.node].record_words());
            limit::check_memory(4 * len)?;
            let region = self.region("", words(len as u32), position..=position);
            let edges = queue.edges.iter().map(|&it| Edge {
                queue: it.queue.saturating_add(first as u16),
                ..it
            });
            self.queues.push(format::Queue {
                node: queue.node as u8,
                region,
                capacity: queue.capacity,
                batch: queue.batch,
                start: queue.start,
                edges: append(&mut self.edges, edges),
            });
        }
        let packets = queues.iter().map(|it| it.packet_words).max().unwrap_or(0);
        Ok(Step {
            action: Action::WORK,
            index: self.region("", words(packets), position..=position),
            queues: Span {
                first: first as u32,
                len: queues.len() as u32,
            },
            target: unit.target.map_or(Place::default(), |it| self.homes[it]),
        })
    }

    /// Puts the regions in the order of the arena, and gives them their numbers there.
    fn arrange(&mut self) -> Vec<Region> {
        let order = memory::arrange(&mut self.regions);
        let number = |old: u16| {
            order
                .iter()
                .position(|&it| it == usize::from(old))
                .map_or(old, |it| it as u16)
        };
        let moved = |place: Place| match place.space {
            Space::REGION | Space::PREVIOUS => Place {
                index: number(place.index),
                ..place
            },
            _ => place,
        };
        self.places.iter_mut().for_each(|it| *it = moved(*it));
        self.nodes
            .iter_mut()
            .for_each(|it| it.target = moved(it.target));
        self.queues
            .iter_mut()
            .for_each(|it| it.region = number(it.region));
        for constant in &mut self.uniforms.constants {
            (constant.region, constant.source) = (number(constant.region), moved(constant.source));
        }
        for step in self.steps.iter_mut().filter(|it| it.action != Action::PASS) {
            (step.index, step.target) = (number(step.index), moved(step.target));
        }
        self.names.regions = order
            .iter()
            .map(|&it| self.regions[it].name.clone())
            .collect();
        order.iter().map(|&it| self.regions[it].region).collect()
    }

    fn finish(mut self, summary: Summary) -> Result<Vec<u8>, Error> {
        let counts = [
            (
                "different programs in a graph",
                self.programs.len(),
                limits::PROGRAMS,
            ),
            (
                "images, buffers and queues in a graph",
                self.regions.len(),
                limits::REGIONS,
            ),
            ("steps in a graph", self.steps.len(), u16::MAX.into()),
            (
                "bindings outside a graph",
                self.bindings.len() + 1,
                mugo_isa::limits::BINDINGS,
            ),
            (
                "bytes of uniforms in a graph",
                4 * self.uniforms.words,
                mugo_isa::limits::CONSTANT_BYTES as usize,
            ),
        ];
        for (what, found, most) in counts {
            limit::check(what, found as u64, most as u64)?;
        }
        let regions = self.arrange();
        let tables = Tables {
            summary,
            steps: &self.steps,
            regions: &regions,
            constants: &self.uniforms.constants,
            nodes: &self.nodes,
            calls: &self.calls,
            places: &self.places,
            queues: &self.queues,
            edges: &self.edges,
            data: &self.data,
            words: bytemuck::cast_slice(&self.words),
            details: &self.details,
        };
        let mut section = Vec::new();
        tables.write(&self.programs, &mut |bytes| {
            section.extend_from_slice(bytes)
        });

        let draws = summary.picture.space != Space::NONE;
        let mut stub = build::Program::new(Header::new(if draws {
            Stage::Pixel
        } else {
            Stage::Compute
        }));
        stub.header.features = Features::PIPELINE;
        for file in &self.programs {
            stub.header.features = stub
                .header
                .features
                .with(mugo_isa::Program::parse(file)?.header().features);
        }
        let bytes = 4 * self.uniforms.words as u32;
        stub.bindings = vec![build::Binding::new(BindingKind::Constants { bytes }, 0, "")];
        stub.bindings.extend(self.bindings);
        stub.uniforms = self.uniforms.merged;
        stub.code = vec![Instruction::Control(Control::End); 2];
        stub.skipped_sections =
            [(format::TAG, section), (Names::TAG, self.names.to_bytes())].into();
        Ok(stub.to_file()?)
    }
}
