// The site as a web app: one visit, then no network; and a new release while a tab has the old one.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { findBrowser } from "../../scripts/browser.mjs";
import { root, sha256 } from "../../scripts/shell.mjs";
import { startServer } from "./server.mjs";
import { ended, give, samplePath } from "./site.mjs";

const profile = mkdtempSync(join(tmpdir(), "keyhole-"));
const built = (path) => readFileSync(join(root, "dist", path), "utf8");
const QUICK = "?device=cpu&workers=1&window=112&stride=112";
let server, context, page;

// The tests follow one visitor, whose profile is on the disk since a private one cannot install.
before(async () => {
  server = await startServer();
  context = await chromium.launchPersistentContext(profile, { executablePath: findBrowser() });
  context.setDefaultTimeout(180_000);
  [page] = context.pages();
  await page.goto(`${server.base}?sample=`);
  await page.getByText("now works offline").waitFor();
});
after(async () => {
  await context.close();
  server.stop();
  rmSync(profile, { recursive: true });
});

const storedUrls = () =>
  page.evaluate(async () => {
    const opened = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    const requests = await Promise.all(opened.map((cache) => cache.keys()));
    return requests.flat().map(({ url }) => url);
  });
const textOf = (tab, path) => tab.evaluate(async (path) => (await fetch(path)).text(), path);

/** Publishes a release in which the page and the notices are marked with `name`. */
function publish(name) {
  let worker = built("service-worker.js");
  for (const path of ["index.html", "notices.txt"]) {
    const changed = built(path).replace("Keyhole", name);
    server.files.set(path, changed);
    worker = worker.replace(sha256(built(path)), sha256(changed));
  }
  server.files.set("service-worker.js", worker);
}

/** Has the browser look for a new release, and says whether one is then ready. */
const findsRelease = () =>
  page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    // Twice, since the first may only join a look of the browser's own that began earlier.
    for (let look = 0; look < 2; look++) {
      const { installing } = await registration.update();
      if (installing) await new Promise((end) => installing.addEventListener("statechange", end));
    }
    return registration.waiting !== null;
  });

test("the browser finds it installable", async () => {
  const session = await context.newCDPSession(page);
  assert.deepEqual(await session.send("Page.getInstallabilityErrors"), {
    installabilityErrors: [],
  });
});

test("after one visit it reloads with no network and explains a photo, which it does not store", async () => {
  const before = await storedUrls();
  server.files.set("mine.jpg", readFileSync(samplePath("owl")));
  await page.goto(`${server.base}${QUICK}&src=mine.jpg`);
  await ended(page);

  await context.setOffline(true);
  server.received.length = 0;
  await page.goto(server.base);
  await page.reload();
  assert.equal((await ended(page)).target.label, "lorikeet");
  await page.goto(server.base + QUICK);
  await give(page, "drop", samplePath("dog"));
  assert.equal((await ended(page)).target.label, "golden retriever");
  assert.equal(server.count(/^(?!service-worker)/), 0);
  assert.deepEqual(await storedUrls(), before);
  await page.goto(`${server.base}?sample=`);
  await context.setOffline(false);
});

test("a stored file that is damaged is fetched again", async () => {
  const key = (await storedUrls()).find((url) => url.includes("notices.txt"));
  await page.evaluate(async (key) => {
    const name = (await caches.keys()).find((name) => name.includes("site"));
    await (await caches.open(name)).put(key, new Response("damaged"));
  }, key);
  assert.equal(await textOf(page, "notices.txt"), built("notices.txt"));
});

test("a release that is only half uploaded is not installed", async () => {
  publish("Half");
  server.files.delete("notices.txt");
  server.received.length = 0;
  assert.equal(await findsRelease(), false);
  assert.ok(server.count(/notices/) > 0);
  await page.reload();
  assert.match(await page.title(), /^Keyhole/);
});

test("a new release waits for the tabs of the old one, and then replaces all of it", async () => {
  const count = (await storedUrls()).filter((url) => !url.includes("index.html")).length;
  server.received.length = 0;
  publish("Second");
  assert.equal(await findsRelease(), true);
  assert.equal(server.count(/wasm|safetensors|jpg/), 0, "what has not changed is not fetched");
  await page.getByText("A newer Keyhole is ready").waitFor();

  const other = await context.newPage();
  await other.goto(`${server.base}?sample=`);
  await other.getByText("A newer Keyhole is ready").waitFor();
  assert.match(await other.title(), /^Keyhole/);
  for (const tab of [page, other]) assert.match(await textOf(tab, "notices.txt"), /^Keyhole/);
  await other.close();

  await page.reload();
  await page.getByText("now works offline").waitFor();
  assert.match(await page.title(), /^Second/);
  assert.match(await textOf(page, "notices.txt"), /^Second/);
  assert.equal((await storedUrls()).length, count + 1);
});

test("if its storage is cleared, the page comes from the network", async () => {
  await page.evaluate(async () =>
    Promise.all((await caches.keys()).map((it) => caches.delete(it))),
  );
  publish("Third");
  await page.reload();
  await page.locator("keyhole-explainer[state]").waitFor();
  assert.match(await page.title(), /^Third/);
});
