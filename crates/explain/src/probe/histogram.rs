//! Counts of pixel values, and the augmentations that depend on them. These follow Pillow.

use crate::picture::grey;

const GREY: usize = 3;

/// How many pixels have each level of red, green, blue and grey.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Histogram([[i32; 256]; 4]);

impl Histogram {
    pub fn of(pixels: &[[u8; 3]]) -> Self {
        let mut histogram = Self([[0; 256]; 4]);
        histogram.add(pixels, 1);
        histogram
    }

    /// Counts each pixel this many more times, or fewer if negative.
    pub fn add(&mut self, pixels: &[[u8; 3]], times: i32) {
        for &rgb in pixels {
            for (counts, level) in self.0.iter_mut().zip([rgb[0], rgb[1], rgb[2], grey(rgb)]) {
                counts[usize::from(level)] += times;
            }
        }
    }

    pub fn mean_grey(&self) -> u8 {
        let counts = self.0[GREY].map(i64::from);
        let pixels: i64 = counts.iter().sum();
        let total: i64 = (0..).zip(counts).map(|(level, count)| level * count).sum();
        ((2 * total + pixels) / (2 * pixels)) as u8
    }

    /// The table that stretches a channel's darkest and lightest levels to 0 and 255.
    pub fn autocontrast(&self, channel: usize) -> [u8; 256] {
        let Some((darkest, lightest)) = self.extremes(channel) else { return unchanged() };
        let scale = 255.0 / (lightest - darkest) as f64;
        std::array::from_fn(|level| (level as f64 * scale - darkest as f64 * scale) as u8)
    }

    /// The table that spreads a channel's pixels evenly over the levels.
    pub fn equalise(&self, channel: usize) -> [u8; 256] {
        let counts = &self.0[channel];
        let Some((_, lightest)) = self.extremes(channel) else { return unchanged() };
        let step = counts[..lightest].iter().sum::<i32>() / 255;
        if step == 0 {
            return unchanged();
        }
        let mut darker = step / 2;
        counts.map(|count| {
            let level = (darker / step).min(255) as u8;
            darker += count;
            level
        })
    }

    /// A channel's darkest and lightest levels, if they differ.
    fn extremes(&self, channel: usize) -> Option<(usize, usize)> {
        let mut used = (0..256).filter(|&level| self.0[channel][level] > 0);
        used.next().zip(used.next_back())
    }
}

fn unchanged() -> [u8; 256] {
    std::array::from_fn(|level| level as u8)
}
