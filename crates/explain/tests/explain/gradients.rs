//! Integrated gradients on a model whose logit is a known function of one number of its input.

use futures::executor::block_on;
use keyhole_explain::probe::{Derivative, Evaluator, Gradient, Probe, Readout, Renderer};
use keyhole_explain::report::{Explanation, StatementKind};
use keyhole_explain::{Method, Result, Settings};

use crate::fakes::{method, session_of, statements, toy_input};

/// The number that is read, which is the red of the 500th pixel.
const READ: usize = 1500;

/// From how far along the path from black an image is, gives the logit and its slope.
struct Curve(fn(f32) -> [f32; 2]);

impl Evaluator for Curve {
    async fn evaluate(&self, probes: &[Probe], _: Readout) -> Result<Vec<Vec<f32>>> {
        Ok(vec![vec![1.0, 0.0]; probes.len()])
    }

    async fn differentiate(&self, images: &[Vec<f32>], _: Derivative) -> Result<Vec<Gradient>> {
        let input = toy_input();
        let shape = [input.picture.height as usize, input.picture.width as usize, 3];
        let black = input.channels[0][3];
        let length = Renderer::new(input).render(&Probe::default())[READ] - black;
        let gradient = |image: &Vec<f32>| {
            let [score, slope] = self.0((image[READ] - black) / length);
            let mut slopes = vec![0.0; image.len()];
            slopes[READ] = slope / length;
            Gradient { score, shape, slopes, activations: Vec::new() }
        };
        Ok(images.iter().map(gradient).collect())
    }

    fn batch_size(&self) -> usize {
        16
    }
}

fn integrate(curve: fn(f32) -> [f32; 2], steps: Option<usize>) -> (Explanation, f32) {
    let settings = Settings { steps, ..method(Method::IntegratedGradients) };
    let session = session_of(Curve(curve), toy_input());
    let map = block_on(session.explain(&settings, drop)).unwrap();
    let pixels = map.heatmap.as_ref().unwrap().pixels();
    assert!(pixels.iter().enumerate().all(|(at, &value)| at == READ / 3 || value == 0.0));
    (map, pixels[READ / 3])
}

#[test]
fn three_steps_integrate_a_polynomial_of_the_sixth_degree_exactly() {
    let (map, total) = integrate(|x| [x.powi(6), 6.0 * x.powi(5)], Some(3));
    assert!((total - 1.0).abs() < 1e-5, "{total}");
    assert_eq!(map.passes, 1 + 3 * 3);
}

#[test]
fn the_steps_are_doubled_until_a_sudden_rise_is_accounted_for() {
    let rise = |x: f32| {
        let height = (200.0 * (x - 0.5)).tanh();
        [height, 200.0 * (1.0 - height * height)]
    };
    let (map, total) = integrate(rise, None);
    assert!((total / 2.0 - 1.0).abs() <= 0.02, "{total}");
    assert_eq!((map.settings.steps, statements(&map)), (Some(256), vec![]));
    assert_eq!(integrate(rise, Some(256)).1, total);
    assert!((integrate(rise, Some(128)).1 / 2.0 - 1.0).abs() > 0.02, "given steps are kept");
}

#[test]
fn a_jump_that_no_gradient_shows_is_stated() {
    let (map, _) = integrate(|x| [x + x.round(), 1.0], None);
    assert_eq!(statements(&map), [StatementKind::RoughIntegral]);
}
