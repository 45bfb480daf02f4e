//! A map over the model's input.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::probe::{Augmentation, Rect};

/// The windows' edges cut the image into cells, and the map is constant on each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Heatmap {
    /// Column `i` of cells spans the pixels from `xEdges[i]` up to `xEdges[i + 1]`.
    pub x_edges: Vec<u32>,
    pub y_edges: Vec<u32>,
    /// Row by row, the mean score of the windows that cover a cell. Null while none does.
    #[tsify(type = "(number | null)[]")]
    pub values: Vec<Option<f32>>,
    /// Whether the method's scores can be negative, so that they need a diverging colour scale.
    pub signed: bool,
    /// The largest magnitude among the values, where the colour scale ends.
    pub scale: f32,
    /// The values say nothing about the image, so draw no colour. A statement says why.
    pub flat: bool,
    pub windows: Vec<WindowScore>,
    /// Subspace: the views so far, after the unchanged one.
    pub augmentations: Vec<Augmentation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Tsify)]
pub struct WindowScore {
    pub window: Rect,
    pub score: f32,
}

impl Heatmap {
    /// The value at each pixel, row by row. NaN where there is none yet.
    pub fn pixels(&self) -> Vec<f32> {
        let cell_of_each_pixel = |edges: &[u32]| -> Vec<usize> {
            let cells = edges.windows(2).enumerate();
            cells.flat_map(|(cell, ends)| (ends[0]..ends[1]).map(move |_| cell)).collect()
        };
        let (columns, stride) = (cell_of_each_pixel(&self.x_edges), self.x_edges.len() - 1);
        (cell_of_each_pixel(&self.y_edges).into_iter())
            .flat_map(|row| columns.iter().map(move |column| row * stride + column))
            .map(|cell| self.values[cell].unwrap_or(f32::NAN))
            .collect()
    }
}
