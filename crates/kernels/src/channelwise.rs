//! Windows that treat each channel on its own: depthwise convolutions and pools.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::{
    Activation, ConvSpec, Geometry, Operands, Window,
    vector::{Bound, Vector, lanes, load, read, splat, store, write},
};

pub fn max_pool(
    window: &Window,
    channels: usize,
    geometry: Geometry,
    input: &[f32],
    output: &mut [f32],
) {
    let sweep = Sweep { window, channels, geometry, input };
    dispatch!(Level::new(), simd => sweep.run(simd, Max, Activation::Identity, None, output));
}

/// Padding counts as zeros.
pub fn mean_pool(
    window: &Window,
    channels: usize,
    geometry: Geometry,
    input: &[f32],
    output: &mut [f32],
) {
    let sweep = Sweep { window, channels, geometry, input };
    let mean = Mean { share: 1.0 / window.taps() as f32 };
    dispatch!(Level::new(), simd => sweep.run(simd, mean, Activation::Identity, None, output));
}

/// `rows` holds the bias, then each tap's weights.
#[inline(always)]
pub(crate) fn depthwise<S: Simd>(
    simd: S,
    spec: &ConvSpec,
    rows: &[f32],
    geometry: Geometry,
    Operands { input, residual, .. }: Operands,
    output: &mut [f32],
) {
    let window = spec.window.as_ref().expect("a grouped convolution has a window");
    assert_eq!(rows.len(), (window.taps() + 1) * spec.outputs);
    let sweep = Sweep { window, channels: spec.outputs, geometry, input };
    sweep.run(simd, Weighted(rows), spec.activation, residual, output);
}

/// How the taps of a window combine. `weight` reads the current channels of the weights, if any.
trait Fold: Copy {
    fn weights(&self) -> Option<&[f32]> {
        None
    }
    fn start<S: Simd>(self, simd: S, bias: Vector<S>) -> Vector<S>;
    fn add<S: Simd>(self, total: Vector<S>, value: Vector<S>, weight: Vector<S>) -> Vector<S>;
}

#[derive(Clone, Copy)]
struct Weighted<'a>(&'a [f32]);

impl Fold for Weighted<'_> {
    #[inline(always)]
    fn weights(&self) -> Option<&[f32]> {
        Some(self.0)
    }

    #[inline(always)]
    fn start<S: Simd>(self, _: S, bias: Vector<S>) -> Vector<S> {
        bias
    }

    #[inline(always)]
    fn add<S: Simd>(self, total: Vector<S>, value: Vector<S>, weight: Vector<S>) -> Vector<S> {
        value.mul_add(weight, total)
    }
}

#[derive(Clone, Copy)]
struct Max;

impl Fold for Max {
    #[inline(always)]
    fn start<S: Simd>(self, simd: S, _: Vector<S>) -> Vector<S> {
        splat(simd, f32::NEG_INFINITY)
    }

    #[inline(always)]
    fn add<S: Simd>(self, total: Vector<S>, value: Vector<S>, _: Vector<S>) -> Vector<S> {
        total.at_least(value)
    }
}

#[derive(Clone, Copy)]
struct Mean {
    share: f32,
}

impl Fold for Mean {
    #[inline(always)]
    fn start<S: Simd>(self, simd: S, _: Vector<S>) -> Vector<S> {
        splat(simd, 0.0)
    }

    #[inline(always)]
    fn add<S: Simd>(self, total: Vector<S>, value: Vector<S>, _: Vector<S>) -> Vector<S> {
        value.mul_add(self.share, total)
    }
}

#[derive(Clone, Copy)]
struct Sweep<'a> {
    window: &'a Window,
    channels: usize,
    geometry: Geometry<'a>,
    input: &'a [f32],
}

/// Where a tap's channels start, in the input and in the weights.
type Tap = [usize; 2];

