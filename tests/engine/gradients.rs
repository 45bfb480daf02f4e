//! Gradients on our kernels against burn's autodiff on its own operations.

use futures::executor::block_on;
use keyhole::engine::{Device, Engine};
use keyhole_explain::probe::{Derivative, Site};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{CPU, GPU, random_network};

fn norm(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum::<f32>().sqrt()
}

fn random_gradients_agree(device: &Device, seeds: std::ops::Range<u64>) {
    let mut kinks = Vec::new();
    for seed in seeds.clone() {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (case, graph) = random_network(seed, &mut rng);
        let len = graph.input_shape().iter().product();
        let images: Vec<Vec<f32>> =
            (0..3).map(|_| (0..len).map(|_| rng.random_range(-2.0..2.0)).collect()).collect();
        let derivative = Derivative {
            class: 2,
            against: (seed % 3 == 0).then_some(5),
            of_probability: seed % 5 == 0,
            site: Site::Input,
        };
        let engines = [Engine::new(graph.clone(), device), Engine::plain(graph, &CPU)];
        let [fast, plain] = engines
            .map(|engine| block_on(engine.unwrap().differentiate(&images, derivative)).unwrap());

        assert_eq!(fast.len(), images.len());
        let mut errors = Vec::new();
        for (fast, plain) in fast.iter().zip(&plain) {
            assert_eq!((fast.shape, fast.slopes.len()), (plain.shape, len), "{case}");
            assert!(
                (fast.score - plain.score).abs() <= 1e-4 * plain.score.abs().max(1.0),
                "{case}"
            );
            let difference = norm(fast.slopes.iter().zip(&plain.slopes).map(|(a, b)| a - b));
            errors.push(difference / norm(plain.slopes.iter().copied()).max(1e-6));
        }
        // Rounding can put one number on the other side of a ReLU's kink, but not in every image.
        errors.sort_by(f32::total_cmp);
        assert!(errors[0] < 1e-4 && errors[2] < 0.05, "{case}: {errors:?}");
        kinks.extend(errors.into_iter().filter(|&error| error >= 1e-4));
    }
    assert!(kinks.len() * 5 <= seeds.count(), "{kinks:?}");
}

#[test]
fn random_gradients_agree_on_the_cpu() {
    random_gradients_agree(&CPU, 0..120);
}

#[test]
fn random_gradients_agree_on_the_gpu() {
    random_gradients_agree(&GPU, 1000..1012);
}
