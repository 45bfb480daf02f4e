//! The Graph as it is, on burn's own operations: slow, obvious, and the twin of every fast path.
//!
//! These use burn's backend interface. Its `Tensor` has autodiff only through a feature that
//! compiles every operation several times over, which the wasm has no room for.

mod basic;
mod layers;

pub use basic::{basic, binary, gather, unary};
pub use layers::{attention, layer_norm};

use burn::{
    backend::{Backend, Dispatch, DispatchDevice, ops::FloatTensorOps, tensor::FloatTensor},
    tensor::{Device, TensorData},
};
use burn_autodiff::Autodiff;
use keyhole_explain::probe::Readout;
use keyhole_model::graph::{Array, Graph, Op, Value};

use super::batch::{self, Batch};

/// burn on either device: [`Dispatch`] alone, or under autodiff as [`Tape`].
pub trait Ops: Backend<Device = DispatchDevice> {}

impl<B: Backend<Device = DispatchDevice>> Ops for B {}

pub type Tape = Autodiff<Dispatch>;

/// A batch that remembers how it was made.
pub type Traced = FloatTensor<Tape>;

/// One operation, with its weights on the device.
pub type Function<B> = Box<dyn Fn(Vec<FloatTensor<B>>) -> FloatTensor<B> + Send + Sync>;

pub struct Plain {
    /// Every node after the input, with the values that it reads.
    nodes: Vec<(Function<Tape>, Vec<Value>)>,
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
                Op::MatMul => of_many::<Tape, 2>(|[a, b]| Tape::float_matmul(a, b)),
                Op::LayerNorm { weight, bias, epsilon } => {
                    layer_norm(&weight, &bias, epsilon, device)
                }
                Op::Attention(op) => {
                    attention((op.heads, op.scale), op.bias.as_ref(), Tape::float_matmul, device)
                }
                op => basic::<Tape>(op, node.shape, device),
            };
            (function, node.inputs)
        });
        Self { nodes: nodes.collect(), features: graph.features, logits: graph.logits }
    }

    /// `images` are channels first.
    pub fn run(&self, images: Batch, readout: Readout) -> Batch {
        untraced(self.trace(traced(images), readout))
    }

    pub fn trace(&self, images: Traced, readout: Readout) -> Traced {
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

/// As a value that no gradient is wanted for.
pub fn traced(batch: Batch) -> Traced {
    Traced::new(batch.into_dispatch())
}

pub fn untraced(x: Traced) -> Batch {
    Batch::from_dispatch(x.into_primitive())
}

/// A batch of one, which broadcasts over any number of images.
pub fn constant<B: Ops>(array: &Array, device: &Device) -> FloatTensor<B> {
    let data = TensorData::new(array.data.to_vec(), batch::dims(1, &array.shape));
    B::float_from_data(data, device.as_dispatch())
}

pub fn of_one<B: Ops>(
    function: impl Fn(FloatTensor<B>) -> FloatTensor<B> + Send + Sync + 'static,
) -> Function<B> {
    of_many::<B, 1>(move |[input]| function(input))
}

pub fn of_many<B: Ops, const N: usize>(
    function: impl Fn([FloatTensor<B>; N]) -> FloatTensor<B> + Send + Sync + 'static,
) -> Function<B> {
    Box::new(move |inputs| {
        function(inputs.try_into().unwrap_or_else(|_| panic!("an operation takes {N} inputs")))
    })
}
