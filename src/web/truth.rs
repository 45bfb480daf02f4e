//! The true classes of a folder's images, and whether the model finds them.

use js_sys::{JsString, Promise};
use keyhole_model::truth::{Truth, Verdict};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::Session;
use super::boundary::{Result, promise, to_js, to_ts};

#[wasm_bindgen(js_name = truthFromFolders)]
pub fn truth_from_folders(paths: Vec<String>, labels: Vec<String>) -> Ts<Truth> {
    to_ts(&Truth::from_folders(&all_composed(&paths), &all_composed(&labels)))
}

#[wasm_bindgen(js_name = truthFromTable)]
pub fn truth_from_table(
    name: &str,
    csv: Vec<u8>,
    paths: Vec<String>,
    labels: Vec<String>,
) -> Result<Ts<Truth>> {
    let csv = str::from_utf8(&csv).map(composed).map_or(csv, String::into_bytes);
    Ok(to_ts(&Truth::from_table(name, &csv, &all_composed(&paths), &all_composed(&labels))?))
}

/// macOS may keep a letter and its accent apart. The browser has the tables to join them.
fn composed(text: &str) -> String {
    JsString::from(text).normalize("NFC").into()
}

fn all_composed(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| composed(text)).collect()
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
