//! The views that span a subspace.

use std::sync::Arc;

use serde::Serialize;
use tsify::Tsify;

use crate::methods::random;
use crate::probe::{Augmentation, Mask, Probe, Renderer};
use crate::report::{Explanation, data_url};
use crate::{Error, Method, Result, Settings};

/// One of the images whose features span a subspace.
#[derive(Debug, Clone, PartialEq, Serialize, Tsify)]
#[tsify(rename = "SubspaceView")]
pub struct View {
    /// None for the unchanged view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub augmentation: Option<Augmentation>,
    /// What the model saw, as a PNG `data:` URL.
    #[tsify(type = "string")]
    pub picture: Arc<str>,
}

/// The unchanged image, then distinct TrivialAugment draws: for one window, or for the whole image.
pub(super) fn draw(settings: &Settings, window: Option<usize>) -> Vec<Option<Augmentation>> {
    let stream = window.filter(|_| settings.fresh_views).map_or(0, |window| window as u64 + 1);
    let mut random = random(settings.seed, stream);
    let (mut views, count) = (vec![None], settings.views());
    while views.len() < count {
        let view = Augmentation::draw(&settings.augmentations, &mut random);
        if !views.contains(&view) {
            views.push(view);
        }
    }
    views
}

impl Explanation {
    /// A subspace map's views of one of its `windows`, or of the whole image. It needs no model.
    pub fn views(&self, window: Option<usize>) -> Result<Vec<View>> {
        let heatmap = (self.heatmap.as_ref().filter(|_| self.method == Method::Subspace))
            .ok_or_else(|| Error::Settings("Only a subspace map has views.".into()))?;
        let renderer = Renderer::new(self.input()?);
        let mask = match window {
            None => Mask::Whole,
            Some(index) => {
                let missing = || Error::Settings(format!("This map has no window {index}."));
                let window = heatmap.windows.get(index).ok_or_else(missing)?.window;
                window.to_mask(&renderer.input().picture)?
            }
        };
        let view = |augmentation| {
            let probe =
                Probe { mask: mask.clone(), baseline: self.settings.baseline, augmentation };
            View { augmentation, picture: data_url(&renderer.picture(&probe)) }
        };
        let used = heatmap.augmentations.len() + 1;
        Ok(draw(&self.settings, window).into_iter().take(used).map(view).collect())
    }
}
