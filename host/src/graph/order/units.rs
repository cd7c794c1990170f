//! Gathers the nodes that must run as one step.

use crate::Error;
use crate::graph::digraph::Digraph;
use crate::graph::links::{Use, When};
use crate::graph::nodes::Node;
use crate::graph::resources::{Home, Resource};
use mugo_pipeline::internal::format::Launch;

/// Nodes that run as one step: a pass, or all that records or a depth buffer join.
pub(in crate::graph) struct Unit {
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

/// In the order of their first nodes.
pub(super) fn all(nodes: &[Node], resources: &[Resource]) -> Result<Vec<Unit>, Error> {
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
        let members = (first..nodes.len()).filter(|&it| joined.are_in_cycle(first, it));
        let members: Vec<_> = members.collect();
        let each = || members.iter().map(|&it| &nodes[it]);
        let uses: Vec<_> = each().flat_map(Node::uses).collect();
        let unit = Unit {
            target: each().find_map(target),
            is_banded: uses.iter().any(|it| is_picture(it, resources)),
            uses,
            nodes: members.clone(),
        };
        each().try_for_each(|node| check(node, &unit, resources))?;
        units.push(unit);
    }
    Ok(units)
}

/// What a node draws triangles in.
fn target(node: &Node) -> Option<usize> {
    node.canvas.filter(|_| node.launch == Launch::DRAWING)
}

fn is_picture(it: &Use, resources: &[Resource]) -> bool {
    matches!(resources[it.resource].home, Home::Picture)
}

/// Refuses a node that cannot be part of its unit.
fn check(node: &Node, unit: &Unit, resources: &[Resource]) -> Result<(), Error> {
    let name = &node.name;
    if target(node).is_some_and(|it| Some(it) != unit.target) {
        let message = format!("`{name}` is in one work graph with a drawing of another target");
        let help = "they share a depth buffer, so give them the same";
        return Err(node.table.error_at("target", &message, help));
    }
    let written = node
        .uses()
        .find(|it| it.writes && !is_picture(it, resources));
    let written = written.map(|it| &*resources[it.resource].name);
    let has_gds = node.launch == Launch::PIXELS && node.header().gds_bytes > 0;
    let Some(other) = written
        .or(has_gds.then_some("GDS"))
        .filter(|_| unit.is_banded)
    else {
        return Ok(());
    };
    let message =
        format!("`{name}` runs anew for each band of the picture, so it cannot write `{other}`");
    let help = "draw in an image, and show that with `picture = \"NAME\"`";
    Err(node.table.error(&message, help))
}
