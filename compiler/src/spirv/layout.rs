//! Where the parts of a value lie in memory.

use super::types::{Kind, Member, Scalar, Sequence, Shape, Type};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// One scalar after another: for memory that only the shader sees.
    Packed,
    /// With no padding either, but a matrix may lie by rows: Direct3D's structured buffers.
    Tight { row_major: bool },
    /// As the decorations say. A struct's member carries those of its matrices, so the bytes from
    /// one column to the next, and from one component to the next, are handed down.
    Declared { column: Option<u32>, component: u32 },
}

impl Layout {
    pub const DECLARED: Self = Self::Declared {
        column: None,
        component: 4,
    };
}

/// A value's place in its variable or buffer.
#[derive(Clone)]
pub(super) struct Site {
    pub ty: Rc<Type>,
    /// In bytes. It saturates, and is then outside any memory.
    pub offset: u32,
    pub layout: Layout,
}

impl Site {
    pub fn new(ty: Rc<Type>, layout: Layout) -> Self {
        let offset = 0;
        Self { ty, offset, layout }
    }

    /// The place of one of its members.
    pub fn member(&self, member: &Member) -> Self {
        let packed = member.word.saturating_mul(4);
        let (offset, layout) = match self.layout {
            Layout::Packed => (packed, Layout::Packed),
            Layout::Tight { .. } => (
                packed,
                Layout::Tight {
                    row_major: member.row_major,
                },
            ),
            Layout::Declared { .. } => {
                let (column, component) = match member.matrix_stride {
                    Some(stride) if member.row_major => (Some(4), stride),
                    stride => (stride, 4),
                };
                (
                    member.offset.unwrap_or(packed),
                    Layout::Declared { column, component },
                )
            }
        };
        self.part(&member.ty, offset, layout)
    }

    /// The place of one of its elements.
    pub fn element(&self, sequence: &Sequence, index: u32) -> Self {
        let offset = self.stride(sequence).saturating_mul(index);
        self.part(&sequence.element, offset, self.layout_of(sequence))
    }

    /// Bytes from one of its elements to the next.
    pub fn stride(&self, sequence: &Sequence) -> u32 {
        let declared = match (self.layout_of(sequence), sequence.shape) {
            (Layout::Packed | Layout::Tight { .. }, _) => None,
            (Layout::Declared { component, .. }, Shape::Vector) => Some(component),
            (Layout::Declared { column, .. }, Shape::Matrix) => column,
            (Layout::Declared { .. }, Shape::Array { stride }) => stride,
        };
        // An empty struct has no bytes, and nothing may be divided by that.
        declared.unwrap_or(sequence.element.bytes()).max(4)
    }

    /// A tight matrix's strides are known only once its columns can be counted.
    fn layout_of(&self, sequence: &Sequence) -> Layout {
        match (self.layout, sequence.shape, sequence.count) {
            (Layout::Tight { row_major: true }, Shape::Matrix, Some(columns)) => Layout::Declared {
                column: Some(4),
                component: 4 * columns,
            },
            _ => self.layout,
        }
    }

    fn part(&self, ty: &Rc<Type>, offset: u32, layout: Layout) -> Self {
        Self {
            ty: ty.clone(),
            offset: self.offset.saturating_add(offset),
            layout,
        }
    }

    /// The offset and type of each scalar, in order. This takes [`Type::parts`] steps.
    pub fn scalars(&self) -> Vec<(u32, Scalar)> {
        let mut scalars = Vec::new();
        self.collect(&mut scalars);
        scalars
    }

    fn collect(&self, scalars: &mut Vec<(u32, Scalar)>) {
        match &self.ty.kind {
            Kind::Scalar(scalar) => scalars.push((self.offset, *scalar)),
            Kind::Sequence(sequence) => (0..sequence.count.unwrap_or(0))
                .for_each(|index| self.element(sequence, index).collect(scalars)),
            Kind::Struct(members) => {
                (members.iter()).for_each(|member| self.member(member).collect(scalars));
            }
            _ => {}
        }
    }
}
