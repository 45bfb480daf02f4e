//! The names of a model's classes.

use serde_json::Value;

use crate::file::{json, text};
use crate::{Error, Result};

const IMAGENET: &str = include_str!("../../../models/imagenet-labels.txt");
pub const IMAGENET_CLASSES: usize = 1000;
/// The largest published classifiers have a tenth of this.
pub const MAX_CLASSES: usize = 1 << 20;

/// Reads a label per line, with or without its index; a JSON list, or map to or from the index; or a
/// hub config.
pub fn parse_labels(name: &str, bytes: &[u8]) -> Result<Vec<String>> {
    let content = text(name, bytes)?.trim();
    let labels = if content.starts_with(['{', '[']) {
        from_json(&json(name, bytes)?)
    } else {
        from_lines(content)
    };
    labels.filter(|labels| !labels.is_empty()).ok_or_else(|| {
        Error::bad_file(
            name,
            "expected a label on each line, a JSON list, or a JSON map with each index from 0 up",
        )
    })
}

pub fn from_json(json: &Value) -> Option<Vec<String>> {
    // Keras lists each class as its synset and its name.
    let label = |value: &Value| {
        Some(value.as_array().map_or(Some(value), |pair| pair.last())?.as_str()?.to_owned())
    };
    if let Some(names) = ["id2label", "label_names", "labels"].iter().find_map(|key| json.get(key))
    {
        let described = |name: String| label(&json["label_descriptions"][&name]).unwrap_or(name);
        return Some(from_json(names)?.into_iter().map(described).collect());
    }
    match json {
        Value::Array(list) => list
            .iter()
            .map(|item| label(item).or_else(|| Some(item.as_i64()?.to_string())))
            .collect(),
        Value::Object(map) => in_order(map.iter().map(|(key, value)| match value.as_u64() {
            Some(index) => Some((index, key.clone())),
            None => Some((key.parse().ok()?, label(value)?)),
        })),
        _ => None,
    }
}

fn from_lines(content: &str) -> Option<Vec<String>> {
    let separators: &[char] = if content.contains(['\n', '\r']) { &['\n', '\r'] } else { &[','] };
    let lines: Vec<_> =
        content.split(separators).map(str::trim).filter(|line| !line.is_empty()).collect();
    let indexed = |line: &&str| {
        let (index, label) = line.split_once([' ', '\t', ',', ';', ':'])?;
        Some((unquoted(index).parse().ok()?, unquoted(label.trim())))
    };
    let below_header =
        || lines.get(1..).filter(|rest| rest.len() > 1 && indexed(&lines[0]).is_none());
    in_order(lines.iter().map(indexed))
        .or_else(|| in_order(below_header()?.iter().map(indexed)))
        .or_else(|| Some(lines.iter().map(|line| unquoted(line)).collect()))
}

fn unquoted(text: &str) -> String {
    let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inner.map_or_else(|| text.to_owned(), |inner| inner.replace("\"\"", "\""))
}

/// The labels by index, if each index from 0 up is there once.
fn in_order(entries: impl Iterator<Item = Option<(u64, String)>>) -> Option<Vec<String>> {
    let mut entries = entries.collect::<Option<Vec<_>>>()?;
    entries.sort();
    entries
        .into_iter()
        .zip(0..)
        .map(|((index, label), expected)| (index == expected).then_some(label))
        .collect()
}

/// For a model that comes without labels.
pub fn default_labels(classes: usize) -> Vec<String> {
    match classes {
        IMAGENET_CLASSES => IMAGENET.lines().map(str::to_owned).collect(),
        _ => (0..classes).map(|index| format!("class {index}")).collect(),
    }
}

/// One label is enough for a model with one sigmoid output, which has two classes here.
pub fn fitted(labels: Vec<String>, classes: usize) -> Result<Vec<String>> {
    match &labels[..] {
        [label] if classes == 2 => Ok(vec![format!("not {label}"), label.clone()]),
        _ if labels.len() == classes => Ok(labels),
        _ => Err(Error::LabelCount { labels: labels.len(), classes }),
    }
}
