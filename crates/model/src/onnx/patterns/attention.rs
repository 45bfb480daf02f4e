//! Finds `softmax(scale · q·kᵀ + bias) · v`, and the linear layers that its inputs come from.

use super::{constant, scalar, unshaped};
use crate::Result;
use crate::graph::{Array, Attention, Binary, Builder, Op, Value, permuted_indices};
use crate::onnx::constant::{gathered_indices, stretched_indices};

/// With the same leading axes, of which the last counts the heads: queries and values are
/// `[…, tokens, depth]`, and keys `[…, depth, tokens]`.
pub struct Found {
    inputs: [Value; 3],
    scale: f32,
    /// One number for each score.
    bias: Option<Vec<f32>>,
}

pub fn recognise(graph: &Builder, product: Value) -> Option<Found> {
    let [weights, v] = graph.node(product).inputs[..] else { return None };
    let &[ref leading @ .., tokens, depth] = graph.shape(v) else { return None };
    let shape = |rows, columns| [leading, &[rows, columns]].concat();
    let softmax = graph.node(unshaped(graph, weights));
    let over_keys = softmax.op == Op::Softmax { axis: softmax.shape.len() - 1 }
        && softmax.shape.ends_with(&[tokens]);
    if !over_keys || leading.is_empty() || graph.shape(weights) != shape(tokens, tokens) {
        return None;
    }
    let count: usize = softmax.shape.iter().product();
    let (mut scores, mut scale, mut bias) = (softmax.inputs[0], 1.0, None::<Vec<f32>>);
    loop {
        let node = graph.node(unshaped(graph, scores));
        if node.shape.iter().product::<usize>() != count {
            return None;
        }
        match (&node.op, &node.inputs[..]) {
            (Op::MatMul, &[q, k]) => {
                let fits =
                    graph.shape(q) == graph.shape(v) && graph.shape(k) == shape(depth, tokens);
                let computed = [q, k, v].iter().all(|&input| constant(graph, input).is_none());
                return (fits && computed).then_some(Found { inputs: [q, k, v], scale, bias });
            }
            (Op::Binary(Binary::Add), &[_, term]) => {
                let term = constant(graph, term)?;
                let sums = bias.get_or_insert_with(|| vec![0.0; count]).iter_mut();
                sums.zip(stretched_indices(&term.shape, &node.shape))
                    .for_each(|(sum, index)| *sum += scale * term.data[index]);
            }
            _ => scale *= factor(graph, unshaped(graph, scores))?,
        }
        scores = node.inputs[0];
    }
}

/// The number that `value` is of its first input, if it is one.
fn factor(graph: &Builder, value: Value) -> Option<f32> {
    match (&graph.node(value).op, &graph.node(value).inputs[..]) {
        (Op::Binary(Binary::Mul), &[_, number]) => scalar(graph, number),
        (Op::Binary(Binary::Div), &[_, number]) => scalar(graph, number).map(f32::recip),
        _ => None,
    }
}

impl Found {
    pub fn build(self, graph: &mut Builder) -> Result<Value> {
        let shape = graph.shape(self.inputs[0]).to_vec();
        let outer = shape.len() - 3;
        let [heads, tokens, depth] = [0, 1, 2].map(|axis| shape[outer + axis]);
        let groups = shape[..outer].iter().product();
        let order =
            |last: [usize; 3]| (0..outer).chain(last.map(|axis| outer + axis)).collect::<Vec<_>>();
        let mut inputs = self.inputs;
        for (input, last) in inputs.iter_mut().zip([[1, 0, 2], [2, 0, 1], [1, 0, 2]]) {
            *input = graph.permute(*input, &order(last))?;
            *input = graph.reshape(*input, &[groups, tokens, heads * depth])?;
            if let Some((linear, source)) = as_linear(graph, *input) {
                let width = *graph.shape(source).last().unwrap_or(&1);
                let source = graph.reshape(source, &[groups, tokens, width])?;
                *input = graph.push(linear, &[source])?;
            }
        }
        let bias = self.bias.map(|mut bias| {
            let one_group = heads * tokens * tokens;
            if bias.chunks(one_group).all(|group| *group == bias[..one_group]) {
                bias = bias[..one_group].to_vec();
            }
            Array::new(&[bias.len() / one_group, heads, tokens, tokens], bias)
        });
        let x = graph.push(Op::Attention(Attention { heads, scale: self.scale, bias }), &inputs)?;
        let x = graph.reshape(x, &[&shape[..outer], &[tokens, heads, depth]].concat())?;
        graph.permute(x, &order([1, 0, 2]))
    }
}

/// If `value` only rearranges and scales some outputs of a linear layer, and leaves each token in
/// its place: the layer that gives just those outputs, and its input.
fn as_linear(graph: &Builder, mut value: Value) -> Option<(Op, Value)> {
    let width = *graph.shape(value).last()?;
    let mut origins: Vec<_> = (0..graph.shape(value).iter().product()).collect();
    let mut scale = 1.0;
    let (weight, bias) = loop {
        let node = graph.node(value);
        let input = graph.shape(*node.inputs.first()?);
        let mut follow =
            |moves: Vec<usize>| origins.iter_mut().for_each(|origin| *origin = moves[*origin]);
        match &node.op {
            Op::Linear { weight, bias } => break (weight, bias),
            Op::Reshape => {}
            Op::Permute { axes } => follow(permuted_indices(input, axes).collect()),
            Op::Gather { axis, indices } => {
                follow(gathered_indices(input, *axis, indices).collect())
            }
            _ => scale *= factor(graph, value)?,
        }
        value = node.inputs[0];
    };
    let (outputs, chosen) = (weight.shape[0], &origins[..width]);
    let tokens = graph.shape(value).iter().product::<usize>() / outputs;
    let in_place = origins.len() / width == tokens
        && chosen.iter().all(|&output| output < outputs)
        && origins
            .iter()
            .enumerate()
            .all(|(index, &origin)| origin == index / width * outputs + chosen[index % width]);
    let cut = |array: &Array| {
        let rows = array.rows(chosen.iter().copied());
        Array::new(&rows.shape, rows.data.iter().map(|number| number * scale).collect())
    };
    in_place.then(|| {
        (
            Op::Linear { weight: cut(weight), bias: bias.as_ref().map(cut) },
            graph.node(value).inputs[0],
        )
    })
}
