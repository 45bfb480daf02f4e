// The page as a whole: methods, progress, heatmaps and settings.

import type { Method, Operation, Settings, StatementKind, Unit } from "../wasm/keyhole.js";
import { count, passes } from "./counts.js";

export const page = {
  examples: {
    heading: "Three questions to start with",
    lorikeet: "How little of a lorikeet is enough?",
    car: "Why is this hardtop called a convertible?",
    chameleon: "What does the model notice in a chameleon?",
  },

  methods: {
    heading: "Method",
    more: { label: "More methods", name: "More", question: "Gradients and random masks" },
    each: {
      sag: {
        name: "Attention graph",
        question: "Which patches are enough?",
        how: "Nearly everything is hidden, in search of the few patches that convince the model alone.",
      },
      occlusion: {
        name: "Occlusion",
        question: "Where does hiding hurt?",
        how: "A square slides over the photo, hiding what is under it, and the model is asked again each time.",
      },
      subspace: {
        name: "Subspace",
        question: "Where do features change?",
        how: "A sliding square, judged by the model’s inner features across altered views of the photo (OSA-DAS). It takes no class.",
      },
      "feature-occlusion": {
        name: "Feature occlusion",
        question: "How far do features move?",
        how: "A sliding square, judged by how far the model’s inner features move. It takes no class.",
      },
      rise: {
        name: "RISE",
        question: "What helps, on average?",
        how: "Random masks each show about half of the photo. A pixel scores the mean confidence of those that show it.",
      },
      gradcam: {
        name: "Grad-CAM",
        question: "Which regions excite it?",
        how: "The model’s last feature maps, each weighted by how much it raises the class. It is quick, and coarse.",
      },
      "guided-gradcam": {
        name: "Guided Grad-CAM",
        question: "Which edges excite it?",
        how: "Grad-CAM, sharpened by guided backpropagation. Its detail follows the photo’s edges more than the class.",
      },
      "integrated-gradients": {
        name: "Integrated gradients",
        question: "What does each pixel add?",
        how: "The photo fades in from the baseline, and each pixel is credited with its part of the rise in the class’s score.",
      },
      igos: {
        name: "I-GOS",
        question: "What is best to hide?",
        how: "A small, smooth mask is optimised to take the class away.",
      },
      composition: {
        name: "Composition",
        question: "Where do methods agree?",
        how: "Several methods’ maps, each clipped at zero and scaled to the same total, are averaged. Choose them in the settings.",
      },
    } satisfies Record<Method, object>,
  },

  result: {
    subject: (label: string, rival?: string) =>
      `“${label}”${rival ? ` rather than “${rival}”` : ""}`,
    ofMap: (subject: string) => `What speaks for ${subject}`,
    ofGraph: (subject: string) => `What is enough for ${subject}`,
    ofFeatures: "What the model’s features depend on",
    answerOf: (model: string) => `${model} answers`,
    ratherThan: "Rather than",
    anyOther: "any other class",
  },

  /** Rust words these itself. An entry here replaces every statement of its kind. */
  statements: {} as Partial<Record<StatementKind, string | ((original: string) => string)>>,

  knowledge: {
    imageNet:
      "It can only pick among ImageNet’s 1,000 classes. None is “person”, so a portrait may come out as a wig or a bow tie.",
    classes: (n?: number) =>
      `It can only pick among its ${n ? count(n, "class", "classes") : "own classes"}, whatever the photo shows.`,
  },

  status: {
    preparing: "Getting the model ready…",
    reading: "Reading the photo…",
    downloading: (file: string, received: string, total?: string) =>
      `Downloading ${file}: ${received}${total ? ` of ${total}` : ""}`,
    starting: "Starting…",
    running: (done: number, total: number) => `${done.toLocaleString("en")} of ${passes(total)}`,
    searching: (done: number) => `Searching: ${passes(done)} so far`,
    checking: (done: number) => `Checking your predictions: ${passes(done)} so far`,
    timeLeft: (seconds: number) =>
      seconds < 90
        ? `about ${Math.ceil(seconds)} s left`
        : `about ${Math.round(seconds / 60)} min left`,
    progress: "Progress",
    done: (n: number) => `From ${passes(n)} through the model.`,
    stopped: (n: number) => `Stopped after ${passes(n)}: the result is partial.`,
    stoppedEarly: "Stopped before there was a result.",
    stop: "Stop",
    resume: "Continue",
    retry: "Try again",
    dismiss: "Dismiss",
    permission: (host: string) =>
      `This needs a download from ${host}. That site would learn your network address, but never your photos.`,
    allow: "Download",
    decline: "Not now",
  },

  heatmap: {
    units: {
      "probability-fall": {
        legend: "Fall in confidence when hidden",
        finding: (place: string, peak: string) =>
          `Hiding the reddest part, ${place}, takes away about ${peak} of the model’s confidence.`,
      },
      "log-odds": {
        legend: "Log-odds for the class against its rival",
        finding: (place: string, peak: string) =>
          `The part ${place} does most to favour the class over its rival, by ${peak} in log-odds.`,
      },
      "feature-distance": {
        legend: "How far the features move when hidden",
        finding: (place: string, peak: string) =>
          `Hiding the brightest part, ${place}, moves the features by ${peak} of their length.`,
      },
      "subspace-distance": {
        legend: "Change in the feature subspace when hidden",
        finding: (place: string, peak: string) =>
          `Hiding the brightest part, ${place}, changes the features by ${peak}, where 0 is unchanged and 1 is unrelated.`,
      },
      probability: {
        legend: "Mean confidence when shown",
        finding: (place: string, peak: string) =>
          `When the brightest part, ${place}, is among what is shown, the confidence averages ${peak}.`,
      },
      logit: {
        legend: "Each pixel’s part of the class’s score",
        finding: (place: string) =>
          `The pixels that add most to the class’s score gather ${place}.`,
      },
      hiding: {
        legend: "How much the mask hides",
        finding: (place: string, peak: string) =>
          `To take the class away, the mask hides most ${place}, where it covers ${peak}.`,
      },
      share: {
        legend: "Each pixel’s share of the whole map",
        finding: (place: string) => `The map is strongest ${place}.`,
      },
      arbitrary: {
        legend: "Strength, in this map’s own units",
        finding: (place: string) => `The evidence for the class is strongest ${place}.`,
      },
    } satisfies Record<Unit, object>,
    /** The picture in thirds, each from 0 to 2. */
    place: (row: number, column: number) => {
      const sides = [["top", "", "bottom"][row], ["left", "", "right"][column]].join(" ").trim();
      return sides ? `at the ${sides}` : "in the middle";
    },
    slight: (most: string) =>
      `No one spot matters much: even the strongest colour is a change of only ${most}. The attention graph can show what the model has to spare.`,
    nothingInFavour: "No one part of the photo speaks for this class.",
    unfinished: "The map so far.",
    signed: "Red speaks for the class, and blue against it.",
    unsigned: "The brighter, the more it matters.",
    picture: "The heatmap, over what the model sees",
    explore: "Heatmap. Arrow keys read its values",
    pointHint: "Point at the map, or tap it, to read a value.",
    at: (x: number, y: number) => `at pixel ${x}, ${y}`,
    noValue: "No value",
    square: (score: string) => `The outlined square alone scores ${score}.`,
    opacity: "Opacity",
    threshold: "Threshold",
    noThreshold: "none",
  },

  subspace: {
    heading: (isPointedAt: boolean) =>
      `Inside the ${isPointedAt ? "outlined" : "strongest"} square`,
    reading:
      "The features of these views, with the square hidden, span a subspace. The wider its angles to the whole photo’s subspace, the more the square mattered.",
    show: "Show the views",
    views: "Views",
    unchanged: "unchanged",
    angles: (degrees: string[]) => `Canonical angles: ${degrees.join(", ")}`,
    operations: {
      autocontrast: "autocontrast",
      equalise: "equalise",
      "shear-x": "shear x",
      "shear-y": "shear y",
      "translate-x": "shift x",
      "translate-y": "shift y",
      rotate: "rotate",
      brightness: "brightness",
      saturation: "saturation",
      contrast: "contrast",
      sharpness: "sharpness",
      posterise: "posterise",
      solarise: "solarise",
    } satisfies Record<Operation, string>,
  },

  metrics: {
    heading: "Test this map",
    hint: "Are its hottest pixels really the ones that count?",
    invitation:
      "Any map looks plausible. A good one ranks the pixels so that hiding the hottest soon loses the class, and showing only those soon brings it back.",
    measure: "Measure it",
    finding: (size: string, label: string) =>
      `It takes the hottest ${size} of the pixels to make the model as sure of “${label}” as the whole photo does.`,
    minimalSize: {
      name: "Minimal size",
      meaning: "The least that is enough. Lower is better.",
      picture: "What the model saw at the minimal size",
    },
    deletion: {
      name: "Deletion",
      meaning: "The area under the curve. Lower is better.",
      axis: "Pixels hidden, hottest first",
      chart: "The class’s probability as the hottest pixels are hidden",
    },
    insertion: {
      name: "Insertion",
      meaning: "The area under the curve. Higher is better.",
      axis: "Pixels shown, hottest first",
      chart: "The class’s probability as the hottest pixels are shown",
    },
    protocol: (steps: number, baseline: string) =>
      `Measured in ${count(steps, "step")}, hiding with ${baseline}. Compare only figures that were measured alike.`,
  },

  compare: {
    heading: "Compare",
    hint: "Methods, classes or models, side by side",
    axis: "What to compare",
    axes: { methods: "Methods", classes: "Classes", models: "Models" },
    about: {
      methods: (label: string) => `Tick the methods that should explain “${label}”.`,
      classes: (method: string) => `Tick the classes that ${method} should explain.`,
      models: (method: string, label: string) =>
        `Tick the models. Each is given these same pixels, and ${method} explains its “${label}”. Those with a size are downloaded from huggingface.co.`,
    },
    probability: (label: string, probability: string) => `${label}: ${probability}`,
    sharedScale: "One colour scale where the units agree",
    compose: "Add their composition",
    finding: (deletion: string, insertion: string) =>
      deletion === insertion
        ? `Here ${deletion} does best at both deletion and insertion.`
        : `Here ${deletion} does best at deletion, and ${insertion} at insertion.`,
    unlike:
      "Each map is measured by its own class and model, and one that starts out less sure has lower curves.",
    map: "Map",
    passes: "Passes",
    figure: "Maps side by side",
    keep: "Keep as",
  },

  keep: {
    heading: "Keep",
    figure: "A figure",
    numbers: "The numbers",
    whole: "All of it",
    formats: {
      png: "PNG",
      svg: "SVG",
      npy: "NumPy (.npy)",
      csv: "CSV",
      curves: "Curves (.csv)",
      dot: "Graphviz (.dot)",
    },
    saved: "Saved explanation",
    savedHint: "Drop it on this page to reopen it. It holds the picture.",
  },

  settings: {
    heading: "Settings",
    automatic: "auto",
    findRival: "Find a rival",
    reset: "Back to the defaults",
    names: {
      against: "Rather than the class",
      baseline: "Hide with",
      seed: "Seed",
      window: "Window (px)",
      stride: "Stride (px)",
      placement: "Place the windows",
      summed: "Sum, without averaging",
      norm: "Norm",
      views: "Views",
      dimension: "Most dimensions",
      angles: "Angles counted",
      augmentations: "Draw the views from",
      freshViews: "Fresh views for each window",
      thorough: "Thorough",
      masks: "Masks",
      cells: "Cells along a side",
      steps: "Steps",
      iterations: "Iterations",
      compose: "Compose",
      metrics: "Measure every map",
      metricSteps: "Steps of the curves",
      metricBaseline: "Measure by hiding with",
      search: "Search",
      grid: "Grid",
      beamWidth: "Beam width",
      guide: "Guide the search by",
      minimality: "Minimality check",
      checkBaselines: "Try the other baselines",
      flip: "Find what flips the answer",
    },
    fit: "Fit",
    device: "Device",
    baselines: { black: "black", mean: "mean colour", blur: "blur" },
    placements: { grid: "on a grid", gradient: "by the gradient" },
    norms: { l1: "sum (L1)", l2: "length (L2)", max: "largest" },
    searches: { auto: "auto", beam: "beam", combinatorial: "combinatorial" },
    minimalities: { children: "each patch", full: "every subset" },
    fits: { crop: "centre crop", squash: "squash", pad: "pad" },
    devices: { auto: "auto", gpu: "GPU", cpu: "CPU" },
  },

  cost: {
    /** How a count of passes is to be taken, where it is not exact. */
    hedges: { sag: "typically ", igos: "at most " } as Partial<Record<Method, string>>,
    of: (passCount: number, time?: string) => time ?? passes(passCount),
    time: (seconds: number) => {
      if (seconds < 1) return `${Math.max(seconds, 0.1).toFixed(1)} s`;
      return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
    },
    asSet: (passCount: number, time: string | undefined, hedge = "") =>
      `As it is set, this takes ${hedge}${passes(passCount)} through the model${time ? `: about ${time} on this device` : ""}.`,
    alternative: (value: string, cost: string) => `${value}: ${cost}`,
    range: (least: string, most: string) => `Others: ${least} to ${most}`,
    /** For settings whose cost depends on what the search finds. */
    unplanned: {
      grid: "A finer grid takes longer",
      minimality: "Every subset: doubles with each patch of a root",
      checkBaselines: "On: a few passes for each root",
    } as Partial<Record<keyof Settings, string>>,
    at: (value: number) => `At ${value}`,
    on: "On",
    off: "Off",
    none: "Same time either way",
  },
};
