//! Writes a graph's tables: its steps and queues here, and the rest in [`homes`], [`nodes`] and [`stub`].

mod homes;
mod nodes;
mod stub;

use super::memory::Wanted;
use super::nodes::Node;
use super::order::Unit;
use super::outline::Names;
use super::queues;
use super::resources::{Home, Resource, words};
use super::uniforms::Uniforms;
use crate::lights::table::Table;
use crate::{Error, limit};
use mugo_isa::build;
use mugo_pipeline::internal::format::{
    self, Action, Call, Datum, Edge, Place, Space, Span, Step, Summary, limits,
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

impl Draft<'_> {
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
}
