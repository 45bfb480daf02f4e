//! A convolution as a tiled matrix product whose left side is never stored.
//!
//! Rows are output pixels, columns are output channels, and the depth runs over taps and input
//! channels. A cube computes one block of the product. It passes a slab of the depth at a time
//! through shared memory, and fetches the next slab while it multiplies this one. The fetch has no
//! branches, so that its loads are all in flight at once: with branches an H100 ran at half speed.

use cubecl::prelude::*;
use keyhole_kernels::ConvSpec;

use crate::engine::{
    backend::Launch,
    gpu::{
        activation::{Finish, finish},
        buffer::{Buffer, Context, cubes, lanes},
        tile::{Slide, Tile, Tiles, slides, tiles},
    },
};

type Quad = Vector<f32, Const<4>>;

/// A slab's depth, in quads.
const SLAB_QUADS: usize = 4;
const SLAB: usize = 4 * SLAB_QUADS;
/// A cube's units, down and across its block.
const DOWN: usize = 16;
const ACROSS: usize = 8;
const UNITS: usize = DOWN * ACROSS;

/// Each unit's share of the block: its rows, and its quads of columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Block {
    rows: usize,
    quads: usize,
}

impl Block {
    /// Of eight shapes tried on an H100, the best or nearly so on wide layers, at 42 TFLOP/s.
    const WIDE: Self = Self { rows: 8, quads: 2 };
    /// The best there on 160 columns: 27 TFLOP/s against 16.
    const NARROW: Self = Self { rows: 8, quads: 1 };
    const SMALL: Self = Self { rows: 2, quads: 1 };

    fn count(self, rows: usize, columns: usize) -> usize {
        rows.div_ceil(DOWN * self.rows) * columns.div_ceil(4 * ACROSS * self.quads)
    }

    /// A large block, if that leaves enough cubes to fill a large GPU. Every other choice is another
    /// shader to compile, so a layer has only one large block, and a first layer no small one.
    fn choose(spec: &ConvSpec, rows: usize, columns: usize) -> Self {
        let wide_columns = columns.next_multiple_of(4 * ACROSS * Self::WIDE.quads);
        let wastes_little = 8 * wide_columns <= 9 * columns.next_multiple_of(4 * ACROSS);
        let large = if wastes_little { Self::WIDE } else { Self::NARROW };
        let fills = 2 * rows > DOWN * large.rows && spec.groups * large.count(rows, columns) >= 128;
        if fills || spec.inputs <= 3 { large } else { Self::SMALL }
    }
}

/// Some columns of each group's weights. A group has [`packed_rows`] rows, padded to whole quads.
pub struct Matrix {
    pub weights: Buffer,
    pub first_column: usize,
    pub columns: usize,
}

/// The bias, then the depth padded with zeros to whole slabs.
pub fn packed_rows(spec: &ConvSpec) -> usize {
    1 + spec.depth().next_multiple_of(SLAB)
}

pub struct Product<'a> {
    pub spec: &'a ConvSpec,
    pub input: &'a Buffer,
    pub gate: Option<&'a Buffer>,
    pub residual: Option<&'a Buffer>,
}

impl Product<'_> {
    /// Fills the matrix's columns of `output`. `launch` gives the tiles, if there is a window.
    pub fn queue(&self, context: &Context, launch: &Launch, matrix: &Matrix, output: &Buffer) {
        let Self { spec, input, gate, residual } = *self;
        let [inputs, outputs] = [spec.inputs, spec.outputs].map(|channels| channels / spec.groups);
        let (input_lanes, output_lanes) = (lanes(inputs), lanes(outputs));
        let rows = output.len / spec.outputs;
        let block = Block::choose(spec, rows, matrix.columns);
        let windows = spec.window.map(|window| {
            let [down, across] = slides(&window);
            WindowsLaunch::new(tiles(launch), down, across)
        });
        let sizes = SizesLaunch::new(
            rows,
            spec.depth() / input_lanes,
            spec.groups,
            inputs / input_lanes,
            outputs,
            matrix.first_column,
            matrix.columns,
            gate.map_or(1, |gate| input.len / gate.len),
        );
        // SAFETY: the kernel keeps to the rows, the columns and the depth that `sizes` gives.
        unsafe {
            multiply::launch_unchecked(
                &context.client,
                cubes(spec.groups * block.count(rows, matrix.columns)),
                CubeDim::new_1d(UNITS as u32),
                input_lanes,
                output_lanes,
                LeftLaunch::new(
                    input.arg(input_lanes),
                    gate.map(|gate| gate.arg(input_lanes)).into(),
                    windows.into(),
                ),
                matrix.weights.arg(4),
                // Without a residual this is never read, but one shader serves both cases.
                residual.unwrap_or(input).arg(output_lanes),
                output.arg(output_lanes),
                sizes,
                finish(spec.activation, residual.is_some()),
                block,
            );
        }
    }
}

