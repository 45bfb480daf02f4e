// The likeliest classes. Any of them can be explained.

import { html, nothing, type TemplateResult } from "lit";
import { styleMap } from "lit/directives/style-map.js";
import { chooseSettings } from "../element/actions.js";
import type { Prediction } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { radio } from "./fields.js";
import { firstName, percent } from "./format.js";
import type { View } from "./view.js";

export function classesView({ bench }: View): TemplateResult | typeof nothing {
  if (!bench.shown) return nothing;
  const { top, result } = bench.shown;
  const { class: asked, method } = bench.request.settings;
  const target = result?.target;
  const isPending =
    bench.activity && typeof asked === "number" && bench.request.image === bench.shown.image;
  const chosen = isPending ? asked : (target ?? top[0])?.index;
  const listed =
    !target || top.some(({ index }) => index === target.index) ? top : [...top, target];

  const row = ({ index, label, probability }: Prediction) => html`
    <label class="class" title=${label}>
      ${radio("class", index === chosen, () => chooseSettings(bench, { class: index }))}
      <span class="name">${firstName(label)}</span>
      <span class="number">${percent(probability)}</span>
      <span class="bar" style=${styleMap({ "--share": probability })}></span>
    </label>
  `;
  const words = wording.classes;
  return html`
    <fieldset class="classes" ?disabled=${bench.state === "loading"}>
      <legend>${words.heading}</legend>
      ${listed.map(row)}
      <p class="note">${method === "subspace" ? words.ignored : words.hint}</p>
    </fieldset>
  `;
}
