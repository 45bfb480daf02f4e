//! The operations that have no kernel of ours. The fast path uses these too.

use burn::tensor::{Device, Int, Tensor, TensorData, activation};
use keyhole_model::graph::{Binary, Op, Reduction, Unary};

use super::{Function, of_many, of_one};
use crate::engine::batch::{self, Batch, RANK};

/// `shape` is the result's, for one image.
pub fn basic(op: Op, shape: Vec<usize>, device: &Device) -> Function {
    let first_axis = RANK - shape.len();
    match op {
        Op::Constant(array) => {
            let constant = batch::constant(&array, device);
            of_many(move |[]| constant.clone())
        }
        Op::Unary(function) => of_one(move |x| unary(function, x)),
        Op::Binary(function) => of_many(move |[a, b]| binary(function, a, b)),
        Op::Reduce { kind, axes } => {
            of_one(move |x| axes.iter().fold(x, |x, axis| reduce(kind, x, first_axis + axis)))
        }
        Op::Softmax { axis } => of_one(move |x| activation::softmax(x, first_axis + axis)),
        Op::Reshape => of_one(move |x| {
            let images = x.dims()[0];
            x.reshape(batch::dims(images, &shape))
        }),
        Op::Permute { axes } => {
            let order: [usize; RANK] = std::array::from_fn(|axis| {
                axis.checked_sub(first_axis).map_or(axis, |own| first_axis + axes[own])
            });
            of_one(move |x| x.permute(order))
        }
        Op::Concat { axis } => Box::new(move |parts| concat(parts, first_axis + axis)),
        Op::Gather { axis, indices } => {
            let indices: Vec<i32> = indices.into_iter().map(|index| index as i32).collect();
            let count = indices.len();
            let indices = Tensor::<1, Int>::from_data(TensorData::new(indices, [count]), device);
            of_one(move |x| x.select(first_axis + axis, indices.clone()))
        }
        Op::Pad { widths, value } => of_one(move |x| pad(x, &widths, value)),
        Op::Input
        | Op::Conv(_)
        | Op::Linear { .. }
        | Op::Pool(_)
        | Op::MatMul
        | Op::LayerNorm { .. }
        | Op::Attention(_) => unreachable!("each path has its own version of this operation"),
    }
}

fn unary(function: Unary, x: Batch) -> Batch {
    match function {
        Unary::Relu => activation::relu(x),
        // A shader cannot spell infinity.
        Unary::Clamp { min, max } => x.clamp(min.max(f32::MIN), max.min(f32::MAX)),
        Unary::LeakyRelu { slope } => activation::leaky_relu(x, slope.into()),
        Unary::Sigmoid => activation::sigmoid(x),
        Unary::HardSigmoid => activation::hard_sigmoid(x, 1.0 / 6.0, 0.5),
        Unary::HardSwish => activation::hard_swish(x),
        Unary::Silu => activation::silu(x),
        Unary::Gelu => activation::gelu(x),
        Unary::GeluTanh => activation::gelu_approximate(x),
        Unary::Softplus => activation::softplus(x, 1.0),
        Unary::Tanh => x.tanh(),
        Unary::Erf => x.erf(),
        Unary::Exp => x.exp(),
        Unary::Log => x.log(),
        Unary::Sqrt => x.sqrt(),
        Unary::Abs => x.abs(),
        Unary::Power { exponent } => x.powf_scalar(exponent),
    }
}

fn binary(function: Binary, a: Batch, b: Batch) -> Batch {
    match function {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Max | Binary::Min => {
            let dims: [usize; RANK] =
                std::array::from_fn(|axis| a.dims()[axis].max(b.dims()[axis]));
            let (a, b) = (a.expand(dims), b.expand(dims));
            if function == Binary::Max { a.max_pair(b) } else { a.min_pair(b) }
        }
    }
}

fn reduce(kind: Reduction, x: Batch, axis: usize) -> Batch {
    match kind {
        Reduction::Mean => x.mean_dim(axis),
        Reduction::Sum => x.sum_dim(axis),
        Reduction::Max => x.max_dim(axis),
    }
}

/// A constant among the parts is repeated for each image.
fn concat(parts: Vec<Batch>, axis: usize) -> Batch {
    let images = parts.iter().map(|part| part.dims()[0]).max().unwrap_or(1);
    let parts = parts.into_iter().map(|part| {
        let mut dims = part.dims();
        dims[0] = images;
        part.expand(dims)
    });
    Tensor::cat(parts.collect(), axis)
}

/// `widths` are those of the last axes.
pub fn pad<const D: usize>(x: Tensor<D>, widths: &[[usize; 2]], value: f32) -> Tensor<D> {
    if widths.iter().all(|&width| width == [0, 0]) {
        return x;
    }
    let pairs: [(usize, usize); D] = std::array::from_fn(|axis| {
        (axis + widths.len()).checked_sub(D).map_or((0, 0), |own| widths[own].into())
    });
    x.pad(pairs, value.max(f32::MIN))
}
