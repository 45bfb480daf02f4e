// The page in the Firefox that is installed, through WebDriver BiDi. On Linux it has no WebGPU.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import which from "which";
import { root } from "../../scripts/shell.mjs";
import { lorikeet } from "../browser/graphs.mjs";
import { SHARED, startServer } from "../browser/server.mjs";
import { assertClose, PATIENCE_MS, samplePath } from "../browser/site.mjs";

const TINY = "sample=dog&model=fixtures/timm-resnet/&workers=1&window=32&stride=32";
let server, browser;

before(async () => {
  const executablePath = ["firefox-esr", "firefox"]
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  assert.ok(executablePath, "These tests need Firefox: `sudo apt-get install firefox-esr`.");
  browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE_MS });
  server = await startServer({ headers: SHARED });
});
after(async () => {
  server?.stop();
  await browser?.close();
});

async function visit(path, test) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.setDefaultTimeout(PATIENCE_MS);
  try {
    await page.setViewport({ width: 1280, height: 900 });
    await page.goto(new URL(path, server.base).href);
    await test(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

/** Sets the element's attributes, and gives the explanation with which its job ends. */
async function explained(page, attributes = {}) {
  const element = await page.waitForSelector("keyhole-explainer[state]");
  const { state, explanation, alert } = await element.evaluate(async (element, attributes) => {
    for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
    await element.updateComplete;
    while (!["done", "error"].includes(element.state)) {
      await new Promise((resolve) => element.addEventListener("keyhole-state", resolve));
    }
    await element.updateComplete;
    const { state, explanation, shadowRoot } = element;
    return { state, explanation, alert: shadowRoot.querySelector("[role=alert]")?.textContent };
  }, attributes);
  assert.equal(state, "done", alert);
  return explanation;
}

/** Only with `visible` does Puppeteer look every frame. Otherwise it misses a shadow tree's changes. */
const find = (page, selector) =>
  page.waitForSelector(`keyhole-explainer >>> ${selector}`, { visible: true });
const click = async (page, selector) => (await find(page, selector)).click();
const probabilities = ({ top }) => top.map(({ probability }) => probability);

test("it opens on the sample, gets the same scores on the CPU, and explains a chosen photo", () =>
  visit("", async (page) => {
    assert.deepEqual(await explained(page), lorikeet());
    await find(page, ".node");
    await click(page, ".picker .patch[tabindex='0']");
    await find(page, "::-p-text(With only 1 patch)");

    const own = await explained(page, { method: "occlusion", window: "112", stride: "112" });
    assertClose(probabilities(own), probabilities(lorikeet()), 1e-4, "probabilities");
    await find(page, "::-p-text(Running on the CPU)");

    await (await page.$("keyhole-explainer >>> input[type=file]")).uploadFile(samplePath("dog"));
    await find(page, "h2::-p-text(golden retriever)");
    assert.equal((await explained(page)).target.label, "golden retriever");
    await page.waitForSelector("::-p-text(now works offline)");
  }));

test("each kind of method runs, and each panel opens", () =>
  visit(`?${TINY}&views=4&grid=2&masks=16&steps=4`, async (page) => {
    for (const method of ["subspace", "sag", "rise", "gradcam", "integrated-gradients"]) {
      const found = await explained(page, { method });
      assert.deepEqual([found.method, found.complete], [method, true]);
    }
    for (const drawer of ["Settings", "Model", "Keep", "Embed"]) {
      await click(page, `.disclosure::-p-text(${drawer})`);
      await find(page, ".toolbar ~ .panel");
    }
  }));

test("it works in a sandboxed frame", () => {
  server.files.set("frame.html", `<iframe sandbox="allow-scripts" src="./?${TINY}"></iframe>`);
  return visit("frame.html", async (page) => {
    const frame = await (await page.waitForSelector("iframe")).contentFrame();
    assert.equal((await explained(frame)).complete, true);
  });
});

test("the offline file works from the disk", () => {
  const file = pathToFileURL(join(root, "dist/keyhole-offline.html"));
  return visit(`${file}?sample=dog&workers=1&window=112&stride=112`, async (page) => {
    assert.equal((await explained(page)).target.label, "golden retriever");
  });
});
