//! The tiled matrix product.
//!
//! A cube computes one block of the product. It passes a slab of the depth at a time through shared
//! memory, and fetches the next slab while it multiplies this one.

use cubecl::prelude::*;

use super::left::{Left, Row};
use crate::engine::gpu::activation::Finish;

pub type Quad = Vector<f32, Const<4>>;

/// A slab's depth, in quads.
const SLAB_QUADS: usize = 4;
pub const SLAB: usize = 4 * SLAB_QUADS;
/// A cube's units, down and across its block.
pub const DOWN: usize = 16;
pub const ACROSS: usize = 8;
pub const UNITS: usize = DOWN * ACROSS;

/// Each unit's share of the block: its rows, and its quads of columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block {
    pub rows: usize,
    pub quads: usize,
}

#[derive(CubeLaunch, CubeType)]
pub struct Sizes {
    pub rows: usize,
    /// Like `group_inputs`, in vectors of the input.
    pub depth: usize,
    pub groups: usize,
    pub group_inputs: usize,
    pub group_outputs: usize,
    /// The columns of each group that this launch computes.
    pub first_column: usize,
    pub columns: usize,
    pub rows_per_gate: usize,
}

#[cube(launch_unchecked)]
pub fn multiply<I: Size, O: Size>(
    left: &Left<I>,
    weights: &[Quad],
    residual: &[Vector<f32, O>],
    output: &mut [Vector<f32, O>],
    sizes: &Sizes,
    finish: &Finish,
    #[comptime] block: Block,
) {
    let height = comptime![DOWN * block.rows];
    let width = comptime![ACROSS * block.quads];
    let row_quads = sizes.columns.div_ceil(4);
    let slabs = (sizes.depth * I::value()).div_ceil(SLAB);
    let blocks_across = row_quads.div_ceil(width);
    let blocks = blocks_across * sizes.rows.div_ceil(height);
    // Spare cubes repeat the last, and rows and columns past the end repeat the last unwritten.
    let cube = min(CUBE_POS, sizes.groups * blocks - 1);
    let group = cube / blocks;
    let first_row = cube % blocks / blocks_across * height;
    let first_quad = cube % blocks_across * width;
    let unit = UNIT_POS as usize;
    let (unit_row, unit_quad) = (unit / ACROSS, unit % ACROSS);
    let matrix = group * (1 + slabs * SLAB) * row_quads;

    let mut sums = Array::<Quad>::new(comptime![block.rows * block.quads]);
    #[unroll]
    for index in 0..comptime![block.rows * block.quads] {
        let quad = first_quad + unit_quad + comptime![index % block.quads * ACROSS];
        sums[index] = weights[matrix + min(quad, row_quads - 1)];
    }

    // Each unit fetches a few quads of each side of a slab.
    let left_loads = comptime![height * SLAB_QUADS / UNITS];
    let right_loads = comptime![SLAB * width / UNITS];
    let right_start =
        matrix + (1 + unit / width) * row_quads + min(first_quad + unit % width, row_quads - 1);
    let mut rows = Sequence::<Row>::new();
    let mut next_left = Array::<Quad>::new(left_loads);
    let mut next_right = Array::<Quad>::new(right_loads);
    #[unroll]
    for load in 0..left_loads {
        rows.push(left.row(min(first_row + (load * UNITS + unit) / SLAB_QUADS, sizes.rows - 1)));
        next_left[load] = left.quad(sizes, rows.index(load), group, unit % SLAB_QUADS);
    }
    #[unroll]
    for load in 0..right_loads {
        next_right[load] = weights[right_start + comptime![load * UNITS / width] * row_quads];
    }

    let mut left_slab = Shared::<[Quad]>::new_slice(comptime![left_loads * UNITS]);
    let mut right_slab = Shared::<[Quad]>::new_slice(comptime![right_loads * UNITS]);
    for slab in 0..slabs {
        let next = min(slab + 1, slabs - 1);
        #[unroll]
        for load in 0..left_loads {
            left_slab[load * UNITS + unit] = next_left[load];
        }
        #[unroll]
        for load in 0..right_loads {
            right_slab[load * UNITS + unit] = next_right[load];
        }
        sync_cube();
        #[unroll]
        for load in 0..left_loads {
            next_left[load] =
                left.quad(sizes, rows.index(load), group, next * SLAB_QUADS + unit % SLAB_QUADS);
        }
        #[unroll]
        for load in 0..right_loads {
            next_right[load] =
                weights[right_start + (next * SLAB + comptime![load * UNITS / width]) * row_quads];
        }
        accumulate(&left_slab, &right_slab, &mut sums, block);
        sync_cube();
    }

    let lanes = O::value().comptime();
    #[unroll]
    for index in 0..comptime![block.rows * block.quads] {
        let row = first_row + unit_row + comptime![index / block.quads * DOWN];
        let quad = first_quad + unit_quad + comptime![index % block.quads * ACROSS];
        let sum = sums[index];
        #[unroll]
        for piece in 0..4 / lanes {
            let column = 4 * quad + piece * lanes;
            if row < sizes.rows && column < sizes.columns {
                let mut values = Vector::<f32, O>::empty();
                #[unroll]
                for lane in 0..lanes {
                    values.insert(lane, sum.extract(piece * lanes + lane));
                }
                let at = ((row * sizes.groups + group) * sizes.group_outputs
                    + sizes.first_column
                    + column)
                    / lanes;
                output[at] = finish.apply(values, residual, at);
            }
        }
    }
}

/// Adds this unit's share of one slab's product to its sums. On an H100, unrolling this and keeping
/// the loop free of branches gained 8 to 12%, and cost half a second more to compile a model's shaders.
#[cube]
fn accumulate(left: &[Quad], right: &[Quad], sums: &mut Array<Quad>, #[comptime] block: Block) {
    let (unit_row, unit_quad) = (UNIT_POS as usize / ACROSS, UNIT_POS as usize % ACROSS);
    #[unroll]
    for step in 0..SLAB_QUADS {
        let mut columns = Sequence::<Quad>::new();
        #[unroll]
        for index in 0..comptime![4 * block.quads] {
            columns.push(right[unit_quad + comptime![(4 * step * block.quads + index) * ACROSS]]);
        }
        #[unroll]
        for row in 0..block.rows {
            let values = left[unit_row * SLAB_QUADS + comptime![row * DOWN * SLAB_QUADS + step]];
            let (a, b) = (Quad::new(values.extract(0usize)), Quad::new(values.extract(1usize)));
            let (c, d) = (Quad::new(values.extract(2usize)), Quad::new(values.extract(3usize)));
            #[unroll]
            for quad in 0..block.quads {
                let at = comptime![row * block.quads + quad];
                let sum = fma(a, *columns.index(quad), sums[at]);
                let sum = fma(b, *columns.index(comptime![block.quads + quad]), sum);
                let sum = fma(c, *columns.index(comptime![2 * block.quads + quad]), sum);
                sums[at] = fma(d, *columns.index(comptime![3 * block.quads + quad]), sum);
            }
        }
    }
}
