//! Finds what each binding of each node stands for.
//!
//! A binding goes by its own name unless `bind` gives another. An image that no table declares is
//! made for the nodes that share it, and anything else that is unknown comes from outside.

use super::compile::{Sampling, reached};
use super::nodes::Node;
use super::resources::{Home, PICTURE, Resource, texels};
use super::{copies, unknown};
use crate::Error;
use crate::lights::table::{Table, Value};
use crate::setup::{bindings_called, name_or_spelling};
use mugo_isa::{BindingKind, Format, Target, limits};
use mugo_pipeline::internal::format::{Extent, Launch};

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

/// A binding that stands for an image or a buffer, whose name is known.
struct Need<'a> {
    node: usize,
    /// The part and the binding; or else the position among a drawing's own buffers.
    place: Result<(usize, usize), usize>,
    name: String,
    kind: BindingKind,
    number: u16,
    writes: bool,
    is_last: bool,
    /// Where the file names it, if it does.
    at: Option<Value<'a>>,
}

impl Need<'_> {
    fn is_image(&self) -> bool {
        !matches!(self.kind, BindingKind::Buffer { .. })
    }
}

pub(super) fn resolve<'a>(
    root: &Table<'a>,
    nodes: &mut Vec<Node<'a>>,
    resources: &mut Vec<Resource>,
) -> Result<(), Error> {
    let mut needs = Vec::new();
    for (index, node) in nodes.iter_mut().enumerate() {
        needs_of(index, node, &mut needs)?;
    }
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
    let shown = shown.or(is_computed.then_some(PICTURE));
    let is_drawn = targets.iter().any(|it| it.as_deref() == Some(PICTURE));
    if is_drawn && !is_computed {
        resources.push(Resource::new(PICTURE, true, Home::Picture));
    }
    let written = needs.iter().filter(|it| it.writes && it.is_image());
    let shared = written
        .map(|it| &it.name)
        .filter(|name| is_read(name) || *name == PICTURE);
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
    // What the file names must exist, but may be what another binding has brought in.
    needs.sort_by_key(|need| need.at.is_some());
    for need in &needs {
        link(need, &mut nodes[need.node], resources)?;
    }
    for node in nodes.iter_mut() {
        look_back(node);
        cover(node, resources)?;
        check_exports(node, resources)?;
    }
    leave_to_the_caller(nodes, resources);
    if let Some(name) = shown {
        show(root, name, nodes, resources)?;
    }
    Ok(())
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

/// Links the bindings that are no resource, and notes the others.
fn needs_of<'a>(index: usize, node: &mut Node<'a>, needs: &mut Vec<Need<'a>>) -> Result<(), Error> {
    let input = node.has_queue().then(|| node.input()).transpose()?;
    let own_buffers = node
        .drawing
        .as_ref()
        .map_or(Vec::new(), |it| it.buffers.clone());
    check_names(node, &own_buffers)?;
    for (position, part) in node.parts.iter_mut().enumerate() {
        let (shader, mut links) = (part.shader.clone(), Vec::new());
        let (program, reached) = (shader.program(), reached(shader.bytes())?);
        for ((slot, binding), reached) in program.bindings().enumerate().zip(reached) {
            let is_called = |name: &str| bindings_called(&program, name).contains(&slot);
            let wire = node.wires.iter().find(|wire| is_called(wire.at.key()));
            let is_first_colour =
                binding.kind() == BindingKind::Export(Target::Colour) && binding.number() == 0;
            links.push(match binding.kind() {
                _ if part.own >> slot & 1 == 1 => Link::None,
                BindingKind::Constants { .. } => Link::Constants,
                _ if let Some(output) =
                    node.outputs.iter().position(|it| is_called(it.binding)) =>
                {
                    Link::Output(output)
                }
                _ if wire.is_none() && input.is_some_and(is_called) => Link::Records,
                _ if !reached.is_used || node.launch == Launch::PIXELS && is_first_colour => {
                    Link::None
                }
                kind => {
                    if let Some(wire) = wire.filter(|wire| wire.sampling != Sampling::default()) {
                        part.resample(slot, wire.sampling)?;
                    }
                    needs.push(Need {
                        node: index,
                        place: Ok((position, slot)),
                        name: match wire {
                            Some(wire) => wire.resource.clone(),
                            None if is_first_colour => PICTURE.into(),
                            None => name_or_spelling(&binding),
                        },
                        kind,
                        number: binding.number(),
                        writes: reached.is_written,
                        is_last: wire.is_some_and(|wire| wire.is_last),
                        at: wire.map(|wire| wire.at.clone()),
                    });
                    Link::None
                }
            });
        }
        node.links.push(links);
    }
    for (position, name) in own_buffers.into_iter().enumerate() {
        node.buffers.push(Link::None);
        needs.push(Need {
            node: index,
            place: Err(position),
            name,
            kind: BindingKind::Buffer { writable: false },
            number: 0,
            writes: false,
            is_last: false,
            at: None,
        });
    }
    Ok(())
}

/// Refuses a name in `bind`, `outputs` or `input` that no binding has.
fn check_names(node: &Node, own_buffers: &[String]) -> Result<(), Error> {
    // On Shadertoy a channel may be filled and never mentioned.
    let wires = node.wires.iter().filter(|_| node.tab.is_none());
    let mut names: Vec<_> = wires.map(|it| (it.at.key(), it.at.clone())).collect();
    names.extend(node.outputs.iter().map(|it| (it.binding, it.at.clone())));
    names.extend(node.table.read("input", |it| Ok((it.string()?, it)))?);
    let programs: Vec<_> = node
        .parts
        .iter()
        .map(|part| part.shader.program())
        .collect();
    for (name, at) in names {
        if programs
            .iter()
            .all(|it| bindings_called(it, name).is_empty())
            && !own_buffers.iter().any(|it| it == name)
        {
            let all = programs.iter().flat_map(|it| it.bindings());
            let known = all.filter(|it| {
                matches!(
                    it.kind(),
                    BindingKind::Buffer { .. } | BindingKind::Image { .. }
                )
            });
            let known: Vec<_> = known.map(|it| name_or_spelling(&it)).collect();
            let what = format!("binding of `{}` called", node.name);
            return Err(unknown(&what, name, &at, known.iter().map(String::as_str)));
        }
    }
    Ok(())
}

