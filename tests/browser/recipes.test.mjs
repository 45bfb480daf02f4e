// Each recipe of docs/embedding.md, and the lesson. Quarto and Jupyter pass raw HTML on as it is, so
// theirs is tried here without them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { assertAccessible } from "./axe.mjs";
import { lorikeet, pressPatch } from "./graphs.mjs";
import { ENGINE_FILES, press, startHosting } from "./hosting.mjs";
import { assertAppWorks, assertWorks, makeApp, npm, recipe } from "./recipes.mjs";
import { ended } from "./site.mjs";

const folder = mkdtempSync(join(tmpdir(), "keyhole-"));
let hosting, site;
before(async () => {
  hosting = await startHosting();
  ({ site } = hosting);
});
after(async () => {
  await hosting.stop();
  rmSync(folder, { recursive: true });
});

test("plain HTML, under the policy that the docs ask for", () => {
  const { origin } = new URL(site.base);
  const policy = `default-src 'self'; script-src ${origin} 'wasm-unsafe-eval'; worker-src blob:;
    connect-src 'self' ${origin} data:; img-src 'self' ${origin} data:; style-src 'unsafe-inline'`;
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  return hosting.visit(meta + recipe("Plain HTML", site.base), assertWorks);
});

test("iframe", () =>
  hosting.visit(recipe("iframe", site.base), async (page) => {
    const frame = page.frameLocator("iframe");
    await assertWorks(frame);
    assert.equal(await frame.getByRole("heading", { level: 1 }).count(), 0);
  }));

test("Quarto", () => {
  const [, html] = recipe("Quarto", site.base).match(/```\{=html\}\n(.*)\n```/s);
  return hosting.visit(html, assertWorks);
});

test("Jupyter", () => {
  const [, html] = recipe("Jupyter", site.base).match(/HTML\(f"""(.*)"""\)/s);
  return hosting.visit(
    html.replace("{saved}", Buffer.from(JSON.stringify(lorikeet())).toString("base64")),
    assertWorks,
  );
});

test("reveal.js: on a scaled slide the pointer finds its patch, and the slide keys work", () => {
  const deck = `<link rel="stylesheet" href="reveal/reveal.css"><link rel="stylesheet" href="reveal/theme/serif.css">
    ${recipe("reveal.js", site.base)}
    <script src="reveal/reveal.js"></script><script>Reveal.initialize({ transition: "none" })</script>`;
  const onSlide = async (page) => {
    const slideAfter = async (key) => {
      await page.keyboard.press(key);
      return page.evaluate(() => Reveal.getIndices().h);
    };
    await ended(page);
    assert.ok((await page.evaluate(() => Reveal.getScale())) < 0.75);
    assert.equal(site.count(ENGINE_FILES), 0);

    const patch = (number) => page.getByRole("button", { name: `Patch ${number},` });
    for (const number of [0, 33, 48]) await pressPatch(page, number);
    const pressed = await page
      .locator(".patch[aria-pressed=true]")
      .evaluateAll((all) => all.map((it) => it.ariaLabel));
    assert.deepEqual(
      pressed.map((label) => Number(label.match(/\d+/))),
      [0, 33, 48],
    );

    assert.equal(await slideAfter("ArrowRight"), 1);
    assert.equal(await slideAfter("ArrowLeft"), 0);

    // Reached with Tab, the patches have the arrows, and a presenter's clicker still works.
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Tab");
    await patch(33).press("Enter");
    assert.equal(await slideAfter("ArrowRight"), 0);
    assert.ok(await patch(34).evaluate((it) => it.matches(":focus")));
    assert.equal(await slideAfter("PageDown"), 1);
    assert.equal(await slideAfter("PageUp"), 0);

    // Each of these letters is a shortcut of reveal.js.
    await page.locator("keyhole-explainer").evaluate((it) => it.setAttribute("panels", "embed"));
    await press(page, "Embed");
    await page.getByLabel("Title", { exact: true }).pressSequentially("no b.");
    assert.equal(await page.getByLabel("Title", { exact: true }).inputValue(), "no b.");
    assert.deepEqual(await page.evaluate(() => [Reveal.getIndices().h, Reveal.isPaused()]), [
      0,
      false,
    ]);
  };
  return hosting.visit(deck, onSlide, { viewport: { width: 700, height: 520 } });
});

test("the lesson's figures bear out what its text says", () =>
  site.visit("lesson.html", async (page) => {
    const figures = page.locator("keyhole-explainer[state=done]");
    await figures.nth(2).waitFor();
    const [map, bird, car] = await figures.evaluateAll((all) => all.map((it) => it.explanation));
    assert.ok(map.target.probability > 0.8 && map.heatmap.scale < 0.1);
    const [first, ...others] = bird.sag.roots.map(({ patches }) => patches);
    assert.ok(first.length <= 5 && others.some((it) => !it.some((patch) => first.includes(patch))));
    assert.deepEqual(
      car.top.slice(0, 2).map(({ label }) => label),
      ["convertible", "sports car"],
    );
    // The roof lies in the top two rows of seven patches.
    assert.ok(car.sag.roots.some(({ patches }) => Math.min(...patches) >= 14));
    await assertAccessible(page);
  }));

test("a Vite app, from the packed package, which also has types that stand alone", async () => {
  // It is packed from a copy, since in the checkout `npm pack` would first build a release.
  const [copy, app] = ["copy", "app"].map((name) => join(folder, name));
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(root, "package.json")));
  cpSync(join(root, "dist"), join(copy, "dist"), { recursive: true });
  writeFileSync(join(copy, "package.json"), JSON.stringify(manifest));
  makeApp(app, join(copy, npm(copy, "pack", "--silent")));
  assert.ok(!existsSync(join(app, "node_modules/keyhole/dist/keyhole-offline.html")));
  await assertAppWorks(site, app);

  const typed = `${recipe("A Vite app")}
    import { createExplainer } from "keyhole";
    // @ts-expect-error: there is no such method.
    (await createExplainer()).explain(new Blob(), { method: "guess" });`;
  writeFileSync(join(app, "main.ts"), typed);
  const tsc = [join(root, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "main.ts"];
  execFileSync(process.execPath, tsc, { cwd: app, stdio: "inherit" });
});
