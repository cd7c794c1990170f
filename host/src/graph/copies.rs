//! The passes that the build adds by itself, each of which draws one image in another.

use super::links::{Link, Use, When};
use super::nodes::Node;
use super::order::{Late, Unit};
use super::part::Part;
use super::resources::{Home, Resource};
use crate::lights::table::Table;
use crate::{BuildOptions, Error, Shader, limit};
use mugo_isa::{Binding, BindingKind, Format};
use mugo_pipeline::internal::format::{Launch, limits};

/// Stretches an image over its target. At its own size each pixel is one texel, exactly.
const STRETCH: &str = "
    .uniform resolution: f32x2
    .image shown
    .sampler across FILTER clamp
    .live_in R0.xy
    .live_out none
    DIV    R0.x, R0.x, resolution.x
    DIV    R0.y, R0.y, resolution.y
    SAMPLE R1, shown[R0.x, R0.y], across
    EXPORT PIX0, R1.CHANNELS";

/// A node that draws an image in `target`.
pub(super) fn pass<'a>(
    root: &Table<'a>,
    resources: &[Resource],
    (resource, when): (usize, When),
    target: usize,
) -> Result<Node<'a>, Error> {
    let (from, to) = (&resources[resource], &resources[target]);
    let is_shown = matches!(to.home, Home::Picture);
    let is_grey =
        is_shown && matches!(from.home, Home::Arena(it) if it.format == Format::R32 as u8);
    let is_exact = from.extent() == to.extent();
    let listing = STRETCH.replace("CHANNELS", if is_grey { "xxx1" } else { "xyzw" });
    let listing = listing.replace("FILTER", if is_exact { "nearest" } else { "linear" });
    let name = if is_shown { "show" } else { "copy" };
    let shader = Shader::assemble(name.as_ref(), &listing, &BuildOptions::default())?;
    let link = |binding: Binding| match binding.kind() {
        BindingKind::Constants { .. } => Link::Constants,
        BindingKind::Image { .. } => Link::Resource(Use {
            resource,
            writes: false,
            when,
        }),
        _ => Link::None,
    };
    let links = vec![shader.program().bindings().map(link).collect()];
    let part = Part::new(shader, None);
    Ok(Node {
        links,
        canvas: Some(target),
        ..Node::new(name, &root.section(name)?, Launch::PIXELS, vec![part])
    })
}

fn add<'a>(nodes: &mut Vec<Node<'a>>, node: Node<'a>) -> Result<usize, Error> {
    nodes.push(node);
    let what = "nodes in a graph, with those that copy images";
    limit::check(what, nodes.len() as u64, limits::NODES as u64)?;
    Ok(nodes.len() - 1)
}

/// Saves what the last frame left in an image, for readers that run when that is gone.
pub(super) fn save<'a>(
    root: &Table<'a>,
    late: &Late,
    nodes: &mut Vec<Node<'a>>,
    resources: &mut Vec<Resource>,
) -> Result<(), Error> {
    let (original, copy) = (&resources[late.resource], resources.len());
    let (Home::Arena(region), true) = (&original.home, original.is_image) else {
        let (reader, name) = (&nodes[late.readers[0]], &original.name);
        let message = format!(
            "`{}` cannot read the last frame's `{name}`, which has been overwritten when it runs",
            reader.name
        );
        let help = "add a node that binds it with `last = true` and writes a copy, and read that";
        return Err(reader.table.error_at("bind", &message, help));
    };
    let name = format!("last {}", original.name);
    resources.push(Resource::new(&name, true, Home::Arena(*region)));
    for &reader in &late.readers {
        for link in nodes[reader].links.iter_mut().flatten() {
            if let Link::Resource(it) = link
                && (it.resource, it.when) == (late.resource, When::Last)
            {
                (it.resource, it.when) = (copy, When::Now);
            }
        }
    }
    let node = pass(root, resources, (late.resource, When::Last), copy)?;
    add(nodes, node).map(drop)
}

/// A pass that reads its own image writes the second copy. If the image is kept, the pixels that
/// the pass leaves out must be brought over.
pub(super) fn restore<'a>(
    root: &Table<'a>,
    units: &[Unit],
    nodes: &mut Vec<Node<'a>>,
    resources: &mut [Resource],
) -> Result<(), Error> {
    for index in 0..resources.len() {
        let leaves_gaps = |unit: &Unit| {
            unit.looks_back(index) && unit.nodes.iter().any(|&it| !nodes[it].fills_its_target())
        };
        if resources[index].is_image && resources[index].keeps && units.iter().any(leaves_gaps) {
            let node = pass(root, resources, (index, When::Before), index)?;
            resources[index].restorer = Some(add(nodes, node)?);
        }
    }
    Ok(())
}
