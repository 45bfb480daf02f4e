//! Which settings a method reads.

use serde_json::Value;

use super::{Method, Placement, Search, Settings};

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

    /// The names in JSON of the settings that bear on a result with these.
    pub fn used(&self) -> Vec<&'static str> {
        let mut used = self.used_directly();
        for name in self.parts().flat_map(|part| part.used()) {
            if name != "metrics" && !used.contains(&name) {
                used.push(name);
            }
        }
        used
    }

    fn used_directly(&self) -> Vec<&'static str> {
        use Method::*;
        let method = self.method;
        let placed = method.hides_windows() && self.placement() == Placement::Gradient;
        let measures = self.metrics && method != Sag;
        let scores = measures || self.flip;
        let groups: [(&[_], bool); _] = [
            (&["method", "flip"], true),
            (&["class", "against"], self.takes_class() || placed || scores),
            (&["baseline"], !matches!(method, Gradcam | GuidedGradcam | Composition) || scores),
            (&["seed"], matches!(method, Subspace | Rise | Igos | Sag) || placed || self.flip),
            (&["window", "placement", "summed"], method.hides_windows()),
            (&["stride"], method.hides_windows() && !placed),
            (&["norm"], method == FeatureOcclusion),
            (&["views", "dimension", "angles"], method == Subspace),
            (&["augmentations", "freshViews", "thorough"], method == Subspace),
            (&["masks"], method == Rise || placed),
            (&["cells"], matches!(method, Rise | Igos)),
            (&["steps"], matches!(method, IntegratedGradients | Igos)),
            (&["iterations"], method == Igos),
            (&["compose"], method == Composition),
            (&["metrics"], method != Sag),
            (&["metricSteps", "metricBaseline"], measures),
            (&["search", "guide", "checkBaselines"], method == Sag),
            (&["passes", "seconds", "require", "forbid"], method == Sag),
            (&["beamWidth"], method == Sag && self.search == Search::Beam),
            (&["grid", "minimality"], method == Sag || self.flip),
        ];
        groups.iter().filter(|(_, used)| *used).flat_map(|(names, _)| *names).copied().collect()
    }

    /// The names of the settings that are not at their defaults.
    pub fn changed(&self) -> Vec<String> {
        let [Ok(Value::Object(given)), Ok(defaults)] =
            [self, &Self::default()].map(serde_json::to_value)
        else {
            unreachable!("settings are an object of plain data")
        };
        let changed = given.into_iter().filter(|(name, value)| defaults.get(name) != Some(value));
        changed.map(|(name, _)| name).collect()
    }

    /// Those of them that change nothing.
    pub fn unused(&self) -> Vec<String> {
        let used = self.used();
        self.changed().into_iter().filter(|name| !used.contains(&name.as_str())).collect()
    }
}
