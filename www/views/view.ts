import type { Purpose } from "../element/actions.js";
import type { Workbench } from "../element/workbench.js";
import type { Explanation, SagNode } from "../wasm/keyhole.js";

/** What only the views care about. */
export interface Local {
  dragging?: boolean;
  /** The panel that is unfolded. */
  panel?: "settings" | "model";
  /** What a click on a patch does. */
  marking: "require" | "forbid";
  budgetUnit: "passes" | "seconds";
  /** The one patch that Tab stops at. */
  focusedPatch: number;
  /** The node whose exact input is open, with the result that it belongs to. */
  inspected?: { result: Explanation; node: SagNode };
}

/** Every view is a function of this. */
export interface View {
  bench: Workbench;
  local: Local;
  set(changes: Partial<Local>): void;
  pickFiles(purpose: Purpose): void;
}
