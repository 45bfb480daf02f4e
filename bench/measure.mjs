// Times one contender on one model. It runs in a page or a process of its own, so that its first
// job is really cold and no other runtime's memory is in the way.

import { loadWasm } from "./contenders/core.mjs";
import { JOBS } from "./suite.mjs";

/** A job is repeated until it has had this long, or this many runs. */
const PATIENCE_MS = 1500;
const MAX_RUNS = 15;

/**
 * `task` has `contender`, `variant`, `device`, `workers`, `jobs`, `profile`, and the URLs `site`
 * and `model`. A contender's `run(settings)` gives what `timeJob` does. With no contender, this only
 * says which device Keyhole takes.
 */
export async function measure(task) {
  if (!task.contender) return (await (await loadWasm(task)).Device.open(task.device)).info;
  const file = task.contender === "keyhole" ? "keyhole" : "peer";
  const { open } = await import(`./contenders/${file}.mjs`);
  const contender = await open(task);

  // A GPU compiles shaders as it meets new sizes, so there the first runs never count as warm.
  const least = task.device === "gpu" ? 3 : 1;
  const results = {};
  for (const job of task.jobs) {
    const runs = [];
    const spent = () => runs.slice(least - 1).reduce((sum, { ms }) => sum + ms, 0);
    while (runs.length < least || (runs.length < MAX_RUNS && spent() < PATIENCE_MS)) {
      runs.push(await contender.run(JOBS[job]));
    }
    const warm = runs.slice(Math.min(least, runs.length - 1)).map(({ ms }) => ms);
    results[job] = {
      ms: warm.sort((a, b) => a - b)[warm.length >> 1],
      firstMs: runs[0].totalMs,
      answer: runs.at(-1).answer,
      profile: task.profile ? await contender.profile?.(JOBS[job]) : undefined,
    };
  }
  return { loadMs: contender.loadMs, results };
}
