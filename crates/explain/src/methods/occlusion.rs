//! Occlusion sensitivity.

use futures::TryStreamExt;

use super::job::{Findings, Job};
use super::windows::Windows;
use crate::Result;
use crate::probe::{Evaluator, Mask, Readout};
use crate::report::Unit;

/// Keeps a score finite when hiding a window revives a class that had no chance at all.
const MAX_LOG_RATIO: f32 = 80.0;

/// A window scores `1 − p(hidden)/p(image)`: positive where hiding it hurt the class.
pub(super) async fn occlusion(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let windows = Windows::new(job, 1)?;
    let probes: Vec<_> = windows.rects.iter().map(|&rect| job.probe(Mask::Window(rect))).collect();
    let findings = |scores: &[f32]| {
        Findings::of_map(windows.heatmap(scores, Unit::ProbabilityFall, true), scores.len())
    };

    let mut scores = Vec::with_capacity(probes.len());
    let mut batches = job.memory.batches(&probes, Readout::Logits);
    while let Some(batch) = batches.try_next().await? {
        let log_ratios = batch.iter().map(|answer| {
            job.target.log_probability(answer) - job.target.log_probability(&job.whole)
        });
        scores.extend(log_ratios.map(|log_ratio| 1.0 - log_ratio.min(MAX_LOG_RATIO).exp()));
        if job.report_is_due() {
            job.report(scores.len(), probes.len(), findings(&scores));
        }
    }
    Ok(findings(&scores))
}
