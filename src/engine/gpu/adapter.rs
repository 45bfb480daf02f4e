//! Finds a WebGPU adapter that is worth using, and hands it to burn.

use burn::tensor::{Device, wgpu::WgpuSetup};
use wgpu::Features;

use super::{Gpu, buffer::Context, fault::Fault};

/// Names that software adapters go by, for platforms that do not flag them.
const SOFTWARE_NAMES: [&str; 3] = ["swiftshader", "llvmpipe", "microsoft basic render"];

/// Few enough that the GPU starts early, and that no submission runs long on a weak one.
const DISPATCHES_PER_SUBMISSION: usize = 16;

/// Why there is no GPU to use, as a sentence.
pub enum NoGpu {
    Absent(String),
    Unfit(String),
}

/// Gives the GPU and its name.
pub async fn open(allow_software: bool) -> Result<(Gpu, String), NoGpu> {
    let in_browser = cfg!(target_arch = "wasm32");
    if in_browser && !wgpu::util::is_browser_webgpu_supported().await {
        return Err(NoGpu::Absent("This browser offers no WebGPU adapter.".into()));
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = instance
        .request_adapter(&options)
        .await
        .map_err(|_| NoGpu::Absent("No GPU was found.".into()))?;

    let info = adapter.get_info();
    let name = if info.name.is_empty() { "WebGPU".into() } else { info.name };
    let is_software = info.device_type == wgpu::DeviceType::Cpu
        || SOFTWARE_NAMES.iter().any(|known| name.to_lowercase().contains(known));
    if is_software && !allow_software {
        return Err(NoGpu::Unfit(
            "The only WebGPU adapter is a software one, which is slower than the CPU.".into(),
        ));
    }
    // In wasm, CubeCL panics without timestamps, although nothing here asks for one.
    if in_browser && !adapter.features().contains(Features::TIMESTAMP_QUERY) {
        return Err(NoGpu::Unfit(
            "This GPU lacks WebGPU's timestamp-query feature, which burn needs.".into(),
        ));
    }

    let failed =
        |error: &dyn std::fmt::Display| NoGpu::Unfit(format!("The GPU would not start: {error}."));
    let descriptor = wgpu::DeviceDescriptor {
        // CubeCL takes whatever the adapter offers to be enabled.
        required_features: adapter.features()
            - Features::MAPPABLE_PRIMARY_BUFFERS
            - Features::all_experimental_mask(),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    let (device, queue) =
        adapter.request_device(&descriptor).await.map_err(|error| failed(&error))?;
    #[cfg(target_arch = "wasm32")]
    run_static_constructors();
    let setup =
        WgpuSetup { instance, adapter, device: device.clone(), queue, backend: info.backend };
    let burn = Device::wgpu_options()
        .setup(setup)
        .tasks_max(DISPATCHES_PER_SUBMISSION)
        .init()
        .map_err(|error| failed(&error))?;
    // Only now, so as to replace the handler that CubeCL has just set, which panics.
    let fault = Fault::watch(&device);
    Ok((Gpu { context: Context::new(&burn), device: burn, fault }, name))
}

/// CubeCL's compiler registers its parts in static constructors. Unless something names the function
/// that runs them, the linker has every export run them all again, at milliseconds a call.
#[cfg(target_arch = "wasm32")]
fn run_static_constructors() {
    unsafe extern "C" {
        fn __wasm_call_ctors();
    }
    static DONE: std::sync::Once = std::sync::Once::new();
    // SAFETY: the linker defines this function, and nothing else calls it.
    DONE.call_once(|| unsafe { __wasm_call_ctors() });
}
