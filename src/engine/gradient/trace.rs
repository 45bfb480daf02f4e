//! Runs a Plan forwards under autodiff.

use std::sync::LazyLock;

use keyhole_explain::probe::Site;
use keyhole_model::graph::Value;

use super::{last_map::LastMap, rules};
use crate::engine::{
    Device,
    backend::{Layer, launch_whole},
    batch::{self, Batch},
    plain::{Function, Tape, Traced, traced, untraced},
    plan::Step,
};

type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub struct Tracer {
    /// Every step after the input.
    stages: Vec<Stage>,
    logits: Value,
    pub last_map: Option<LastMap>,
    /// The size of all of one image's values, which the backward pass keeps.
    pub image_bytes: u64,
}

struct Stage {
    inputs: Vec<Value>,
    shape: Vec<usize>,
    ends_in_relu: bool,
    layer: Layer,
    /// Made when first needed. Until then it holds the step's weights as they came.
    rule: Lazy<Function<Tape>>,
}

impl Tracer {
    /// `layers` are the fast forms of the steps after the input.
    pub fn new(steps: Vec<Step>, layers: &[Layer], logits: Value, device: &Device) -> Self {
        let last_map = LastMap::find(&steps);
        let shapes: Vec<_> = steps.iter().map(|step| step.shape.clone()).collect();
        let stage = |(Step { work, inputs, shape, .. }, layer): (Step, &Layer)| {
            let input = inputs.first().map_or(&shape, |&input| &shapes[input]);
            let shapes = [input.clone(), shape.clone()];
            let (ends_in_relu, fast, device) =
                (rules::ends_in_relu(&work), layer.clone(), device.clone());
            let rule = Lazy::new(Box::new(move || rules::rule(work, fast, shapes, &device)));
            Stage { inputs, shape, ends_in_relu, layer: layer.clone(), rule }
        };
        Self {
            stages: steps.into_iter().skip(1).zip(layers).map(stage).collect(),
            logits,
            last_map,
            image_bytes: shapes.iter().map(|shape| 4 * batch::len(shape) as u64).sum(),
        }
    }

    /// The watched value and the logits. Steps that do not depend on the first run at full speed.
    pub fn run(&self, images: Batch, watched: Value, site: Site) -> [Traced; 2] {
        let count = images.dims()[0];
        let mut values = vec![traced(images)];
        for (last, stage) in self.stages[..self.logits].iter().enumerate() {
            if last == watched {
                values[last] = values[last].clone().require_grad();
            }
            let inputs: Vec<_> = stage.inputs.iter().map(|&input| values[input].clone()).collect();
            values.push(if inputs.iter().any(Traced::is_tracked) {
                let value = (stage.rule)(inputs);
                if site == Site::GuidedInput && stage.ends_in_relu {
                    rules::guide(value)
                } else {
                    value
                }
            } else {
                let inputs = inputs.into_iter().map(untraced).collect();
                traced(launch_whole(&stage.layer, inputs, batch::dims(count, &stage.shape), false))
            });
        }
        [watched, self.logits].map(|value| values[value].clone())
    }
}
