//! Windows that treat each channel on its own: depthwise convolutions and pools.

use std::sync::Arc;

use cubecl::prelude::*;
use keyhole_kernels::{Activation, Window};
use keyhole_model::graph::PoolKind;

use super::{
    activation::{Finish, finish},
    buffer::{Buffer, Context, lanes},
    tile::{Slide, Tiles, slides, spread},
};
use crate::engine::{backend::Layer, plan::FusedConv};

/// Neighbouring outputs that one unit computes, sharing each weight that it reads.
const RUN: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Fold {
    Weighted,
    Pool(PoolKind),
}

pub fn depthwise(context: Context, conv: &FusedConv) -> Layer {
    let weights = context.upload(conv.spec.depthwise_rows(&conv.weight.data, &conv.bias).collect());
    let window = conv.spec.window.expect("a grouped convolution has a window");
    layer(context, Fold::Weighted, window, Some(weights), conv.spec.activation)
}

pub fn pool(context: Context, kind: PoolKind, window: Window) -> Layer {
    layer(context, Fold::Pool(kind), window, None, Activation::Identity)
}

fn layer(
    context: Context,
    fold: Fold,
    window: Window,
    weights: Option<Buffer>,
    activation: Activation,
) -> Layer {
    Arc::new(move |launch| {
        let inputs: Vec<Buffer> = launch.inputs.iter().map(Buffer::of).collect();
        let lanes = lanes(launch.channels());
        let vectors = launch.channels() / lanes;
        let (count, dim, tiles) =
            spread(&launch, |[height, width]| height * width.div_ceil(RUN) * vectors);
        let [down, across] = slides(&window);
        // SAFETY: the kernel checks each tap against the source tile, and each output against the target.
        context.fill(launch.dims, |output| unsafe {
            sweep::launch_unchecked(
                &context.client,
                count,
                dim,
                lanes,
                inputs[0].arg(lanes),
                weights.as_ref().unwrap_or(&inputs[0]).arg(lanes),
                inputs[inputs.len() - 1].arg(lanes),
                output.arg(lanes),
                tiles,
                down,
                across,
                vectors,
                finish(launch.activation(activation), inputs.len() > 1),
                fold,
            );
        })
    })
}

#[cube(launch_unchecked)]
fn sweep<N: Size>(
    input: &[Vector<f32, N>],
    weights: &[Vector<f32, N>],
    residual: &[Vector<f32, N>],
    output: &mut [Vector<f32, N>],
    tiles: &Tiles,
    down: &Slide,
    across: &Slide,
    vectors: usize,
    finish: &Finish,
    #[comptime] fold: Fold,
) {
    let (image, unit) = tiles.unit();
    let (source, target) = (tiles.source(image), tiles.target(image));
    let runs = target.width.div_ceil(RUN);
    let channel = unit % vectors;
    let (y, x) = (unit / vectors / runs, unit / vectors % runs * RUN);
    if y >= target.height {
        terminate!();
    }
    let top = down.first_tap(target.top + y, source.top);
    let left = across.first_tap(target.left + x, source.left);

    let start = match fold {
        Fold::Weighted => weights[channel],
        Fold::Pool(kind) => {
            Vector::new(comptime![if kind == PoolKind::Max { f32::MIN } else { 0.0 }])
        }
    };
    let mut totals = Array::<Vector<f32, N>>::new(RUN);
    #[unroll]
    for pixel in 0..RUN {
        totals[pixel] = start;
    }
    for tap_y in 0..down.size {
        let row = top + tap_y * down.dilation;
        if row < source.height {
            for tap_x in 0..across.size {
                let weight = match fold {
                    Fold::Weighted => {
                        weights[(1 + tap_y * across.size + tap_x) * vectors + channel]
                    }
                    Fold::Pool(_) => Vector::new(1.0f32 / f32::cast_from(down.size * across.size)),
                };
                #[unroll]
                for pixel in 0..RUN {
                    let column = left + pixel * across.stride + tap_x * across.dilation;
                    if column < source.width {
                        let value = input[source.pixel(row, column) * vectors + channel];
                        if comptime![fold == Fold::Pool(PoolKind::Max)] {
                            totals[pixel] = max(totals[pixel], value);
                        } else {
                            totals[pixel] = fma(value, weight, totals[pixel]);
                        }
                    }
                }
            }
        }
    }
    #[unroll]
    for pixel in 0..RUN {
        if x + pixel < target.width {
            let at = target.pixel(y, x + pixel) * vectors + channel;
            output[at] = finish.apply(totals[pixel], residual, at);
        }
    }
}
