//! Probes, the small variations of one image that methods ask about, and who answers them.

mod augmentation;
mod evaluator;
mod mask;
mod render;

pub use augmentation::{Augmentation, Transform};
pub use evaluator::{Evaluator, Readout};
pub use mask::{Mask, PatchSet, Rect};
pub use render::Renderer;

use serde::{Deserialize, Serialize};

/// One variation of an image: hide what the mask hides, then augment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Probe {
    pub mask: Mask,
    pub baseline: Baseline,
    pub augmentation: Option<Augmentation>,
}

/// What shows where a mask hides the image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Baseline {
    /// True black, which is not zero after normalisation.
    #[default]
    Black,
    /// The model's mean colour.
    Mean,
    /// A heavy blur of the image.
    Blur,
}
