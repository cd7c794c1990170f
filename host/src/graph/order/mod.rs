//! Sorts the nodes by what they read and write.
//!
//! The writers of an image or a buffer run in the order of the file, and its readers after them all.
//! A reader of the last frame's runs before them if it can, which saves a second copy.
//! If it cannot, and the second copy will not do, the image is [saved](copies::save) for it.

mod units;

pub(super) use units::Unit;

use super::copies;
use super::digraph::Digraph;
use super::links::When;
use super::nodes::Node;
use super::resources::{Home, Resource};
use crate::Error;
use crate::lights::table::Table;

/// Nodes that want the last frame's contents of a resource, and cannot run while those last.
pub(super) struct Late {
    pub resource: usize,
    pub readers: Vec<usize>,
}

/// The units, in the order in which they run. Adds the copies that this order needs.
pub(super) fn sort<'a>(
    root: &Table<'a>,
    nodes: &mut Vec<Node<'a>>,
    resources: &mut Vec<Resource>,
) -> Result<Vec<Unit>, Error> {
    loop {
        match attempt(nodes, resources)? {
            Attempt::Sorted(units) => {
                return copies::restore(root, &units, nodes, resources).map(|()| units);
            }
            Attempt::Late(late) => copies::save(root, &late, nodes, resources)?,
        }
    }
}

enum Attempt {
    Sorted(Vec<Unit>),
    Late(Late),
}

fn attempt(nodes: &[Node], resources: &[Resource]) -> Result<Attempt, Error> {
    let units = units::all(nodes, resources)?;
    let mut rules = Rules {
        nodes,
        units: &units,
        before: Digraph::new(units.len()),
        wanted: Vec::new(),
    };
    for (index, resource) in resources.iter().enumerate() {
        rules.add_resource(index, resource)?;
    }
    rules.put_bands_last();
    rules.check_cycles()?;
    if let Some(late) = rules.put_readers_first() {
        return Ok(Attempt::Late(late));
    }
    let sorted = rules.before.sorted(|it| it).into_iter();
    let mut units: Vec<_> = units.into_iter().map(Some).collect();
    Ok(Attempt::Sorted(
        sorted.filter_map(|it| units[it].take()).collect(),
    ))
}

/// Which units must run before which.
struct Rules<'a> {
    nodes: &'a [Node<'a>],
    units: &'a [Unit],
    before: Digraph,
    wanted: Vec<LastFrame>,
}

/// The units that read what the last frame left in a resource, and the first to write it.
struct LastFrame {
    resource: usize,
    readers: Vec<usize>,
    writer: usize,
    /// Whether those contents are gone once it is written, and are not in a second copy.
    is_lost: bool,
}

impl Rules<'_> {
    fn all(&self, is_it: impl Fn(&Unit) -> bool) -> Vec<usize> {
        Vec::from_iter((0..self.units.len()).filter(|&it| is_it(&self.units[it])))
    }

    fn first_node(&self, unit: usize) -> &Node<'_> {
        &self.nodes[self.units[unit].nodes[0]]
    }

    fn add_resource(&mut self, index: usize, resource: &Resource) -> Result<(), Error> {
        let writers = self.all(|unit| unit.writes(index));
        let (Some(&first), Some(&last)) = (writers.first(), writers.last()) else {
            return Ok(());
        };
        for pair in writers.windows(2) {
            self.before.add(pair[0], pair[1]);
        }
        let reads = |unit: &Unit, when| unit.has(index, |it| it.when == when);
        for reader in self.all(|unit| !unit.writes(index) && reads(unit, When::Now)) {
            self.before.add(last, reader);
        }
        let replacers = self.all(|unit| unit.writes(index) && unit.looks_back(index));
        if let (Home::Outside(..), Some(&unit)) = (&resource.home, replacers.first()) {
            let (node, name) = (self.first_node(unit), &resource.name);
            let message = format!(
                "`{}` reads `{name}` by one binding and writes it by another",
                node.name
            );
            let help = "give it a size, so that the graph can keep two copies";
            return Err(node.table.error(&message, help));
        }
        // The second copy has the last frame's only if it is set aside once, before all writers.
        let is_again = |&it: &usize| it != first || self.first_node(it).repeats > 1;
        self.wanted.push(LastFrame {
            resource: index,
            readers: self.all(|unit| reads(unit, When::Last)),
            writer: first,
            is_lost: resource.keeps || replacers.iter().any(is_again),
        });
        Ok(())
    }

    fn put_bands_last(&mut self) {
        for banded in self.all(|unit| unit.is_banded) {
            for other in self.all(|unit| !unit.is_banded) {
                self.before.add(other, banded);
            }
        }
    }

    fn check_cycles(&self) -> Result<(), Error> {
        let Some(cycle) = self.before.cycle() else {
            return Ok(());
        };
        let name = |&unit: &usize| format!("`{}`", self.first_node(unit).name);
        let names: Vec<_> = cycle.iter().map(name).collect();
        let message = format!("no order will do: {}", names.join(" must run before "));
        let help = "have one of them read the last frame's, with `bind.NAME = { from = \"IMAGE\", last = true }`";
        Err(self.first_node(cycle[0]).table.error(&message, help))
    }

    /// Has each reader of the last frame's run before the writer if it can. Those that must come
    /// first are served first, and the first that cannot are returned.
    fn put_readers_first(&mut self) -> Option<Late> {
        self.wanted.sort_by_key(|it| !it.is_lost);
        for wanted in &self.wanted {
            let mut readers = Vec::new();
            for &reader in &wanted.readers {
                if reader != wanted.writer && self.before.way(wanted.writer, reader).is_none() {
                    self.before.add(reader, wanted.writer);
                } else if wanted.is_lost {
                    readers.extend(&self.units[reader].nodes);
                }
            }
            if !readers.is_empty() {
                let resource = wanted.resource;
                return Some(Late { resource, readers });
            }
        }
        None
    }
}
