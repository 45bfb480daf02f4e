//! Multi-head attention with a running softmax, so that the scores are never stored.

use std::sync::Arc;

use cubecl::prelude::*;
use keyhole_kernels::Attention;
use keyhole_model::graph::Array as Weights;

use super::buffer::{Buffer, Context, cubes, lanes};
use crate::engine::backend::Layer;

/// A cube's units are queries of one head, so they all read the same key at the same time.
const UNITS: usize = 32;

pub fn layer(context: Context, spec: Attention, bias: Option<&Weights>) -> Layer {
    let Attention { tokens, heads, depth, scale } = spec;
    let bias = bias.map(|bias| context.upload(bias.data.to_vec()));
    let biased_heads = bias.as_ref().map_or(0, |bias| bias.len / (tokens * tokens));
    let lanes = lanes(depth);
    Arc::new(move |launch| {
        let [queries, keys, values] = [0, 1, 2].map(|input| Buffer::of(&launch.inputs[input]));
        // SAFETY: the kernel checks its head and its query, and reads that head's tokens.
        context.fill(launch.dims, |output| unsafe {
            let all_heads = output.len / (tokens * depth);
            attend::launch_unchecked(
                &context.client,
                cubes(all_heads * tokens.div_ceil(UNITS)),
                CubeDim::new_1d(UNITS as u32),
                lanes,
                queries.arg(lanes),
                keys.arg(lanes),
                values.arg(lanes),
                bias.as_ref().unwrap_or(&queries).arg(1),
                output.arg(lanes),
                SizesLaunch::new(tokens, heads, all_heads, biased_heads),
                scale,
                depth / lanes,
            );
        })
    })
}

#[derive(CubeLaunch, CubeType)]
struct Sizes {
    tokens: usize,
    heads: usize,
    /// Over every group of every image.
    all_heads: usize,
    /// After how many heads the bias repeats; zero if there is none.
    biased_heads: usize,
}

#[cube(launch_unchecked)]
fn attend<N: Size>(
    queries: &[Vector<f32, N>],
    keys: &[Vector<f32, N>],
    values: &[Vector<f32, N>],
    bias: &[f32],
    output: &mut [Vector<f32, N>],
    sizes: &Sizes,
    scale: f32,
    #[comptime] vectors: usize,
) {
    let cubes_per_head = sizes.tokens.div_ceil(UNITS);
    let head = CUBE_POS / cubes_per_head;
    let token = CUBE_POS % cubes_per_head * UNITS + UNIT_POS as usize;
    if head >= sizes.all_heads || token >= sizes.tokens {
        terminate!();
    }
    let stride = sizes.heads * vectors;
    let start = head / sizes.heads * sizes.tokens * stride + head % sizes.heads * vectors;
    let bias_start = (head % max(sizes.biased_heads, 1) * sizes.tokens + token) * sizes.tokens;

    let mut query = Array::<Vector<f32, N>>::new(vectors);
    let mut mixed = Array::<Vector<f32, N>>::new(vectors);
    #[unroll]
    for at in 0..vectors {
        query[at] = queries[start + token * stride + at] * Vector::new(scale);
        mixed[at] = Vector::new(0.0f32);
    }
    let mut peak = f32::new(-1e30f32);
    let mut total = 0.0f32;
    for key in 0..sizes.tokens {
        let mut products = Vector::<f32, N>::new(0.0f32);
        #[unroll]
        for at in 0..vectors {
            products = fma(query[at], keys[start + key * stride + at], products);
        }
        let mut score = products.vector_sum();
        if sizes.biased_heads != 0 {
            score += bias[bias_start + key];
        }
        if score > peak {
            let fade = (peak - score).exp();
            total *= fade;
            #[unroll]
            for at in 0..vectors {
                mixed[at] *= Vector::new(fade);
            }
            peak = score;
        }
        let weight = (score - peak).exp();
        total += weight;
        #[unroll]
        for at in 0..vectors {
            mixed[at] = fma(Vector::new(weight), values[start + key * stride + at], mixed[at]);
        }
    }
    #[unroll]
    for at in 0..vectors {
        output[start + token * stride + at] = mixed[at] / Vector::new(total);
    }
}
