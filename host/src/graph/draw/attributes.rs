//! Sees that the vertices and indices which a graph carries are those that a drawing reads.
//!
//! A buffer that is filled or bound later cannot be checked, and reads as zeros beyond its end.

use super::ports::Program;
use crate::graph::links::Link;
use crate::graph::nodes::Node;
use crate::graph::resources::{Home, Resource};
use crate::lights::table::Table;
use crate::{Diagnostic, Error};
use mugo_compiler::internal::interface::ATTRIBUTES;

/// Where a drawing's first program reads its attributes.
pub(in crate::graph) struct Attributes {
    binding: usize,
    /// Those of one vertex, and a bit for each that is a float.
    words: u32,
    floats: u128,
}

impl Attributes {
    pub(super) fn of(program: &Program) -> Option<Self> {
        let interface = program.interface.as_ref()?;
        let (words, floats) = (interface.attribute_words, interface.float_attributes);
        let binding = program.binding_called(ATTRIBUTES)?.into();
        (words > 0).then_some(Self {
            binding,
            words,
            floats,
        })
    }
}

/// A buffer that the graph carries.
struct Data<'a> {
    name: &'a str,
    words: &'a [u32],
    table: Table<'a>,
}

impl<'a> Data<'a> {
    fn of(link: Link, root: &Table<'a>, resources: &'a [Resource]) -> Option<Self> {
        let Link::Resource(link) = link else {
            return None;
        };
        let Resource {
            name,
            home: Home::Data(words, _),
            ..
        } = &resources[link.resource]
        else {
            return None;
        };
        let table = root.section("buffer").ok()?.section(name).ok()?;
        Some(Self { name, words, table })
    }

    fn lists(&self, kind: &str) -> bool {
        self.table.get(kind).is_some()
    }
}

/// Refuses too few, and gives a warning if they seem to be numbers of the wrong kind.
pub(in crate::graph) fn check(
    root: &Table,
    node: &Node,
    resources: &[Resource],
) -> Result<Option<Diagnostic>, Error> {
    let (Some(drawing), Some(count)) = (&node.drawing, node.table.get("count")) else {
        return Ok(None);
    };
    let (count, data) = (count.whole(1..=usize::MAX)?, |&link| {
        Data::of(link, root, resources)
    });
    let vertices = match node.buffers.first().map(data) {
        None => count as u64,
        Some(None) => 0,
        Some(Some(indices)) => vertices_reached(node, &indices, count)?,
    };
    let Some(attributes) = &drawing.attributes else {
        return Ok(None);
    };
    let Some(data) = data(&node.links[0][attributes.binding]) else {
        return Ok(None);
    };
    let (name, numbers, each) = (data.name, data.words.len() as u64, attributes.words);
    if numbers < vertices * u64::from(each) {
        let message = format!(
            "`{name}` has {numbers} numbers, and {vertices} vertices of {each} each are read"
        );
        let help =
            "a vertex has all the inputs of the vertex shader, in the order of their locations";
        return Err(node.table.error_at("count", &message, help));
    }
    Ok(misread(&data, attributes))
}

/// One more than the highest of the first `count` indices.
fn vertices_reached(node: &Node, indices: &Data, count: usize) -> Result<u64, Error> {
    let (name, found) = (indices.name, indices.words.len());
    if indices.lists("floats") {
        let message = format!("`{name}` lists floats, and indices are integers");
        return Err(indices
            .table
            .error(&message, "write `integers` in place of `floats`"));
    }
    let Some(used) = indices.words.get(..count) else {
        let message = format!("`{name}` has {found} indices, and {count} are drawn");
        return Err(node.table.error_at("count", &message, ""));
    };
    Ok(used.iter().max().map_or(0, |&most| u64::from(most) + 1))
}

/// Nothing converts an attribute. An integer in a float's place may be meant as its bits, unless
/// those are of a subnormal or a NaN, as those of every small integer are.
fn misread(data: &Data, attributes: &Attributes) -> Option<Diagnostic> {
    let (has_integers, has_floats) = (data.lists("integers"), data.lists("floats"));
    let is_misread = |&(&bits, word): &(&u32, u32)| match attributes.floats.unbounded_shr(word) & 1
    {
        _ if bits == 0 => false,
        1 => has_integers && bits.cast_signed().unsigned_abs() < 1 << 23,
        _ => has_floats,
    };
    let (&bits, _) = (data.words.iter().zip((0..attributes.words).cycle())).find(is_misread)?;
    let (kind, number, read_as) = match has_integers {
        true => ("integers", bits.cast_signed().to_string(), "a float"),
        false => (
            "floats",
            format!("{:?}", f32::from_bits(bits)),
            "an integer",
        ),
    };
    let message = format!(
        "`{}` lists {kind}, and the vertex shader reads the bits of {number} as {read_as}",
        data.name
    );
    let help = "list the kind that its inputs have; for both kinds, list `integers` and give each \
                float as its bits, such as 0x3f800000";
    match data.table.error(&message, help) {
        Error::Source(diagnostic) => Some(diagnostic.warning()),
        _ => None,
    }
}
