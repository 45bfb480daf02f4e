// The built site in a browser. It is served under a sub-path with no special headers, as a plain
// static host would serve it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { launchBrowser } from "../../scripts/browser.mjs";
import { root } from "../../scripts/shell.mjs";
import { startServer } from "./server.mjs";

/** Only a hang should reach this. */
export const PATIENCE_MS = 180_000;

export const fixture = (path) => join(root, "tests/fixtures/models", path);
export const samplePath = (name) => join(root, `www/public/samples/${name}.jpg`);

export const isEngineFile = (url) => /\.wasm$|\/(models|fixtures)\//.test(url);

/** `hosting` is as for `startServer`, and `flags` are the browser's. */
export async function startSite(hosting, flags) {
  const server = await startServer(hosting);
  const { base } = server;
  const browser = await launchBrowser(flags);

  return {
    ...server,
    browser,

    /** A new visitor's page. `page.requests` lists what it fetched, and `page.faults` what it threw. */
    async open(path = "", options = {}) {
      // The web app's worker would copy the whole site for every visitor.
      const usual = { viewport: { width: 1280, height: 900 }, serviceWorkers: "block" };
      const page = await browser.newPage({ ...usual, ...options });
      page.setDefaultTimeout(PATIENCE_MS);
      Object.assign(page, { requests: [], faults: [] });
      page.on("pageerror", (error) => page.faults.push(error.message));
      page.on("request", (request) => {
        if (request.url().startsWith("http")) page.requests.push(request.url());
      });
      // Nothing that a test does may leave this machine's test servers.
      await page.route(
        (url) => url.protocol.startsWith("http") && url.hostname !== "127.0.0.1",
        (route) => route.abort(),
      );
      await page.goto(new URL(path, base).href);
      return page;
    },

    /** Runs a test on a new page, which must throw nothing of its own. */
    async visit(path, test, options) {
      const page = await this.open(path, options);
      try {
        await test(page);
        assert.deepEqual(page.faults, []);
      } finally {
        await page.close();
      }
    },

    async stop() {
      await browser.close();
      server.stop();
    },
  };
}

/** Waits for the element's job to end, and checks how it ended. */
export async function ended(page, expected = "done") {
  const element = page.locator("keyhole-explainer:is([state=done], [state=error])");
  const state = await element.getAttribute("state");
  assert.equal(state, expected, (await page.getByRole("alert").allInnerTexts()).join());
  return element.evaluate((element) => element.explanation);
}

/** Drops or pastes files on the element. Each is a path, or a `{ name, buffer }`. */
export async function give(page, how, ...files) {
  const contents = await Promise.all(
    files.map(async (file) => ({
      name: file.name ?? file.split(/[\\/]/).pop(),
      base64: Buffer.from(file.buffer ?? (await readFile(file))).toString("base64"),
    })),
  );
  await page.locator("keyhole-explainer").evaluate(
    (element, [how, contents]) => {
      const data = new DataTransfer();
      for (const { name, base64 } of contents) {
        data.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
      }
      const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      element.dispatchEvent(new (how === "drop" ? DragEvent : ClipboardEvent)(how, init));
    },
    [how, contents],
  );
}

/** The share of the heatmap's pixels that are not grey. */
export function colouredShare(page) {
  return page.locator(".heatmap canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const coloured = data.filter(
      (red, i) => i % 4 === 0 && Math.abs(red - data[i + 1]) + Math.abs(red - data[i + 2]) > 2,
    );
    return coloured.length / (data.length / 4);
  });
}

export function assertClose(found, expected, tolerance, what) {
  assert.equal(found.length, expected.length, what);
  assert.ok(found.length > 0, what);
  const gap = Math.max(...found.map((value, i) => Math.abs(value - expected[i])));
  assert.ok(gap <= tolerance, `${what}: off by ${gap}, and ${tolerance} is allowed`);
  return gap;
}

/** Two runs of one job. Their batches may be cut differently, which can move a score by 1e-4. */
export function assertSameResult(found, expected, path = "result") {
  const unpack = (text) => [
    ...new Float32Array(new Uint8Array(Buffer.from(text, "base64")).buffer),
  ];
  if (path.endsWith(".values") && typeof expected === "string") {
    assertClose(unpack(found), unpack(expected), 1e-4, path);
  } else if (typeof expected === "number") {
    assertClose([found], [expected], 1e-4, path);
  } else if (expected instanceof Object) {
    assert.deepEqual(Object.keys(found), Object.keys(expected), path);
    for (const key of Object.keys(expected))
      assertSameResult(found[key], expected[key], `${path}.${key}`);
  } else {
    assert.equal(found, expected, path);
  }
}
