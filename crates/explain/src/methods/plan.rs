//! What settings will cost, known before any pass is run.

use super::{igos, metrics, sag, windows};
use crate::error::ensure;
use crate::picture::Preprocessing;
use crate::probe::PASSES_PER_GRADIENT;
use crate::settings::MAX_PASSES;
use crate::{Method, Placement, Result, Settings};

impl Settings {
    /// The `passes` of the result, for a model's input of this size: exact for most heatmaps, the
    /// most for I-GOS, the least for integrated gradients, and typical for a search or a flip.
    /// Refuses settings that do not fit, or that pass the limit.
    pub fn planned_passes(&self, width: u32, height: u32) -> Result<usize> {
        self.validate()?;
        Preprocessing { width, height, ..Preprocessing::default() }.validate()?;
        let passes = method_passes(self, [height, width])?.saturating_add(metrics::passes(self));
        ensure!(
            passes <= MAX_PASSES,
            TooLarge,
            "These settings need {passes} passes, and the limit is {MAX_PASSES}. Use a longer \
             stride, or fewer views, masks or steps."
        );
        Ok(passes + 1 + if self.flip { sag::TYPICAL_FLIP_PASSES } else { 0 })
    }
}

/// Neither the metrics count here, nor the pass that classifies the image.
pub(super) fn method_passes(settings: &Settings, size_px: [u32; 2]) -> Result<usize> {
    let mut parts = 0usize;
    for part in settings.parts() {
        parts = parts.saturating_add(method_passes(&part, size_px)?);
    }
    let placing = match settings.placement() {
        Placement::Grid => 0,
        Placement::Gradient => PASSES_PER_GRADIENT,
    };
    let windows = || windows::count(settings, size_px);
    let cells = || {
        let [height, width] = size_px;
        let cells = settings.cells(width.min(height));
        ensure!(
            cells <= width.min(height) as usize,
            Settings,
            "A mask of {cells}×{cells} cells does not fit the model's {width}×{height} px input."
        );
        Ok(())
    };
    Ok(match settings.method {
        Method::Occlusion => placing + windows()?,
        Method::FeatureOcclusion => placing + windows()? + 1,
        Method::Subspace => placing + (windows()? + 1) * settings.views(),
        Method::Rise => cells().map(|()| settings.masks())?,
        Method::Igos => cells().map(|()| igos::most_passes(settings))?,
        Method::Gradcam => PASSES_PER_GRADIENT,
        Method::GuidedGradcam => 2 * PASSES_PER_GRADIENT,
        Method::IntegratedGradients => settings.steps() * PASSES_PER_GRADIENT,
        Method::Composition => parts,
        Method::Sag => settings.passes.unwrap_or(parts + sag::typical_passes(settings)).max(parts),
    })
}
