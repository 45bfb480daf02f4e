// The roots and the graph of a saved explanation: reading them, and moving about in them.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import {
  grownGraph,
  lorikeet,
  middleOf,
  modelRequests,
  nodeOf,
  PHONE,
  swipe,
  visitSaved,
} from "./graphs.mjs";
import { range, seeded } from "./seeded.mjs";
import { assertClose, give, startSite } from "./site.mjs";

const saved = lorikeet();
const { sag } = saved;
const roots = sag.nodes.filter((node) => node.root);
const largeRoots = [0, 17, 34].map((first) => range(15).map((i) => first + i));
const grown = grownGraph(seeded(1), largeRoots, 300);
const large = { ...saved, sag: { ...sag, ...grown, scores: grown.nodes } };
const SLIDE = { style: "transform: translate(40px, 10px) scale(0.6); transform-origin: 0 0" };

let site;
before(async () => {
  site = await startSite();
});
after(() => site.stop());

const percent = ({ probability }) => `${Math.round((100 * probability) / sag.whole)}%`;
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const drawingWidth = async (page) => (await page.locator(".sheet").boundingBox()).width;
const focusedKey = (page) => page.locator(".node:focus").getAttribute("data-key");
const assertNear = (found, expected, what) =>
  assertClose([found.x, found.y], [expected.x, expected.y], 3, what);

async function assertFits(page) {
  const spill = (box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight];
  assert.deepEqual(await page.locator(".graph-box").evaluate(spill), [0, 0]);
}

test("the roots lead, and the graph, its formula and its text all follow the explanation", () =>
  visitSaved(site, saved, async (page) => {
    const finding = await page.locator(".result .finding").first().innerText();
    assert.match(
      finding,
      new RegExp(`${roots[0].patches.length} of the 49 patches give ${percent(roots[0])}`),
    );
    assert.deepEqual(await page.locator(".roots strong").allInnerTexts(), roots.map(percent));
    assert.equal(await page.locator(".node").count(), sag.nodes.length);
    assert.equal(await page.locator(".edge").count(), sag.edges.length);
    assert.equal(await page.locator(".node .dropped").count(), sag.edges.length);
    const symbols = await page.getByRole("group", { name: sag.formula }).innerText();
    assert.equal(symbols.replace(/[\sABC]/g, ""), sag.formula.replace(/[\s()]/g, ""));

    await press(page, "The graph as text");
    await page.locator(".graph-text").waitFor();
    const lines = await page.locator(".graph-text ul li").allInnerTexts();
    assert.deepEqual(
      lines.map((line) => Number(line.match(/Without patch (\d+)/)[1])),
      sag.edges.map(({ removed }) => removed),
    );
    await assertAccessible(page);
    assert.deepEqual(modelRequests(page), []);
  }));

test("a collapsed node hides what is under it and stays where it was, with no model", () =>
  visitSaved(site, saved, async (page) => {
    const place = page.locator(".place", { has: nodeOf(page, roots[0]) });
    await place.getByRole("button", { name: "Collapse" }).click();
    assert.ok((await page.locator(".node").count()) < sag.nodes.length);
    assert.equal(await place.locator(".edge").count(), 0);
    await page.keyboard.press("Enter");
    assert.equal(await page.locator(".node").count(), sag.nodes.length);
    assert.deepEqual(modelRequests(page), []);
  }));

test("another picture's graph starts afresh", () =>
  visitSaved(site, saved, async (page) => {
    const width = await drawingWidth(page);
    await press(page, "Zoom in");
    await page.getByRole("button", { name: "Collapse" }).first().click();
    const pictures = { ...saved.pictures, input: saved.pictures.baseline };
    const buffer = JSON.stringify({ ...saved, pictures });
    await give(page, "drop", { name: "black.keyhole.json", buffer });
    await page
      .locator(".node")
      .nth(sag.nodes.length - 1)
      .waitFor();
    await page.evaluate(
      () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))),
    );
    assert.equal(await drawingWidth(page), width);
    await press(page, "Zoom in");
    assert.ok((await drawingWidth(page)) > 1.2 * width);
  }));

