//! What an open setting comes to. That can depend on the method, the preset and the model's size.

use super::{Method, Placement, Settings};
use crate::probe::{Augmentation, Baseline};

impl Settings {
    /// The same, with the defaults written in that the method reads. `side_px` is the input's shorter side.
    pub(crate) fn filled(&self, side_px: u32) -> Self {
        let (method, mut filled) = (self.method, self.clone());
        let placed = method.hides_windows() && self.placement() == Placement::Gradient;
        if method.hides_windows() {
            filled.window = Some(self.window_px(side_px));
            filled.placement = Some(self.placement());
        }
        if method.hides_windows() && !placed {
            filled.stride = Some(self.stride_px(side_px));
        }
        if method == Method::Subspace {
            filled.views = Some(self.views());
        }
        if method == Method::Rise || placed {
            filled.masks = Some(self.masks());
        }
        if matches!(method, Method::Rise | Method::Igos) {
            filled.cells = Some(self.cells(side_px));
        }
        // Integrated gradients find their own number of steps.
        if method == Method::Igos {
            filled.steps = Some(self.steps());
            filled.iterations = Some(self.iterations());
        }
        if self.metrics {
            filled.metric_steps = Some(self.metric_steps());
            filled.metric_baseline = Some(self.metric_baseline());
        }
        filled
    }

    /// The settings of one of the maps that are composed, or of a search's guide.
    pub(crate) fn of_part(&self, method: Method) -> Self {
        let mut part = Self { method, guide: None, metrics: false, flip: false, ..self.clone() };
        if method != Method::Composition {
            part.compose.clear();
        }
        // The SAG authors' form.
        if self.method == Method::Sag && method == Method::Igos {
            part.cells.get_or_insert(self.grid.into());
            part.iterations.get_or_insert(2);
        }
        part
    }

    pub(crate) fn window_px(&self, side_px: u32) -> u32 {
        self.window.unwrap_or(scaled(64, side_px))
    }

    pub(crate) fn stride_px(&self, side_px: u32) -> u32 {
        self.stride.unwrap_or(scaled(16, side_px).min(self.window_px(side_px)))
    }

    pub(crate) fn placement(&self) -> Placement {
        let thorough = self.thorough && self.method == Method::Subspace;
        self.placement.unwrap_or(if thorough { Placement::Gradient } else { Placement::Grid })
    }

    pub(crate) fn views(&self) -> usize {
        let usual = if self.thorough { 32 } else { 8 };
        self.views.unwrap_or(Augmentation::most_views(&self.augmentations).min(usual))
    }

    pub(crate) fn masks(&self) -> usize {
        match self.method {
            // They come in pairs.
            Method::Rise => self.masks.unwrap_or(2000).next_multiple_of(2),
            _ => self.masks.unwrap_or(256),
        }
    }

    pub(crate) fn cells(&self, side_px: u32) -> usize {
        let usual = if self.method == Method::Igos { 28 } else { 7 };
        self.cells.unwrap_or(side_px.min(usual) as usize)
    }

    pub(crate) fn steps(&self) -> usize {
        self.steps.unwrap_or(if self.method == Method::Igos { 20 } else { 128 })
    }

    pub(crate) fn iterations(&self) -> usize {
        self.iterations.unwrap_or(15)
    }

    pub(crate) fn metric_steps(&self) -> usize {
        self.metric_steps.unwrap_or(32)
    }

    pub(crate) fn metric_baseline(&self) -> Baseline {
        self.metric_baseline.unwrap_or(self.baseline)
    }
}

fn scaled(px_at_224: u32, side_px: u32) -> u32 {
    ((px_at_224 * side_px + 112) / 224).max(1)
}
