//! Exporters spell one layer as several operators. These put it together again, as an operation
//! that the engine has a kernel for. The nodes that are passed over drop out of the finished graph.

mod activation;
mod attention;

use crate::Result;
use crate::graph::{Array, Binary, Builder, Op, Value};

/// A value equal to the newly added `Binary`.
pub fn simplify_binary(graph: &mut Builder, value: Value) -> Result<Value> {
    if let Some((kind, input)) = activation::recognise(graph, value) {
        return graph.unary(kind, input);
    }
    let node = graph.node(value);
    let first = graph.node(node.inputs[0]);
    if node.op == Op::Binary(Binary::Add)
        && let Op::Linear { weight, bias: None } = &first.op
        && let Some(bias) = constant(graph, node.inputs[1])
        && bias.shape.last() == Some(&bias.data.len())
        && bias.data.len() == weight.shape[0]
    {
        let linear =
            Op::Linear { weight: weight.clone(), bias: Some(bias.reshaped(&weight.shape[..1])) };
        let (name, input) = (first.name.clone(), first.inputs[0]);
        graph.enter(&name);
        return graph.push(linear, &[input]);
    }
    Ok(value)
}

/// A value equal to the newly added `MatMul`.
pub fn simplify_matmul(graph: &mut Builder, value: Value) -> Result<Value> {
    attention::recognise(graph, value).map_or(Ok(value), |attention| attention.build(graph))
}

fn constant(graph: &Builder, value: Value) -> Option<&Array> {
    if let Op::Constant(array) = &graph.node(value).op { Some(array) } else { None }
}

fn scalar(graph: &Builder, value: Value) -> Option<f32> {
    constant(graph, value).filter(|array| array.data.len() == 1).map(|array| array.data[0])
}

/// What a value was before any reshape.
pub fn unshaped(graph: &Builder, value: Value) -> Value {
    let node = graph.node(value);
    if node.op == Op::Reshape { node.inputs[0] } else { value }
}
