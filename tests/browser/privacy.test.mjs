// What leaves the page. The servers' own logs are the witness, since they also see the workers.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { downloadBy, press, setAttributes } from "./hosting.mjs";
import { SHARED, startServer } from "./server.mjs";
import { ended, fixture, give, samplePath, startSite } from "./site.mjs";

const TINY = "model=fixtures/timm-resnet/&device=cpu&workers=1&window=32&stride=32";
let site, outside;
before(async () => {
  [site, outside] = await Promise.all([startSite(), startServer({ headers: SHARED })]);
});
after(async () => {
  await site.stop();
  outside.stop();
});

test("a full visit asks only for the site's own files, and sends and stores nothing of the photo", async () => {
  const context = await site.browser.newContext();
  context.setDefaultTimeout(180_000);
  const requests = [];
  context.on("request", (request) => requests.push(request.url()));
  const page = await context.newPage();
  const element = page.locator("keyhole-explainer");
  await page.goto(site.base);
  await ended(page);
  await setAttributes(element, {
    workers: "1",
    grid: "2",
    window: "112",
    stride: "112",
    views: "4",
  });
  await give(page, "drop", {
    name: "secret-diagnosis.jpg",
    buffer: readFileSync(samplePath("dog")),
  });
  assert.equal((await ended(page)).target.label, "golden retriever");
  await page.locator(".picker .patch").first().click();
  for (const method of ["occlusion", "subspace", "gradcam"]) {
    await setAttributes(element, { method });
    assert.equal((await ended(page)).method, method);
  }
  for (const drawer of ["Settings", "Model:", "Keep", "Embed"]) await press(page, drawer);
  await downloadBy(page, "Save a page");
  await page.getByText("now works offline").waitFor();

  const isLocal = (url) => /^(blob|data):/.test(url) || url.startsWith(site.base);
  assert.deepEqual(
    requests.filter((url) => !isLocal(url)),
    [],
  );
  assert.ok(site.received.length > 30);
  for (const { method, path, search, headers } of site.received) {
    assert.deepEqual([method, search, headers["content-length"]], ["GET", "", undefined], path);
    assert.ok(existsSync(join(root, "dist", path)), path);
    assert.ok(
      JSON.stringify(headers).length < 1000 && !/secret/.test(JSON.stringify(headers)),
      path,
    );
  }
  assert.doesNotMatch(page.url(), /secret|data|blob/);

  const { cookies, origins } = await context.storageState({ indexedDB: true });
  assert.deepEqual([cookies, origins], [[], []]);
  const stored = await page.evaluate(async () => {
    const opened = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    return (await Promise.all(opened.map((cache) => cache.keys()))).flat().map(({ url }) => url);
  });
  assert.ok(stored.length > 30);
  const onDisk = (url) => join(root, "dist", url.slice(site.base.length).split("?")[0]);
  assert.deepEqual(
    stored.filter((url) => !existsSync(onDisk(url))),
    [],
  );
  await context.close();
});

test("the policy stops a worker's outside fetch, and the page's", async () => {
  const reaches = (url) =>
    fetch(url).then(
      ({ ok }) => ok,
      () => false,
    );
  const url = `${outside.base}blank.html`;
  await site.visit("blank.html", async (page) => {
    assert.equal(await page.evaluate(reaches, url), true, "a page with no policy gets through");
  });
  outside.received.length = 0;
  await site.visit(`?sample=dog&${TINY}`, async (page) => {
    await ended(page);
    assert.equal(page.workers().length, 2);
    for (const scope of [page, ...page.workers()]) {
      assert.equal(await scope.evaluate(reaches, url), false);
      assert.equal(await scope.evaluate(reaches, `${site.base}blank.html`), true);
    }
  });
  assert.deepEqual(outside.received, []);
});

test("a model or a photo on another host is not fetched, and the page says to download and drop it", async () => {
  for (const link of [
    `src=${outside.base}samples/dog.jpg`,
    `sample=dog&model=${outside.base}x.onnx`,
  ]) {
    await site.visit(`?${link}&device=cpu`, async (page) => {
      await ended(page, "error");
      assert.match(await page.getByRole("alert").innerText(), /Download http.* drop it here/);
    });
  }
  assert.deepEqual(outside.received, []);
});

test("a link alone does not contact the hub; once the user agrees, its download hosts are allowed", () =>
  site.visit("blank.html", async (page) => {
    // A stand-in for the hub and its file store, inside the browser.
    const asked = [];
    await page.route(/^https:\/\/(huggingface\.co|files\.hf\.co)\//, (route) => {
      const url = route.request().url();
      asked.push(url);
      const path = fixture(`timm-resnet/${url.split("/").pop()}`);
      return route.fulfill({ headers: SHARED, ...(existsSync(path) ? { path } : { status: 404 }) });
    });
    await page.goto(
      `${site.base}?sample=dog&${TINY.replace("fixtures/timm-resnet/", "someone/net")}`,
    );
    await page.getByRole("alert").getByText("huggingface.co").waitFor();
    await press(page, "Not now");
    await ended(page, "error");
    assert.deepEqual(asked, []);

    await press(page, "Try again");
    await press(page, /^Download$/);
    assert.equal((await ended(page)).model.id, "someone/net");
    const fromStore = () => fetch("https://files.hf.co/config.json").then(({ ok }) => ok);
    assert.equal(await page.evaluate(fromStore), true);
  }));
