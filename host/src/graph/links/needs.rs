//! The bindings that stand for images and buffers, and how each finds its own.

use super::{Link, Use, When, find, named};
use crate::Error;
use crate::graph::nodes::Node;
use crate::graph::part::{Sampling, reached};
use crate::graph::resources::{Home, PICTURE, Resource};
use crate::graph::unknown;
use crate::lights::table::Value;
use crate::setup::{bindings_called, name_or_spelling};
use mugo_isa::{BindingKind, Format, Target};
use mugo_pipeline::internal::format::Launch;

/// A binding that stands for an image or a buffer, whose name is known.
pub(super) struct Need<'a> {
    pub node: usize,
    place: Place,
    pub name: String,
    kind: BindingKind,
    number: u16,
    pub writes: bool,
    is_last: bool,
    /// Where the file names it, if it does.
    pub at: Option<Value<'a>>,
}

/// Where in its node the link for a need goes.
#[derive(Clone, Copy)]
enum Place {
    Binding {
        part: usize,
        slot: usize,
    },
    /// Among the buffers that a drawing reads by itself.
    Buffer(usize),
}

/// Links those bindings of a node that are no resource, and notes the others.
pub(super) fn gather<'a>(
    index: usize,
    node: &mut Node<'a>,
    needs: &mut Vec<Need<'a>>,
) -> Result<(), Error> {
    let own_buffers = (node.drawing.as_ref()).map_or(Vec::new(), |it| it.buffers.clone());
    check_names(node, &own_buffers)?;
    for part in 0..node.parts.len() {
        let links = gather_part(index, node, part, needs)?;
        node.links.push(links);
    }
    for (position, name) in own_buffers.into_iter().enumerate() {
        node.buffers.push(Link::None);
        needs.push(Need {
            node: index,
            place: Place::Buffer(position),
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

fn gather_part<'a>(
    index: usize,
    node: &mut Node<'a>,
    part: usize,
    needs: &mut Vec<Need<'a>>,
) -> Result<Vec<Link>, Error> {
    let input = node.has_queue().then(|| node.input()).transpose()?;
    let (shader, mut links) = (node.parts[part].shader.clone(), Vec::new());
    let (program, reached) = (shader.program(), reached(shader.bytes())?);
    for ((slot, binding), reached) in program.bindings().enumerate().zip(reached) {
        let is_called = |name: &str| bindings_called(&program, name).contains(&slot);
        let wire = node.wires.iter().find(|wire| is_called(wire.at.key()));
        let output = node.outputs.iter().position(|it| is_called(it.binding));
        let is_first_colour =
            binding.kind() == BindingKind::Export(Target::Colour) && binding.number() == 0;
        links.push(match binding.kind() {
            _ if node.parts[part].own >> slot & 1 == 1 => Link::None,
            BindingKind::Constants { .. } => Link::Constants,
            _ if let Some(output) = output => Link::Output(output),
            _ if wire.is_none() && input.is_some_and(is_called) => Link::Records,
            _ if !reached.is_used || node.launch == Launch::PIXELS && is_first_colour => Link::None,
            kind => {
                if let Some(wire) = wire.filter(|wire| wire.sampling != Sampling::default()) {
                    node.parts[part].resample(slot, wire.sampling)?;
                }
                needs.push(Need {
                    node: index,
                    place: Place::Binding { part, slot },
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
    Ok(links)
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

impl Need<'_> {
    pub fn is_image(&self) -> bool {
        !matches!(self.kind, BindingKind::Buffer { .. })
    }

    /// Links it to the resource of its name. If there is none, that comes from outside.
    pub fn meet(&self, node: &mut Node, resources: &mut Vec<Resource>) -> Result<(), Error> {
        let Self { name, writes, .. } = self;
        let index = match (find(resources, name), &self.at) {
            (Some(index), _) => index,
            (None, Some(at)) => named(resources, name, at)?,
            // Nothing wants this export.
            (None, None) if matches!(self.kind, BindingKind::Export(_)) => return Ok(()),
            (None, None) => {
                let home = Home::Outside(self.kind, self.number);
                resources.push(Resource::new(name, self.is_image(), home));
                resources.len() - 1
            }
        };
        if let Some((why, help)) = self.refusal(&resources[index]) {
            let message = format!("`{}` binds `{name}`, which {why}", node.name);
            return Err(match &self.at {
                Some(at) => at.error(&message, help),
                None => node.table.error(&message, help),
            });
        }
        if *writes {
            self.claim(&mut resources[index]);
        }
        let link = match self.place {
            Place::Binding { part, slot } => &mut node.links[part][slot],
            Place::Buffer(position) => &mut node.buffers[position],
        };
        *link = Link::Resource(Use {
            resource: index,
            writes: *writes,
            when: if self.is_last { When::Last } else { When::Now },
        });
        Ok(())
    }

    /// Why a resource will not do, and what would.
    fn refusal(&self, resource: &Resource) -> Option<(&'static str, &'static str)> {
        Some(match resource.home {
            Home::Picture => (
                "is never whole in memory",
                "draw in an image, and show that with `picture = \"NAME\"`",
            ),
            Home::Data(..) if self.writes => (
                "is read-only",
                "copy it to a buffer or an image that has a size",
            ),
            _ if self.writes && self.is_last => (
                "is the last frame's, so it cannot be written",
                "leave out `last`",
            ),
            _ if self.is_image() && !resource.is_image => (
                "is a buffer, and the binding is an image",
                "declare it under `[image.NAME]`",
            ),
            _ => return None,
        })
    }

    /// Makes a resource fit to be written through this binding.
    fn claim(&self, resource: &mut Resource) {
        use BindingKind::{Buffer, Image};
        match (&mut resource.home, self.kind) {
            (Home::Outside(Buffer { writable } | Image { writable, .. }, _), _) => *writable = true,
            (_, Image { format, .. }) => resource.form(format),
            // A buffer is taken to hold packed colours, as `mugo render` takes it.
            (_, Buffer { .. }) => resource.form(Format::Rgba8),
            _ => {}
        }
    }
}
