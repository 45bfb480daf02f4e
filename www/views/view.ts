import type { Purpose } from "../element/actions.js";
import type { Workbench } from "../element/workbench.js";

/** The parts that an embedder can show or leave out. */
export const PANELS = [
  "samples",
  "upload",
  "folder",
  "photo",
  "classes",
  "device",
  "methods",
  "settings",
  "model",
  "result",
  "graph",
  "what-if",
  "quiz",
  "metrics",
  "compare",
  "keep",
  "embed",
] as const;
export type Panel = (typeof PANELS)[number];

/** What only the views care about. */
export interface Local {
  dragging?: boolean;
  /** There is no room for two columns. */
  isNarrow?: boolean;
  /** The panels that may be seen. By default, all. */
  panels?: Panel[];
  /** The toolbar's panel that is unfolded. */
  panel?: Panel;
  /** The folds that are open, by name. */
  folds?: Record<string, boolean>;
}

/** Every view is a function of this. */
export interface View {
  bench: Workbench;
  local: Local;
  set(changes: Partial<Local>): void;
  shows(panel: Panel): boolean;
  pickFiles(purpose: Purpose): void;
}
