//! One use of an operator: its inputs and attributes, checked as they are read.

use rten_onnx::onnx::{AttributeProto, NodeProto};

use super::constant::Constant;
use super::tensor::Tensor;
use crate::{Error, Result};

pub struct Call<'a> {
    pub node: &'a NodeProto,
    /// `None` where an optional input is left out.
    pub inputs: Vec<Option<Tensor>>,
}

/// A weight's name tells the layer best. Exporters need not name their nodes, but always name the outputs.
pub fn layer_name(node: &NodeProto) -> &str {
    if let Some(layer) = node.input.get(1).and_then(|weight| weight.strip_suffix(".weight")) {
        return layer;
    }
    let names = node.name.iter().chain(&node.output);
    names.map(String::as_str).find(|name| !name.is_empty()).unwrap_or("a node without a name")
}

impl<'a> Call<'a> {
    pub fn operator(&self) -> &'a str {
        self.node.op_type.as_deref().unwrap_or_default()
    }

    /// `detail` continues the sentence "… is not supported".
    pub fn unsupported(&self, detail: &str) -> Error {
        Error::UnsupportedOperator {
            operator: self.operator().to_owned(),
            detail: if detail.is_empty() { String::new() } else { format!(" {detail}") },
            layer: layer_name(self.node).to_owned(),
        }
    }

    pub fn wrong(&self, problem: impl Into<String>) -> Error {
        Error::Shape { layer: layer_name(self.node).to_owned(), problem: problem.into() }
    }

    pub fn optional(&self, index: usize) -> Option<&Tensor> {
        self.inputs.get(index)?.as_ref()
    }

    pub fn input(&self, index: usize) -> Result<&Tensor> {
        self.optional(index).ok_or_else(|| self.wrong(format!("input {index} is missing")))
    }

    pub fn constant(&self, index: usize) -> Result<&Constant> {
        self.input(index)?
            .constant()
            .ok_or_else(|| self.unsupported("on values that depend on the image"))
    }

    pub fn optional_constant(&self, index: usize) -> Result<Option<&Constant>> {
        self.optional(index).map(|_| self.constant(index)).transpose()
    }

    pub fn attribute(&self, name: &str) -> Option<&'a AttributeProto> {
        self.node.attribute.iter().find(|attribute| attribute.name.as_deref() == Some(name))
    }

    pub fn int(&self, name: &str, default: i64) -> i64 {
        self.attribute(name).map_or(default, |attribute| attribute.i.unwrap_or(0))
    }

    pub fn float(&self, name: &str, default: f32) -> f32 {
        self.attribute(name).map_or(default, |attribute| attribute.f.unwrap_or(0.0))
    }

    pub fn text(&self, name: &str, default: &'a str) -> &'a str {
        self.attribute(name).and_then(|attribute| attribute.s.as_deref()).unwrap_or(default)
    }

    /// A list that older versions of the operator have as an attribute, and newer ones as an input.
    pub fn list(&self, name: &str, index: usize) -> Result<Option<Vec<i64>>> {
        let input =
            self.optional_constant(index)?.map(|list| list.numbers().map(|n| n as i64).collect());
        Ok(input.or_else(|| self.attribute(name).map(|attribute| attribute.ints.clone())))
    }

    pub fn required_list(&self, name: &str, index: usize) -> Result<Vec<i64>> {
        self.list(name, index)?.ok_or_else(|| self.wrong(format!("it has no {name}")))
    }

    /// Likewise for a number.
    pub fn number(&self, name: &str, index: usize, default: f32) -> Result<f32> {
        let input = self.optional_constant(index)?.and_then(|input| input.numbers().next());
        Ok(input.map_or_else(|| self.float(name, default), |number| number as f32))
    }

    /// A position among `length`, which counts from the end if it is negative.
    pub fn position(&self, position: i64, length: usize) -> Result<usize> {
        let from_start = if position < 0 { position + length as i64 } else { position };
        let inside = usize::try_from(from_start).ok().filter(|&position| position < length);
        inside.ok_or_else(|| {
            self.wrong(format!("{position} is not among {length} axes or positions"))
        })
    }

    pub fn positions(&self, positions: &[i64], length: usize) -> Result<Vec<usize>> {
        positions.iter().map(|&position| self.position(position, length)).collect()
    }

    /// The `axis` attribute, as an axis of the first input.
    pub fn axis(&self, default: i64) -> Result<usize> {
        self.position(self.int("axis", default), self.input(0)?.rank())
    }

    /// Where the second input lists positions on the first's leading axes: how many axes that is, and each
    /// position as one number.
    pub fn places(&self) -> Result<(usize, Vec<usize>)> {
        let shape = self.input(0)?.shape();
        let depth =
            self.constant(1)?.shape.last().filter(|depth| (1..=shape.len()).contains(depth));
        let depth = *depth.ok_or_else(|| self.wrong("its indices do not fit its input"))?;
        let place = |positions: &[i64]| {
            positions.iter().zip(shape).try_fold(0, |place, (&position, &length)| {
                Ok(place * length + self.position(position, length)?)
            })
        };
        Ok((
            depth,
            self.required_list("indices", 1)?.chunks(depth).map(place).collect::<Result<_>>()?,
        ))
    }

    pub fn lengths(&self, lengths: &[i64]) -> Result<Vec<usize>> {
        let length = |&length: &i64| {
            usize::try_from(length).map_err(|_| self.wrong(format!("{length} is not a length")))
        };
        lengths.iter().map(length).collect()
    }
}
