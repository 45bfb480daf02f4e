// Code that a first visit does not need is fetched when it is first drawn.

import { nothing } from "lit";
import { KeyholeError } from "../api/errors.js";
import { wording } from "../wording/index.js";
import type { View } from "./view.js";

type Draw<Rest extends unknown[]> = (view: View, ...rest: Rest) => unknown;

/** A view that draws nothing until `load` has given the real one. */
export function lazy<Rest extends unknown[]>(load: () => Promise<Draw<Rest>>): Draw<Rest> {
  let draw: Draw<Rest> | undefined;
  const waiting = new WeakSet<View["bench"]>();
  return (view, ...rest) => {
    if (draw) return draw(view, ...rest);
    const { bench } = view;
    if (waiting.has(bench)) return nothing;
    waiting.add(bench);
    load().then(
      (loaded) => {
        draw = loaded;
        bench.changed();
      },
      () => bench.complain(new KeyholeError("browser", wording.errors.partMissing)),
    );
    return nothing;
  };
}
