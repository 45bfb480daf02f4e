//! Loads, stores and elementary functions on the processor's vectors.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::{f32x4, prelude::*};

pub type Vector<S> = <S as Simd>::f32s;

/// The most lanes that any processor's vector has.
pub const MAX_LANES: usize = 16;

#[inline(always)]
pub const fn lanes<S: Simd>() -> usize {
    Vector::<S>::LEN
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Vector<S> {
    Vector::<S>::splat(simd, value)
}

/// # Safety
/// A whole vector must be readable at `from`.
#[inline(always)]
pub unsafe fn read<S: Simd>(simd: S, from: *const f32) -> Vector<S> {
    Vector::<S>::from_slice(simd, unsafe { std::slice::from_raw_parts(from, lanes::<S>()) })
}

/// # Safety
/// A whole vector must be writable at `to`.
#[inline(always)]
pub unsafe fn write<S: Simd>(value: Vector<S>, to: *mut f32) {
    value.store_slice(unsafe { std::slice::from_raw_parts_mut(to, lanes::<S>()) });
}

/// The start of `from`; lanes past its end are zero.
#[inline(always)]
pub fn load<S: Simd>(simd: S, from: &[f32]) -> Vector<S> {
    match from.get(..lanes::<S>()) {
        Some(whole) => Vector::<S>::from_slice(simd, whole),
        None => {
            let mut padded = [0.0; MAX_LANES];
            padded[..from.len()].copy_from_slice(from);
            Vector::<S>::from_slice(simd, &padded[..lanes::<S>()])
        }
    }
}

/// Writes as many lanes as fit.
#[inline(always)]
pub fn store<S: Simd>(value: Vector<S>, to: &mut [f32]) {
    match to.get_mut(..lanes::<S>()) {
        Some(whole) => value.store_slice(whole),
        None => {
            let mut padded = [0.0; MAX_LANES];
            value.store_slice(&mut padded[..lanes::<S>()]);
            to.copy_from_slice(&padded[..to.len()]);
        }
    }
}

/// Replaces each vector of `values`. A macro, because a closure that is not inlined would be
/// compiled without the processor's vector instructions.
macro_rules! update {
    ($simd:ident, $values:expr, |$x:ident $(, $y:ident in $others:ident)*| $result:expr) => {{
        use $crate::vector::{lanes, load, read, store, write};
        let values: &mut [f32] = $values;
        $(let $y: &[f32] = &$others[..values.len()];)*
        let whole = values.len() - values.len() % lanes::<S>();
        let mut at = 0;
        while at < whole {
            // SAFETY: every slice is `values.len()` long, and a vector at `at` ends by `whole`.
            let ($x, $($y,)*) = unsafe {
                (read($simd, values.as_ptr().add(at)), $(read($simd, $y.as_ptr().add(at)),)*)
            };
            let result = $result;
            // SAFETY: as for the reads.
            unsafe { write::<S>(result, values.as_mut_ptr().add(at)) };
            at += lanes::<S>();
        }
        if at < values.len() {
            let $x = load($simd, &values[at..]);
            $(let $y = load($simd, &$y[at..]);)*
            store::<S>($result, &mut values[at..]);
        }
    }};
}
pub(crate) use update;

/// `copy_from_slice` for short runs, where wasm's `memory.copy` costs more than the copying.
#[inline(always)]
pub fn copy<S: Simd>(simd: S, from: &[f32], to: &mut [f32]) {
    let from = &from[..to.len()];
    let Some(last) = to.len().checked_sub(4).filter(|&last| last < 64) else {
        return to.copy_from_slice(from);
    };
    let mut at = 0;
    loop {
        let start = at.min(last);
        f32x4::from_slice(simd, &from[start..][..4]).store_slice(&mut to[start..][..4]);
        if at >= last {
            break;
        }
        at += 4;
    }
}

/// Bounds by comparing and selecting, which wasm does in one instruction where its `max` takes
/// eight. A NaN in `self` stays.
pub trait Bound<S: Simd>: SimdFloat<S, Element = f32> {
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        self.simd_lt(floor).select(floor, self)
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        ceiling.simd_lt(self).select(ceiling, self)
    }
}

impl<S: Simd, V: SimdFloat<S, Element = f32>> Bound<S> for V {}

/// Constants for a loop. V8 would build one that it can see anew at each use, in three instructions.
#[inline(always)]
pub fn hoist<S: Simd, const N: usize>(simd: S, constants: [f32; N]) -> [Vector<S>; N] {
    let mut vectors = [splat(simd, 0.0); N];
    for (vector, constant) in vectors.iter_mut().zip(std::hint::black_box(constants)) {
        *vector = splat(simd, constant);
    }
    vectors
}

/// `eˣ`, to a few parts in 10⁷ near zero. It saturates at `e^±60`, so that what is computed from it
/// does not become subnormal, which is slow on some processors.
#[derive(Clone, Copy)]
pub struct Exp<S: Simd> {
    reduction: [Vector<S>; 4],
    series: [Vector<S>; 7],
}

impl<S: Simd> Exp<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        // Adding 1.5·2²³ rounds to a whole number, and leaves it and the exponent's bias in the low bits.
        let rounder = 12_582_912.0 + 127.0;
        // The series of 2ʳ: (ln 2)ⁿ/n!, highest power first.
        let series =
            [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, LN_2, 1.0];
        Self { reduction: hoist(simd, [-60.0, 60.0, LOG2_E, rounder]), series: hoist(simd, series) }
    }

    #[inline(always)]
    pub fn of(&self, x: Vector<S>) -> Vector<S> {
        let [min, max, log2_e, rounder] = self.reduction;
        let power = x.at_least(min).at_most(max) * log2_e;
        let rounded = power + rounder;
        polynomial::<S>(&self.series, power - (rounded - rounder))
            * Vector::<S>::from_bits(rounded.to_bits() << 23)
    }
}

/// The highest power's coefficient comes first.
#[inline(always)]
pub fn polynomial<S: Simd>(coefficients: &[Vector<S>], x: Vector<S>) -> Vector<S> {
    let mut value = coefficients[0];
    for &coefficient in &coefficients[1..] {
        value = value.mul_add(x, coefficient);
    }
    value
}

#[inline(always)]
pub fn sum<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let mut totals = [splat(simd, 0.0); 2];
    let mut pairs = values.chunks_exact(2 * lanes::<S>());
    for pair in &mut pairs {
        totals[0] += load(simd, pair);
        totals[1] += load(simd, &pair[lanes::<S>()..]);
    }
    (totals[0] + totals[1]).reduce_sum() + pairs.remainder().iter().sum::<f32>()
}
