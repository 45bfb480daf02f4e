// onnxruntime-web in f32, with all graph optimisations and the batch size fixed.

const BUILDS = { wasm: "ort.wasm.min.mjs", webgpu: "ort.webgpu.min.mjs", jsep: "ort.min.mjs" };

export async function open({ model, device, workers, variant }, shape, download) {
  const ort = await import(`../node_modules/onnxruntime-web/dist/${BUILDS[variant.build]}`);
  ort.env.wasm.numThreads = device === "gpu" ? 1 : workers;
  ort.env.logLevel = "error";
  ort.env.webgpu.powerPreference = "high-performance";
  const bytes = await download(`${model}/model.onnx`);

  const create = (size, options) =>
    ort.InferenceSession.create(bytes, {
      graphOptimizationLevel: "all",
      freeDimensionOverrides: { batch: size },
      logSeverityLevel: 3,
      ...options,
    });

  async function onCpu(size) {
    const session = await create(size, { executionProviders: ["wasm"] });
    return {
      stage: (images) => new ort.Tensor(images, [size, ...shape]),
      start: async (images, readout) => ({
        result: (await session.run({ images }, [readout]))[readout].data,
      }),
    };
  }

  async function onGpu(size) {
    const session = await create(size, {
      executionProviders: [{ name: "webgpu", preferredLayout: "NHWC", validationMode: "disabled" }],
      preferredOutputLocation: "gpu-buffer",
      enableGraphCapture: variant.capture ?? false,
    });
    const gpu = await ort.env.webgpu.device;
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const buffer = (size) => gpu.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
    const tensor = (input) =>
      ort.Tensor.fromGpuBuffer(input, { dataType: "float32", dims: [size, ...shape] });
    // A captured graph always reads the same buffer.
    const fixed = variant.capture && tensor(buffer(4 * size * shape[0] * shape[1] * shape[2]));

    return {
      async stage(images) {
        const input = buffer(images.byteLength);
        gpu.queue.writeBuffer(input, 0, images);
        await gpu.queue.onSubmittedWorkDone();
        return input;
      },
      async start(input, readout) {
        if (fixed) {
          const encoder = gpu.createCommandEncoder();
          encoder.copyBufferToBuffer(input, 0, fixed.gpuBuffer, 0, input.size);
          gpu.queue.submit([encoder.finish()]);
        }
        const outputs = await session.run({ images: fixed || tensor(input) });
        const result = outputs[readout].getData().finally(() => {
          if (!fixed) for (const output of Object.values(outputs)) output.dispose();
        });
        return { result };
      },
    };
  }

  return { compile: device === "gpu" ? onGpu : onCpu };
}
