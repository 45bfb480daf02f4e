//! Tensors that do not depend on the image: weights, and the arithmetic that exporters do on shapes.

use std::sync::Arc;

use crate::graph::{Array, strided_indices, strides};

/// It may have no axes, or empty ones.
#[derive(Debug, Clone, PartialEq)]
pub struct Constant {
    pub shape: Vec<usize>,
    data: Data,
}

#[derive(Debug, Clone, PartialEq)]
enum Data {
    Floats(Arc<Vec<f32>>),
    /// Booleans too.
    Integers(Arc<Vec<i64>>),
}

impl Constant {
    pub fn floats(shape: &[usize], data: Vec<f32>) -> Self {
        Self { shape: shape.to_vec(), data: Data::Floats(Arc::new(data)) }
    }

    pub fn integers(shape: &[usize], data: Vec<i64>) -> Self {
        Self { shape: shape.to_vec(), data: Data::Integers(Arc::new(data)) }
    }

    /// Integers are rounded towards zero.
    pub fn collect(shape: &[usize], integer: bool, numbers: &mut dyn Iterator<Item = f64>) -> Self {
        if integer {
            Self::integers(shape, numbers.map(|number| number as i64).collect())
        } else {
            Self::floats(shape, numbers.map(|number| number as f32).collect())
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.data, Data::Integers(_))
    }

    pub fn len(&self) -> usize {
        match &self.data {
            Data::Floats(data) => data.len(),
            Data::Integers(data) => data.len(),
        }
    }

    pub fn get(&self, index: usize) -> f64 {
        match &self.data {
            Data::Floats(data) => data[index].into(),
            Data::Integers(data) => data[index] as f64,
        }
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Its numbers, stretched to a shape that it broadcasts to.
    pub fn stretched(&self, shape: &[usize]) -> impl Iterator<Item = f64> + use<'_> {
        stretched_indices(&self.shape, shape).map(|index| self.get(index))
    }

    /// The numbers at these indices, which must fill `shape`.
    pub fn select(&self, shape: &[usize], indices: impl Iterator<Item = usize>) -> Self {
        match &self.data {
            Data::Floats(data) => Self::floats(shape, indices.map(|index| data[index]).collect()),
            Data::Integers(data) => {
                Self::integers(shape, indices.map(|index| data[index]).collect())
            }
        }
    }

    /// `shape` must have the same size.
    pub fn reshaped(&self, shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), data: self.data.clone() }
    }

    pub fn array(&self) -> Array {
        match &self.data {
            Data::Floats(data) => Array { shape: self.shape.clone(), data: data.clone() },
            Data::Integers(data) => {
                Array::new(&self.shape, data.iter().map(|&n| n as f32).collect())
            }
        }
    }
}

/// Where each number of `to` comes from when `from` is broadcast to it.
pub fn stretched_indices(from: &[usize], to: &[usize]) -> impl Iterator<Item = usize> + use<> {
    let mut steps = vec![0; to.len() - from.len()];
    steps.extend(
        strides(from)
            .iter()
            .zip(from)
            .map(|(&stride, &length)| if length == 1 { 0 } else { stride }),
    );
    strided_indices(to, &steps)
}

/// Where each number of a gather along `axis` comes from.
pub fn gathered_indices<'a>(
    shape: &[usize],
    axis: usize,
    indices: &'a [usize],
) -> impl Iterator<Item = usize> + use<'a> {
    let (outer, length, inner) =
        (shape[..axis].iter().product::<usize>(), shape[axis], strides(shape)[axis]);
    (0..outer * indices.len() * inner).map(move |index| {
        let (row, offset) = (index / inner, index % inner);
        (row / indices.len() * length + indices[row % indices.len()]) * inner + offset
    })
}
