//! What a device adds to burn: kernels that take and give burn's tensors.

use std::{ops::Range, sync::Arc, time::Duration};

use burn::tensor::{Device, Int, Tensor};
use futures::future::LocalBoxFuture;
use keyhole_explain::{
    Result,
    probe::{Probe, Renderer, Transform},
};
use keyhole_kernels::{Geometry, Tile};

use super::{
    batch::{Batch, Dims, RANK},
    plan::Kernel,
};

/// One step of a Plan, with its weights on the device.
pub type Layer = Box<dyn Fn(Launch) -> Batch + Send + Sync>;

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
}

impl Launch<'_> {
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
