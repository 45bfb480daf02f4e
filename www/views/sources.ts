// Ways to bring a photo: the samples, and the user's own.

import { html, type TemplateResult } from "lit";
import { chooseImage } from "../element/actions.js";
import { sample, sampleNames, thumbnailUrl } from "../element/samples.js";
import { wording } from "../wording/index.js";
import { button } from "./fields.js";
import type { View } from "./view.js";

export function sourcesView({ bench, pickFiles }: View): TemplateResult {
  const words = wording.photo;
  const thumbnail = (name: string) => html`
    <button
      type="button"
      aria-pressed=${bench.request.image?.sample === name}
      title=${`${name}. ${sample(name).credit}`}
      @click=${() => chooseImage(bench, sample(name))}
    >
      <img src=${thumbnailUrl(name)} alt=${words.sample(name)} loading="lazy" decoding="async" draggable="false" />
    </button>
  `;
  return html`
    <div class="sources">
      <div class="samples" role="group" aria-label=${words.samples}>${sampleNames.map(thumbnail)}</div>
      <div class="own">
        ${button(words.choose, () => pickFiles("image"), "primary")}
        <span class="note">${words.hint}</span>
      </div>
    </div>
  `;
}
