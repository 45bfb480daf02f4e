// How many of the user's own predictions the model repeats here.

import { html, nothing, type TemplateResult } from "lit";
import { editModel } from "../element/actions.js";
import { ModelChecks } from "../element/model-checks.js";
import type { Description, Disagreement } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { button } from "./fields.js";
import { firstName } from "./format.js";
import type { View } from "./view.js";

const LISTED_DISAGREEMENTS = 8;
const words = wording.agreement;

export function agreementView({ bench, pickFiles }: View, model: Description): TemplateResult {
  const { agreement } = bench.part(ModelChecks);
  const outcome = agreement?.model === model ? agreement.outcome : undefined;
  const { suggestion, disagreements = [] } = outcome ?? {};
  const label = (index: number) => firstName(model.labels[index] ?? String(index));
  const row = ({ file, expected, found }: Disagreement) =>
    html`<tr><td>${file}</td><td>${label(expected)}</td><td>${label(found)}</td></tr>`;
  const adopt = () =>
    editModel(bench, { preprocessing: suggestion?.preprocessing, labels: model.labels });
  return html`
    <h3>${words.heading}</h3>
    <p class="note">${words.hint}</p>
    ${outcome ? html`<p class="statement" role="status">${outcome.summary} ${suggestion?.summary}</p>` : nothing}
    <div class="fields">
      ${suggestion ? button(words.adopt, adopt, "primary") : nothing}
      ${button(words.choose, () => pickFiles("predictions"))}
    </div>
    ${
      disagreements.length > 0
        ? html`<table>
            <tr><th>${words.file}</th><th>${words.expected}</th><th>${words.found}</th></tr>
            ${disagreements.slice(0, LISTED_DISAGREEMENTS).map(row)}
          </table>`
        : nothing
    }
  `;
}
