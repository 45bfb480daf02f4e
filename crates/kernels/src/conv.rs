//! A convolution or linear layer with its bias, gate, residual and activation, in one pass.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::{
    Activation, Buffer, Geometry, Tile, Window,
    channelwise::depthwise,
    gemm::{Panels, ROWS, Rows, RowsMut},
    vector::{copy, update},
    winograd,
};

/// What a convolution computes, its weights aside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ConvSpec {
    pub inputs: usize,
    pub outputs: usize,
    pub groups: usize,
    /// `None` for a linear layer or an ungrouped 1×1 convolution, whose pixels are just rows.
    pub window: Option<Window>,
    pub activation: Activation,
}

impl ConvSpec {
    pub fn taps(&self) -> usize {
        self.window.map_or(1, |window| window.taps())
    }

    /// How many products each output sums.
    pub fn depth(&self) -> usize {
        self.taps() * self.inputs / self.groups
    }

    /// Whether each channel is convolved on its own.
    pub fn is_depthwise(&self) -> bool {
        self.groups > 1 && self.groups == self.inputs && self.groups == self.outputs
    }

    /// Whether it is the kind that Winograd's method speeds up.
    pub fn is_plain_3x3(&self) -> bool {
        let plain = |window: Window| {
            (window.size, window.stride, window.dilation) == ([3; 2], [1; 2], [1; 2])
        };
        self.groups == 1 && self.window.is_some_and(plain)
    }

    /// Kernels sum tap by tap, and within a tap channel by channel. For each term of that sum, this
    /// is its place among one output's weights in PyTorch's order, which is channel by channel.
    pub fn weight_order(&self) -> Vec<usize> {
        let (taps, channels) = (self.taps(), self.inputs / self.groups);
        (0..self.depth()).map(|term| term % channels * taps + term / channels).collect()
    }

    /// A depthwise convolution's bias and then each of its taps, as rows of channels.
    pub fn depthwise_rows<'a>(
        &self,
        weight: &'a [f32],
        bias: &'a [f32],
    ) -> impl Iterator<Item = f32> + 'a {
        let taps = self.taps();
        bias.iter()
            .chain((0..taps).flat_map(move |tap| weight[tap..].iter().step_by(taps)))
            .copied()
    }
}

/// The values that a convolution reads.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub input: &'a [f32],
    /// Per image, a factor for each input channel. Only without a window.
    pub gate: Option<&'a [f32]>,
    /// Added before the activation.
    pub residual: Option<&'a [f32]>,
}

/// A convolution whose weights are packed for this processor.
pub struct Conv {
    spec: ConvSpec,
    weights: Weights,
}

enum Weights {
    Depthwise(Buffer),
    /// One matrix per group.
    Dense(Vec<Panels>),
}

impl Conv {
    /// `weight` is `[outputs, inputs / groups, height, width]`.
    pub fn new(spec: ConvSpec, weight: &[f32], bias: &[f32]) -> Self {
        let (order, depth) = (spec.weight_order(), spec.depth());
        let weights = if spec.is_depthwise() {
            let mut rows = Buffer::zeros(bias.len() + weight.len());
            rows.iter_mut()
                .zip(spec.depthwise_rows(weight, bias))
                .for_each(|(to, value)| *to = value);
            Weights::Depthwise(rows)
        } else {
            let columns = spec.outputs / spec.groups;
            let groups = weight.chunks_exact(columns * depth).zip(bias.chunks_exact(columns));
            let pack = |(weight, bias): (&[f32], &[f32])| {
                let value = |term: usize, column: usize| weight[column * depth + order[term]];
                dispatch!(Level::new(), simd => Panels::new(simd, [depth, columns], value, |at| bias[at]))
            };
            Weights::Dense(groups.map(pack).collect())
        };
        Self { spec, weights }
    }

    /// `geometry` is read only if the convolution has a window.
    pub fn run(
        &self,
        geometry: Geometry,
        operands: Operands,
        activation: Activation,
        output: &mut [f32],
    ) {
        let spec = &ConvSpec { activation, ..self.spec };
        dispatch!(Level::new(), simd => match &self.weights {
            Weights::Depthwise(rows) => depthwise(simd, spec, rows, geometry, operands, output),
            Weights::Dense(groups) if winograd::pays(spec, geometry) => {
                winograd::convolve(simd, spec, &groups[0], geometry, operands, output);
            }
            Weights::Dense(groups) => dense(simd, spec, groups, geometry, operands, output),
        });
    }
}

