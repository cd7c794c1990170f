//! Names what a uniform block holds, so that it can be set.
//!
//! A uniform is a run of words of one type. A struct is a uniform for each member, `light.colour`.
//! An array or a matrix is one uniform if it has no padding, and otherwise one for each element,
//! `weights[2]`.

use super::bindings::Claim;
use super::layout::{Layout, Site};
use super::size::within;
use super::types::{Kind, Scalar, Shape};
use super::{Reader, Result};
use mugo_isa::build::Uniform;
use mugo_isa::{BindingKind, UniformType, limits};

impl Reader<'_> {
    /// Adds a constant buffer and its uniforms, and gives the binding's index.
    pub(super) fn bind_uniforms(&mut self, block: &Site, name: &str, claim: Claim) -> Result<u8> {
        let fits = |bytes| {
            within(
                "a uniform block takes",
                bytes,
                "bytes",
                limits::CONSTANT_BYTES,
            )
        };
        fits(block.ty.bytes())?;
        self.spend(block.ty.parts)?;
        let last = block.scalars().into_iter().map(|(offset, _)| offset).max();
        let bytes = last.map_or(0, |offset| offset.saturating_add(4));
        fits(bytes)?;
        let binding = self.add_binding(BindingKind::Constants { bytes }, name, claim)?;

        // naga wraps a variable in a block whose one member has no name.
        match &block.ty.kind {
            Kind::Struct(members)
                if members.len() == 1 && self.module.name((block.ty.id, 0)).is_empty() =>
            {
                let inner = block.member(&members[0]);
                let is_struct = matches!(inner.ty.kind, Kind::Struct(_));
                let path = match name {
                    _ if is_struct => "",
                    "" => "member0",
                    name => name,
                };
                self.add_uniforms(binding, &inner, path);
            }
            _ => self.add_uniforms(binding, block, ""),
        }
        Ok(binding)
    }

    fn add_uniforms(&mut self, binding: u8, site: &Site, path: &str) {
        if path.len() > limits::NAME_BYTES {
            // It can still be set with the rest of its block.
            return;
        }
        if let Some(scalar) = site.ty.scalar().filter(|_| has_no_padding(site)) {
            let uniform = uniform(path, binding, site.offset, scalar, site.ty.words);
            return self.program.uniforms.push(uniform);
        }
        match (&site.ty.kind, site.layout) {
            (Kind::Struct(members), _) => {
                let dot = if path.is_empty() { "" } else { "." };
                for (index, member) in (0..).zip(members) {
                    let path = match self.module.name((site.ty.id, index)) {
                        "" => format!("{path}{dot}member{index}"),
                        name if name.len() > limits::NAME_BYTES => continue,
                        name => format!("{path}{dot}{name}"),
                    };
                    self.add_uniforms(binding, &site.member(member), &path);
                }
            }
            // Its rows are what lie together.
            (Kind::Sequence(matrix), Layout::Declared { component, .. })
                if matrix.shape == Shape::Matrix && component != 4 =>
            {
                let columns = matrix.count.unwrap_or(0);
                let rows = (0..matrix.element.words).map(|row| {
                    let (path, offset) = (format!("{path}[{row}]"), site.offset + row * component);
                    uniform(&path, binding, offset, Scalar::Float, columns)
                });
                let rows = rows.filter(|row| row.name.len() <= limits::NAME_BYTES);
                self.program.uniforms.extend(rows);
            }
            (Kind::Sequence(sequence), _) => {
                for index in 0..sequence.count.unwrap_or(0) {
                    let element = site.element(sequence, index);
                    self.add_uniforms(binding, &element, &format!("{path}[{index}]"));
                }
            }
            _ => {}
        }
    }
}

fn has_no_padding(site: &Site) -> bool {
    let last = site.scalars().into_iter().map(|(offset, _)| offset).max();
    last == Some(site.offset + site.ty.bytes() - 4)
}

fn uniform(name: &str, binding: u8, offset: u32, scalar: Scalar, words: u32) -> Uniform {
    let ty = match scalar {
        Scalar::Float => UniformType::F32,
        Scalar::Int => UniformType::I32,
        Scalar::Uint | Scalar::Bool => UniformType::U32,
    };
    let default = vec![0; words as usize];
    Uniform::new(name, binding, (offset / 4) as u16, ty, default)
}
