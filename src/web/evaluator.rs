//! An [`Evaluator`] that lives in JavaScript: a subject, or a pool of workers that have one each.

use js_sys::{Array, Float32Array, Function, Promise};
use keyhole_explain::probe::{Evaluator, Probe, Readout};
use keyhole_explain::{Error, Result};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::boundary::{rejection, to_js};

#[wasm_bindgen(typescript_custom_section)]
const EVALUATOR: &str = r#"
export type Readout = "Logits" | "Features";

export interface Evaluator {
    /** A row of numbers for each probe, end to end. A probe is a line of JSON. */
    evaluate(probes: string[], readout: Readout): Promise<Float32Array>;
    /** How many probes per call keep the hardware busy. */
    readonly batchSize: number;
    /** Told when nobody waits any longer for the answer to this very array. */
    readonly withdraw?: (probes: string[]) => void;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Evaluator")]
    pub type JsEvaluator;

    #[wasm_bindgen(typescript_type = "Readout")]
    pub type JsReadout;

    #[wasm_bindgen(method, catch, js_name = evaluate)]
    fn ask(
        this: &JsEvaluator,
        probes: &Array,
        readout: JsValue,
    ) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, getter, js_name = batchSize)]
    fn size(this: &JsEvaluator) -> usize;

    #[wasm_bindgen(method, getter)]
    fn withdraw(this: &JsEvaluator) -> Option<Function>;
}

impl Evaluator for JsEvaluator {
    async fn evaluate(&self, probes: &[Probe], readout: Readout) -> Result<Vec<Vec<f32>>> {
        let line = |probe| JsValue::from(serde_json::to_string(probe).expect("a probe is data"));
        let mut call =
            Call { evaluator: self, probes: probes.iter().map(line).collect(), ended: false };
        let answer = self.ask(&call.probes, to_js(&readout)).map_err(rejection)?;
        let answer = JsFuture::from(Promise::resolve(&answer)).await;
        call.ended = true;

        let count = probes.len() as u32;
        let rows = (answer.map_err(rejection)?.dyn_into::<Float32Array>().ok())
            .filter(|rows| rows.length().is_multiple_of(count))
            .ok_or_else(|| Error::Device("The device did not give a row for each image.".into()))?;
        let start = |row| rows.length() / count * row;
        Ok((0..count).map(|row| rows.subarray(start(row), start(row + 1)).to_vec()).collect())
    }

    fn batch_size(&self) -> usize {
        self.size()
    }
}

/// Withdraws the probes if their job is stopped, so that the next job does not wait behind them.
struct Call<'a> {
    evaluator: &'a JsEvaluator,
    probes: Array,
    ended: bool,
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if let Some(withdraw) = self.evaluator.withdraw().filter(|_| !self.ended) {
            // The job is gone, so there is nobody to tell of a failure.
            withdraw.call1(self.evaluator, &self.probes).ok();
        }
    }
}

/// The probes that [`JsEvaluator`] sent.
pub(super) fn parse(lines: &[String]) -> Result<Vec<Probe>> {
    let probes: serde_json::Result<_> =
        lines.iter().map(|line| serde_json::from_str(line)).collect();
    probes.map_err(|cause| Error::Settings(format!("A probe is not valid: {cause}.")))
}
