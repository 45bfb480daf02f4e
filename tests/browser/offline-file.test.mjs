// keyhole-offline.html, opened from the disk with the network off.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { buildOfflineFile } from "../../scripts/offline.mjs";
import { downloadBy, press, setAttributes } from "./hosting.mjs";
import { ended, fixture, give, samplePath, startSite } from "./site.mjs";

const folder = mkdtempSync(join(tmpdir(), "keyhole-"));
const [usual, withOwnModel] = ["usual.html", "own.html"].map((name) => join(folder, name));
let site;

before(async () => {
  site = await startSite();
  await site.visit("?sample=", async (page) => {
    const link = page.getByRole("link", { name: "offline use" });
    const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
    await download.saveAs(usual);
  });
  await buildOfflineFile(["--model", fixture("timm-resnet"), "--out", withOwnModel]);
});
after(async () => {
  await site.stop();
  rmSync(folder, { recursive: true });
});

const open = (file, query, test) =>
  site.visit(
    `${pathToFileURL(file)}${query}`,
    async (page) => {
      await test(page);
      assert.deepEqual(page.requests, []);
    },
    { offline: true },
  );

test("the site's download opens on a sample, and explains a dropped photo with the default model", () =>
  open(usual, "", async (page) => {
    assert.equal((await ended(page)).target.label, "lorikeet");
    const job = { method: "occlusion", window: "112", stride: "112", workers: "1" };
    await setAttributes(page.locator("keyhole-explainer"), job);
    await give(page, "drop", samplePath("dog"));
    assert.equal((await ended(page)).target.label, "golden retriever");
    const widths = await page.locator("img").evaluateAll((all) => all.map((it) => it.naturalWidth));
    assert.ok(widths.length > 12 && !widths.includes(0));

    await press(page, "Embed");
    assert.match(await page.getByLabel("HTML to paste").inputValue(), /example\.org/);
    assert.equal((await downloadBy(page, "Save a page")).suggestedFilename(), "explanations.html");
  }));

for (const [device, methods] of Object.entries({
  cpu: ["occlusion", "subspace", "sag", "rise", "gradcam", "integrated-gradients"],
  gpu: ["occlusion", "gradcam"],
})) {
  const small = "window=64&stride=64&views=4&grid=2&masks=16&steps=4&workers=1";
  test(`a build with another model opens with it, and runs it on the ${device}`, () =>
    open(withOwnModel, `?sample=dog&device=${device}&${small}`, async (page) => {
      for (const method of methods) {
        await setAttributes(page.locator("keyhole-explainer"), { method });
        const { model, complete, ...found } = await ended(page);
        assert.deepEqual([model.id, found.method, complete], ["timm-resnet", method, true]);
      }
      await page.getByText(`Running on the ${device.toUpperCase()}`).waitFor();
    }));
}

test("it may contact nothing, and says how to bring a model from the hub", () =>
  open(usual, "?sample=dog&model=timm/resnet18.a1_in1k", async (page) => {
    await ended(page, "error");
    assert.match(await page.getByRole("alert").innerText(), /never uses the network.*drop it here/);

    // With the network on again, it is the policy alone that stops this.
    await page.context().setOffline(false);
    site.received.length = 0;
    const tried = page.evaluate((url) => fetch(url, { mode: "no-cors" }), site.base);
    await assert.rejects(tried, /Failed to fetch/);
    assert.deepEqual(site.received, []);
  }));
