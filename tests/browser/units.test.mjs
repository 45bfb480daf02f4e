// The two pieces of the front end that are algorithms, on seeded cases and without a browser.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { runnerImport } from "vite";
import { root } from "../../scripts/shell.mjs";

const load = async (path) => (await runnerImport(join(root, "www", path))).module;
const { Pool } = await load("workers/pool.ts");
const { layOut } = await load("views/graph-layout.ts");

const range = (length) => Array.from({ length }, (_, i) => i);

/** Gives whole numbers below a limit, by the Park–Miller generator. */
function seeded(seed) {
  let state = 7919 * (seed + 1);
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}

/** A pool whose batches wait in `held` until a test finishes them. Probe `n` gives `n, −n`. */
function heldPool(workers, depth) {
  const [pool, held] = [new Pool(range(workers), depth), []];
  const work = (worker, batch) => new Promise((resolve) => held.push({ worker, batch, resolve }));
  const finish = (index = 0) => {
    const [{ batch, resolve }] = held.splice(index, 1);
    resolve(Float32Array.from(batch.flatMap((probe) => [probe, -probe])));
    return new Promise(setImmediate);
  };
  return { pool, held, finish, run: (probes, batchSize) => pool.run({ probes, batchSize, work }) };
}

test("the pool answers in order and within its limits, whichever worker finishes first", async () => {
  for (const random of range(200).map(seeded)) {
    const [workers, depth, batchSize] = [1 + random(5), 1 + random(3), 1 + random(9)];
    const { held, finish, run } = heldPool(workers, depth);
    const orders = range(1 + random(3)).map((order) =>
      range(random(40)).map((i) => 100 * order + i + 1),
    );
    const answers = orders.map((probes) => run(probes, batchSize));
    assert.equal(
      new Set(held.map(({ worker }) => worker)).size,
      Math.min(workers, orders.flat().length),
    );
    while (held.length > 0) {
      for (const { worker, batch } of held) {
        assert.ok(batch.length <= batchSize);
        assert.ok(held.filter((other) => other.worker === worker).length <= depth);
      }
      await finish(random(held.length));
    }
    for (const [i, probes] of orders.entries()) {
      assert.deepEqual(
        [...(await answers[i])],
        probes.flatMap((probe) => [probe, -probe]),
      );
    }
  }
});

test("a lone probe goes ahead of a long job, and a withdrawn job sends no more", async () => {
  const { pool, held, finish, run } = heldPool(1, 1);
  const long = range(100);
  const withdrawn = assert.rejects(run(long, 8), /withdrawn/);
  const click = run([500], 8);
  await finish();
  assert.deepEqual(held[0].batch, [500]);
  pool.withdraw(long);
  await finish();
  assert.deepEqual([[...(await click)], held], [[500, -500], []]);
  await withdrawn;
});

test("a laid-out graph has every node once, none overlapping, and each child one row down", () => {
  for (const random of range(200).map(seeded)) {
    const sets = range(1 + random(3)).map(() => range(8).filter(() => random(3) > 0));
    const edges = [];
    for (let step = random(60); step > 0; step--) {
      const from = random(sets.length);
      if (sets[from].length === 0) continue;
      const removed = sets[from][random(sets[from].length)];
      const child = sets[from].filter((patch) => patch !== removed);
      const known = sets.findIndex((set) => `${set}` === `${child}`);
      edges.push({ from, to: known < 0 ? sets.push(child) - 1 : known, removed });
    }
    const nodes = sets.map((patches) => ({ patches, probability: random(100) / 100 }));
    const families = layOut({ nodes, edges });

    const placed = families.flatMap((family) =>
      family.nodes.map(({ node }) => nodes.indexOf(node)),
    );
    assert.deepEqual(
      placed.toSorted((a, b) => a - b),
      range(nodes.length),
    );
    for (const family of families) {
      for (const one of family.nodes) {
        assert.ok(one.column >= 0 && one.column + 1 <= family.columns && one.row < family.rows);
        assert.ok(
          one.children.every((child) => family.nodes.includes(child) && child.row === one.row + 1),
        );
        const beside = family.nodes.filter((other) => other !== one && other.row === one.row);
        assert.ok(beside.every((other) => Math.abs(other.column - one.column) > 1 - 1e-9));
      }
    }
  }
});
