// The default model on both devices: against PyTorch, timm and Captum, and against each other.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { bmp, pattern } from "./pictures.mjs";
import { assertClose, assertSameResult, startSite } from "./site.mjs";

const expected = JSON.parse(readFileSync(new URL("expected.json", import.meta.url), "utf8"));
const DEVICES = ["cpu", "gpu"];
let site, page;

before(async () => {
  site = await startSite();
  site.files.set("pattern.bmp", bmp(224, 224, pattern));
  page = await site.open("blank.html");
  await page.evaluate(async (devices) => {
    const { createExplainer } = await import("./keyhole.js");
    // A software adapter takes seconds for a pass, so whole methods are compared at a smaller size.
    const preprocessing = { width: 64, height: 64 };
    for (const device of devices) {
      window[device] = await createExplainer({ device });
      window[`small ${device}`] = await createExplainer({ device, preprocessing });
    }
  }, DEVICES);
});
after(() => site.stop());

function ask(explainer, call, image, options) {
  return page.evaluate(
    async ([explainer, call, image, options]) =>
      window[explainer][call](await (await fetch(image)).blob(), options),
    [explainer, call, image, options],
  );
}

const onBoth = async (options) => [
  await ask("small cpu", "explain", "samples/coffee.jpg", options),
  await ask("small gpu", "explain", "samples/coffee.jpg", options),
];

for (const device of DEVICES) {
  describe(`on the ${device}`, () => {
    test("it is the device in use", async () => {
      assert.equal(await page.evaluate((device) => window[device].device.kind, device), device);
    });

    test("all log-probabilities match PyTorch's for the same input", async (t) => {
      const all = await ask(device, "classify", "pattern.bmp", { fit: "squash", count: 1000 });
      const found = all.toSorted((a, b) => a.index - b.index).map((it) => Math.log(it.probability));
      t.diagnostic(`off by ${assertClose(found, expected.logProbabilities, 1e-3, "logits")}`);
    });

    test("an original JPEG gets timm's probabilities", async (t) => {
      for (const [name, { indices, probabilities }] of Object.entries(expected.samples)) {
        const top = await ask(device, "classify", `samples/${name}.jpg`, { count: 20 });
        const found = indices.map((index) => top.find((it) => it.index === index).probability);
        t.diagnostic(`${name} is off by ${assertClose(found, probabilities, 0.01, name)}`);
      }
    });

    test("the occlusion map is Captum's", async (t) => {
      const { window, stride, cells } = expected.occlusion;
      const { heatmap } = await ask(device, "explain", "pattern.bmp", {
        fit: "squash",
        window,
        stride,
      });
      t.diagnostic(`off by ${assertClose(heatmap.values, cells, 1e-3, "cells")}`);
    });
  });
}

for (const method of ["occlusion", "subspace"]) {
  test(`the devices agree on the ${method} map`, async (t) => {
    const [cpu, gpu] = await onBoth({
      method,
      window: 32,
      stride: 32,
      views: 2,
      baseline: "blur",
    });
    assert.ok(cpu.heatmap.scale > 1e-3);
    t.diagnostic(`off by ${assertClose(gpu.heatmap.values, cpu.heatmap.values, 1e-4, method)}`);
  });
}

for (const [method, settings] of [
  ["gradcam", {}],
  ["guided-gradcam", {}],
  ["integrated-gradients", { steps: 2 }],
]) {
  test(`the devices agree on the ${method} map`, async (t) => {
    const [cpu, gpu] = (await onBoth({ method, ...settings })).map(({ heatmap }) => heatmap);
    assert.ok(cpu.scale > 0 && !cpu.flat);
    t.diagnostic(
      `off by ${assertClose(gpu.values, cpu.values, 0.01 * cpu.scale, method) / cpu.scale}`,
    );
  });
}

test("a GPU that has rested gives the same answer", async () => {
  const classify = () => ask("small gpu", "classify", "samples/coffee.jpg", {});
  const before = await classify();
  await page.waitForTimeout(6000);
  assertSameResult(await classify(), before);
  assert.equal(await page.evaluate(() => window["small gpu"].device.kind), "gpu");
});

test("the devices agree on the graph", async (t) => {
  const [cpu, gpu] = await onBoth({ method: "sag", grid: 2 });
  const column = ({ sag }, key) => sag.nodes.map((node) => node[key]);
  assert.deepEqual(column(gpu, "patches"), column(cpu, "patches"));
  assert.deepEqual(gpu.sag.edges, cpu.sag.edges);
  const [found, wanted] = [column(gpu, "probability"), column(cpu, "probability")];
  t.diagnostic(`off by ${assertClose(found, wanted, 1e-4, "nodes")}`);
});
