//! Sound safetensors files with any names and shapes, which get past the parser to the readers of
//! each family. The first line is `config.json`, and each other line a tensor's name and shape.
#![no_main]

use keyhole_model::{Model, ModelFile, ModelOptions};
use safetensors::tensor::{Dtype, TensorView};

static ZEROS: [u8; 1 << 18] = [0; _];

fn tensor(line: &str) -> Option<(&str, TensorView<'static>)> {
    let mut words = line.split(' ');
    let name = words.next()?;
    let shape: Vec<usize> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let size_bytes = shape.iter().try_fold(4_usize, |size, &length| size.checked_mul(length))?;
    Some((name, TensorView::new(Dtype::F32, shape, ZEROS.get(..size_bytes)?).ok()?))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((config, tensors)) = text.split_once('\n') else { return };
    let tensors: std::collections::BTreeMap<_, _> = tensors.lines().filter_map(tensor).collect();
    let Ok(weights) = safetensors::serialize(tensors, None) else { return };
    let files = vec![
        ModelFile { name: "model.safetensors".into(), bytes: weights },
        ModelFile { name: "config.json".into(), bytes: config.into() },
    ];
    let _ = Model::load("fuzzed", files, &ModelOptions::default());
});
