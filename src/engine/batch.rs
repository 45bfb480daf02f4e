//! A batch of one value, as a burn tensor.
//!
//! A value's rank is known only at run time, so every batch has the largest: the images come first,
//! the value's axes last, and axes of length one fill the gap.

use burn::tensor::{Device, Tensor, TensorData};
use keyhole_explain::{Error, Result};
use keyhole_model::graph::MAX_RANK;

pub const RANK: usize = MAX_RANK + 1;

pub type Batch = Tensor<RANK>;
pub type Dims = [usize; RANK];

pub fn dims(images: usize, shape: &[usize]) -> Dims {
    let mut dims = [1; RANK];
    dims[0] = images;
    dims[RANK - shape.len()..].copy_from_slice(shape);
    dims
}

pub fn len(dims: &[usize]) -> usize {
    dims.iter().product()
}

pub fn upload(values: Vec<f32>, dims: Dims, device: &Device) -> Batch {
    Tensor::from_data(TensorData::new(values, dims), device)
}

/// Starts the download at once, and gives one vector per image.
pub fn download(batch: Batch) -> impl Future<Output = Result<Vec<Vec<f32>>>> {
    let row_len = len(&batch.dims()[1..]);
    let data = batch.into_data_async();
    async move {
        let data = data
            .await
            .map_err(|_| Error::Device("The GPU did not give its answer back.".into()))?;
        let values: &[f32] = data.as_slice().expect("every value is f32");
        Ok(values.chunks_exact(row_len).map(<[f32]>::to_vec).collect())
    }
}

pub fn channels_last(images: Batch) -> Batch {
    images.movedim(RANK - 3, RANK - 1)
}

pub fn channels_first(images: Batch) -> Batch {
    images.movedim(RANK - 1, RANK - 3)
}
