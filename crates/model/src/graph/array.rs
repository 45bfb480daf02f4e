//! Making and rearranging weights.

use std::sync::Arc;

use super::Array;

impl Array {
    /// `data` must have as many numbers as `shape` says.
    pub fn new(shape: &[usize], data: Vec<f32>) -> Self {
        assert_eq!(shape.iter().product::<usize>(), data.len());
        Self { shape: shape.to_vec(), data: Arc::new(data) }
    }

    pub fn vector(data: Vec<f32>) -> Self {
        Self::new(&[data.len()], data)
    }

    /// The same numbers in a shape of the same size.
    pub(crate) fn reshaped(&self, shape: &[usize]) -> Self {
        assert_eq!(shape.iter().product::<usize>(), self.data.len());
        Self { shape: shape.to_vec(), data: self.data.clone() }
    }

    /// These positions of the first axis, which must exist.
    pub(crate) fn rows(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        let shape = [&[rows.len()], &self.shape[1..]].concat();
        let width: usize = shape[1..].iter().product();
        let mut data = Vec::with_capacity(rows.len() * width);
        rows.for_each(|row| data.extend_from_slice(&self.data[row * width..][..width]));
        Self::new(&shape, data)
    }
}

/// The distance between neighbours along each axis of a row-major array.
pub fn strides(shape: &[usize]) -> Vec<usize> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}

/// `position · strides` for each position in `shape`, in row-major order.
pub fn strided_indices(shape: &[usize], strides: &[usize]) -> impl Iterator<Item = usize> + use<> {
    let mut axes: Vec<_> = shape.iter().zip(strides).map(|(&n, &stride)| (0, n, stride)).collect();
    let mut next = 0;
    (0..shape.iter().product()).map(move |_: usize| {
        let index = next;
        for (position, length, stride) in axes.iter_mut().rev() {
            *position += 1;
            if position < length {
                next += *stride;
                break;
            }
            next -= (*length - 1) * *stride;
            *position = 0;
        }
        index
    })
}

/// Where each number of a permuted array comes from.
pub fn permuted_indices(shape: &[usize], axes: &[usize]) -> impl Iterator<Item = usize> + use<> {
    let pick = |values: &[usize]| axes.iter().map(|&axis| values[axis]).collect::<Vec<_>>();
    strided_indices(&pick(shape), &pick(&strides(shape)))
}
