// Photos, classes and models.

import { count } from "./counts.js";

export const input = {
  photo: {
    samples: "Sample photos",
    sample: (name: string) => `Sample: ${name}`,
    choose: "Choose a photo…",
    hint: "or drop or paste one. It stays on this device.",
    invitation: "Pick a sample above, or drop a photo of your own here.",
    dropHere: "Drop a photo, a model or a saved explanation",
    file: "A photo, a model or a saved explanation",
    seen: "What the model sees",
    credit: (by: string, licence: string) => `Photo by ${by}, ${licence}`,
  },

  formats: {
    undecodable: (format: string) =>
      `This browser cannot read this ${format} file. Save it as JPEG or PNG, and try again.`,
  },

  classes: {
    heading: "The model’s answer",
    hint: "Pick a class to explain it.",
    ignored: "The subspace map is the same for every class.",
  },

  model: {
    button: (name: string) => `Model: ${name}`,
    heading: "Model",
    gpu: (name: string) =>
      `Running on the GPU, through WebGPU${name === "WebGPU" ? "" : ` (${name})`}.`,
    cpu: (workers: number) => `Running on the CPU, with ${count(workers, "worker")}.`,
    cpuChosen: "The CPU was asked for.",
    saved: "This was computed earlier. Anything new that you ask will run on this device.",
    catalogueHint: "All but the first are downloaded from huggingface.co, and kept for next time.",
    catalogue: "Pretrained models",
    source: "A hub id or URL",
    sourceExample: "timm/resnet18.a1_in1k",
    load: "Load",
    files: "Choose model files…",
    filesHint: "Or drop them on the page: .onnx, .safetensors or .pth, with any config and labels.",
    summary: (architecture: string, classes: number, size: string) =>
      `${architecture}, with ${count(classes, "class", "classes")} and ${size} of weights.`,
    features: (n: number, layer: string) =>
      `The subspace method reads the ${count(n, "feature")} that enter the layer “${layer}”.`,
  },

  preprocessing: {
    heading: "Preprocessing",
    hint: "If the answers differ from Python’s, look here first.",
    width: "Width (px)",
    height: "Height (px)",
    cropPct: "Crop fraction",
    interpolation: "Resize",
    interpolations: {
      nearest: "nearest",
      bilinear: "bilinear",
      bicubic: "bicubic",
      lanczos: "Lanczos",
    },
    order: "Channels",
    orders: { rgb: "RGB", bgr: "BGR", grey: "grey" },
    range: "Values",
    ranges: { unit: "0 to 1", byte: "0 to 255" },
    mean: "Mean",
    deviation: "Deviation",
    channel: (name: string, channel: number) => `${name}, channel ${channel}`,
    labels: "Labels, one per line",
    labelsFile: "Choose a labels file…",
    apply: "Apply",
  },

  agreement: {
    heading: "Check against your own predictions",
    hint: "Choose or drop a CSV of file names and predicted classes, together with those images.",
    choose: "Choose the CSV and images…",
    file: "File",
    expected: "Yours",
    found: "Here",
    adopt: "Use that preprocessing",
  },
};
