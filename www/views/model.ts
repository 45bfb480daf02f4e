// Which model runs where, and the panel for choosing another.

import { html, nothing, type TemplateResult } from "lit";
import type { Explainer } from "../api/explainer.js";
import { type CatalogueModel, catalogue } from "../api/model-files.js";
import { chooseModel } from "../element/actions.js";
import { wording } from "../wording.js";
import { agreementView } from "./agreement.js";
import { button } from "./fields.js";
import { megabytes, modelName } from "./format.js";
import { preprocessingView } from "./preprocessing.js";
import type { View } from "./view.js";

const words = wording.model;

export function modelLine({ bench, local, set }: View): TemplateResult {
  const { explainer, shown, request } = bench;
  const asked = typeof request.model.model === "string" ? request.model.model : undefined;
  const id = (request.savedModel && shown?.modelId) ?? explainer?.model.id ?? asked;
  const isLoaded = explainer && explainer.model.id === id;
  const toggle = () => set({ modelOpen: !local.modelOpen });
  return html`
    <div class="model-line">
      <button type="button" class="disclosure" aria-expanded=${Boolean(local.modelOpen)} @click=${toggle}>
        ${words.button(modelName(id))}
      </button>
      ${isLoaded ? html`<p class="note">${deviceSentence(explainer, request.model.device === "cpu")}</p>` : nothing}
      ${isLoaded ? explainer.model.notes.map((note) => html`<p class="note assumed">${note}</p>`) : nothing}
      ${request.savedModel && !isLoaded ? html`<p class="note">${words.saved}</p>` : nothing}
    </div>
  `;
}

function deviceSentence({ device }: Explainer, cpuChosen: boolean): string {
  if (device.kind === "gpu") return words.gpu(device.name);
  return `${words.cpu(device.workers)} ${device.reason ?? (cpuChosen ? words.cpuChosen : "")}`;
}

export function modelView(view: View): TemplateResult | typeof nothing {
  const { bench, local, set, pickFiles } = view;
  if (!local.modelOpen) return nothing;
  const { model } = bench.explainer ?? {};

  const entry = ({ id, title, licence, files }: CatalogueModel) => html`
    <button type="button" title="${id}, ${licence}" aria-pressed=${id === model?.id} @click=${() => chooseModel(bench, id)}>
      ${title} <span class="note number">${megabytes(files.reduce((sum, file) => sum + file.sizeBytes, 0))}</span>
    </button>
  `;
  const loadTyped = (event: Event) => {
    event.preventDefault();
    chooseModel(bench, String(new FormData(event.target as HTMLFormElement).get("source")));
  };

  return html`
    <section class="model" aria-labelledby="model-heading">
      <header>
        <h2 id="model-heading">${words.heading}</h2>
        ${button(wording.graph.close, () => set({ modelOpen: false }), "link")}
      </header>
      <p class="note">${words.catalogueHint}</p>
      <div class="catalogue" role="group" aria-label=${words.catalogue}>${catalogue.map(entry)}</div>
      <form class="fields" @submit=${loadTyped}>
        <label class="field wide">
          <span>${words.source}</span>
          <input name="source" required placeholder=${words.sourceExample} spellcheck="false" autocapitalize="off" />
        </label>
        <button>${words.load}</button>
        ${button(words.files, () => pickFiles("model"))}
      </form>
      <p class="note">${words.filesHint}</p>
      ${
        model
          ? html`
            <h3>${modelName(model.id)}</h3>
            <p class="note">
              ${words.summary(model.architecture, model.labels.length, megabytes(model.weightBytes))}
              ${words.features(model.featureCount, model.featureLayer)}
            </p>
            ${preprocessingView(view, model)} ${agreementView(view, model)}`
          : nothing
      }
    </section>
  `;
}
