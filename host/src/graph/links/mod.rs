//! Finds what each binding of each node stands for.
//!
//! A binding goes by its own name unless `bind` gives another. An image that no table declares is
//! made for the nodes that share it, and anything else that is unknown comes from outside.

mod needs;
mod targets;
mod threads;

use super::nodes::Node;
use super::resources::{Home, Resource};
use super::unknown;
use crate::Error;
use crate::lights::table::{Table, Value};
use mugo_isa::{BindingKind, Format};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// The code never reaches it, or a drawing binds it.
    None,
    Constants,
    Records,
    /// The packets of this output.
    Output(usize),
    Resource(Use),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Use {
    pub resource: usize,
    pub writes: bool,
    pub when: When,
}

/// Which contents a reader gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    /// What all writers have left in this frame.
    Now,
    /// What they left in the last.
    Last,
    /// What was there before the reader itself, which writes it too, began.
    Before,
}

impl Node<'_> {
    /// All that it reads and writes.
    pub fn uses(&self) -> impl Iterator<Item = Use> {
        let links = self.links.iter().flatten().chain(&self.buffers);
        let uses = links.filter_map(|link| match link {
            Link::Resource(it) => Some(*it),
            _ => None,
        });
        let target = self.canvas.filter(|_| self.draws());
        uses.chain(target.map(|resource| Use {
            resource,
            writes: true,
            when: When::Now,
        }))
    }
}

pub(super) fn resolve<'a>(
    root: &Table<'a>,
    nodes: &mut Vec<Node<'a>>,
    resources: &mut Vec<Resource>,
) -> Result<(), Error> {
    let mut needs = Vec::new();
    for (index, node) in nodes.iter_mut().enumerate() {
        needs::gather(index, node, &mut needs)?;
    }
    let shown = targets::assign(root, nodes, resources, &needs)?;
    // What the file names must exist, but may be what another binding has brought in.
    needs.sort_by_key(|need| need.at.is_some());
    for need in &needs {
        need.meet(&mut nodes[need.node], resources)?;
    }
    for node in nodes.iter_mut() {
        look_back(node);
        threads::settle(node, resources)?;
        targets::check_exports(node, resources)?;
    }
    leave_to_the_caller(nodes, resources);
    shown.map_or(Ok(()), |name| targets::show(root, name, nodes, resources))
}

fn find(resources: &[Resource], name: &str) -> Option<usize> {
    resources.iter().position(|it| it.name == name)
}

fn named(resources: &[Resource], name: &str, at: &Value) -> Result<usize, Error> {
    let known = resources.iter().map(|it| &*it.name);
    find(resources, name).ok_or_else(|| match name.contains(['.', '/', '\\']) {
        true => at.error(
            &format!("there is no image or buffer `{name}`"),
            &format!("a file needs a name: add `[image.NAME]` with `file = {name:?}` under it, and write \"NAME\" here"),
        ),
        false => unknown("image or buffer", name, at, known),
    })
}

/// A node that reads by one binding what it writes by another gets what was there before it.
fn look_back(node: &mut Node) {
    let written: Vec<_> = node
        .uses()
        .filter(|it| it.writes)
        .map(|it| it.resource)
        .collect();
    let is_pass = !node.has_queue() || node.draws();
    for link in node.links.iter_mut().flatten() {
        match link {
            Link::Resource(it)
                if is_pass
                    && !it.writes
                    && it.when == When::Now
                    && written.contains(&it.resource) =>
            {
                it.when = When::Before;
            }
            _ => {}
        }
    }
}

/// An image that no node writes is a texture, which whoever runs the graph binds.
fn leave_to_the_caller(nodes: &[Node], resources: &mut [Resource]) {
    for (index, resource) in resources.iter_mut().enumerate() {
        let is_written = nodes
            .iter()
            .flat_map(Node::uses)
            .any(|it| it.writes && it.resource == index);
        if resource.is_image && !is_written && matches!(resource.home, Home::Arena(_)) {
            let kind = BindingKind::Image {
                writable: false,
                format: Format::Rgba8,
            };
            *resource = Resource::new(&resource.name, true, Home::Outside(kind, 0));
        }
    }
}
