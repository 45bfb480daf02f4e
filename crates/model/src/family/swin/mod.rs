//! Swin Transformer V2. Values are lists of tokens, `[height × width, channels]`, so that shifting,
//! cutting into windows and merging patches are each one gather.

mod attention;
mod windows;

use super::net::{Net, inside, numbered};
use super::{Library, Reading, choose};
use crate::checkpoint::Checkpoint;
use crate::config::Architecture;
use crate::graph::{Builder, Op, Reduction, Value};
use crate::{Error, Result, recipe};
use windows::Windows;

struct Names {
    /// A convolution and a norm.
    stem: [&'static str; 2],
    /// What holds a stage's patch merging, and what holds its blocks.
    stage: fn(usize) -> [String; 2],
    mlp: [&'static str; 2],
}

const TIMM: Names = Names {
    stem: ["patch_embed.proj", "patch_embed.norm"],
    stage: |stage| inside(&format!("layers.{stage}"), ["downsample", "blocks"]),
    mlp: ["mlp.fc1", "mlp.fc2"],
};

const TORCHVISION: Names = Names {
    stem: ["features.0.0", "features.0.2"],
    stage: |stage| [0, 1].map(|part| format!("features.{}", 2 * stage + part)),
    mlp: ["mlp.0", "mlp.3"],
};

struct Swin {
    library: Library,
    names: &'static Names,
    window: usize,
    /// The window that the model was first trained with, if it was then fine-tuned with a larger one.
    first_window: Option<usize>,
}

pub(super) fn read(
    checkpoint: &Checkpoint,
    library: Library,
    architecture: &Architecture,
) -> Result<Reading> {
    let (name, swin, side_px) = if library == Library::Timm {
        let name = architecture
            .name
            .clone()
            .map_or_else(|| choose(checkpoint, timm_names(checkpoint)?, |_| true), Ok)?;
        let (mut swin, side_px) = parse_name(&name).ok_or_else(|| {
            Error::UnsupportedModel(format!("{name} is not a variant of Swin-V2 that we know"))
        })?;
        swin.window = architecture.window.unwrap_or(swin.window);
        (name, swin, side_px)
    } else {
        let window = checkpoint.length("features.1.0.attn.relative_coords_table", 1)?.div_ceil(2);
        (
            "Swin-V2".to_owned(),
            Swin { library, names: &TORCHVISION, window, first_window: None },
            256,
        )
    };
    let preprocessing = recipe::timm(
        side_px,
        if library == Library::Timm { 0.9 } else { recipe::crop_pct(256, 260) },
    );
    Ok(Reading {
        name,
        stem: swin.names.stem[0],
        preprocessing,
        build: Box::new(move |net| swin.build(net)),
    })
}

/// timm saves nothing that tells the window's size.
fn timm_names(checkpoint: &Checkpoint) -> Result<Vec<String>> {
    let size = match checkpoint.length("patch_embed.proj.weight", 0)? {
        128 => "base",
        192 => "large",
        _ if checkpoint.has_under("layers.2.blocks.6") => "small",
        _ => "tiny",
    };
    let mut windows = vec!["8_256", "16_256"];
    if matches!(size, "base" | "large") {
        windows.extend(["12_192", "12to16_192to256", "12to24_192to384"]);
    }
    Ok(windows.iter().map(|window| format!("swinv2_{size}_window{window}")).collect())
}

/// Reads the windows and the input size from a name like `swinv2_base_window12to16_192to256`.
fn parse_name(name: &str) -> Option<(Swin, usize)> {
    let ["swinv2", _, window, side] = name.split('_').collect::<Vec<_>>()[..] else { return None };
    let mut windows = window.strip_prefix("window")?.rsplit("to").map(|window| window.parse().ok());
    let (window, first_window) = (windows.next()??, windows.next().flatten());
    let swin = Swin { library: Library::Timm, names: &TIMM, window, first_window };
    Some((swin, side.rsplit("to").next()?.parse().ok()?))
}

impl Swin {
    fn build(&self, net: &mut Net) -> Result<Value> {
        let mut x = net.patches(Builder::INPUT, self.names.stem[0])?;
        let [height, width, channels] = net.graph.dims(x)?;
        let mut grid = [height, width];
        x = net.layer_norm(x, self.names.stem[1])?;
        x = net.graph.reshape(x, &[height * width, channels])?;
        let stages = numbered(&net.weights, |stage| (self.names.stage)(stage)[1].clone());
        for (index, stage) in stages.iter().enumerate() {
            if index > 0 {
                x = merge_patches(net, x, grid, &(self.names.stage)(index)[0])?;
                grid = grid.map(|side| side.div_ceil(2));
            }
            // In the first training, the last stage was only half a window wide.
            let first_window =
                self.first_window.map(|window| if index == 3 { window / 2 } else { window });
            for (index, block) in
                numbered(&net.weights, |block| format!("{stage}.{block}")).iter().enumerate()
            {
                let windows = Windows::new(grid, self.window, index % 2 == 1, self.library)
                    .ok_or_else(|| {
                        net.graph.wrong(format!("a window cannot be {} wide", self.window))
                    })?;
                x = self.block(net, x, block, &windows, first_window)?;
            }
        }
        x = net.layer_norm(x, "norm")?;
        x = net.graph.reduce(Reduction::Mean, x, &[0])?;
        net.classify(x, "head")
    }

    fn block(
        &self,
        net: &mut Net,
        x: Value,
        name: &str,
        windows: &Windows,
        first_window: Option<usize>,
    ) -> Result<Value> {
        let [attention, first_norm, second_norm] = inside(name, ["attn", "norm1", "norm2"]);
        let [expand, reduce] = inside(name, self.names.mlp);
        let [tokens, channels] = net.graph.dims(x)?;
        net.graph.enter(&attention);
        let order = windows.tokens();
        let mut places = vec![0; tokens];
        for (place, token) in order.iter().enumerate() {
            token.inspect(|&token| places[token] = place);
        }
        let mut y = gather_or_zero(net, x, &order)?;
        y = net.graph.reshape(y, &[windows.count(), windows.area(), channels])?;
        y = attention::attend(net, y, &attention, windows, first_window)?;
        y = net.graph.reshape(y, &[order.len(), channels])?;
        y = net.graph.gather(y, 0, places)?;
        y = net.layer_norm(y, &first_norm)?;
        let x = net.add(x, y)?;
        y = net.mlp(x, &expand, &reduce)?;
        y = net.layer_norm(y, &second_norm)?;
        net.add(x, y)
    }
}

/// Joins each 2×2 square of tokens, column by column, into one token.
fn merge_patches(
    net: &mut Net,
    x: Value,
    [height, width]: [usize; 2],
    name: &str,
) -> Result<Value> {
    let [_, channels] = net.graph.dims(x)?;
    let columns = width.div_ceil(2);
    let squares = height.div_ceil(2) * columns;
    let token = |index: usize| {
        let (square, corner) = (index / 4, index % 4);
        let (row, column) = (square / columns * 2 + corner % 2, square % columns * 2 + corner / 2);
        (row < height && column < width).then_some(row * width + column)
    };
    net.graph.enter(name);
    let x = gather_or_zero(net, x, &(0..4 * squares).map(token).collect::<Vec<_>>())?;
    let x = net.graph.reshape(x, &[squares, 4 * channels])?;
    let x = net.linear(x, &format!("{name}.reduction"))?;
    net.layer_norm(x, &format!("{name}.norm"))
}

/// These tokens, with zeros for `None`.
fn gather_or_zero(net: &mut Net, mut x: Value, tokens: &[Option<usize>]) -> Result<Value> {
    let zero = net.graph.shape(x)[0];
    if tokens.contains(&None) {
        x = net.graph.push(Op::Pad { widths: vec![[0, 1], [0, 0]], value: 0.0 }, &[x])?;
    }
    net.graph.gather(x, 0, tokens.iter().map(|token| token.unwrap_or(zero)).collect())
}
