//! Dense convolutions and linear layers, as a tiled matrix product whose left side is never stored.
//!
//! Rows are output pixels, columns are output channels, and the depth runs over taps and input
//! channels. A cube computes one block of the product. It passes a slab of the depth at a time
//! through shared memory, and fetches the next slab while it multiplies this one.

use cubecl::prelude::*;
use keyhole_kernels::{ConvSpec, Window};

use super::{
    BINDING_BYTES,
    activation::{Finish, finish},
    buffer::{Buffer, Context, cubes, lanes},
    tile::{Slide, Tile, Tiles, slides, tiles},
};
use crate::engine::{backend::Layer, plan::FusedConv};

type Quad = Vector<f32, Const<4>>;

/// A slab's depth, in quads. The largest block then fills WebGPU's least shared memory, 16 KiB.
const SLAB_QUADS: usize = 4;
const SLAB: usize = 4 * SLAB_QUADS;

/// How a cube divides its block: units down and across, and each unit's rows and quads of columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Block {
    down: usize,
    across: usize,
    rows: usize,
    quads: usize,
}

impl Block {
    const LARGE: Self = Self { down: 16, across: 16, rows: 8, quads: 2 };
    const TALL: Self = Self { down: 16, across: 8, rows: 8, quads: 2 };
    const NARROW: Self = Self { down: 16, across: 8, rows: 4, quads: 1 };
    const SMALL: Self = Self { down: 16, across: 8, rows: 1, quads: 1 };

    fn height(self) -> usize {
        self.down * self.rows
    }

    fn width_quads(self) -> usize {
        self.across * self.quads
    }

    fn units(self) -> usize {
        self.down * self.across
    }

    fn count(self, rows: usize, columns: usize) -> usize {
        rows.div_ceil(self.height()) * columns.div_ceil(4 * self.width_quads())
    }

    /// The largest block that wastes few columns, and leaves enough cubes to fill a large GPU.
    fn choose(rows: usize, columns: usize) -> Self {
        let suits = |block: &Self| {
            let padded = columns.next_multiple_of(4 * block.width_quads());
            4 * padded <= 5 * columns.next_multiple_of(32) && block.count(rows, columns) >= 128
        };
        [Self::LARGE, Self::TALL, Self::NARROW].into_iter().find(suits).unwrap_or(Self::SMALL)
    }
}

/// Weights that are bound together: some columns of every group.
struct Part {
    weights: Buffer,
    first_column: usize,
    columns: usize,
}

pub fn layer(context: Context, conv: &FusedConv) -> Layer {
    let (spec, gated, residual) = (conv.spec, conv.gate, conv.residual);
    let (group_inputs, group_outputs) = (spec.inputs / spec.groups, spec.outputs / spec.groups);
    let column_bytes = 4 * spec.groups * packed_rows(&spec);
    let part_columns = (BINDING_BYTES as usize / column_bytes / 4).max(1) * 4;
    let part = |first_column: usize| {
        let columns = part_columns.min(group_outputs - first_column);
        Part { weights: context.upload(pack(conv, first_column, columns)), first_column, columns }
    };
    let parts: Vec<Part> = (0..group_outputs).step_by(part_columns).map(part).collect();
    let point = Window { size: [1; 2], stride: [1; 2], dilation: [1; 2], before: [0; 2] };
    let (input_lanes, output_lanes) = (lanes(group_inputs), lanes(group_outputs));

    Box::new(move |launch| {
        let inputs: Vec<Buffer> = launch.inputs.iter().map(Buffer::of).collect();
        // An operand that is absent is never read, but something must be bound in its place.
        let (gate, last) = (&inputs[usize::from(gated)], &inputs[inputs.len() - 1]);
        context.fill(launch.dims, |output| {
            let rows = output.len / spec.outputs;
            let rows_per_gate = if gated { inputs[0].len / gate.len } else { 0 };
            for part in &parts {
                let block = Block::choose(rows, part.columns);
                let [down, across] = slides(&spec.window.unwrap_or(point));
                let (input, gate) = (inputs[0].arg(input_lanes), gate.arg(input_lanes));
                // SAFETY: the kernel checks rows and columns, and the weights are padded to whole slabs.
                unsafe {
                    convolve::launch_unchecked(
                        &context.client,
                        cubes(spec.groups * block.count(rows, part.columns)),
                        CubeDim::new_1d(block.units() as u32),
                        input_lanes,
                        output_lanes,
                        input,
                        gate,
                        part.weights.arg(4),
                        if residual { last } else { &part.weights }.arg(output_lanes),
                        output.arg(output_lanes),
                        tiles(&launch),
                        down,
                        across,
                        SizesLaunch::new(
                            rows,
                            spec.depth(),
                            spec.groups,
                            group_inputs,
                            group_outputs,
                            part.first_column,
                            part.columns,
                            rows_per_gate,
                        ),
                        finish(spec.activation, residual),
                        spec.window.is_some(),
                        block,
                    );
                }
            }
        })
    })
}

