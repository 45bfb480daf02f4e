//! The plain versions of the operations for which the fast path has kernels.

use burn::tensor::{
    Device, Tensor, activation, module,
    ops::{AvgPoolOptions, ConvOptions, MaxPoolOptions},
};
use keyhole_model::graph::{Array, Attention, Conv, Pool, PoolKind, Window};

use super::{Function, basic::pad, of_many, of_one};
use crate::engine::batch::{self, Batch, constant};

pub fn conv(conv: &Conv, device: &Device) -> Function {
    let weight: Tensor<4> = last_axes(constant(&conv.weight, device));
    let bias = conv.bias.as_ref().map(|bias| constant(bias, device).reshape([-1]));
    let (window, groups) = (conv.window, conv.groups);
    on_padded_images(window, 0.0, move |images| {
        let options = ConvOptions::new(window.stride, [0, 0], window.dilation, groups);
        module::conv2d(images, weight.clone(), bias.clone(), options)
    })
}

pub fn pool(Pool { kind, window }: Pool) -> Function {
    match kind {
        PoolKind::Max => on_padded_images(window, f32::MIN, move |images| {
            module::max_pool2d(images, MaxPoolOptions::new(window.size).with_stride(window.stride))
        }),
        PoolKind::Mean => on_padded_images(window, 0.0, move |images| {
            module::avg_pool2d(images, AvgPoolOptions::new(window.size).with_stride(window.stride))
        }),
    }
}

pub fn linear(weight: &Array, bias: Option<&Array>, device: &Device) -> Function {
    let weight = last_axes::<2>(constant(weight, device)).transpose();
    let bias = bias.map(|bias| constant(bias, device));
    of_one(move |x| {
        let mut dims = x.dims();
        dims[batch::RANK - 1] = weight.dims()[1];
        let product = last_axes::<2>(x).matmul(weight.clone()).reshape(dims);
        bias.iter().fold(product, |product, bias| product + bias.clone())
    })
}

pub fn layer_norm(weight: &Array, bias: &Array, epsilon: f32, device: &Device) -> Function {
    let (weight, bias) = (constant(weight, device), constant(bias, device));
    of_one(move |x| {
        let centred = x.clone() - x.mean_dim(batch::RANK - 1);
        let variance = centred.clone().square().mean_dim(batch::RANK - 1);
        centred / (variance + epsilon).sqrt() * weight.clone() + bias.clone()
    })
}

pub fn attention(attention: &Attention, device: &Device) -> Function {
    let (heads, scale) = (attention.heads, attention.scale);
    let bias = attention.bias.as_ref().map(|bias| last_axes::<5>(constant(bias, device)));
    of_many(move |inputs: [Batch; 3]| {
        let dims = inputs[0].dims();
        let [images, .., groups, tokens, width] = dims;
        let [queries, keys, values] = inputs
            .map(|x| x.reshape([images, groups, tokens, heads, width / heads]).swap_dims(2, 3));
        let scores = queries.matmul(keys.transpose()) * scale;
        let scores = bias.iter().fold(scores, |scores, bias| scores + bias.clone());
        activation::softmax(scores, 4).matmul(values).swap_dims(2, 3).reshape(dims)
    })
}

fn on_padded_images(
    window: Window,
    padding: f32,
    function: impl Fn(Tensor<4>) -> Tensor<4> + Send + Sync + 'static,
) -> Function {
    let widths = [0, 1].map(|axis| [window.before[axis], window.after[axis]]);
    of_one(move |x| {
        let result = function(pad(last_axes(x), &widths, padding));
        let [images, shape @ ..] = result.dims();
        result.reshape(batch::dims(images, &shape))
    })
}

/// Keeps the last `D − 1` axes, and merges all the others into the first.
fn last_axes<const D: usize>(x: Batch) -> Tensor<D> {
    x.flatten(0, batch::RANK - D)
}
