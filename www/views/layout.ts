// Where each panel goes. With room, the photo and its classes stand beside what was found. Without,
// the photo follows it, so that a phone's first screen has the result on it.

import { html, nothing, type TemplateResult } from "lit";
import { answerView } from "./answer.js";
import { classesView } from "./classes.js";
import { cropSlot } from "./crop-slot.js";
import { deviceView, isNews, knowledgeView } from "./device.js";
import { examplesView } from "./examples.js";
import { hidesExplanation, lessonFolds, quizView } from "./lessons.js";
import { methodsView } from "./methods.js";
import { photoView } from "./photo.js";
import { compareFold, metricsFold, resultView } from "./result.js";
import { structureView } from "./sag.js";
import { sourcesView } from "./sources.js";
import { noticeView } from "./status.js";
import { toolbarView } from "./toolbar.js";
import type { Panel, View } from "./view.js";

export function layoutView(view: View): TemplateResult {
  const panel = (name: Panel, draw: (view: View) => unknown) =>
    view.shows(name) ? draw(view) : nothing;
  const ifExplained = (draw: () => unknown) => (hidesExplanation(view) ? nothing : draw());
  const { isNarrow } = view.local;
  const photo = panel("photo", photoView);
  const crop = panel("photo", cropSlot);
  const device = panel("device", deviceView);
  const subject = html`<div class="subject">
    ${isNarrow ? nothing : photo}
    ${panel("classes", classesView)}
    ${panel("classes", knowledgeView)}
    ${isNarrow ? nothing : crop}
  </div>`;
  const folds = () => html`<div class="folds">
    ${panel("metrics", metricsFold)}
    ${lessonFolds(view)}
    ${panel("compare", compareFold)}
  </div>`;
  return html`
    ${sourcesView(view)}
    ${noticeView(view.bench)}
    <div class="workspace ${isNarrow ? "narrow" : ""}">
      ${isNarrow ? nothing : subject}
      <div class="findings">
        ${isNarrow ? panel("classes", answerView) : nothing}
        ${panel("methods", methodsView)}
        ${toolbarView(view)}
        ${isNews(view) ? device : nothing}
        ${panel("samples", examplesView)}
        ${quizView(view)}
        ${ifExplained(() => panel("result", resultView))}
        ${isNarrow ? [photo, crop] : nothing}
        ${ifExplained(() => panel("graph", structureView))}
        ${isNarrow ? subject : nothing}
        ${ifExplained(folds)}
        ${isNews(view) ? nothing : device}
      </div>
    </div>
  `;
}
