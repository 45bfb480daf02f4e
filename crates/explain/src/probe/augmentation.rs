//! TrivialAugment's operations, and the four transforms that they come down to.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Augmentation {}

/// What an augmentation does to one hidden image, rounded to 8 bits (`⌊v + ½⌋`). All arithmetic is
/// on integers, so that every device gets the same pixels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Transform {
    /// With `[a, b, c, d, e, f]`, pixel `(x, y)` is taken from `((a·x + b·y + c) >> 16,
    /// (d·x + e·y + f) >> 16)`, and is black if that lies outside the image.
    Warp([i32; 6]),
    /// Looks each value up in its channel's table.
    Table(Box<[[u8; 256]; 3]>),
    /// `clamp((1000·g + per_mille·(v − g)) / 1000)`, where `g` is the pixel's grey,
    /// `(19595·red + 38470·green + 7471·blue + 32768) >> 16`.
    Saturate { per_mille: i32 },
    /// The same blend, where `g` is the 3×3 smoothing `(4·v + sum of the nine + 6) / 13`. Pixels on
    /// the border stay as they are.
    Sharpen { per_mille: i32 },
}
