//! ConvNeXt and ConvNeXt V2.

use super::net::{Net, inside, numbered};
use super::{Library, Reading, checked_name};
use crate::checkpoint::Checkpoint;
use crate::config::Architecture;
use crate::graph::{Array, Binary, Builder, Reduction, Unary, Value};
use crate::{Result, recipe};

/// `xxlarge` has another epsilon, and names with more words have other stems, norms or heads.
const SIZES: [&str; 10] =
    ["atto", "femto", "pico", "nano", "tiny", "small", "base", "large", "xlarge", "huge"];

struct Names {
    /// A convolution and a norm.
    stem: [&'static str; 2],
    /// What holds a stage's downsampling, and what holds its blocks.
    stage: fn(usize) -> [String; 2],
    /// The convolution, the norm, the two dense layers and the scale.
    block: [&'static str; 5],
    /// A norm and the classifier.
    head: [&'static str; 2],
}

const TIMM: Names = Names {
    stem: ["stem.0", "stem.1"],
    stage: |stage| inside(&format!("stages.{stage}"), ["downsample", "blocks"]),
    block: ["conv_dw", "norm", "mlp.fc1", "mlp.fc2", "gamma"],
    head: ["head.norm", "head"],
};

const TORCHVISION: Names = Names {
    stem: ["features.0.0", "features.0.1"],
    stage: |stage| [0, 1].map(|part| format!("features.{}", 2 * stage + part)),
    block: ["block.0", "block.2", "block.3", "block.5", "layer_scale"],
    head: ["classifier.0", "classifier"],
};

pub(super) fn read(
    _: &Checkpoint,
    library: Library,
    architecture: &Architecture,
) -> Result<Reading> {
    let known = |name: &str| matches!(name.split_once('_'), Some(("convnext" | "convnextv2", size)) if SIZES.contains(&size));
    let name = checked_name(architecture, "ConvNeXt", known)?;
    let (names, preprocessing) = match library {
        Library::Timm => (&TIMM, recipe::timm(224, 0.875)),
        _ => (&TORCHVISION, recipe::torchvision(224)),
    };
    Ok(Reading {
        name,
        stem: names.stem[0],
        preprocessing,
        build: Box::new(|net| build(net, names)),
    })
}

/// Between the convolutions, values are `[height, width, channels]`.
fn build(net: &mut Net, names: &Names) -> Result<Value> {
    net.epsilon = 1e-6;
    let mut x = net.patches(Builder::INPUT, names.stem[0])?;
    x = net.layer_norm(x, names.stem[1])?;
    for (index, stage) in
        numbered(&net.weights, |stage| (names.stage)(stage)[1].clone()).iter().enumerate()
    {
        if index > 0 {
            let [norm, conv] = inside(&(names.stage)(index)[0], ["0", "1"]);
            x = net.layer_norm(x, &norm)?;
            x = net.graph.permute(x, &[2, 0, 1])?;
            x = net.patches(x, &conv)?;
        }
        for name in numbered(&net.weights, |block| format!("{stage}.{block}")) {
            x = block(net, x, &name, names)?;
        }
    }
    x = net.graph.permute(x, &[2, 0, 1])?;
    x = net.graph.global_mean(x)?;
    x = net.graph.flatten(x)?;
    x = net.layer_norm(x, names.head[0])?;
    net.classify(x, names.head[1])
}

fn block(net: &mut Net, input: Value, name: &str, names: &Names) -> Result<Value> {
    let [conv, norm, expand, reduce, scale] = inside(name, names.block);
    let mut x = net.graph.permute(input, &[2, 0, 1])?;
    x = net.conv(x, &conv, 1)?;
    x = net.graph.permute(x, &[1, 2, 0])?;
    x = net.layer_norm(x, &norm)?;
    x = net.linear(x, &expand)?;
    x = net.graph.unary(Unary::Gelu, x)?;
    let response = format!("{name}.mlp.grn");
    if net.weights.has_layer(&response) {
        x = response_norm(net, x, &response)?;
    }
    x = net.linear(x, &reduce)?;
    x = net.layer_scale(x, &scale)?;
    net.add(input, x)
}

/// V2's global response norm: `x · (1 + weight · length / mean length) + bias`, with each channel's
/// length taken over the whole image.
fn response_norm(net: &mut Net, x: Value, name: &str) -> Result<Value> {
    let weight = net.weights.take(&format!("{name}.weight"))?;
    let bias = net.weights.take(&format!("{name}.bias"))?;
    let graph = &mut net.graph;
    graph.enter(name);
    let squares = graph.binary(Binary::Mul, x, x)?;
    let sums = graph.reduce(Reduction::Sum, squares, &[0, 1])?;
    let lengths = graph.unary(Unary::Sqrt, sums)?;
    let mean = graph.reduce(Reduction::Mean, lengths, &[2])?;
    let mean = graph.along(Binary::Add, mean, 0, &Array::vector(vec![1e-6]))?;
    let gain = graph.binary(Binary::Div, lengths, mean)?;
    let gain = graph.along(Binary::Mul, gain, 2, &weight)?;
    let gain = graph.along(Binary::Add, gain, 0, &Array::vector(vec![1.0]))?;
    let x = graph.binary(Binary::Mul, x, gain)?;
    graph.along(Binary::Add, x, 2, &bias)
}