#[derive(CubeLaunch, CubeType)]
struct Sizes {
    rows: usize,
    /// Like `group_inputs`, in vectors of the input.
    depth: usize,
    groups: usize,
    group_inputs: usize,
    group_outputs: usize,
    /// The columns of each group that this launch computes.
    first_column: usize,
    columns: usize,
    rows_per_gate: usize,
}

#[derive(CubeLaunch, CubeType)]
struct Windows {
    tiles: Tiles,
    down: Slide,
    across: Slide,
}

/// The left side of the product.
#[derive(CubeLaunch, CubeType)]
struct Left<I: Size> {
    input: Box<[Vector<f32, I>]>,
    gate: ComptimeOption<Box<[Vector<f32, I>]>>,
    windows: ComptimeOption<Windows>,
}

/// Where one row of the left side is found: a tile, and the window's first tap in it. Without a
/// window, the tile is the row's own pixel.
#[derive(CubeType)]
struct Row {
    top: usize,
    left: usize,
    tile: Tile,
}

#[cube]
impl<I: Size> Left<I> {
    fn row(&self, row: usize) -> Row {
        #[comptime]
        match &self.windows {
            ComptimeOption::Some(windows) => {
                let image = windows.tiles.image_of(row);
                let (source, target) = (windows.tiles.source(image), windows.tiles.target(image));
                let pixel = row - target.start;
                Row {
                    top: windows.down.first_tap(target.top + pixel / target.width, source.top),
                    left: windows.across.first_tap(target.left + pixel % target.width, source.left),
                    tile: source,
                }
            }
            ComptimeOption::None => Row {
                top: 0,
                left: 0,
                tile: Tile { start: row, top: 0, left: 0, height: 1, width: 1 },
            },
        }
    }

    /// One quad of a row's depth. Past the depth it repeats the end, which meets weights of zero.
    fn quad(&self, sizes: &Sizes, row: &Row, group: usize, quad: usize) -> Quad {
        let lanes = I::value().comptime();
        let pixel_len = sizes.groups * sizes.group_inputs;
        let mut result = Quad::new(0.0f32);
        #[unroll]
        for piece in 0..4 / lanes {
            let term = min(quad * comptime![4 / lanes] + piece, sizes.depth - 1);
            #[comptime]
            let mut values = match &self.windows {
                ComptimeOption::Some(windows) => {
                    let tap = term / sizes.group_inputs;
                    let tap_y = tap / windows.across.size;
                    let y = row.top + tap_y * windows.down.dilation;
                    let x =
                        row.left + (tap - tap_y * windows.across.size) * windows.across.dilation;
                    let inside = row.tile.has(y, x);
                    let pixel = select(inside, row.tile.pixel(y, x), 0);
                    let values =
                        self.input[pixel * pixel_len + (group - tap) * sizes.group_inputs + term];
                    select(inside, values, Vector::new(0.0f32))
                }
                ComptimeOption::None => {
                    self.input[row.tile.start * pixel_len + group * sizes.group_inputs + term]
                }
            };
            #[comptime]
            if let ComptimeOption::Some(gate) = &self.gate {
                values *= gate[row.tile.start / sizes.rows_per_gate * pixel_len + term];
            }
            #[unroll]
            for lane in 0..lanes {
                result.insert(piece * lanes + lane, values.extract(lane));
            }
        }
        result
    }
}

#[cube(launch_unchecked)]
fn multiply<I: Size, O: Size>(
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

/// Adds this unit's share of one slab's product to its sums.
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
