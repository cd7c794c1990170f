//! Gathers the uniforms of all nodes in one constant buffer, the graph's own.
//!
//! Those of one name and type are one uniform. The sizes of images are not among them: each node
//! gets those of its own.

use super::nodes::Node;
use crate::Error;
use crate::lights::table::{Table, Value};
use crate::reach::Reach;
use crate::setup::{Input, find_uniforms, full_name, words_for};
use mugo_isa::{Program, UniformType, build};
use mugo_pipeline::internal::format::{Constant, Feed, Place, Space, limits};
use mugo_vm::num::f32_to_f16;
use std::collections::HashMap;

/// The graph's constant buffer, which is its first binding.
const SOURCE: Place = Place {
    space: Space::OUTSIDE,
    index: 0,
};

#[derive(Default)]
pub(super) struct Uniforms {
    pub merged: Vec<build::Uniform>,
    pub words: usize,
    pub constants: Vec<Constant>,
}

/// The images whose sizes a node may ask for.
pub(super) struct Sizes {
    /// What `resolution` is the size of, unless that is the picture.
    pub canvas: Option<Place>,
    pub channels: [Place; 4],
}

/// The values that a table gives some uniforms with these names and shapes, by their positions.
fn given(
    table: &Table,
    names: &[String],
    shapes: &[(UniformType, usize)],
) -> Result<Vec<(usize, Vec<u32>)>, Error> {
    let mut all = Vec::new();
    for value in table.section("uniforms")?.values() {
        let number = |it: Value| {
            let text = it
                .number_text()
                .or(it.as_bool().map(|it| u8::from(it).to_string()));
            text.and_then(|it| it.parse().ok())
                .ok_or_else(|| it.is_not("numbers"))
        };
        // As deep as an array of matrices.
        let numbers = (value.list().into_iter())
            .flat_map(|matrix| matrix.list())
            .flat_map(|column| column.list())
            .map(number)
            .collect::<Result<Vec<_>, _>>()?;
        let here = |error: Error| value.error(&error.to_string(), "");
        let found = find_uniforms(names, value.key()).map_err(here)?;
        let words =
            words_for(value.key(), found.iter().map(|&it| shapes[it]), &numbers).map_err(here)?;
        all.extend(found.iter().copied().zip(words));
    }
    Ok(all)
}

/// The values that a node's table gives its uniforms. Stages that have the same one share it.
fn fixed(node: &Node) -> Result<HashMap<String, Vec<u32>>, Error> {
    let (mut names, mut shapes) = (Vec::new(), Vec::new());
    for program in node.parts.iter().map(|it| it.shader.program()) {
        for uniform in program.uniforms() {
            let name = full_name(&program, &uniform);
            if !names.contains(&name) {
                names.push(name);
                shapes.push((uniform.ty(), uniform.default().len()));
            }
        }
    }
    // Where an array and one of its elements are both named, the later counts.
    let given = given(&node.table, &names, &shapes)?.into_iter();
    Ok(given
        .map(|(at, words)| (names[at].clone(), words))
        .collect())
}

impl Uniforms {
    /// Gives the defaults that the file has for the whole graph.
    pub fn set_defaults(&mut self, root: &Table) -> Result<(), Error> {
        let names: Vec<_> = self.merged.iter().map(|it| it.name.clone()).collect();
        let shapes: Vec<_> = self
            .merged
            .iter()
            .map(|it| (it.ty, it.default.len()))
            .collect();
        for (index, words) in given(root, &names, &shapes)? {
            self.merged[index].default = words;
        }
        Ok(())
    }

    /// Adds a node's uniforms. `region` is asked for each constant buffer that a part reads, with
    /// the part, the binding and its words.
    pub fn add(
        &mut self,
        node: &Node,
        sizes: &Sizes,
        mut region: impl FnMut(usize, usize, u32) -> u16,
    ) -> Result<(), Error> {
        let fixed = fixed(node)?;
        for (index, part) in node.parts.iter().enumerate() {
            let program = part.shader.program();
            // A guard reads what its variant no longer does, so with variants all count as read.
            let reach = (program.variants().next().is_none()).then(|| Reach::of(&program));
            let reach = reach.transpose()?;
            for binding in (0..program.bindings().count()).filter(|it| part.own >> it & 1 == 0) {
                let (first, mut end) = (self.constants.len(), 0);
                for uniform in program.uniforms().filter(|it| it.binding() == binding) {
                    let name = full_name(&program, &uniform);
                    let input = name.rsplit('.').next().and_then(Input::named);
                    let (values, words) = (fixed.get(&name), uniform.word()..uniform.end());
                    if (reach.as_ref()).is_none_or(|it| it.reads_constants(binding as u8, words)) {
                        end = end.max(uniform.end());
                        self.feed(node, &program, &uniform, (values, input), sizes);
                    } else if input.is_none() && values.is_none() {
                        // It can still be set, as in a single program.
                        self.merge(node, &program, &uniform);
                    }
                }
                if end > 0 {
                    let region = region(index, binding, end as u32);
                    (self.constants[first..].iter_mut()).for_each(|it| it.region = region);
                }
            }
        }
        Ok(())
    }

