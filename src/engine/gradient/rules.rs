//! Each step of a Plan under burn's autodiff. Products run on our kernels in both directions, as
//! operations that autodiff is taught here. It derives all the rest itself.

use std::{
    fmt,
    sync::{Arc, LazyLock},
};

use burn::backend::{Dispatch, TensorMetadata, ops::FloatTensorOps};
use burn_autodiff::{
    checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
    grads::Gradients,
    ops::{Backward, Ops, broadcast_shape},
};
use keyhole_kernels::{Activation, ConvSpec, Window};
use keyhole_model::graph::{Array, Binary, Op, PoolKind, Unary};

use super::adjoint::Adjoint;
use crate::engine::{
    Device,
    backend::{Layer, launch_whole},
    batch::{self, Batch, Dims, RANK},
    plain::{self, Function, Tape, Traced, of_many, of_one, untraced},
    plan::{FusedConv, Kernel, Work},
};

/// `layer` is the step's fast form, and `shapes` are those of its first input and its result.
pub fn rule(work: Work, layer: Layer, shapes: [Vec<usize>; 2], device: &Device) -> Function<Tape> {
    let kernel = match work {
        Work::Basic(op) => return plain::basic::<Tape>(op, shapes[1].clone(), device.burn()),
        Work::Kernel(kernel) => kernel,
    };
    match kernel {
        Kernel::Conv(FusedConv { spec, weight, gate, residual, activation, .. }) => {
            let convolve = convolution(spec, weight, layer, shapes, device);
            Box::new(move |mut inputs| {
                let residual = residual.then(|| inputs.pop()).flatten();
                let gate = gate.then(|| inputs.pop()).flatten();
                let x = convolve(gate.into_iter().fold(inputs.remove(0), Tape::float_mul));
                let x = residual.into_iter().fold(x, Tape::float_add);
                activation.into_iter().fold(x, |x, function| plain::unary::<Tape>(function, x))
            })
        }
        Kernel::Pool { kind: PoolKind::Mean, window } => {
            let (channels, activation) = (shapes[1][2], Activation::Identity);
            let (inputs, outputs, groups) = (channels, channels, channels);
            let spec = ConvSpec { inputs, outputs, groups, window: Some(window), activation };
            let weight = vec![1.0 / window.taps() as f32; channels * window.taps()];
            let weight = Array::new(&[weight.len()], weight);
            of_one::<Tape>(convolution(spec, weight, layer, shapes, device))
        }
        Kernel::Pool { kind: PoolKind::Max, window } => max_pool(&window, &shapes, device),
        Kernel::Mean { rows, .. } => of_one::<Tape>(move |x| {
            let (dims, input) = (batch::dims(x.shape()[0], &shapes[1]), x.shape().dims::<RANK>());
            let mean = launch_whole(&layer, vec![untraced(x.clone())], dims, false);
            taught([x], mean, move |_, gradient| (gradient / rows as f32).expand(input))
        }),
        Kernel::MatMul => of_many::<Tape, 2>(move |[a, b]| matmul(&layer, a, b)),
        Kernel::LayerNorm { weight, bias, epsilon } => {
            plain::layer_norm(&weight, &bias, epsilon, device.burn())
        }
        Kernel::Attention { spec, bias } => {
            let layer = device.backend().layer(Kernel::MatMul, &[]);
            let matmul = move |a, b| matmul(&layer, a, b);
            plain::attention((spec.heads, spec.scale), bias.as_ref(), matmul, device.burn())
        }
    }
}

/// Whether the step ends in a ReLU, which is where guided backpropagation acts.
pub fn ends_in_relu(work: &Work) -> bool {
    match work {
        Work::Kernel(Kernel::Conv(conv)) => conv.activation == Some(Unary::Relu),
        work => matches!(work, Work::Basic(Op::Unary(Unary::Relu))),
    }
}

/// The same value, through which only positive gradients pass back.
pub fn guide(x: Traced) -> Traced {
    taught([x.clone()], untraced(x), |_, gradient| burn::tensor::activation::relu(gradient))
}

