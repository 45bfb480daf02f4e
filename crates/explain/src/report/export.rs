//! A heatmap as files for other programs.

use npyz::WriterBuilder;

use super::Heatmap;
use crate::picture::{Picture, grey};

/// How much of the overlay is the map's colour. The rest is the image's grey.
const OPACITY: f32 = 0.65;

impl Heatmap {
    /// NumPy's format: float32, height × width of the model's input.
    pub fn to_npy(&self) -> Vec<u8> {
        let shape = self.size_px().map(u64::from);
        let mut npy = Vec::new();
        let options = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut npy);
        let written = options.begin_nd().and_then(|mut writer| {
            writer.extend(self.pixels())?;
            writer.finish()
        });
        written.expect("writing to memory cannot fail");
        npy
    }

    /// The map in colour over the model's input in grey. A signed map runs from blue through white
    /// at zero to red, and an unsigned one from black at zero to yellow.
    pub fn overlay(&self, input: &Picture) -> Picture {
        let values = self.pixels();
        Picture::from_fn(input.width, input.height, |x, y| {
            let under = grey(input.pixel(x, y));
            let share = f64::from(
                (values[(y * input.width + x) as usize] - self.floor) / (self.scale - self.floor),
            );
            if self.flat || share.is_nan() {
                return [under; 3];
            }
            let colour = match self.signed {
                true => colorous::RED_BLUE.eval_continuous(0.5 - share / 2.0),
                false => colorous::INFERNO.eval_continuous(share),
            };
            let mix = |over| OPACITY * f32::from(over) + (1.0 - OPACITY) * f32::from(under);
            colour.as_array().map(|over| mix(over).round() as u8)
        })
    }
}
