//! A structured attention graph. A patch is `grid × row + column`, and probabilities are absolute.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::probe::PatchSet;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Sag {
    /// Patches along a side.
    pub grid: u8,
    /// Up to three roots, smallest first, and then what is shown of their descendants.
    pub nodes: Vec<SagNode>,
    pub edges: Vec<SagEdge>,
    /// Every root found, smallest first. Each is sufficient, no one patch can go from it, and no
    /// subset of it in `scores` is sufficient.
    pub roots: Vec<ScoredSet>,
    /// The size of the largest group of shown roots in which any two share at most one patch.
    pub diverse_roots: usize,
    /// How many passes it took to find the first root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_root_passes: Option<usize>,
    /// The nodes that were expanded on request.
    pub expanded: Vec<Vec<u8>>,
    /// Every set that was scored, in order.
    pub scores: Vec<ScoredSet>,
}

impl Sag {
    /// The probability that was scored for these patches, given in any order.
    pub fn probability_of(&self, patches: &[u8]) -> Option<f32> {
        let set = |patches: &[u8]| PatchSet::new(self.grid, patches.iter().copied());
        let scored = self.scores.iter().find(|scored| set(&scored.patches) == set(patches))?;
        Some(scored.probability)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
pub struct SagNode {
    pub patches: Vec<u8>,
    pub probability: f32,
    pub root: bool,
    /// Expanding this node would show more children.
    pub more: bool,
}

/// Node `to` is node `from` without the patch `removed`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct SagEdge {
    pub from: usize,
    pub to: usize,
    pub removed: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ScoredSet {
    pub patches: Vec<u8>,
    pub probability: f32,
}
