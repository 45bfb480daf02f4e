//! The functions that can be fused onto the end of a convolution.

use fearless_simd::prelude::*;

use crate::vector::{Bound, Exp, Vector, hoist, polynomial, splat, update};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activation {
    Identity,
    Ramp(Ramp),
    /// `x` times the ramp, as in hard swish.
    TimesRamp(Ramp),
    Sigmoid,
    Silu,
    Gelu,
}

/// `clamp(slope·x + offset, min, max)`: ReLU, ReLU6 and the hard sigmoid.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ramp {
    pub slope: f32,
    pub offset: f32,
    pub min: f32,
    pub max: f32,
}

impl Ramp {
    pub const HARD_SIGMOID: Self = Self { slope: 1.0 / 6.0, offset: 0.5, min: 0.0, max: 1.0 };

    pub const fn clamp(min: f32, max: f32) -> Self {
        Self { slope: 1.0, offset: 0.0, min, max }
    }
}

impl Activation {
    /// Abramowitz and Stegun's 7.1.26, which is within 1.5e-7: for `z ≥ 0`, `erfc z` is `e^(−z²)`
    /// times a polynomial in `t = 1/(1 + p·z)`. These are `p`, and the coefficients of `t⁵` to `t`.
    pub const ERFC: (f32, [f32; 5]) =
        (0.327_591_1, [1.061_405_4, -1.453_152_1, 1.421_413_8, -0.284_496_72, 0.254_829_6]);

    /// Adds `residual`, if there is one, and then activates.
    #[inline(always)]
    pub(crate) fn finish<S: Simd>(self, simd: S, values: &mut [f32], residual: Option<&[f32]>) {
        if let Some(residual) = residual {
            update!(simd, values, |x, y in residual| x + y);
        }
        match self {
            Self::Identity => {}
            Self::Ramp(Ramp { slope: 1.0, offset: 0.0, min, max }) => {
                let (min, max) = (splat(simd, min), splat(simd, max));
                update!(simd, values, |x| x.at_least(min).at_most(max));
            }
            Self::Ramp(ramp) => update!(simd, values, |x| climb(simd, ramp, x)),
            Self::TimesRamp(ramp) => update!(simd, values, |x| x * climb(simd, ramp, x)),
            Self::Sigmoid => {
                let (exp, [one]) = (Exp::new(simd), hoist(simd, [1.0]));
                update!(simd, values, |x| one / (exp.of(-x) + one));
            }
            Self::Silu => {
                let (exp, [zero, one]) = (Exp::new(simd), hoist(simd, [0.0, 1.0]));
                update!(simd, values, |x| x / (exp.of(zero - x) + one));
            }
            Self::Gelu => gelu(simd, values),
        }
    }
}

#[inline(always)]
fn climb<S: Simd>(simd: S, ramp: Ramp, x: Vector<S>) -> Vector<S> {
    x.mul_add(ramp.slope, ramp.offset)
        .at_least(splat(simd, ramp.min))
        .at_most(splat(simd, ramp.max))
}

/// `x·Φ(x)`, which is `max(x, 0) − |x|·erfc(|x|/√2)/2`.
#[inline(always)]
fn gelu<S: Simd>(simd: S, values: &mut [f32]) {
    let (p, coefficients) = Activation::ERFC;
    let (exp, coefficients) = (Exp::new(simd), hoist(simd, coefficients.map(|value| value / 2.0)));
    let [zero, one, minus_half, p] =
        hoist(simd, [0.0, 1.0, -0.5, p * std::f32::consts::FRAC_1_SQRT_2]);
    update!(simd, values, |x| {
        let t = one / x.abs().mul_add(p, one);
        x.at_least(zero)
            - x.abs() * t * polynomial::<S>(&coefficients, t) * exp.of(x * x * minus_half)
    });
}
