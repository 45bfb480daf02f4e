//! The plain versions of the operations for which the fast path has kernels.

use burn::{
    backend::{
        TensorMetadata,
        ops::{ActivationOps, ConvOptions, FloatTensorOps, ModuleOps},
    },
    tensor::Device,
};
use keyhole_model::graph::{Array, Conv, Pool, PoolKind, Window};

use super::{Function, Tape, Traced, basic::pad, constant, of_many, of_one};
use crate::engine::batch::{self, Dims, RANK};

pub fn conv(conv: &Conv, device: &Device) -> Function<Tape> {
    let weight = last_axes(constant::<Tape>(&conv.weight, device), 4);
    let bias = conv.bias.as_ref().map(|bias| last_axes(constant::<Tape>(bias, device), 1));
    let (window, groups) = (conv.window, conv.groups);
    on_padded_images(window, 0.0, move |images| {
        let options = ConvOptions::new(window.stride, [0, 0], window.dilation, groups);
        Tape::conv2d(images, weight.clone(), bias.clone(), options)
    })
}

pub fn pool(Pool { kind, window }: Pool) -> Function<Tape> {
    let Window { size, stride, .. } = window;
    match kind {
        PoolKind::Max => on_padded_images(window, f32::MIN, move |images| {
            Tape::max_pool2d(images, size, stride, [0, 0], [1, 1], false)
        }),
        PoolKind::Mean => on_padded_images(window, 0.0, move |images| {
            Tape::avg_pool2d(images, size, stride, [0, 0], true, false)
        }),
    }
}

pub fn linear(weight: &Array, bias: Option<&Array>, device: &Device) -> Function<Tape> {
    let outputs = weight.shape[0];
    let weight = Tape::float_transpose(last_axes(constant::<Tape>(weight, device), 2));
    let bias = bias.map(|bias| constant::<Tape>(bias, device));
    of_one::<Tape>(move |x| {
        let mut shape = x.shape();
        shape[RANK - 1] = outputs;
        let product = Tape::float_matmul(last_axes(x, 2), weight.clone());
        bias.iter().cloned().fold(Tape::float_reshape(product, shape), Tape::float_add)
    })
}

pub fn layer_norm(weight: &Array, bias: &Array, epsilon: f32, device: &Device) -> Function<Tape> {
    let [weight, bias] = [weight, bias].map(|array| constant::<Tape>(array, device));
    let mean = |x| Tape::float_mean_dim(x, RANK - 1);
    of_one::<Tape>(move |x| {
        let centred = Tape::float_sub(x.clone(), mean(x));
        let variance = mean(Tape::float_mul(centred.clone(), centred.clone()));
        let deviation = Tape::float_sqrt(Tape::float_add_scalar(variance, epsilon.into()));
        let scaled = Tape::float_mul(Tape::float_div(centred, deviation), weight.clone());
        Tape::float_add(scaled, bias.clone())
    })
}

pub fn attention(
    (heads, scale): (usize, f32),
    bias: Option<&Array>,
    matmul: impl Fn(Traced, Traced) -> Traced + Send + Sync + 'static,
    device: &Device,
) -> Function<Tape> {
    let bias = bias.map(|bias| constant::<Tape>(bias, device));
    let swap_tokens_and_heads = |x| Tape::float_swap_dims(x, RANK - 3, RANK - 2);
    of_many::<Tape, 3>(move |inputs| {
        let dims: Dims = inputs[0].shape().dims();
        let [images, .., groups, tokens, width] = dims;
        let split = batch::dims(images, &[groups, tokens, heads, width / heads]);
        let [queries, keys, values] =
            inputs.map(|x| swap_tokens_and_heads(Tape::float_reshape(x, split.into())));
        let queries = Tape::float_mul_scalar(queries, scale.into());
        let scores = matmul(queries, Tape::float_transpose(keys));
        let scores = bias.iter().cloned().fold(scores, Tape::float_add);
        let mixed = matmul(Tape::softmax(scores, RANK - 1), values);
        Tape::float_reshape(swap_tokens_and_heads(mixed), dims.into())
    })
}

fn on_padded_images(
    window: Window,
    padding: f32,
    function: impl Fn(Traced) -> Traced + Send + Sync + 'static,
) -> Function<Tape> {
    let widths = [0, 1].map(|axis| [window.before[axis], window.after[axis]]);
    of_one::<Tape>(move |x| {
        let result = function(last_axes(pad::<Tape>(x, &widths, padding), 4));
        let [images, shape @ ..] = result.shape().dims::<4>();
        Tape::float_reshape(result, batch::dims(images, &shape).into())
    })
}

/// Keeps the last `rank − 1` axes, and merges all the others into the first.
fn last_axes(x: Traced, rank: usize) -> Traced {
    let dims: Dims = x.shape().dims();
    let (merged, kept) = dims.split_at(RANK + 1 - rank);
    Tape::float_reshape(x, [&[batch::len(merged)], kept].concat().into())
}
