//! What `torch.save` writes. The pickle in it is parsed as data, and never run.

use std::collections::BTreeMap;

use pytorch_reader::{DType, PytorchReader};

use super::{Float, Tensor};
use crate::{Error, Result};

/// A zip archive, or the bare pickles that PyTorch wrote before 1.6.
pub fn is_torch(bytes: &[u8]) -> bool {
    matches!(bytes, [b'P', b'K', 3, 4, ..] | [0x80, 2..=5, ..])
}

/// Tensors inside dictionaries are named by their path, as in `state_dict.fc.weight`.
pub fn read(file: &str, bytes: Vec<u8>) -> Result<BTreeMap<String, Tensor>> {
    let reader = PytorchReader::from_bytes(bytes, None)
        .map_err(|cause| Error::NotStateDict { file: file.to_owned(), cause: cause.to_string() })?;
    let tensors = reader.into_tensors().into_iter().map(|(name, tensor)| {
        let float = match tensor.dtype() {
            DType::F64 => Some(Float::F64),
            DType::F32 => Some(Float::F32),
            DType::F16 => Some(Float::F16),
            DType::BF16 => Some(Float::Bf16),
            _ => None,
        };
        let (file, shape) = (file.to_owned(), tensor.shape().to_vec());
        let read = move |float: Float| {
            Ok(float.decode(&tensor.read().map_err(|cause| Error::damaged(&file, cause))?))
        };
        (name, Tensor { shape, float, read: Box::new(read) })
    });
    Ok(tensors.collect())
}
