//! From an image file to the pixels that a model sees.

use serde::{Deserialize, Serialize};

/// Upright 8-bit RGB pixels, row by row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
}

/// One image, fitted to a model: all that an engine needs to answer probes about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub picture: Picture,
    /// The model's mean colour in 0..255, unrounded, for the `mean` baseline.
    pub mean_rgb: [f32; 3],
    /// Normalisation. Channel `c` of the model's input is `channels[c] · [red, green, blue, 1]`,
    /// with colours in 0..255. One row for a grey model, otherwise three.
    pub channels: Vec<[f32; 4]>,
}
