// The attention graph.

import { patches } from "./counts.js";

export const graph = {
  graph: {
    title: (label: string) => `What is enough for “${label}”`,
    finding: (size: number, all: number, share: string) =>
      `Alone, ${size} of the ${all} patches ${size === 1 ? "gives" : "give"} ${share} of the whole photo’s confidence.`,
    found: (all: number, shown: number) => `The search found ${all} such sets, and shows ${shown}.`,
    searching: "Looking for a set of patches that is enough alone…",
    roots: "Sets that are enough alone",
    root: (size: number) => `${patches(size)}:`,
    absolute: (probability: string) => `p = ${probability}`,
    heading: "Taking one patch away at a time",
    reading:
      "Each step down hides one more patch. Its outline is stronger where the confidence falls further. Percentages are of the whole photo’s confidence, and p is the probability itself. Dots mark the kept patches, and the rest is shown in faint grey: click a picture to see exactly what the model saw.",
    figure: "Structured attention graph",
    node: (size: number, share: string, probability: string) =>
      `${patches(size)}: ${share} of the confidence, probability ${probability}`,
    more: "+ more",
    expand: (size: number) => `Show every child of this set of ${patches(size)}`,
    exact: "Exactly what the model saw",
    exactCaption: (size: number, label: string, probability: string, share: string) =>
      `With ${patches(size)} it gives “${label}” a probability of ${probability}, which is ${share} of what the whole photo gets.`,
    patchList: (list: number[]) => `Patches ${list.join(", ")}`,
    close: "Close",
  },

  steering: {
    further: "Search further",
    budget: "Budget",
    unit: "Unit of the budget",
    units: { passes: "passes", seconds: "seconds" },
    click: "Click a patch to",
    modes: { forbid: "forbid it", require: "require it" },
    patches: "Patches to require or forbid",
    patch: (row: number, column: number, mark?: "require" | "forbid") =>
      `Row ${row}, column ${column}${mark ? `: ${mark === "require" ? "required" : "forbidden"}` : ""}`,
    marked: (required: number, forbidden: number) =>
      [required && `${patches(required)} required`, forbidden && `${patches(forbidden)} forbidden`]
        .filter(Boolean)
        .join(", "),
    clear: "Clear",
  },
};