impl Sweep<'_> {
    #[inline(always)]
    fn run<S: Simd>(
        self,
        simd: S,
        fold: impl Fold,
        activation: Activation,
        residual: Option<&[f32]>,
        output: &mut [f32],
    ) {
        let Self { window, channels, .. } = self;
        let mut taps: Vec<Tap> = Vec::new();
        for (source, target) in self.geometry.images() {
            assert!(self.input.len() >= source.end() * channels);
            let clip = |x: usize| window.clip(1, x, source);
            let columns: Vec<(Range<usize>, usize)> = target.span(1).map(clip).collect();
            for y in target.span(0) {
                let (rows, top) = window.clip(0, y, source);
                let start = target.pixel(y, target.span(1).start) * channels;
                let line = &mut output[start..][..columns.len() * channels];
                // Pixels whose windows are clipped alike share one list of taps.
                let mut rest = &mut *line;
                for run in columns.chunk_by(|a, b| a.0 == b.0) {
                    let (columns, left) = &run[0];
                    taps.clear();
                    for (down, tap_y) in rows.clone().enumerate() {
                        let pixel = source.pixel(top + down * window.dilation[0], *left);
                        taps.extend(columns.clone().enumerate().map(|(across, tap_x)| {
                            [
                                pixel + across * window.dilation[1],
                                1 + tap_y * window.size[1] + tap_x,
                            ]
                            .map(|row| row * channels)
                        }));
                    }
                    let pixels =
                        rest.split_off_mut(..run.len() * channels).expect("within the line");
                    // SAFETY: `clip` keeps every tap of every pixel of the run inside the source tile.
                    unsafe { self.pixels(simd, fold, &taps, pixels) };
                }
                activation.finish(simd, line, residual.map(|values| &values[start..]));
            }
        }
    }

    /// Fills consecutive output pixels. `taps` are the first one's.
    ///
    /// # Safety
    /// Every tap of every pixel must lie in the input, and in the weights if there are any.
    #[inline(always)]
    unsafe fn pixels<S: Simd>(self, simd: S, fold: impl Fold, taps: &[Tap], output: &mut [f32]) {
        let (channels, count) = (self.channels, output.len() / self.channels);
        let mut pixel = 0;
        while pixel < count {
            let output = &mut output[pixel * channels..];
            // SAFETY: the caller's promise, and a block has no more pixels than remain.
            pixel += unsafe {
                match count - pixel {
                    _ if channels < 2 * lanes::<S>() => {
                        self.narrow(simd, fold, taps, pixel, output)
                    }
                    4.. => self.block::<S, 4>(simd, fold, taps, pixel, output),
                    3 => self.block::<S, 3>(simd, fold, taps, pixel, output),
                    2 => self.block::<S, 2>(simd, fold, taps, pixel, output),
                    _ => self.block::<S, 1>(simd, fold, taps, pixel, output),
                }
            };
        }
    }

    /// Fills `P` pixels from `first` on, two vectors of channels at a time, and returns `P`.
    ///
    /// # Safety
    /// As for [`Self::pixels`]. There must be two vectors of channels, and `P` pixels in `output`.
    #[inline(always)]
    unsafe fn block<S: Simd, const P: usize>(
        self,
        simd: S,
        fold: impl Fold,
        taps: &[Tap],
        first: usize,
        output: &mut [f32],
    ) -> usize {
        let (lanes, channels) = (lanes::<S>(), self.channels);
        let step = self.window.stride[1] * channels;
        let mut next = 0;
        while next < channels {
            // The last pair overlaps the one before, rather than running past the channels.
            let channel = next.min(channels - 2 * lanes);
            next += 2 * lanes;
            // SAFETY: two vectors from `channel` on lie within any pixel, and any row of weights.
            unsafe {
                let mut totals = [[splat(simd, 0.0); 2]; P];
                let bias = weights(simd, &fold, channel);
                totals.fill([fold.start(simd, bias[0]), fold.start(simd, bias[1])]);
                for &[input_at, weights_at] in taps {
                    let [left, right] = weights(simd, &fold, weights_at + channel);
                    let mut values = self.input.as_ptr().add(first * step + channel + input_at);
                    for total in &mut totals {
                        total[0] = fold.add::<S>(total[0], read(simd, values), left);
                        total[1] = fold.add::<S>(total[1], read(simd, values.add(lanes)), right);
                        values = values.wrapping_add(step);
                    }
                }
                for (pixel, [left, right]) in totals.into_iter().enumerate() {
                    let to = output.as_mut_ptr().add(pixel * channels + channel);
                    write::<S>(left, to);
                    write::<S>(right, to.add(lanes));
                }
            }
        }
        P
    }

    /// Fills one pixel that has too few channels for [`Self::block`], and returns 1.
    #[inline(always)]
    fn narrow<S: Simd>(
        self,
        simd: S,
        fold: impl Fold,
        taps: &[Tap],
        pixel: usize,
        output: &mut [f32],
    ) -> usize {
        let shift = pixel * self.window.stride[1] * self.channels;
        // A pool ignores its weights, so any numbers will do.
        let weights = |at: usize| fold.weights().map_or(self.input, |weights| &weights[at..]);
        for (index, to) in output[..self.channels].chunks_mut(lanes::<S>()).enumerate() {
            let channel = index * lanes::<S>();
            let mut total = fold.start(simd, load(simd, weights(channel)));
            for &[input_at, weights_at] in taps {
                let value = load(simd, &self.input[shift + input_at + channel..]);
                total = fold.add::<S>(total, value, load(simd, weights(weights_at + channel)));
            }
            store::<S>(total, to);
        }
        1
    }
}

/// # Safety
/// If the fold has weights, two vectors of them must start at `at`.
#[inline(always)]
unsafe fn weights<S: Simd>(simd: S, fold: &impl Fold, at: usize) -> [Vector<S>; 2] {
    match fold.weights() {
        Some(weights) => unsafe {
            let start = weights.as_ptr().add(at);
            [read(simd, start), read(simd, start.add(lanes::<S>()))]
        },
        None => [splat(simd, 0.0); 2],
    }
}
