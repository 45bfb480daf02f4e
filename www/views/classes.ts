// The likeliest classes. Any of them can be explained.

import { html, nothing, type TemplateResult } from "lit";
import { styleMap } from "lit/directives/style-map.js";
import { hasEngine } from "../api/site-files.js";
import { chooseSettings } from "../element/actions.js";
import { takesClass } from "../element/request.js";
import type { Prediction } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { classSearch } from "./class-search.js";
import { radio } from "./fields.js";
import { firstName, percent } from "./format.js";
import type { View } from "./view.js";

export function classesView(view: View): TemplateResult | typeof nothing {
  const { bench } = view;
  if (!bench.shown) return nothing;
  const { top, result } = bench.shown;
  const { class: asked, method } = bench.request.settings;
  const target = result?.target;
  const isPending =
    bench.activity && typeof asked === "number" && bench.request.image === bench.shown.image;
  const chosen = isPending ? asked : (target ?? top[0])?.index;
  const listed =
    !target || top.some(({ index }) => index === target.index) ? top : [...top, target];

  const choose = (index: number) => chooseSettings(bench, { class: index });
  const row = ({ index, label, probability }: Prediction) => html`
    <label class="class" title=${label}>
      ${radio("class", index === chosen, () => choose(index))}
      <span class="name">${firstName(label)}</span>
      <span class="number">${percent(probability)}</span>
      <span class="bar" style=${styleMap({ "--share": probability })}></span>
    </label>
  `;
  const words = wording.classes;
  return html`<div class="classes">
    <fieldset ?disabled=${bench.request.image !== bench.shown.image}>
      <legend>${words.heading}</legend>
      ${listed.map(row)}
    </fieldset>
    ${hasEngine ? classSearch(view, "any-class", words.search, choose) : nothing}
    <p class="note">${takesClass(method) ? words.hint : words.ignored}</p>
  </div>`;
}
