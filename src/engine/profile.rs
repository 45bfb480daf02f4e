//! Time and traffic per step, for the benchmark's profile.

use keyhole_explain::Result;
use serde::Serialize;
use web_time::Instant;

use super::{
    DeviceKind,
    batch::{self, Batch},
    program::{Program, Run},
    reuse::{Action, Schedule},
};

/// A GPU call is timed over this many repeats, so that the wait for its result counts for little.
const GPU_REPEATS: u32 = 16;

/// One call of one kernel.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StepCost {
    pub name: String,
    pub kind: String,
    pub ms: f64,
    /// Activations read and written; weights are not counted.
    pub activation_bytes: f64,
}

pub async fn measure(
    program: &Program,
    schedule: &Schedule,
    mut run: Run<'_>,
    device: DeviceKind,
) -> Result<Vec<StepCost>> {
    let repeats = if device == DeviceKind::Gpu { GPU_REPEATS } else { 1 };
    let mut costs = Vec::new();
    for call in &schedule.calls {
        let start = Instant::now();
        let result = (0..repeats).map(|_| run.call()).reduce(|_, last| last).expect("one at least");
        if device == DeviceKind::Gpu {
            wait_for(&result).await?;
        }
        let ms = start.elapsed().as_secs_f64() * 1000.0 / f64::from(repeats);
        let (name, kind) = match call.action {
            Action::Compute(0) => ("input".into(), "mask and augment".into()),
            Action::Compute(value) => program.labels[value].clone(),
            Action::Splice(value) => (program.labels[value].0.clone(), "splice".into()),
        };
        let touched = call.inputs.iter().map(|&input| &schedule.calls[input]).chain([call]);
        let activation_bytes = touched.map(|call| 4.0 * batch::len(&call.dims) as f64).sum();
        costs.push(StepCost { name, kind, ms, activation_bytes });
        run.advance(result);
    }
    Ok(costs)
}

async fn wait_for(result: &Batch) -> Result<()> {
    let one_number = batch::upload(vec![0.0], batch::dims(1, &[]), &result.device());
    batch::download(one_number).await.map(drop)
}
