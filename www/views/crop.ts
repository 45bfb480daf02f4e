// The whole photo, with a frame round the part that the model sees. The core places the crop; the
// frame only runs ahead of it while it is being moved.

import { html, nothing, type TemplateResult } from "lit";
import { styleMap } from "lit/directives/style-map.js";
import type { Workbench } from "../element/workbench.js";
import type { Fit, Overview, Region } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { button } from "./fields.js";
import { arrows, onKeys } from "./keys.js";
import { clamp } from "./patches.js";
import { type Position, pointerIn } from "./pointer.js";
import type { View } from "./view.js";

/** An arrow key moves the crop by this share of its own size. */
const KEY_STEP = 0.1;
/** Presses that follow each other within this time are one move. */
const KEY_PAUSE_MS = 350;
const words = wording.crop;

class CropMove {
  /** Where the user has taken the frame. */
  #draft?: { overview: Overview; centre: Position; isSent?: boolean };
  /** From the pointer to the frame's middle, while it is held. */
  #grip?: Position;
  #pause?: ReturnType<typeof setTimeout>;
  readonly #bench: Workbench;

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  centreOn(overview: Overview): Position {
    const draft = this.#draft;
    const isPending = draft?.overview === overview && (!draft.isSent || this.#bench.activity);
    return isPending ? draft.centre : middle(overview.seen);
  }

  /** Beside the frame, it comes to the pointer. */
  grab(overview: Overview, pointer: Position): void {
    const [centre, { width, height }] = [this.centreOn(overview), overview.seen];
    const grip = { x: centre.x - pointer.x, y: centre.y - pointer.y };
    const isInside = Math.abs(grip.x) <= width / 2 && Math.abs(grip.y) <= height / 2;
    this.#grip = isInside ? grip : { x: 0, y: 0 };
    if (!isInside) this.drag(overview, pointer);
  }

  drag(overview: Overview, { x, y }: Position): void {
    if (this.#grip) this.#move(overview, x + this.#grip.x, y + this.#grip.y);
  }

  step(overview: Overview, arrow: Position): void {
    const [{ x, y }, { width, height }] = [this.centreOn(overview), overview.seen];
    this.#move(overview, x + arrow.x * width * KEY_STEP, y + arrow.y * height * KEY_STEP);
    this.#pause = setTimeout(() => this.drop(), KEY_PAUSE_MS);
  }

  drop(): void {
    const [draft, bench] = [this.#draft, this.#bench];
    this.#grip = undefined;
    // Another photo may have been asked for since.
    if (!draft || draft.isSent || bench.request.image !== bench.shown?.image) return;
    draft.isSent = true;
    const { x, y } = draft.centre;
    reframe(bench, bench.request.fit, [Number(x.toFixed(3)), Number(y.toFixed(3))]);
  }

  release(): void {
    clearTimeout(this.#pause);
    this.#draft = this.#grip = undefined;
    this.#bench.changed();
  }

  #move(overview: Overview, x: number, y: number): void {
    const within = (at: number, size: number) => clamp(at, size / 2, 1 - size / 2);
    const { width, height } = overview.seen;
    clearTimeout(this.#pause);
    this.#draft = { overview, centre: { x: within(x, width), y: within(y, height) } };
    this.#bench.changed();
  }
}

function middle({ left, top, width, height }: Region): Position {
  return { x: left + width / 2, y: top + height / 2 };
}

/** Marked patches lie on the old crop. */
function reframe(bench: Workbench, fit?: Fit, centre?: [number, number]): void {
  bench.ask({ fit, centre, settings: { ...bench.request.settings, require: [], forbid: [] } });
}

export function cropView({ bench }: View, overview: Overview): TemplateResult {
  const fit = bench.request.fit ?? bench.explainer?.model.preprocessing.fit ?? "crop";
  const isCropped = overview.seen.width < 1 || overview.seen.height < 1;
  const [other, label] =
    fit === "crop" ? (["squash", words.whole] as const) : (["crop", words.again] as const);
  const shape = styleMap({ "--shape": overview.width / overview.height });
  const photo = html`<img src=${overview.picture} alt=${words.photo} draggable="false" />`;
  return html`
    <div class="overview" style=${shape}>${photo}${isCropped ? frame(bench, overview) : nothing}</div>
    <div class="about">
      <p class="note">${isCropped ? words.hint : words.uncropped[fit]}</p>
      ${isCropped || fit !== "crop" ? button(label, () => reframe(bench, other), "link") : nothing}
      ${isCropped && bench.request.centre ? button(words.centre, () => reframe(bench, bench.request.fit), "link") : nothing}
    </div>
  `;
}

function frame(bench: Workbench, overview: Overview): TemplateResult {
  const move = bench.part(CropMove);
  const [{ x, y }, { width, height }] = [move.centreOn(overview), overview.seen];
  const [across, down] = [Math.round(100 * x), Math.round(100 * y)];
  const grab = (event: PointerEvent) => {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    move.grab(overview, pointerIn(event));
  };
  const press = onKeys(arrows((x, y) => move.step(overview, { x, y })));
  const place = { "--x": x, "--y": y, "--width": width, "--height": height };
  return html`<div
    class="mover" role="slider" tabindex="0" aria-label=${words.frame}
    aria-valuenow=${width <= height ? across : down} aria-valuetext=${words.position(across, down)}
    @pointerdown=${grab} @pointermove=${(event: PointerEvent) => move.drag(overview, pointerIn(event))}
    @pointerup=${() => move.drop()} @pointercancel=${() => move.release()} @keydown=${press}
  ><div class="seen" style=${styleMap(place)}></div></div>`;
}
