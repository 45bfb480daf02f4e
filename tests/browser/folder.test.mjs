// Many images at once.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { after, before, test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import {
  BLUE,
  COLOURS,
  choose,
  GREEN,
  MOSTLY_RED,
  pixelsAt,
  plain,
  RED,
  writeFolder,
} from "./colours.mjs";
import { downloadBy, press } from "./hosting.mjs";
import { ended, fixture, give, startSite } from "./site.mjs";

const many = (folder, count, content) =>
  Array.from({ length: count }, (_, i) => [`${folder}-${i}.bmp`, content]);

let site, folder;
before(async () => {
  site = await startSite();
  folder = writeFolder(
    "paints",
    Object.fromEntries([
      ...many("Red/sure", 120, plain(RED)),
      ...many("Red/deeper/faint", 10, plain([150, 135, 120])),
      ...many("blue/sure", 60, plain(BLUE)),
      ...many("blue/wrong", 3, plain(GREEN)),
      ...many("green/wrong", 5, MOSTLY_RED),
      ...many("mauve/other", 2, plain(BLUE)),
      ["blue/cut.bmp", plain(BLUE).subarray(0, 900)],
      ["notes.txt", "Not a picture"],
      [".DS_Store", "Litter"],
    ]),
  );
});
after(async () => {
  rmSync(dirname(folder), { recursive: true });
  await site.stop();
});

const cards = (page) => page.locator(".grid li > button");
const texts = async (locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

async function finding(page, text) {
  await page.locator(".folder[aria-busy=false]").getByText(text).waitFor();
}

/** As the operating system does it, which a `DataTransfer` made by a script cannot. */
async function dropFolder(page, path) {
  const session = await page.context().newCDPSession(page);
  const { x, y } = await page.getByRole("button", { name: "Folder" }).boundingBox();
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x, y, data });
  }
}

test("a dropped folder of 200 is judged by its sub-folders, filtered and grouped", () =>
  site.visit(COLOURS, async (page) => {
    await dropFolder(page, folder);
    await finding(page, "is right about 190 of 198 images (96%).");
    assert.equal(await cards(page).count(), 200);
    await finding(page, "2 images have none. The model has no class called “mauve”");
    await page.getByText("2 files could not be used").click();
    const [cut, notes] = await texts(page.locator(".faults li"));
    assert.match(cut, /^paints\/blue\/cut.bmp This BMP file is damaged/);
    assert.match(notes, /^paints\/notes.txt This file is not an image/);

    await page.getByRole("radio", { name: "Unsure 10" }).check();
    assert.ok((await texts(cards(page))).every((text) => text.includes("faint")));
    await page.getByRole("slider", { name: "Confidence below" }).fill("0.1");
    await page.getByRole("radio", { name: "Unsure 0" }).waitFor();

    await page.getByRole("radio", { name: "Mistakes 8" }).check();
    await page.getByRole("checkbox", { name: "Group by mix-up" }).check();
    assert.deepEqual(await texts(page.locator(".group h3")), [
      "green 5 taken for red",
      "blue 3 taken for green",
    ]);
    await assertAccessible(page);

    const download = await downloadBy(page, "Save as CSV");
    const lines = readFileSync(await download.path(), "utf8")
      .trim()
      .split("\r\n");
    assert.equal(lines.length, 201);
    assert.match(
      lines.find((line) => line.includes("blue/wrong-0")),
      /,"green",[\d.]+,"blue",[\d.e-]+,1$/,
    );
  }));

