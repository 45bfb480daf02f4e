// Reads a saved explanation without wasm. Only what the views rely on is checked here; the core
// checks the rest before it takes one further.

import type { Explanation, Heatmap, Method, Prediction, Sag } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { KeyholeError } from "./errors.js";
import { cellsOf } from "./heatmap.js";

const VERSION = 1;
const MAX_SIDE_PX = 2048;
const MAX_GRID = 16;
const METHODS: Method[] = [
  "occlusion",
  "subspace",
  "sag",
  "feature-occlusion",
  "rise",
  "gradcam",
  "guided-gradcam",
  "integrated-gradients",
  "igos",
  "composition",
];

export function readSaved(json: string): Explanation {
  let saved: Explanation | undefined;
  try {
    saved = JSON.parse(json) as Explanation;
    if (saved.version === VERSION && isDrawable(saved)) return saved;
  } catch {
    // A missing part is damage like any other.
  }
  const isNewer = Number(saved?.version) > VERSION;
  throw new KeyholeError("saved", isNewer ? wording.errors.newerSaved : wording.errors.notSaved);
}

function isDrawable(saved: Explanation): boolean {
  const { pictures, heatmap, sag, settings } = saved;
  return (
    METHODS.includes(saved.method) &&
    settings.method === saved.method &&
    typeof saved.model.id === "string" &&
    // Any other address would be fetched as soon as it was shown.
    [pictures.input, pictures.baseline].every((url) => url.startsWith("data:image/png;base64,")) &&
    [pictures.width, pictures.height].every((side) => isIndex(side, MAX_SIDE_PX + 1) && side > 1) &&
    [saved.target, ...saved.top].every(isPrediction) &&
    Number.isInteger(saved.passes) &&
    saved.statements.every(({ message }) => typeof message === "string") &&
    [settings.require, settings.forbid].every((patches) => !patches || Array.isArray(patches)) &&
    (!heatmap || covers(heatmap, pictures.width, pictures.height)) &&
    (!sag || holdsTogether(sag))
  );
}

function isIndex(value: number, length: number): boolean {
  return Number.isInteger(value) && value >= 0 && value < length;
}

function isPrediction({ label, probability }: Prediction): boolean {
  return typeof label === "string" && Number.isFinite(probability);
}

function covers(heatmap: Heatmap, width: number, height: number) {
  const { xEdges, yEdges, scale } = heatmap;
  const spans = (edges: number[], sidePx: number) =>
    edges[0] === 0 &&
    edges.at(-1) === sidePx &&
    edges.every((edge, i) => Number.isInteger(edge) && edge > (edges[i - 1] ?? -1));
  return (
    spans(xEdges, width) &&
    spans(yEdges, height) &&
    cellsOf(heatmap).length === (xEdges.length - 1) * (yEdges.length - 1) &&
    Number.isFinite(scale)
  );
}

function holdsTogether({ grid, nodes, edges, roots }: Sag): boolean {
  const size = (node: number) => nodes[node]?.patches.length ?? Number.NaN;
  return (
    isIndex(grid, MAX_GRID + 1) &&
    grid > 1 &&
    Array.isArray(roots) &&
    nodes.every(
      ({ patches, probability }) =>
        Number.isFinite(probability) && patches.every((patch) => isIndex(patch, grid * grid)),
    ) &&
    edges.every(({ from, to }) => size(from) === size(to) + 1)
  );
}
