//! Between burn's tensors and the buffers that a kernel binds.

use burn::{
    backend::Cube,
    tensor::{Bytes, DType, Device, Int, Tensor},
};
use burn_cubecl::{CubeDevice, kernel::into_contiguous, tensor::CubeTensor};
use bytemuck::NoUninit;
use cubecl::{client::Client, prelude::*, server::Handle};

use crate::engine::batch::{self, Batch, Dims};

/// Four-byte numbers on the GPU.
#[derive(Clone)]
pub struct Buffer {
    handle: Handle,
    pub len: usize,
}

impl Buffer {
    pub fn of(batch: &Batch) -> Self {
        Self::of_primitive(batch.clone().try_into_primitive::<Cube>().expect("a tensor on the GPU"))
    }

    pub fn of_ints(ints: &Tensor<1, Int>) -> Self {
        Self::of_primitive(ints.clone().try_into_primitive::<Cube>().expect("a tensor on the GPU"))
    }

    fn of_primitive(tensor: CubeTensor) -> Self {
        let tensor = into_contiguous(tensor);
        Self { len: tensor.meta.num_elements(), handle: tensor.handle }
    }

    /// As an argument that the kernel reads in vectors of `lanes` numbers.
    pub fn arg(&self, lanes: usize) -> BufferArg {
        // SAFETY: the handle holds `len` numbers.
        unsafe { BufferArg::from_raw_parts(self.handle.clone(), self.len / lanes) }
    }
}

#[derive(Clone)]
pub struct Context {
    pub client: Client,
    device: CubeDevice,
}

impl Context {
    pub fn new(device: &Device) -> Self {
        let tensor =
            Tensor::<1>::empty([1], device).try_into_primitive::<Cube>().expect("a GPU device");
        Self { client: tensor.client, device: tensor.device }
    }

    pub fn upload<T: NoUninit + Send + Sync>(&self, numbers: Vec<T>) -> Buffer {
        let len = size_of_val(&numbers[..]) / 4;
        Buffer { handle: self.client.create(Bytes::from_elems(numbers)), len }
    }

    pub fn empty(&self, len: usize) -> Buffer {
        Buffer { handle: self.client.empty(4 * len), len }
    }

    /// Makes a batch, and has `launch` queue the kernels that fill it.
    pub fn fill(&self, dims: Dims, launch: impl FnOnce(&Buffer)) -> Batch {
        let buffer = self.empty(batch::len(&dims));
        launch(&buffer);
        let (client, device) = (self.client.clone(), self.device.clone());
        Tensor::from_primitive::<Cube>(CubeTensor::new_contiguous(
            client,
            device,
            dims.into(),
            buffer.handle,
            DType::F32,
        ))
    }
}

/// The widest vector that rows of this length divide into.
pub fn lanes(len: usize) -> usize {
    if len.is_multiple_of(4) { 4 } else { 1 }
}

/// At least this many cubes, numbered by `CUBE_POS`. A single axis holds only 65,535.
pub fn cubes(count: usize) -> CubeCount {
    let rows = count.div_ceil(usize::from(u16::MAX));
    CubeCount::Static(count.div_ceil(rows) as u32, rows as u32, 1)
}
