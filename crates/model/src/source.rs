//! From what a user typed to the files to fetch. The host does the fetching.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tsify::Tsify;

use crate::catalogue::{self, CATALOGUE};
use crate::file::has_extension;
use crate::{Error, Result};

pub const HUB: &str = "https://huggingface.co";
const WEIGHT_EXTENSIONS: [&str; 7] = ["safetensors", "onnx", "pth", "pt", "ckpt", "bin", "tar"];
/// What a hub repository or a saved folder calls its weights, from the most preferred.
const USUAL_WEIGHTS: [&str; 3] = ["model.safetensors", "pytorch_model.bin", "model.onnx"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct Source {
    /// What results call the model. It never holds a folder or a URL's query, which may be private.
    pub id: String,
    pub files: Vec<Wanted>,
}

/// One file: the first of the choices that exists.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct Wanted {
    pub choices: Vec<Download>,
    pub optional: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Download {
    pub name: String,
    /// Or a path, if that is what the user gave.
    pub url: String,
    /// Where to keep a file from the hub, inside the cache.
    #[tsify(optional)]
    pub cache_path: Option<String>,
    /// Known for the catalogue's files, as is the size.
    #[tsify(optional)]
    pub sha256: Option<String>,
    #[tsify(optional)]
    pub size_bytes: Option<u32>,
}

impl Source {
    /// Takes a hub id, the address of a hub page, a URL or a path. A folder ends in a slash. Nothing at
    /// all is the default model.
    pub fn resolve(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let on_hub = typed
            .trim_start_matches("https://")
            .trim_start_matches("http://")
            .trim_start_matches("www.");
        let on_hub = ["huggingface.co/", "hf.co/", "hf-hub:", "hf_hub:"]
            .iter()
            .find_map(|start| on_hub.strip_prefix(start));
        let source = match on_hub {
            Some(page) => Self::hub_page(page),
            None if typed.is_empty() => Self::hub(&CATALOGUE[0].id, "main", None),
            None if has_extension(typed, &WEIGHT_EXTENSIONS) || typed.contains("://") => {
                Some(Self::at(typed))
            }
            None => Self::hub(typed, "main", None)
                .or_else(|| typed.contains('/').then(|| Self::at(typed))),
        };
        source.ok_or_else(|| Error::BadSource(typed.to_owned()))
    }

    /// A file or, if it ends in a slash, a folder.
    pub fn at(location: &str) -> Self {
        let is_url = location.contains("://");
        let (path, query) = location
            .split_at(location.find(['?', '#']).filter(|_| is_url).unwrap_or(location.len()));
        let (folder, file) = path.split_at(path.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
        let decoded = |name: &str| {
            if is_url {
                percent_decode_str(name).decode_utf8_lossy().into()
            } else {
                name.to_owned()
            }
        };
        let download =
            |name: &str| Download::unpinned(decoded(name), format!("{folder}{name}{query}"), None);
        let id = path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path);
        Self {
            id: decoded(id),
            files: wanted(Some(file).filter(|file| !file.is_empty()), download),
        }
    }

    /// `owner/name`, perhaps with `/tree/REVISION` or `/blob/REVISION/FILE` after it.
    fn hub_page(page: &str) -> Option<Self> {
        let parts: Vec<_> = page.split(['?', '#']).next()?.split('/').collect();
        let id = parts.get(..2)?.join("/");
        match &parts[2..] {
            ["blob" | "resolve" | "tree", revision, file @ ..] => {
                let file = file.join("/");
                Self::hub(
                    &id,
                    revision,
                    Some(file.as_str()).filter(|file| has_extension(file, &WEIGHT_EXTENSIONS)),
                )
            }
            _ => Self::hub(&id, "main", None),
        }
    }

    fn hub(id: &str, revision: &str, file: Option<&str>) -> Option<Self> {
        // These become folders in the cache, so none may lead out of it.
        let is_name = |part: &str| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.%".contains(c))
        };
        let mut parts = id
            .split('/')
            .chain([revision])
            .chain(file.into_iter().flat_map(|file| file.split('/')));
        if id.split('/').count() != 2 || !parts.all(is_name) {
            return None;
        }
        let pinned = catalogue::find(id)
            .filter(|_| revision == "main" && file.is_none_or(|file| file == USUAL_WEIGHTS[0]));
        let id = pinned.map_or(id, |entry| &entry.id);
        let versioned = if revision == "main" { id.to_owned() } else { format!("{id}@{revision}") };
        let download = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path).to_owned();
            Download::unpinned(
                name,
                format!("{HUB}/{id}/resolve/{revision}/{path}"),
                Some(format!("models/{versioned}/{path}")),
            )
        };
        let pin = |file: &catalogue::PinnedFile| {
            let pinned = Download {
                sha256: Some(file.sha256.clone()),
                size_bytes: Some(file.size_bytes),
                ..download(&file.name)
            };
            Wanted { choices: vec![pinned], optional: false }
        };
        let files = pinned
            .map_or_else(|| wanted(file, download), |entry| entry.files.iter().map(pin).collect());
        Some(Self { id: versioned, files })
    }
}

/// The weights, then the files that may lie beside them.
fn wanted(weights: Option<&str>, download: impl Fn(&str) -> Download) -> Vec<Wanted> {
    let choices = weights.as_ref().map_or(&USUAL_WEIGHTS[..], std::slice::from_ref);
    let mut files = vec![Wanted {
        choices: choices.iter().map(|name| download(name)).collect(),
        optional: false,
    }];
    let mut add = |names: &[&str]| {
        files.push(Wanted {
            choices: names.iter().map(|name| download(name)).collect(),
            optional: true,
        })
    };
    if let Some(onnx) = choices.iter().find(|name| has_extension(name, &["onnx"])) {
        add(&[&format!("{onnx}.data"), &format!("{onnx}_data")]);
    }
    // Beside weights of any other name, a config may well be another model's.
    if choices
        .iter()
        .any(|name| USUAL_WEIGHTS.iter().any(|usual| name.rsplit('/').next() == Some(usual)))
    {
        add(&["config.json"]);
        add(&["preprocessor_config.json"]);
        add(&["labels.txt", "labels.json"]);
    }
    files
}

impl Download {
    fn unpinned(name: String, url: String, cache_path: Option<String>) -> Self {
        Self { name, url, cache_path, sha256: None, size_bytes: None }
    }

    /// Checks a pinned file. Any other passes.
    pub fn verify(&self, bytes: &[u8]) -> Result<()> {
        let Some(expected) = &self.sha256 else { return Ok(()) };
        if sha256(bytes) == *expected {
            Ok(())
        } else {
            Err(Error::Checksum { file: self.url.clone() })
        }
    }
}

/// In hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
