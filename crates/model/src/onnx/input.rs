//! The image that an ONNX model takes.

use rten_onnx::onnx::{DataType, GraphProto};

use super::tensor::{Computed, Tensor};
use crate::graph::Builder;
use crate::{Error, Result};

pub struct Input {
    pub name: String,
    pub batch: usize,
    channels: usize,
    /// Height and width, where the file fixes them.
    pub sides: [Option<usize>; 2],
    pub layout: Layout,
    /// Whether it takes the image's bytes as they are.
    pub takes_bytes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    ChannelsFirst,
    ChannelsLast,
    /// Grey, with no axis for the channel.
    Plain,
}

impl Input {
    pub fn find(graph: &GraphProto) -> Result<Self> {
        // Older files list their weights as inputs too.
        let weights: std::collections::BTreeSet<_> =
            graph.initializer.iter().map(|tensor| &tensor.name).collect();
        let inputs: Vec<_> =
            graph.input.iter().filter(|input| !weights.contains(&input.name)).collect();
        let [input] = inputs[..] else {
            return Err(Error::NotClassifier(format!(
                "it takes {} inputs, not one image",
                inputs.len()
            )));
        };
        let tensor = input.r#type.as_ref().and_then(|kind| kind.tensor_type.as_ref());
        let axes =
            tensor.and_then(|tensor| tensor.shape.as_ref()).map_or(&[][..], |shape| &shape.dim);
        let fixed =
            |length: Option<i64>| usize::try_from(length?).ok().filter(|&length| length > 0);
        let shape: Vec<_> = axes.iter().map(|axis| fixed(axis.dim_value)).collect();
        let (layout, channels, sides) = match shape[..] {
            [_, Some(channels @ (1 | 3)), height, width] => {
                (Layout::ChannelsFirst, channels, [height, width])
            }
            [_, height, width, Some(channels @ (1 | 3))] => {
                (Layout::ChannelsLast, channels, [height, width])
            }
            [_, None, None, None] => (Layout::ChannelsFirst, 3, [None, None]),
            [None | Some(1), height, width @ Some(4..)] => (Layout::Plain, 1, [height, width]),
            _ => {
                let lengths: Vec<_> = shape
                    .iter()
                    .map(|length| length.map_or("any".to_owned(), |n| n.to_string()))
                    .collect();
                return Err(Error::NotClassifier(format!(
                    "its input is [{}], not a batch of images with one or three channels",
                    lengths.join(", ")
                )));
            }
        };
        let takes_bytes = tensor.is_some_and(|tensor| tensor.elem_type == Some(DataType::UINT8));
        Ok(Self {
            name: input.name.clone().unwrap_or_default(),
            batch: shape[0].unwrap_or(1),
            channels,
            sides,
            layout,
            takes_bytes,
        })
    }

    /// A new graph, and its input as the file expects it.
    pub fn start(&self, [height, width]: [usize; 2]) -> Result<(Builder, Tensor)> {
        let mut graph = Builder::new([self.channels, height, width])?;
        let [fixed_height, fixed_width] =
            [self.sides[0].unwrap_or(height), self.sides[1].unwrap_or(width)];
        if [fixed_height, fixed_width] != [height, width] {
            return Err(graph
                .wrong(format!("this model takes only {fixed_width}×{fixed_height} px images")));
        }
        let value = match self.layout {
            Layout::ChannelsFirst => Builder::INPUT,
            Layout::ChannelsLast if self.channels == 1 => {
                graph.reshape(Builder::INPUT, &[height, width, 1])?
            }
            Layout::ChannelsLast => graph.permute(Builder::INPUT, &[1, 2, 0])?,
            Layout::Plain => graph.reshape(Builder::INPUT, &[height, width])?,
        };
        let shape = [&[self.batch], graph.shape(value)].concat();
        graph.checked_count(&shape)?;
        Ok((
            graph,
            Tensor::Computed(Computed { value, shape, batch_axis: (self.batch > 1).then_some(0) }),
        ))
    }
}
