//! Any bytes as a file of weights: ONNX, safetensors or `.pth`, by their content.
#![no_main]

use keyhole_model::{Model, ModelFile, ModelOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = ModelFile { name: "model.onnx".into(), bytes: bytes.into() };
    let _ = Model::load("fuzzed", vec![file], &ModelOptions::default());
});
