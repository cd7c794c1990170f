//! Sorts the nodes by what they read and write.
//!
//! The writers of an image or a buffer run in the order of the file, and its readers after them all.
//! A reader of the last frame's runs before them if it can, which saves a second copy.
//! If it cannot, and the second copy will not do, the image is [saved](copies::save) for it.

use super::copies;
use super::digraph::Digraph;
use super::links::{Use, When};
use super::nodes::Node;
use super::resources::{Home, Resource};
use crate::Error;
use crate::lights::table::Table;
use mugo_pipeline::internal::format::Launch;

/// Nodes that run as one step: a pass, or all that records or a depth buffer join.
pub(super) struct Unit {
    pub nodes: Vec<usize>,
    pub uses: Vec<Use>,
    /// What its drawings draw in.
    pub target: Option<usize>,
    /// Whether it draws the picture, and so runs once for each band.
    pub is_banded: bool,
}

impl Unit {
    pub fn has(&self, resource: usize, is_it: impl Fn(&Use) -> bool) -> bool {
        self.uses
            .iter()
            .any(|it| it.resource == resource && is_it(it))
    }

    pub fn writes(&self, resource: usize) -> bool {
        self.has(resource, |it| it.writes)
    }

    /// Whether it reads what it is about to replace.
    pub fn looks_back(&self, resource: usize) -> bool {
        self.has(resource, |it| it.when == When::Before)
    }
}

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
            Ok(units) => return copies::restore(root, &units, nodes, resources).map(|()| units),
            Err(late) => copies::save(root, &late, nodes, resources)?,
        }
    }
}

fn attempt(nodes: &[Node], resources: &[Resource]) -> Result<Result<Vec<Unit>, Late>, Error> {
    let units = units(nodes, resources)?;
    let mut before = Digraph::new(units.len());
    let (mut needs, mut wishes) = (Vec::new(), Vec::new());
    for (index, resource) in resources.iter().enumerate() {
        let all = |is_it: &dyn Fn(&Unit) -> bool| {
            (0..units.len())
                .filter(|&it| is_it(&units[it]))
                .collect::<Vec<_>>()
        };
        let writers = all(&|unit| unit.writes(index));
        let (Some(&first), Some(&last)) = (writers.first(), writers.last()) else {
            continue;
        };
        writers
            .windows(2)
            .for_each(|pair| before.add(pair[0], pair[1]));
        for reader in all(&|unit| !unit.writes(index) && unit.has(index, |it| it.when == When::Now))
        {
            before.add(last, reader);
        }
        // The second copy has the last frame's only if it is set aside once, before all writers.
        let is_replaced = |&it: &usize| {
            units[it].looks_back(index) && (it != first || nodes[units[it].nodes[0]].repeats > 1)
        };
        let is_lost = resource.keeps || writers.iter().any(is_replaced);
        let readers = all(&|unit| unit.has(index, |it| it.when == When::Last));
        match is_lost {
            true => needs.push((index, readers, first)),
            false => wishes.extend(readers.into_iter().map(|reader| (reader, first))),
        }
        if let Home::Outside(..) = resource.home
            && let Some(&unit) = writers.iter().find(|&&it| units[it].looks_back(index))
        {
            let node = &nodes[units[unit].nodes[0]];
            let message = format!(
                "`{}` reads `{}` by one binding and writes it by another",
                node.name, resource.name
            );
            return Err(node.table.error(
                &message,
                "give it a size, so that the graph can keep two copies",
            ));
        }
    }
    for banded in (0..units.len()).filter(|&it| units[it].is_banded) {
        (0..units.len())
            .filter(|&it| !units[it].is_banded)
            .for_each(|it| before.add(it, banded));
    }
    if let Some(cycle) = before.cycle() {
        let first = |&unit: &usize| &nodes[units[unit].nodes[0]];
        let names: Vec<_> = cycle
            .iter()
            .map(|it| format!("`{}`", first(it).name))
            .collect();
        let message = format!("no order will do: {}", names.join(" must run before "));
        let help = "have one of them read the last frame's, with `bind.NAME = { from = \"IMAGE\", last = true }`";
        return Err(first(&cycle[0]).table.error(&message, help));
    }
    let mut put_first = |reader, writer| {
        let is_free = reader != writer && before.way(writer, reader).is_none();
        if is_free {
            before.add(reader, writer);
        }
        is_free
    };
    for (resource, mut late, writer) in needs {
        late.retain(|&reader| !put_first(reader, writer));
        if !late.is_empty() {
            let readers = late
                .iter()
                .flat_map(|&it| &units[it].nodes)
                .copied()
                .collect();
            return Ok(Err(Late { resource, readers }));
        }
    }
    for (reader, writer) in wishes {
        put_first(reader, writer);
    }
    let mut units: Vec<_> = units.into_iter().map(Some).collect();
    let sorted = before.sorted(|it| it).into_iter();
    Ok(Ok(sorted.filter_map(|it| units[it].take()).collect()))
}

/// In the order of their first nodes.
fn units(nodes: &[Node], resources: &[Resource]) -> Result<Vec<Unit>, Error> {
    let target = |node: &Node| node.canvas.filter(|_| node.launch == Launch::DRAWING);
    let mut joined = Digraph::new(nodes.len());
    for (a, node) in nodes.iter().enumerate() {
        let share_depth =
            (0..a).filter(|&b| target(node).is_some() && target(&nodes[b]) == target(node));
        for b in node.outputs.iter().map(|it| it.node).chain(share_depth) {
            joined.add(a, b);
            joined.add(b, a);
        }
    }
    let mut units: Vec<Unit> = Vec::new();
    for first in 0..nodes.len() {
        if units.iter().any(|unit| unit.nodes.contains(&first)) {
            continue;
        }
        let members: Vec<_> = (first..nodes.len())
            .filter(|&it| joined.are_in_cycle(first, it))
            .collect();
        let each = || members.iter().map(|&it| &nodes[it]);
        let uses: Vec<_> = each().flat_map(Node::uses).collect();
        let is_picture = |it: &Use| matches!(resources[it.resource].home, Home::Picture);
        let unit = Unit {
            target: each().find_map(target),
            is_banded: uses.iter().any(is_picture),
            uses,
            nodes: members.clone(),
        };
        for node in each() {
            let name = &node.name;
            if target(node).is_some_and(|it| Some(it) != unit.target) {
                let message =
                    format!("`{name}` is in one work graph with a drawing of another target");
                return Err(node.table.error_at(
                    "target",
                    &message,
                    "they share a depth buffer, so give them the same",
                ));
            }
            let written = node.uses().find(|it| it.writes && !is_picture(it));
            let has_gds = node.launch == Launch::PIXELS && node.header().gds_bytes > 0;
            let written = written
                .map(|it| &*resources[it.resource].name)
                .or(has_gds.then_some("GDS"));
            if let Some(other) = written.filter(|_| unit.is_banded) {
                let message = format!(
                    "`{name}` runs anew for each band of the picture, so it cannot write `{other}`"
                );
                return Err(node.table.error(
                    &message,
                    "draw in an image, and show that with `picture = \"NAME\"`",
                ));
            }
        }
        units.push(unit);
    }
    Ok(units)
}
