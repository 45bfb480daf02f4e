//! 3×3 convolution by Winograd's F(4×4, 3×3): 36 products for a cell of 4×4 outputs, not 144.
//!
//! Transformed weights are four times the size of plain ones. They are made a panel at a time as
//! they are needed, which costs as much as three more cells and keeps memory and its traffic small.

use fearless_simd::prelude::*;

use crate::{
    Buffer, ConvSpec, Geometry, Operands, Tile,
    gemm::{Panel, Panels, ROWS, Rows, RowsMut, panel_width},
    vector::{MAX_LANES, Vector, hoist, lanes, read, splat, store, write},
};

/// Outputs along a cell's side.
const CELL: usize = 4;
/// Inputs along a cell's side.
const SIDE: usize = CELL + 2;
const POINTS: usize = SIDE * SIDE;
/// The most cells that share one transformation of the weights.
const BLOCK_CELLS: usize = 16 * ROWS;

/// Whether the convolution is of the right kind, and its tiles fill enough of their cells.
pub fn pays(spec: &ConvSpec, geometry: Geometry) -> bool {
    let pixels = geometry.target.last().map_or(0, Tile::end);
    spec.is_plain_3x3()
        && spec.inputs.is_multiple_of(MAX_LANES)
        && (cells(geometry).count() + 4) * POINTS < pixels * 9
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    source: &'a Tile,
    target: &'a Tile,
    /// The first output's row and column in the map.
    corner: [usize; 2],
}

