//! I-GOS: descends along integrated gradients to a small, smooth mask that takes the class away.

use std::f32::consts::TAU;

use futures::TryStreamExt;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::job::{FLAT, Findings, Job};
use super::random;
use crate::grid::{Alignment, Enlargement};
use crate::probe::{
    Derivative, Evaluator, Mask, PASSES_PER_GRADIENT, PatchSet, Probe, Readout, Site, SoftMask,
};
use crate::report::{Heatmap, Unit};
use crate::{Result, Settings};

/// The objective is `p + AREA_WEIGHT·mean(1 − M) + ROUGHNESS_WEIGHT·TV₂(M)`.
const AREA_WEIGHT: f32 = 1.0;
const ROUGHNESS_WEIGHT: f32 = 20.0;
/// Added to the normalised image at each point of the path.
const NOISE_DEVIATION: f32 = 0.2;

const FIRST_STEP: f32 = 200.0;
const STEP_DECAY: f32 = 0.2;
/// The last is 2e-5.
const TRIED_STEPS: usize = 11;
/// A round costs a wait for the device, and one of the first few steps is nearly always taken.
const STEPS_PER_ROUND: usize = 4;
const ARMIJO: f32 = 1e-4;

pub(super) fn most_passes(settings: &Settings) -> usize {
    settings.iterations() * (settings.steps() * PASSES_PER_GRADIENT + TRIED_STEPS)
}

/// The map is `1 − M`.
pub(super) async fn igos(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let mut descent = Descent::new(job);
    let iterations = job.settings().iterations();
    let each = most_passes(job.settings()) / iterations;
    for later in (0..iterations).rev() {
        let direction = descent.direction(job, later * each + TRIED_STEPS).await?;
        descent.step(job, &direction).await?;
    }
    Ok(descent.findings(job))
}

struct Descent {
    side: usize,
    enlargement: Enlargement,
    /// The normalised baseline, and the image less that.
    baseline: Vec<f32>,
    change: Vec<f32>,
    /// Twice an image's length. Each point of a path takes a stretch of it, since drawing afresh
    /// would take longer than a GPU's pass.
    noise: Vec<f32>,
    random: ChaCha8Rng,
    mask: Vec<f32>,
    objective: f32,
    passes: usize,
}

impl Descent {
    fn new(job: &Job<'_, impl Sized>) -> Self {
        let (side, mut random) = (job.settings().cells(), random(job.settings().seed, 0));
        let baseline = job.renderer().render(&job.probe(Mask::Patches(PatchSet::new(2, []))));
        let image = job.renderer().render(&Probe::default());
        let gaussian = |_| {
            let radius = (-2.0 * (1.0 - random.random::<f32>()).ln()).sqrt();
            NOISE_DEVIATION * radius * (TAU * random.random::<f32>()).cos()
        };
        Self {
            side,
            enlargement: Enlargement::new([side; 2], job.size_px(), Alignment::Corners),
            change: image.iter().zip(&baseline).map(|(image, under)| image - under).collect(),
            baseline,
            noise: (0..2 * image.len()).map(gaussian).collect(),
            random,
            mask: vec![1.0; side * side],
            objective: job.target.probability(&job.whole),
            passes: 0,
        }
    }

