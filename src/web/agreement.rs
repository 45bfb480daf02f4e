//! Compares the model's predictions with the user's own.

use js_sys::Uint8Array;
use keyhole_explain::Error;
use keyhole_explain::picture::{Picture, Preprocessing};
use keyhole_explain::probe::{Evaluator, Probe, Readout};
use keyhole_model::Description;
use keyhole_model::agreement::{self, Agreement, Predictions};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::JsEvaluator;
use super::boundary::{Result, Thrown, from_ts, rejection, to_js, to_ts};

#[wasm_bindgen(typescript_custom_section)]
const IMAGES: &str = r#"
export interface Images {
    readonly names: string[];
    read(index: number): Promise<Uint8Array>;
    /** An evaluator for these pixels. The one before it is no longer needed. */
    open(rgb: Uint8Array, preprocessing: Preprocessing): Promise<Evaluator>;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Images")]
    pub type Images;

    #[wasm_bindgen(method, getter)]
    fn names(this: &Images) -> Vec<String>;

    #[wasm_bindgen(method, catch)]
    async fn read(this: &Images, index: usize) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    async fn open(
        this: &Images,
        rgb: Vec<u8>,
        preprocessing: JsValue,
    ) -> std::result::Result<JsValue, JsValue>;
}

#[wasm_bindgen(js_name = checkAgreement)]
pub async fn check_agreement(
    csv_name: String,
    csv: Vec<u8>,
    images: Images,
    model: Ts<Description>,
) -> Result<Ts<Agreement>> {
    let (model, names) = (from_ts(model, "model")?, images.names());
    let predictions = Predictions::parse(&csv_name, &csv, &model.labels)?;
    let mut decoded: Option<(usize, Picture)> = None;
    let classify = async |index: usize, preprocessing: &Preprocessing| {
        let photo = match decoded.take().filter(|(last, _)| *last == index) {
            Some((_, photo)) => photo,
            None => {
                let file: Uint8Array = images.read(index).await.map_err(rejection)?.into();
                let name = |error| Error::Image(format!("{}: {error}", names[index]));
                Picture::decode(&file.to_vec()).map_err(name)?
            }
        };
        let rgb = preprocessing.apply(&photo)?.picture.rgb;
        decoded = Some((index, photo));
        let evaluator = images.open(rgb, to_js(preprocessing)).await.map_err(rejection)?;
        let evaluator: JsEvaluator = evaluator.unchecked_into();
        Ok::<_, Thrown>(evaluator.evaluate(&[Probe::default()], Readout::Logits).await?.concat())
    };
    Ok(to_ts(&agreement::check(&predictions, &names, &model.preprocessing, classify).await?))
}
