// The element in a page on another origin: what it fetches, shares, says and keeps out.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { lorikeet } from "./graphs.mjs";
import { ENGINE_FILES, press, QUICK, setAttributes, startHosting } from "./hosting.mjs";
import { assertSameResult, ended } from "./site.mjs";

let hosting, site;
before(async () => {
  hosting = await startHosting();
  ({ site } = hosting);
});
after(() => hosting.stop());

const element = (attributes) => `<keyhole-explainer ${attributes}></keyhole-explainer>`;
const visit = (html, test, options) => hosting.visit(hosting.script + html, test, options);
const allDone = (page, count) =>
  page
    .locator("keyhole-explainer[state=done]")
    .nth(count - 1)
    .waitFor();
const explanations = (page) =>
  page.locator("keyhole-explainer").evaluateAll((all) => all.map((it) => it.explanation));

test("a script from another origin explains an image, and reports it in events", () => {
  const listener = `<script>
    const heard = [];
    for (const kind of ["state", "progress", "result", "error"]) {
      document.addEventListener("keyhole-" + kind, ({ detail }) => heard.push({ kind, ...detail }));
    }
  </script>`;
  return visit(listener + element(`sample="dog" ${QUICK}`), async (page) => {
    const explanation = await ended(page);
    assert.equal(explanation.target.label, "golden retriever");
    await setAttributes(page.locator("keyhole-explainer"), { window: "9999" });
    await ended(page, "error");

    const heard = await page.evaluate("heard.map((it) => ({ ...it, error: it.error?.kind }))");
    const of = (kind, key) => heard.filter((it) => it.kind === kind).map((it) => it[key]);
    assert.deepEqual(of("state", "state").slice(0, 3), ["loading", "running", "done"]);
    assert.deepEqual(of("result", "explanation"), [explanation]);
    assert.deepEqual(of("error", "error"), ["settings"]);
    assert.ok(heard.some(({ stage, done, total }) => stage === "model" && done < total));
    assert.ok(heard.some(({ stage, total }) => stage === "explaining" && total > 0));
  });
});

test("ten saved explanations fetch no engine, and then share one", () =>
  visit(element('src="dog.keyhole.json" device="cpu" workers="1"').repeat(10), async (page) => {
    const all = await page.locator("keyhole-explainer").all();
    await allDone(page, 10);
    assert.deepEqual([site.count(ENGINE_FILES), page.workers().length], [0, 0]);

    // The last brings an image, so it asks for the model by its default, and not by a saved id.
    const job = { method: "occlusion", window: "224", stride: "224" };
    await Promise.all(
      all.map((it, i) => setAttributes(it, i < 9 ? job : { ...job, src: "", sample: "dog" })),
    );
    await allDone(page, 10);
    const labels = (await explanations(page)).map((it) => `${it.method} ${it.target.label}`);
    assert.deepEqual(labels, [
      ...Array(9).fill("occlusion lorikeet"),
      "occlusion golden retriever",
    ]);
    assert.deepEqual([site.count(/\.wasm$/), site.count(/safetensors$/)], [1, 1]);
    assert.equal(page.workers().length, 2, "a coordinator and an engine");
  }));

test("one element's edits and removal leave the others alone, and the last ends the workers", () => {
  const attributes = `sample="dog" model="${site.base}fixtures/timm-resnet/" device="cpu" workers="1"`;
  return visit(element(`${attributes} window="32" stride="32"`).repeat(2), async (page) => {
    const [first, second] = await page.locator("keyhole-explainer").all();
    await allDone(page, 2);
    const [before] = await explanations(page);

    await press(first, "Model:");
    await first.getByLabel("Mean, channel 1").fill("0.9");
    await press(first, "Apply");
    await setAttributes(second, { sample: "owl" });
    await setAttributes(second, { sample: "dog" });
    await allDone(page, 2);
    const [edited, untouched] = await explanations(page);
    assert.notDeepEqual(edited.top, before.top);
    assertSameResult(untouched, before);
    assert.equal(page.workers().length, 2);

    await first.evaluate((element) => element.remove());
    await setAttributes(page.locator("keyhole-explainer"), { baseline: "mean" });
    assert.equal((await ended(page)).settings.baseline, "mean");
    assert.equal(site.count(/safetensors$/), 1);

    const closed = page.workers().map((worker) => worker.waitForEvent("close"));
    await page.locator("keyhole-explainer").evaluate((element) => element.remove());
    await Promise.all(closed);
  });
});

