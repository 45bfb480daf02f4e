//! Which pixels a probe keeps.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::PatchSet;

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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Tsify)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    /// The indices of each of its rows of pixels, in an image of this width.
    pub(crate) fn rows(self, image_width: u32) -> impl Iterator<Item = Range<usize>> {
        (self.y..self.y + self.height).map(move |y| {
            let start = (y * image_width + self.x) as usize;
            start..start + self.width as usize
        })
    }
}