test("the keys move, zoom, pan and fit, and all others reach the page around", () =>
  visitSaved(site, large, async (page) => {
    await page.evaluate(() => {
      window.heard = [];
      document.addEventListener("keydown", ({ key, defaultPrevented }) =>
        window.heard.push(defaultPrevented ? `spent ${key}` : key),
      );
    });
    assert.equal(await page.locator(".node[tabindex='0']").count(), 1);
    await page.getByRole("button", { name: "Fit" }).press("Tab");
    assert.equal(await focusedKey(page), `${largeRoots[0]}`);
    await page.keyboard.press("ArrowDown");
    const child = { patches: (await focusedKey(page)).split(",").map(Number) };
    assert.equal(child.patches.filter((patch) => largeRoots[0].includes(patch)).length, 14);
    await page.locator(".peek").getByText("14 patches").waitFor();
    await assertAccessible(page);
    await page.keyboard.press("Escape");
    await page.locator(".peek").waitFor({ state: "detached" });

    const [width, place] = [await drawingWidth(page), await middleOf(nodeOf(page, child))];
    await page.keyboard.press("+");
    assert.ok((await drawingWidth(page)) > 1.2 * width);
    assertNear(await middleOf(nodeOf(page, child)), place, "the focused node");
    await page.keyboard.press("Shift+ArrowRight");
    assert.ok((await middleOf(nodeOf(page, child))).x < place.x - 100);
    await page.keyboard.press("0");
    await assertFits(page);

    for (const key of ["Escape", "n", "PageDown", "Control+0"]) await page.keyboard.press(key);
    const heard = await page.evaluate(() => window.heard);
    assert.deepEqual(heard, ["Tab", "Shift", "Escape", "n", "PageDown", "Control", "0"]);
  }));

test("in a scaled slide the mouse drags, Ctrl and the wheel zoom, and the wheel alone scrolls", () =>
  visitSaved(
    site,
    large,
    async (page) => {
      const node = nodeOf(page, { patches: largeRoots[0] });
      await node.hover();
      const [card, target] = [await page.locator(".peek").boundingBox(), await node.boundingBox()];
      assertClose([card.x], [target.x + target.width + 6], 2, "the card's side");

      const start = await middleOf(node);
      const end = { x: start.x - 90, y: start.y };
      await page.mouse.down();
      await page.mouse.move(end.x, end.y, { steps: 5 });
      await page.mouse.up();
      assertNear(await middleOf(node), end, "the dragged node");
      assert.equal(await node.getAttribute("aria-pressed"), "false");

      const width = await drawingWidth(page);
      await page.keyboard.down("Control");
      await page.mouse.wheel(0, -100);
      await page.keyboard.up("Control");
      await page.locator(".sheet").evaluate(() => new Promise(requestAnimationFrame));
      assert.ok((await drawingWidth(page)) > 1.1 * width);
      assertNear(await middleOf(node), end, "the node under the wheel");

      await press(page, "Fit");
      await assertFits(page);
      await page.locator(".graph-box").hover();
      const top = await page.evaluate(() => window.scrollY);
      await page.mouse.wheel(0, 200);
      await page.waitForFunction((top) => window.scrollY > top, top);
    },
    { ...SLIDE, viewport: { width: 1280, height: 700 } },
  ));

test("on a phone two fingers zoom, one pans or scrolls the page, and a tap shows the input", () =>
  visitSaved(
    site,
    large,
    async (page) => {
      const node = nodeOf(page, { patches: largeRoots[0] });
      await node.evaluate((node) => node.scrollIntoView({ block: "center" }));
      assert.ok((await node.boundingBox()).width > 48, "a node opens large enough to read");
      await node.tap();
      const card = await page.locator(".peek").boundingBox();
      assert.ok(card.x >= 0 && card.x + card.width <= 360);
      await assertAccessible(page);

      const { x, y } = await middleOf(node);
      const top = await page.evaluate(() => window.scrollY);
      await swipe(page, [
        { x, y },
        { x, y: y + 100 },
      ]);
      await page.waitForFunction((top) => window.scrollY < top, top);

      const [width, { x: left, y: level }] = [await drawingWidth(page), await middleOf(node)];
      const at = (shiftPx) => ({ x: left + shiftPx, y: level });
      await swipe(page, [at(-40), at(-80)], [at(40), at(80)]);
      assertClose([(await drawingWidth(page)) / width], [2], 0.3, "the pinch's zoom");
      assert.equal(await page.evaluate(() => visualViewport.scale), 1);

      const before = await middleOf(node);
      await swipe(page, [at(60), at(-60)]);
      assert.ok((await middleOf(node)).x < before.x - 60);
      await page.getByRole("button", { name: "Fit" }).tap();
      await assertFits(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    },
    PHONE,
  ));
