// What is going on: a question, a failure, progress with time left, or how the last job ended.

import { html, nothing, type TemplateResult } from "lit";
import { ifDefined } from "lit/directives/if-defined.js";
import type { Activity } from "../element/activity.js";
import type { Workbench } from "../element/workbench.js";
import { wording } from "../wording/index.js";
import { button } from "./fields.js";
import { megabytes } from "./format.js";

const words = wording.status;
/** Failures that may pass by themselves. */
const TRANSIENT = ["download", "checksum", "crash", "device", "declined"];

export function statusView(bench: Workbench): TemplateResult | typeof nothing {
  if (bench.permission.question) return nothing;
  return bench.activity ? progressView(bench, bench.activity) : endView(bench);
}

export function noticeView(bench: Workbench): TemplateResult | typeof nothing {
  const { question } = bench.permission;
  if (question) {
    return html`<div class="notice" role="alert">
      <p>${words.permission(question.host)}</p>
      ${button(words.allow, () => question.answer(true), "primary")}
      ${button(words.decline, () => question.answer(false))}
    </div>`;
  }
  if (!bench.failure) return nothing;
  const { error, message, request } = bench.failure;
  const settle = (architecture: string) =>
    button(architecture, () =>
      bench.ask({ ...request, model: { ...request.model, architecture } }, true),
    );
  return html`<div class="notice failure" role="alert">
    <p>${message}</p>
    ${error.choices.map(settle)}
    ${TRANSIENT.includes(error.kind) ? button(words.retry, () => bench.ask(request, true)) : nothing}
    ${button(words.dismiss, () => bench.dismiss(), "link")}
  </div>`;
}

function progressView(bench: Workbench, activity: Activity): TemplateResult {
  const [text, fraction] = describe(activity, bench.request.settings.method === "sag");
  return html`
    <span class="note">${text}</span>
    <progress aria-label=${words.progress} value=${ifDefined(fraction)}></progress>
    ${button(words.stop, () => bench.stop())}
  `;
}

function describe(activity: Activity, isSearch: boolean): [string, number?] {
  switch (activity.stage) {
    case "model": {
      if (!activity.download) return [words.preparing];
      const { file, receivedBytes, totalBytes } = activity.download;
      if (!totalBytes) return [words.downloading(file, megabytes(receivedBytes))];
      const text = words.downloading(file, megabytes(receivedBytes), megabytes(totalBytes));
      return [text, receivedBytes / totalBytes];
    }
    case "image":
      return [words.reading];
    case "starting":
      return [words.starting];
    case "checking":
      return [words.checking(activity.done)];
    case "explaining": {
      const { done, total, secondsLeft } = activity;
      const passes = isSearch ? words.searching(done) : words.running(done, total);
      return [
        secondsLeft ? `${passes}, ${words.timeLeft(secondsLeft)}` : passes,
        done / (total || 1),
      ];
    }
  }
}

function endView(bench: Workbench): TemplateResult | typeof nothing {
  const { shown, failure } = bench;
  if (!shown || (failure && !shown.result)) return nothing;
  const { result } = shown;
  if (result?.complete) {
    return html`<span class="note" role="status">${words.done(result.passes)}</span>`;
  }
  return html`
    <span class="note" role="status">${result ? words.stopped(result.passes) : words.stoppedEarly}</span>
    ${button(words.resume, () => bench.ask({}))}
  `;
}
