//! The ways to rearrange a tensor. A constant is rearranged at once; anything else adds to the graph.

use super::constant::{Constant, gathered_indices};
use super::tensor::{Computed, Importer, Tensor};
use crate::Result;
use crate::graph::{MAX_RANK, Op, element_count, is_permutation, permuted_indices};

impl Importer {
    pub fn reshape(&mut self, x: &Tensor, shape: &[usize]) -> Result<Tensor> {
        if element_count(shape) != Some(x.count()) || shape.len() > 4 * MAX_RANK {
            return Err(self
                .graph
                .wrong(format!("{:?} cannot be reshaped to {shape:?}", x.shape())));
        }
        let x = match x {
            Tensor::Constant(constant) => return Ok(Tensor::Constant(constant.reshaped(shape))),
            Tensor::Computed(computed) => computed,
        };
        let follow = |old: usize| {
            let outer = |shape: &[usize], axis| shape[..axis].iter().product::<usize>();
            let holds = |&new: &usize| {
                outer(shape, new) == outer(&x.shape, old) && shape[new].is_multiple_of(self.batch)
            };
            (0..shape.len()).find(holds).ok_or_else(|| self.mixes_images())
        };
        let batch_axis = x.batch_axis.map(follow).transpose()?;
        Ok(Tensor::Computed(Computed { value: x.value, shape: shape.to_vec(), batch_axis }))
    }

    /// With leading axes of length one, up to `rank`.
    pub fn raise(&mut self, x: &Tensor, rank: usize) -> Result<Tensor> {
        self.reshape(x, &[&vec![1; rank.saturating_sub(x.rank())], x.shape()].concat())
    }

    pub fn permute(&mut self, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
        if !is_permutation(axes, x.rank()) {
            return Err(self
                .graph
                .wrong(format!("{axes:?} does not reorder the axes of {:?}", x.shape())));
        }
        let shape: Vec<_> = axes.iter().map(|&axis| x.shape()[axis]).collect();
        let x = match x {
            Tensor::Constant(constant) => {
                self.spend(&shape)?;
                return Ok(Tensor::Constant(
                    constant.select(&shape, permuted_indices(&constant.shape, axes)),
                ));
            }
            Tensor::Computed(computed) => computed,
        };
        let share = self.share(&x.shape, x.batch_axis);
        let spare = |axis: usize| {
            share[axis] == 1 && (axis == 0 || share.len() > MAX_RANK + 1 || share[0] > 1)
        };
        let kept: Vec<_> = (0..share.len()).filter(|&axis| !spare(axis)).collect();
        let mut value = x.value;
        if !axes.iter().filter(|&&axis| share[axis] > 1).is_sorted() {
            value = self
                .graph
                .reshape(value, &kept.iter().map(|&axis| share[axis]).collect::<Vec<_>>())?;
            let order: Vec<_> =
                axes.iter().filter_map(|axis| kept.binary_search(axis).ok()).collect();
            value = self.graph.permute(value, &order)?;
        }
        let batch_axis = axes.iter().position(|&axis| Some(axis) == x.batch_axis);
        Ok(Tensor::Computed(Computed { value, shape, batch_axis }))
    }

    /// `axis` must exist.
    pub fn gather(&mut self, x: &Tensor, axis: usize, indices: Vec<usize>) -> Result<Tensor> {
        let mut shape = x.shape().to_vec();
        if indices.iter().any(|&index| index >= shape[axis]) {
            return Err(self.graph.wrong(format!("an index is outside {shape:?}")));
        }
        if indices.iter().copied().eq(0..shape[axis]) {
            return Ok(x.clone());
        }
        shape[axis] = indices.len();
        match x {
            Tensor::Constant(constant) => {
                self.spend(&shape)?;
                Ok(Tensor::Constant(
                    constant.select(&shape, gathered_indices(&constant.shape, axis, &indices)),
                ))
            }
            _ if indices.is_empty() => Ok(Tensor::Constant(Constant::floats(&shape, Vec::new()))),
            _ => self.apply(&[x], &[axis], |graph, x, dropped| {
                graph.gather(x[0], axis - dropped, indices)
            }),
        }
    }

    /// Gathers `index(position)` for each of `length` positions.
    pub fn gather_with(
        &mut self,
        x: &Tensor,
        axis: usize,
        length: usize,
        index: impl Fn(usize) -> usize,
    ) -> Result<Tensor> {
        let length = self.spend(&[length])?;
        self.gather(x, axis, (0..length).map(index).collect())
    }

    /// `axis` must exist in the first part.
    pub fn concat(&mut self, parts: &[&Tensor], axis: usize) -> Result<Tensor> {
        let filled: Vec<_> = parts.iter().copied().filter(|part| part.count() > 0).collect();
        if let [] | [_] = filled[..] {
            return Ok((*filled.first().unwrap_or(&parts[0])).clone());
        }
        let Some(constants) = filled.iter().map(|part| part.constant()).collect::<Option<Vec<_>>>()
        else {
            return self.apply(&filled, &[axis], |graph, parts, dropped| {
                graph.push(Op::Concat { axis: axis - dropped }, parts)
            });
        };
        let mut shape = parts[0].shape().to_vec();
        let fits = |part: &&Constant| {
            part.shape.len() == shape.len()
                && (0..shape.len()).all(|other| other == axis || part.shape[other] == shape[other])
        };
        if !constants.iter().all(fits) {
            return Err(self.graph.wrong(format!("its inputs cannot be joined along axis {axis}")));
        }
        shape[axis] = constants.iter().map(|part| part.shape[axis]).fold(0, usize::saturating_add);
        self.spend(&shape)?;
        let outer: usize = shape[..axis].iter().product();
        let mut numbers = (0..outer).flat_map(|row| {
            constants.iter().flat_map(move |part| {
                let width = part.len() / outer;
                (row * width..(row + 1) * width).map(|index| part.get(index))
            })
        });
        Ok(Tensor::Constant(Constant::collect(&shape, constants[0].is_integer(), &mut numbers)))
    }
}
