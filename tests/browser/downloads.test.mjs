// Downloads that break off, stored models that are damaged, and storage that is denied or full.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { defaultModel } from "../../scripts/weights.mjs";
import { startSite } from "./site.mjs";

const PINNED = `models/${defaultModel.id}/model.safetensors`;
const OWN_MODEL = "fixtures/timm-resnet/";
const OWN = `${OWN_MODEL}model.safetensors`;
const WASM = `assets/${readdirSync(join(root, "dist/assets")).find((it) => /^keyhole_bg.*wasm$/.test(it))}`;
let site;
const expected = {};

const breakOff = (response, body) =>
  response.write(body.subarray(0, body.length / 2), () => response.destroy());
const garble = (response, body) => response.end(Buffer.from(body).fill(1, body.length - 100));
const requestsFor = (path) => site.count(new RegExp(`^${path}$`));

function visit(test) {
  site.received.length = 0;
  return site.visit("blank.html", test);
}

/** The top classes of the dog, from an explainer of its own, or else the kind of the error. */
const classify = (page, model) =>
  page.evaluate(async (model) => {
    const { createExplainer } = await import("./keyhole.js");
    const explainer = await createExplainer({ model, device: "cpu", workers: 1 }).catch((it) => it);
    if (explainer.kind) return explainer.kind;
    const image = await (await fetch("samples/dog.jpg")).blob();
    return explainer.classify(image).finally(() => explainer.dispose());
  }, model);

/** Waits until the weights have been stored undamaged, and then overwrites their last bytes or not. */
const whenStored = (page, damage) =>
  page.evaluate(async (damage) => {
    const cache = await caches.open("keyhole-models");
    for (;;) {
      const key = (await cache.keys()).find(({ url }) => url.includes("safetensors"));
      const stored = key && (await cache.match(key));
      const bytes = stored && new Uint8Array(await stored.arrayBuffer());
      if (bytes?.slice(-100).some((byte) => byte !== 1)) {
        return damage && cache.put(key, new Response(bytes.fill(1, -100), stored));
      }
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }, damage);

before(async () => {
  site = await startSite();
  await visit(async (page) => {
    for (const model of ["", OWN_MODEL]) expected[model] = await classify(page, model);
  });
  assert.equal(expected[""][0].label, "golden retriever");
  assert.ok(expected[OWN_MODEL].length > 1);
});
after(() => site.stop());

test("weights and wasm that break off are fetched again", () =>
  visit(async (page) => {
    site.mishaps.set(OWN, [breakOff, breakOff]).set(WASM, [breakOff]);
    assert.deepEqual(await classify(page, OWN_MODEL), expected[OWN_MODEL]);
    assert.deepEqual([requestsFor(OWN), requestsFor(WASM)], [3, 2]);
  }));

test("a download that keeps breaking off is an error, and leaves nothing behind", () =>
  visit(async (page) => {
    site.mishaps.set(OWN, [breakOff, breakOff, breakOff]);
    assert.equal(await classify(page, OWN_MODEL), "download");
    assert.deepEqual(await classify(page, OWN_MODEL), expected[OWN_MODEL]);
  }));

test("pinned weights that arrive damaged are fetched again, but only once", () =>
  visit(async (page) => {
    site.mishaps.set(PINNED, [garble, garble, garble]);
    assert.equal(await classify(page, ""), "checksum");
    assert.deepEqual(await classify(page, ""), expected[""]);
    assert.equal(requestsFor(PINNED), 4);
  }));

for (const [name, model, path, requests] of [
  ["a pinned model", "", PINNED, 2],
  // The server is asked for its tag each time.
  ["a model with no checksum", OWN_MODEL, OWN, 3],
]) {
  test(`${name} that is damaged in storage is fetched and stored again`, () =>
    visit(async (page) => {
      await classify(page, model);
      await whenStored(page, true);
      assert.deepEqual(await classify(page, model), expected[model]);
      await whenStored(page, false);
      assert.deepEqual(await classify(page, model), expected[model]);
      assert.equal(requestsFor(path), requests);
    }));
}

test("denied storage changes nothing", () =>
  visit(async (page) => {
    await page.evaluate(() => {
      const get = () => {
        throw new DOMException("Denied", "SecurityError");
      };
      Object.defineProperty(window, "caches", { get });
    });
    for (const model of ["", OWN_MODEL])
      assert.deepEqual(await classify(page, model), expected[model]);
  }));

test("full storage changes nothing", () =>
  visit(async (page) => {
    const session = await page.context().newCDPSession(page);
    const { origin } = new URL(site.base);
    await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
    const put = page.evaluate(async () => (await caches.open("a")).put("b", new Response("c")));
    await assert.rejects(put, /quota/i);
    for (const model of ["", OWN_MODEL])
      assert.deepEqual(await classify(page, model), expected[model]);
  }));
