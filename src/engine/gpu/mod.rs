//! Kernels for WebGPU, written in CubeCL, on burn's GPU tensors.
//!
//! Sizes are arguments rather than constants, so a model needs only a handful of shaders: compiling
//! one costs more than running it over a whole map.

mod activation;
mod adapter;
mod attention;
mod buffer;
mod channelwise;
mod conv;
mod fault;
mod matmul;
mod paint;
mod rows;
mod splice;
mod tile;

use std::{sync::Arc, time::Duration};

use burn::tensor::Device;
use cubecl::server::ProfileError;
use futures::future::LocalBoxFuture;
use keyhole_explain::{Error, Result, probe::Renderer};

pub use self::adapter::{NoGpu, open};
use self::{buffer::Context, fault::Fault};
use super::{
    backend::{Backend, Launch, Layer, Painter},
    batch::Batch,
    plan::Kernel,
};

/// The largest buffer that every WebGPU device can bind.
const BINDING_BYTES: u64 = 128 << 20;

pub struct Gpu {
    device: Device,
    context: Context,
    fault: Fault,
}

impl Gpu {
    fn binding_limit(&self) -> u64 {
        self.context.client.properties().memory.max_page_size
    }
}

impl Backend for Gpu {
    fn device(&self) -> &Device {
        &self.device
    }

    /// WebGPU does not tell how much memory a GPU has, but its largest binding is a hint.
    fn batch_bytes(&self, _: u64) -> u64 {
        (self.binding_limit() / 4).clamp(BINDING_BYTES, 4 * BINDING_BYTES)
    }

    fn check_fits(&self, name: &str, bytes: u64) -> Result<()> {
        let limit = self.binding_limit();
        if bytes <= limit {
            return Ok(());
        }
        Err(Error::Device(format!(
            "The model is too large for this GPU: layer \"{name}\" needs a buffer of {} MiB, and the limit is {} MiB.",
            bytes.div_ceil(1 << 20),
            limit >> 20,
        )))
    }

    fn check_health(&self) -> Result<()> {
        self.fault.check()
    }

    fn rest(&self) {
        // It is refused only while a graph is being recorded, which nothing here does.
        self.context.client.memory_cleanup().ok();
    }

    fn layer(&self, kernel: Kernel, shape: &[usize]) -> Layer {
        let context = self.context.clone();
        match kernel {
            Kernel::Conv(conv) if conv.spec.is_depthwise() => {
                channelwise::depthwise(context, &conv)
            }
            Kernel::Conv(conv) => conv::layer(context, &conv, shape),
            Kernel::Pool { kind, window } => channelwise::pool(context, kind, window),
            Kernel::MatMul => matmul::layer(context),
            Kernel::Mean { rows, width } => rows::mean(context, rows, width),
            Kernel::LayerNorm { weight, bias, epsilon } => {
                rows::layer_norm(context, &weight.data, &bias.data, epsilon)
            }
            Kernel::Attention { spec, bias } => attention::layer(context, spec, bias.as_ref()),
        }
    }

    fn time(&self, work: &mut dyn FnMut()) -> LocalBoxFuture<'static, Option<Duration>> {
        // Several runs in one submission, so that the cost of starting it counts for little.
        const REPEATS: u32 = 4;
        let client = &self.context.client;
        let window = client.profile_start();
        (0..REPEATS).for_each(|_| work());
        let ticks = window.and_then(|window| client.profile_end(window));
        Box::pin(async move {
            match ticks {
                Ok(ticks) => Some(ticks.resolve().await?.duration() / REPEATS),
                // The work, such as a reshape, dispatched nothing.
                Err(ProfileError::NotMeasured { .. }) => Some(Duration::ZERO),
                Err(_) => None,
            }
        })
    }

    fn splice(&self, launch: Launch) -> Batch {
        splice::splice(&self.context, &launch)
    }

    fn painter(&self, renderer: Arc<Renderer>) -> Painter {
        paint::painter(self.context.clone(), renderer)
    }
}
