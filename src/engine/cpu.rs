//! Runs `keyhole_kernels` on burn's Flex tensors.

use std::{sync::Arc, time::Duration};

use burn::{
    backend::{Flex, flex::FlexTensor},
    tensor::{Device, Tensor, TensorData},
};
use futures::future::{LocalBoxFuture, ready};
use keyhole_explain::probe::Renderer;
use keyhole_kernels::{self as kernels, Buffer, Operands};
use keyhole_model::graph::PoolKind;
use web_time::Instant;

use super::{
    backend::{Backend, Launch, Layer, Painter},
    batch::{self, Batch},
    plan::{FusedConv, Kernel},
};

pub struct Cpu(Device);

impl Default for Cpu {
    fn default() -> Self {
        Self(Device::flex())
    }
}

impl Backend for Cpu {
    fn device(&self) -> &Device {
        &self.0
    }

    /// A small batch keeps values in the cache, and a large one shares each read of the weights.
    fn batch_bytes(&self, weight_bytes: u64) -> u64 {
        (weight_bytes / 8).max(4 << 20)
    }

    fn layer(&self, kernel: Kernel, _: &[usize]) -> Layer {
        match kernel {
            Kernel::Conv(FusedConv { spec, weight, bias, gate, residual, .. }) => {
                let conv = kernels::Conv::new(spec, &weight.data, &bias);
                layer(move |launch, inputs, output| {
                    let gate = (gate && !launch.bare).then(|| inputs[1]);
                    let residual = (residual && !launch.bare).then(|| inputs[inputs.len() - 1]);
                    let operands = Operands { input: inputs[0], gate, residual };
                    conv.run(
                        launch.geometry(),
                        operands,
                        launch.activation(spec.activation),
                        output,
                    );
                })
            }
            Kernel::Pool { kind, window } => layer(move |launch, inputs, output| {
                let pool = match kind {
                    PoolKind::Max => kernels::max_pool,
                    PoolKind::Mean => kernels::mean_pool,
                };
                pool(&window, launch.channels(), launch.geometry(), inputs[0], output);
            }),
            Kernel::MatMul => Arc::new(|launch| {
                let (launch, sizes) = launch.matrices();
                on_slices(&launch, |inputs, output| {
                    kernels::matmul(sizes, inputs[0], inputs[1], output)
                })
            }),
            Kernel::Mean { rows, width } => {
                layer(move |_, inputs, output| kernels::mean([rows, width], inputs[0], output))
            }
            Kernel::LayerNorm { weight, bias, epsilon } => layer(move |_, inputs, output| {
                kernels::layer_norm(&weight.data, &bias.data, epsilon, inputs[0], output);
            }),
            Kernel::Attention { spec, bias } => layer(move |_, inputs, output| {
                let bias = bias.as_ref().map(|bias| &bias.data[..]);
                spec.run([inputs[0], inputs[1], inputs[2]], bias, output);
            }),
        }
    }

    fn time(&self, work: &mut dyn FnMut()) -> LocalBoxFuture<'static, Option<Duration>> {
        let start = Instant::now();
        work();
        Box::pin(ready(Some(start.elapsed())))
    }

    fn splice(&self, launch: Launch) -> Batch {
        on_slices(&launch, |inputs, output| {
            let map = [launch.reference_width(), launch.channels()];
            kernels::splice(launch.geometry(), map, inputs[0], inputs[1], output);
        })
    }

    fn painter(&self, renderer: Arc<Renderer>) -> Painter {
        Box::new(move |probes, _, launch| {
            let (width, channels) = (renderer.input().picture.width as usize, launch.channels());
            on_slices(&launch, |_, output| {
                for (probe, tile) in probes.iter().zip(launch.geometry().target) {
                    let (image, columns) = (renderer.render(probe), tile.span(1));
                    let len = columns.len() * channels;
                    for y in tile.span(0) {
                        output[tile.pixel(y, columns.start) * channels..][..len].copy_from_slice(
                            &image[(y * width + columns.start) * channels..][..len],
                        );
                    }
                }
            })
        })
    }
}

fn layer(kernel: impl Fn(&Launch, &[&[f32]], &mut [f32]) + Send + Sync + 'static) -> Layer {
    Arc::new(move |launch| on_slices(&launch, |inputs, output| kernel(&launch, inputs, output)))
}

/// Hands the kernel its inputs' numbers, and zeros to write its result over.
fn on_slices(launch: &Launch, kernel: impl FnOnce(&[&[f32]], &mut [f32])) -> Batch {
    let contiguous = |input: &Batch| {
        let tensor = input.clone().try_into_primitive::<Flex>().expect("a tensor on the CPU");
        if tensor.is_contiguous() { tensor } else { tensor.to_contiguous() }
    };
    let tensors: Vec<FlexTensor> = launch.inputs.iter().map(contiguous).collect();
    let inputs: Vec<&[f32]> =
        tensors.iter().map(|tensor| tensor.as_slice().expect("contiguous f32")).collect();
    let mut output = Buffer::zeros(batch::len(&launch.dims));
    kernel(&inputs, &mut output);
    let (storage, used) = output.into_parts();
    let shape = [storage.len()];
    let tensor =
        FlexTensor::from_data(TensorData::new(storage, shape)).narrow(0, used.start, used.len());
    Tensor::from_primitive::<Flex>(tensor.reshape(launch.dims.into()))
}
