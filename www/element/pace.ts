// How long a pass takes here, as measured on the jobs so far.

import type { Explainer } from "../api/explainer.js";
import type { Method, Progress } from "../wasm/keyhole.js";
import type { Activity } from "./activity.js";
import type { Workbench } from "./workbench.js";

/** A job that is over sooner than this may only have repeated scores that were already known. */
export const TELLING_SECONDS = 0.25;

export class Pace {
  readonly #bench: Workbench;
  /** By device, which is a new object for each model, and after a GPU has failed. */
  readonly #known = new WeakMap<Explainer["device"], Partial<Record<Method | "any", number>>>();

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  secondsPerPass(method: Method): number | undefined {
    const { device } = this.#bench.explainer ?? {};
    const known = device && this.#known.get(device);
    return known?.[method] ?? known?.any;
  }

  record(method: Method, secondsPerPass: number): void {
    const { device } = this.#bench.explainer ?? {};
    if (!device) return;
    this.#known.set(device, {
      any: secondsPerPass,
      ...this.#known.get(device),
      [method]: secondsPerPass,
    });
  }

  /** Turns one job's reports into activities. The pace counts from the first, which may be late. */
  timer(): (progress: Progress) => Activity {
    let first: { done: number; atMs: number } | undefined;
    return ({ done, total, explanation }) => {
      first ??= { done, atMs: performance.now() };
      if (done <= first.done) return { stage: "explaining", done, total };
      const seconds = (performance.now() - first.atMs) / 1000;
      const secondsPerPass = seconds / (done - first.done);
      if (seconds > TELLING_SECONDS) this.record(explanation.method, secondsPerPass);
      return { stage: "explaining", done, total, secondsLeft: secondsPerPass * (total - done) };
    };
  }
}
