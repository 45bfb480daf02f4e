//! Turns a probe into the pixels that the model sees. GPU kernels are tested against this.

use super::{Baseline, Probe, Transform};
use crate::picture::Input;

/// One image, and its baselines once they are asked for.
pub struct Renderer {
    input: Input,
}

impl Renderer {
    pub fn new(input: Input) -> Self {
        Self { input }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The baseline's RGB in 0..255, row by row.
    pub fn baseline(&self, _baseline: Baseline) -> &[f32] {
        todo!()
    }

    /// What the probe's augmentation, if it has one, does to the image that its mask leaves.
    pub fn transform(&self, _probe: &Probe) -> Option<Transform> {
        todo!()
    }

    /// The normalised model input, height × width × channels.
    pub fn render(&self, _probe: &Probe) -> Vec<f32> {
        todo!()
    }
}
