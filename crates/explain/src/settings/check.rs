//! Refusing settings that cannot work.

use super::{MAX_PASSES, Method, Settings};
use crate::error::ensure;
use crate::probe::{Augmentation, PatchSet};
use crate::{Error, Result};

const MAX_VIEWS: usize = 64;
const MAX_BEAM_WIDTH: usize = 15;
const MAX_PARTS: usize = 16;
const MAX_CELLS: usize = 64;
const MAX_STEPS: usize = 1024;

impl Settings {
    /// Refuses what is wrong whatever the model and the image.
    pub fn validate(&self) -> Result<()> {
        let grid = self.grid;
        ensure!(
            self.window != Some(0) && self.stride != Some(0),
            Settings,
            "The window and the stride must be at least 1 px."
        );
        self.validate_counts()?;
        self.validate_composition()?;
        self.validate_subspace()?;
        ensure!(self.guide != Some(Method::Sag), Settings, "The guide must be a heatmap method.");
        self.parts().try_for_each(|part| part.validate())?;
        ensure!((2..=16).contains(&grid), Settings, "The grid must be from 2 to 16, not {grid}.");
        ensure!(
            self.passes.is_none_or(|passes| (1..=MAX_PASSES).contains(&passes)),
            Settings,
            "The budget must be from 1 to {MAX_PASSES} passes."
        );
        ensure!(
            self.seconds.is_none_or(|seconds| seconds > 0.0 && seconds.is_finite()),
            Settings,
            "The budget in seconds must be a number above zero."
        );
        let forbidden = self.patch_set(&self.forbid)?;
        if let Some(patch) = (self.patch_set(&self.require)? & forbidden).iter().next() {
            let message = format!("Patch {patch} cannot be both required and forbidden.");
            return Err(Error::Settings(message));
        }
        Ok(())
    }

    fn validate_counts(&self) -> Result<()> {
        for (count, allowed, what) in [
            (self.views, 1..=MAX_VIEWS, "views"),
            (self.dimension, 1..=MAX_VIEWS, "dimensions"),
            (self.angles, 1..=MAX_VIEWS, "angles"),
            (self.masks, 1..=MAX_PASSES, "masks"),
            (self.cells, 2..=MAX_CELLS, "cells along a side"),
            (self.steps, 1..=MAX_STEPS, "steps"),
            (self.iterations, 1..=MAX_STEPS, "iterations"),
            (Some(self.beam_width), 1..=MAX_BEAM_WIDTH, "sets in the beam"),
            (self.metric_steps, 1..=MAX_STEPS, "steps for the metrics"),
        ] {
            let (least, most) = (*allowed.start(), *allowed.end());
            let count = count.unwrap_or(least);
            ensure!(
                allowed.contains(&count),
                Settings,
                "There must be from {least} to {most} {what}, not {count}."
            );
        }
        Ok(())
    }

    fn validate_composition(&self) -> Result<()> {
        let parts = &self.compose;
        ensure!(
            parts.is_empty() || matches!(self.method, Method::Composition | Method::Sag),
            Settings,
            "To compose maps, set “method” to “composition”."
        );
        ensure!(
            (2..=MAX_PARTS).contains(&parts.len()) || self.method != Method::Composition,
            Settings,
            "A composition needs from 2 to {MAX_PARTS} heatmap methods in “compose”."
        );
        ensure!(
            !parts.iter().any(|part| matches!(part, Method::Sag | Method::Composition)),
            Settings,
            "“compose” takes heatmap methods, and neither “sag” nor “composition”."
        );
        Ok(())
    }

    fn validate_subspace(&self) -> Result<()> {
        if self.method != Method::Subspace {
            return Ok(());
        }
        let (views, most) = (self.views(), Augmentation::most_views(&self.augmentations));
        ensure!(
            views <= most,
            Settings,
            "These augmentations give only {most} different views, not {views}."
        );
        let dimension = self.dimension.unwrap_or(views);
        ensure!(
            dimension <= views,
            Settings,
            "{views} views cannot span {dimension} dimensions. Use more views."
        );
        let angles = self.angles.unwrap_or(dimension);
        ensure!(
            angles <= dimension,
            Settings,
            "Subspaces of dimension {dimension} do not have {angles} canonical angles."
        );
        Ok(())
    }

    /// These patches as a set, if they are all on the grid.
    pub(crate) fn patch_set(&self, patches: &[u8]) -> Result<PatchSet> {
        let (grid, last) = (self.grid, u16::from(self.grid).pow(2) - 1);
        for &patch in patches {
            ensure!(
                u16::from(patch) <= last,
                Settings,
                "There is no patch {patch}: a {grid}×{grid} grid has patches 0 to {last}."
            );
        }
        Ok(PatchSet::new(grid, patches.iter().copied()))
    }
}
