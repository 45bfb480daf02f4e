//! Every family and kind of ONNX file has gradients, and a map for Grad-CAM to look at.

use futures::executor::block_on;
use keyhole::engine::{Device, Engine};
use keyhole_explain::probe::{Derivative, Gradient, Site};

use crate::case::{Case, images};
use crate::fixtures;

fn gradient(case: &Case, new_engine: crate::NewEngine, site: Site) -> Gradient {
    let graph = case.graph();
    let image = images(1, graph.input_shape());
    let engine = new_engine(graph, &Device::cpu(None)).unwrap();
    let gradients = block_on(engine.differentiate(&[image], Derivative::of_logit(1, site)));
    gradients.unwrap_or_else(|error| panic!("{}: {error}", case.name())).remove(0)
}

fn squares(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum()
}

#[test]
fn gradients_are_those_of_burns_own_operations() {
    for case in Case::all_in(&fixtures()) {
        let [fast, plain] =
            [Engine::new, Engine::plain].map(|path| gradient(&case, path, Site::Input).slopes);
        let error =
            squares(fast.iter().zip(&plain).map(|(a, b)| a - b)) / squares(plain.into_iter());
        assert!(error.sqrt() < 0.01, "{}: {error}", case.name());
    }
}

#[test]
fn a_gradient_reaches_the_last_map() {
    for case in Case::all_in(&fixtures()) {
        let Gradient { shape, slopes, activations, .. } =
            gradient(&case, Engine::new, Site::LastMap);
        let [_, height, width] = case.graph().input_shape();
        println!("{}: {shape:?} of {height}×{width}", case.name());
        assert!(shape[0] > 1 && shape[0] < height && shape[1] > 1, "{}: {shape:?}", case.name());
        assert_eq!(activations.len(), slopes.len());
        assert!(squares(slopes.into_iter()) > 0.0, "{}", case.name());
    }
}