/// The bias, then the depth padded to whole slabs.
fn packed_rows(spec: &ConvSpec) -> usize {
    1 + spec.depth().next_multiple_of(SLAB)
}

/// One matrix per group, with its columns padded to whole quads.
fn pack(conv: &FusedConv, first_column: usize, columns: usize) -> Vec<f32> {
    let spec = &conv.spec;
    let (order, width) = (spec.weight_order(), columns.next_multiple_of(4));
    let mut packed = vec![0.0; spec.groups * packed_rows(spec) * width];
    for (group, matrix) in packed.chunks_exact_mut(packed_rows(spec) * width).enumerate() {
        let first = group * spec.outputs / spec.groups + first_column;
        matrix[..columns].copy_from_slice(&conv.bias[first..][..columns]);
        let weights = &conv.weight.data[first * order.len()..][..columns * order.len()];
        // A cache line of columns at a time, since this is a transposition.
        for (band, weights) in weights.chunks(16 * order.len()).enumerate() {
            for (row, &term) in matrix.chunks_exact_mut(width).skip(1).zip(&order) {
                for (to, weights) in row[16 * band..].iter_mut().zip(weights.chunks(order.len())) {
                    *to = weights[term];
                }
            }
        }
    }
    packed
}

#[derive(CubeLaunch, CubeType)]
struct Sizes {
    rows: usize,
    depth: usize,
    groups: usize,
    group_inputs: usize,
    group_outputs: usize,
    /// The columns of each group that this launch computes.
    first_column: usize,
    columns: usize,
    /// Zero if there is no gate.
    rows_per_gate: usize,
}

/// Where a row of the product finds its inputs: a tile, and its window's first tap there.
#[derive(CubeType, Clone, Copy)]
struct Origin {
    top: usize,
    left: usize,
    tile: Tile,
}

