//! The sliding window that heatmaps share, and the map of its scores.

use super::job::Job;
use crate::Result;
use crate::error::ensure;
use crate::picture::Picture;
use crate::probe::Rect;
use crate::report::{Heatmap, Unit, WindowScore};
use crate::settings::MAX_PASSES;

/// Devices differ by up to 1e-4, so scores below this are no evidence.
const FLAT: f32 = 1e-3;

/// Windows at Captum's positions, row by row. The last of a row or column is clipped at the border.
pub(super) struct Windows {
    pub rects: Vec<Rect>,
    x_edges: Vec<u32>,
    y_edges: Vec<u32>,
}

impl Windows {
    /// Also records the window and the stride in the explanation's settings.
    pub fn new(job: &mut Job<'_, impl Sized>, passes_per_window: usize) -> Result<Self> {
        let Picture { width, height, .. } = *job.picture();
        let settings = &mut job.blank.settings;
        let side_px = width.min(height);
        let scaled = |px_at_224: u32| ((px_at_224 * side_px + 112) / 224).max(1);
        let window_px = *settings.window.get_or_insert(scaled(64));
        let stride_px = *settings.stride.get_or_insert(scaled(16).min(window_px));
        ensure!(
            window_px <= side_px,
            Settings,
            "A {window_px} px window does not fit the model's {width}×{height} px input."
        );
        ensure!(
            stride_px <= window_px,
            Settings,
            "A stride of {stride_px} px would leave gaps between {window_px} px windows."
        );

        let spans = |side_px: u32| -> Vec<(u32, u32)> {
            let starts = (0..=(side_px - window_px).div_ceil(stride_px)).map(|i| i * stride_px);
            starts.map(|start| (start, window_px.min(side_px - start))).collect()
        };
        let (columns, rows) = (spans(width), spans(height));
        let passes = columns.len() * rows.len() * passes_per_window;
        ensure!(
            passes <= MAX_PASSES,
            TooLarge,
            "These settings need {passes} passes, and the limit is {MAX_PASSES}. Use a longer stride."
        );
        let rects = (rows.iter())
            .flat_map(|&(y, height)| {
                columns.iter().map(move |&(x, width)| Rect { x, y, width, height })
            })
            .collect();
        Ok(Self { rects, x_edges: edges(&columns), y_edges: edges(&rows) })
    }

    /// The map of the first windows' scores: each cell gets the mean over those that cover it.
    pub fn heatmap(&self, scores: &[f32], unit: Unit, signed: bool) -> Heatmap {
        let cells = |edges: &[u32], start: u32, length: u32| {
            edges.partition_point(|&edge| edge < start)
                ..edges.partition_point(|&edge| edge < start + length)
        };
        let windows: Vec<_> = (self.rects.iter().zip(scores))
            .map(|(&window, &score)| WindowScore { window, score, angles: Vec::new() })
            .collect();
        let columns = self.x_edges.len() - 1;
        let mut tallies = vec![(0.0, 0.0); columns * (self.y_edges.len() - 1)];
        for &WindowScore { window, score, .. } in &windows {
            let across = cells(&self.x_edges, window.x, window.width);
            for row in cells(&self.y_edges, window.y, window.height) {
                for (sum, count) in &mut tallies[row * columns..][across.clone()] {
                    *sum += f64::from(score);
                    *count += 1.0;
                }
            }
        }
        let values: Vec<_> = (tallies.into_iter())
            .map(|(sum, count)| (count > 0.0).then(|| (sum / count) as f32))
            .collect();
        let edges = [self.y_edges.clone(), self.x_edges.clone()];
        let flat = scores.iter().all(|score| score.abs() < FLAT);
        Heatmap { flat, windows, ..Heatmap::of_cells(edges, values, unit, signed) }
    }
}

fn edges(spans: &[(u32, u32)]) -> Vec<u32> {
    let mut edges: Vec<_> =
        spans.iter().flat_map(|&(start, length)| [start, start + length]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}
