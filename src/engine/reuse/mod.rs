//! Exact reuse of the activations that a mask cannot have changed.
//!
//! Most probes differ from a *reference* probe, such as the unmasked image, only inside a
//! rectangle. Each convolution widens that rectangle a little, and nothing outside it changes. So a
//! batch carries one tile per image, and fetches the tile's surroundings from the reference's
//! activations. Reuse ends where a tile covers its map, or at a step that mixes all pixels.

mod change;
mod references;
mod schedule;

pub use change::Change;
pub use references::References;
pub use schedule::{Action, Outline, Schedule};

use std::ops::Range;

/// Part of a feature map: its rows and its columns.
pub type Region = [Range<usize>; 2];

pub fn whole(shape: &[usize]) -> Region {
    [0..shape[0], 0..shape[1]]
}

fn area(region: &Region) -> usize {
    region[0].len() * region[1].len()
}

/// The part of `start..end` within `0..side`, but never nothing: it is always safe to compute more.
fn clip(start: isize, end: isize, side: usize) -> Range<usize> {
    let start = start.clamp(0, side as isize - 1);
    start as usize..end.clamp(start + 1, side as isize) as usize
}
