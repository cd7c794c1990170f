//! Reading a safetensors file.

use crate::error::limit;
use crate::{Error, limits};
use mugo_vm::num::f16_to_f32;
use safetensors::tensor::TensorInfo;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

/// The header's length comes before it, in this many bytes.
const PREFIX: usize = 8;

/// The first bytes of the files that get mistaken for safetensors.
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a zip archive (.pt, .npz or .keras)"),
    (b"\x89HDF", "an HDF5 file"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"GGUF", "a GGUF file"),
    (b"\x80\x02", "a Python pickle"),
    (b"\x80\x04", "a Python pickle"),
    (b"version https://git-lfs", "a Git LFS pointer"),
];

pub struct Tensor<'a> {
    pub name: String,
    pub shape: Vec<usize>,
    dtype: Dtype,
    bytes: &'a [u8],
}

pub struct File<'a> {
    /// In the order of their names.
    pub tensors: Vec<Tensor<'a>>,
    pub metadata: HashMap<String, String>,
}

impl<'a> File<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        check_lengths(bytes)?;
        let damaged = |error: SafeTensorError| Error::Damaged(error.to_string());
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let file = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let mut tensors: Vec<_> = (file.iter())
            .map(|(name, view)| Tensor {
                name: name.into(),
                shape: view.shape().into(),
                dtype: view.dtype(),
                bytes: view.data(),
            })
            .collect();
        tensors.sort_by(|a, b| a.name.cmp(&b.name));
        let metadata = header.metadata().clone().unwrap_or_default();
        Ok(Self { tensors, metadata })
    }
}

/// Whether the bytes start as a safetensors file does: with a length, and then JSON.
pub fn is_safetensors(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [_, _, _, _, 0, 0, 0, 0] | [_, _, _, _, 0, 0, 0, 0, b'{', ..]
    )
}

pub fn other_format(bytes: &[u8]) -> Option<&'static str> {
    let found = (OTHER_FORMATS.iter()).find(|(start, _)| bytes.starts_with(start));
    found.map(|&(_, format)| format)
}

/// The `safetensors` crate checks these too, but names no tensor and no number, and its sum of the
/// lengths can overflow.
fn check_lengths(bytes: &[u8]) -> Result<(), Error> {
    let found = bytes.len();
    let cut_off = |needed| Error::CutOff { found, needed };
    let (length, rest) = bytes.split_first_chunk().ok_or(cut_off(PREFIX as u64))?;
    let length = u64::from_le_bytes(*length);
    if !is_safetensors(bytes) {
        return Err(match (other_format(bytes), rest) {
            (Some(format), _) => Error::OtherFormat(format),
            (None, [b'{', b'"', ..]) => Error::Damaged(format!("its header claims {length} bytes")),
            (None, _) => Error::Damaged("it does not start with a header".into()),
        });
    }
    let start = PREFIX as u64 + length;
    let header = rest.get(..length as usize).ok_or(cut_off(start))?;
    limit("bytes in its header", header.len(), limits::HEADER_BYTES)?;
    let header: BTreeMap<String, serde_json::Value> = serde_json::from_slice(header)
        .map_err(|error| Error::Damaged(format!("its header is invalid JSON: {error}")))?;

    let mut needed = start;
    for (name, entry) in header
        .into_iter()
        .filter(|(name, _)| name != "__metadata__")
    {
        let TensorInfo {
            dtype,
            shape,
            data_offsets: (first, end),
        } = serde_json::from_value(entry)
            .map_err(|error| Error::Damaged(format!("in the entry of `{name}`: {error}")))?;
        let bits = (shape.iter()).try_fold(dtype.bitsize(), |bits, &side| bits.checked_mul(side));
        if bits.map(|bits| bits / 8) != Some(end.saturating_sub(first)) {
            return Err(Error::Shape {
                tensor: name,
                shape,
                why: format!("its data is {} bytes of {dtype}", end.saturating_sub(first)),
            });
        }
        needed = needed.max(start.saturating_add(end as u64));
    }
    match needed.cmp(&(found as u64)) {
        Ordering::Equal => Ok(()),
        Ordering::Greater => Err(cut_off(needed)),
        Ordering::Less => Err(Error::Damaged(format!(
            "it has {found} bytes, but its tensors end after {needed}"
        ))),
    }
}

impl Tensor<'_> {
    /// Its values, which are all finite as f32s.
    pub fn values(&self) -> Result<Vec<f64>, Error> {
        let single = |bits| f64::from(f32::from_bits(bits));
        let half = |bytes| u32::from(u16::from_le_bytes(bytes));
        let values = match self.dtype {
            Dtype::F64 => self.decode(f64::from_le_bytes),
            Dtype::F32 => self.decode(|bytes| single(u32::from_le_bytes(bytes))),
            Dtype::F16 => self.decode(|bytes| single(f16_to_f32(half(bytes)))),
            Dtype::BF16 => self.decode(|bytes| single(half(bytes) << 16)),
            other => {
                return Err(Error::Type {
                    tensor: self.name.clone(),
                    found: other.to_string(),
                });
            }
        };
        match values.iter().position(|&value| !(value as f32).is_finite()) {
            None => Ok(values),
            Some(index) => Err(Error::NotFinite {
                tensor: self.name.clone(),
                index,
                value: values[index],
            }),
        }
    }

    fn decode<const N: usize>(&self, decode: impl Fn([u8; N]) -> f64) -> Vec<f64> {
        let (elements, _) = self.bytes.as_chunks();
        elements.iter().copied().map(decode).collect()
    }

    pub fn wrong_shape(&self, why: impl Into<String>) -> Error {
        Error::Shape {
            tensor: self.name.clone(),
            shape: self.shape.clone(),
            why: why.into(),
        }
    }
}
