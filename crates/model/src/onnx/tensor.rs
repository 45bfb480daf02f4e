//! ONNX's tensors, and how they map to a graph's values.
//!
//! An ONNX tensor has a batch axis and a graph value has none. So a tensor keeps its ONNX shape, and
//! its value holds one image's share of the numbers, in whatever shape it was last needed. A dynamic
//! batch is a batch of one, where that share is everything.

use super::constant::{Constant, gathered_indices};
use crate::graph::{Builder, MAX_RANK, Value};
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub enum Tensor {
    Constant(Constant),
    Computed(Computed),
}

#[derive(Debug, Clone)]
pub struct Computed {
    pub value: Value,
    pub shape: Vec<usize>,
    /// The axis that lists the images one after another, in a batch of more than one.
    pub batch_axis: Option<usize>,
}

impl Tensor {
    pub fn scalar(number: f32) -> Self {
        Self::Constant(Constant::floats(&[], vec![number]))
    }

    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Constant(Constant { shape, .. }) | Self::Computed(Computed { shape, .. }) => {
                shape
            }
        }
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    pub fn constant(&self) -> Option<&Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    pub fn batch_axis(&self) -> Option<usize> {
        if let Self::Computed(computed) = self { computed.batch_axis } else { None }
    }
}

pub struct Importer {
    pub graph: Builder,
    pub opset: i64,
    /// The batch size that the file was exported with.
    pub batch: usize,
    /// How many more numbers the arithmetic on constants may produce. It bounds time and memory.
    pub allowance: usize,
}

impl Importer {
    /// Counts the numbers of a new constant of this shape against the allowance.
    pub fn spend(&mut self, shape: &[usize]) -> Result<usize> {
        let count = self.graph.checked_count(shape)?;
        let left = self.allowance.checked_sub(count);
        self.allowance =
            left.ok_or_else(|| Error::TooLarge("it computes too many constants".to_owned()))?;
        Ok(count)
    }

    pub fn mixes_images(&self) -> Error {
        self.graph.wrong(format!(
            "it mixes the {} images of a batch: export with a batch of one",
            self.batch
        ))
    }

    /// One image's share of a shape.
    pub fn share(&self, shape: &[usize], batch_axis: Option<usize>) -> Vec<usize> {
        let share = |(axis, length): (usize, &usize)| {
            if batch_axis == Some(axis) { length.div_ceil(self.batch) } else { *length }
        };
        shape.iter().enumerate().map(share).collect()
    }

    /// Adds nodes that work on `axes` of tensors of one rank. `build` gets their values and the number
    /// of leading axes that those lack, and must keep the rank.
    pub fn apply(
        &mut self,
        inputs: &[&Tensor],
        axes: &[usize],
        build: impl FnOnce(&mut Builder, &[Value], usize) -> Result<Value>,
    ) -> Result<Tensor> {
        let rank = inputs[0].rank();
        if inputs.iter().any(|input| input.rank() != rank) || axes.iter().any(|&axis| axis >= rank)
        {
            return Err(self.graph.wrong("its inputs have too few axes"));
        }
        let batch_axis = inputs.iter().find_map(|input| input.batch_axis());
        let differs =
            |input: &&Tensor| input.constant().is_none() && input.batch_axis() != batch_axis;
        if inputs.iter().any(differs) || batch_axis.is_some_and(|axis| axes.contains(&axis)) {
            return Err(self.mixes_images());
        }
        let shares: Vec<_> =
            inputs.iter().map(|input| self.share(input.shape(), batch_axis)).collect();
        let spare =
            |axis: &usize| !axes.contains(axis) && shares.iter().all(|share| share[*axis] == 1);
        let most = rank.saturating_sub(MAX_RANK).max(1).min(rank.saturating_sub(1));
        let dropped = (0..most).take_while(spare).count();
        let mut values = Vec::new();
        for (input, share) in inputs.iter().zip(&shares) {
            let shape = if rank == 0 { &[1] } else { &share[dropped..] };
            values.push(match input {
                Tensor::Computed(computed) => self.graph.reshape(computed.value, shape)?,
                Tensor::Constant(constant) => {
                    let share = self.constant_share(constant, batch_axis)?;
                    self.graph.constant(share.array().reshaped(shape))?
                }
            });
        }
        let value = build(&mut self.graph, &values, dropped)?;
        let mut shape = [&vec![1; dropped], self.graph.shape(value)].concat();
        shape.truncate(rank);
        batch_axis.inspect(|&axis| shape[axis] = shape[axis].saturating_mul(self.batch));
        self.graph.checked_count(&shape)?;
        Ok(Tensor::Computed(Computed { value, shape, batch_axis }))
    }

    /// A constant that was repeated for each image of the batch, without the repeats.
    fn constant_share(
        &mut self,
        constant: &Constant,
        batch_axis: Option<usize>,
    ) -> Result<Constant> {
        let Some(axis) = batch_axis.filter(|&axis| constant.shape[axis] > 1) else {
            return Ok(constant.clone());
        };
        let (length, shape) = (constant.shape[axis], self.share(&constant.shape, batch_axis));
        self.spend(&constant.shape)?;
        let repeats: Vec<_> = (0..length).map(|index| index % shape[axis]).collect();
        let select = |shape, indices| {
            constant.select(shape, gathered_indices(&constant.shape, axis, indices))
        };
        if select(&constant.shape, &repeats) != *constant {
            return Err(self.mixes_images());
        }
        Ok(select(&shape, &repeats[..shape[axis]]))
    }
}
