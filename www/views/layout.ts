// Where each panel goes: the photo and its classes on one side, and what was found on the other.

import { html, nothing, type TemplateResult } from "lit";
import { classesView } from "./classes.js";
import { deviceView } from "./device.js";
import { examplesView } from "./examples.js";
import { hidesExplanation, lessonFolds, quizView } from "./lessons.js";
import { methodsView } from "./methods.js";
import { photoView } from "./photo.js";
import { resultView } from "./result.js";
import { sourcesView } from "./sources.js";
import { noticeView } from "./status.js";
import { toolbarView } from "./toolbar.js";
import type { Panel, View } from "./view.js";

export function layoutView(view: View): TemplateResult {
  const panel = (name: Panel, draw: (view: View) => unknown) =>
    view.shows(name) ? draw(view) : nothing;
  const explanation = () => html`
    ${panel("result", resultView)}
    <div class="folds">
      ${lessonFolds(view)}
    </div>
  `;
  return html`
    ${sourcesView(view)}
    ${noticeView(view.bench)}
    <div class="workspace">
      <div class="subject">
        ${panel("photo", photoView)}
        ${panel("classes", classesView)}
        ${panel("device", deviceView)}
      </div>
      <div class="findings">
        ${panel("methods", methodsView)}
        ${toolbarView(view)}
        ${panel("samples", examplesView)}
        ${panel("quiz", quizView)}
        ${hidesExplanation(view) ? nothing : explanation()}
      </div>
    </div>
  `;
}
