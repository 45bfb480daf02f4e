//! Any bytes as a config, a file of labels, a table of classes and the name of a model.
#![no_main]

use keyhole_model::agreement::Predictions;
use keyhole_model::{Model, ModelFile, ModelOptions, Source, parse_labels};

/// It takes images of any size, so a config's size reaches the graph.
const WEIGHTS: &[u8] =
    include_bytes!("../../tests/fixtures/models/onnx-any-size-log-softmax/model.onnx");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = parse_labels("labels.txt", bytes);
    let _ = Predictions::parse("table.csv", bytes, &["dog, hound".into(), "1".into()]);
    let _ = str::from_utf8(bytes).map(Source::resolve);
    if bytes.starts_with(b"{") {
        let files = vec![
            ModelFile { name: "model.onnx".into(), bytes: WEIGHTS.into() },
            ModelFile { name: "config.json".into(), bytes: bytes.into() },
        ];
        let _ = Model::load("fuzzed", files, &ModelOptions::default());
    }
});
