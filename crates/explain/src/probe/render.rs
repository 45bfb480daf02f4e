//! Turns a probe into the pixels that the model sees. GPU kernels are tested against this.

use std::sync::OnceLock;

use super::histogram::Histogram;
use super::{Baseline, Mask, Probe, Transform};
use crate::picture::{Input, Picture};

/// One image, and its baselines once they are asked for.
pub struct Renderer {
    input: Input,
    baselines: [OnceLock<Vec<f32>>; 3],
    baseline_pictures: [OnceLock<Picture>; 3],
    histogram: OnceLock<Histogram>,
}

impl Renderer {
    pub fn new(input: Input) -> Self {
        let (baselines, baseline_pictures, histogram) = Default::default();
        Self { input, baselines, baseline_pictures, histogram }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The baseline's RGB in 0..255, row by row.
    pub fn baseline(&self, baseline: Baseline) -> &[f32] {
        self.baselines[baseline as usize].get_or_init(|| baseline.values(&self.input))
    }

    /// The baseline, rounded to 8 bits.
    pub fn baseline_picture(&self, baseline: Baseline) -> &Picture {
        self.baseline_pictures[baseline as usize]
            .get_or_init(|| self.round(self.baseline(baseline)))
    }

    /// What the probe's augmentation, if it has one, does to the image that its mask leaves.
    pub fn transform(&self, probe: &Probe) -> Option<Transform> {
        let Picture { width, height, .. } = self.input.picture;
        Some(probe.augmentation?.transform(width, height, || self.hidden_histogram(probe)))
    }

    /// What the model sees, in 8 bits and before normalisation.
    pub fn picture(&self, probe: &Probe) -> Picture {
        let hidden = self.hidden_picture(probe);
        match self.transform(probe) {
            Some(transform) => transform.apply(&hidden),
            None => hidden,
        }
    }

    /// The normalised model input, height × width × channels.
    pub fn render(&self, probe: &Probe) -> Vec<f32> {
        let mut values = match probe.augmentation {
            Some(_) => to_floats(&self.picture(probe)),
            None => self.hidden(probe),
        };
        let pixels = values.as_chunks_mut::<3>().0;
        let channel =
            |[r, g, b, one]: [f32; 4], rgb: [f32; 3]| r * rgb[0] + g * rgb[1] + b * rgb[2] + one;
        if let [first, second, third] = self.input.channels[..] {
            for rgb in pixels {
                *rgb = [channel(first, *rgb), channel(second, *rgb), channel(third, *rgb)];
            }
            values
        } else {
            pixels.iter().map(|&rgb| channel(self.input.channels[0], rgb)).collect()
        }
    }

    /// `M·x + (1 − M)·baseline`, unrounded.
    fn hidden(&self, probe: &Probe) -> Vec<f32> {
        let Picture { width, height, .. } = self.input.picture;
        let mut values = to_floats(&self.input.picture);
        let pixels = values.as_chunks_mut::<3>().0;
        let under = self.baseline(probe.baseline).as_chunks::<3>().0;
        match probe.mask {
            Mask::Whole => {}
            Mask::Window(window) => {
                window.rows(width).for_each(|row| pixels[row.clone()].copy_from_slice(&under[row]));
            }
            _ => {
                let weights = probe.mask.weights(width, height);
                for ((rgb, under), kept) in pixels.iter_mut().zip(under).zip(weights) {
                    *rgb = std::array::from_fn(|c| kept * rgb[c] + (1.0 - kept) * under[c]);
                }
            }
        }
        values
    }

    /// [`Self::hidden`] in 8 bits. A window needs no arithmetic.
    fn hidden_picture(&self, probe: &Probe) -> Picture {
        let Mask::Window(window) = probe.mask else { return self.round(&self.hidden(probe)) };
        let mut picture = self.input.picture.clone();
        let under = self.baseline_picture(probe.baseline).pixels();
        for row in window.rows(picture.width) {
            picture.rgb.as_chunks_mut().0[row.clone()].copy_from_slice(&under[row]);
        }
        picture
    }

    /// For a window, corrects the whole image's counts, since a GPU's pass is quicker than a recount.
    fn hidden_histogram(&self, probe: &Probe) -> Histogram {
        let Mask::Window(window) = probe.mask else {
            return Histogram::of(self.hidden_picture(probe).pixels());
        };
        let picture = &self.input.picture;
        let under = self.baseline_picture(probe.baseline).pixels();
        let mut histogram = self.histogram.get_or_init(|| Histogram::of(picture.pixels())).clone();
        for row in window.rows(picture.width) {
            histogram.add(&picture.pixels()[row.clone()], -1);
            match probe.baseline {
                Baseline::Black | Baseline::Mean => histogram.add(&under[..1], row.len() as i32),
                Baseline::Blur => histogram.add(&under[row], 1),
            }
        }
        histogram
    }

    fn round(&self, values: &[f32]) -> Picture {
        let rgb = values.iter().map(|value| (value + 0.5) as u8).collect();
        Picture { rgb, ..self.input.picture }
    }
}

fn to_floats(picture: &Picture) -> Vec<f32> {
    picture.rgb.iter().map(|&value| value.into()).collect()
}
