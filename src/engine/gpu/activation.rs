//! The end of a fused convolution: its residual and its activation.

use cubecl::prelude::*;
use keyhole_kernels::{Activation, Ramp};

/// Every piecewise-linear activation is a ramp with different numbers, so they share one shader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Curve {
    Ramp,
    Sigmoid,
    Gelu,
}

#[derive(CubeLaunch, CubeType)]
pub struct Finish {
    slope: f32,
    offset: f32,
    min: f32,
    max: f32,
    /// Whether the curve is a gate that multiplies its argument, as in both kinds of swish.
    gates: u32,
    has_residual: u32,
    #[cube(comptime)]
    curve: Curve,
}

pub fn finish(activation: Activation, residual: bool) -> FinishLaunch {
    let unbounded = Ramp::clamp(f32::MIN, f32::MAX);
    let (curve, Ramp { slope, offset, min, max }, gates) = match activation {
        Activation::Identity => (Curve::Ramp, unbounded, false),
        Activation::Ramp(ramp) => (Curve::Ramp, ramp, false),
        Activation::TimesRamp(ramp) => (Curve::Ramp, ramp, true),
        Activation::Sigmoid => (Curve::Sigmoid, unbounded, false),
        Activation::Silu => (Curve::Sigmoid, unbounded, true),
        Activation::Gelu => (Curve::Gelu, unbounded, true),
    };
    FinishLaunch::new(slope, offset, min, max, gates.into(), residual.into(), curve)
}

#[cube]
impl Finish {
    /// The result at `index`, from the convolution's sum there.
    pub fn apply<N: Size>(
        &self,
        sum: Vector<f32, N>,
        residual: &[Vector<f32, N>],
        index: usize,
    ) -> Vector<f32, N> {
        let mut x = sum;
        if self.has_residual != 0 {
            x += residual[index];
        }
        let one = Vector::new(1.0f32);
        let y = match comptime![self.curve] {
            Curve::Ramp => {
                // Unlike `clamp`, comparisons let a NaN through.
                let (min, max) = (Vector::new(self.min), Vector::new(self.max));
                let line = fma(x, Vector::new(self.slope), Vector::new(self.offset));
                select_many(
                    line.less_than(&min),
                    min,
                    select_many(line.greater_than(&max), max, line),
                )
            }
            // A shader may not rely on overflow to infinity.
            Curve::Sigmoid => one / (one + (-x).min(Vector::new(80.0f32)).exp()),
            Curve::Gelu => normal_cdf(x),
        };
        select(self.gates != 0, x * y, y)
    }
}

#[cube]
fn normal_cdf<N: Size>(x: Vector<f32, N>) -> Vector<f32, N> {
    let one = Vector::new(1.0f32);
    let t = one
        / fma(
            x.abs(),
            Vector::new(comptime![Activation::ERFC.0 * std::f32::consts::FRAC_1_SQRT_2]),
            one,
        );
    let mut polynomial = Vector::new(0.0f32);
    #[unroll]
    for term in 0..5usize {
        polynomial = (polynomial + Vector::new(comptime![Activation::ERFC.1[term] / 2.0])) * t;
    }
    let tail = polynomial * (x * x * Vector::new(-0.5f32)).exp();
    select_many(x.less_than(&Vector::new(0.0f32)), tail, one - tail)
}
