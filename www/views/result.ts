// An explanation. Its title, picture and numbers all come from the explanation itself.

import { html, nothing, type TemplateResult } from "lit";
import type { Explanation } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { firstName } from "./format.js";
import { heatmapView } from "./heatmap.js";
import { sagView } from "./sag.js";
import type { View } from "./view.js";

export function resultView(view: View): TemplateResult | typeof nothing {
  const { shown, activity } = view.bench;
  if (!shown?.result) return nothing;
  const { result } = shown;
  const isSuperseded = activity !== undefined && activity.stage !== "explaining";
  return html`
    <section class="result ${isSuperseded ? "superseded" : ""}" aria-busy=${activity !== undefined}>
      <h2>${title(result)}</h2>
      ${result.statements.map(({ message }) => html`<p class="statement">${message}</p>`)}
      ${result.heatmap ? heatmapView(result, result.heatmap) : nothing}
      ${result.sag ? sagView(view, result, result.sag) : nothing}
    </section>
  `;
}

function title({ method, target }: Explanation): string {
  if (method === "subspace") return wording.heatmap.subspace.title;
  return (method === "sag" ? wording.graph : wording.heatmap.occlusion).title(
    firstName(target.label),
  );
}
