//! Occlusion sensitivity with deep feature augmentation subspaces (OSA-DAS).
//!
//! The features of an image's views span a subspace. A window scores `1 − mean cos²` over the
//! canonical angles between the whole image's subspace and that of the image with the window
//! hidden. It all follows from dot products of features, which are taken as the answers arrive.

use futures::TryStreamExt;
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::dot::long_dot;
use super::job::{Findings, Job};
use super::windows::Windows;
use crate::Result;
use crate::probe::{Answer, Augmentation, Evaluator, Mask, Probe, Readout};
use crate::report::Unit;

/// A direction counts if its singular value is at least this share of the largest.
const MIN_SINGULAR_SHARE: f64 = 1e-3;

pub(super) async fn subspace(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let views = draw_views(job.settings().views.unwrap_or(8), job.settings().seed);
    let windows = Windows::new(job, views.len())?;
    let masks = [Mask::Whole].into_iter().chain(windows.rects.iter().map(|&r| Mask::Window(r)));
    let hidden: Vec<_> = masks.map(|mask| job.probe(mask)).collect();
    // View by view: a whole map is ready after each, and an engine can reuse a view's activations.
    let probes: Vec<_> = (views.iter())
        .flat_map(|&augmentation| {
            hidden.iter().map(move |probe| Probe { augmentation, ..probe.clone() })
        })
        .collect();

    let findings = |spans: &Spans| {
        let mut heatmap = windows.heatmap(&spans.scores(), Unit::SubspaceDistance, false);
        heatmap.augmentations = views[..spans.views()].iter().flatten().copied().collect();
        Findings::of_map(heatmap, spans.answers)
    };
    let mut spans = Spans::new(windows.rects.len(), views.len());
    let mut batches = job.memory.batches(&probes, Readout::Features);
    while let Some(batch) = batches.try_next().await? {
        batch.into_iter().for_each(|features| spans.push(features));
        if job.report_is_due() {
            job.report(spans.answers, probes.len(), findings(&spans));
        }
    }
    Ok(findings(&spans))
}

/// The unchanged image, then distinct TrivialAugment draws.
fn draw_views(count: usize, seed: u32) -> Vec<Option<Augmentation>> {
    let mut random = ChaCha8Rng::seed_from_u64(seed.into());
    let mut views = vec![None];
    while views.len() < count {
        let view = Augmentation::draw(&mut random);
        if !views.contains(&view) {
            views.push(view);
        }
    }
    views
}

/// The subspaces of the whole image and of each window, growing by a view at a time.
struct Spans {
    whole: Span,
    /// With each window's span, the dot products of the whole image's views (rows) with its own.
    windows: Vec<(Span, DMatrix<f64>)>,
    answers: usize,
}

impl Spans {
    fn new(windows: usize, views: usize) -> Self {
        let zeros = DMatrix::zeros(views, views);
        let whole = Span { features: Vec::new(), gram: zeros.clone() };
        Self { windows: vec![(whole.clone(), zeros); windows], whole, answers: 0 }
    }

    /// Takes the next answer. For each view, the whole image's comes first and then each window's.
    fn push(&mut self, features: Answer) {
        let position = self.answers % (self.windows.len() + 1);
        self.answers += 1;
        if position == 0 {
            return self.whole.push(features);
        }
        let (span, cross) = &mut self.windows[position - 1];
        let new = span.features.len();
        span.push(features);
        for old in 0..new {
            cross[(old, new)] = long_dot(&self.whole.features[old], &span.features[new]);
            cross[(new, old)] = long_dot(&self.whole.features[new], &span.features[old]);
        }
        cross[(new, new)] = long_dot(&self.whole.features[new], &span.features[new]);
    }

    /// How many views the scores use: those that every window has, or else the first.
    fn views(&self) -> usize {
        (self.answers / (self.windows.len() + 1)).max(1)
    }

    fn scores(&self) -> Vec<f32> {
        let views = self.views();
        let whole = self.whole.basis(views).transpose();
        let score = |(span, cross): &(Span, DMatrix<f64>)| {
            // The singular values of this matrix are the cosines of the canonical angles.
            let overlap = &whole * cross.view((0, 0), (views, views)) * span.basis(views);
            match overlap.shape() {
                (0, 0) => 0.0,
                (0, _) | (_, 0) => 1.0,
                (rows, columns) => {
                    (1.0 - overlap.norm_squared() / rows.min(columns) as f64).max(0.0)
                }
            }
        };
        let answered = self.windows.iter().take_while(|(span, _)| !span.features.is_empty());
        answered.map(|window| score(window) as f32).collect()
    }
}

#[derive(Clone)]
struct Span {
    features: Vec<Answer>,
    /// The features' dot products with each other, in the lower triangle.
    gram: DMatrix<f64>,
}

impl Span {
    fn push(&mut self, features: Answer) {
        let new = self.features.len();
        self.features.push(features);
        for old in 0..=new {
            self.gram[(new, old)] = long_dot(&self.features[new], &self.features[old]);
        }
    }

    /// An orthonormal basis for the first views, each scaled to unit length. A column holds the
    /// weights that make one direction from the unscaled features.
    fn basis(&self, views: usize) -> DMatrix<f64> {
        let scales: Vec<f64> = (0..views)
            .map(|view| self.gram[(view, view)])
            .map(|square| if square > 0.0 { square.sqrt().recip() } else { 0.0 })
            .collect();
        let unit = |i: usize, j: usize| self.gram[(i.max(j), i.min(j))] * scales[i] * scales[j];
        let eigen = DMatrix::from_fn(views, views, unit).symmetric_eigen();
        let least = eigen.eigenvalues.max() * MIN_SINGULAR_SHARE.powi(2);
        let kept: Vec<_> = (0..views).filter(|&i| eigen.eigenvalues[i] > least).collect();
        DMatrix::from_fn(views, kept.len(), |view, i| {
            scales[view] * eigen.eigenvectors[(view, kept[i])] / eigen.eigenvalues[kept[i]].sqrt()
        })
    }
}
