//! The Graph as it is, on burn tensors: slow, obvious, and the twin of every fast path.

mod basic;
mod layers;

pub use basic::basic;

use burn::tensor::Device;
use keyhole_explain::probe::Readout;
use keyhole_model::graph::{Graph, Op, Value};

use super::batch::Batch;

/// One operation, with its weights on the device.
pub type Function = Box<dyn Fn(Vec<Batch>) -> Batch + Send + Sync>;

pub struct Plain {
    /// Every node after the input, with the values that it reads.
    nodes: Vec<(Function, Vec<Value>)>,
    features: Value,
    logits: Value,
}

impl Plain {
    pub fn new(graph: Graph, device: &Device) -> Self {
        let nodes = graph.nodes.into_iter().skip(1).map(|node| {
            let function = match node.op {
                Op::Conv(conv) => layers::conv(&conv, device),
                Op::Linear { weight, bias } => layers::linear(&weight, bias.as_ref(), device),
                Op::Pool(pool) => layers::pool(pool),
                Op::MatMul => of_many(|[a, b]| a.matmul(b)),
                Op::LayerNorm { weight, bias, epsilon } => {
                    layers::layer_norm(&weight, &bias, epsilon, device)
                }
                Op::Attention(attention) => layers::attention(&attention, device),
                op => basic(op, node.shape, device),
            };
            (function, node.inputs)
        });
        Self { nodes: nodes.collect(), features: graph.features, logits: graph.logits }
    }

    /// `images` are channels first.
    pub fn run(&self, images: Batch, readout: Readout) -> Batch {
        let wanted = match readout {
            Readout::Logits => self.logits,
            Readout::Features => self.features,
        };
        let mut values = vec![images];
        for (function, inputs) in &self.nodes[..wanted] {
            values.push(function(inputs.iter().map(|&input| values[input].clone()).collect()));
        }
        values.swap_remove(wanted)
    }
}

fn of_one(function: impl Fn(Batch) -> Batch + Send + Sync + 'static) -> Function {
    of_many(move |[input]| function(input))
}

fn of_many<const N: usize>(
    function: impl Fn([Batch; N]) -> Batch + Send + Sync + 'static,
) -> Function {
    Box::new(move |inputs| {
        function(inputs.try_into().unwrap_or_else(|_| panic!("an operation takes {N} inputs")))
    })
}
