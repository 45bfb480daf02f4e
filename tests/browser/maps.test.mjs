// Heatmaps, their metrics and what-if questions through the JavaScript API, on a small model.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertClose, startSite } from "./site.mjs";

const SIDE_PX = 160;
let site, page, tools;
before(async () => {
  site = await startSite();
  page = await site.open("blank.html");
  tools = await page.evaluateHandle(async () => {
    const keyhole = await import("./keyhole.js");
    const model = "fixtures/onnx-two-classes-160/model.onnx";
    const explainer = await keyhole.createExplainer({ model, device: "cpu", workers: 2 });
    const session = await explainer.open(await (await fetch("samples/dog.jpg")).blob());
    return { ...keyhole, size: explainer.model.preprocessing, session };
  });
});
after(() => site.stop());

const inPage = (script, argument) => tools.evaluate(script, argument);

for (const settings of [
  { method: "feature-occlusion", norm: "max", window: 70, stride: 45, summed: true },
  { method: "subspace", thorough: true, masks: 40, views: 2, dimension: 1, freshViews: true },
  { method: "rise", masks: 20, against: 1 },
  { method: "igos", baseline: "blur", cells: 9, iterations: 1, steps: 2 },
  { method: "gradcam" },
  { method: "composition", compose: ["rise", "occlusion"], masks: 8, window: 80, stride: 80 },
]) {
  test(`${settings.method} costs what was planned, and pixelsOf reads what Rust exports`, async () => {
    const { passes, planned, drawn, exported } = await inPage(async (it, settings) => {
      const map = await it.session.explain(settings);
      const npy = await it.exportFile(map, "npy");
      const known = (values) =>
        Array.from(values, (value) => (Number.isNaN(value) ? -9 : value / map.heatmap.scale));
      return {
        passes: map.passes,
        planned: await it.plannedPasses(settings, it.size),
        drawn: known(it.pixelsOf(map.heatmap)),
        exported: known(new Float32Array(npy.slice(128).buffer)),
      };
    }, settings);
    assert.ok(settings.method === "igos" ? passes <= planned : passes === planned, `${passes}`);
    assert.equal(exported.length, SIDE_PX ** 2);
    assertClose(drawn, exported, 1e-5, "the pixels");
  });
}

test("saved maps are composed and measured, and their curves exported", async () => {
  const { metrics, compose, csv } = await inPage(async ({ session, composeMaps, exportFile }) => {
    const map = (method) => session.explain({ method, window: 80, stride: 40 });
    const both = await composeMaps([await map("occlusion"), await map("feature-occlusion")]);
    const measured = await session.refine(both, { action: "measure", steps: 4, baseline: "blur" });
    const csv = new TextDecoder().decode(await exportFile(measured, "curves"));
    return { metrics: measured.metrics, compose: measured.settings.compose, csv };
  });
  assert.deepEqual(compose, ["occlusion", "feature-occlusion"]);
  assert.deepEqual([metrics.steps, metrics.baseline], [4, "blur"]);
  const rows = csv.trim().split("\n").slice(1);
  assert.deepEqual(
    rows.map((row) => Number(row.split(",").at(-1))),
    metrics.insertionCurve,
  );
});

test("painted pixels score as the window that they cover, and a view is that picture", async () => {
  const found = await inPage(async ({ session, windowViews }, sidePx) => {
    const options = { window: 80, stride: 80, views: 2, dimension: 1 };
    const { heatmap, target } = await session.explain(options);
    const kept = Uint8Array.from(
      { length: sidePx ** 2 },
      (_, i) => i % sidePx >= 80 || i >= 80 * sidePx,
    );
    const { probability } = await session.whatIf({ mask: { kept } });
    const [, view] = await windowViews(
      await session.explain({ ...options, method: "subspace" }),
      0,
    );
    const picture = await session.picture({ mask: { kept }, augmentation: view.augmentation });
    return {
      fall: 1 - probability / target.probability,
      score: heatmap.windows[0].score,
      view,
      picture,
    };
  }, SIDE_PX);
  assertClose([found.fall], [found.score], 1e-4, "the fall");
  assert.equal(found.picture, found.view.picture);
});

test("what cannot be done is refused with its kind", async () => {
  const kinds = await inPage(async ({ session, size, plannedPasses, exportFile }) => {
    const map = await session.explain({ window: 160 });
    const calls = [
      session.whatIf({ mask: { kept: new Uint8Array(5) } }),
      session.whatIf({ mask: { patches: [49] } }),
      exportFile(map, "dot"),
      plannedPasses({ method: "subspace", stride: 1 }, size),
    ];
    return (await Promise.allSettled(calls)).map(({ reason }) => reason?.kind);
  });
  assert.deepEqual(kinds, ["settings", "settings", "settings", "too-large"]);
  assert.deepEqual(page.faults, []);
});
