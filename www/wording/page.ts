// The page as a whole: methods, progress, results and keeping them.

import type { Method, StatementKind } from "../wasm/keyhole.js";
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
};
