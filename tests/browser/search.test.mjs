// Watching and steering the search for a graph, with the default model on a coarse grid.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { pressPatch } from "./graphs.mjs";
import { ended, startSite } from "./site.mjs";

const GRID = 4;
let site, page;
before(async () => {
  site = await startSite();
  page = await site.open(`?device=cpu&method=sag&grid=${GRID}`);
});
after(() => site.stop());

const press = (name) => page.getByRole("button", { name }).click();
const rootsOf = ({ sag }) => sag.roots.map((root) => root.patches);

const choose = (name) => page.getByRole("radio", { name }).check();

test("the graph grows while the search runs", async () => {
  await page.locator("keyhole-explainer").evaluate((element) => {
    window.nodeCounts = new Set();
    const count = () =>
      element.state === "running" &&
      window.nodeCounts.add(element.shadowRoot.querySelectorAll(".node").length);
    new MutationObserver(count).observe(element.shadowRoot, { subtree: true, childList: true });
  });
  await press("Sample: lorikeet");
  const { sag } = await ended(page);
  const counts = await page.evaluate(() => [...window.nodeCounts]);
  assert.equal(sag.grid, GRID);
  assert.ok(
    counts.some((count) => count > 0 && count < sag.nodes.length),
    `${counts}`,
  );
});

test("a forbidden patch is in no root, and a required one in all", async () => {
  const [[forbidden]] = rootsOf(await ended(page));
  await choose("Steer");
  await page.getByRole("radio", { name: "Forbid" }).waitFor();
  await pressPatch(page, forbidden, { grid: GRID });
  const without = await ended(page);
  assert.deepEqual(without.settings.forbid, [forbidden]);
  assert.ok(without.sag.roots.length > 0);
  assert.ok(rootsOf(without).every((patches) => !patches.includes(forbidden)));

  await press("Clear");
  await choose("Require");
  await page.locator(".patch[tabindex='0']").focus();
  const step = forbidden % GRID > 0 ? -1 : 1;
  const required = forbidden + step;
  await page.keyboard.press(step > 0 ? "ArrowRight" : "ArrowLeft");
  await page.keyboard.press("Space");
  const roots = rootsOf(await ended(page));
  assert.ok(roots.length > 0 && roots.every((patches) => patches.includes(required)));
  await press("Clear");
  await ended(page);
});

test("a budget bounds a search, and Search further goes on from what is known", async () => {
  await page.getByLabel("Budget", { exact: true }).fill("160");
  await press("Settings");
  await page.getByLabel("Grid").fill("7");
  await page.getByLabel("Grid").press("Enter");
  const first = await ended(page);
  assert.deepEqual([first.sag.grid, first.settings.passes], [7, 160]);
  // The graph under the roots is scored even past the budget.
  assert.ok(first.passes <= 160 + first.sag.nodes.length, `${first.passes} passes`);

  await page.getByLabel("Budget", { exact: true }).fill("100");
  await press("Search further");
  const { sag } = await ended(page);
  assert.ok(sag.scores.length > first.sag.scores.length);
  assert.deepEqual(sag.scores.slice(0, first.sag.scores.length), first.sag.scores);
  assert.equal(new Set(sag.scores.map(({ patches }) => `${patches}`)).size, sag.scores.length);
});

test("the search and a budget in seconds can be chosen, and a result that needs words has them", async () => {
  await page.getByRole("combobox", { name: "Unit" }).selectOption("seconds");
  await page.getByLabel("Budget", { exact: true }).fill("600");
  await page.getByLabel("Grid").fill("2");
  await page.getByLabel("Grid").press("Enter");
  await page.getByRole("combobox", { name: "Search", exact: true }).selectOption("beam");
  await ended(page);
  await choose("Forbid");
  for (const patch of [0, 1, 3]) await pressPatch(page, patch, { grid: 2 });
  const { settings, statements } = await ended(page);
  assert.deepEqual([settings.search, settings.seconds, settings.passes], ["beam", 600, undefined]);
  assert.ok(statements.length > 0);
  assert.deepEqual(
    await page.locator(".statement").allInnerTexts(),
    statements.map(({ message }) => message),
  );
  assert.deepEqual(page.faults, []);
});
