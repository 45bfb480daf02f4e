//! From whatever an ONNX model puts out to logits, so that softmax is applied exactly once.

use rten_onnx::onnx::{GraphProto, NodeProto};

use super::patterns::unshaped;
use crate::graph::{Binary, Builder, Op, Reduction, Unary, Value};
use crate::{Error, Result};

/// The output that holds the class scores. Others may be features that lead to it, or the top class.
pub fn choose(graph: &GraphProto) -> Result<String> {
    let picks = |node: &&NodeProto| matches!(node.op_type.as_deref(), Some("ArgMax" | "TopK"));
    let names: Vec<_> = graph.output.iter().filter_map(|output| output.name.as_ref()).collect();
    let named = names
        .iter()
        .find(|name| ["logit", "prob"].iter().any(|word| name.to_lowercase().contains(word)));
    let is_last = |name: &&String| {
        !graph
            .node
            .iter()
            .any(|node| if picks(&node) { &node.output } else { &node.input }.contains(name))
    };
    match (&names[..], named, &names.iter().copied().filter(is_last).collect::<Vec<_>>()[..]) {
        ([name], ..) | (_, Some(name), _) | (.., [name]) => Ok((*name).clone()),
        _ => Err(Error::NotClassifier(format!("of its outputs {names:?}, none is named “logits”"))),
    }
}

pub fn logits(graph: &mut Builder, output: Value) -> Result<Value> {
    let classes: usize = graph.shape(output).iter().product();
    let mut last = graph.node(unshaped(graph, output));
    if last.op == Op::Unary(Unary::Log) {
        last = graph.node(unshaped(graph, last.inputs[0]));
    }
    match last.op {
        Op::Softmax { axis } if last.shape[axis] == classes && classes > 1 => Ok(last.inputs[0]),
        Op::Unary(Unary::Sigmoid) if classes == 1 => Ok(last.inputs[0]),
        Op::Unary(Unary::Sigmoid) => Err(Error::NotClassifier(format!(
            "it ends in {classes} separate sigmoids, so its classes do not compete. To treat them as rivals, export it \
             without the sigmoid; to explain one, export that output alone"
        ))),
        _ if !is_probability(graph, output) => Ok(output),
        _ if classes == 1 => Err(Error::NotClassifier(
            "it puts out one probability, and not by a sigmoid".to_owned(),
        )),
        _ => {
            let positive =
                graph.unary(Unary::Clamp { min: f32::MIN_POSITIVE, max: f32::INFINITY }, output)?;
            graph.unary(Unary::Log, positive)
        }
    }
}

/// Whether `output` only averages, scales or rearranges probabilities, as an ensemble does.
fn is_probability(graph: &Builder, output: Value) -> bool {
    let mut found = Vec::with_capacity(output + 1);
    for value in 0..=output {
        let node = graph.node(value);
        let is_sum_of = |sum: Value, part: Value| {
            let sum = graph.node(unshaped(graph, sum));
            matches!(sum.op, Op::Reduce { kind: Reduction::Sum, .. }) && sum.inputs == [part]
        };
        found.push(match node.op {
            Op::Softmax { .. } | Op::Unary(Unary::Sigmoid) | Op::Constant(_) => true,
            Op::Binary(Binary::Div) if is_sum_of(node.inputs[1], node.inputs[0]) => true,
            Op::Unary(Unary::Exp) => {
                graph.node(unshaped(graph, node.inputs[0])).op == Op::Unary(Unary::Log)
            }
            Op::Binary(_)
            | Op::Unary(Unary::Clamp { .. })
            | Op::Reduce { .. }
            | Op::Reshape
            | Op::Permute { .. }
            | Op::Concat { .. }
            | Op::Gather { .. } => node.inputs.iter().all(|&input| found[input]),
            _ => false,
        });
    }
    found[output]
}
