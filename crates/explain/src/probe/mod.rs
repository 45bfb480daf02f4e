//! Probes, the small variations of one image that methods ask about, and who answers them.

mod augmentation;
mod baseline;
mod evaluator;
mod gradient;
mod histogram;
mod mask;
mod memory;
mod patches;
mod render;
mod transform;

pub use augmentation::{Augmentation, Operation};
pub use baseline::Baseline;
pub use evaluator::{Evaluator, Readout};
pub use gradient::{Derivative, Gradient, PASSES_PER_GRADIENT, Site};
pub use mask::{Mask, PixelSet, Rect, SoftMask};
pub(crate) use memory::{Answer, Memory};
pub use patches::PatchSet;
pub use render::Renderer;
pub use transform::Transform;

use serde::{Deserialize, Serialize};

/// One variation of an image: hide what the mask hides, then augment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Probe {
    pub mask: Mask,
    pub baseline: Baseline,
    pub augmentation: Option<Augmentation>,
}
