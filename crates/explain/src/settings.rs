//! What a user can choose. The names are the same as flags, options, attributes and URL parameters.

use std::convert::Infallible;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::error::ensure;
use crate::probe::{Baseline, PatchSet};
use crate::{Error, Result};

/// The most passes for one result. A 32 px window at stride 1 takes 37,250.
pub(crate) const MAX_PASSES: usize = 50_000;
const MAX_VIEWS: usize = 64;
const DEFAULT_VIEWS: usize = 8;
const DEFAULT_GRID: u8 = 7;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct Settings {
    /// What to compute.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// The class to explain, by index or label. By default the likeliest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub class: Option<Class>,
    /// What shows where the image is hidden.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub baseline: Baseline,
    /// Seeds the subspace method's views and the `auto` search.
    #[cfg_attr(feature = "clap", arg(long, default_value_t))]
    pub seed: u32,

    /// Heatmaps: the side of the hidden square, in pixels. By default 64 at 224 px, in proportion
    /// at other sizes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub window: Option<u32>,
    /// Heatmaps: the step between windows, in pixels. By default 16 at 224 px, in proportion at
    /// other sizes, and at most the window.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub stride: Option<u32>,
    /// Subspace: how many views span a subspace, the unchanged one included.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_VIEWS))]
    pub views: usize,

    /// SAG: how to look for roots.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub search: Search,
    /// SAG: patches along a side, from 2 to 16.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_GRID))]
    pub grid: u8,
    /// SAG: a budget in passes through the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub passes: Option<usize>,
    /// SAG: a budget in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub seconds: Option<f32>,
    /// SAG: patches that every root keeps. A patch is grid × row + column.
    #[cfg_attr(feature = "clap", arg(long, value_delimiter = ','))]
    pub require: Vec<u8>,
    /// SAG: patches that stay hidden.
    #[cfg_attr(feature = "clap", arg(long, value_delimiter = ','))]
    pub forbid: Vec<u8>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Method {
    /// How far the class's probability falls when a window is hidden.
    #[default]
    Occlusion,
    /// How far the span of the image's augmented features turns when a window is hidden (OSA-DAS).
    Subspace,
    /// A structured attention graph: small sets of patches that suffice for the class.
    Sag,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Search {
    /// Keyhole's own search, which needs the fewest passes.
    #[default]
    Auto,
    /// The paper's beam search.
    Beam,
    /// The paper's search through all sets of the ten most important patches.
    Combinatorial,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(untagged)]
pub enum Class {
    Index(usize),
    /// A whole label or one of its comma-separated names, in any case.
    Label(String),
}

/// Something more to ask of a structured attention graph.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Refinement {
    /// Goes on from what is known, with a fresh budget.
    SearchFurther {
        #[tsify(optional)]
        passes: Option<usize>,
        #[tsify(optional)]
        seconds: Option<f32>,
    },
    /// Shows all the children of this node.
    Expand { patches: Vec<u8> },
    /// Scores a set of the user's own. If it is a sufficient part of a root, it replaces that root.
    Score { patches: Vec<u8> },
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            class: None,
            baseline: Baseline::default(),
            seed: 0,
            window: None,
            stride: None,
            views: DEFAULT_VIEWS,
            search: Search::default(),
            grid: DEFAULT_GRID,
            passes: None,
            seconds: None,
            require: Vec::new(),
            forbid: Vec::new(),
        }
    }
}

impl Settings {
    /// Refuses what is wrong whatever the model and the image.
    pub fn validate(&self) -> Result<()> {
        let Self { views, grid, .. } = *self;
        ensure!(
            self.window != Some(0) && self.stride != Some(0),
            Settings,
            "The window and the stride must be at least 1 px."
        );
        ensure!(
            (1..=MAX_VIEWS).contains(&views),
            Settings,
            "There must be from 1 to {MAX_VIEWS} views, not {views}."
        );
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

impl FromStr for Class {
    type Err = Infallible;

    fn from_str(text: &str) -> std::result::Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Label(text.into()), Self::Index))
    }
}