test("one element's open question does not hold up another that may fetch the same model", () => {
  const attributes = `sample="dog" model="${site.base}fixtures/timm-resnet/" device="cpu" workers="1"`;
  return visit(element(`${attributes} ask-first`), async (page) => {
    await page.getByRole("button", { name: "Not now" }).waitFor();
    assert.equal(site.count(/^fixtures/), 0);
    await page.evaluate(
      (html) => document.body.insertAdjacentHTML("beforeend", html),
      element(attributes),
    );
    await allDone(page, 1);
    await press(page, /^Download$/);
    await page.locator("keyhole-explainer[state=idle]").waitFor({ state: "detached" });
    assert.equal(site.count(/safetensors$/), 1);
  });
});

test("a saved explanation is taken further by the model that the embedder names", async () => {
  const attributes = `model="${site.base}fixtures/timm-resnet/" device="cpu" workers="1"`;
  await visit(element(`sample="dog" window="32" stride="32" ${attributes}`), async (page) => {
    hosting.course.files.set("own.keyhole.json", JSON.stringify(await ended(page)));
  });
  await visit(element(`src="own.keyhole.json" ${attributes}`), async (page) => {
    await ended(page);
    await setAttributes(page.locator("keyhole-explainer"), { baseline: "mean" });
    const { model, settings } = await ended(page);
    assert.deepEqual([model.id, settings.baseline], ["timm-resnet", "mean"]);
  });
});

test("the page's styles do not get in, inherited or not, and the element's do not get out", async () => {
  const HOSTILE = `<style>
    html { font-size: 10px; }
    * { color: red !important; font: italic bold 30px/3 cursive; letter-spacing: 4px; cursor: wait;
        text-transform: uppercase; text-align: right; text-indent: 2em; text-shadow: 1px 1px blue;
        white-space: pre; word-spacing: 9px; direction: rtl; fill: lime; stroke: lime; }
    html { font-size: 10px !important; --ink: red; --accent: red; }
    button, h2, img, .note, .root { display: none !important; }
  </style>`;
  const computed = (node) => {
    const style = getComputedStyle(node);
    return [...style]
      .filter((name) => !name.startsWith("--"))
      .map((name) => `${name}: ${style.getPropertyValue(name)}`);
  };
  const looks = [];
  for (const styles of ["", HOSTILE]) {
    await visit(styles + element('src="dog.keyhole.json"'), async (page) => {
      await ended(page);
      const parts = ["h2", "button", ".note", ".node"].map((it) =>
        page.locator(`keyhole-explainer ${it}`).first(),
      );
      looks.push((await Promise.all(parts.map((part) => part.evaluate(computed)))).flat());
      const sheets = await page.evaluate(
        () => document.styleSheets.length + document.adoptedStyleSheets.length,
      );
      assert.equal(sheets, styles ? 1 : 0);
    });
  }
  assert.ok(looks[0].length > 1000);
  assert.deepEqual(
    looks[1].filter((line, i) => line !== looks[0][i]),
    [],
  );
});

test("attributes choose the panels and the theme", () =>
  visit(element('src="dog.keyhole.json" panels="graph"'), async (page) => {
    const host = page.locator("keyhole-explainer");
    const parts = [".node", "[aria-label='Sample: dog']", ".classes"].map((it) => page.locator(it));
    const seen = () => Promise.all(parts.map(async (part) => (await part.count()) > 0));
    const inkLevel = () =>
      page.locator("h2").evaluate((title) => Number(getComputedStyle(title).color.match(/\d+/)));
    assert.deepEqual(await ended(page), lorikeet());
    await parts[0].first().waitFor();
    assert.deepEqual(await seen(), [true, false, false]);
    assert.ok((await inkLevel()) < 64);

    await setAttributes(host, { panels: "-samples, -graph", theme: "dark" });
    assert.deepEqual(await seen(), [false, false, true]);
    assert.ok((await inkLevel()) > 192);
    assert.equal(site.count(ENGINE_FILES), 0);
  }));

test("a sandboxed frame from another origin has no storage, and still gets WebGPU", () => {
  const query = "sample=dog&model=fixtures/timm-resnet/&device=gpu&window=64&stride=64";
  const frame = `<iframe sandbox="allow-scripts" src="${site.base}?${query}" width="900" height="700"></iframe>`;
  return hosting.visit(frame, async (page) => {
    const inside = page.frameLocator("iframe");
    assert.equal((await ended(inside)).complete, true);
    await inside.getByText("Running on the GPU").waitFor();
    const storage = inside.locator("body").evaluate(() => caches.keys());
    await assert.rejects(storage, /sandboxed/);
  });
});