/// Gives an image the format of its first writer, unless the file has given it one.
fn form(resource: &mut Resource, format: Format) {
    if let Home::Arena(region) = &mut resource.home
        && std::mem::take(&mut resource.is_formless)
    {
        *region = texels(region.extent, format);
    }
}

fn check_target(node: &Node, target: &mut Resource) -> Result<(), Error> {
    let is_drawing = node.launch == Launch::DRAWING;
    if is_drawing || target.name == PICTURE {
        form(target, Format::Rgba8);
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

fn link(need: &Need, node: &mut Node, resources: &mut Vec<Resource>) -> Result<(), Error> {
    let Need { name, writes, .. } = need;
    let index = match (find(resources, name), &need.at) {
        (Some(index), _) => index,
        (None, Some(at)) => named(resources, name, at)?,
        // Nothing wants this export.
        (None, None) if matches!(need.kind, BindingKind::Export(_)) => return Ok(()),
        (None, None) => {
            let home = Home::Outside(need.kind, need.number);
            resources.push(Resource::new(name, need.is_image(), home));
            resources.len() - 1
        }
    };
    let resource = &mut resources[index];
    let refusal = match (&mut resource.home, need.kind) {
        (Home::Picture, _) => Some((
            "is never whole in memory",
            "draw in an image, and show that with `picture = \"NAME\"`",
        )),
        (Home::Data(..), _) if *writes => Some((
            "is read-only",
            "copy it to a buffer or an image that has a size",
        )),
        _ if *writes && need.is_last => Some((
            "is the last frame's, so it cannot be written",
            "leave out `last`",
        )),
        _ if need.is_image() && !resource.is_image => Some((
            "is a buffer, and the binding is an image",
            "declare it under `[image.NAME]`",
        )),
        (
            Home::Outside(
                BindingKind::Buffer { writable } | BindingKind::Image { writable, .. },
                _,
            ),
            _,
        ) => {
            *writable |= writes;
            None
        }
        (_, BindingKind::Image { format, .. }) if *writes => {
            form(resource, format);
            None
        }
        // A buffer is taken to hold packed colours, as `mugo render` takes it.
        (_, BindingKind::Buffer { .. }) if *writes => {
            form(resource, Format::Rgba8);
            None
        }
        _ => None,
    };
    if let Some((why, help)) = refusal {
        let message = format!("`{}` binds `{name}`, which {why}", node.name);
        return Err(need
            .at
            .as_ref()
            .map_or(node.table.error(&message, help), |at| {
                at.error(&message, help)
            }));
    }
    let place = match need.place {
        Ok((part, slot)) => &mut node.links[part][slot],
        Err(position) => &mut node.buffers[position],
    };
    let when = if need.is_last { When::Last } else { When::Now };
    *place = Link::Resource(Use {
        resource: index,
        writes: *writes,
        when,
    });
    Ok(())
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

/// Settles the threads of a dispatch: its `groups`, or enough to cover an image.
fn cover(node: &mut Node, resources: &[Resource]) -> Result<(), Error> {
    let is_dispatch = node.launch == Launch::DISPATCH;
    if let Some(groups) = node.table.get("groups") {
        let (most, mut sides) = (if is_dispatch { 3 } else { 2 }, [1; 3]);
        if node.table.get("covers").is_some() {
            return Err(groups.error("`covers` is given too", "keep one of the two"));
        } else if !(1..=most).contains(&groups.list().len()) {
            return Err(groups.is_not(&format!("1 to {most} counts, such as [8, 4]")));
        }
        for (side, count) in sides.iter_mut().zip(groups.list()) {
            *side = count.whole(1..=limits::GROUPS as u16)?;
        }
        node.extent = (Extent::fixed(sides[0], sides[1]), sides[2]);
    } else if is_dispatch {
        let has_texels = |it: &Resource| {
            it.extent()
                .is_some_and(|extent| it.is_image || extent != Extent::fixed(1, 1))
        };
        let written = node
            .uses()
            .find(|it| it.writes && has_texels(&resources[it.resource]));
        let covered = match node.table.get("covers") {
            Some(at) if at.as_str() == Some(PICTURE) => None,
            Some(at) => Some(named(resources, at.string()?, &at)?),
            None => match written {
                Some(written) => Some(written.resource),
                None => return Ok(()),
            },
        };
        let unsized_ = || {
            node.table.error_at(
                "covers",
                "this has no width and height",
                "name an image of the graph's, or give `groups`",
            )
        };
        let extent = covered.map(|it| {
            resources[it]
                .extent()
                .filter(|_| has_texels(&resources[it]))
        });
        node.extent.0 = extent
            .unwrap_or(Some(Extent::PICTURE))
            .ok_or_else(unsized_)?;
        node.canvas = covered;
    }
    Ok(())
}

/// A pixel's exports all go to its own place, so their images have one size.
fn check_exports(node: &Node, resources: &[Resource]) -> Result<(), Error> {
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

/// Adds a first node that draws an image on the picture.
fn show<'a>(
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
