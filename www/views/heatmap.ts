// A heatmap on canvas, over the model's input in grey, with a legend in real values.

import { interpolateInferno, interpolateRdBu } from "d3-scale-chromatic";
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { ref } from "lit/directives/ref.js";
import { styleMap } from "lit/directives/style-map.js";
import { cellsOf } from "../api/heatmap.js";
import type { Explanation, Heatmap } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { decimal, share } from "./format.js";

const LEGEND_STOPS = 17;
/** A map whose strongest colour means less than this could be mistaken for a strong result. */
const SLIGHT = 0.05;

/** `level` runs from −1 to 1 for a signed map, and from 0 to 1 otherwise. */
function colour(signed: boolean, level: number): string {
  return signed ? interpolateRdBu(0.5 - level / 2) : interpolateInferno(level);
}

export function heatmapView(result: Explanation, heatmap: Heatmap): TemplateResult {
  const { input, width, height } = result.pictures;
  const hasColour = !heatmap.flat && heatmap.scale > 0;
  const words = wording.heatmap[result.method === "subspace" ? "subspace" : "occlusion"];
  const draw = (canvas?: Element) =>
    canvas && paint(canvas as HTMLCanvasElement, heatmap, hasColour);
  return html`
    <div class="heatmap ${heatmap.signed ? "signed" : ""}">
      <div class="frame">
        <img src=${input} alt="" draggable="false" />
        <canvas
          role="img" aria-label=${wording.heatmap.picture} width=${width} height=${height}
          ${guard([heatmap], () => ref(draw))}
        ></canvas>
      </div>
      ${
        hasColour
          ? html`<div class="key">
              ${result.complete ? html`<p class="finding">${finding(heatmap)}</p>` : nothing}
              ${legend(heatmap, words.legend)}
              <p class="note">${words.reading}</p>
            </div>`
          : nothing
      }
    </div>
  `;
}

function paint(canvas: HTMLCanvasElement, heatmap: Heatmap, hasColour: boolean): void {
  const { xEdges, yEdges, signed, scale } = heatmap;
  // Kept off the GPU, which is busy with the model.
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (!hasColour) return;
  const columns = xEdges.length - 1;
  for (const [cell, value] of cellsOf(heatmap).entries()) {
    if (Number.isNaN(value)) continue;
    const [column, row] = [cell % columns, Math.floor(cell / columns)];
    const [left = 0, right = 0] = [xEdges[column], xEdges[column + 1]];
    const [top = 0, bottom = 0] = [yEdges[row], yEdges[row + 1]];
    context.fillStyle = colour(signed, value / scale);
    context.fillRect(left, top, right - left, bottom - top);
  }
}

function finding(heatmap: Heatmap): string {
  const { signed, scale } = heatmap;
  const { occlusion, subspace } = wording.heatmap;
  const hottest = cellsOf(heatmap).reduce((most, value) => Math.max(most, value || 0), 0);
  if (!signed) return subspace.finding(decimal(hottest));
  if (scale < SLIGHT) return occlusion.slight(share(scale));
  return hottest > 0 ? occlusion.finding(share(hottest)) : occlusion.noFall;
}

function legend({ signed, scale }: Heatmap, label: string): TemplateResult {
  const levels = (count: number) =>
    Array.from({ length: count }, (_, i) => (signed ? (2 * i) / (count - 1) - 1 : i / (count - 1)));
  const stops = levels(LEGEND_STOPS).map((level) => colour(signed, level));
  const tick = (level: number) => html`<span>${(signed ? share : decimal)(level * scale)}</span>`;
  return html`<figure class="legend">
    <figcaption>${label}</figcaption>
    <div class="ramp" style=${styleMap({ background: `linear-gradient(90deg, ${stops.join()})` })}></div>
    <div class="ticks number">${levels(3).map(tick)}</div>
  </figure>`;
}
