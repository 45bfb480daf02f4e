//! SIMD kernels for the CPU, on channels-last `f32` data.
//!
//! Each is written once over `fearless_simd`'s vectors: 128 bits in wasm, the widest that the
//! processor has natively. Their plain twins are burn's operations; the engine's tests compare them.

mod activation;
mod attention;
mod buffer;
mod channelwise;
mod conv;
mod gemm;
mod geometry;
mod rows;
mod vector;
mod winograd;

pub use activation::{Activation, Ramp};
pub use attention::Attention;
pub use buffer::Buffer;
pub use channelwise::{max_pool, mean_pool};
pub use conv::{Conv, ConvSpec, Operands};
pub use gemm::{matmul, transpose};
pub use geometry::{Geometry, Tile, Window, splice};
pub use rows::{layer_norm, mean};
