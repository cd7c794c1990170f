//! Settles the threads of a compute node: its `groups`, or enough to cover an image.

use super::named;
use crate::Error;
use crate::graph::nodes::Node;
use crate::graph::resources::{PICTURE, Resource};
use crate::lights::table::Value;
use mugo_isa::limits;
use mugo_pipeline::internal::format::{Extent, Launch};

pub(super) fn settle(node: &mut Node, resources: &[Resource]) -> Result<(), Error> {
    match node.table.get("groups") {
        Some(groups) => read_groups(node, &groups),
        None if node.launch == Launch::DISPATCH => cover(node, resources),
        None => Ok(()),
    }
}

fn read_groups(node: &mut Node, groups: &Value) -> Result<(), Error> {
    // The third axis of a broadcast counts its records.
    let most = if node.launch == Launch::DISPATCH {
        3
    } else {
        2
    };
    let (counts, mut sides) = (groups.list(), [1; 3]);
    if node.table.get("covers").is_some() {
        return Err(groups.error("`covers` is given too", "keep one of the two"));
    } else if !(1..=most).contains(&counts.len()) {
        return Err(groups.is_not(&format!("1 to {most} counts, such as [8, 4]")));
    }
    for (side, count) in sides.iter_mut().zip(counts) {
        *side = count.whole(1..=limits::GROUPS as u16)?;
    }
    node.extent = (Extent::fixed(sides[0], sides[1]), sides[2]);
    Ok(())
}

fn cover(node: &mut Node, resources: &[Resource]) -> Result<(), Error> {
    let texels = |index: usize| {
        let resource = &resources[index];
        (resource.extent()).filter(|&extent| resource.is_image || extent != Extent::fixed(1, 1))
    };
    let written = (node.uses()).find(|it| it.writes && texels(it.resource).is_some());
    let covered = match (node.table.get("covers"), written) {
        (Some(at), _) if at.as_str() == Some(PICTURE) => None,
        (Some(at), _) => Some(named(resources, at.string()?, &at)?),
        (None, Some(written)) => Some(written.resource),
        (None, None) => return Ok(()),
    };
    let Some(extent) = covered.map_or(Some(Extent::PICTURE), texels) else {
        let help = "name an image of the graph's, or give `groups`";
        return Err((node.table).error_at("covers", "this has no width and height", help));
    };
    (node.extent.0, node.canvas) = (extent, covered);
    Ok(())
}
