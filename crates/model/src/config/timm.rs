//! timm's `config.json`.

use keyhole_explain::picture::{Interpolation, Preprocessing};
use serde_json::Value;

use super::{Architecture, Setting, colours, length, setting};

/// Arguments that the tensors' shapes or the input size tell anyway.
const EVIDENT_ARGUMENTS: [&str; 18] = [
    "base_width",
    "cardinality",
    "channel_multiplier",
    "channels",
    "depth",
    "depth_multiplier",
    "depths",
    "dims",
    "embed_dim",
    "img_size",
    "in_chans",
    "init_values",
    "layers",
    "mlp_ratio",
    "num_classes",
    "patch_size",
    "qkv_bias",
    "stem_width",
];

pub fn architecture(json: &Value) -> Architecture {
    let arguments = &json["model_args"];
    let name = json["architecture"].as_str().unwrap_or_default();
    let is_followed = |(key, value): &(&String, &Value)| match key.as_str() {
        // Swin's list of heads is evident too.
        "num_heads" => value.is_u64() || name.starts_with("swin"),
        "window_size" => value.is_u64(),
        "global_pool" => *value == "avg" || *value == "token",
        key => EVIDENT_ARGUMENTS.contains(&key) || key.contains("drop"),
    };
    let pooling = json.as_object().and_then(|all| all.get_key_value("global_pool"));
    let mut settings = arguments.as_object().into_iter().flatten().chain(pooling);
    Architecture {
        name: Some(name.split('.').next().unwrap_or(name).to_owned()),
        heads: length(&arguments["num_heads"]),
        window: length(&arguments["window_size"]),
        epsilon: None,
        unsupported: settings
            .find(|setting| !is_followed(setting))
            .map(|(key, value)| format!("{key} to {value}")),
    }
}

/// That of `timm.data.resolve_data_config`, which leaves the larger test-time size alone.
pub fn preprocessing(json: &Value) -> Setting<Option<Preprocessing>> {
    let json = json.get("pretrained_cfg").unwrap_or(json);
    let size = setting(json, "input_size", |size| Some([length(&size[1])?, length(&size[2])?]))?;
    let Some([height, width]) = size else { return Ok(None) };
    let keep_aspect = setting(json, "crop_mode", |mode| match mode.as_str()? {
        "center" => Some(true),
        "squash" => Some(false),
        _ => None,
    })?;
    let interpolation =
        setting(json, "interpolation", |name| serde_json::from_value(name.clone()).ok())?;
    let usual = Preprocessing::default();
    Ok(Some(Preprocessing {
        width,
        height,
        crop_pct: setting(json, "crop_pct", Value::as_f64)?.unwrap_or(usual.crop_pct),
        keep_aspect: keep_aspect.unwrap_or(true),
        interpolation: interpolation.unwrap_or(Interpolation::Bicubic),
        mean: setting(json, "mean", colours)?.unwrap_or(usual.mean),
        deviation: setting(json, "std", colours)?.unwrap_or(usual.deviation),
        ..usual
    }))
}
