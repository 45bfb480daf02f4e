// What the element is busy with.

import type { DownloadProgress } from "../api/model-files.js";

export type Activity =
  | { stage: "model"; download?: DownloadProgress }
  | { stage: "image" }
  | { stage: "starting" }
  | { stage: "explaining"; done: number; total: number; secondsLeft?: number }
  | { stage: "checking"; done: number };

/** Turns one job's reports into activities. The pace counts from the first, which may be late. */
export function pacer(): (done: number, total: number) => Activity {
  let first: { done: number; atMs: number } | undefined;
  return (done, total) => {
    first ??= { done, atMs: performance.now() };
    const secondsPerPass = (performance.now() - first.atMs) / 1000 / (done - first.done);
    const isKnown = done > first.done && total > done;
    const secondsLeft = isKnown ? secondsPerPass * (total - done) : undefined;
    return { stage: "explaining", done, total, secondsLeft };
  };
}
