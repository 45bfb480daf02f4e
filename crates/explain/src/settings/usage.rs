//! Which settings a method reads.

use serde_json::Value;

use super::{Method, Placement, Settings};

impl Method {
    pub(crate) fn hides_windows(self) -> bool {
        matches!(self, Self::Occlusion | Self::FeatureOcclusion | Self::Subspace)
    }
}

impl Settings {
    /// Whether the map or graph is about one class, and not about the model's features.
    pub(crate) fn takes_class(&self) -> bool {
        match self.method {
            Method::Subspace | Method::FeatureOcclusion => false,
            Method::Composition => self.parts().any(|part| part.takes_class()),
            _ => true,
        }
    }

    /// The settings of the maps that this result is made from.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Self> {
        let methods = match self.method {
            Method::Composition => &self.compose,
            Method::Sag => self.guide.as_slice(),
            _ => &[],
        };
        methods.iter().map(|&method| self.of_part(method))
    }

    /// The settings that are not at their defaults and yet change nothing, by their names in JSON.
    pub fn unused(&self) -> Vec<String> {
        let [Ok(Value::Object(given)), Ok(defaults)] =
            [self, &Self::default()].map(serde_json::to_value)
        else {
            unreachable!("settings are an object of plain data")
        };
        let changed = given.into_iter().filter(|(name, value)| defaults.get(name) != Some(value));
        changed.map(|(name, _)| name).filter(|name| !self.uses(name)).collect()
    }

    fn uses(&self, name: &str) -> bool {
        use Method::*;
        let method = self.method;
        let placed = method.hides_windows() && self.placement() == Placement::Gradient;
        let used_here = match name {
            "method" => true,
            "class" | "against" => self.takes_class() || placed || self.metrics || self.flip,
            "baseline" => !matches!(method, Gradcam | GuidedGradcam) || self.metrics || self.flip,
            "seed" => matches!(method, Subspace | Rise | Igos | Sag) || placed,
            "window" | "placement" | "summed" => method.hides_windows(),
            "stride" => method.hides_windows() && !placed,
            "norm" => method == FeatureOcclusion,
            "views" | "dimension" | "angles" | "augmentations" | "freshViews" | "thorough" => {
                method == Subspace
            }
            "masks" => method == Rise || placed,
            "cells" => matches!(method, Rise | Igos),
            "steps" => matches!(method, IntegratedGradients | Igos),
            "iterations" => method == Igos,
            "compose" => method == Composition,
            "metrics" => method != Sag,
            "metricSteps" | "metricBaseline" => self.metrics && method != Sag,
            "flip" => self.flip,
            "grid" | "minimality" => method == Sag || self.flip,
            _ => method == Sag,
        };
        used_here || (name != "metrics" && self.parts().any(|part| part.uses(name)))
    }
}
