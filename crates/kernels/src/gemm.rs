//! The matrix product that dense convolutions, linear layers and attention all come down to.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::{
    Buffer,
    vector::{Vector, lanes, read, splat, store, write},
};

/// Rows of the product that stay in registers together. V8 has fourteen on x86-64: four rows ran at
/// 67 GFLOP/s on a Zen 5 core, and five spilled and ran at 30.
pub const ROWS: usize = if cfg!(target_arch = "wasm32") { 4 } else { 6 };

/// Columns of the product that stay in registers together.
#[inline(always)]
pub const fn panel_width<S: Simd>() -> usize {
    2 * lanes::<S>()
}

/// The right-hand matrix, cut into panels of columns. Each panel is stored row by row, after a
/// first row that holds the bias.
pub struct Panels {
    data: Buffer,
    depth: usize,
    columns: usize,
}

impl Panels {
    /// `value(row, column)` gives the matrix, and `bias(column)` what is added to the product.
    #[inline(always)]
    pub fn new<S: Simd>(
        _: S,
        [depth, columns]: [usize; 2],
        value: impl Fn(usize, usize) -> f32,
        bias: impl Fn(usize) -> f32,
    ) -> Self {
        let width = panel_width::<S>();
        let mut data = Buffer::zeros((depth + 1) * columns.next_multiple_of(width));
        for (index, panel) in data.chunks_exact_mut((depth + 1) * width).enumerate() {
            let (first, real) = (index * width, width.min(columns - index * width));
            for (row, line) in panel.chunks_exact_mut(width).enumerate() {
                for (to, column) in line[..real].iter_mut().zip(first..) {
                    *to = if row == 0 { bias(column) } else { value(row - 1, column) };
                }
            }
        }
        Self { data, depth, columns }
    }

    /// Each panel in turn.
    #[inline(always)]
    pub fn iter<S: Simd>(&self) -> impl Iterator<Item = Panel<'_>> {
        let width = panel_width::<S>();
        self.data.chunks_exact((self.depth + 1) * width).enumerate().map(move |(index, data)| {
            let (bias, weights) = data.split_at(width);
            let first = index * width;
            Panel { bias, weights, first, columns: width.min(self.columns - first) }
        })
    }

    /// `output = input · self + bias`, for `rows` rows.
    #[inline(always)]
    pub fn multiply<S: Simd>(&self, simd: S, rows: usize, input: Rows, output: RowsMut) {
        for panel in self.iter::<S>() {
            let output = RowsMut { data: &mut output.data[panel.first..], stride: output.stride };
            panel.multiply(simd, rows, input, output);
        }
    }
}

/// A matrix whose rows start `stride` apart.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub data: &'a [f32],
    pub stride: usize,
}

pub struct RowsMut<'a> {
    pub data: &'a mut [f32],
    pub stride: usize,
}

#[derive(Clone, Copy)]
pub struct Panel<'a> {
    pub bias: &'a [f32],
    pub weights: &'a [f32],
    /// The panel's first column in the whole matrix.
    pub first: usize,
    /// How many of its columns are real. The last panel is padded with zeros.
    pub columns: usize,
}

impl Panel<'_> {
    /// Writes the first `self.columns` columns of `output`.
    #[inline(always)]
    pub fn multiply<S: Simd>(self, simd: S, rows: usize, input: Rows, mut output: RowsMut) {
        let depth = self.weights.len() / panel_width::<S>();
        assert!(self.bias.len() >= panel_width::<S>());
        assert!(input.data.len() >= (rows - 1) * input.stride + depth);
        assert!(output.data.len() >= (rows - 1) * output.stride + self.columns);
        // A function of its own, so that the caller's values do not compete for registers.
        simd.vectorize(
            #[inline(always)]
            move || {
                let mut row = 0;
                while row < rows {
                    // SAFETY: the assertions cover every row below `rows`.
                    row += unsafe {
                        match rows - row {
                            ROWS.. => self.block::<S, ROWS>(simd, row, input, &mut output),
                            3.. => self.block::<S, 3>(simd, row, input, &mut output),
                            2 => self.block::<S, 2>(simd, row, input, &mut output),
                            _ => self.block::<S, 1>(simd, row, input, &mut output),
                        }
                    };
                }
            },
        );
    }

    /// Computes `R` rows from `first` on, and returns `R`.
    ///
    /// # Safety
    /// Both matrices must have those rows, and the bias must fill a panel.
    #[inline(always)]
    unsafe fn block<S: Simd, const R: usize>(
        &self,
        simd: S,
        first: usize,
        input: Rows,
        output: &mut RowsMut,
    ) -> usize {
        let (lanes, width) = (lanes::<S>(), panel_width::<S>());
        // SAFETY: reads stay within `depth` of each row's start, and writes within `self.columns`.
        unsafe {
            let pair = |at: *const f32| [at, at.add(lanes)];
            let bias = pair(self.bias.as_ptr());
            let mut sums: [[Vector<S>; 2]; R] = [[read(simd, bias[0]), read(simd, bias[1])]; R];
            let mut column = input.data.as_ptr().add(first * input.stride);
            for weights in self.weights.chunks_exact(width) {
                let [left, right] = pair(weights.as_ptr());
                let (left, right) = (read(simd, left), read(simd, right));
                for (row, sum) in sums.iter_mut().enumerate() {
                    let value = splat(simd, *column.add(row * input.stride));
                    *sum = [value.mul_add(left, sum[0]), value.mul_add(right, sum[1])];
                }
                column = column.add(1);
            }
            let start = output.data.as_mut_ptr().add(first * output.stride);
            if self.columns == width {
                for (row, [left, right]) in sums.into_iter().enumerate() {
                    write::<S>(left, start.add(row * output.stride));
                    write::<S>(right, start.add(row * output.stride + lanes));
                }
            } else {
                for (row, [left, right]) in sums.into_iter().enumerate() {
                    let to = std::slice::from_raw_parts_mut(
                        start.add(row * output.stride),
                        self.columns,
                    );
                    store::<S>(left, to);
                    if self.columns > lanes {
                        store::<S>(right, &mut to[lanes..]);
                    }
                }
            }
        }
        R
    }
}

/// Multiplies each `rows × depth` matrix of `left` by its `depth × columns` matrix of `right`.
pub fn matmul([rows, depth, columns]: [usize; 3], left: &[f32], right: &[f32], output: &mut [f32]) {
    let pairs = left.chunks_exact(rows * depth).zip(right.chunks_exact(depth * columns));
    for ((left, right), data) in pairs.zip(output.chunks_exact_mut(rows * columns)) {
        let value = |row: usize, column: usize| right[row * columns + column];
        let (input, output) =
            (Rows { data: left, stride: depth }, RowsMut { data, stride: columns });
        dispatch!(Level::new(), simd => Panels::new(simd, [depth, columns], value, |_| 0.0).multiply(simd, rows, input, output));
    }
}

/// Turns each row of `matrix` into a column of `output`, whose rows are `stride` apart. `order`
/// says which of a row's numbers each row of the output gets.
pub fn transpose(matrix: &[f32], order: &[usize], output: &mut [f32], stride: usize) {
    // A cache line of columns at a time.
    for (band, rows) in matrix.chunks(16 * order.len()).enumerate() {
        for (line, &index) in output.chunks_mut(stride).zip(order) {
            for (to, row) in line[16 * band..].iter_mut().zip(rows.chunks_exact(order.len())) {
                *to = row[index];
            }
        }
    }
}