test("a mistake is explained for both classes, one by the keyboard or all at once", () =>
  site.visit(COLOURS, async (page) => {
    await choose(page, "Folder", folder);
    await finding(page, "190 of 198");
    await page.getByRole("radio", { name: "Mistakes" }).check();
    await cards(page).first().focus();
    for (const key of ["End", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
    await page.getByRole("heading", { name: "paints/green/wrong-3.bmp" }).waitFor();

    // Hiding the green corner helps "red", which is drawn blue, and hurts "green".
    const redness = async (name) => {
      const src = await page.getByAltText(`The explanation of “${name}”`).getAttribute("src");
      return (
        await pixelsAt(page, src, [
          [4, 4],
          [28, 28],
        ])
      ).colours.map(([red, , blue]) => red - blue);
    };
    const [forRed, forGreen] = [await redness("red"), await redness("green")];
    assert.ok(forRed[0] > 30 && forRed[1] < 0, String(forRed));
    assert.ok(forGreen[0] < -30 && forGreen[1] > forGreen[0] + 30, String(forGreen));
    await assertAccessible(page);

    await press(page, "Explain all 8");
    await page.locator(".pair").nth(7).waitFor();
    await press(page, "Look closer at “green”");
    const { target, top } = await ended(page);
    assert.deepEqual([top[0].label, target.label], ["red", "green"]);

    await page.getByRole("radio", { name: "Attention graph" }).check();
    await page.locator(".pair").first().waitFor({ state: "detached" });
    await press(page, /^\s*Explain\s*$/);
    await page.getByText("The lit patches alone").waitFor();
  }));

test("a CSV gives the true classes, and a bad one loses nothing", () =>
  site.visit(
    COLOURS,
    async (page) => {
      const image = (name, colour) => ({ name, buffer: plain(colour) });
      await give(
        page,
        "drop",
        image("a.bmp", RED),
        image("e\u0301.bmp", GREEN),
        image("c.bmp", BLUE),
      );
      await finding(page, "is unsure about 0 of 3 images");
      assert.equal(await page.getByRole("radio", { name: "Mistakes" }).count(), 0);

      const buffer = Buffer.from("\ufefffile;label\r\na.bmp;red\r\n\u00e9.bmp;Blue\r\n\r\n");
      await choose(page, "from a CSV", { name: "truth.csv", mimeType: "text/csv", buffer });
      await finding(page, "is right about 1 of 2 images");
      await cards(page).last().tap();
      await page.getByAltText("The explanation of “blue”").waitFor();

      await give(page, "drop", { name: "bad.csv", buffer: "a.bmp,wolf" });
      await finding(page, "“wolf”, for a.bmp, is neither");
      await finding(page, "The true classes come from truth.csv.");
      assert.equal(await page.locator(".pair").count(), 1);
      await press(page, "Close");
      await page.locator(".folder").waitFor({ state: "detached" });
    },
    { hasTouch: true, viewport: { width: 360, height: 740 } },
  ));

test("a table of true classes dropped with loose images is not taken for predictions", () =>
  site.visit(COLOURS, async (page) => {
    const images = ["a.bmp", "b.bmp"].map((name) => ({ name, buffer: plain(RED) }));
    await give(page, "drop", ...images, {
      name: "x.csv",
      buffer: "file,true class\na.bmp,0\nb.bmp,1",
    });
    await finding(page, "is right about 1 of 2 images");
    await page.locator("keyhole-explainer[state=idle]").waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
  }));

test("it can be stopped and continued, and starts again for another model", () =>
  site.visit(COLOURS, async (page) => {
    await choose(page, "Folder", folder);
    await page.locator(".folder").getByRole("button", { name: "Stop" }).dispatchEvent("click");
    await finding(page, /\d+ files? left/);
    await page.locator(".folder").getByRole("button", { name: "Continue" }).click();
    await finding(page, "190 of 198");

    const parts = ["model.safetensors", "config.json"].map((name) =>
      fixture(`timm-resnet/${name}`),
    );
    await give(page, "drop", ...parts);
    await finding(page, /model.safetensors is unsure about \d+ of 200/);
    const names = new Set(await texts(page.locator(".grid .name")));
    assert.ok([...names].every((name) => /^(cat|dog|bird|fish|frog)$/.test(name)));
  }));
