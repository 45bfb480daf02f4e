//! What a device adds to burn: kernels that take and give burn's tensors.

use std::{ops::Range, sync::Arc, time::Duration};

use burn::tensor::{Device, Int, Tensor, TensorData};
use futures::future::LocalBoxFuture;
use keyhole_explain::{
    Result,
    probe::{Probe, Renderer, Transform},
};
use keyhole_kernels::{Activation, Geometry, Tile};

use super::{
    batch::{Batch, Dims, RANK},
    plan::Kernel,
};

/// One step of a Plan, with its weights on the device.
pub type Layer = Arc<dyn Fn(Launch) -> Batch + Send + Sync>;

/// Draws probes of one image, given their transforms, into the launch's target tiles.
pub type Painter = Box<dyn Fn(&[Probe], &[Option<Transform>], Launch) -> Batch + Send + Sync>;

pub trait Backend: Send + Sync {
    fn device(&self) -> &Device;

    /// The size of the largest value that a batch should make, for a model of this size.
    fn batch_bytes(&self, weight_bytes: u64) -> u64;

    /// Fails if the device cannot hold a value of this size.
    fn check_fits(&self, _name: &str, _bytes: u64) -> Result<()> {
        Ok(())
    }

    /// Fails if the device has reported a failure.
    fn check_health(&self) -> Result<()> {
        Ok(())
    }

    /// Lets go of the buffers that are pooled for later batches.
    fn rest(&self) {}

    /// `shape` is the result's, for one whole image.
    fn layer(&self, kernel: Kernel, shape: &[usize]) -> Layer;

    /// How long the device takes over the work, which it may run more than once.
    fn time(&self, work: &mut dyn FnMut()) -> LocalBoxFuture<'static, Option<Duration>>;

    /// Reads a value's tiles and the reference's whole map; see [`keyhole_kernels::splice`].
    fn splice(&self, launch: Launch) -> Batch;

    fn painter(&self, renderer: Arc<Renderer>) -> Painter;
}

/// The arguments of one call of a kernel.
pub struct Launch<'a> {
    pub inputs: Vec<Batch>,
    /// The result's.
    pub dims: Dims,
    /// Every tile of the batch, and the same on the device.
    pub tiles: &'a [Tile],
    pub device_tiles: &'a Tensor<1, Int>,
    /// Which of them are the first input's, and which the result's.
    pub source: Range<usize>,
    pub target: Range<usize>,
    /// Leaves out a convolution's gate, residual and activation, for autodiff to apply.
    pub bare: bool,
}

/// Calls a layer on whole images. `dims` are the result's.
pub fn launch_whole(layer: &Layer, inputs: Vec<Batch>, dims: Dims, bare: bool) -> Batch {
    let (images, first) = (dims[0], inputs.first().map_or(dims, Batch::dims));
    let whole = |[.., height, width, _]: Dims| {
        let size = [height as u32, width as u32];
        (0..images as u32).map(move |at| Tile {
            start: at * size[0] * size[1],
            origin: [0; 2],
            size,
        })
    };
    let tiles: Vec<Tile> = whole(first).chain(whole(dims)).collect();
    let device = inputs.first().map_or_else(Device::flex, Batch::device);
    let (source, target) = (0..images, images..2 * images);
    let device_tiles = &upload_tiles(&tiles, &device);
    layer(Launch { inputs, dims, tiles: &tiles, device_tiles, source, target, bare })
}

pub fn upload_tiles(tiles: &[Tile], device: &Device) -> Tensor<1, Int> {
    let words: &[i32] = bytemuck::cast_slice(tiles);
    Tensor::from_data(TensorData::new(words.to_vec(), [words.len()]), device)
}

impl Launch<'_> {
    /// What to apply, of the activation that is fused into the layer.
    pub fn activation(&self, fused: Activation) -> Activation {
        if self.bare { Activation::Identity } else { fused }
    }

    pub fn geometry(&self) -> Geometry<'_> {
        Geometry {
            source: &self.tiles[self.source.clone()],
            target: &self.tiles[self.target.clone()],
        }
    }

    pub fn target_sizes(&self) -> impl Iterator<Item = [usize; 2]> {
        self.geometry().target.iter().map(|tile| tile.size.map(|side| side as usize))
    }

    /// The same call for only some of the images.
    pub fn of_images(&self, first: usize, count: usize) -> Self {
        let narrow = |tiles: &Range<usize>| tiles.start + first..tiles.start + first + count;
        let (source, target) = (narrow(&self.source), narrow(&self.target));
        Self { inputs: self.inputs.clone(), source, target, ..*self }
    }

    /// For a matrix product: the call with both inputs repeated to one matrix per result, and the
    /// rows, depth and columns of each product.
    pub fn matrices(mut self) -> (Self, [usize; 3]) {
        let [.., rows, depth] = self.inputs[0].dims();
        for input in &mut self.inputs {
            let mut dims = input.dims();
            dims[..RANK - 2].copy_from_slice(&self.dims[..RANK - 2]);
            *input = input.clone().expand(dims);
        }
        let columns = self.channels();
        (self, [rows, depth, columns])
    }

    pub fn channels(&self) -> usize {
        self.dims[RANK - 1]
    }

    /// For a splice, the width of the reference's map.
    pub fn reference_width(&self) -> usize {
        self.inputs[1].dims()[RANK - 2]
    }
}
