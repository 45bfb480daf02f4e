//! The true classes of a folder's images, and whether the model finds them.

use js_sys::Promise;
use keyhole_model::truth::{Truth, Verdict};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::Session;
use super::boundary::{Result, promise, to_js, to_ts};

#[wasm_bindgen(js_name = truthFromFolders)]
pub fn truth_from_folders(paths: Vec<String>, labels: Vec<String>) -> Ts<Truth> {
    to_ts(&Truth::from_folders(&paths, &labels))
}

#[wasm_bindgen(js_name = truthFromTable)]
pub fn truth_from_table(
    name: &str,
    csv: &[u8],
    paths: Vec<String>,
    labels: Vec<String>,
) -> Result<Ts<Truth>> {
    Ok(to_ts(&Truth::from_table(name, csv, &paths, &labels)?))
}

#[wasm_bindgen]
impl Session {
    /// Sets the model's answer beside the image's true `classes`, of which there may be none.
    #[wasm_bindgen(unchecked_return_type = "Promise<Verdict>")]
    pub fn judge(&self, classes: Vec<usize>) -> Promise {
        let session = self.0.clone();
        promise(
            async move { Ok(to_js(&Verdict::new(&session.classify(usize::MAX).await?, &classes))) },
        )
    }
}
