//! The one form that every model takes: a list of plain, unfused operations.
//!
//! Shapes and axes describe one image. The batch axis is implicit, and no operation can see it.

mod op;

pub use op::{Attention, Binary, Conv, Op, Pool, PoolKind, Reduction, Unary, Window};

use std::sync::Arc;

/// The most axes that a value may have.
pub const MAX_RANK: usize = 6;

/// A node's output: its position in [`Graph::nodes`].
pub type Value = usize;

#[derive(Debug, Clone)]
pub struct Graph {
    /// Each node follows its inputs. The first is the only [`Op::Input`].
    pub nodes: Vec<Node>,
    /// The input of the last linear layer, of any shape.
    pub features: Value,
    /// One score per class before softmax, of shape `[classes]`.
    pub logits: Value,
}

#[derive(Debug, Clone)]
pub struct Node {
    /// The layer's name in the checkpoint, for messages and profiles.
    pub name: String,
    pub op: Op,
    /// At least one of these depends on the image: readers fold what is constant.
    pub inputs: Vec<Value>,
    /// From one to [`MAX_RANK`] axes, none of them empty.
    pub shape: Vec<usize>,
}

/// Weights in row-major order. Clones share the numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    pub data: Arc<Vec<f32>>,
}
