// The shape of patches, for display. A set is a binary grid enlarged bilinearly with corners
// aligned, so a patch is a tent that peaks at its own point and fades out at its neighbours'.

import { nothing, type SVGTemplateResult, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Pictures } from "../wasm/keyhole.js";

/** A mask is drawn at this many points between two peaks, and the browser fills in between. */
const SAMPLES_PER_STEP = 8;
/** An outline runs where this much of its patch shows. */
const OUTLINE_LEVEL = 0.3;
const OUTLINE_POINTS = 8;

export interface Size {
  width: number;
  height: number;
}

/** A patch's peak, and the distance to the next one along each axis. */
export function peak(patch: number, grid: number, { width, height }: Size) {
  const [stepX, stepY] = [(width - 1) / (grid - 1), (height - 1) / (grid - 1)];
  return {
    x: 0.5 + (patch % grid) * stepX,
    y: 0.5 + Math.floor(patch / grid) * stepY,
    stepX,
    stepY,
  };
}

/** A path along the contour `(1 − |u|)(1 − |v|) = level` of the patch's tent. */
export function outline(patch: number, grid: number, size: Size): string {
  const { x, y, stepX, stepY } = peak(patch, grid, size);
  const quarter = Array.from({ length: OUTLINE_POINTS }, (_, i) => {
    const u = 1 - OUTLINE_LEVEL ** (1 - i / OUTLINE_POINTS);
    return [u, 1 - OUTLINE_LEVEL / (1 - u)] as const;
  });
  const half = [...quarter, ...quarter.map(([u, v]) => [-v, u] as const)];
  const points = [...half, ...half.map(([u, v]) => [-u, -v] as const)];
  return `M${points.map(([u, v]) => `${(x + u * stepX).toFixed(1)},${(y + v * stepY).toFixed(1)}`).join("L")}Z`;
}

/** The two pictures, once, for every `hidden` in the same document tree to refer to by `name`. */
export function pictureDefinitions({ input, baseline, width, height }: Pictures, name: string) {
  return svg`<defs>
    <image id="${name}-input" href=${input} width=${width} height=${height} />
    <image id="${name}-baseline" href=${baseline} width=${width} height=${height} />
  </defs>`;
}

export interface Hiding {
  /** As given to `pictureDefinitions`. */
  pictures: string;
  /** Unique in the document tree. */
  id: string;
  patches: number[];
  grid: number;
  size: Size;
  /** Adds what the model does not see: the hidden part in faint grey, and a dot on each patch. */
  ghost: boolean;
}

/** The picture with only these patches kept, in pixels of the model's input. */
export function hidden({ pictures, id, patches, grid, size, ghost }: Hiding): SVGTemplateResult {
  const { stepX, stepY } = peak(0, grid, size);
  const dot = (patch: number) => {
    const { x, y } = peak(patch, grid, size);
    return `M${x},${y}h0`;
  };
  // The centres of the mask's corner samples lie on the centres of the picture's corner pixels.
  const [cellX, cellY] = [stepX / SAMPLES_PER_STEP, stepY / SAMPLES_PER_STEP];
  return svg`
    <mask id=${id}>
      <image
        href=${guard([grid, patches.join()], () => maskUrl(patches, grid))}
        x=${0.5 - cellX / 2} y=${0.5 - cellY / 2}
        width=${size.width - 1 + cellX} height=${size.height - 1 + cellY}
        preserveAspectRatio="none"
      />
    </mask>
    <use href="#${pictures}-baseline" />
    ${ghost ? svg`<use class="ghost" href="#${pictures}-input" />` : nothing}
    <use href="#${pictures}-input" mask="url(#${id})" />
    ${ghost ? svg`<path class="kept" d=${patches.map(dot).join("")} />` : nothing}
  `;
}

let canvas: CanvasRenderingContext2D | undefined;

function maskUrl(patches: number[], grid: number): string {
  const side = (grid - 1) * SAMPLES_PER_STEP + 1;
  const kept = new Set(patches);
  const mask = new ImageData(side, side);
  mask.data.fill(255);
  const between = (sample: number, at: (index: number) => number) => {
    const before = Math.floor(sample / SAMPLES_PER_STEP);
    const share = sample / SAMPLES_PER_STEP - before;
    return (1 - share) * at(before) + share * at(before + 1);
  };
  const alongRow = (row: number) =>
    Array.from({ length: side }, (_, x) =>
      between(x, (column) => Number(kept.has(row * grid + column))),
    );
  const rows = Array.from({ length: grid }, (_, row) => alongRow(row));
  for (let i = 0; i < side * side; i++) {
    mask.data[4 * i + 3] = 255 * between(Math.floor(i / side), (row) => rows[row]?.[i % side] ?? 0);
  }

  // Kept off the GPU, which is busy with the model.
  canvas ??= document
    .createElement("canvas")
    .getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  Object.assign(canvas.canvas, { width: side, height: side });
  canvas.putImageData(mask, 0, 0);
  return canvas.canvas.toDataURL();
}
