// LiteRT.js in f32: XNNPACK with relaxed SIMD on the CPU, and its WebGPU accelerator.

import {
  getWebGpuDevice,
  loadAndCompile,
  loadLiteRt,
  Tensor,
} from "../node_modules/@litertjs/core/dist/index.js";

const OUTPUTS = ["Logits", "Features"];

export async function open({ site, model, device, workers }, shape, download) {
  const gpu = device === "gpu";
  await loadLiteRt(`${site}/bench/node_modules/@litertjs/core/wasm/`, {
    threads: !gpu && workers > 1,
  });

  async function compile(size) {
    const compiled = await loadAndCompile(await download(`${model}/model.${size}.tflite`), {
      accelerator: gpu ? "webgpu" : "wasm",
      cpuOptions: { numThreads: workers },
      gpuOptions: { precision: "fp32" },
    });
    if (gpu && !compiled.isFullyAccelerated)
      throw new Error("LiteRT.js cannot run this model on the GPU");
    return {
      async stage(images) {
        const input = new Tensor(images, [size, ...shape]);
        if (!gpu) return input;
        const uploaded = await input.moveTo("webgpu");
        await getWebGpuDevice().queue.onSubmittedWorkDone();
        return uploaded;
      },
      async start(input, readout) {
        const outputs = await compiled.run(input);
        const result = outputs[OUTPUTS.indexOf(readout)].data().finally(() => {
          for (const output of outputs) output.delete();
        });
        return { result };
      },
    };
  }
  return { compile };
}
