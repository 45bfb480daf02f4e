//! A folder with a model's files, and `expected.json` from a script in tests/reference/models.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use futures::executor::block_on;
use keyhole::engine::{Device, Engine};
use keyhole_explain::probe::Readout;
use keyhole_model::{Model, ModelFile, ModelOptions, graph::Graph};
use serde::Deserialize;

const EXPECTED: &str = "expected.json";

pub type NewEngine = fn(Graph, &Device) -> keyhole_explain::Result<Engine>;

pub struct Case(PathBuf);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Expected {
    shape: [usize; 3],
    options: ModelOptions,
    logits: Vec<Vec<f32>>,
    /// The reference gave probabilities, which fix logits only up to a constant.
    #[serde(default)]
    log_softmax: bool,
    features: Option<Vec<Vec<f32>>>,
}

impl Case {
    pub fn all_in(folder: &Path) -> Vec<Self> {
        entries(folder).into_iter().filter(|case| case.join(EXPECTED).exists()).map(Self).collect()
    }

    pub fn name(&self) -> String {
        file_name(&self.0)
    }

    pub fn graph(&self) -> Graph {
        self.load().unwrap().0
    }

    fn load(&self) -> Result<(Graph, Expected), Box<dyn Error>> {
        let expected: Expected = serde_json::from_slice(&fs::read(self.0.join(EXPECTED))?)?;
        let paths = entries(&self.0).into_iter().filter(|path| !path.ends_with(EXPECTED));
        let files =
            paths.map(|path| ModelFile { name: file_name(&path), bytes: fs::read(path).unwrap() });
        let model = Model::load(&self.name(), files.collect(), &expected.options)?;
        assert_eq!(model.graph.input_shape(), expected.shape, "{}", self.name());
        Ok((model.graph, expected))
    }

    /// Over the logits and, where the reference has them, the features.
    pub fn largest_error(
        &self,
        device: &Device,
        new_engine: NewEngine,
    ) -> Result<f32, Box<dyn Error>> {
        let (graph, expected) = self.load()?;
        let engine = new_engine(graph, device)?;
        let images = images(expected.logits.len(), expected.shape);
        let mut logits = block_on(engine.run(&images, Readout::Logits))?;
        if expected.log_softmax {
            logits.iter_mut().for_each(|logits| log_softmax(logits));
        }
        let mut error = distance(&logits, &expected.logits);
        if let Some(features) = &expected.features {
            error =
                error.max(distance(&block_on(engine.run(&images, Readout::Features))?, features));
        }
        Ok(error)
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into_owned()
}

/// As in cases.py.
pub fn images(count: usize, [channels, height, width]: [usize; 3]) -> Vec<f32> {
    let number = |index: usize| {
        let (plane, pixel) = (index / (height * width), index % (height * width));
        let [n, c, y, x] =
            [plane / channels, plane % channels, pixel / width, pixel % width].map(|at| at as f64);
        let slow = (0.11 * (n + 1.0) * x + 0.07 * (c + 1.0) * y + n).sin();
        let fast = (0.9 * x * (c + 1.0) + 1.3 * y * (n + 1.0) + 0.01 * x * y).sin();
        (slow + 0.7 * fast + 0.4 * (2.0 * n + c).cos()) as f32
    };
    (0..count * channels * height * width).map(number).collect()
}

fn log_softmax(logits: &mut [f32]) {
    let total = logits.iter().map(|&logit| f64::from(logit).exp()).sum::<f64>().ln() as f32;
    logits.iter_mut().for_each(|logit| *logit -= total);
}

/// Infinite if a length differs or a number is NaN.
fn distance(found: &[Vec<f32>], expected: &[Vec<f32>]) -> f32 {
    let (found, expected) = (found.concat(), expected.concat());
    let gaps = found.iter().zip(&expected).map(|(found, expected)| (found - expected).abs());
    let sound = found.len() == expected.len() && found.iter().all(|number| number.is_finite());
    if sound { gaps.fold(0.0, f32::max) } else { f32::INFINITY }
}