/// Without what is fused into it. The adjoint's weights are packed only once a gradient gets here.
fn convolution(
    spec: ConvSpec,
    weight: Array,
    layer: Layer,
    shapes: [Vec<usize>; 2],
    device: &Device,
) -> impl Fn(Traced) -> Traced + use<> {
    let (shape, device) = (shapes[1].clone(), device.clone());
    let adjoint = Arc::new(LazyLock::new(move || Adjoint::new(spec, weight, &shapes, &device)));
    move |x| {
        let (dims, adjoint) = (batch::dims(x.shape()[0], &shape), adjoint.clone());
        let result = launch_whole(&layer, vec![untraced(x.clone())], dims, true);
        taught([x], result, move |_, gradient| adjoint.run(gradient))
    }
}

/// Across and then down, so that of equal numbers the first in reading order wins, as in PyTorch.
fn max_pool(window: &Window, [input, output]: &[Vec<usize>; 2], device: &Device) -> Function<Tape> {
    let taps = [1, 0].map(|axis| {
        let tap = |tap: usize| {
            // A tap in the padding reads the nearest pixel, which is in the window anyway.
            let at = |position: usize| {
                (position * window.stride[axis] + tap).saturating_sub(window.before[axis])
            };
            let indices = (0..output[axis]).map(|position| at(position).min(input[axis] - 1));
            plain::gather::<Tape>(RANK - 3 + axis, indices.collect(), device.burn())
        };
        (0..window.size[axis]).map(tap).collect::<Vec<_>>()
    });
    of_one::<Tape>(move |x| {
        taps.iter().fold(x, |x, taps| {
            let candidates = taps.iter().map(|tap| tap(vec![x.clone()]));
            let best = candidates.reduce(|a, b| plain::binary::<Tape>(Binary::Max, a, b));
            best.expect("a window has taps")
        })
    })
}

fn matmul(layer: &Layer, a: Traced, b: Traced) -> Traced {
    let layer = layer.clone();
    let multiply = move |a: Batch, b: Batch| {
        let mut dims: Dims = std::array::from_fn(|axis| a.dims()[axis].max(b.dims()[axis]));
        dims[RANK - 2..].copy_from_slice(&[a.dims()[RANK - 2], b.dims()[RANK - 1]]);
        launch_whole(&layer, vec![a, b], dims, false)
    };
    let factors = [a.clone(), b.clone()].map(untraced);
    let product = multiply(factors[0].clone(), factors[1].clone());
    taught([a, b], product, move |input, gradient| {
        let other = factors[1 - input].clone().transpose();
        let gradient =
            if input == 0 { multiply(gradient, other) } else { multiply(other, gradient) };
        let shape = factors[input].shape();
        Batch::from_dispatch(broadcast_shape::<Dispatch>(gradient.into_dispatch(), &shape))
    })
}

/// Records an operation. `back` turns the gradient by its result into that by the numbered input.
fn taught<const N: usize>(
    inputs: [Traced; N],
    result: Batch,
    back: impl Fn(usize, Batch) -> Batch + Send + 'static,
) -> Traced {
    let nodes = inputs.each_ref().map(Traced::node);
    Back(Box::new(back))
        .prepare::<NoCheckpointing>(nodes)
        .compute_bound()
        .stateless(result.into_dispatch())
}

struct Back(Box<dyn Fn(usize, Batch) -> Batch + Send>);

impl fmt::Debug for Back {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a kernel")
    }
}

impl<const N: usize> Backward<Dispatch, N> for Back {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient = Batch::from_dispatch(gradients.consume::<Dispatch>(&ops.node));
        for (input, parent) in ops.parents.into_iter().enumerate() {
            if let Some(parent) = parent {
                let gradient = self.0(input, gradient.clone()).into_dispatch();
                gradients.register::<Dispatch>(parent.id, gradient);
            }
        }
    }
}
