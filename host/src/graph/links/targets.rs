//! What each node draws in, and what the picture shows.

use super::needs::Need;
use super::{Link, When, find, named};
use crate::Error;
use crate::graph::copies;
use crate::graph::nodes::Node;
use crate::graph::resources::{Home, PICTURE, Resource};
use crate::lights::table::Table;
use mugo_isa::{BindingKind, Format, Target};
use mugo_pipeline::internal::format::Launch;

/// Makes the images that no table declares, and gives each node that draws its target. Returns the
/// name of the image that the picture is to show, if there is one.
pub(super) fn assign<'a>(
    root: &Table<'a>,
    nodes: &mut [Node],
    resources: &mut Vec<Resource>,
    needs: &[Need],
) -> Result<Option<&'a str>, Error> {
    let shown = root.read("picture", |it| it.string())?;
    let is_read =
        |name: &str| shown == Some(name) || needs.iter().any(|it| it.name == name && !it.writes);
    let mut targets = Vec::new();
    for node in nodes.iter() {
        let is_image = find(resources, &node.name).is_some() || is_read(&node.name);
        targets.push(match node.table.read("target", |it| it.string())? {
            _ if !node.draws() => None,
            None if node.tab.map_or(is_image, |_| node.name != "Image") => Some(node.name.clone()),
            target => Some(target.unwrap_or(PICTURE).into()),
        });
    }

    // A compute shader cannot draw by bands, so its picture is an image, which is then shown.
    let is_computed = needs.iter().any(|it| it.name == PICTURE && it.writes);
    let is_drawn = targets.iter().any(|it| it.as_deref() == Some(PICTURE));
    if is_drawn && !is_computed {
        resources.push(Resource::new(PICTURE, true, Home::Picture));
    }
    let written = needs.iter().filter(|it| it.writes && it.is_image());
    let shared = (written.map(|it| &it.name)).filter(|name| is_read(name) || *name == PICTURE);
    for name in targets.iter().flatten().chain(shared) {
        if find(resources, name).is_none() {
            resources.push(Resource::image(name));
        }
    }

    for (node, target) in nodes.iter_mut().zip(&targets) {
        node.canvas = target.as_ref().and_then(|name| find(resources, name));
        if let Some(resource) = node.canvas {
            let target = &mut resources[resource];
            check_target(node, target)?;
            // WebGL clears no target, so a pixel that a tab discards stays as it was.
            if node.tab.is_some() && matches!(target.home, Home::Arena(_)) {
                let stated = root.section("image")?.section(&target.name)?.get("keep");
                target.keeps |= stated.is_none() && !node.fills_its_target();
            }
        }
    }
    Ok(shown.or(is_computed.then_some(PICTURE)))
}

fn check_target(node: &Node, target: &mut Resource) -> Result<(), Error> {
    let is_drawing = node.launch == Launch::DRAWING;
    if is_drawing || target.name == PICTURE {
        target.form(Format::Rgba8);
    }
    let why = match target.home {
        Home::Picture => return Ok(()),
        Home::Arena(region) if is_drawing && region.format != Format::Rgba8 as u8 => {
            "is not `rgba8`"
        }
        Home::Arena(_) if target.is_image => return Ok(()),
        _ if target.is_image => "is read from a file",
        _ => "is a buffer",
    };
    let message = format!(
        "`{}` cannot draw in `{}`, which {why}",
        node.name, target.name
    );
    Err(node
        .table
        .error_at("target", &message, "give it another `target`"))
}

/// A pixel's exports all go to its own place, so their images have one size.
pub(super) fn check_exports(node: &Node, resources: &[Resource]) -> Result<(), Error> {
    let Some(target) = node.canvas.filter(|_| node.launch == Launch::PIXELS) else {
        return Ok(());
    };
    let program = node.parts[0].shader.program();
    let is_colour = |it: mugo_isa::Binding| {
        it.kind() == BindingKind::Export(Target::Colour) && it.number() == 0
    };
    if !program.bindings().any(is_colour) {
        let message = format!(
            "`{}` draws nothing: it has no output at location 0",
            node.name
        );
        return Err(node.table.error_at("shader", &message, ""));
    }
    for (binding, link) in program.bindings().zip(&node.links[0]) {
        if let (BindingKind::Export(_), Link::Resource(it)) = (binding.kind(), link)
            && resources[it.resource].extent() != resources[target].extent()
        {
            let [a, b] = [target, it.resource].map(|it| &resources[it].name);
            let message = format!(
                "`{}` draws in `{a}` and `{b}`, which differ in size",
                node.name
            );
            return Err(node
                .table
                .error(&message, "give both the same `size` or `scale`"));
        }
    }
    Ok(())
}

/// Adds a first node that draws an image on the picture.
pub(super) fn show<'a>(
    root: &Table<'a>,
    name: &str,
    nodes: &mut Vec<Node<'a>>,
    resources: &mut Vec<Resource>,
) -> Result<(), Error> {
    let shown = match root.get("picture") {
        Some(at) => Some(named(resources, name, &at)?),
        None => find(resources, name),
    };
    let is_whole =
        |&it: &usize| resources[it].is_image && !matches!(resources[it].home, Home::Picture);
    let resource = shown.filter(is_whole).ok_or_else(|| {
        root.error_at(
            "picture",
            &format!("`{name}` is no image"),
            "name one that is declared under `[image.NAME]`",
        )
    })?;
    if let Some(other) = nodes.iter().find(|it| {
        it.launch == Launch::PIXELS
            && it
                .canvas
                .is_some_and(|it| matches!(resources[it].home, Home::Picture))
    }) {
        let message = format!(
            "`{}` draws the picture too, since nothing reads its image",
            other.name
        );
        return Err(root.error_at("picture", &message, "leave out `picture`, or that node"));
    }
    let picture = resources
        .iter()
        .position(|it| matches!(it.home, Home::Picture));
    let picture = picture.unwrap_or_else(|| {
        resources.push(Resource::new(PICTURE, true, Home::Picture));
        resources.len() - 1
    });
    nodes.insert(
        0,
        copies::pass(root, resources, (resource, When::Now), picture)?,
    );
    Ok(())
}
