//! What tells the mobile networks apart, and what their tensors do not say.

use super::blocks::Block;
use crate::checkpoint::Checkpoint;
use crate::graph::Unary;

pub struct Variant {
    /// timm's names are this, followed by a size.
    pub name: &'static str,
    /// Other beginnings of timm's names for it.
    aliases: &'static [&'static str],
    pub stages: &'static [Stage],
    pub activation: Unary,
    /// How many of the first stages use ReLU instead.
    pub relu_stages: usize,
    /// The activations inside and after a squeeze-excite gate.
    pub gate: [Unary; 2],
    pub has_hidden_layer: bool,
    /// Whether timm also has it as `tf_…`, with the same tensors but TensorFlow's padding and epsilon.
    pub has_tensorflow_twin: bool,
    /// torchvision uses TensorFlow's epsilon where the first stage has at least this many blocks.
    pub torchvision_tensorflow_depth: usize,
}

pub struct Stage {
    kernel: usize,
    pub stride: usize,
    gated: bool,
}

const fn plain(kernel: usize, stride: usize) -> Stage {
    Stage { kernel, stride, gated: false }
}

const fn gated(kernel: usize, stride: usize) -> Stage {
    Stage { kernel, stride, gated: true }
}

const EFFICIENTNET: Variant = Variant {
    name: "efficientnet",
    aliases: &["tinynet"],
    stages: &[
        gated(3, 1),
        gated(3, 2),
        gated(5, 2),
        gated(3, 2),
        gated(5, 1),
        gated(5, 2),
        gated(3, 1),
    ],
    activation: Unary::Silu,
    relu_stages: 0,
    gate: [Unary::Silu, Unary::Sigmoid],
    has_hidden_layer: false,
    has_tensorflow_twin: true,
    torchvision_tensorflow_depth: 3, // B5 and up
};

const EFFICIENTNET_V2_SMALL: Variant = Variant {
    name: "efficientnetv2",
    aliases: &["efficientnetv2_rw"],
    stages: &[plain(3, 1), plain(3, 2), plain(3, 2), gated(3, 2), gated(3, 1), gated(3, 2)],
    torchvision_tensorflow_depth: 0,
    ..EFFICIENTNET
};

const EFFICIENTNET_V2: Variant = Variant {
    stages: &[
        plain(3, 1),
        plain(3, 2),
        plain(3, 2),
        gated(3, 2),
        gated(3, 1),
        gated(3, 2),
        gated(3, 1),
    ],
    ..EFFICIENTNET_V2_SMALL
};

const MOBILENET_V2: Variant = Variant {
    name: "mobilenetv2",
    aliases: &[],
    stages: &[
        plain(3, 1),
        plain(3, 2),
        plain(3, 2),
        plain(3, 2),
        plain(3, 1),
        plain(3, 2),
        plain(3, 1),
    ],
    activation: Unary::Clamp { min: 0.0, max: 6.0 },
    has_tensorflow_twin: false,
    torchvision_tensorflow_depth: usize::MAX,
    ..EFFICIENTNET
};

const EFFICIENTNET_LITE: Variant = Variant {
    name: "efficientnet_lite",
    stages: &[
        plain(3, 1),
        plain(3, 2),
        plain(5, 2),
        plain(3, 2),
        plain(5, 1),
        plain(5, 2),
        plain(3, 1),
    ],
    has_tensorflow_twin: true,
    ..MOBILENET_V2
};

const MOBILENET_V3_LARGE: Variant = Variant {
    name: "mobilenetv3_large",
    aliases: &[],
    stages: &[plain(3, 1), plain(3, 2), gated(5, 2), plain(3, 2), gated(3, 1), gated(5, 2)],
    activation: Unary::HardSwish,
    relu_stages: 3,
    gate: [Unary::Relu, Unary::HardSigmoid],
    has_hidden_layer: true,
    has_tensorflow_twin: true,
    torchvision_tensorflow_depth: 0,
};

const MOBILENET_V3_SMALL: Variant = Variant {
    name: "mobilenetv3_small",
    stages: &[gated(3, 2), plain(3, 2), gated(5, 2), gated(5, 1), gated(5, 2)],
    relu_stages: 2,
    ..MOBILENET_V3_LARGE
};

pub static VARIANTS: [Variant; 7] = [
    MOBILENET_V2,
    MOBILENET_V3_LARGE,
    MOBILENET_V3_SMALL,
    EFFICIENTNET,
    EFFICIENTNET_LITE,
    EFFICIENTNET_V2_SMALL,
    EFFICIENTNET_V2,
];

impl Variant {
    pub fn fits(&self, checkpoint: &Checkpoint, stages: &[Vec<Block>]) -> bool {
        let fits = |stage: &Stage, block: &Block| {
            let kernel = checkpoint.length(&format!("{}.weight", block.spatial[0]), 2);
            kernel == Ok(stage.kernel) && block.gate.is_some() == stage.gated
        };
        let all_fit =
            |(stage, blocks): (&Stage, &Vec<Block>)| blocks.iter().all(|block| fits(stage, block));
        self.stages.len() == stages.len() && self.stages.iter().zip(stages).all(all_fit)
    }

    /// At most one word may follow the name. More words (`efficientnet_b1_pruned`,
    /// `efficientnet_blur_b0`) mean more changes than a size.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.strip_prefix("tf_").unwrap_or(name);
        let mut sizes = [self.name]
            .into_iter()
            .chain(self.aliases.iter().copied())
            .filter_map(|start| name.strip_prefix(start));
        sizes.any(|size| !size.trim_start_matches('_').contains('_'))
    }
}
