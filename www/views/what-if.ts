// What if: the reader keeps or hides parts of the photo, and sees the model's confidence follow.

import { html, nothing, type TemplateResult } from "lit";
import { hasEngine } from "../api/site-files.js";
import type { Explanation } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { button, segmented } from "./fields.js";
import { firstName, percent, share } from "./format.js";
import { lazy } from "./lazy.js";
import { patchPicker } from "./patch-picker.js";
import { hiddenPicture, twoFacedPicture } from "./patch-pictures.js";
import { Quiz } from "./quiz-state.js";
import { targetName } from "./roots.js";
import type { View } from "./view.js";
import { type Answer, type Tool, WhatIf } from "./what-if-state.js";

const brushOverlay = lazy(async () => (await import("./brush.js")).brushOverlay);
const steeringOverlay = lazy(async () => (await import("./steering.js")).steeringOverlay);
const steeringControls = lazy(async () => (await import("./steering.js")).steeringControls);

/** During a quiz it would give the answers away. */
function isOffered({ bench, shows }: View): boolean {
  return shows("what-if") && !bench.part(Quiz).isAsking;
}

/** Lies over the photo, in its frame. */
export function whatIfOverlay(view: View): unknown {
  const whatIf = view.bench.part(WhatIf);
  const { tool, grid, selection, picked, effect } = whatIf;
  const pictures = view.bench.shown?.result?.pictures;
  if (!isOffered(view)) return nothing;
  if (tool === "steer") return steeringOverlay(view);
  if (!pictures) return nothing;

  // What little is kept would leave nothing to aim at, without the ghost of the rest.
  const picture =
    selection &&
    (effect === "keep"
      ? twoFacedPicture(pictures, selection.mask)
      : hiddenPicture(pictures, selection.mask, "baseline"));
  const markOf = (patch: number) => (picked.includes(patch) ? effect : undefined);
  const toggle = (patch: number) => whatIf.toggle(patch);
  const approach = () => whatIf.approach();
  return html`<div class="trial stack" @pointerover=${approach} @focusin=${approach}>
    ${picture ?? nothing}
    ${tool === "brush" ? brushOverlay(view, pictures) : patchPicker(view, { grid, markOf, toggle })}
  </div>`;
}

/** Goes under the photo. */
export function whatIfControls(view: View): TemplateResult | typeof nothing {
  const { bench } = view;
  if (!isOffered(view)) return nothing;
  const words = wording.whatIf;
  const whatIf = bench.part(WhatIf);
  whatIf.catchUp();
  const { steer, ...others } = words.tools;
  const canSteer = hasEngine && bench.request.settings.method === "sag";
  const tools = (canSteer ? words.tools : others) as Record<Tool, string>;
  const trial = () => html`
    <div class="tools">
      ${segmented(words.effect, words.effects, whatIf.effect, (effect) => whatIf.useEffect(effect))}
      ${whatIf.selection ? button(words.clear, () => whatIf.select([]), "link") : nothing}
    </div>
    ${meterView(whatIf, bench.shown?.result)}
  `;
  return html`<div class="what-if" role="group" aria-label=${words.heading}>
    <div class="tools">
      <strong>${words.heading}</strong>
      ${hasEngine ? segmented(words.tool, tools, whatIf.tool, (tool) => whatIf.useTool(tool)) : nothing}
    </div>
    ${whatIf.tool === "steer" ? steeringControls(view) : trial()}
  </div>`;
}

/** The bar is the probability itself, like those of the classes, with a tick for the whole photo. */
function meterView(whatIf: WhatIf, result: Explanation | undefined): TemplateResult {
  const words = wording.whatIf;
  const { selection, answer, effect, tool } = whatIf;
  const whole = result && wholeOf(result);
  const probability = selection ? answer?.probability : whole;
  const idle = selection ? words.asking : words.hints[tool === "brush" ? tool : "patches"][effect];
  return html`<div class="meter" role="status" aria-busy=${answer?.selection !== selection}>
    <span class="name">${result ? words.confidence(targetName(result)) : nothing}</span>
    <strong class="number">${probability === undefined ? "–" : percent(probability)}</strong>
    <span class="bar" style="--level: ${Number(probability ?? 0)}; --whole: ${Number(whole ?? 0)}"></span>
    <p class="note">${answer && result ? sentence(answer, result) : idle}</p>
  </div>`;
}

/** Under a contrast, scores are the target's share of the two classes. */
function wholeOf({ sag, target: { probability }, against }: Explanation): number {
  return sag?.whole ?? (against ? probability / (probability + against.probability) : probability);
}

function sentence({ selection, probability, winner }: Answer, result: Explanation): string {
  const words = wording.whatIf;
  if (probability === undefined) return hasEngine ? words.unanswered : words.needsModel;
  const { effect, painted, patches } = selection;
  const { sag, top } = result;
  const isEnough = sag && effect === "keep" && probability >= sag.threshold;
  const hasFlipped = winner && winner.index !== top[0]?.index;
  return [
    words.answers[effect](
      painted ? undefined : patches.length,
      share(probability / wholeOf(result)),
    ),
    isEnough ? words.enough : "",
    hasFlipped ? words.winner(firstName(winner.label), percent(winner.probability)) : "",
  ].join(" ");
}
