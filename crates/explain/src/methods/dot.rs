//! The dot product, on which the methods spend most of their own time.

/// In f64, since the weakest direction of a subspace has a millionth of the strongest's energy. The
/// separate sums let the compiler use vectors.
pub(super) fn dot(left: &[f32], right: &[f32]) -> f64 {
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in left.iter().zip(right) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, pair)| *sum += product(pair));
    }
    sums.into_iter().chain(left_rest.iter().zip(right_rest).map(product)).sum()
}
