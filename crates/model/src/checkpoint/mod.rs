//! Named tensors from a safetensors or `torch.save` file, each read only when a layer asks for it.

mod safetensors;
mod torch;

pub use torch::is_torch;

use std::collections::BTreeMap;

use half::{bf16, f16};

use crate::graph::{Array, element_count};
use crate::{Error, ModelFile, Result};

/// Buffers that libraries save beside the weights, and that we work out ourselves or do not need.
const DERIVED_BUFFERS: [&str; 4] =
    ["num_batches_tracked", "relative_position_index", "relative_coords_table", "attn_mask"];

/// How a file stores a number.
#[derive(Debug, Clone, Copy)]
pub enum Float {
    F64,
    F32,
    F16,
    Bf16,
}

impl Float {
    /// From little-endian bytes.
    pub fn decode(self, bytes: &[u8]) -> Vec<f32> {
        fn each<const SIZE: usize>(bytes: &[u8], decode: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
            bytes.as_chunks().0.iter().map(|&number| decode(number)).collect()
        }
        match self {
            Self::F64 => each(bytes, |number| f64::from_le_bytes(number) as f32),
            Self::F32 => each(bytes, f32::from_le_bytes),
            Self::F16 => each(bytes, |number| f16::from_le_bytes(number).to_f32()),
            Self::Bf16 => each(bytes, |number| bf16::from_le_bytes(number).to_f32()),
        }
    }
}

struct Tensor {
    shape: Vec<usize>,
    /// `None` for integers.
    float: Option<Float>,
    read: Box<dyn FnOnce(Float) -> Result<Vec<f32>>>,
}

/// The tensors that no layer has taken yet.
pub struct Checkpoint {
    file: String,
    tensors: BTreeMap<String, Tensor>,
    /// How many more numbers may be read. A tensor can be a view that repeats its storage, so only
    /// this stops a small file from filling the memory.
    allowance: usize,
    /// The file's name and first bytes, where people and training scripts write the architecture.
    pub hint: String,
}

impl Checkpoint {
    pub fn read(ModelFile { name, bytes }: ModelFile) -> Result<Self> {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(512)]);
        let hint = format!("{name} {start}").to_lowercase().replace('-', "_");
        let allowance = bytes.len();
        let read = if is_safetensors(&bytes) { safetensors::read } else { torch::read };
        Ok(Self { tensors: read(&name, bytes)?, file: name, allowance, hint })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tensors.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// Whether the layer of this name has a `weight`.
    pub fn has_layer(&self, layer: &str) -> bool {
        self.has(&format!("{layer}.weight"))
    }

    /// Whether any tensor belongs to the module of this name.
    pub fn has_under(&self, module: &str) -> bool {
        let inside = format!("{module}.");
        self.tensors
            .range(inside.clone()..)
            .next()
            .is_some_and(|(name, _)| name.starts_with(&inside))
    }

    /// The length of one axis of a tensor.
    pub fn length(&self, name: &str, axis: usize) -> Result<usize> {
        let shape = &self.tensors.get(name).ok_or_else(|| missing(name))?.shape;
        shape.get(axis).copied().filter(|&length| length > 0).ok_or_else(|| unexpected(name, shape))
    }

    pub fn take(&mut self, name: &str) -> Result<Array> {
        let Tensor { shape, float, read } =
            self.tensors.remove(name).ok_or_else(|| missing(name))?;
        let float = float.ok_or_else(|| Error::UnsupportedModel(format!("{name} is quantised")))?;
        let count = element_count(&shape).filter(|count| (1..=self.allowance).contains(count));
        let count = count.ok_or_else(|| unexpected(name, &shape))?;
        self.allowance -= count;
        let data = read(float)?;
        if data.len() != count {
            return Err(Error::damaged(&self.file, format!("{name} has the wrong length")));
        }
        Ok(Array::new(&shape, data))
    }

    pub fn take_optional(&mut self, name: &str) -> Result<Option<Array>> {
        self.has(name).then(|| self.take(name)).transpose()
    }

    /// Keeps the model whose names start with `prefix`, and takes that off them. Of the rest, other
    /// `copies` of the model and an optimiser's state go; layers stay, to be reported as unused.
    pub fn narrow(&mut self, prefix: &str, copies: &[String]) {
        let rename = |(name, tensor): (String, Tensor)| {
            let mut owners = copies.iter().filter(|copy| name.starts_with(*copy));
            match owners.next_back() {
                Some(owner) if owner == prefix => Some((name[prefix.len()..].to_owned(), tensor)),
                None if name.ends_with(".weight") && tensor.shape.len() > 1 => {
                    Some((format!("{name} (outside {prefix})"), tensor))
                }
                _ => None,
            }
        };
        self.tensors = std::mem::take(&mut self.tensors).into_iter().filter_map(rename).collect();
    }

    /// A tensor that is left over belongs to a layer that the reader does not know of.
    pub fn finish(self, family: &str) -> Result<()> {
        let derived = |name: &str| DERIVED_BUFFERS.iter().any(|buffer| name.ends_with(buffer));
        match self.names().find(|name| !derived(name)) {
            Some(name) => {
                Err(Error::UnsupportedModel(format!("{family} has no place for its tensor {name}")))
            }
            None => Ok(()),
        }
    }
}

/// The file starts with the length of a JSON header.
pub fn is_safetensors(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

fn missing(name: &str) -> Error {
    Error::UnsupportedModel(format!("it has no tensor {name}"))
}

fn unexpected(name: &str, shape: &[usize]) -> Error {
    Error::Shape { layer: name.to_owned(), problem: format!("it cannot be {shape:?}") }
}
