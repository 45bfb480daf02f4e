// File names and labels stay text, on the page and in every file that it gives.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { BLUE, COLOURS, MOSTLY_RED, plain } from "./colours.mjs";
import { downloadBy, press } from "./hosting.mjs";
import { ended, fixture, give, startSite } from "./site.mjs";

/** A formula, then markup for HTML and SVG, then what would end a cell or a Graphviz string. */
const odd = (name) => `=1+1 <img src=x onerror=alert(${name})>&amp;"];\\`;
const LABELS = ["red", "green", "blue"].map(odd);
const PHOTO = { name: `${odd("file")}.bmp`, buffer: MOSTLY_RED };

let site;
before(async () => {
  site = await startSite();
});
after(() => site.stop());

function visit(settings, test) {
  return site.visit(`${COLOURS}&${settings}`, async (page) => {
    const labels = { name: "labels.json", buffer: JSON.stringify(LABELS) };
    await give(page, "drop", fixture("colours/model.onnx"), labels, PHOTO);
    assert.equal((await ended(page)).target.label, LABELS[0]);
    await test(page);
    await assertNoMarkup(page);
  });
}

async function assertNoMarkup(page) {
  assert.equal(await page.locator("[onerror], img[src=x]").count(), 0);
  assert.ok((await page.getByText(LABELS[0]).count()) > 0);
}

async function saved(page, name) {
  return readFileSync(await (await downloadBy(page, name)).path(), "utf8");
}

function cellsOf(csv) {
  const cells = [...csv.matchAll(/"((?:[^"]|"")*)"|[^,\r\n]+/g)];
  return cells.map(([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare);
}

/** A spreadsheet takes a cell that starts with an apostrophe for text. */
function assertDefused(csv, ...texts) {
  const cells = cellsOf(csv);
  assert.deepEqual(
    cells.filter((cell) => /^[=+@]/.test(cell)),
    [],
  );
  for (const text of texts)
    assert.ok(cells.includes(`'${text}`), `${text} in ${csv.slice(0, 300)}`);
}

async function assertFigure(page) {
  const found = await page.evaluate(
    (svg) => {
      const figure = new DOMParser().parseFromString(svg, "image/svg+xml");
      const markup = figure.querySelectorAll("parsererror, img, [onerror]").length;
      return { markup, text: figure.documentElement.textContent.replace(/\s/g, "") };
    },
    await saved(page, "SVG"),
  );
  assert.equal(found.markup, 0);
  assert.ok(found.text.includes(LABELS[0].replaceAll(" ", "")));
}

test("in a heatmap, its figure, its curves and the search for a class", () =>
  visit("metrics=true&metric-steps=4", async (page) => {
    await page.getByText(PHOTO.name).waitFor();
    await press(page, "Keep");
    await assertFigure(page);
    assertDefused(await saved(page, "Curves"), LABELS[0]);
    assert.equal(JSON.parse(await saved(page, "Saved explanation")).target.label, LABELS[0]);
    await page.getByRole("combobox", { name: "Find any class" }).fill("green");
    await page.getByRole("listbox").getByText(LABELS[1]).waitFor();
  }));

test("in a graph, its figure, CSV and Graphviz file, and an exported page", () =>
  visit("method=sag&grid=3&flip=true", async (page) => {
    await press(page, "Keep");
    await assertFigure(page);
    assertDefused(await saved(page, /^CSV/), LABELS[0]);
    const outsideStrings = (await saved(page, "Graphviz")).replace(/"(\\.|[^"\\])*"/g, "");
    assert.doesNotMatch(outsideStrings, /onerror|["\\;]/);

    await press(page, "Embed");
    await press(page, "Add this one");
    await assertNoMarkup(page);
    site.files.set("handout.html", await saved(page, "Save a page with"));
    await site.visit("handout.html", async (handout) => {
      await ended(handout);
      await assertNoMarkup(handout);
    });
  }));

test("in the grid of many images, its faults and its table", () =>
  visit("", async (page) => {
    const others = [
      { name: "blue.bmp", buffer: plain(BLUE) },
      { name: `${odd("bad")}.png`, buffer: "Not a picture" },
    ];
    await give(page, "drop", PHOTO, ...others);
    await page.locator(".folder[aria-busy=false]").getByText("1 file could not be used").click();
    await page.getByText(others[1].name).waitFor();
    await page.getByRole("checkbox", { name: "Group by" }).check();
    await page.locator(".grid").getByRole("button", { name: PHOTO.name }).click();
    await page.getByRole("heading", { name: PHOTO.name }).waitFor();
    assertDefused(await saved(page, "Save as CSV"), PHOTO.name, LABELS[0], LABELS[2]);
  }));
