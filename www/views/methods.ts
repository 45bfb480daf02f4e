// The choice of method, each put as the question that it answers.

import { html, type TemplateResult } from "lit";
import { chooseSettings } from "../element/actions.js";
import type { Method } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { radio } from "./fields.js";
import type { View } from "./view.js";

const METHODS = ["occlusion", "subspace", "sag"] as const satisfies Method[];
type Offered = (typeof METHODS)[number];

export function methodsView({ bench }: View): TemplateResult {
  const { method: chosen = "occlusion" } = bench.request.settings;
  const tab = (method: Offered) => html`
    <label>
      ${radio("method", method === chosen, () => chooseSettings(bench, { method }))}
      <strong>${wording.methods[method].name}</strong>
      <span class="note">${wording.methods[method].question}</span>
    </label>
  `;
  return html`
    <div class="methods" role="radiogroup" aria-label=${wording.methods.heading}>${METHODS.map(tab)}</div>
    <p class="how">${wording.methods[chosen as Offered]?.how}</p>
  `;
}
