// What the user's choices mean for the request.

import type { Method, Settings } from "../wasm/keyhole.js";
import type { ImageSource } from "./image-source.js";
import { ModelChecks } from "./model-checks.js";
import type { ModelRequest } from "./model-slot.js";
import { withEdits, withImage, withMethod, withModel } from "./request.js";
import type { Workbench } from "./workbench.js";

/** Why the file chooser was opened. A drop has no purpose, and is judged by its names. */
export type Purpose = "image" | "model" | "labels" | "predictions";

const IMAGE = /\.(jpe?g|mpo|png|webp|gif|bmp|tiff?|avif|hei[cf]|svg|keyhole\.json)$/i;
const WEIGHTS = /\.(safetensors|onnx|pth?|pth\.tar|bin|ckpt)$/i;
const LABELS = /(label|class|synset|config).*\.(txt|json)$/i;
const CSV = /\.csv$/i;

export function chooseSettings(bench: Workbench, settings: Settings): void {
  // Picking the rival itself ends the contrast.
  const rival = bench.shown?.result?.against;
  const ending = rival && settings.class === rival.index ? { against: undefined } : {};
  bench.ask({ settings: { ...bench.request.settings, ...ending, ...settings } });
}

export function chooseMethod(bench: Workbench, method: Method): void {
  bench.ask({ settings: withMethod(bench.request.settings, method) });
}

export function chooseImage(bench: Workbench, image: ImageSource): void {
  bench.ask(withImage(bench.request, image));
}

export function chooseModel(bench: Workbench, model: ModelRequest["model"]): void {
  bench.ask(withModel(bench.request, model), true);
}

export function editModel(bench: Workbench, edits: ModelRequest): void {
  bench.ask(withEdits(bench.request, edits), true);
}

/** Says what the files were taken for. */
export function takeFiles(bench: Workbench, files: File[], asked?: Purpose): Purpose | undefined {
  const [first] = files;
  if (!first) return undefined;
  const purpose = !asked || asked === "image" ? guessPurpose(files) : asked;
  const image = files.find(({ name }) => IMAGE.test(name));
  const asImage = (file: File): ImageSource => ({ name: file.name, origin: file });

  if (purpose === "model") {
    const parts = files.filter(({ name }) => !IMAGE.test(name));
    const request = withModel(bench.request, parts.length > 0 ? parts : files);
    bench.ask(image && parts.length > 0 ? withImage(request, asImage(image)) : request, true);
  } else if (purpose === "predictions") {
    const csv = files.find(({ name }) => CSV.test(name));
    const images = files.filter((file) => file !== csv);
    bench.part(ModelChecks).checkPredictions(csv, images);
  } else if (purpose === "labels") {
    bench.part(ModelChecks).useLabels(first);
  } else {
    chooseImage(bench, asImage(image ?? first));
  }
  return purpose;
}

function guessPurpose(files: File[]): Purpose {
  const has = (pattern: RegExp) => files.some(({ name }) => pattern.test(name));
  if (has(WEIGHTS)) return "model";
  if (has(IMAGE)) return has(CSV) ? "predictions" : "image";
  return has(LABELS) ? "labels" : "image";
}
