// Requiring and forbidding patches by clicking on the photo.

import { html, nothing, svg, type TemplateResult } from "lit";
import { chooseSettings } from "../element/actions.js";
import { wording } from "../wording/index.js";
import { button, onActivate, radio } from "./fields.js";
import { outline, peak } from "./patches.js";
import type { View } from "./view.js";

export const DEFAULT_GRID = 7;
const MAX_GRID = 16;
/** The overlay is stretched over the photo, whatever its shape. */
const SIZE = { width: 224, height: 224 };

export function patchPicker({ bench, local, set }: View): TemplateResult | typeof nothing {
  const { grid = DEFAULT_GRID, require = [], forbid = [] } = bench.request.settings;
  if (!(grid >= 2 && grid <= MAX_GRID)) return nothing;
  const focused = Math.min(local.focusedPatch, grid * grid - 1);
  const markOf = (patch: number) =>
    require.includes(patch) ? "require" : forbid.includes(patch) ? "forbid" : undefined;

  const toggle = (patch: number) => {
    const others = (list: number[]) => list.filter((other) => other !== patch);
    const marks = { require: others(require), forbid: others(forbid) };
    if (markOf(patch) !== local.marking) marks[local.marking].push(patch);
    set({ focusedPatch: patch });
    chooseSettings(bench, marks);
  };

  const move = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -grid, ArrowDown: grid }[event.key];
    const next = step && (event.currentTarget as Element).children[focused + step];
    if (!next) return;
    event.preventDefault();
    set({ focusedPatch: focused + step });
    (next as SVGElement).focus();
  };

  // A click belongs to the patch that weighs most there, which is the one with the nearest peak.
  const cell = (patch: number) => {
    const { x, y, stepX, stepY } = peak(patch, grid, SIZE);
    const mark = markOf(patch);
    const label = wording.steering.patch(Math.floor(patch / grid) + 1, (patch % grid) + 1, mark);
    const sign = mark === "forbid" ? "m-3,-3l6,6m0,-6l-6,6" : "m-4,0l3,3l5,-6";
    return svg`<g
      class="patch ${mark ?? ""}" role="button" aria-label=${label} tabindex=${patch === focused ? 0 : -1}
      @click=${() => toggle(patch)} @keydown=${onActivate(() => toggle(patch))}
    >
      <rect x=${x - stepX / 2} y=${y - stepY / 2} width=${stepX} height=${stepY} />
      <path class="shape" d=${outline(patch, grid, SIZE)} />
      ${mark ? svg`<path class="sign" d="M${x},${y}${sign}" />` : svg`<circle cx=${x} cy=${y} r="1" />`}
    </g>`;
  };

  return html`<svg
    class="picker" viewBox="0 0 ${SIZE.width} ${SIZE.height}" preserveAspectRatio="none"
    role="group" aria-label=${wording.steering.patches} @keydown=${move}
  >${Array.from({ length: grid * grid }, (_, patch) => cell(patch))}</svg>`;
}

export function markingView({ bench, local, set }: View): TemplateResult {
  const words = wording.steering;
  const { require = [], forbid = [] } = bench.request.settings;
  const marked = words.marked(require.length, forbid.length);
  const mode = (marking: "forbid" | "require") => html`
    <label>${radio("marking", local.marking === marking, () => set({ marking }))} ${words.modes[marking]}</label>
  `;
  const clear = () => chooseSettings(bench, { require: [], forbid: [] });
  return html`
    <div class="marking" role="radiogroup" aria-label=${words.click}>
      <span>${words.click}</span> ${mode("forbid")} ${mode("require")}
    </div>
    ${marked ? html`<p class="note">${marked}. ${button(words.clear, clear, "link")}</p>` : nothing}
  `;
}
