//! Integrated gradients: each pixel's part in the change of the logit, from the baseline to the image.

use std::f64::consts::PI;

use futures::TryStreamExt;

use super::job::{Findings, Job};
use crate::Result;
use crate::probe::{Evaluator, Mask, PASSES_PER_GRADIENT, PatchSet, Probe, Site};
use crate::report::Unit;

pub(super) async fn integrated_gradients(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let image = job.renderer().render(&Probe::default());
    let baseline = job.renderer().render(&job.probe(Mask::Patches(PatchSet::new(2, []))));
    let change: Vec<f32> = image.iter().zip(&baseline).map(|(to, from)| to - from).collect();
    let shape = [job.picture().height as usize, job.picture().width as usize];
    let channels = image.len() / (shape[0] * shape[1]);

    let nodes = gauss_legendre(job.settings().steps());
    let along = |&(share, _): &(f32, f32)| -> Vec<f32> {
        baseline.iter().zip(&change).map(|(from, by)| from + share * by).collect()
    };
    let derivative = job.target.derivative(Site::Input);
    let mut batches = job.memory.gradients(nodes.iter().map(along), derivative);

    let (mut values, mut done) = (vec![0.0; shape[0] * shape[1]], 0);
    let findings = |job: &Job<'_, _>, values: &[f32], done: usize| {
        Findings::of_map(job.heatmap(shape, values, Unit::Logit, true), PASSES_PER_GRADIENT * done)
    };
    while let Some(batch) = batches.try_next().await? {
        for (gradient, (_, weight)) in batch.iter().zip(&nodes[done..]) {
            let pixels = gradient.slopes.chunks_exact(channels).zip(change.chunks_exact(channels));
            for (value, (slopes, change)) in values.iter_mut().zip(pixels) {
                *value += weight * slopes.iter().zip(change).map(|(a, b)| a * b).sum::<f32>();
            }
        }
        done += batch.len();
        if job.report_is_due() {
            let so_far = findings(job, &values, done);
            job.report(PASSES_PER_GRADIENT * done, PASSES_PER_GRADIENT * nodes.len(), so_far);
        }
    }
    Ok(findings(job, &values, done))
}

/// The nodes in 0..1, rising, and their weights. Each is a root of Legendre's polynomial, found by
/// Newton's method.
fn gauss_legendre(count: usize) -> Vec<(f32, f32)> {
    let degree = count as f64;
    let value_and_slope = |x: f64| {
        let next = |(last, before): (f64, f64), n: f64| {
            (((2.0 * n - 1.0) * x * last - (n - 1.0) * before) / n, last)
        };
        let (value, before) = (1..=count).map(|n| n as f64).fold((1.0, 0.0), next);
        (value, degree * (x * value - before) / (x * x - 1.0))
    };
    let node = |index: usize| {
        let mut x = -(PI * (index as f64 + 0.75) / (degree + 0.5)).cos();
        for _ in 0..4 {
            let (value, slope) = value_and_slope(x);
            x -= value / slope;
        }
        let weight = 1.0 / ((1.0 - x * x) * value_and_slope(x).1.powi(2));
        (((x + 1.0) / 2.0) as f32, weight as f32)
    };
    (0..count).map(node).collect()
}