    /// Has each frame set a node's uniform: to its fixed values, to a size, or from the graph's.
    fn feed(
        &mut self,
        node: &Node,
        program: &Program,
        uniform: &mugo_isa::Uniform,
        (values, input): (Option<&Vec<u32>>, Option<Input>),
        sizes: &Sizes,
    ) {
        match (values, input, sizes.canvas) {
            (Some(values), ..) => self.literals(uniform, values),
            (_, Some(Input::Resolution), Some(canvas)) => self.sides(uniform, &[canvas]),
            (_, Some(Input::ChannelResolution(first)), _) => {
                self.sides(uniform, sizes.channels.get(first..).unwrap_or_default());
            }
            _ => {
                let from = self.merge(node, program, uniform);
                self.copy(uniform, from);
            }
        }
    }

    /// The first word of the graph's uniform that stands for a node's. One that differs from
    /// another of its name goes by its node's name too.
    fn merge(&mut self, node: &Node, program: &Program, uniform: &mugo_isa::Uniform) -> usize {
        let (mut name, default) = (
            full_name(program, uniform),
            uniform.default().collect::<Vec<_>>(),
        );
        let is_unset = |words: &[u32]| words.iter().all(|&it| it == 0);
        while let Some(other) = self.merged.iter_mut().find(|it| it.name == name) {
            let is_alike = other.ty == uniform.ty() && other.default.len() == default.len();
            if is_alike && is_unset(&other.default) {
                other.default.clone_from(&default);
            }
            if is_alike && (is_unset(&default) || other.default == default) {
                return other.word.into();
            }
            name = format!("{}.{name}", node.name);
        }
        let word = self.words;
        self.words += uniform.end() - uniform.word();
        self.merged.push(build::Uniform::new(
            &name,
            0,
            word as u16,
            uniform.ty(),
            default,
        ));
        word
    }

    fn copy(&mut self, uniform: &mugo_isa::Uniform, from: usize) {
        for n in 0..uniform.default().len() {
            let (at, mut next) = (uniform.ty().locate(n).0, component(uniform, n, Feed::COPY));
            (next.source, next.value) = (SOURCE, (from + at) as u32);
            match self.constants.last_mut() {
                Some(last)
                    if n > 0
                        && next.mask == u32::MAX
                        && usize::from(last.count) < limits::CONSTANT_WORDS =>
                {
                    last.count += 1
                }
                _ => self.constants.push(next),
            }
        }
    }

    fn literals(&mut self, uniform: &mugo_isa::Uniform, values: &[u32]) {
        for (n, &bits) in values.iter().enumerate().take(uniform.default().len()) {
            let (_, half) = uniform.ty().locate(n);
            self.constants.push(Constant {
                value: half.map_or(bits, |shift| f32_to_f16(bits) << shift),
                ..component(uniform, n, Feed::LITERAL)
            });
        }
    }

    /// Width, height and 1 for each of some images, as far as the uniform has room.
    fn sides(&mut self, uniform: &mugo_isa::Uniform, images: &[Place]) {
        let is_float = uniform.ty().is_float();
        for n in 0..uniform.default().len().min(3 * images.len()) {
            let feed = match uniform.ty().locate(n).1 {
                Some(_) => Feed::HALF_SIDE,
                None if is_float => Feed::FLOAT_SIDE,
                None => Feed::SIDE,
            };
            // What has no size counts as 1.
            let source = if n % 3 == 2 {
                Place::default()
            } else {
                images[n / 3]
            };
            self.constants.push(Constant {
                source,
                value: n as u32 % 3 % 2,
                ..component(uniform, n, feed)
            });
        }
    }
}

/// What sets one component of a uniform.
fn component(uniform: &mugo_isa::Uniform, n: usize, feed: Feed) -> Constant {
    let (word, half) = uniform.ty().locate(n);
    Constant {
        word: (uniform.word() + word) as u16,
        count: 1,
        mask: half.map_or(u32::MAX, |shift| 0xffff << shift),
        feed,
        ..Constant::default()
    }
}
