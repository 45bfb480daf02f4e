//! Carries a gradient back through a convolution, with another convolution.
//!
//! With a stride, neighbouring input pixels meet different taps. Each of those *phases* gets output
//! channels of its own, which are then interleaved, so that no zeros are multiplied in between.

use keyhole_kernels::{Activation, ConvSpec, Window};
use keyhole_model::graph::Array;

use crate::engine::{
    Device,
    backend::{Layer, launch_whole},
    batch::{self, Batch, RANK},
    plan::{FusedConv, Kernel},
};

pub struct Adjoint {
    layer: Layer,
    /// The shapes of the convolution's input, and of what `layer` gives.
    input: Vec<usize>,
    phased: Vec<usize>,
    strides: [usize; 2],
    /// Channels are grouped by position, so each phase of a grouped convolution reads its own copy.
    copies: usize,
}

/// How the gradient slides back along one axis.
struct Axis {
    stride: usize,
    size: usize,
    dilation: usize,
    before: usize,
    /// For each of the convolution's taps, the phase that it reaches and the tap that it becomes.
    taps: Vec<[usize; 2]>,
}

impl Axis {
    fn new(window: &Window, axis: usize, [inputs, outputs]: [usize; 2]) -> Self {
        // A window that has one position may as well stride over the whole input.
        let stride = if outputs == 1 { inputs } else { window.stride[axis] } as isize;
        let dilation = if stride == 1 { window.dilation[axis] } else { 1 };
        // Tap `t` of output `o` reads input `o·stride + reach(t)`.
        let reach = |tap| (tap * window.dilation[axis]) as isize - window.before[axis] as isize;
        let offset = |tap| -reach(tap).div_euclid(stride);
        let mut first = offset(window.size[axis] - 1);
        while first > 0 {
            first -= dilation as isize;
        }
        let tap = |tap| {
            [reach(tap).rem_euclid(stride) as usize, (offset(tap) - first) as usize / dilation]
        };
        let taps: Vec<_> = (0..window.size[axis]).map(tap).collect();
        let (size, before) = (taps[0][1] + 1, first.unsigned_abs());
        Self { stride: stride as usize, size, dilation, before, taps }
    }
}

impl Adjoint {
    /// `shapes` are those of the convolution's input and result.
    pub fn new(spec: ConvSpec, weight: Array, shapes: &[Vec<usize>; 2], device: &Device) -> Self {
        let axes = [0, 1].map(|axis| match &spec.window {
            Some(window) => Axis::new(window, axis, [shapes[0][axis], shapes[1][axis]]),
            None => Axis { stride: 1, size: 1, dilation: 1, before: 0, taps: vec![[0, 0]] },
        });
        let each = |field: fn(&Axis) -> usize| axes.each_ref().map(field);
        let (strides, size) = (each(|axis| axis.stride), each(|axis| axis.size));
        let (dilation, before) = (each(|axis| axis.dilation), each(|axis| axis.before));
        let phases = strides[0] * strides[1];
        let copies = if spec.groups > 1 { phases } else { 1 };

        let mut phased = shapes[0].clone();
        if spec.window.is_some() {
            phased =
                vec![phased[0].div_ceil(strides[0]), phased[1].div_ceil(strides[1]), phased[2]];
            phased[2] *= phases;
        }
        let is_pointwise = spec.window.is_none()
            || (spec.groups, size, before) == (1, [1; 2], [0; 2]) && phased[..2] == shapes[1][..2];
        let adjoint = ConvSpec {
            inputs: copies * spec.outputs,
            outputs: phases * spec.inputs,
            groups: copies * spec.groups,
            window: (!is_pointwise).then_some(Window { size, stride: [1; 2], dilation, before }),
            activation: Activation::Identity,
        };
        let shape = [adjoint.outputs, spec.outputs / spec.groups, size[0], size[1]];
        let weight = Array::new(&shape, transpose(spec, weight, &axes));
        let conv = FusedConv::bare(adjoint, weight, None);
        let layer = device.backend().layer(Kernel::Conv(conv), &phased);
        Self { layer, input: shapes[0].clone(), phased, strides, copies }
    }

    /// From the gradient by the convolution's result, the gradient by its input.
    pub fn run(&self, mut gradient: Batch) -> Batch {
        let images = gradient.dims()[0];
        if self.copies > 1 {
            gradient = Batch::cat(vec![gradient; self.copies], RANK - 1);
        }
        let dims = batch::dims(images, &self.phased);
        let phased = launch_whole(&self.layer, vec![gradient], dims, false);
        if self.strides == [1; 2] {
            return phased;
        }
        let ([down, across], [rows, columns]) = (self.strides, [self.phased[0], self.phased[1]]);
        let run = across * self.input[2];
        phased
            .reshape(batch::dims(images, &[rows, columns, down, run]))
            .swap_dims(RANK - 3, RANK - 2)
            .reshape(batch::dims(images, &[rows * down, columns * across, self.input[2]]))
            .narrow(RANK - 3, 0, self.input[0])
            .narrow(RANK - 2, 0, self.input[1])
    }
}

/// The adjoint's weights, in PyTorch's order. Its outputs are each phase's input channels in turn.
/// It takes the old weights, so that their memory is free for packing the new.
fn transpose(spec: ConvSpec, weight: Array, [down, across]: &[Axis; 2]) -> Vec<f32> {
    let [inputs, outputs] = [spec.inputs, spec.outputs].map(|channels| channels / spec.groups);
    let taps = down.size * across.size;
    let phase_len = spec.inputs * outputs * taps;
    let place = |[row_phase, row]: [usize; 2], [column_phase, column]: [usize; 2]| {
        (row_phase * across.stride + column_phase) * phase_len + row * across.size + column
    };
    let places: Vec<usize> = (down.taps.iter())
        .flat_map(|&row| across.taps.iter().map(move |&column| place(row, column)))
        .collect();

    // A few outputs at a time, so that both the reads and the writes stay in the cache.
    const BLOCK: usize = 16;
    let mut transposed = vec![0.0; down.stride * across.stride * phase_len];
    for first in (0..spec.outputs).step_by(BLOCK) {
        for input in 0..inputs {
            for output in first..spec.outputs.min(first + BLOCK) {
                let channel = output / outputs * inputs + input;
                let to = &mut transposed[(channel * outputs + output % outputs) * taps..];
                let from = &weight.data[(output * inputs + input) * places.len()..];
                places.iter().zip(from).for_each(|(&place, &value)| to[place] = value);
            }
        }
    }
    transposed
}
