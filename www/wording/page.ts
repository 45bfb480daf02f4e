// The page as a whole: methods, progress, heatmaps and settings.

import { passes } from "./counts.js";

export const page = {
  examples: {
    heading: "Three questions to start with",
    lorikeet: "How little of a lorikeet is enough?",
    car: "Why is this hardtop called a convertible?",
    chameleon: "What does the model notice in a chameleon?",
  },

  methods: {
    heading: "Method",
    occlusion: {
      name: "Occlusion",
      question: "Where does hiding hurt?",
      how: "A square slides over the photo, hiding what is under it. Wherever the class becomes less likely, the model was relying on that spot.",
    },
    subspace: {
      name: "Subspace",
      question: "Where do the features change?",
      how: "The same sliding square, judged by the model’s inner features across several altered views of the photo (OSA-DAS). It takes no class.",
    },
    sag: {
      name: "Attention graph",
      question: "Which patches are enough?",
      how: "Nearly everything is hidden, in search of the few patches that convince the model alone. There is often more than one such set.",
    },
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
    occlusion: {
      title: (label: string) => `What “${label}” depends on`,
      finding: (fall: string) =>
        `Hiding the reddest part takes away about ${fall} of the model’s confidence.`,
      slight: (most: string) =>
        `No one spot matters much: even the strongest colour is a change of only ${most}. The attention graph can show what the model has to spare.`,
      noFall: "No hidden square lowers the model’s confidence.",
      legend: "Fall in confidence when hidden",
      reading: "Red: hiding it hurts the class. Blue: hiding it helps.",
    },
    subspace: {
      title: "What the model’s features depend on",
      finding: (score: string) =>
        `Hiding the brightest part moves the features by ${score}, where 0 is unchanged and 1 is unrelated.`,
      legend: "Change in the feature subspace when hidden",
      reading:
        "This map takes no class: it shows what the model notices, whatever it then decides.",
    },
    picture: "The heatmap, over what the model sees",
  },

  settings: {
    heading: "Settings",
    automatic: "auto",
    baseline: "Hide with",
    baselines: { black: "black", mean: "mean colour", blur: "blur" },
    fit: "Fit",
    fits: { crop: "centre crop", squash: "squash", pad: "pad" },
    window: "Window (px)",
    stride: "Stride (px)",
    views: "Views",
    seed: "Seed",
    grid: "Grid",
    search: "Search",
    searches: { auto: "auto", beam: "beam", combinatorial: "combinatorial" },
    device: "Device",
    devices: { auto: "auto", gpu: "GPU", cpu: "CPU" },
  },
};
