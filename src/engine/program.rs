//! A Plan on a device, and the running of a Schedule on it.

use std::{collections::BTreeMap, sync::Arc};

use burn::{
    backend::Dispatch,
    tensor::{Int, Tensor},
};
use keyhole_explain::{Result, probe::Readout};
use keyhole_model::graph::Value;

use super::{
    Device,
    backend::{Launch, Layer, upload_tiles},
    batch::{self, Batch},
    gradient::Tracer,
    plain,
    plan::{Plan, Step, Work},
    reuse::{self, Action, Outline, References, Region, Schedule},
};

/// Whole maps of the reference image, by the value that they are.
pub type Maps = BTreeMap<Value, Batch>;

pub struct Program {
    device: Device,
    outline: Vec<Outline>,
    /// Every step after the input.
    layers: Vec<Layer>,
    /// Each step's name and kind.
    pub labels: Vec<(String, String)>,
    features: Value,
    logits: Value,
    /// A batch whose largest value would exceed this is run in parts.
    pub batch_bytes: u64,
    pub references: References,
    pub tracer: Tracer,
}

impl Program {
    pub fn new(plan: Plan, device: &Device) -> Result<Self> {
        let backend = device.backend();
        for step in &plan.steps {
            backend.check_fits(&step.name, 4 * batch::len(&step.shape) as u64)?;
        }
        let layer = |Step { work, shape, .. }: &Step| -> Layer {
            match work.clone() {
                Work::Kernel(kernel) => backend.layer(kernel, shape),
                Work::Basic(op) => {
                    let function = plain::basic::<Dispatch>(op, shape.clone(), device.burn());
                    Arc::new(move |launch| {
                        let inputs = launch.inputs.into_iter().map(Batch::into_dispatch);
                        Batch::from_dispatch(function(inputs.collect()))
                    })
                }
            }
        };
        let layers: Vec<Layer> = plan.steps[1..].iter().map(layer).collect();
        Ok(Self {
            device: device.clone(),
            outline: Outline::of(&plan),
            labels: plan.steps.iter().map(|step| (step.name.clone(), step.kind())).collect(),
            features: plan.features,
            logits: plan.logits,
            batch_bytes: backend.batch_bytes(plan.steps.iter().map(Step::weight_bytes).sum()),
            references: References::default(),
            tracer: Tracer::new(plan.steps, &layers, plan.logits, device),
            layers,
        })
    }

    pub fn value(&self, readout: Readout) -> Value {
        match readout {
            Readout::Logits => self.logits,
            Readout::Features => self.features,
        }
    }

    /// The regions of images that share nothing with a reference.
    pub fn whole(&self, images: usize) -> Vec<Region> {
        vec![reuse::whole(&self.outline[0].shape); images]
    }

    pub fn schedule(&self, regions: &[Region], wanted: &[Value]) -> Schedule {
        Schedule::new(&self.outline, regions, wanted)
    }

    /// `images` are channels last.
    pub fn run_whole(&self, images: Batch, readout: Readout) -> Batch {
        let schedule = self.schedule(&self.whole(images.dims()[0]), &[self.value(readout)]);
        self.start(&schedule, &Maps::new(), &|_| images.clone()).finish().remove(0)
    }

    /// `paint` gives the input's tiles.
    pub fn start<'a>(
        &'a self,
        schedule: &'a Schedule,
        reference: &'a Maps,
        paint: &'a dyn Fn(Launch) -> Batch,
    ) -> Run<'a> {
        let tiles = upload_tiles(&schedule.tiles, self.device.burn());
        let mut readers = vec![0; schedule.calls.len()];
        for &call in schedule.calls.iter().flat_map(|call| &call.inputs).chain(&schedule.results) {
            readers[call] += 1;
        }
        Run { program: self, schedule, reference, paint, tiles, readers, results: Vec::new() }
    }
}

/// A Schedule part of the way through. On a GPU, calls are queued and nothing here waits.
pub struct Run<'a> {
    program: &'a Program,
    schedule: &'a Schedule,
    reference: &'a Maps,
    paint: &'a dyn Fn(Launch) -> Batch,
    tiles: Tensor<1, Int>,
    /// How many reads of each call's result are still to come. It is freed after the last.
    readers: Vec<usize>,
    results: Vec<Option<Batch>>,
}

impl Run<'_> {
    /// Makes the remaining calls, and gives the wanted values.
    pub fn finish(mut self) -> Vec<Batch> {
        while self.results.len() < self.schedule.calls.len() {
            self.advance(self.call());
        }
        self.schedule.results.iter().map(|&call| self.result(call)).collect()
    }

    /// Makes the next call, without moving on.
    pub fn call(&self) -> Batch {
        let call = &self.schedule.calls[self.results.len()];
        let mut launch = Launch {
            inputs: call.inputs.iter().map(|&input| self.result(input)).collect(),
            dims: call.dims,
            tiles: &self.schedule.tiles,
            device_tiles: &self.tiles,
            source: call.source.clone(),
            target: call.target.clone(),
            bare: false,
        };
        match call.action {
            Action::Compute(0) => (self.paint)(launch),
            Action::Compute(value) => self.program.layers[value - 1](launch),
            Action::Splice(value) => {
                launch.inputs.push(self.reference[&value].clone());
                self.program.device.backend().splice(launch)
            }
        }
    }

    pub fn advance(&mut self, result: Batch) {
        let call = self.results.len();
        for &input in &self.schedule.calls[call].inputs {
            self.readers[input] -= 1;
            if self.readers[input] == 0 {
                self.results[input] = None;
            }
        }
        self.results.push((self.readers[call] > 0).then_some(result));
    }

    fn result(&self, call: usize) -> Batch {
        self.results[call].clone().expect("a result is kept until its last reader")
    }
}
