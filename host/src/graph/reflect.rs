//! Finds the layouts that a shader declares for its records and packets, in its SPIR-V.

use super::layout::{MOST_BYTES, Packet, Record, Scalar};
use mugo_compiler::{Language, Spirv};
use std::collections::HashMap;

/// SPIR-V's numbers for what is read here.
mod spv {
    pub const NAME: u32 = 5;
    pub const MEMBER_NAME: u32 = 6;
    pub const INT: u32 = 21;
    pub const FLOAT: u32 = 22;
    pub const VECTOR: u32 = 23;
    pub const MATRIX: u32 = 24;
    pub const ARRAY: u32 = 28;
    pub const RUNTIME_ARRAY: u32 = 29;
    pub const STRUCT: u32 = 30;
    pub const POINTER: u32 = 32;
    pub const CONSTANT: u32 = 43;
    pub const VARIABLE: u32 = 59;
    pub const DECORATE: u32 = 71;
    pub const MEMBER_DECORATE: u32 = 72;

    pub const ARRAY_STRIDE: u32 = 6;
    pub const MATRIX_STRIDE: u32 = 7;
    pub const OFFSET: u32 = 35;
    /// The storage classes that a buffer may have.
    pub const BUFFERS: [u32; 2] = [2, 12];
}

const MOST_NESTING: u32 = 32;

/// The types, names and layouts of a SPIR-V module.
pub(super) struct Types<'a> {
    /// Each type's and constant's opcode, and its operands after the id.
    declared: HashMap<u32, (u32, &'a [u32])>,
    /// Buffer variables: their pointer types, and their ids.
    buffers: Vec<[u32; 2]>,
    /// By id, and by member if it is one.
    names: HashMap<(u32, Option<u32>), String>,
    decorations: HashMap<(u32, Option<u32>, u32), u32>,
    /// HLSL's buffers have no padding, whatever the module says.
    is_tight: bool,
}

impl<'a> Types<'a> {
    pub fn of(spirv: &'a Spirv) -> Self {
        let mut types = Self {
            declared: HashMap::new(),
            buffers: Vec::new(),
            names: HashMap::new(),
            decorations: HashMap::new(),
            is_tight: spirv.language == Language::Hlsl,
        };
        let text = |words: &[u32]| {
            let bytes = words.iter().flat_map(|word| word.to_le_bytes());
            String::from_utf8_lossy(&bytes.take_while(|&it| it != 0).collect::<Vec<_>>())
                .into_owned()
        };
        let mut rest = spirv.words.get(5..).unwrap_or_default();
        while let Some(&head) = rest.first()
            && let Some([_, operands @ ..]) = rest.split_off(..head as usize >> 16)
        {
            match (head & 0xffff, operands) {
                (spv::NAME, [id, name @ ..]) => _ = types.names.insert((*id, None), text(name)),
                (spv::MEMBER_NAME, [id, member, name @ ..]) => {
                    _ = types.names.insert((*id, Some(*member)), text(name))
                }
                (spv::DECORATE, &[id, what, value]) => {
                    _ = types.decorations.insert((id, None, what), value)
                }
                (spv::MEMBER_DECORATE, &[id, member, what, value]) => {
                    _ = types.decorations.insert((id, Some(member), what), value)
                }
                (op @ spv::INT..=spv::POINTER, [id, rest @ ..])
                | (op @ spv::CONSTANT, [_, id, rest @ ..]) => {
                    types.declared.insert(*id, (op, rest));
                }
                (spv::VARIABLE, &[ty, id, class]) if spv::BUFFERS.contains(&class) => {
                    types.buffers.push([ty, id])
                }
                _ => {}
            }
        }
        types
    }

    /// What a shader reads from the buffer of this name: an array of records, or just one.
    pub fn record(&self, name: &str) -> Option<Record> {
        let (element, stride) = self.element(name)?;
        let mut record = self.flat(element)?;
        record.stride = stride.map(|stride| {
            if self.is_tight {
                record.bytes()
            } else {
                stride
            }
        });
        Some(record)
    }

