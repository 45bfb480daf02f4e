// The picture that the model sees. For a graph, its patches can be required or forbidden here.

import { html, nothing, type TemplateResult } from "lit";
import { wording } from "../wording/index.js";
import { markingView, patchPicker } from "./patch-picker.js";
import type { View } from "./view.js";

export function photoView(view: View): TemplateResult {
  const { shown, request } = view.bench;
  const words = wording.photo;
  if (!shown) {
    return html`<button type="button" class="invitation" @click=${() => view.pickFiles("image")}>
      ${words.invitation}
    </button>`;
  }
  const isGraph = request.settings.method === "sag";
  return html`
    <figure class="photo">
      <div class="frame">
        <img src=${shown.picture} alt=${words.seen} draggable="false" />
        ${isGraph ? patchPicker(view) : nothing}
      </div>
      <figcaption class="note">${words.seen}.<br />${shown.image.credit ?? shown.image.name}</figcaption>
      ${isGraph ? markingView(view) : nothing}
    </figure>
  `;
}
