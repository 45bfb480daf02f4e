//! A model on a device.

use std::path::Path;

use futures::executor::block_on;
use keyhole::engine::{Device, DeviceChoice, Engine, Subject};
use keyhole_explain::picture::Input;
use keyhole_explain::{Classifier, Session};
use keyhole_model::{Description, Model};

use crate::model::ModelArgs;
use crate::{Result, files};

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// Where the model runs
    #[arg(long, value_enum, default_value_t)]
    device: DeviceChoice,
}

pub struct Runner {
    pub engine: Engine,
    pub classifier: Classifier,
    pub device_name: String,
}

impl Runner {
    pub fn new(args: &RunArgs) -> Result<Self> {
        let Model { description, graph } = args.model.load()?;
        let Description { id, labels, preprocessing, .. } = description;
        let device = block_on(Device::open(args.device))?;
        Ok(Self {
            engine: Engine::new(graph, &device)?,
            classifier: Classifier { id, labels, preprocessing },
            device_name: device.info().name.clone(),
        })
    }

    pub fn session(&self, input: Input) -> Result<Session<Subject>> {
        Ok(Session::new(self.engine.subject(input.clone())?, input, self.classifier.clone()))
    }

    pub fn open(&self, image: &Path) -> Result<Session<Subject>> {
        self.session(self.classifier.preprocessing.apply(&files::read_picture(image)?)?)
    }
}
