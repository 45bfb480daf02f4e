//! The saved format: an [`Explanation`] as JSON. A file may come from anywhere, so it is checked.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::{Explanation, Heatmap, VERSION};
use crate::error::ensure;
use crate::picture::{Input, Picture};
use crate::{Error, Result};

const PNG_URL: &str = "data:image/png;base64,";

pub(crate) fn data_url(picture: &Picture) -> Arc<str> {
    (PNG_URL.to_owned() + &BASE64_STANDARD.encode(picture.to_png())).into()
}

pub(super) fn png_of(url: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(url.strip_prefix(PNG_URL).unwrap_or_default()).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Saved(format!("This is not a saved explanation, or it is damaged: {cause}"))
}

impl Explanation {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an explanation is plain data")
    }

    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let Header { version } = serde_json::from_str(text).map_err(damaged)?;
        ensure!(
            version <= VERSION,
            Saved,
            "This explanation was saved by a newer Keyhole (format {version}; this one reads \
             {VERSION}). Update Keyhole to open it."
        );
        let explanation: Self = serde_json::from_str(text).map_err(damaged)?;
        explanation.validate()?;
        Ok(explanation)
    }

    /// The image as the model saw it, from which a session can take this explanation further.
    pub fn input(&self) -> Result<Input> {
        let picture = Picture::decode(&png_of(&self.pictures.input)?).map_err(damaged)?;
        if (picture.width, picture.height) != (self.pictures.width, self.pictures.height) {
            return Err(damaged("its picture has the wrong size."));
        }
        Ok(self.model.preprocessing.input(picture))
    }

    /// Checks that the parts agree, and that showing the pictures fetches nothing.
    pub(crate) fn validate(&self) -> Result<()> {
        let (pictures, preprocessing) = (&self.pictures, &self.model.preprocessing);
        self.settings.validate().and(preprocessing.validate()).map_err(damaged)?;
        let embedded = [&pictures.input, &pictures.baseline].map(|url| url.starts_with(PNG_URL));
        let size = (pictures.width, pictures.height);
        if embedded.contains(&false) || size != (preprocessing.width, preprocessing.height) {
            Err(damaged("its pictures are not embedded PNGs of the model's size."))
        } else if self.heatmap.as_ref().is_some_and(|heatmap| !self.is_covered_by(heatmap)) {
            Err(damaged("its heatmap does not cover its picture."))
        } else if self.sag.as_ref().is_some_and(|sag| !sag.holds_together(&self.settings)) {
            Err(damaged("its graph does not hold together."))
        } else if self.flip.as_ref().is_some_and(|flip| !flip.is_on_grid(&self.settings)) {
            Err(damaged("its flip is not on its grid."))
        } else {
            Ok(())
        }
    }

    fn is_covered_by(&self, heatmap: &Heatmap) -> bool {
        let spans = |edges: &[u32], side_px| {
            edges.first() == Some(&0)
                && edges.last() == Some(&side_px)
                && edges.is_sorted_by(|before, after| before < after)
        };
        spans(&heatmap.x_edges, self.pictures.width)
            && spans(&heatmap.y_edges, self.pictures.height)
            && heatmap.values.len() == (heatmap.x_edges.len() - 1) * (heatmap.y_edges.len() - 1)
    }
}
