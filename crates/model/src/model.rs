//! From files in memory to a model: the one way in, for the command line and the page alike.

use keyhole_explain::picture::{ChannelOrder, Preprocessing};

use crate::checkpoint::Checkpoint;
use crate::config::Config;
use crate::family::Recognised;
use crate::file::Format;
use crate::graph::Graph;
use crate::onnx::Onnx;
use crate::{Description, Error, ModelFile, ModelOptions, Result, catalogue, labels, recipe};

#[derive(Debug, Clone)]
pub struct Model {
    pub description: Description,
    pub graph: Graph,
}

impl Model {
    /// Reads one file of weights, with any ONNX side files, configs and labels, in any order. It takes
    /// them by value so that their memory is free again before an engine needs it.
    pub fn load(id: &str, mut files: Vec<ModelFile>, options: &ModelOptions) -> Result<Self> {
        let (format, weights) = take_weights(&mut files)?;
        weights.check_is_weights()?;
        let mut model = if format == Format::Onnx {
            let onnx = Onnx::read(weights, &mut files)?;
            let mut config = Config::read(&files)?;
            if let Some((stated, [height, width])) = config.preprocessing.as_mut().zip(onnx.size())
            {
                (stated.height, stated.width) = (recipe::px(height), recipe::px(width));
            }
            let (usual, notes) = (onnx.usual_preprocessing(), onnx.notes.clone());
            Self::assemble(id, "ONNX", config, usual, notes, options, |size| onnx.build(size))?
        } else {
            let mut config = Config::read(&files)?;
            config.architecture.name = options.architecture.clone().or(config.architecture.name);
            let checkpoint = Recognised::new(Checkpoint::read(weights)?, &config.architecture)?;
            let (name, notes) = (checkpoint.name().to_owned(), checkpoint.notes.clone());
            Self::assemble(
                id,
                &name,
                config,
                checkpoint.usual_preprocessing(),
                notes,
                options,
                |size| checkpoint.build(size),
            )?
        };
        model.description = model.description.edit(options)?;
        Ok(model)
    }

    fn assemble(
        id: &str,
        architecture: &str,
        config: Config,
        usual: Preprocessing,
        mut notes: Vec<String>,
        options: &ModelOptions,
        build: impl FnOnce([usize; 2]) -> Result<Graph>,
    ) -> Result<Self> {
        let edits = &options.preprocessing;
        if config.preprocessing.is_none() && edits.mean.is_none() {
            notes.push("No config gives the preprocessing, so it is a common one: check it against your training code.".to_owned());
        }
        let mut preprocessing = config.preprocessing.unwrap_or(usual);
        let Preprocessing { height, width, .. } = edits.apply(&preprocessing)?;
        (preprocessing.height, preprocessing.width) = (height, width);
        let graph = build([height as usize, width as usize])?;
        match graph.input_shape()[0] {
            1 => preprocessing.order = ChannelOrder::Grey,
            3 => {}
            channels => {
                return Err(Error::NotClassifier(format!(
                    "it takes {channels} channels, not one or three"
                )));
            }
        }

        let classes = graph.nodes[graph.logits].shape[0];
        if classes > labels::MAX_CLASSES {
            return Err(Error::TooLarge(format!("it has {classes} classes")));
        }
        let given = options.labels.clone().or(config.labels);
        if given.is_none() && classes == labels::IMAGENET_CLASSES && catalogue::find(id).is_none() {
            notes.push(
                "It has 1,000 classes and no labels, so they were taken to be ImageNet's."
                    .to_owned(),
            );
        }
        notes.extend(config.unused.iter().map(|name| format!("{name} was not used.")));
        let description = Description {
            id: id.to_owned(),
            architecture: architecture.to_owned(),
            preprocessing,
            labels: labels::fitted(
                given.unwrap_or_else(|| labels::default_labels(classes)),
                classes,
            )?,
            feature_layer: graph.last_layer().unwrap_or(&graph.nodes[graph.logits]).name.clone(),
            feature_count: graph.nodes[graph.features].shape.iter().product(),
            weight_bytes: graph.weight_bytes(),
            notes,
        };
        Ok(Self { description, graph })
    }
}

/// A folder from the hub may hold the same model in several formats, but not two in one format.
fn take_weights(files: &mut Vec<ModelFile>) -> Result<(Format, ModelFile)> {
    let mut found: Vec<_> = files
        .iter()
        .enumerate()
        .filter_map(|(index, file)| Some((file.format()?, index)))
        .collect();
    found.sort();
    match found[..] {
        [] => Err(Error::NoWeights(
            files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", "),
        )),
        [(first, a), (second, b), ..] if first == second => {
            Err(Error::SeveralModels(files[a].name.clone(), files[b].name.clone()))
        }
        [(format, index), ..] => Ok((format, files.remove(index))),
    }
}
