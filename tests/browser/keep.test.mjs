// The files that a result can be kept as.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import { downloadBy } from "./hosting.mjs";
import { ended, give, isEngineFile, startSite } from "./site.mjs";

const AWKWARD = '<img onerror="x()"> & \u0007=1+1';
let site, map;
before(async () => {
  site = await startSite();
  await site.visit(
    "?sample=dog&model=fixtures/timm-resnet/&device=cpu&workers=1&window=32&stride=32",
    async (page) => {
      const result = await ended(page);
      map = { ...result, target: { ...result.target, label: AWKWARD } };
    },
  );
  site.files.set("dog.keyhole.json", JSON.stringify(map));
});
after(() => site.stop());

async function keep(page, name) {
  const download = await downloadBy(page, name);
  return { name: download.suggestedFilename(), buffer: await readFile(await download.path()) };
}

const visit = (query, steps) =>
  site.visit(query, async (page) => {
    const result = await ended(page);
    await page.getByRole("button", { name: "Keep" }).click();
    await steps(page, result);
  });

/** Checks that the SVG parses and names no other file, and that the PNG is a drawing of it. */
async function checkFigures(page) {
  const svg = (await keep(page, "SVG")).buffer.toString();
  const png = (await keep(page, "PNG")).buffer;
  const found = await page.evaluate(
    async ([svg, png]) => {
      const { documentElement: root } = new DOMParser().parseFromString(svg, "image/svg+xml");
      const bitmap = await createImageBitmap(
        new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]),
      );
      const context = new OffscreenCanvas(64, 64).getContext("2d");
      context.drawImage(bitmap, 0, 0, 64, 64);
      return {
        faults: root.querySelectorAll("parsererror, img, script").length,
        text: root.textContent,
        links: [...root.querySelectorAll("[*|href]")].map(({ href }) => href.baseVal),
        scale: bitmap.width / root.width.baseVal.value,
        colours: new Set(new Uint32Array(context.getImageData(0, 0, 64, 64).data.buffer)).size,
      };
    },
    [svg, png.toString("base64")],
  );
  assert.deepEqual([found.faults, Math.round(found.scale)], [0, 2]);
  assert.ok(found.links.length > 0 && found.links.every((link) => /^(data:|#)/.test(link)));
  assert.ok(found.colours > 100);
  return found.text;
}

test("a heatmap's figures stand alone, need no wasm, and keep a label as text", () =>
  visit("?src=dog.keyhole.json", async (page) => {
    assert.match(await checkFigures(page), /<img onerror="x\(\)"> & \ufffd=1\+1/);
    assert.deepEqual(page.requests.filter(isEngineFile), []);
    await assertAccessible(page);
  }));

test("a heatmap's numbers come as .npy and CSV, without the model", () =>
  visit("?src=dog.keyhole.json", async (page) => {
    const { name, buffer } = await keep(page, "NumPy");
    const { width, height } = map.pictures;
    const start = 10 + buffer.readUInt16LE(8);
    assert.equal(name, "dog.occlusion.npy");
    assert.match(
      buffer.toString("latin1", 0, start),
      new RegExp(`NUMPY.*<f4.*\\(${height}, ${width},? ?\\)`, "s"),
    );
    assert.equal(buffer.length - start, 4 * width * height);
    assert.equal(buffer.readFloatLE(buffer.length - 4), Math.fround(map.heatmap.values.at(-1)));

    const rows = (await keep(page, "CSV")).buffer.toString().trim().split("\n");
    assert.equal(rows.length, 1 + map.heatmap.windows.length);
    assert.deepEqual(
      page.requests.filter((url) => url.includes("fixtures")),
      [],
    );
  }));

test("a graph comes as figures, DOT and CSV", () =>
  visit("?src=samples/lorikeet.sag.keyhole.json", async (page, { sag }) => {
    assert.match(await checkFigures(page), /lorikeet/);
    const dot = (await keep(page, "Graphviz")).buffer.toString();
    assert.equal(dot.match(/->/g).length, sag.edges.length);
    assert.ok((await keep(page, "CSV")).buffer.toString().split("\n").length > sag.nodes.length);
  }));

test("the saved explanation reopens when it is dropped on the page", () =>
  visit("?src=dog.keyhole.json", async (page) => {
    const saved = await keep(page, "Saved explanation");
    await page.goto(`${site.base}?sample=`);
    await give(page, "drop", saved);
    assert.deepEqual(await ended(page), map);
  }));
