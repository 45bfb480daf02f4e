// Picking and painting on the photo, and whether the pictures shown are those that the model gets.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import {
  litNodes,
  lorikeet,
  modelRequests,
  nodeOf,
  onPhoto,
  PHONE,
  pressPatch,
  swipe,
  visitSaved,
} from "./graphs.mjs";
import { range } from "./seeded.mjs";
import { assertClose, ended, startSite } from "./site.mjs";

const SIDE_PX = 224;
const saved = lorikeet();
const { sag } = saved;
const [bird] = sag.nodes;
const allBut = (patches) => range(49).filter((patch) => !patches.includes(patch));

let site, oracle;
before(async () => {
  site = await startSite();
  oracle = await site.open("blank.html");
  await oracle.evaluate(async (saved) => {
    const { createExplainer } = await import("./keyhole.js");
    window.session = await (await createExplainer({ device: "cpu", workers: 1 })).open(saved);
  }, saved);
});
after(() => site.stop());

/** What the core itself says of a mask. */
const ask = (call, mask, baseline = "black") =>
  oracle.evaluate(
    ([call, { kept, patches }, baseline]) =>
      window.session[call]({
        mask: kept ? { kept: Uint8Array.from(kept) } : { patches },
        baseline,
      }),
    [call, mask, baseline],
  );

/** The RGB values of an image's address, at the model's size. */
const pixelsOf = (url) =>
  oracle.evaluate(
    async ([src, side]) => {
      const image = Object.assign(new Image(), { src });
      await image.decode();
      const context = new OffscreenCanvas(side, side).getContext("2d");
      context.drawImage(image, 0, 0, side, side);
      return [...context.getImageData(0, 0, side, side).data].filter((_, i) => i % 4 < 3);
    },
    [url, SIDE_PX],
  );
const drawnOn = async (canvas) => pixelsOf(await canvas.first().evaluate((it) => it.toDataURL()));

async function assertIsModelInput(canvas, mask, baseline) {
  const expected = await pixelsOf(await ask("picture", mask, baseline));
  const found = await drawnOn(canvas);
  const gap = found.reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  assert.ok(gap <= 2, `off by ${gap} levels of 255`);
}

/** Waits for the answer to the latest selection, and checks it against the core's. */
async function assertAnswered(page, mask, baseline) {
  const text = await page.locator(".meter[aria-busy=false] strong").innerText();
  const { probability } = await ask("whatIf", mask, baseline);
  assertClose([Number(text.match(/[\d.]+/)) / 100], [probability], 0.0011, text);
}

const choose = (page, name) => page.getByRole("radio", { name, exact: true }).check();
const onThePhoto = (page) => page.locator(".trial canvas");

test("a saved score answers at once, and the overlapping nodes light up with their edges", () =>
  visitSaved(site, saved, async (page) => {
    await page.locator(".roots button").first().click();
    await assertAnswered(page, bird);
    const [gone, ...rest] = bird.patches;
    await pressPatch(page, gone);
    await assertAnswered(page, { patches: rest });
    assert.deepEqual(modelRequests(page), []);

    const { found, expected } = await litNodes(page, sag, rest);
    assert.deepEqual(found, expected);
    assert.ok(found.length > 0 && found.length < sag.nodes.length);
    const leaving = sag.edges.filter(({ from }) => found.includes(`${sag.nodes[from].patches}`));
    assert.equal(await page.locator(".lit .edge").count(), leaving.length);
    await assertAccessible(page);

    await page.getByRole("button", { name: "Clear" }).click();
    assert.equal(await page.locator(".lit, .trial canvas").count(), 0);
  }));

test("the model loads for a new question, and after quick clicks the last one is answered", () =>
  visitSaved(site, saved, async (page) => {
    await choose(page, "Hide");
    const hidden = [9, 10, 16, 17, 24, 25, 31];
    for (const patch of hidden) await pressPatch(page, patch);
    await assertAnswered(page, { patches: allBut(hidden) });
    assert.match(await page.locator(".meter").innerText(), /Without 7 patches/);
    await choose(page, "Keep only");
    await assertAnswered(page, { patches: hidden });
    assert.deepEqual(await ended(page), saved);
  }));

