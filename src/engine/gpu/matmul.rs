//! Products of two matrices that both depend on the image.
//!
//! Only unusual ONNX models have them outside attention, so this is simple rather than tuned.
//! burn's own would add a seventh to the size of the wasm.

use std::sync::Arc;

use cubecl::prelude::*;

use super::buffer::{Buffer, Context, cubes, lanes};
use crate::engine::backend::Layer;

const UNITS: usize = 128;

pub fn layer(context: Context) -> Layer {
    Arc::new(move |launch| {
        let (launch, [rows, depth, columns]) = launch.matrices();
        let lanes = lanes(columns);
        let [left, right] = [0, 1].map(|input| Buffer::of(&launch.inputs[input]));
        // SAFETY: the kernel checks its output, and reads that output's row and column.
        context.fill(launch.dims, |output| unsafe {
            let (count, dim) =
                (cubes((output.len / lanes).div_ceil(UNITS)), CubeDim::new_1d(UNITS as u32));
            let (left, right, output) = (left.arg(1), right.arg(lanes), output.arg(lanes));
            multiply::launch_unchecked(
                &context.client,
                count,
                dim,
                lanes,
                left,
                right,
                output,
                rows,
                depth,
                columns / lanes,
            );
        })
    })
}

#[cube(launch_unchecked)]
fn multiply<N: Size>(
    left: &[f32],
    right: &[Vector<f32, N>],
    output: &mut [Vector<f32, N>],
    rows: usize,
    depth: usize,
    vectors: usize,
) {
    if ABSOLUTE_POS < output.len() {
        let row = ABSOLUTE_POS / vectors;
        let column = row / rows * depth * vectors + ABSOLUTE_POS % vectors;
        let mut sum = Vector::new(0.0f32);
        for term in 0..depth {
            sum = fma(Vector::new(left[row * depth + term]), right[column + term * vectors], sum);
        }
        output[ABSOLUTE_POS] = sum;
    }
}
