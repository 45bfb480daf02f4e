//! A GPU can give wrong numbers without any error, so it must first give the CPU's for each model.

use keyhole_explain::{
    Error, Result,
    picture::{Input, Picture},
    probe::{Evaluator, Mask, Probe, Readout, Rect},
};
use keyhole_model::graph::Graph;

use super::{Device, DeviceKind, Engine, plan::Plan};

/// As a share of the largest logit. Sound devices differ by under a tenth of this.
const TOLERANCE: f32 = 1e-3;

impl Engine {
    /// Like [`Self::new`], but if the device is a GPU that fails or disagrees with the CPU, the engine
    /// is on the CPU, and [`Self::device`] says why.
    pub async fn checked(graph: Graph, device: &Device) -> Result<Self> {
        let plan = Plan::new(graph);
        if device.info().kind == DeviceKind::Cpu {
            return Self::of_plan(plan, device);
        }
        match passes_check(&plan, device).await {
            Ok(engine) => Ok(engine),
            Err(cause) => Self::of_plan(plan, &Device::cpu(Some(cause.to_string()))),
        }
    }
}

async fn passes_check(plan: &Plan, gpu: &Device) -> Result<Engine> {
    let engine = Engine::of_plan(plan.clone(), gpu)?;
    let (input, probes) = question(engine.0.input_shape);
    let subject = engine.subject(input.clone())?;
    // The GPU's work is queued first, so that the CPU's goes on beside it.
    let (found, expected) = futures::join!(subject.evaluate(&probes, Readout::Logits), async {
        let reference = Engine::of_plan(plan.clone(), &Device::cpu(None))?.subject(input)?;
        reference.evaluate(&probes[probes.len() - 1..], Readout::Logits).await
    });
    let (found, expected) = (found?.pop().unwrap_or_default(), expected?.concat());

    // A model that gives NaN on the CPU too is not the GPU's fault.
    let numbers = || expected.iter().zip(&found).filter(|(expected, _)| expected.is_finite());
    let scale = numbers().fold(1.0, |scale, (expected, _)| expected.abs().max(scale));
    if numbers().all(|(expected, found)| (found - expected).abs() <= TOLERANCE * scale) {
        return Ok(engine);
    }
    Err(Error::Device("The GPU gave a wrong answer for a test image.".into()))
}

/// Waves of colour with a corner hidden. Four probes go through the kernels that paint and reuse.
fn question([channels, height, width]: [usize; 3]) -> (Input, Vec<Probe>) {
    let (width, height) = (width as u32, height as u32);
    let picture = Picture::from_fn(width, height, |x, y| {
        let wave = |rate: f32| (rate * x as f32).sin() * (0.002 * (y * (x + y)) as f32).cos();
        [0.05, 0.13, 0.31].map(|rate| (128.0 + 100.0 * wave(rate)) as u8)
    });
    let rows = [[0.016, 0.0, 0.0, -2.0], [0.0, 0.016, 0.0, -2.0], [0.0, 0.0, 0.016, -2.0]];
    let input = Input { picture, mean_rgb: [128.0; 3], channels: rows[..channels].to_vec() };

    let (across, down) = (width.div_ceil(4), height.div_ceil(4));
    let probe = |corner: u32| {
        let (x, y) = (corner % 2 * (width - across), corner / 2 * (height - down));
        Probe { mask: Mask::Window(Rect { x, y, width: across, height: down }), ..Probe::default() }
    };
    (input, (0..4).map(probe).collect())
}
