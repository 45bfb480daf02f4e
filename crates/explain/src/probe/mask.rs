//! Which pixels a probe keeps.

use serde::{Deserialize, Serialize};

/// A mask `M` in 0..1 turns the image `x` into `M·x + (1 − M)·baseline`, before normalisation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mask {
    /// Keeps everything.
    #[default]
    Whole,
    /// Hides one rectangle, which lies inside the image.
    Window(Rect),
    /// Keeps these patches: a binary grid, enlarged bilinearly with corners aligned.
    Patches(PatchSet),
}

/// A rectangle of pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// Some of the patches of a square grid. Patch `grid × row + column` is that bit of `bits`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PatchSet {
    /// Patches along a side, from 2 to 16.
    pub grid: u8,
    pub bits: [u32; 8],
}