fn cells(geometry: Geometry<'_>) -> impl Iterator<Item = Cell<'_>> {
    geometry.images().flat_map(|(source, target)| {
        target.span(0).step_by(CELL).flat_map(move |y| {
            target.span(1).step_by(CELL).map(move |x| Cell { source, target, corner: [y, x] })
        })
    })
}

/// One matrix per point of the transformed cell.
struct Planes {
    data: Buffer,
    stride: usize,
}

impl Planes {
    fn new(len: usize) -> Self {
        // An odd number of cache lines apart, the planes do not compete for one set of the cache.
        let stride = (len.div_ceil(MAX_LANES) | 1) * MAX_LANES;
        Self { data: Buffer::zeros(POINTS * stride), stride }
    }

    /// The vector at `at` in the first plane, checked to exist in all of them.
    #[inline(always)]
    fn column<S: Simd>(&mut self, at: usize) -> *mut f32 {
        assert!(at + lanes::<S>() <= self.stride);
        self.data[at..].as_mut_ptr()
    }
}

#[inline(always)]
pub fn convolve<S: Simd>(
    simd: S,
    spec: &ConvSpec,
    panels: &Panels,
    geometry: Geometry,
    Operands { input, residual, .. }: Operands,
    output: &mut [f32],
) {
    let (inputs, width) = (spec.inputs, panel_width::<S>());
    let cells: Vec<Cell> = cells(geometry).collect();
    let block_cells =
        cells.len().div_ceil(cells.len().div_ceil(BLOCK_CELLS)).next_multiple_of(ROWS);
    let mut values = Planes::new(block_cells * inputs);
    let mut weights = Planes::new(inputs * width);
    let mut products = Planes::new(block_cells * width);
    let padding = vec![0.0; inputs.max(width)];

    for block in cells.chunks(block_cells) {
        for (row, cell) in block.iter().enumerate() {
            transform_input(simd, spec, cell, input, &padding, &mut values, row);
        }
        for panel in panels.iter::<S>() {
            transform_weights(simd, panel.weights, &mut weights);
            for point in 0..POINTS {
                let weights = &weights.data[point * weights.stride..][..inputs * width];
                let input = Rows { data: &values.data[point * values.stride..], stride: inputs };
                let data = &mut products.data[point * products.stride..];
                let transformed = Panel { bias: &padding, weights, first: 0, columns: width };
                transformed.multiply(simd, block.len(), input, RowsMut { data, stride: width });
            }
            for (row, cell) in block.iter().enumerate() {
                transform_output(simd, spec, &panel, cell, &mut products, row, output);
            }
        }
    }
    spec.activation.finish(simd, output, residual);
}

/// `Bᵀ·d·B` for each channel of one cell, into `row` of the planes.
#[inline(always)]
fn transform_input<S: Simd>(
    simd: S,
    spec: &ConvSpec,
    cell: &Cell,
    input: &[f32],
    padding: &[f32],
    planes: &mut Planes,
    row: usize,
) {
    let before = spec.window.map_or([0; 2], |window| window.before);
    let pixels: [[*const f32; SIDE]; SIDE] = std::array::from_fn(|down| {
        std::array::from_fn(|across| {
            let y = (cell.corner[0] + down).wrapping_sub(before[0]);
            let x = (cell.corner[1] + across).wrapping_sub(before[1]);
            let inside = cell.source.span(0).contains(&y) && cell.source.span(1).contains(&x);
            let pixel =
                if inside { &input[cell.source.pixel(y, x) * spec.inputs..] } else { padding };
            pixel[..spec.inputs].as_ptr()
        })
    });
    let mixer = Mixer::new(simd);
    let mut half = [[splat(simd, 0.0); SIDE]; SIDE];
    for channel in (0..spec.inputs).step_by(lanes::<S>()) {
        let column = planes.column::<S>(row * spec.inputs + channel);
        // SAFETY: each pixel has `spec.inputs` channels, a whole number of vectors.
        unsafe {
            for (half, pixels) in half.iter_mut().zip(&pixels) {
                for (value, pixel) in half.iter_mut().zip(pixels) {
                    *value = read(simd, pixel.add(channel));
                }
                *half = mixer.inputs(*half);
            }
            for across in 0..SIDE {
                for (down, value) in mixer.inputs(pick(&half, across)).into_iter().enumerate() {
                    write::<S>(value, column.add((down * SIDE + across) * planes.stride));
                }
            }
        }
    }
}

/// `G·g·Gᵀ` for a panel, which is stored tap by tap.
#[inline(always)]
fn transform_weights<S: Simd>(simd: S, panel: &[f32], planes: &mut Planes) {
    let tap_len = panel.len() / 9;
    let mixer = Mixer::new(simd);
    let mut half = [[splat(simd, 0.0); SIDE]; 3];
    for at in (0..tap_len).step_by(lanes::<S>()) {
        let column = planes.column::<S>(at);
        // SAFETY: each of the nine taps has `tap_len` weights, a whole number of vectors.
        unsafe {
            for (down, half) in half.iter_mut().enumerate() {
                let first = panel.as_ptr().add(3 * down * tap_len + at);
                let [second, third] = [first.add(tap_len), first.add(2 * tap_len)];
                *half = mixer.weights([read(simd, first), read(simd, second), read(simd, third)]);
            }
            for across in 0..SIDE {
                for (down, value) in mixer.weights(pick(&half, across)).into_iter().enumerate() {
                    write::<S>(value, column.add((down * SIDE + across) * planes.stride));
                }
            }
        }
    }
}

/// `Aᵀ·m·A` plus the bias, for one panel of the cell whose products are in `row` of the planes.
#[inline(always)]
fn transform_output<S: Simd>(
    simd: S,
    spec: &ConvSpec,
    panel: &Panel,
    cell: &Cell,
    planes: &mut Planes,
    row: usize,
    output: &mut [f32],
) {
    let [top, left] = cell.corner;
    let [height, width] = [0, 1].map(|axis| cell.target.span(axis).end - cell.corner[axis]);
    let mixer = Mixer::new(simd);
    let mut half = [[splat(simd, 0.0); CELL]; SIDE];
    for lane in (0..panel.columns).step_by(lanes::<S>()) {
        let column = planes.column::<S>(row * panel_width::<S>() + lane);
        for (across, half) in half.iter_mut().enumerate() {
            let mut products = [splat(simd, 0.0); SIDE];
            for (down, product) in products.iter_mut().enumerate() {
                // SAFETY: `column` exists in every plane.
                *product =
                    unsafe { read(simd, column.add((down * SIDE + across) * planes.stride)) };
            }
            *half = mixer.products(products);
        }
        let bias = Vector::<S>::from_slice(simd, &panel.bias[lane..][..lanes::<S>()]);
        for down in 0..height.min(CELL) {
            let start = cell.target.pixel(top + down, left) * spec.outputs + panel.first + lane;
            for (across, value) in mixer.products(pick(&half, down)).into_iter().enumerate() {
                if across < width {
                    let to = &mut output[start + across * spec.outputs..][..panel.columns - lane];
                    store::<S>(value + bias, to);
                }
            }
        }
    }
}

/// One column of a small matrix.
#[inline(always)]
fn pick<T: Copy, const ROWS: usize, const COLUMNS: usize>(
    matrix: &[[T; COLUMNS]; ROWS],
    column: usize,
) -> [T; ROWS] {
    std::array::from_fn(|row| matrix[row][column])
}

/// The three transforms along one axis, for the points 0, ±1, ±2 and ∞.
struct Mixer<S: Simd> {
    four: Vector<S>,
    weight_factors: [Vector<S>; 4],
}

impl<S: Simd> Mixer<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let [four] = hoist(simd, [4.0]);
        Self { four, weight_factors: hoist(simd, [1.0 / 4.0, -1.0 / 6.0, 1.0 / 12.0, 1.0 / 6.0]) }
    }

    #[inline(always)]
    fn inputs(&self, [a, b, c, d, e, f]: [Vector<S>; SIDE]) -> [Vector<S>; SIDE] {
        let (even_one, odd_one) = (e - c * self.four, d - b * self.four);
        let (even_two, odd_two) = (e - c, d - b);
        [
            (a - c) * self.four + even_two,
            even_one + odd_one,
            even_one - odd_one,
            even_two + (odd_two + odd_two),
            even_two - (odd_two + odd_two),
            (f - d) - odd_two * self.four,
        ]
    }

    #[inline(always)]
    fn weights(&self, [a, b, c]: [Vector<S>; 3]) -> [Vector<S>; SIDE] {
        let [quarter, minus_sixth, twelfth, sixth] = self.weight_factors;
        let (even_one, odd_one) = ((a + c) * minus_sixth, b * minus_sixth);
        let (even_two, odd_two) = ((a * quarter + c) * sixth, b * twelfth);
        [
            a * quarter,
            even_one + odd_one,
            even_one - odd_one,
            even_two + odd_two,
            even_two - odd_two,
            c,
        ]
    }

    #[inline(always)]
    fn products(&self, [a, b, c, d, e, f]: [Vector<S>; SIDE]) -> [Vector<S>; CELL] {
        let (even_one, odd_one, even_two, odd_two) = (b + c, b - c, d + e, (d - e) + (d - e));
        [
            a + even_one + even_two,
            odd_one + odd_two,
            even_one + even_two * self.four,
            odd_one + odd_two * self.four + f,
        ]
    }
}