    /// The objective's gradient by the mask. That of `p` is the mean over the path from the baseline
    /// to the masked image. `later` passes may follow.
    async fn direction(
        &mut self,
        job: &mut Job<'_, impl Evaluator>,
        later: usize,
    ) -> Result<Vec<f32>> {
        let (steps, length) = (job.settings().steps(), self.change.len());
        let kept = self.enlargement.apply(&self.mask);
        let channels = length / kept.len();
        let shown: Vec<f32> = (self.change.chunks(channels).zip(kept))
            .flat_map(|(change, kept)| change.iter().map(move |change| kept * change))
            .collect();
        let shares = || (1..=steps).map(|step| step as f32 / steps as f32);
        let starts: Vec<_> =
            (0..steps).map(|_| self.random.random_range(0..length as u32)).collect();
        let images = shares().zip(starts).map(|(share, start)| {
            let parts = self.baseline.iter().zip(&shown).zip(&self.noise[start as usize..]);
            parts.map(|((under, shown), noise)| under + share * shown + noise).collect()
        });

        let derivative = Derivative { of_probability: true, ..job.target.derivative(Site::Input) };
        let mut batches = job.memory.gradients(images, derivative);
        let (mut mean_slopes, mut shares) = (vec![0.0; length], shares());
        let mut left = steps * PASSES_PER_GRADIENT;
        while let Some(batch) = batches.try_next().await? {
            for (gradient, share) in batch.iter().zip(&mut shares) {
                let weight = share / steps as f32;
                mean_slopes
                    .iter_mut()
                    .zip(&gradient.slopes)
                    .for_each(|(mean, slope)| *mean += weight * slope);
            }
            self.passes += batch.len() * PASSES_PER_GRADIENT;
            left -= batch.len() * PASSES_PER_GRADIENT;
            if job.report_is_due() {
                job.report_with(left + later, self.findings(job));
            }
        }
        let by_pixel: Vec<f32> = (mean_slopes.chunks(channels).zip(self.change.chunks(channels)))
            .map(|(slopes, change)| slopes.iter().zip(change).map(|(a, b)| a * b).sum())
            .collect();
        let by_cell = self.enlargement.gather(&by_pixel).into_iter();
        Ok(by_cell.zip(penalty(&self.mask, self.side).1).map(|(a, b)| a + b).collect())
    }

    /// Takes the longest step that lowers the objective enough, if any does.
    async fn step(&mut self, job: &Job<'_, impl Evaluator>, direction: &[f32]) -> Result<()> {
        let slope: f32 = direction.iter().map(|value| value * value).sum();
        let lengths: Vec<_> =
            (0..TRIED_STEPS).map(|i| FIRST_STEP * STEP_DECAY.powi(i as i32)).collect();
        for lengths in lengths.chunks(STEPS_PER_ROUND) {
            let moved = |length: &f32| -> Vec<f32> {
                let cells = self.mask.iter().zip(direction);
                cells.map(|(kept, slope)| (kept - length * slope).clamp(0.0, 1.0)).collect()
            };
            let masks: Vec<_> = lengths.iter().map(moved).collect();
            let probe = |mask: &Vec<f32>| job.probe(Mask::Soft(SoftMask::new(mask, None)));
            let probes: Vec<_> = masks.iter().map(probe).collect();
            let answers = job.memory.answers(&probes, Readout::Logits).await?;
            self.passes += probes.len();
            for ((mask, answer), length) in masks.into_iter().zip(answers).zip(lengths) {
                let objective = job.target.probability(&answer) + penalty(&mask, self.side).0;
                if objective <= self.objective - ARMIJO * length * slope {
                    (self.mask, self.objective) = (mask, objective);
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn findings(&self, job: &Job<'_, impl Sized>) -> Findings {
        let hidden: Vec<_> = self.mask.iter().map(|kept| 1.0 - kept).collect();
        let map = job.heatmap([self.side; 2], &hidden, Unit::Hiding, false);
        let (smooth, flat) = (Some(Alignment::Corners), map.flat || map.scale < FLAT);
        Findings::of_map(Heatmap { smooth, flat, ..map }, self.passes)
    }
}

/// The objective but for `p`, and its gradient. `TV₂` is the mean squared difference between
/// neighbours in a row, plus the same in a column.
fn penalty(mask: &[f32], side: usize) -> (f32, Vec<f32>) {
    let per_cell = AREA_WEIGHT / mask.len() as f32;
    let per_pair = ROUGHNESS_WEIGHT / (side * (side - 1)) as f32;
    let mut value = per_cell * mask.iter().map(|kept| 1.0 - kept).sum::<f32>();
    let mut slopes = vec![-per_cell; mask.len()];
    let across = (1..mask.len()).filter(|cell| cell % side > 0).map(|cell| (cell - 1, cell));
    for (before, cell) in across.chain((side..mask.len()).map(|cell| (cell - side, cell))) {
        let rise = mask[cell] - mask[before];
        value += per_pair * rise * rise;
        slopes[cell] += 2.0 * per_pair * rise;
        slopes[before] -= 2.0 * per_pair * rise;
    }
    (value, slopes)
}
