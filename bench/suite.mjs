// What the benchmark runs, and with which of each peer's settings.

/** `pass` is one plain pass; the others are Keyhole's settings for an explanation. */
export const JOBS = {
  occlusion: { method: "occlusion" },
  pass: undefined,
  "occlusion-32": { method: "occlusion", window: 32, stride: 16 },
  subspace: { method: "subspace" },
  rise: { method: "rise", masks: 200 },
  sag: { method: "sag" },
};

const MAPS = ["occlusion", "pass", "occlusion-32"];
const ALL = Object.keys(JOBS);

/** Each model's default jobs on each device: all that finish in reasonable time on the peers. */
export const MODELS = {
  mobilenetv3: { id: "timm/mobilenetv3_large_100.ra_in1k", cpu: ALL, gpu: ALL },
  resnet18: { id: "timm/resnet18.a1_in1k", cpu: [...MAPS, "subspace"] },
  resnet50: { id: "timm/resnet50.a1_in1k", cpu: MAPS, gpu: ALL },
  vgg16: { id: "timm/vgg16.tv_in1k", cpu: ["pass", "occlusion-32"] },
  "vit-tiny": { id: "timm/vit_tiny_patch16_224.augreg_in21k_ft_in1k", cpu: ["pass", "occlusion"] },
  "vit-base": { id: "timm/vit_base_patch16_224.augreg2_in21k_ft_in1k", gpu: ALL },
  mobilenetv2: { id: "timm/mobilenetv2_100.ra_in1k", cpu: ["pass"] },
  efficientnet: { id: "timm/efficientnet_b0.ra_in1k", cpu: ["pass"] },
  convnext: { id: "timm/convnext_tiny.fb_in1k", cpu: ["pass"] },
};

/** A view of a default map is 122 passes. On an H100, one batch of 122 beat two of 61. */
const GPU_SIZES = [1, 16, 61, 122];

/**
 * Every variant runs every job, and the fastest stands for its peer. `sizes` are the batch sizes
 * that it may use.
 */
export const PEERS = {
  litert: {
    title: "LiteRT.js",
    cpu: [{ sizes: [1] }],
    gpu: [{ sizes: GPU_SIZES }],
    formats: ({ sizes }) => sizes.map((size) => `${size}.tflite`),
  },
  onnxruntime: {
    title: "onnxruntime-web",
    cpu: [{ build: "wasm", sizes: [1] }],
    gpu: [
      { build: "webgpu", sizes: GPU_SIZES },
      { build: "webgpu", sizes: GPU_SIZES, capture: true },
      { build: "jsep", sizes: GPU_SIZES },
    ],
    formats: () => ["onnx"],
  },
};
