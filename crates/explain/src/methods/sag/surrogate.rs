//! Guesses the score of a set of patches from the scores of similar sets: kernel ridge regression.
//!
//! Two sets are as similar as their overlap is to their union (the Tanimoto kernel), where patches
//! that lie near each other overlap in part. A further term lets the score rise with a set's size.

use crate::methods::dot::dot;
use crate::probe::PatchSet;

/// How much of a patch's overlap comes from its surroundings, and how far those reach, as a share
/// of the image's side. In one trial, shares of 0.3 and 0.7 gave roots 0.2 patches larger.
const SPILL: f32 = 0.5;
const REACH: f32 = 1.2 / 7.0;
/// Every overlap is at least this, so that the empty set needs no special case.
const MIN_OVERLAP: f32 = 0.1;
const SIZE_WEIGHT: f32 = 0.3;
const RIDGE: f64 = 0.02;

pub(super) struct Surrogate {
    /// How much each patch overlaps each other.
    closeness: Vec<Vec<f32>>,
    /// For each patch, its overlap with each example. A set's overlaps are then a sum of rows.
    overlaps: Vec<Vec<f32>>,
    /// For each example, its overlap with itself and the logarithm of its size.
    areas: Vec<f32>,
    log_sizes: Vec<f32>,
    /// The rows of the kernel matrix's Cholesky factor `L`, which grows by a row per example.
    factor: Vec<Vec<f32>>,
    /// `L⁻¹ · scores`
    whitened: Vec<f32>,
    /// Each example's part in a guess.
    weights: Vec<f32>,
}

/// A bell curve about one patch, at every patch.
pub(super) fn surroundings(grid: u8, patch: u8) -> impl Iterator<Item = f32> {
    PatchSet::full(grid).iter().map(move |other| {
        let apart = [(patch / grid).abs_diff(other / grid), (patch % grid).abs_diff(other % grid)];
        let [down, across] = apart.map(|patches| f32::from(patches) / f32::from(grid) / REACH);
        (-0.5 * (down * down + across * across)).exp()
    })
}

impl Surrogate {
    pub fn new(grid: u8) -> Self {
        let row = |patch: u8| {
            let mut row: Vec<_> = surroundings(grid, patch).map(|bell| SPILL * bell).collect();
            row[usize::from(patch)] = 1.0;
            row
        };
        let closeness: Vec<_> = PatchSet::full(grid).iter().map(row).collect();
        let overlaps = vec![Vec::new(); closeness.len()];
        let (areas, log_sizes, factor, whitened, weights) = Default::default();
        Self { closeness, overlaps, areas, log_sizes, factor, whitened, weights }
    }

    pub fn examples(&self) -> usize {
        self.factor.len()
    }

    pub fn learn(&mut self, examples: &[(PatchSet, f32)]) {
        for &(set, score) in examples {
            self.add(set, score);
        }
        // Solves `Lᵀ · weights = whitened`.
        self.weights.clone_from(&self.whitened);
        for (last, row) in self.factor.iter().enumerate().rev() {
            let weight = self.weights[last] / row[last];
            self.weights.iter_mut().zip(row).for_each(|(other, entry)| *other -= weight * entry);
            self.weights[last] = weight;
        }
    }

    pub fn guess(&self, set: PatchSet) -> f32 {
        dot(&self.kernel(set), &self.weights) as f32
    }

    /// The scale on which scores vary between unlike sets.
    pub fn spread(&self) -> f32 {
        (dot(&self.whitened, &self.whitened) / self.examples().max(1) as f64).sqrt() as f32
    }

    fn add(&mut self, set: PatchSet, score: f32) {
        for (overlaps, closeness) in self.overlaps.iter_mut().zip(&self.closeness) {
            overlaps.push(set.iter().map(|patch| closeness[usize::from(patch)]).sum());
        }
        self.areas.push(self.area(set));
        self.log_sizes.push(log_size(set));

        let mut row = self.kernel(set);
        for (index, earlier) in self.factor.iter().enumerate() {
            let explained = dot(&earlier[..index], &row[..index]) as f32;
            row[index] = (row[index] - explained) / earlier[index];
        }
        let (own, shared) = row.split_last_mut().expect("the set is now an example");
        *own = ((f64::from(*own) - dot(shared, shared)).max(0.0) + RIDGE).sqrt() as f32;
        self.whitened.push((score - dot(shared, &self.whitened) as f32) / *own);
        self.factor.push(row);
    }

    /// The set's similarity to each example.
    fn kernel(&self, set: PatchSet) -> Vec<f32> {
        let mut shared = vec![MIN_OVERLAP; self.areas.len()];
        for patch in set.iter() {
            let overlaps = &self.overlaps[usize::from(patch)];
            shared.iter_mut().zip(overlaps).for_each(|(sum, overlap)| *sum += overlap);
        }
        let (own_area, size_term) = (self.area(set), SIZE_WEIGHT * log_size(set));
        for ((shared, area), log_size) in shared.iter_mut().zip(&self.areas).zip(&self.log_sizes) {
            *shared = *shared / (own_area + area - *shared) + size_term * log_size + 1.0;
        }
        shared
    }

    fn area(&self, set: PatchSet) -> f32 {
        let patches: Vec<_> = set.iter().map(usize::from).collect();
        let row_sum = |&a: &usize| patches.iter().map(|&b| self.closeness[a][b]).sum::<f32>();
        MIN_OVERLAP + patches.iter().map(row_sum).sum::<f32>()
    }
}

fn log_size(set: PatchSet) -> f32 {
    (set.len() as f32).ln_1p()
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn learning_a_few_at_a_time_equals_solving_for_all() {
        let set = |seed: u32| {
            PatchSet::new(7, (0..49).filter(|&p| (seed * 31 + 7) * u32::from(p + 1) % 97 < 25))
        };
        let examples: Vec<_> = (0..60).map(|seed| (set(seed), (seed as f32).sin())).collect();
        let mut surrogate = Surrogate::new(7);
        examples.chunks(16).for_each(|round| surrogate.learn(round));

        let kernel = |set| DVector::from_vec(surrogate.kernel(set)).cast::<f64>();
        let columns: Vec<_> = examples.iter().map(|&(set, _)| kernel(set)).collect();
        let matrix = DMatrix::from_columns(&columns) + DMatrix::identity(60, 60) * RIDGE;
        let scores = DVector::from_fn(60, |index, _| f64::from(examples[index].1));
        let weights = matrix.lu().solve(&scores).unwrap();
        for seed in 50..70 {
            let plain = kernel(set(seed)).dot(&weights) as f32;
            assert!((surrogate.guess(set(seed)) - plain).abs() < 2e-3);
        }
    }
}
