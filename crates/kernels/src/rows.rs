//! Kernels on a matrix of rows: layer normalisation, and the mean of each image's rows.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::vector::{sum, update};

/// Normalises each row, which is as long as `weight`.
pub fn layer_norm(weight: &[f32], bias: &[f32], epsilon: f32, input: &[f32], output: &mut [f32]) {
    dispatch!(Level::new(), simd => normalise(simd, weight, bias, epsilon, input, output));
}

#[inline(always)]
fn normalise<S: Simd>(
    simd: S,
    weight: &[f32],
    bias: &[f32],
    epsilon: f32,
    input: &[f32],
    output: &mut [f32],
) {
    let width = weight.len();
    for (row, result) in input.chunks_exact(width).zip(output.chunks_exact_mut(width)) {
        let mean = sum(simd, row) / width as f32;
        update!(simd, result, |_old, x in row| (x - mean) * (x - mean));
        let scale = (sum(simd, result) / width as f32 + epsilon).sqrt().recip();
        update!(simd, result, |_old, x in row, w in weight, b in bias| ((x - mean) * scale).mul_add(w, b));
    }
}

/// Averages each run of `rows` rows of `width` numbers into one row of `output`, which is zeros.
pub fn mean([rows, width]: [usize; 2], input: &[f32], output: &mut [f32]) {
    dispatch!(Level::new(), simd => average(simd, [rows, width], input, output));
}

#[inline(always)]
fn average<S: Simd>(simd: S, [rows, width]: [usize; 2], input: &[f32], output: &mut [f32]) {
    for (run, result) in input.chunks_exact(rows * width).zip(output.chunks_exact_mut(width)) {
        for row in run.chunks_exact(width) {
            update!(simd, result, |total, x in row| total + x);
        }
        update!(simd, result, |total| total / rows as f32);
    }
}
