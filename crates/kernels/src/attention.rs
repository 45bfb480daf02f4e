//! Multi-head attention, a head at a time, so that its scores never leave the cache.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::{
    Buffer,
    gemm::{Panels, Rows, RowsMut},
    vector::{Bound, Exp, lanes, splat, sum, update},
};

/// `softmax(scale · q·kᵀ + bias) · v` on groups of `[tokens, heads × depth]`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Attention {
    pub tokens: usize,
    pub heads: usize,
    pub depth: usize,
    pub scale: f32,
}

impl Attention {
    /// `bias` is `[any number of groups, heads, tokens, tokens]`, and repeats along the groups.
    pub fn run(&self, inputs: [&[f32]; 3], bias: Option<&[f32]>, output: &mut [f32]) {
        dispatch!(Level::new(), simd => self.attend(simd, inputs, bias, output));
    }

    #[inline(always)]
    fn attend<S: Simd>(
        &self,
        simd: S,
        inputs: [&[f32]; 3],
        bias: Option<&[f32]>,
        output: &mut [f32],
    ) {
        let Self { tokens, heads, depth, scale } = *self;
        let stride = heads * depth;
        let exp = Exp::new(simd);
        let mut scores = Buffer::zeros(tokens * tokens);
        for index in 0..output.len() / (tokens * depth) {
            let start = index / heads * tokens * stride + index % heads * depth;
            let [queries, keys, values] = inputs.map(|input| &input[start..]);

            let key = |channel: usize, token: usize| scale * keys[token * stride + channel];
            Panels::new(simd, [depth, tokens], key, |_| 0.0).multiply(
                simd,
                tokens,
                Rows { data: queries, stride },
                RowsMut { data: &mut scores, stride: tokens },
            );
            if let Some(bias) = bias {
                let bias = &bias[index % (bias.len() / scores.len()) * scores.len()..];
                update!(simd, &mut scores, |score, shift in bias| score + shift);
            }
            for row in scores.chunks_exact_mut(tokens) {
                softmax(simd, &exp, row);
            }
            let value = |token: usize, channel: usize| values[token * stride + channel];
            Panels::new(simd, [tokens, depth], value, |_| 0.0).multiply(
                simd,
                tokens,
                Rows { data: &scores, stride: tokens },
                RowsMut { data: &mut output[start..], stride },
            );
        }
    }
}

#[inline(always)]
fn softmax<S: Simd>(simd: S, exp: &Exp<S>, row: &mut [f32]) {
    let mut chunks = row.chunks_exact(lanes::<S>());
    let mut peaks = splat(simd, f32::NEG_INFINITY);
    for chunk in &mut chunks {
        peaks = peaks.at_least(S::f32s::from_slice(simd, chunk));
    }
    let peak = chunks.remainder().iter().copied().fold(peaks.reduce_max(), f32::max);
    update!(simd, row, |x| exp.of(x - peak));
    let share = sum(simd, row).recip();
    update!(simd, row, |x| x * share);
}
