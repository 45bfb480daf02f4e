//! All that there is to know about a model without its weights, and what a user may change of it.

use keyhole_explain::picture::{
    Centring, ChannelOrder, Fit, Interpolation, Preprocessing, ValueRange,
};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::{Error, Result, labels};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub id: String,
    /// Such as `resnet50`, or `ONNX`.
    pub architecture: String,
    pub preprocessing: Preprocessing,
    /// One for each class.
    pub labels: Vec<String>,
    /// The last linear layer, whose input is the feature vector.
    pub feature_layer: String,
    pub feature_count: usize,
    /// As f32, whatever the file held.
    pub weight_bytes: usize,
    /// Sentences on what had to be assumed, for the user to check.
    pub notes: Vec<String>,
}

/// What the user knows better than the model's files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default)]
pub struct ModelOptions {
    /// timm's name for it, where a checkpoint has no config and its tensors fit several.
    #[tsify(optional)]
    pub architecture: Option<String>,
    #[tsify(optional)]
    pub preprocessing: PreprocessingEdits,
    #[tsify(optional)]
    pub labels: Option<Vec<String>>,
}

macro_rules! edits {
    ($($field:ident: $kind:ty),*) => {
        /// Any of the fields of a [`Preprocessing`] but `centre`, which belongs to one photo.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Tsify)]
        #[serde(default, rename_all = "camelCase")]
        pub struct PreprocessingEdits {
            $(#[tsify(optional)] pub $field: Option<$kind>,)*
        }

        impl PreprocessingEdits {
            pub(crate) fn apply(&self, base: &Preprocessing) -> Result<Preprocessing> {
                let edited = Preprocessing { centre: None, $($field: self.$field.unwrap_or(base.$field),)* };
                edited.validate().map_err(|error| Error::BadPreprocessing(error.to_string()))?;
                Ok(edited)
            }
        }
    };
}

edits! {
    width: u32, height: u32, fit: Fit, crop_pct: f64, keep_aspect: bool, centring: Centring,
    interpolation: Interpolation, order: ChannelOrder, range: ValueRange, mean: [f32; 3], deviation: [f32; 3]
}

impl Description {
    /// With other preprocessing or labels. Another input size needs [`crate::Model::load`].
    pub fn edit(&self, options: &ModelOptions) -> Result<Self> {
        let (old, new) = (&self.preprocessing, options.preprocessing.apply(&self.preprocessing)?);
        let grey = old.order == ChannelOrder::Grey;
        if grey != (new.order == ChannelOrder::Grey) {
            let takes = if grey { "one grey channel" } else { "three colours" };
            return Err(Error::BadPreprocessing(format!("This model takes {takes}.")));
        }
        if [new.width, new.height] != [old.width, old.height] {
            return Err(Error::BadPreprocessing(
                "To change the input size, load the model again.".to_owned(),
            ));
        }
        let labels = labels::fitted(
            options.labels.as_ref().unwrap_or(&self.labels).clone(),
            self.labels.len(),
        )?;
        Ok(Self { preprocessing: new, labels, ..self.clone() })
    }
}
