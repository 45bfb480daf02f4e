//! Grad-CAM, alone and times guided backpropagation.

use super::job::{Findings, Job};
use crate::Result;
use crate::probe::{Evaluator, Gradient, PASSES_PER_GRADIENT, Probe, Site};
use crate::report::{Heatmap, Unit};

pub(super) async fn gradcam(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    Ok(Findings::of_map(class_map(job).await?, PASSES_PER_GRADIENT))
}

/// Summed over the colour channels.
pub(super) async fn guided_gradcam(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let coarse = class_map(job).await?;
    let Gradient { shape: [height, width, channels], slopes, .. } =
        gradient(job, Site::GuidedInput).await?;
    let values: Vec<f32> = (slopes.chunks_exact(channels).zip(coarse.pixels()))
        .map(|(slopes, weight)| weight * slopes.iter().sum::<f32>())
        .collect();
    let heatmap = job.heatmap([height, width], &values, Unit::Arbitrary, true);
    Ok(Findings::of_map(heatmap, 2 * PASSES_PER_GRADIENT))
}

/// The last map's channels, each weighted by its mean slope, and summed. Only what is positive stays.
async fn class_map(job: &Job<'_, impl Evaluator>) -> Result<Heatmap> {
    let Gradient { shape: [rows, columns, channels], slopes, activations, .. } =
        gradient(job, Site::LastMap).await?;
    let mut weights = vec![0.0; channels];
    for pixel in slopes.chunks_exact(channels) {
        for (weight, slope) in weights.iter_mut().zip(pixel) {
            *weight += slope / (rows * columns) as f32;
        }
    }
    let weigh = |pixel: &[f32]| pixel.iter().zip(&weights).map(|(a, w)| a * w).sum::<f32>();
    let values: Vec<f32> =
        activations.chunks_exact(channels).map(|pixel| weigh(pixel).max(0.0)).collect();
    Ok(job.heatmap([rows, columns], &values, Unit::Arbitrary, false))
}

async fn gradient(job: &Job<'_, impl Evaluator>, site: Site) -> Result<Gradient> {
    job.memory.gradient(job.renderer().render(&Probe::default()), job.target.derivative(site)).await
}
