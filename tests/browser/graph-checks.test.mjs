// Taking a saved graph further with the default model: more nodes, the checks, and the flip.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import { lorikeet, nodeOf, pressPatch, visitSaved } from "./graphs.mjs";
import { ended, startSite } from "./site.mjs";

const saved = lorikeet();
const [bird] = saved.sag.nodes;

let site;
before(async () => {
  site = await startSite();
});
after(() => site.stop());

const press = (page, name) => page.getByRole("button", { name }).click();

/**
 * A search that stopped at a root with two patches too many: its children's scores are made low, so
 * nothing that was scored shows that the real root inside it is enough.
 */
function withLooseRoot() {
  const patches = [0, ...bird.patches, 48];
  const root = { patches, probability: bird.probability };
  const children = patches.map((gone) => ({
    patches: patches.filter((patch) => patch !== gone),
    probability: 0.1 * saved.sag.whole,
  }));
  const sag = {
    ...saved.sag,
    nodes: [{ ...root, root: true, more: true }],
    edges: [],
    roots: [{ ...root, minimality: "children", checkPasses: 25, baselines: [] }],
    quiz: [],
    scores: [{ patches: [], probability: 0 }, root, ...children],
  };
  return { ...saved, sag };
}

test("one click each checks the other baselines, checks minimality, and finds the flip", () =>
  visitSaved(site, saved, async (page) => {
    await press(page, "Check the other baselines");
    const { sag } = await ended(page);
    const shown = sag.nodes
      .filter((node) => node.root)
      .map((node) => sag.roots.find((root) => `${root.patches}` === `${node.patches}`));
    const marks = page.locator(".checks td [role=img]");
    assert.deepEqual(
      await marks.evaluateAll((marks) => marks.map((mark) => mark.ariaLabel === "Enough")),
      shown.flatMap(({ baselines }) => [true, ...baselines.map(({ holds }) => holds)]),
    );

    await page.getByText(/some smaller parts are untried/).waitFor();
    await press(page, /Try every part \(\d+ pass/);
    await ended(page);
    await page.getByText("A, B and C are minimal: every smaller part was tried.").waitFor();

    await press(page, "Change its mind");
    await press(page, "Find the smallest hiding");
    const { flip } = await ended(page);
    const label = flip.to.label.split(",")[0];
    assert.match(
      await page.locator(".flip .finding").innerText(),
      new RegExp(`says “${label}”.*instead of “lorikeet”`),
    );
    // The model is asked afresh, and agrees.
    await page.locator(".flip button").click();
    await page.locator(".meter").getByText(`The best guess is now “${label}”`).waitFor();
    await assertAccessible(page);
  }));

test("a node that has more is expanded from the keyboard, and keeps the focus", () =>
  visitSaved(site, withLooseRoot(), async (page) => {
    const [root] = withLooseRoot().sag.nodes;
    await nodeOf(page, root).focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    const { sag } = await ended(page);
    assert.ok(sag.nodes.length > 1);
    assert.equal(await page.locator(".node").count(), sag.nodes.length);
    assert.equal(await page.locator(".node:focus").getAttribute("data-key"), `${root.patches}`);
  }));

test("a part of a root that a click finds to be enough replaces that root", () =>
  visitSaved(site, withLooseRoot(), async (page) => {
    for (const patch of bird.patches) await pressPatch(page, patch);
    await nodeOf(page, bird).and(page.locator(".root")).waitFor();
    const { sag } = await ended(page);
    assert.deepEqual(
      sag.roots.map(({ patches }) => patches),
      [bird.patches],
    );
  }));
