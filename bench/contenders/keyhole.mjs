// Keyhole: in a page through its public API and workers, and in Node in one thread.

import { openCore, photo, runJob, timeJob } from "./core.mjs";

export async function open(task) {
  const jpeg = await photo(task);
  const start = performance.now();
  const { run, profile } = await ("document" in globalThis ? openApi : openEngine)(task, jpeg);
  return { loadMs: performance.now() - start, run, profile };
}

async function openApi(task, jpeg) {
  const { createExplainer } = await import("../../dist/keyhole.js");
  const model = `${task.model}/`;
  const explainer = await createExplainer({ model, device: task.device, workers: task.workers });
  return {
    async run(settings) {
      const session = await explainer.open(new Blob([jpeg]));
      return timeJob(session, settings).finally(() => session.close());
    },
    // The API has no profile, so that comes from a second engine in this thread.
    profile: async (settings) => (await openEngine(task, jpeg)).profile(settings),
  };
}

async function openEngine(task, jpeg) {
  const loaded = await openCore(task);
  const { core, model, description } = loaded;
  const engine = new core.Engine(model, await core.Device.open(task.device));
  const rgb = core.fitImage(jpeg, description.preprocessing);

  function run(settings, evaluatorOf = (subject) => subject) {
    const subject = engine.subject(rgb, description.preprocessing);
    return runJob(loaded, evaluatorOf(subject), rgb, settings).finally(() => subject.free());
  }

  async function profile(settings) {
    const [costs, answers] = [[], new Map()];
    let queue = Promise.resolve();
    // A GPU's batch size grows, so it is fixed after a first run, for the replay to ask the same.
    let batchSize;
    const profiler = (subject) => ({
      batchSize,
      evaluate(...call) {
        queue = queue.then(async () => {
          costs.push(await subject.profile(...call));
          const rows = await subject.evaluate(...call);
          answers.set(call.join(), rows);
          return rows;
        });
        return queue;
      },
    });
    await run(settings);
    await run(undefined, (subject) => {
      ({ batchSize } = subject);
      return subject;
    });
    await run(settings, profiler);
    // With the answers at hand, all the time that is left is the method's own.
    const replay = () => ({
      batchSize,
      evaluate: (...call) => answers.get(call.join()),
    });
    const { ms } = await run(settings, replay);
    const method = { name: "method", kind: "outside the passes", ms, activationBytes: 0 };
    // An explanation's time leaves out the classification before it.
    return [...costs.slice(settings ? 1 : 0).flat(), method];
  }

  return { run, profile };
}