#[cube(launch_unchecked)]
fn convolve<I: Size, O: Size>(
    input: &[Vector<f32, I>],
    gate: &[Vector<f32, I>],
    weights: &[Quad],
    residual: &[Vector<f32, O>],
    output: &mut [Vector<f32, O>],
    tiles: &Tiles,
    down: &Slide,
    across: &Slide,
    sizes: &Sizes,
    finish: &Finish,
    #[comptime] windowed: bool,
    #[comptime] block: Block,
) {
    let input_lanes = I::value().comptime();
    let output_lanes = O::value().comptime();
    let units = comptime![block.units()];
    let height = comptime![block.height()];
    let width = comptime![block.width_quads()];
    let row_quads = sizes.columns.div_ceil(4);
    let slabs = sizes.depth.div_ceil(SLAB);
    let blocks_across = row_quads.div_ceil(width);
    let blocks = blocks_across * sizes.rows.div_ceil(height);
    let group = CUBE_POS / blocks;
    if group >= sizes.groups {
        terminate!();
    }
    let first_row = CUBE_POS % blocks / blocks_across * height;
    let first_quad = CUBE_POS % blocks_across * width;
    let unit = UNIT_POS as usize;
    let (unit_row, unit_quad) = (unit / block.across, unit % block.across);
    let matrix = group * (1 + slabs * SLAB) * row_quads;

    // Rows and columns past the end repeat the last, and are not written.
    let left_loads = comptime![(height * SLAB_QUADS).div_ceil(units)];
    let right_loads = comptime![SLAB * width / units];
    let mut origins = Sequence::<Origin>::new();
    let mut load_rows = Sequence::<usize>::new();
    #[unroll]
    for load in 0..left_loads {
        let row = min(first_row + (load * units + unit) / SLAB_QUADS, sizes.rows - 1);
        load_rows.push(row);
        if windowed {
            let image = tiles.image_of(row);
            let (source, target) = (tiles.source(image), tiles.target(image));
            let pixel = row - target.start;
            origins.push(Origin {
                top: down.first_tap(target.top + pixel / target.width, source.top),
                left: across.first_tap(target.left + pixel % target.width, source.left),
                tile: source,
            });
        }
    }
    let load_quad = min(first_quad + unit % width, row_quads - 1);

    let mut sums = Array::<Quad>::new(comptime![block.rows * block.quads]);
    #[unroll]
    for quad in 0..block.quads {
        let bias =
            weights[matrix + min(first_quad + quad * block.across + unit_quad, row_quads - 1)];
        #[unroll]
        for row in 0..block.rows {
            sums[row * block.quads + quad] = bias;
        }
    }

    let mut left = Shared::<[Quad]>::new_slice(comptime![left_loads * units]);
    let mut right = Shared::<[Quad]>::new_slice(comptime![right_loads * units]);
    let mut next_left = Array::<Quad>::new(left_loads);
    let mut next_right = Array::<Quad>::new(right_loads);
    let pixel_len = sizes.groups * sizes.group_inputs;

    for slab in 0..slabs + 1 {
        if slab < slabs {
            #[unroll]
            for piece in 0..4 / input_lanes {
                let term = slab * SLAB + unit % SLAB_QUADS * 4 + piece * input_lanes;
                let tap = term / sizes.group_inputs;
                let channel = group * sizes.group_inputs + term % sizes.group_inputs;
                #[unroll]
                for load in 0..left_loads {
                    let mut values = Vector::<f32, I>::new(0.0f32);
                    if windowed {
                        let origin = origins.index(load);
                        let row = origin.top + tap / across.size * down.dilation;
                        let column = origin.left + tap % across.size * across.dilation;
                        if term < sizes.depth && origin.tile.has(row, column) {
                            values = input[(origin.tile.pixel(row, column) * pixel_len + channel)
                                / input_lanes];
                        }
                    } else if term < sizes.depth {
                        let row = *load_rows.index(load);
                        values = input[(row * pixel_len + term) / input_lanes];
                        if sizes.rows_per_gate != 0 {
                            values *=
                                gate[(row / sizes.rows_per_gate * pixel_len + term) / input_lanes];
                        }
                    }
                    let mut quad = next_left[load];
                    #[unroll]
                    for lane in 0..input_lanes {
                        quad.insert(piece * input_lanes + lane, values.extract(lane));
                    }
                    next_left[load] = quad;
                }
            }
            #[unroll]
            for load in 0..right_loads {
                let term = slab * SLAB + (load * units + unit) / width;
                next_right[load] = weights[matrix + (1 + term) * row_quads + load_quad];
            }
        }
        if slab > 0 {
            for step in 0..SLAB_QUADS {
                let mut columns = Array::<Quad>::new(comptime![4 * block.quads]);
                #[unroll]
                for index in 0..comptime![4 * block.quads] {
                    let offset =
                        comptime![index / block.quads * width + index % block.quads * block.across];
                    columns[index] = right[step * comptime![4 * width] + unit_quad + offset];
                }
                #[unroll]
                for row in 0..block.rows {
                    let values = left
                        [unit_row * SLAB_QUADS + step + comptime![row * block.down * SLAB_QUADS]];
                    #[unroll]
                    for quad in 0..block.quads {
                        let mut sum = sums[row * block.quads + quad];
                        #[unroll]
                        for lane in 0..4usize {
                            sum = fma(
                                Quad::new(values.extract(lane)),
                                columns[lane * block.quads + quad],
                                sum,
                            );
                        }
                        sums[row * block.quads + quad] = sum;
                    }
                }
            }
        }
        sync_cube();
        #[unroll]
        for load in 0..left_loads {
            left[load * units + unit] = next_left[load];
        }
        #[unroll]
        for load in 0..right_loads {
            right[load * units + unit] = next_right[load];
        }
        sync_cube();
    }

    #[unroll]
    for index in 0..comptime![block.rows * block.quads] {
        let row = first_row + unit_row + comptime![index / block.quads * block.down];
        let sum = sums[index];
        #[unroll]
        for piece in 0..4 / output_lanes {
            let column = (first_quad + unit_quad + comptime![index % block.quads * block.across])
                * 4
                + piece * output_lanes;
            if row < sizes.rows && column < sizes.columns {
                let mut values = Vector::<f32, O>::empty();
                #[unroll]
                for lane in 0..output_lanes {
                    values.insert(lane, sum.extract(piece * output_lanes + lane));
                }
                let at = ((row * sizes.groups + group) * sizes.group_outputs
                    + sizes.first_column
                    + column)
                    / output_lanes;
                output[at] = finish.apply(values, residual, at);
            }
        }
    }
}
