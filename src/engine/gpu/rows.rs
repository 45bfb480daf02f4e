//! Kernels on a matrix of rows: layer normalisation, and the mean of each image's rows.

use std::sync::Arc;

use cubecl::prelude::*;

use super::buffer::{Buffer, Context, cubes, lanes};
use crate::engine::backend::Layer;

/// A cube is `TEAMS` teams of `TEAM` units.
const TEAM: usize = 32;
const TEAMS: usize = 8;

fn cube_dim() -> CubeDim {
    CubeDim::new_2d(TEAM as u32, TEAMS as u32)
}

pub fn mean(context: Context, rows: usize, width: usize) -> Layer {
    let lanes = lanes(width);
    Arc::new(move |launch| {
        let input = Buffer::of(&launch.inputs[0]).arg(lanes);
        // SAFETY: the kernel checks its output against `outputs`, and reads that output's rows.
        context.fill(launch.dims, |output| unsafe {
            let (outputs, vectors) = (output.len / lanes, width / lanes);
            let (count, output) = (cubes(outputs.div_ceil(TEAM)), output.arg(lanes));
            average::launch_unchecked(
                &context.client,
                count,
                cube_dim(),
                lanes,
                input,
                output,
                outputs,
                rows,
                vectors,
            );
        })
    })
}

/// Each team sums its share of the rows, for `TEAM` outputs side by side.
#[cube(launch_unchecked)]
fn average<N: Size>(
    input: &[Vector<f32, N>],
    output: &mut [Vector<f32, N>],
    outputs: usize,
    rows: usize,
    vectors: usize,
) {
    let (member, team) = (UNIT_POS_X as usize, UNIT_POS_Y as usize);
    let at = CUBE_POS * TEAM + member;
    let mut sum = Vector::new(0.0f32);
    if at < outputs {
        for row in range_stepped(team, rows, TEAMS) {
            sum += input[(at / vectors * rows + row) * vectors + at % vectors];
        }
    }
    let mut sums = Shared::<[Vector<f32, N>]>::new_slice(TEAM * TEAMS);
    sums[UNIT_POS as usize] = sum;
    sync_cube();
    if team == 0 && at < outputs {
        for other in 1..TEAMS {
            sum += sums[other * TEAM + member];
        }
        output[at] = sum / Vector::new(f32::cast_from(rows));
    }
}

pub fn layer_norm(context: Context, weight: &[f32], bias: &[f32], epsilon: f32) -> Layer {
    let (width, lanes) = (weight.len(), lanes(weight.len()));
    let affine = context.upload([weight, bias].concat());
    Arc::new(move |launch| {
        let (input, affine) = (Buffer::of(&launch.inputs[0]).arg(lanes), affine.arg(lanes));
        // SAFETY: the kernel stays within `rows` rows.
        context.fill(launch.dims, |output| unsafe {
            let (rows, vectors) = (output.len / width, width / lanes);
            let (count, output) = (cubes(rows.div_ceil(TEAMS)), output.arg(lanes));
            normalise::launch_unchecked(
                &context.client,
                count,
                cube_dim(),
                lanes,
                input,
                affine,
                output,
                rows,
                vectors,
                epsilon,
            );
        })
    })
}

/// Each team takes one row. `affine` is the weights, then the biases.
#[cube(launch_unchecked)]
fn normalise<N: Size>(
    input: &[Vector<f32, N>],
    affine: &[Vector<f32, N>],
    output: &mut [Vector<f32, N>],
    rows: usize,
    vectors: usize,
    epsilon: f32,
) {
    let member = UNIT_POS_X as usize;
    let row = CUBE_POS * TEAMS + UNIT_POS_Y as usize;
    // A team without a row must still reach the barriers, so it repeats the last.
    let start = min(row, rows - 1) * vectors;
    let width = f32::cast_from(vectors * N::value());

    let mut sum = Vector::<f32, N>::new(0.0f32);
    for at in range_stepped(member, vectors, TEAM) {
        sum += input[start + at];
    }
    let mean = Vector::new(team_sum(sum.vector_sum()) / width);
    let mut squares = Vector::<f32, N>::new(0.0f32);
    for at in range_stepped(member, vectors, TEAM) {
        let centred = input[start + at] - mean;
        squares += centred * centred;
    }
    let scale = Vector::new(1.0f32 / (team_sum(squares.vector_sum()) / width + epsilon).sqrt());
    if row < rows {
        for at in range_stepped(member, vectors, TEAM) {
            output[start + at] =
                fma((input[start + at] - mean) * scale, affine[at], affine[vectors + at]);
        }
    }
}

#[cube]
fn team_sum(own: f32) -> f32 {
    let mut parts = Shared::<[f32]>::new_slice(TEAM * TEAMS);
    parts[UNIT_POS as usize] = own;
    sync_cube();
    let mut total = 0.0f32;
    for member in 0..TEAM {
        total += parts[UNIT_POS_Y as usize * TEAM + member];
    }
    // CubeCL may give the next call this same memory.
    sync_cube();
    total
}
