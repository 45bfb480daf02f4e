//! The four transforms that every augmentation comes down to.

use crate::picture::{Picture, grey};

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

impl Transform {
    pub fn apply(&self, picture: &Picture) -> Picture {
        match *self {
            Self::Warp(matrix) => warp(picture, matrix),
            Self::Table(ref tables) => {
                recolour(picture, |rgb| std::array::from_fn(|c| tables[c][usize::from(rgb[c])]))
            }
            Self::Saturate { per_mille } => {
                recolour(picture, |rgb| rgb.map(|value| blend(grey(rgb), value, per_mille)))
            }
            Self::Sharpen { per_mille } => sharpen(picture, per_mille),
        }
    }
}

/// Goes from `dull` to `value` and, past 1000 per mille, beyond it.
pub(super) fn blend(dull: u8, value: u8, per_mille: i32) -> u8 {
    let (dull, value) = (i32::from(dull), i32::from(value));
    ((1000 * dull + per_mille * (value - dull)).clamp(0, 255_000) as u32 / 1000) as u8
}

fn recolour(picture: &Picture, colour: impl Fn([u8; 3]) -> [u8; 3]) -> Picture {
    let pixels: Vec<_> = picture.pixels().iter().map(|&rgb| colour(rgb)).collect();
    Picture { rgb: pixels.into_flattened(), ..*picture }
}

fn warp(picture: &Picture, [a, b, c, d, e, f]: [i32; 6]) -> Picture {
    Picture::from_fn(picture.width, picture.height, |x, y| {
        let (x, y) = (x as i32, y as i32);
        let (x, y) = (((a * x + b * y + c) >> 16) as u32, ((d * x + e * y + f) >> 16) as u32);
        if x < picture.width && y < picture.height { picture.pixel(x, y) } else { [0; 3] }
    })
}

fn sharpen(picture: &Picture, per_mille: i32) -> Picture {
    let mut sharp = picture.clone();
    let line = 3 * picture.width as usize;
    let lines: Vec<_> = picture.rgb.chunks(line).collect();
    for (near, out) in lines.windows(3).zip(sharp.rgb.chunks_mut(line).skip(1)) {
        let columns: Vec<u16> = (near[0].iter().zip(near[1]).zip(near[2]))
            .map(|((&above, &own), &below)| u16::from(above) + u16::from(own) + u16::from(below))
            .collect();
        for (value, sums) in out[3..].iter_mut().zip(columns.windows(7)) {
            let smooth = (4 * u16::from(*value) + sums[0] + sums[3] + sums[6] + 6) / 13;
            *value = blend(smooth as u8, *value, per_mille);
        }
    }
    sharp
}
