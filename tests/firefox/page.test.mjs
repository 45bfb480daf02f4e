// The page in Firefox, which has no WebGPU on Linux, and so takes the CPU.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchFirefox } from "../../scripts/browser.mjs";
import { root } from "../../scripts/shell.mjs";
import { press, SAVED, setAttributes } from "../browser/hosting.mjs";
import { SHARED } from "../browser/server.mjs";
import { assertClose, ended, samplePath, startSite } from "../browser/site.mjs";

const TINY = "sample=dog&model=fixtures/timm-resnet/&workers=1&window=32&stride=32";
let site;
before(async () => {
  site = await startSite({ headers: SHARED }, launchFirefox);
});
after(() => site.stop());

const probabilities = ({ top }) => top.map(({ probability }) => probability);

test("it opens on the sample, gets the same scores itself, and explains a chosen photo", () =>
  site.visit("?method=sag", async (page) => {
    const element = page.locator("keyhole-explainer");
    assert.deepEqual(await ended(page), JSON.parse(SAVED));
    await page.locator(".node").first().waitFor();

    await setAttributes(element, { method: "occlusion", window: "112", stride: "112" });
    const own = await ended(page);
    assertClose(probabilities(own), probabilities(JSON.parse(SAVED)), 1e-4, "probabilities");
    await page.getByText("Running on the CPU").waitFor();

    await page.locator("input[type=file]").first().setInputFiles(samplePath("dog"));
    await page.getByRole("heading", { name: "golden retriever" }).first().waitFor();
    assert.equal((await ended(page)).target.label, "golden retriever");
  }));

test("each kind of method runs, and each panel opens", () =>
  site.visit(`?${TINY}&views=4&grid=2&masks=16&steps=4`, async (page) => {
    for (const method of ["subspace", "sag", "rise", "gradcam", "integrated-gradients"]) {
      await setAttributes(page.locator("keyhole-explainer"), { method });
      const found = await ended(page);
      assert.deepEqual([found.method, found.complete], [method, true]);
    }
    for (const [drawer, text] of [
      ["Settings", "Hide with"],
      ["Model:", "Preprocessing"],
      ["Embed", "Put it in your own page"],
    ]) {
      await press(page, drawer);
      await page.getByText(text).first().waitFor();
    }
  }));

test("it works in a sandboxed frame", () => {
  site.files.set("frame.html", `<iframe sandbox="allow-scripts" src="./?${TINY}"></iframe>`);
  return site.visit("frame.html", async (page) => {
    assert.equal((await ended(page.frameLocator("iframe"))).complete, true);
  });
});

test("the offline file works from the disk", () => {
  const file = pathToFileURL(join(root, "dist/keyhole-offline.html"));
  return site.visit(`${file}?sample=dog&workers=1&window=112&stride=112`, async (page) => {
    assert.equal((await ended(page)).target.label, "golden retriever");
    assert.deepEqual(page.requests, []);
  });
});