    /// What it writes to the buffer of this name: an array of packets.
    pub fn packet(&self, name: &str) -> Option<Packet> {
        let (packet, Some(bytes)) = self.element(name)? else {
            return None;
        };
        let (spv::STRUCT, &[count, records]) = *self.declared.get(&packet)? else {
            return None;
        };
        let (spv::INT, [32, _]) = self.declared.get(&count)? else {
            return None;
        };
        let (element, most, stride) = match *self.declared.get(&records)? {
            (spv::ARRAY, &[element, length]) => {
                (element, self.constant(length)?, self.stride(records))
            }
            _ => (records, 1, None),
        };
        let mut record = self.flat(element)?;
        let [count_byte, first_byte] =
            [0, 1].map(|it| self.decorations.get(&(packet, Some(it), spv::OFFSET)));
        let (stride, first_byte, bytes) = match self.is_tight {
            true => (
                Some(record.bytes()),
                4,
                record.bytes().checked_mul(most)?.checked_add(4)?,
            ),
            false => (stride, *first_byte?, bytes),
        };
        record.stride = stride;
        (count_byte == Some(&0)).then_some(Packet {
            record,
            most,
            first_byte,
            bytes,
        })
    }

    /// The type of a buffer's elements, and their stride; or else its own type.
    fn element(&self, name: &str) -> Option<(u32, Option<u32>)> {
        let block = self.buffers.iter().find_map(|&[pointer, variable]| {
            let block = *self.declared.get(&pointer)?.1.get(1)?;
            let mut names = [variable, block]
                .into_iter()
                .filter_map(|id| self.names.get(&(id, None)));
            (names.find(|it| !it.is_empty())? == name).then_some(block)
        })?;
        let (spv::STRUCT, &[only]) = *self.declared.get(&block)? else {
            return Some((block, None));
        };
        Some(match *self.declared.get(&only)? {
            (spv::RUNTIME_ARRAY, &[element]) => (element, Some(self.stride(only)?)),
            (spv::STRUCT, _) => (only, None),
            _ => (block, None),
        })
    }

    fn constant(&self, id: u32) -> Option<u32> {
        match *self.declared.get(&id)? {
            (spv::CONSTANT, &[value]) => Some(value),
            _ => None,
        }
    }

    fn stride(&self, array: u32) -> Option<u32> {
        self.decorations
            .get(&(array, None, spv::ARRAY_STRIDE))
            .copied()
    }

    fn flat(&self, ty: u32) -> Option<Record> {
        let mut record = Record::default();
        self.add(ty, 0, None, 0, &mut record)?;
        Some(record)
    }

    /// Adds the scalars of a value that starts at `offset`, and gives its end.
    fn add(
        &self,
        ty: u32,
        offset: u32,
        columns: Option<u32>,
        depth: u32,
        record: &mut Record,
    ) -> Option<u32> {
        (depth < MOST_NESTING && offset < MOST_BYTES && record.scalars.len() < MOST_BYTES as usize)
            .then_some(())?;
        let (element, count, stride) = match *self.declared.get(&ty)? {
            (op @ (spv::INT | spv::FLOAT), &[bits, ref sign @ ..]) => {
                let kind = if op == spv::FLOAT {
                    'f'
                } else if sign == [0] {
                    'u'
                } else {
                    'i'
                };
                record.scalars.push(Scalar {
                    kind,
                    bytes: bits / 8,
                    offset,
                });
                return Some(offset + bits / 8);
            }
            (spv::STRUCT, members @ [_, ..]) => {
                let mut end = offset;
                for (index, &member) in (0..).zip(members) {
                    let says = |what| self.decorations.get(&(ty, Some(index), what)).copied();
                    let start = if self.is_tight {
                        end
                    } else {
                        offset.checked_add(says(spv::OFFSET)?)?
                    };
                    let first = record.scalars.len();
                    end = self.add(member, start, says(spv::MATRIX_STRIDE), depth + 1, record)?;
                    if let (0, Some(name)) = (depth, self.names.get(&(ty, Some(index)))) {
                        record
                            .members
                            .push((name.clone(), first..record.scalars.len()));
                    }
                }
                return Some(end);
            }
            (spv::VECTOR, &[element, count]) => (element, count, None),
            (spv::MATRIX, &[element, count]) => (element, count, columns),
            (spv::ARRAY, &[element, length]) => (element, self.constant(length)?, self.stride(ty)),
            _ => return None,
        };
        let mut end = offset;
        for index in 0..count.max(1) {
            let start = match stride.filter(|_| !self.is_tight) {
                Some(stride) => offset.checked_add(index.checked_mul(stride)?)?,
                None => end,
            };
            end = self.add(element, start, columns, depth + 1, record)?;
        }
        Some(end)
    }
}
