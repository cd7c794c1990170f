//! Sees that the vertices which a graph carries are as many as a drawing reads.

use super::ports::Program;
use crate::Error;
use crate::graph::links::Link;
use crate::graph::nodes::Node;
use crate::graph::resources::{Home, Resource};
use mugo_compiler::internal::interface::ATTRIBUTES;

/// Where a drawing's first program reads its attributes.
pub(in crate::graph) struct Attributes {
    binding: usize,
    /// Those of one vertex.
    words: u64,
}

impl Attributes {
    pub(super) fn of(program: &Program) -> Option<Self> {
        let words = program.interface.as_ref()?.attribute_words.into();
        let binding = program.binding_called(ATTRIBUTES)?.into();
        (words > 0).then_some(Self { binding, words })
    }
}

/// A buffer that is filled or bound later cannot be checked, and reads as zeros beyond its end.
pub(in crate::graph) fn check(node: &Node, resources: &[Resource]) -> Result<(), Error> {
    let Some(attributes) = node.drawing.as_ref().and_then(|it| it.attributes.as_ref()) else {
        return Ok(());
    };
    let data = |link: &Link| match link {
        Link::Resource(it) if let Home::Data(words, _) = &resources[it.resource].home => {
            Some((&resources[it.resource].name, words))
        }
        _ => None,
    };
    let refusal = |message: String, help: &str| Err(node.table.error_at("count", &message, help));
    let count: usize = node.table.need("count", "3")?.whole(1..=usize::MAX)?;
    let vertices = match node.buffers.first().map(data) {
        None => count as u64,
        Some(None) => return Ok(()),
        Some(Some((name, indices))) => match indices.get(..count) {
            Some(used) => u64::from(used.iter().copied().max().unwrap_or(0)) + 1,
            None => {
                return refusal(
                    format!(
                        "`{name}` has {} indices, and {count} are drawn",
                        indices.len()
                    ),
                    "",
                );
            }
        },
    };
    match data(&node.links[0][attributes.binding]) {
        Some((name, words)) if (words.len() as u64) < vertices * attributes.words => refusal(
            format!(
                "`{name}` has {} numbers, and {vertices} vertices of {} each are read",
                words.len(),
                attributes.words
            ),
            "a vertex has all the inputs of the vertex shader, in the order of their locations",
        ),
        _ => Ok(()),
    }
}
