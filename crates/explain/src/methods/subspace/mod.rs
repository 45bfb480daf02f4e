//! Occlusion sensitivity with deep feature augmentation subspaces (OSA-DAS).
//!
//! The features of an image's views span a subspace. A window scores `1 − mean cos²` over the
//! canonical angles between the whole image's subspace and that of the image with the window hidden.

mod spans;
mod views;

pub use views::View;

use futures::TryStreamExt;
use spans::Spans;

use super::job::{Findings, Job};
use super::windows::Windows;
use crate::Result;
use crate::probe::{Augmentation, Evaluator, Probe, Readout};
use crate::report::{Heatmap, StatementKind, Unit};

pub(super) async fn subspace(job: &mut Job<'_, impl Evaluator>) -> Result<Findings> {
    let windows = Windows::place(job).await?;
    let settings = job.settings().clone();
    let whole_views = views::draw(&settings, None);
    let hidden: Vec<_> = (windows.probes(job).into_iter().enumerate())
        .map(|(window, probe)| (probe, views::draw(&settings, Some(window))))
        .collect();
    // View by view: a whole map is ready after each, and an engine can reuse a view's activations.
    let mut probes = Vec::new();
    for (view, &augmentation) in whole_views.iter().enumerate() {
        probes.push(Probe { augmentation, ..Probe::default() });
        let in_view = hidden.iter().map(|(probe, views)| (probe.clone(), views[view]));
        probes.extend(in_view.map(|(probe, augmentation)| Probe { augmentation, ..probe }));
    }

    let mut spans = Spans::new(hidden.len(), &settings);
    let mut shown: Option<Heatmap> = None;
    let mut batches = job.memory.batches(&probes, Readout::Features);
    while let Some(batch) = batches.try_next().await? {
        batch.into_iter().for_each(|features| spans.push(features));
        if job.report_is_due() {
            // After the first view, the map changes only when every window has one more.
            let is_current = |map: &Heatmap| {
                (map.windows.len(), map.augmentations.len() + 1) == (hidden.len(), spans.views())
            };
            let kept = shown.take().filter(is_current);
            let mut map = kept.unwrap_or_else(|| heatmap(&windows, &spans, &whole_views));
            map.windows.iter_mut().for_each(|window| window.angles.clear());
            let findings = windows.findings(shown.insert(map).clone(), spans.answers);
            job.report_with(probes.len() - spans.answers, findings);
        }
    }
    let map = heatmap(&windows, &spans, &whole_views);
    let statements = spans.filled_dimensions().filter(|_| map.flat).map(|features| {
        StatementKind::FlatMap.saying(format!(
            "The views span all {features} of this model's features, so no window can turn their \
             subspace. Set a lower dimension."
        ))
    });
    Ok(Findings { statements: Vec::from_iter(statements), ..windows.findings(map, spans.answers) })
}

fn heatmap(windows: &Windows, spans: &Spans, views: &[Option<Augmentation>]) -> Heatmap {
    let squared_cosines = spans.squared_cosines();
    let score =
        |squares: &Vec<f64>| (1.0 - squares.iter().sum::<f64>() / squares.len() as f64) as f32;
    let scores: Vec<_> = squared_cosines.iter().map(score).collect();
    let mut heatmap = windows.heatmap(&scores, Unit::SubspaceDistance, false);
    heatmap.augmentations = views[..spans.views()].iter().flatten().copied().collect();
    let degrees =
        |square: f64| ((square.sqrt().acos().to_degrees() * 100.0).round() / 100.0) as f32;
    for (window, squares) in heatmap.windows.iter_mut().zip(squared_cosines) {
        window.angles = squares.into_iter().map(degrees).collect();
    }
    heatmap
}
