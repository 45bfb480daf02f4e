// Keyhole's wasm in this thread, without workers. The peers use its methods too.

export async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

const MODEL_FILES = ["model.safetensors", "config.json"];

export function photo(task) {
  return download(`${task.site}/www/public/samples/lorikeet.jpg`);
}

export async function loadWasm(task) {
  const core = await import("../../www/wasm/keyhole.js");
  await core.default({ module_or_path: await download(`${task.site}/www/wasm/keyhole_bg.wasm`) });
  core.reportPanics();
  return core;
}

export async function openCore(task) {
  const core = await loadWasm(task);
  const files = new core.ModelFiles();
  for (const name of MODEL_FILES) files.add(name, await download(`${task.model}/${name}`));
  const model = core.Model.load("benchmark", files);
  return { core, model, description: model.description };
}

/**
 * Classifies an opened image and then explains it, as the page does. `ms` is the explanation's time
 * or, with no `settings`, the classification's; `totalMs` is both. `answer` has numbers to compare.
 */
export async function timeJob(session, settings, clock = () => performance.now()) {
  const start = clock();
  const top = await session.classify();
  const classified = clock();
  // A map of the likeliest class can be all zeros, which any two runtimes would agree on.
  const target = settings?.method === "occlusion" ? { class: top[1].index } : {};
  const explanation = settings && (await session.explain({ ...settings, ...target }));
  const end = clock();
  const answer = explanation
    ? answerOf(explanation)
    : Object.fromEntries(top.map((it) => [it.index, Math.log(it.probability)]));
  return { ms: end - (settings ? classified : start), totalMs: end - start, answer };
}

/** Times a job on a new session of the wasm, which remembers nothing. */
export function runJob({ core, description }, evaluator, rgb, settings, clock) {
  const session = new core.Session(evaluator, rgb, description);
  const steps = {
    classify: () => session.classify(5),
    explain: async (settings) => JSON.parse(await session.explain(settings)),
  };
  return timeJob(steps, settings, clock).finally(() => session.free());
}

/** A heatmap's values by cell, or a graph's probabilities by set of patches. */
function answerOf({ heatmap, sag, target }) {
  const nodes = sag?.nodes.map(({ patches, probability }) => [patches.join(), probability]) ?? [];
  // A map of single pixels is packed, and a thousand of those stand for it.
  const cells = typeof heatmap?.values === "string" ? sparse(heatmap.values) : heatmap?.values;
  return { ...cells, ...Object.fromEntries(nodes), target: target.probability };
}

function sparse(packed) {
  const values = new Float32Array(Uint8Array.from(atob(packed), (it) => it.charCodeAt(0)).buffer);
  return values.filter((_, at) => at % Math.ceil(values.length / 1000) === 0);
}
