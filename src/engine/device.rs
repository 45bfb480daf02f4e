//! Chooses between the GPU and the CPU, and says why.

use std::sync::Arc;

use futures::future::try_join_all;
use keyhole_explain::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{
    backend::Backend,
    batch::{self, Batch},
    cpu::Cpu,
    gpu::{self, NoGpu},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(not(target_arch = "wasm32"), derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DeviceChoice {
    /// A real GPU if there is one, otherwise the CPU.
    #[default]
    Auto,
    /// WebGPU, even on a software adapter. Only one that turns out unfit gives way to the CPU.
    Gpu,
    /// The CPU.
    Cpu,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum DeviceKind {
    Gpu,
    Cpu,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DeviceInfo {
    pub kind: DeviceKind,
    pub name: String,
    /// Why the CPU is used when it was not asked for, as a sentence.
    pub reason: Option<String>,
}

#[derive(Clone)]
pub struct Device {
    info: DeviceInfo,
    backend: Arc<dyn Backend>,
}

impl Device {
    pub async fn open(choice: DeviceChoice) -> Result<Self> {
        if choice == DeviceChoice::Cpu {
            return Ok(Self::cpu(None));
        }
        match gpu::open(choice == DeviceChoice::Gpu).await {
            Ok((gpu, name)) => {
                let info = DeviceInfo { kind: DeviceKind::Gpu, name, reason: None };
                Ok(Self { info, backend: Arc::new(gpu) })
            }
            Err(NoGpu::Absent(reason)) if choice == DeviceChoice::Gpu => {
                Err(Error::Device(format!("{reason} Choose the device \"auto\" or \"cpu\".")))
            }
            Err(NoGpu::Absent(reason) | NoGpu::Unfit(reason)) => Ok(Self::cpu(Some(reason))),
        }
    }

    pub fn cpu(reason: Option<String>) -> Self {
        let info = DeviceInfo { kind: DeviceKind::Cpu, name: "CPU".into(), reason };
        Self { info, backend: Arc::new(Cpu::default()) }
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Brings the batches back, as one vector per image.
    pub(super) async fn download(&self, batches: Vec<Batch>) -> Result<Vec<Vec<f32>>> {
        let rows = try_join_all(batches.into_iter().map(batch::download)).await;
        self.backend.check_health()?;
        Ok(rows?.into_iter().flatten().collect())
    }

    pub(super) fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    pub(super) fn burn(&self) -> &burn::tensor::Device {
        self.backend.device()
    }
}
