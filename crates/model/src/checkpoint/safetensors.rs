//! The hub's format.

use std::collections::BTreeMap;
use std::rc::Rc;

use safetensors::{Dtype, SafeTensors};

use super::{Float, Tensor};
use crate::{Error, Result};

pub fn read(file: &str, bytes: Vec<u8>) -> Result<BTreeMap<String, Tensor>> {
    let (_, header) =
        SafeTensors::read_metadata(&bytes).map_err(|cause| Error::damaged(file, cause))?;
    let data_start = bytes.len() - header.data_len();
    let bytes = Rc::new(bytes);
    let tensors = header.tensors().into_iter().map(|(name, info)| {
        let float = match info.dtype {
            Dtype::F64 => Some(Float::F64),
            Dtype::F32 => Some(Float::F32),
            Dtype::F16 => Some(Float::F16),
            Dtype::BF16 => Some(Float::Bf16),
            _ => None,
        };
        let (bytes, (start, end)) = (bytes.clone(), info.data_offsets);
        let read = move |float: Float| Ok(float.decode(&bytes[data_start..][start..end]));
        (name, Tensor { shape: info.shape.clone(), float, read: Box::new(read) })
    });
    Ok(tensors.collect())
}
