//! The gradient methods against Captum. tests/reference/methods/gradients.py wrote the values.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Folder;

/// As in the script.
const SPACING: usize = 101;
const STEPS: usize = 16;

#[derive(Deserialize)]
struct Expected {
    maps: BTreeMap<String, Vec<f32>>,
    /// Of the logit, from black to the image.
    change: f32,
}

fn expected() -> BTreeMap<String, Expected> {
    serde_json::from_str(include_str!("gradients.json")).unwrap()
}

fn pixels(flags: &str) -> Vec<f32> {
    Folder::new().explain_bird(flags).heatmap.unwrap().pixels()
}

#[test]
fn the_maps_of_a_resnet_and_a_vit_are_captums() {
    for (model, Expected { maps, .. }) in expected() {
        assert_eq!(maps.len(), 3);
        for (method, theirs) in maps {
            let steps =
                if method.starts_with("integrated") { &format!(" --steps {STEPS}") } else { "" };
            let ours = pixels(&format!("--model {model} --method {method}{steps}"));
            let pairs = ours.iter().step_by(SPACING).zip(&theirs);
            let error: f32 = pairs.map(|(ours, theirs)| (ours - theirs).powi(2)).sum();
            let size: f32 = theirs.iter().map(|value| value * value).sum();
            assert!((error / size).sqrt() < 0.01, "{model} {method}: {error} of {size}");
        }
    }
}

#[test]
fn integrated_gradients_sum_to_the_change_in_the_logit() {
    let (model, Expected { change, .. }) = expected().pop_first().unwrap();
    let total: f32 = pixels(&format!("--model {model} --method integrated-gradients")).iter().sum();
    assert!((total / change - 1.0).abs() <= 0.02, "{total}, not {change}");
}
