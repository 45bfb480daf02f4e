//! The operations. Each means what its namesake in PyTorch means.

use super::Array;

#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// The normalised image, `[channels, height, width]`.
    Input,
    /// The same for every image. Only `Binary`, `MatMul` and `Concat` read one.
    Constant(Array),
    /// On `[channels, height, width]`.
    Conv(Conv),
    /// On the last axis. `weight` is `[outputs, inputs]`.
    Linear {
        weight: Array,
        bias: Option<Array>,
    },
    /// On `[channels, height, width]`.
    Pool(Pool),
    Unary(Unary),
    /// Two inputs of equal rank; an axis of length one is broadcast. Batch norm is a `Mul` and an
    /// `Add` by constants.
    Binary(Binary),
    /// The reduced axes stay, with length one.
    Reduce {
        kind: Reduction,
        axes: Vec<usize>,
    },
    /// Over the last axis.
    LayerNorm {
        weight: Array,
        bias: Array,
        epsilon: f32,
    },
    Softmax {
        axis: usize,
    },
    /// Two inputs of equal rank, at least two; leading axes of length one are broadcast.
    MatMul,
    /// Queries, keys and values, each `[groups, tokens, heads × depth]`, give that shape again.
    Attention(Attention),
    /// To the node's shape.
    Reshape,
    /// Output axis `i` is input axis `axes[i]`.
    Permute {
        axes: Vec<usize>,
    },
    Concat {
        axis: usize,
    },
    /// Picks these positions along one axis: a slice, a roll, a shuffle or a repeat.
    Gather {
        axis: usize,
        indices: Vec<usize>,
    },
    /// Adds `[before, after]` copies of `value` along each axis.
    Pad {
        widths: Vec<[usize; 2]>,
        value: f32,
    },
}

/// A window that slides over an image. Each pair is `[vertical, horizontal]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: [usize; 2],
    pub dilation: [usize; 2],
    /// Padding above and to the left.
    pub before: [usize; 2],
    /// Padding below and to the right. A pool's `ceil_mode` is more of it.
    pub after: [usize; 2],
}

impl Window {
    /// The window of a 1×1 convolution.
    pub const POINT: Self = Self::square(1, 1, 0);

    pub const fn square(size: usize, stride: usize, padding: usize) -> Self {
        Self {
            size: [size; 2],
            stride: [stride; 2],
            dilation: [1; 2],
            before: [padding; 2],
            after: [padding; 2],
        }
    }

    /// The distance from the first tap to the last, inclusive.
    pub fn span(&self, axis: usize) -> usize {
        (self.size[axis] - 1) * self.dilation[axis] + 1
    }

    /// How many positions the window takes on an image of this height and width; zero if it does
    /// not fit.
    pub fn output(&self, input: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|axis| {
            let padded = input[axis] + self.before[axis] + self.after[axis];
            padded.checked_sub(self.span(axis)).map_or(0, |room| room / self.stride[axis] + 1)
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Conv {
    /// `[outputs, inputs / groups, height, width]`.
    pub weight: Array,
    pub bias: Option<Array>,
    pub window: Window,
    pub groups: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pool {
    pub kind: PoolKind,
    /// Its dilation is one.
    pub window: Window,
}

/// A mean that leaves the padding out is `Mean` times a constant that corrects the border.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PoolKind {
    /// Padding never wins.
    Max,
    /// Padding counts as zeros.
    Mean,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unary {
    Relu,
    /// ReLU6 is `0..6`. Either bound may be infinite.
    Clamp {
        min: f32,
        max: f32,
    },
    LeakyRelu {
        slope: f32,
    },
    Sigmoid,
    /// `clamp(x/6 + ½, 0, 1)`.
    HardSigmoid,
    HardSwish,
    Silu,
    Gelu,
    /// GELU by its tanh approximation.
    GeluTanh,
    Softplus,
    Tanh,
    Erf,
    Exp,
    Log,
    Sqrt,
    Abs,
    Power {
        exponent: f32,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reduction {
    Mean,
    Sum,
    Max,
}

/// `softmax(scale · q·kᵀ + bias) · v`, per group and head.
#[derive(Debug, Clone, PartialEq)]
pub struct Attention {
    pub heads: usize,
    pub scale: f32,
    /// `[groups or 1, heads, tokens, tokens]`.
    pub bias: Option<Array>,
}