test("the patches are picked by keyboard and by touch", () =>
  visitSaved(
    site,
    saved,
    async (page) => {
      await page.locator(".patch[tabindex='0']").focus();
      for (const key of ["ArrowUp", "Space", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
      await pressPatch(page, 6, { how: "tap" });
      const pressed = page.locator(".patch[aria-pressed=true]");
      const labels = await pressed.evaluateAll((all) =>
        all.map((it) => it.ariaLabel.split(",")[0]),
      );
      assert.deepEqual(labels, ["Patch 6", "Patch 16", "Patch 17"]);
      await assertAnswered(page, { patches: [6, 16, 17] });
    },
    PHONE,
  ));

/** The mask that the photo shows: the lorikeet has no pure black of its own. */
async function paintedMask(page) {
  const rgb = await drawnOn(onThePhoto(page));
  return {
    kept: range(SIDE_PX ** 2).map((i) => Number(rgb.slice(3 * i, 3 * i + 3).some(Boolean))),
  };
}

function centreOfHidden({ kept }) {
  const hidden = range(kept.length).filter((i) => !kept[i]);
  const mean = (of) => hidden.reduce((sum, i) => sum + of(i) + 0.5, 0) / hidden.length / SIDE_PX;
  return [mean((i) => i % SIDE_PX), mean((i) => Math.floor(i / SIDE_PX))];
}

for (const [how, options] of Object.entries({
  mouse: { style: "transform: translate(90px, 30px) scale(0.7); transform-origin: 0 0" },
  finger: PHONE,
})) {
  test(`a stroke of the ${how} hides just what it covers, and that is what the model scores`, () =>
    visitSaved(
      site,
      saved,
      async (page) => {
        await choose(page, "Brush");
        await choose(page, "Hide");
        const [from, to] = [await onPhoto(page, 0.2, 0.2), await onPhoto(page, 0.6, 0.4)];
        if (how === "finger") await swipe(page, [from, to]);
        else {
          await page.mouse.move(from.x, from.y);
          await page.mouse.down();
          await page.mouse.move(to.x, to.y, { steps: 2 });
          await page.mouse.up();
        }
        await page.locator(".meter[aria-busy=false]").getByText("painted part").waitFor();
        const mask = await paintedMask(page);
        assertClose(centreOfHidden(mask), [0.4, 0.3], 0.015, "the stroke's middle");
        await assertIsModelInput(onThePhoto(page), mask);
        await assertAnswered(page, mask);
        assert.ok((await page.locator(".lit").count()) > 0);
      },
      options,
    ));
}

test("beside a heatmap, the keyboard paints, and the answer follows the baseline", () =>
  site.visit("?sample=lorikeet&method=occlusion&window=224&device=cpu&workers=1", async (page) => {
    await ended(page);
    await choose(page, "Brush");
    await page.locator(".brush .patch[tabindex='0']").press("Space");
    await page.locator(".meter[aria-busy=false]").getByText("painted part").waitFor();
    const mask = await paintedMask(page);
    assertClose(centreOfHidden(mask), [0.5, 0.5], 0.01, "the dab's middle");
    await assertAnswered(page, mask);

    await page.locator("keyhole-explainer").evaluate((it) => it.setAttribute("baseline", "blur"));
    assert.equal((await ended(page)).settings.baseline, "blur");
    await assertAnswered(page, mask, "blur");
    await assertIsModelInput(onThePhoto(page), mask, "blur");
    await assertAccessible(page);
  }));

for (const baseline of ["black", "mean", "blur"]) {
  test(`on ${baseline}, the roots, a node's card and the photo show the core's model input`, async () => {
    const pictures = {
      ...saved.pictures,
      baseline: await ask("picture", { patches: [] }, baseline),
    };
    await visitSaved(site, { ...saved, pictures }, async (page) => {
      const node = sag.nodes.at(-1);
      await nodeOf(page, node).hover();
      await assertIsModelInput(page.locator(".peek canvas"), node, baseline);
      await nodeOf(page, node).click();
      await assertIsModelInput(page.locator(".roots canvas"), bird, baseline);
      await pressPatch(page, 48);
      await assertIsModelInput(onThePhoto(page), { patches: [...node.patches, 48] }, baseline);
    });
  });
}

test("a thumbnail is the core's model input, with a faint grey copy of the rest", () =>
  visitSaved(site, saved, async (page) => {
    const seen = async (patches) => pixelsOf(await ask("picture", { patches }));
    for (const node of sag.nodes.filter(({ root }) => root)) {
      const href = await nodeOf(page, node).locator("image[href]").getAttribute("href");
      const [found, kept] = [await pixelsOf(href), await seen(node.patches)];
      const added = found.map((value, i) => value - kept[i]);
      const mean = (values) => values.reduce((sum, it) => sum + Math.abs(it), 0) / values.length;
      // Where little of the rest would show, little is added. JPEG accounts for a few levels.
      const rest = await seen(allBut(node.patches));
      const inside = added.filter((_, i) => kept[i] > 9 * rest[i] && kept[i] > 50);
      assert.ok(inside.length > 100 && mean(inside) < 12, `${mean(inside)} levels inside`);
      const outside = found.filter((_, i) => kept[i] === 0 && rest[i] > 0);
      assert.ok(mean(outside) > 20 && mean(outside) < 80, `${mean(outside)} levels outside`);
    }
  }));
