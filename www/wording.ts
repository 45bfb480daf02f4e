// Every word that the front end says. Statements and errors from the core come with their own.

const count = (n: number, one: string, many = `${one}s`) =>
  `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const patches = (n: number) => count(n, "patch", "patches");
const passes = (n: number) => count(n, "pass", "passes");

export const wording = {
  photo: {
    samples: "Sample photos",
    sample: (name: string) => `Sample: ${name}`,
    choose: "Choose a photo…",
    hint: "or drop or paste one. It stays on this device.",
    invitation: "Pick a sample above, or drop a photo of your own here.",
    dropHere: "Drop a photo, a model or a saved explanation",
    file: "A photo, a model or a saved explanation",
    seen: "What the model sees",
    credit: (by: string, licence: string) => `Photo by ${by}, ${licence}`,
  },

  examples: {
    heading: "Three questions to start with",
    lorikeet: "How little of a lorikeet is enough?",
    car: "Why is this hardtop called a convertible?",
    chameleon: "What does the model notice in a chameleon?",
  },

  classes: {
    heading: "The model’s answer",
    hint: "Pick a class to explain it.",
    ignored: "The subspace map is the same for every class.",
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

  model: {
    button: (name: string) => `Model: ${name}`,
    heading: "Model",
    gpu: (name: string) =>
      `Running on the GPU, through WebGPU${name === "WebGPU" ? "" : ` (${name})`}.`,
    cpu: (workers: number) => `Running on the CPU, with ${count(workers, "worker")}.`,
    cpuChosen: "The CPU was asked for.",
    saved: "This is a saved explanation. The model is loaded only if you ask for something new.",
    catalogueHint: "All but the first are downloaded from huggingface.co, and kept for next time.",
    catalogue: "Pretrained models",
    source: "A hub id or URL",
    sourceExample: "timm/resnet18.a1_in1k",
    load: "Load",
    files: "Choose model files…",
    filesHint: "Or drop them on the page: .onnx, .safetensors or .pth, with any config and labels.",
    summary: (architecture: string, classes: number, size: string) =>
      `${architecture}, with ${count(classes, "class", "classes")} and ${size} of weights.`,
    features: (n: number, layer: string) =>
      `The subspace method reads the ${count(n, "feature")} that enter the layer “${layer}”.`,
  },

  preprocessing: {
    heading: "Preprocessing",
    hint: "If the answers differ from Python’s, look here first.",
    width: "Width (px)",
    height: "Height (px)",
    cropPct: "Crop fraction",
    interpolation: "Resize",
    interpolations: {
      nearest: "nearest",
      bilinear: "bilinear",
      bicubic: "bicubic",
      lanczos: "Lanczos",
    },
    order: "Channels",
    orders: { rgb: "RGB", bgr: "BGR", grey: "grey" },
    range: "Values",
    ranges: { unit: "0 to 1", byte: "0 to 255" },
    mean: "Mean",
    deviation: "Deviation",
    channel: (name: string, channel: number) => `${name}, channel ${channel}`,
    labels: "Labels, one per line",
    labelsFile: "Choose a labels file…",
    apply: "Apply",
  },

  agreement: {
    heading: "Check against your own predictions",
    hint: "Choose or drop a CSV of file names and predicted classes, together with those images.",
    choose: "Choose the CSV and images…",
    file: "File",
    expected: "Yours",
    found: "Here",
    adopt: "Use that preprocessing",
  },

  errors: {
    unreachable: (url: string) =>
      `${url} could not be reached. Check the connection. If that site does not let other pages read its files, download the file and drop it here.`,
    refused: (url: string, status: number) =>
      `${url} could not be downloaded: the server answered ${status}${status === 404 ? " (not found)" : ""}${status === 401 || status === 403 ? " (missing or private)" : ""}.`,
    interrupted: (url: string) =>
      `The download of ${url} broke off. Check the connection and try again.`,
    declined: (host: string) => `Nothing was downloaded from ${host}.`,
    badAddress: (text: string) => `“${text}” is not an address.`,
    noWasm: (cause: string) => `This browser cannot run WebAssembly with SIMD (${cause}).`,
    workers: (given: string, most: number) =>
      `There must be from 1 to ${most} workers, not ${given}.`,
    notAnImage: "The image must be a Blob, a File, or an explanation that this model made.",
    crash: (cause: string) =>
      `Keyhole stopped unexpectedly, perhaps for lack of memory (${cause}).`,
    closed: "This image, or its explainer, has been closed.",
    notSaved: "This is neither an image nor a saved explanation, or it is damaged.",
    newerSaved: "This explanation was saved by a newer Keyhole. Update Keyhole to open it.",
    needsImages: "Choose the CSV of predictions together with the images that it names.",
    inFile: (name: string, message: string) => `${name}: ${message}`,
  },
};
