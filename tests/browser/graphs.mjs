// Graphs for tests and benchmarks, and the ways to look at them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { ended } from "./site.mjs";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** The graph that the built page opens on. */
export function lorikeet() {
  return JSON.parse(readFileSync(join(root, "dist/samples/lorikeet.sag.keyhole.json"), "utf8"));
}

/** A made-up graph under these roots, in which random nodes are expanded until it is this large. */
export function grownGraph(random, roots, nodeCount) {
  const nodes = roots.map((patches) => ({ patches, probability: 0.9, root: true, more: false }));
  const edges = [];
  const waiting = [...nodes];
  while (nodes.length < nodeCount && waiting.length > 0) {
    const [parent] = waiting.splice(random(Math.min(waiting.length, 12)), 1);
    for (const removed of parent.patches.length > 1 ? parent.patches : []) {
      const patches = parent.patches.filter((patch) => patch !== removed);
      let to = nodes.findIndex((node) => `${node.patches}` === `${patches}`);
      if (to < 0) {
        const probability = parent.probability * (0.5 + random(50) / 100);
        to = nodes.push({ patches, probability, root: false, more: false }) - 1;
        waiting.push(nodes[to]);
      }
      edges.push({ from: nodes.indexOf(parent), to, removed });
    }
  }
  return { nodes, edges };
}

/** Each line is `{ row, from, to }`: it leaves that row at one place and meets the next at another. */
export function countCrossings(lines) {
  const cross = (a, b) => a.row === b.row && a.from < b.from && a.to > b.to;
  return lines.reduce((sum, one) => sum + lines.filter((other) => cross(one, other)).length, 0);
}

export function linesOf({ places }) {
  return places.flatMap(({ row, column, children }) =>
    children.map((child) => ({ row, from: column, to: child.column })),
  );
}

/** Runs a test on someone else's page that shows this explanation. `style` is the element's. */
export function visitSaved(site, explanation, test, { style = "", ...options } = {}) {
  site.files.set("shown.keyhole.json", JSON.stringify(explanation));
  site.files.set(
    "shown.html",
    `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
    <title>A lesson</title><script type="module" src="keyhole.js"></script>
    <main><h1>A lesson</h1>
    <keyhole-explainer src="shown.keyhole.json" device="cpu" workers="1" style="${style}"></keyhole-explainer>
    </main>`,
  );
  const run = async (page) => {
    await ended(page);
    await test(page);
  };
  return site.visit("shown.html", run, options);
}

export const modelRequests = (page) => page.requests.filter((url) => /\.wasm|models\//.test(url));

export const nodeOf = (page, { patches }) => page.locator(`.node[data-key="${patches}"]`);

export async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** The place on the screen that is this far across and down the photo, from 0 to 1. */
export async function onPhoto(page, across, down) {
  const photo = page.locator(".picker");
  await photo.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await photo.boundingBox();
  return { x: x + across * width, y: y + down * height };
}

/** Clicks or taps the photo itself, near where the patch peaks. */
export async function pressPatch(page, patch, { grid = 7, how = "click" } = {}) {
  const along = (index) => 0.02 + (0.96 * index) / (grid - 1);
  const { x, y } = await onPhoto(page, along(patch % grid), along(Math.floor(patch / grid)));
  await (how === "tap" ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
}

/** Moves fingers in straight lines. Each is a pair of places: where it lands, and where it lifts. */
export async function swipe(page, ...fingers) {
  const STEPS = 8;
  const browser = await page.context().newCDPSession(page);
  for (let step = 0; step <= STEPS; step++) {
    const touchPoints = fingers.map(([from, to], id) => ({
      id,
      x: from.x + ((to.x - from.x) * step) / STEPS,
      y: from.y + ((to.y - from.y) * step) / STEPS,
    }));
    const type = step === 0 ? "touchStart" : "touchMove";
    await browser.send("Input.dispatchTouchEvent", { type, touchPoints });
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  // Fingers that lift while moving fling the page, and the next tap would only stop that.
  await page.waitForTimeout(300);
  await browser.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

/** The keys of the nodes that are lit, and of those that share a patch with these. */
export async function litNodes(page, sag, patches) {
  const lit = page.locator(".lit .node");
  const overlapping = sag.nodes.filter((node) => node.patches.some((it) => patches.includes(it)));
  return {
    found: await lit.evaluateAll((nodes) => nodes.map((node) => node.dataset.key)),
    expected: overlapping.map((node) => `${node.patches}`),
  };
}
