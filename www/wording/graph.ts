// The roots, the graph, what-if and the quiz.

import { passes, patches } from "./counts.js";

const list = (items: (string | number)[], last = "and") =>
  items.join(", ").replace(/, (\w+)$/, ` ${last} $1`);
const numbered = (set: number[]) => `${set.length === 1 ? "patch" : "patches"} ${list(set)}`;
const isAre = (names: string[]) => `${list(names)} ${names.length === 1 ? "is" : "are"}`;

export const graph = {
  roots: {
    name: "Sets that are enough alone",
    finding: (size: number, all: number, share: string, others: number) =>
      `Alone, ${size} of the ${all} patches ${size === 1 ? "gives" : "give"} ${share} of the whole photo’s confidence.${["", " Another set is enough too."][others] ?? " Two other sets are enough too."}`,
    searching: "Looking for a set of patches that is enough alone…",
    size: patches,
    reading:
      "Such a set is a root: it keeps at least 90% of the confidence, with no patch to spare. The model saw none of the grey part, and p is its probability for the rest.",
    found: (all: number, shown: number) => `Of ${all} roots found, these ${shown} differ most.`,
    formula: "The roots as a rule",
    formulaReading: (target: string) =>
      `The model sees ${target} when it is shown all (∧) the patches of any one (∨) root.`,
    members: (set: number[]) => `(${numbered(set)})`,
  },

  graph: {
    absolute: (probability: string) => `p\u00a0=\u00a0${probability}`,
    heading: "Taking one patch away at a time",
    reading:
      "Each step down hides the patch outlined in red. The heavier the line, the more the model misses it. Pick a picture to try it on the photo.",
    keys: "Arrow keys move between pictures, and Enter tries one on the photo. + and − zoom, 0 fits, and Shift with an arrow pans.",
    figure: "Structured attention graph",
    zoom: "Zoom",
    zoomIn: "Zoom in",
    zoomOut: "Zoom out",
    fit: "Fit",
    node: (set: number[], share: string, probability: string, root?: string) =>
      `${root ? `Root ${root},` : "Only"} ${numbered(set)}: ${share}, p = ${probability}.`,
    expand: (n: number) => `Show ${n} more under this`,
    collapse: "Collapse what is under this",
    uncollapse: (n: number) => `Show the ${n} under this again`,
    exact: "Exactly what the model saw",
    peek: (size: number, share: string) => `${patches(size)}: ${share} of the confidence.`,
    before: (patch: number, share: string) => `With patch ${patch} as well it was ${share}.`,
    isRoot: "A root: enough alone, with no patch to spare.",
    asText: "The graph as text",
    numbering: (grid: number) =>
      `Patches are numbered from 0, row by row from the top left, ${grid} to a row.`,
    without: (patch: number, share: string) => `Without patch ${patch}: ${share}`,
    caption: (model: string, baseline: string) =>
      `${model}, with the rest hidden by ${baseline} and drawn here in grey. Dots mark the kept patches. Each step down drops the outlined one, and a heavier line is a larger fall. Percentages are of the whole image’s probability, p.`,
  },

  checks: {
    baselines: "Does the way of hiding matter?",
    unchecked: (baseline: string) =>
      `These roots were found by hiding with ${baseline}. They may not be enough when the rest is hidden another way.`,
    checkBaselines: "Check the other baselines",
    held: (holding: number, all: number) =>
      holding === all
        ? `No: ${all === 1 ? "the root is" : "every root is"} enough on all three baselines.`
        : holding === 0
          ? "Yes: no root is enough on all three baselines."
          : `Yes: only ${holding} of the ${all} roots ${holding === 1 ? "is" : "are"} enough on all three baselines.`,
    root: "Root",
    holds: "Enough",
    fails: "Not enough",
    minimality: "Could a part of a root do?",
    proved: (names: string[]) => `${isAre(names)} minimal: every smaller part was tried.`,
    unproved: (names: string[]) =>
      `No single patch can go from ${list(names, "or")}, but some smaller parts are untried.`,
    tooLarge: (names: string[]) => `${isAre(names)} too large to try them all.`,
    checkMinimality: (n: number) => `Try every part (${passes(n)})`,
    needsModel: "Finding out would need the model, which this file does not hold.",
  },

  flip: {
    title: "Change its mind",
    hint: "The smallest hiding that flips the answer",
    invitation: "How little must be hidden before the model names another class?",
    find: "Find the smallest hiding",
    finding: (size: number, now: string, chance: string, was: string, rest: string) =>
      `Hide ${size === 1 ? "this one patch" : `these ${size} patches`}, and the model says “${now}” (${chance}) instead of “${was}” (${rest}).`,
    smallest: "No fewer patches will do: all were tried.",
    irreducible: "None of them can be put back, though fewer patches elsewhere might do.",
    picture: (set: number[]) => `The photo without ${numbered(set)}`,
  },

  whatIf: {
    heading: "What if",
    tool: "Tool",
    tools: { patches: "Patches", brush: "Brush", steer: "Steer" },
    effect: "What happens to the chosen part",
    effects: { keep: "Keep only", hide: "Hide" },
    clear: "Clear",
    patches: "Patches of the photo",
    patch: (patch: number, row: number, column: number) =>
      `Patch ${patch}, row ${row}, column ${column}`,
    marks: { keep: "kept", hide: "hidden", require: "required", forbid: "forbidden" },
    hints: {
      patches: {
        keep: "Pick patches on the photo to show the model only those.",
        hide: "Pick patches on the photo to hide them from the model.",
      },
      brush: {
        keep: "Paint on the photo to show the model only that part.",
        hide: "Paint on the photo to hide that part from the model.",
      },
    },
    confidence: (target: string) => `Confidence in ${target}`,
    asking: "Asking the model…",
    answers: {
      keep: (size: number | undefined, share: string) =>
        `With only ${size ? patches(size) : "the painted part"}: ${share} of the whole photo’s confidence.`,
      hide: (size: number | undefined, share: string) =>
        `Without ${size ? patches(size) : "the painted part"}: ${share} of the whole photo’s confidence.`,
    },
    enough: "That is enough.",
    winner: (label: string, chance: string) => `The best guess is now “${label}” (${chance}).`,
    unanswered: "The model was not asked.",
    needsModel: "This question would need the model, and this file holds only saved answers.",
  },

  steering: {
    further: "Search further",
    budget: "Budget",
    unit: "Unit",
    units: { passes: "passes", seconds: "seconds" },
    click: "What a click on a patch does",
    modes: { forbid: "Forbid", require: "Require" },
    hint: "Pick a patch on the photo, and the search starts again under that rule.",
    marked: (required: number, forbidden: number) =>
      [
        required ? `${patches(required)} required.` : "",
        forbidden ? `${patches(forbidden)} forbidden.` : "",
      ].join(" "),
  },

  quiz: {
    title: "Quiz",
    hint: "Can you predict the model?",
    invitation:
      "You are shown two hidden versions of the photo, neither of them in the graph, and say which one the model scores higher: first without the explanation, then with it.",
    start: "Start the quiz",
    leave: "Leave the quiz",
    close: "Close",
    progress: {
      before: (n: number, all: number) => `Without the explanation: ${n} of ${all}`,
      after: (n: number, all: number) => `With the explanation: ${n} of ${all}`,
    },
    question: (target: string) => `Which one makes the model more confident of ${target}?`,
    option: (n: number, set: number[]) => `Version ${n}: only ${numbered(set)}`,
    unaided: "The explanation is put away for now. These questions come again with it.",
    lightUp: "Pick one to light up the pictures in the graph that share its patches.",
    sure: "How sure are you?",
    next: "Next",
    verdict: "The model’s answers",
    score: (before: number, after: number, all: number) =>
      `You got ${before} of ${all} right without the explanation, and ${after} with it.`,
    study:
      "In the study that introduced these graphs, people got 8.6 of 10 with a graph and about 5.4 with a heatmap. Tossing a coin gets 5.",
    columns: { versions: "The model’s confidence", before: "Without", after: "With" },
    version: (n: number, isHigher: boolean) => `Version ${n}${isHigher ? ", the higher" : ""}:`,
    right: "Right",
    wrong: "Wrong",
    wasSure: (sureness: string) => `${sureness} sure`,
    again: "More questions",
    download: "Download your answers",
    privacy: "Your answers stay on this device, and are gone when you close the quiz.",
  },
};
