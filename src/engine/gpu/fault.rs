//! WebGPU reports a failure on the side and carries on, so an answer may be zeros that look fine.

use std::sync::{Arc, OnceLock};

use keyhole_explain::{Error, Result};

/// The device's first failure. Buffers are pooled, so nothing computed after it can be trusted.
pub struct Fault(Arc<OnceLock<String>>);

impl Fault {
    pub fn watch(device: &wgpu::Device) -> Self {
        let first = Arc::new(OnceLock::new());
        let slot = first.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            slot.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "The GPU ran out of memory".into(),
                error => format!(
                    "The GPU failed ({})",
                    error.to_string().lines().next().unwrap_or_default()
                ),
            });
        }));
        let slot = first.clone();
        device.set_device_lost_callback(move |_, _| {
            slot.get_or_init(|| "The connection to the GPU was lost".into());
        });
        Self(first)
    }

    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |cause| Err(Error::Device(format!("{cause}."))))
    }
}