/// Multiplies a block of output pixels at a time, so that it is finished while still in the cache.
#[inline(always)]
fn dense<S: Simd>(
    simd: S,
    spec: &ConvSpec,
    groups: &[Panels],
    geometry: Geometry,
    Operands { input, gate, residual }: Operands,
    output: &mut [f32],
) {
    let (depth, outputs) = (spec.depth(), spec.outputs);
    let block_rows = block_rows(spec).min(output.len() / outputs);
    let gathers = spec.window.is_some() || gate.is_some();
    let mut gathered = Buffer::zeros(if gathers { block_rows * depth } else { 0 });
    let mut pixels = geometry.outputs();
    let mut block_pixels = Vec::new();

    for (index, block) in output.chunks_mut(block_rows * outputs).enumerate() {
        let (first, rows) = (index * block_rows, block.len() / outputs);
        block_pixels.clear();
        block_pixels.extend(pixels.by_ref().take(rows));
        for (group, panels) in groups.iter().enumerate() {
            if let Some(window) = &spec.window {
                let channels = [spec.inputs, spec.inputs / spec.groups];
                let input = &input[group * channels[1]..];
                for (&pixel, row) in block_pixels.iter().zip(gathered.chunks_exact_mut(depth)) {
                    gather_taps(simd, window, channels, pixel, input, row);
                }
            } else if let Some(gate) = gate {
                let rows_per_image = input.len() / gate.len();
                for (at, row) in (first..first + rows).zip(gathered.chunks_exact_mut(depth)) {
                    let (input, gate) =
                        (&input[at * depth..], &gate[at / rows_per_image * depth..]);
                    update!(simd, row, |_old, x in input, factor in gate| x * factor);
                }
            }
            let data = if gathers { &gathered } else { &input[first * depth..] };
            let columns = &mut block[group * (outputs / spec.groups)..];
            let output = RowsMut { data: columns, stride: outputs };
            panels.multiply(simd, rows, Rows { data, stride: depth }, output);
        }
        spec.activation.finish(simd, block, residual.map(|values| &values[first * outputs..]));
    }
}

/// Small weights stay in the cache, so the block should fit the first level. Large ones are read
/// again for each block, so it should be as large as the second level allows.
fn block_rows(spec: &ConvSpec) -> usize {
    const SMALL_WEIGHTS_LEN: usize = 64 << 10;
    let small = spec.depth() * spec.outputs <= SMALL_WEIGHTS_LEN;
    let rows = match small {
        true => (6 << 10) / (spec.depth() + spec.outputs),
        false => ((96 << 10) / spec.depth()).clamp(50, 200),
    };
    rows.max(2 * ROWS).next_multiple_of(ROWS)
}

/// Lays the window at one output pixel out as a row: `taken` of the `stride` channels per tap.
#[inline(always)]
fn gather_taps<S: Simd>(
    simd: S,
    window: &Window,
    [stride, taken]: [usize; 2],
    (source, y, x): (&Tile, usize, usize),
    input: &[f32],
    row: &mut [f32],
) {
    let ((rows, top), (columns, left)) = (window.clip(0, y, source), window.clip(1, x, source));
    if rows.len() * columns.len() < window.taps() {
        row.fill(0.0);
    }
    // Neighbouring taps are usually neighbours in memory, and then they go in one copy.
    let run = if window.dilation[1] == 1 && stride == taken { columns.len() } else { 1 };
    for (step, tap_y) in rows.enumerate() {
        let mut pixel = source.pixel(top + step * window.dilation[0], left);
        let mut tap_x = columns.start;
        while tap_x < columns.end {
            let to = &mut row[(tap_y * window.size[1] + tap_x) * taken..][..run * taken];
            copy(simd, &input[pixel * stride..], to);
            pixel += window.dilation[1];
            tap_x += run;
        }
    }
}
