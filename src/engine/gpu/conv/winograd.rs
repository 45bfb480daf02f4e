//! 3×3 convolution by Winograd's F(4×4, 3×3): 36 products for a cell of 4×4 outputs, not 144.
//!
//! One kernel transforms the input's cells, a grouped product multiplies each of the 36 points by
//! its own weights, and a third kernel transforms the result back.

use std::sync::Arc;

use cubecl::prelude::*;
use keyhole_kernels::{Activation, ConvSpec};

use super::product::{Matrix, Product, packed_rows};
use crate::engine::{
    backend::{Launch, Layer},
    gpu::{
        BINDING_BYTES,
        activation::{Finish, finish},
        buffer::{Buffer, Context, cubes},
        tile::{Tiles, spread},
    },
};

type Pair = Vector<f32, Const<2>>;

const CELL: usize = 4;
const SIDE: usize = CELL + 2;
const POINTS: usize = SIDE * SIDE;
const UNITS: usize = 128;

/// The three transforms, for the points 0, ±1, ±2 and ∞.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Mix {
    Inputs,
    Weights,
    Products,
}

impl Mix {
    fn matrix(self) -> &'static [&'static [f32]] {
        match self {
            Self::Inputs => &[
                &[4.0, 0.0, -5.0, 0.0, 1.0, 0.0],
                &[0.0, -4.0, -4.0, 1.0, 1.0, 0.0],
                &[0.0, 4.0, -4.0, -1.0, 1.0, 0.0],
                &[0.0, -2.0, -1.0, 2.0, 1.0, 0.0],
                &[0.0, 2.0, -1.0, -2.0, 1.0, 0.0],
                &[0.0, 4.0, 0.0, -5.0, 0.0, 1.0],
            ],
            Self::Weights => &[
                &[1.0 / 4.0, 0.0, 0.0],
                &[-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
                &[-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
                &[1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
                &[1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
                &[0.0, 0.0, 1.0],
            ],
            Self::Products => &[
                &[1.0, 1.0, 1.0, 1.0, 1.0, 0.0],
                &[0.0, 1.0, -1.0, 2.0, -2.0, 0.0],
                &[0.0, 1.0, 1.0, 4.0, 4.0, 0.0],
                &[0.0, 1.0, -1.0, 8.0, -8.0, 1.0],
            ],
        }
    }
}

/// `shape` is the result's. With few channels, moving cells through memory costs more than is saved.
pub fn suits(spec: &ConvSpec, shape: &[usize]) -> bool {
    spec.is_plain_3x3()
        && spec.inputs.min(spec.outputs) >= 64
        && spec.inputs.is_multiple_of(16)
        && spec.outputs.is_multiple_of(4)
        && cells([shape[0], shape[1]]).max(spec.inputs + 1) <= most_cells(spec)
}

fn cells([height, width]: [usize; 2]) -> usize {
    height.div_ceil(CELL) * width.div_ceil(CELL)
}

/// How many transformed cells, or rows of transformed weights, fit in one buffer.
fn most_cells(spec: &ConvSpec) -> usize {
    BINDING_BYTES as usize / (4 * POINTS * spec.inputs.max(spec.outputs))
}

/// `taps` are the weights as packed for a direct product.
pub fn layer(context: Context, spec: ConvSpec, taps: &Buffer, bias: &[f32]) -> Layer {
    let points = ConvSpec {
        inputs: POINTS * spec.inputs,
        outputs: POINTS * spec.outputs,
        groups: POINTS,
        window: None,
        activation: Activation::Identity,
    };
    let weights = context.empty(POINTS * packed_rows(&points) * spec.outputs);
    let (inputs, outputs) = (spec.inputs / 2, spec.outputs / 2);
    // SAFETY: the kernel keeps to one point's matrix, and both buffers are laid out as it expects.
    unsafe {
        let (count, dim) =
            (cubes((weights.len / 2 / POINTS).div_ceil(UNITS)), CubeDim::new_1d(UNITS as u32));
        transform_weights::launch_unchecked(
            &context.client,
            count,
            dim,
            taps.arg(2),
            weights.arg(2),
            spec.inputs,
            outputs,
        );
    }
    let matrix = Matrix { weights, first_column: 0, columns: spec.outputs };
    let bias = context.upload(bias.to_vec());
    let [above, before] = spec.window.map_or([0; 2], |window| window.before);

    let convolve = move |context: &Context, launch: &Launch, rows: usize, output: &Buffer| {
        let operands: Vec<Buffer> = launch.inputs.iter().map(Buffer::of).collect();
        let [values, products] =
            [points.inputs, points.outputs].map(|len| context.empty(rows * len));
        // SAFETY: both kernels check pixels against their tiles, and have a row for each cell.
        unsafe {
            let (count, dim, tiles) = spread(launch, |size| cells(size) * inputs);
            let input = operands[0].arg(2);
            transform_input::launch_unchecked(
                &context.client,
                count,
                dim,
                input,
                values.arg(2),
                tiles,
                inputs,
                above,
                before,
            );

            let product = Product { spec: &points, input: &values, gate: None, residual: None };
            product.queue(context, launch, &matrix, &products);

            let (count, dim, tiles) = spread(launch, |size| cells(size) * outputs);
            transform_output::launch_unchecked(
                &context.client,
                count,
                dim,
                products.arg(2),
                bias.arg(2),
                operands[operands.len() - 1].arg(2),
                output.arg(2),
                tiles,
                outputs,
                finish(launch.activation(spec.activation), operands.len() > 1),
            );
        }
    };

    Arc::new(move |launch| {
        let counts: Vec<usize> = launch.target_sizes().map(cells).collect();
        let images = most_cells(&spec) / counts.iter().max().unwrap_or(&1);
        context.fill(launch.dims, |output| {
            for (index, counts) in counts.chunks(images).enumerate() {
                let launch = launch.of_images(index * images, counts.len());
                convolve(&context, &launch, counts.iter().sum(), output);
            }
        })
    })
}

/// `M·square·Mᵀ`, with the matrix unrolled and its zeros skipped.
#[cube]
fn mix(square: Sequence<Pair>, #[comptime] kind: Mix) -> Sequence<Pair> {
    mix_rows(mix_rows(square, kind), kind)
}

/// `M·valuesᵀ`.
#[cube]
fn mix_rows(values: Sequence<Pair>, #[comptime] kind: Mix) -> Sequence<Pair> {
    let width = comptime![kind.matrix()[0].len()];
    let height = values.len().comptime() / width;
    let mut mixed = Sequence::<Pair>::new();
    #[unroll]
    for index in 0..comptime![kind.matrix().len() * height] {
        let mut sum = Pair::new(0.0f32);
        #[unroll]
        for term in 0..width {
            let factor = comptime![kind.matrix()[index / height][term]];
            if comptime![factor != 0.0] {
                sum = fma(
                    Pair::new(factor),
                    *values.index(comptime![index % height * width + term]),
                    sum,
                );
            }
        }
        mixed.push(sum);
    }
    mixed
}

/// The first row of each point's matrix is its bias, which stays zero: the output adds the real one.
#[cube(launch_unchecked)]
fn transform_weights(taps: &[Pair], weights: &mut [Pair], inputs: usize, pairs: usize) {
    let point_len = (1 + inputs) * pairs;
    if ABSOLUTE_POS < point_len {
        let mut square = Sequence::<Pair>::new();
        #[unroll]
        for tap in 0..9usize {
            square.push(select(
                ABSOLUTE_POS < pairs,
                Pair::new(0.0f32),
                taps[tap * inputs * pairs + ABSOLUTE_POS],
            ));
        }
        let mixed = mix(square, Mix::Weights);
        #[unroll]
        for point in 0..POINTS {
            weights[point * point_len + ABSOLUTE_POS] = *mixed.index(point);
        }
    }
}

/// One unit's work: two channels of one cell.
#[derive(CubeType)]
struct Cell {
    image: usize,
    /// The cell's corner within its target tile. Spare units get one below the tile.
    top: usize,
    left: usize,
    pair: usize,
    /// Where the cell's first point is kept.
    start: usize,
}

#[cube]
fn own_cell(tiles: &Tiles, pairs: usize) -> Cell {
    let (image, unit) = tiles.unit();
    let (cell, pair) = (unit / pairs, unit % pairs);
    let mut row = cell;
    for earlier in 0..image {
        let tile = tiles.target(earlier);
        row += tile.height.div_ceil(CELL) * tile.width.div_ceil(CELL);
    }
    let across = tiles.target(image).width.div_ceil(CELL);
    Cell {
        image,
        top: cell / across * CELL,
        left: cell % across * CELL,
        pair,
        start: row * POINTS * pairs + pair,
    }
}

#[cube(launch_unchecked)]
fn transform_input(
    input: &[Pair],
    values: &mut [Pair],
    tiles: &Tiles,
    pairs: usize,
    above: usize,
    before: usize,
) {
    let cell = own_cell(tiles, pairs);
    let (source, target) = (tiles.source(cell.image), tiles.target(cell.image));
    if cell.top < target.height {
        let top = target.top + cell.top - above - source.top;
        let left = target.left + cell.left - before - source.left;
        let mut square = Sequence::<Pair>::new();
        #[unroll]
        for point in 0..POINTS {
            let (y, x) = (top + comptime![point / SIDE], left + comptime![point % SIDE]);
            let inside = source.has(y, x);
            let value = input[select(inside, source.pixel(y, x), 0) * pairs + cell.pair];
            square.push(select(inside, value, Pair::new(0.0f32)));
        }
        let mixed = mix(square, Mix::Inputs);
        #[unroll]
        for point in 0..POINTS {
            values[cell.start + point * pairs] = *mixed.index(point);
        }
    }
}

#[cube(launch_unchecked)]
fn transform_output(
    products: &[Pair],
    bias: &[Pair],
    residual: &[Pair],
    output: &mut [Pair],
    tiles: &Tiles,
    pairs: usize,
    finish: &Finish,
) {
    let cell = own_cell(tiles, pairs);
    let target = tiles.target(cell.image);
    if cell.top < target.height {
        let mut square = Sequence::<Pair>::new();
        #[unroll]
        for point in 0..POINTS {
            square.push(products[cell.start + point * pairs]);
        }
        let mixed = mix(square, Mix::Products);
        #[unroll]
        for pixel in 0..CELL * CELL {
            let (y, x) = (cell.top + comptime![pixel / CELL], cell.left + comptime![pixel % CELL]);
            if target.has(y, x) {
                let at = target.pixel(y, x) * pairs + cell.pair;
                output[at] = finish.apply(*mixed.index(pixel) + bias[cell.pair], residual, at);
            }
        }
    }
}
