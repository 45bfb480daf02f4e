// The files that the user brings, and what they are taken for.

import { KeyholeError } from "../api/errors.js";
import type { View } from "../views/view.js";
import { wording } from "../wording/index.js";
import { chooseImage } from "./actions.js";
import { ModelChecks } from "./model-checks.js";
import { withImage, withModel } from "./request.js";

/** Why the file chooser was opened. A drop has no purpose, and is judged by its names. */
export type Purpose = "image" | "folder" | "truth" | "model" | "labels" | "predictions";

export const ACCEPTED: Record<Purpose, string> = {
  image: "image/*,.heic,.heif,.json",
  folder: "",
  truth: ".csv,.tsv,.txt",
  model: "",
  labels: ".txt,.json,.csv",
  predictions: "image/*,.csv",
};

export interface Brought {
  file: File;
  /** With the folders round it, if it came in one. */
  path: string;
}

/** Many images, and perhaps a table of their true classes. */
export interface Listing {
  images: Brought[];
  csv?: File;
}

const IMAGE = /\.(jpe?g|jfif|mpo|png|webp|gif|bmp|tiff?|avif|hei[cf]|jxl|svg)$/i;
const SAVED = /\.keyhole\.json$/i;
const WEIGHTS = /\.(safetensors|onnx|pth?|pth\.tar|bin|ckpt)$/i;
const LABELS = /(label|class|synset|config).*\.(txt|json)$/i;
const CSV = /\.[ct]sv$/i;
/** What operating systems and tools leave in folders. */
const LITTER = /\/(\.|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/i;

export function fromList(files: FileList | null | undefined): Brought[] {
  return Array.from(files ?? [], (file) => ({ file, path: file.webkitRelativePath || file.name }));
}

/** Looks inside folders, if there are any. It must be called while the drop is being handled. */
export function takeDropped(view: View, data: DataTransfer): void {
  const entries = Array.from(data.items, (item) => item.webkitGetAsEntry()).filter((it) => !!it);
  if (entries.some((entry) => entry.isDirectory)) {
    import("./folder-walk.js")
      .then(async ({ walk }) => takeFiles(view, await walk(entries), "folder"))
      .catch(({ message }: Error) => {
        view.bench.complain(new KeyholeError("file", wording.folder.unreadable(message)));
      });
  } else {
    takeFiles(view, fromList(data.files));
  }
}

export function takeFiles(view: View, all: Brought[], asked?: Purpose): void {
  const { bench, local, set } = view;
  const brought = all.filter(({ path }) => !LITTER.test(path));
  const files = brought.map(({ file }) => file);
  const named = (pattern: RegExp) => files.filter(({ name }) => pattern.test(name));
  const [[first], images, [csv]] = [files, named(IMAGE), named(CSV)];
  const [photo] = [...images, ...named(SAVED)];
  const isFolder = asked === "folder" || all.some(({ path }) => path.includes("/"));
  const isGuessed = !asked || asked === "image" || asked === "folder";
  const checks = bench.part(ModelChecks);
  const showCheck = () => set({ panel: "model" });
  // A data set may hold a checkpoint, and a model's folder an example.
  const isModel = named(WEIGHTS).length > 0 && !(isFolder && images.length > 1);

  if (asked === "model" || (isGuessed && isModel)) {
    const parts = files.filter((file) => !images.includes(file) && file !== photo);
    const request = withModel(bench.request, parts.length > 0 ? parts : files);
    const image = photo && parts.length > 0 && { name: photo.name, origin: photo };
    if (first) bench.ask(image ? withImage(request, image) : request, true);
  } else if (asked === "predictions") {
    checks.checkPredictions(
      csv,
      files.filter((file) => file !== csv),
      showCheck,
    );
  } else if (
    local.folder &&
    first &&
    (asked === "truth" || (isGuessed && files.length === 1 && csv))
  ) {
    set({ folder: { ...local.folder, csv: first } });
  } else if (isGuessed && (isFolder || images.length > 1 || (csv && images.length > 0))) {
    const isMany = view.shows("folder") && (isFolder || images.length > 1);
    if (isMany) set({ folder: { images: brought.filter(({ file }) => file !== csv), csv } });
    // Beside loose images a table may hold predictions, or true classes, or both.
    if (csv && !isFolder) checks.checkPredictions(csv, images, showCheck, isMany);
    else if (!isMany && photo) chooseImage(bench, { name: photo.name, origin: photo });
  } else if (first && (asked === "labels" || (!photo && named(LABELS).length > 0))) {
    checks.useLabels(first);
  } else if (first) {
    chooseImage(bench, { name: (photo ?? first).name, origin: photo ?? first });
  }
}
