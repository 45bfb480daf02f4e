//! The vision transformer, with DeiT and DeiT-III.

use super::net::{Net, inside, numbered};
use super::{Library, Reading, checked_name};
use crate::checkpoint::Checkpoint;
use crate::config::Architecture;
use crate::graph::{Attention, Builder, Op, Reduction, Value};
use crate::{Error, Result, recipe};

/// Width and heads of the published sizes, from tiny to huge.
const HEADS: [(usize, usize); 6] =
    [(192, 3), (384, 6), (512, 8), (768, 12), (1024, 16), (1280, 16)];

/// What each library calls the parts.
struct Names {
    patches: &'static str,
    class_token: &'static str,
    positions: &'static str,
    /// Before a block's number.
    blocks: &'static str,
    /// The first norm, the attention's output, the second norm and the two dense layers.
    block: [&'static str; 5],
    norm: &'static str,
    head: &'static str,
}

const TIMM: Names = Names {
    patches: "patch_embed.proj",
    class_token: "cls_token",
    positions: "pos_embed",
    blocks: "blocks.",
    block: ["norm1", "attn.proj", "norm2", "mlp.fc1", "mlp.fc2"],
    norm: "norm",
    head: "head",
};

const TORCHVISION: Names = Names {
    patches: "conv_proj",
    class_token: "class_token",
    positions: "encoder.pos_embedding",
    blocks: "encoder.layers.encoder_layer_",
    block: ["ln_1", "self_attention.out_proj", "ln_2", "mlp.0", "mlp.3"],
    norm: "encoder.ln",
    head: "heads",
};

/// Its published checkpoints have older names than a model saved today.
const TORCHVISION_PUBLISHED: Names = Names {
    block: ["ln_1", "self_attention.out_proj", "ln_2", "mlp.linear_1", "mlp.linear_2"],
    ..TORCHVISION
};

const TRANSFORMERS: Names = Names {
    patches: "vit.embeddings.patch_embeddings.projection",
    class_token: "vit.embeddings.cls_token",
    positions: "vit.embeddings.position_embeddings",
    blocks: "vit.encoder.layer.",
    block: [
        "layernorm_before",
        "attention.output.dense",
        "layernorm_after",
        "intermediate.dense",
        "output.dense",
    ],
    norm: "vit.layernorm",
    head: "classifier",
};

struct Vit {
    library: Library,
    names: &'static Names,
    heads: usize,
    epsilon: f32,
    /// The input size that the position embeddings were learnt for, if it is square.
    side_px: usize,
}

pub(super) fn read(
    checkpoint: &Checkpoint,
    library: Library,
    architecture: &Architecture,
) -> Result<Reading> {
    let name =
        checked_name(architecture, "ViT", |name| library != Library::Timm || is_plain(name))?;
    let names = match library {
        Library::Timm => &TIMM,
        Library::Transformers => &TRANSFORMERS,
        _ if checkpoint.has_under("encoder.layers.encoder_layer_0.mlp.0") => &TORCHVISION,
        _ => &TORCHVISION_PUBLISHED,
    };
    let width = checkpoint.length(names.class_token, 2)?;
    let published = HEADS.iter().find(|size| size.0 == width).map(|size| size.1);
    let heads = architecture.heads.or(published).ok_or_else(|| {
        Error::UnsupportedModel(format!(
            "nothing says how many heads this ViT of width {width} has"
        ))
    })?;
    let epsilon =
        architecture.epsilon.unwrap_or(if library == Library::Transformers { 1e-12 } else { 1e-6 });
    let patch_px = checkpoint.length(&format!("{}.weight", names.patches), 2)?;
    let side_px = checkpoint.length(names.positions, 1)?.isqrt().saturating_mul(patch_px);
    let preprocessing = match library {
        Library::Timm if name.starts_with("deit") => recipe::timm(side_px, 0.9),
        Library::Timm => recipe::centred(recipe::timm(side_px, 0.9)),
        Library::Torchvision => recipe::torchvision(side_px),
        Library::Transformers => recipe::centred(recipe::squashed(side_px)),
    };
    let vit = Vit { library, names, heads, epsilon, side_px };
    Ok(Reading {
        name,
        stem: names.patches,
        preprocessing,
        build: Box::new(move |net| vit.build(net)),
    })
}

/// Like `vit_base_patch16_224`. Other names add words for other norms, activations or pooling.
fn is_plain(name: &str) -> bool {
    matches!(name.split('_').collect::<Vec<_>>()[..],
        ["vit" | "deit" | "deit3", "tiny" | "small" | "medium" | "base" | "large" | "huge", patch, size]
        if patch.starts_with("patch") && size.parse::<u32>().is_ok())
}

impl Vit {
    fn build(&self, net: &mut Net) -> Result<Value> {
        net.epsilon = self.epsilon;
        let mut x = self.embed(net)?;
        for block in numbered(&net.weights, |index| format!("{}{index}", self.names.blocks)) {
            x = self.block(net, x, &block)?;
        }
        // timm moves the last norm behind the pooling when it averages the patches.
        let averages = net.weights.has_layer("fc_norm");
        if averages {
            x = net.graph.gather(x, 1, (1..net.graph.shape(x)[1]).collect())?;
            x = net.graph.reduce(Reduction::Mean, x, &[1])?;
        } else {
            x = net.graph.gather(x, 1, vec![0])?;
        }
        x = net.layer_norm(x, if averages { "fc_norm" } else { self.names.norm })?;
        net.classify(x, self.names.head)
    }

