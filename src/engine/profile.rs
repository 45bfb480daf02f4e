//! Time and traffic per step, for the benchmark's profile.

use keyhole_explain::{Error, Result};
use serde::Serialize;

use super::{
    backend::Backend,
    batch,
    program::{Program, Run},
    reuse::{Action, Schedule},
};

/// One call of one kernel.
#[derive(Debug, Clone, Serialize)]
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
    backend: &dyn Backend,
) -> Result<Vec<StepCost>> {
    let mut costs = Vec::new();
    for call in &schedule.calls {
        let mut result = None;
        let time = backend.time(&mut || result = Some(run.call())).await;
        let (result, time) = result
            .zip(time)
            .ok_or_else(|| Error::Device("This device cannot time its work.".into()))?;
        let ms = time.as_secs_f64() * 1000.0;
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
