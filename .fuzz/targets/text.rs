//! Any bytes as a config, a file of labels, a table of classes, paths and the name of a model.
#![no_main]

use keyhole_model::agreement::Predictions;
use keyhole_model::truth::Truth;
use keyhole_model::{Model, ModelFile, ModelOptions, Source, parse_labels};

/// It takes images of any size, so a config's size reaches the graph.
const WEIGHTS: &[u8] =
    include_bytes!("../../tests/fixtures/models/onnx-any-size-log-softmax/model.onnx");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = parse_labels("labels.txt", bytes);
    let labels = ["dog, hound".into(), "1".into()];
    let _ = Predictions::parse("table.csv", bytes, &labels);
    let _ = Truth::from_table("table.csv", bytes, &["val/a.jpg".into(), "b.png".into()], &labels);
    if let Ok(text) = str::from_utf8(bytes) {
        let lines: Vec<_> = text.lines().map(str::to_owned).collect();
        let _ = (Truth::from_folders(&lines, &lines), Source::resolve(text));
    }
    if bytes.starts_with(b"{") {
        let files = vec![
            ModelFile { name: "model.onnx".into(), bytes: WEIGHTS.into() },
            ModelFile { name: "config.json".into(), bytes: bytes.into() },
        ];
        let _ = Model::load("fuzzed", files, &ModelOptions::default());
    }
});