    /// The class token and the patches, `[1, tokens, width]`.
    fn embed(&self, net: &mut Net) -> Result<Value> {
        let x = net.patches(Builder::INPUT, self.names.patches)?;
        let [rows, columns, width] = net.graph.dims(x)?;
        let x = net.graph.reshape(x, &[1, rows * columns, width])?;
        net.graph.enter(self.names.positions);
        let class_token = net.graph.constant(net.weights.take(self.names.class_token)?)?;
        let positions = net.graph.constant(net.weights.take(self.names.positions)?)?;
        let [_, count, _] = net.graph.dims(positions)?;
        let concat = Op::Concat { axis: 1 };
        if count == rows * columns + 1 {
            let x = net.graph.push(concat, &[class_token, x])?;
            net.add(x, positions)
        } else if count == rows * columns {
            // DeiT-III gives the class token no position.
            let x = net.add(x, positions)?;
            net.graph.push(concat, &[class_token, x])
        } else {
            Err(net.graph.wrong(format!("this model takes only {} px images", self.side_px)))
        }
    }

    fn block(&self, net: &mut Net, x: Value, name: &str) -> Result<Value> {
        let [first_norm, output, second_norm, expand, reduce] = inside(name, self.names.block);
        let y = net.layer_norm(x, &first_norm)?;
        let qkv = self.project(net, y, name)?;
        let [_, _, width] = net.graph.dims(x)?;
        let scale = (self.heads as f32 / width as f32).sqrt();
        let y = net
            .graph
            .push(Op::Attention(Attention { heads: self.heads, scale, bias: None }), &qkv)?;
        let y = net.linear(y, &output)?;
        let y = net.layer_scale(y, &format!("{name}.ls1.gamma"))?;
        let x = net.add(x, y)?;
        let y = net.layer_norm(x, &second_norm)?;
        let y = net.mlp(y, &expand, &reduce)?;
        let y = net.layer_scale(y, &format!("{name}.ls2.gamma"))?;
        net.add(x, y)
    }

    fn project(&self, net: &mut Net, x: Value, block: &str) -> Result<[Value; 3]> {
        let stacked = match self.library {
            Library::Timm => format!("{block}.attn.qkv."),
            Library::Torchvision => format!("{block}.self_attention.in_proj_"),
            Library::Transformers => {
                let [q, k, v] =
                    inside(&format!("{block}.attention.attention"), ["query", "key", "value"]);
                return Ok([net.linear(x, &q)?, net.linear(x, &k)?, net.linear(x, &v)?]);
            }
        };
        net.graph.enter(stacked.trim_end_matches(['.', '_']));
        let weight = net.weights.take(&format!("{stacked}weight"))?;
        let bias = net.weights.take_optional(&format!("{stacked}bias"))?;
        net.project_qkv(x, &weight, bias.as_ref())
    }
}
