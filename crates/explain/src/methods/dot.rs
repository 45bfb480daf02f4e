//! Dot products, on which the methods spend most of their own time.

use wide::f32x4;

/// Sums in f64. The separate sums let the compiler use vectors.
pub(super) fn dot(left: &[f32], right: &[f32]) -> f64 {
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in left.iter().zip(right) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, pair)| *sum += product(pair));
    }
    sums.into_iter().chain(left_rest.iter().zip(right_rest).map(product)).sum()
}

/// For long vectors. Each lane adds only eight products in f32 before its sum moves to f64, which
/// keeps the error near that of the f32 inputs themselves.
pub(super) fn long_dot(left: &[f32], right: &[f32]) -> f64 {
    let (left, left_rest) = left.as_chunks::<128>();
    let (right, right_rest) = right.as_chunks::<128>();
    let mut totals = [0.0; 4];
    for (left, right) in left.iter().zip(right) {
        let (left, right) = (left.as_chunks::<4>().0, right.as_chunks::<4>().0);
        let mut sums = [f32x4::ZERO; 4];
        for index in 0..32 {
            sums[index % 4] += f32x4::from(left[index]) * f32x4::from(right[index]);
        }
        let block = ((sums[0] + sums[1]) + (sums[2] + sums[3])).to_array();
        for lane in 0..4 {
            totals[lane] += f64::from(block[lane]);
        }
    }
    totals.iter().sum::<f64>() + dot(left_rest, right_rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_equal_the_plain_sum() {
        for length in [1, 7, 128, 200, 1280, 4099] {
            let wave = |step: f32| (0..length).map(|i| 0.5 + (i as f32 * step).sin()).collect();
            let (left, right): (Vec<f32>, Vec<f32>) = (wave(0.7), wave(0.71));
            let plain: f64 =
                left.iter().zip(&right).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum();
            assert!((dot(&left, &right) / plain - 1.0).abs() < 1e-12);
            assert!((long_dot(&left, &right) / plain - 1.0).abs() < 1e-7);
        }
    }
}
