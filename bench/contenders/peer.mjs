// A peer as the evaluator of Keyhole's own methods, so that it answers the very same masks.
//
// Its clock stops while its inputs are masked, augmented and uploaded. Keyhole's does not.

import { download, openCore, photo, runJob } from "./core.mjs";

export async function open(task) {
  const loaded = await openCore(task);
  loaded.model.free();
  const { core, description } = loaded;
  const { preprocessing } = description;
  const rgb = core.fitImage(await photo(task), preprocessing);
  const shape = [preprocessing.height, preprocessing.width, 3];

  const start = performance.now();
  const runtime = await (await import(`./${task.contender}.mjs`)).open(task, shape, download);
  const models = new Map([[1, await runtime.compile(1)]]);
  const loadMs = performance.now() - start;

  let freeMs = 0;
  // On a GPU the inputs stay there between runs, so that it does not idle and slow its clock.
  const kept = new Map();

  async function stage(probes) {
    const batches = [];
    for (let first = 0; first < probes.length; ) {
      const size = batchSize(task.variant.sizes, probes.length - first);
      if (!models.has(size)) models.set(size, await runtime.compile(size));
      const start = performance.now();
      const [model, real] = [models.get(size), probes.slice(first, first + size)];
      const images = new Float32Array(size * shape[0] * shape[1] * shape[2]);
      images.set(core.render(rgb, preprocessing, real));
      batches.push({ model, size, input: await model.stage(images) });
      freeMs += performance.now() - start;
      first += size;
    }
    return batches;
  }

  async function evaluate(probes, readout) {
    const key = probes.join();
    const batches = kept.get(key) ?? (await stage(probes));
    if (task.device === "gpu") kept.set(key, batches);

    // Every batch is queued before any is waited for.
    const reads = [];
    for (const { model, input } of batches) reads.push((await model.start(input, readout)).result);
    const results = await Promise.all(reads);
    if (task.device === "cpu") for (const { input } of batches) input.delete?.();

    const rows = new Float32Array((probes.length * results[0].length) / batches[0].size);
    let filled = 0;
    for (const result of results) {
      rows.set(result.subarray(0, rows.length - filled), filled);
      filled += result.length;
    }
    return rows;
  }

  let queue = Promise.resolve();
  const evaluator = {
    batchSize: task.device === "gpu" ? 244 : 16,
    evaluate(...call) {
      queue = queue.then(() => evaluate(...call));
      return queue;
    },
  };
  const clock = () => performance.now() - freeMs;
  return { loadMs, run: (settings) => runJob(loaded, evaluator, rgb, settings, clock) };
}

/** The largest size that the remaining probes mostly fill. Small batches are nearly free to pad. */
function batchSize(sizes, remaining) {
  return sizes.findLast((size) => size <= (size > 16 ? 1.35 : 8) * remaining);
}
