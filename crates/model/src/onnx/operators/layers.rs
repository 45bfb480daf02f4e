//! Dense layers, norms, softmax and reductions.

use super::{Call, Importer, Tensor};
use crate::Result;
use crate::graph::{Array, Binary, Op, Reduction, Unary};

impl Importer {
    pub(super) fn gemm(&mut self, call: &Call) -> Result<Tensor> {
        let mut operand = |index: usize, flag: &str| match call.int(flag, 0) {
            0 => call.input(index).cloned(),
            _ => self.permute(call.input(index)?, &[1, 0]),
        };
        let a = operand(0, "transA")?;
        let product = match call.input(1)?.constant() {
            Some(weight) if call.int("transB", 0) != 0 => self.linear(&a, weight)?,
            _ => operand(1, "transB").and_then(|b| self.matmul(&a, &b))?,
        };
        let product = self.with_scalar(Binary::Mul, &product, call.float("alpha", 1.0))?;
        let Some(bias) = call.optional(2) else { return Ok(product) };
        let bias = self.with_scalar(Binary::Mul, bias, call.float("beta", 1.0))?;
        self.binary(Binary::Add, &product, &bias)
    }

    pub(super) fn batch_norm(&mut self, call: &Call) -> Result<Tensor> {
        let (x, epsilon) = (call.input(0)?, call.float("epsilon", 1e-5));
        let training = call.int("training_mode", 0) != 0 || call.node.output.len() > 1;
        match (x.constant(), training) {
            // Weight standardisation is written this way.
            (Some(_), true) => self
                .channel_norm(call, &(0..x.rank()).filter(|&axis| axis != 1).collect::<Vec<_>>()),
            (Some(_), false) => {
                let centred = self.per_channel(Binary::Sub, x, call.input(3)?)?;
                let variance = self.with_scalar(Binary::Add, call.input(4)?, epsilon)?;
                let deviation = self.unary(Unary::Sqrt, &variance)?;
                let standard = self.per_channel(Binary::Div, &centred, &deviation)?;
                self.scale_and_shift(call, &standard)
            }
            (None, true) => {
                Err(call.unsupported("in training mode: call model.eval() before exporting"))
            }
            (None, false) => {
                let vector = |index| call.constant(index).map(|vector| vector.array());
                let vectors = [vector(1)?, vector(2)?, vector(3)?, vector(4)?];
                self.apply(&[x], &[1], |graph, x, dropped| {
                    graph.batch_norm(x[0], 1 - dropped, vectors, epsilon)
                })
            }
        }
    }

    pub(super) fn instance_norm(&mut self, call: &Call) -> Result<Tensor> {
        self.channel_norm(call, &(2..call.input(0)?.rank()).collect::<Vec<_>>())
    }

    /// Standardises over `axes`, then scales and shifts each channel.
    fn channel_norm(&mut self, call: &Call, axes: &[usize]) -> Result<Tensor> {
        let standard = self.standardise(call.input(0)?, axes, call.float("epsilon", 1e-5))?;
        self.scale_and_shift(call, &standard)
    }

    fn scale_and_shift(&mut self, call: &Call, x: &Tensor) -> Result<Tensor> {
        let scaled = self.per_channel(Binary::Mul, x, call.input(1)?)?;
        self.per_channel(Binary::Add, &scaled, call.input(2)?)
    }

    pub(super) fn per_channel(
        &mut self,
        kind: Binary,
        x: &Tensor,
        vector: &Tensor,
    ) -> Result<Tensor> {
        let shape = [vec![vector.count()], vec![1; x.rank().saturating_sub(2)]].concat();
        let vector = self.reshape(vector, &shape)?;
        self.binary(kind, x, &vector)
    }

    pub(super) fn layer_norm(&mut self, call: &Call) -> Result<Tensor> {
        let (x, axis, epsilon) = (call.input(0)?, call.axis(-1)?, call.float("epsilon", 1e-5));
        let (weight, bias) = (call.constant(1)?, call.optional_constant(2)?);
        if axis + 1 == x.rank() && x.constant().is_none() && weight.shape == x.shape()[axis..] {
            let bias =
                bias.map_or_else(|| Array::vector(vec![0.0; weight.len()]), |bias| bias.array());
            let norm = Op::LayerNorm { weight: weight.array(), bias, epsilon };
            return self.apply(&[x], &[axis], |graph, x, _| graph.push(norm, x));
        }
        let y = self.standardise(x, &(axis..x.rank()).collect::<Vec<_>>(), epsilon)?;
        let y = self.binary(Binary::Mul, &y, call.input(1)?)?;
        call.optional(2).map_or(Ok(y.clone()), |bias| self.binary(Binary::Add, &y, bias))
    }

    pub(super) fn softmax(&mut self, call: &Call) -> Result<Tensor> {
        let x = call.input(0)?;
        // Before version 13, it ran over the given axis and all later ones together.
        let axis = call.axis(if self.opset < 13 { 1 } else { -1 })?;
        let joins = self.opset < 13 && axis + 1 < x.rank();
        let (y, axis) = if joins { (self.matrix(x, axis)?, 1) } else { (x.clone(), axis) };
        let y = if y.constant().is_some() {
            let largest = self.reduce(Reduction::Max, &y, &[axis])?;
            let powers =
                self.binary(Binary::Sub, &y, &largest).and_then(|y| self.unary(Unary::Exp, &y))?;
            let total = self.reduce(Reduction::Sum, &powers, &[axis])?;
            self.binary(Binary::Div, &powers, &total)?
        } else {
            self.apply(&[&y], &[axis], |graph, y, dropped| {
                graph.push(Op::Softmax { axis: axis - dropped }, y)
            })?
        };
        self.reshape(&y, x.shape())
    }

    pub(super) fn reduction(&mut self, call: &Call) -> Result<Tensor> {
        let x = call.input(0)?;
        let mut axes = call.positions(&call.list("axes", 1)?.unwrap_or_default(), x.rank())?;
        if axes.is_empty() && call.int("noop_with_empty_axes", 0) == 0 {
            axes = (0..x.rank()).collect();
        }
        let reduced = match call.operator() {
            "ReduceMean" => self.reduce(Reduction::Mean, x, &axes)?,
            "ReduceSum" => self.reduce(Reduction::Sum, x, &axes)?,
            "ReduceMax" => self.reduce(Reduction::Max, x, &axes)?,
            "ReduceProd" => {
                self.fold(call.constant(0)?, &axes, 1.0, &|product, number| product * number)?
            }
            operator => {
                let squares = self.binary(Binary::Mul, x, x)?;
                let sums = self.reduce(Reduction::Sum, &squares, &axes)?;
                if operator == "ReduceL2" { self.unary(Unary::Sqrt, &sums)? } else { sums }
            }
        };
        if call.int("keepdims", 1) == 0 { self.without_axes(&reduced, &axes) } else { Ok(reduced) }
    }
}
