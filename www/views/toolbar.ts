// One line for the job's status and for unfolding the settings or the model panel.

import { html, nothing, type TemplateResult } from "lit";
import { wording } from "../wording.js";
import { modelIdInUse } from "./device.js";
import { modelName } from "./format.js";
import { modelView } from "./model.js";
import { settingsView } from "./settings.js";
import { statusView } from "./status.js";
import type { Local, View } from "./view.js";

export function toolbarView(view: View): TemplateResult {
  const { bench, local, set } = view;
  const disclosure = (panel: Local["panel"], label: string) => html`
    <button
      type="button" class="disclosure" aria-expanded=${local.panel === panel}
      @click=${() => set({ panel: local.panel === panel ? undefined : panel })}
    >${label}</button>
  `;
  return html`
    <div class="toolbar">
      <div class="disclosures">
        ${disclosure("settings", wording.settings.heading)}
        ${disclosure("model", wording.model.button(modelName(modelIdInUse(bench))))}
      </div>
      <div class="status">${statusView(bench)}</div>
    </div>
    ${local.panel === "settings" ? settingsView(view) : nothing}
    ${local.panel === "model" ? modelView(view) : nothing}
  `;
}
