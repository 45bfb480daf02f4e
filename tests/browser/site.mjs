// The built site in a browser. It is served under a sub-path with no special headers, as a plain
// static host would serve it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { launchBrowser } from "../../scripts/browser.mjs";
import { root, sha256 } from "../../scripts/shell.mjs";

const BASE = "/some/where/";
const FOLDERS = { "fixtures/": "tests/fixtures/models/", "": "dist/" };
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};
/** Only a hang should reach this. */
const PATIENCE_MS = 180_000;

export const fixture = (path) => join(root, "tests/fixtures/models", path);
export const samplePath = (name) => join(root, `www/public/samples/${name}.jpg`);

export async function startSite() {
  /** Files that a test adds, by their path under the base. */
  const files = new Map([["blank.html", "<!doctype html><title>Blank</title>"]]);
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const path = pathname.startsWith(BASE) ? pathname.slice(BASE.length) || "index.html" : "none";
    const [prefix, folder] = Object.entries(FOLDERS).find(([prefix]) => path.startsWith(prefix));
    const onDisk = join(root, folder, path.slice(prefix.length));
    const body = files.get(path) ?? (await readFile(onDisk).catch(() => undefined));
    if (body === undefined) return response.writeHead(404).end();
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    const headers = { "content-type": type, "content-length": Buffer.byteLength(body) };
    response.writeHead(200, { ...headers, etag: `"${sha256(body)}"` }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const base = `http://127.0.0.1:${server.address().port}${BASE}`;
  const browser = await launchBrowser();

  return {
    base,
    files,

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
      // Nothing that a test does may leave this server.
      await page.route(
        (url) => !url.href.startsWith(new URL(base).origin),
        (route) => route.abort(),
      );
      await page.goto(base + path);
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
      server.closeAllConnections();
      server.close();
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

export function assertClose(found, expected, tolerance, what) {
  assert.equal(found.length, expected.length, what);
  assert.ok(found.length > 0, what);
  const gap = Math.max(...found.map((value, i) => Math.abs(value - expected[i])));
  assert.ok(gap <= tolerance, `${what}: off by ${gap}, and ${tolerance} is allowed`);
  return gap;
}
