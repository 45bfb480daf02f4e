// Where the model runs and why, and what had to be assumed about it.

import { html, nothing, type TemplateResult } from "lit";
import type { Workbench } from "../element/workbench.js";
import { wording } from "../wording/index.js";
import type { View } from "./view.js";

/** The model that the screen is about, or else the one that will be loaded. */
export function modelIdInUse({ explainer, shown, request }: Workbench): string | undefined {
  const asked = typeof request.model.model === "string" ? request.model.model : undefined;
  return shown?.modelId ?? explainer?.model.id ?? asked;
}

export function deviceView({ bench }: View): TemplateResult | typeof nothing {
  const words = wording.model;
  const { explainer, request } = bench;
  if (!explainer || explainer.model.id !== modelIdInUse(bench)) {
    return request.savedModel ? html`<p class="device note">${words.saved}</p>` : nothing;
  }
  const { kind, name, workers, reason } = explainer.device;
  return html`
    <div class="device note">
      <p>${kind === "gpu" ? words.gpu(name) : `${words.cpu(workers)} ${reason ?? words.cpuChosen}`}</p>
      ${explainer.model.notes.map((note) => html`<p class="assumed">${note}</p>`)}
    </div>
  `;
}
