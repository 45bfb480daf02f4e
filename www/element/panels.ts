// The `panels` attribute: the names of those to show, or of those to leave out, each after a minus.

import { PANELS, type Panel } from "../views/view.js";

/** A panel that is drawn inside another brings that one with it. */
const INSIDE: Partial<Record<Panel, Panel>> = { graph: "result", "what-if": "photo" };

/** Nothing stands for all of them. */
export function readPanels(attribute: string | null): Panel[] | undefined {
  const words = attribute?.toLowerCase().match(/[^\s,]+/g);
  if (!words) return undefined;
  const unknown = words.filter((word) => !PANELS.some((it) => it === word || `-${it}` === word));
  if (unknown.length > 0) {
    console.warn(`Keyhole has no panel “${unknown.join(", ")}”. It has: ${PANELS.join(", ")}.`);
  }
  const named = PANELS.filter((panel) => words.includes(panel));
  const wanted = named.length > 0 ? named.flatMap((it) => [it, INSIDE[it] ?? it]) : PANELS;
  return PANELS.filter((panel) => wanted.includes(panel) && !words.includes(`-${panel}`));
}
