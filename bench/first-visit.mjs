// How long a first visit takes to show its explained sample, and how much it fetches until then.
// Run it after `npm run build`: node bench/first-visit.mjs

import { startSite } from "../tests/browser/site.mjs";

const VISITS = 9;

/** Runs in the page. It waits for every picture to be decoded, and for one more frame. */
async function whenShown() {
  const frame = () => new Promise(requestAnimationFrame);
  const root = () => document.querySelector("keyhole-explainer[state=done]")?.shadowRoot;
  while (!root()?.querySelector(".roots")) await frame();
  await Promise.all([...root().querySelectorAll("img")].map((image) => image.decode()));
  await frame();
  const files = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
  return {
    ms: performance.now(),
    bytes: files.reduce((sum, file) => sum + file.decodedBodySize, 0),
  };
}

const site = await startSite();
const visits = [];
for (let visit = 0; visit < VISITS; visit++) {
  const page = await site.open("blank.html");
  await page.addInitScript(`window.shown = (${whenShown})()`);
  await page.goto(site.base);
  visits.push(await page.evaluate(() => window.shown));
  await page.close();
}
await site.stop();

const times = visits.map(({ ms }) => Math.round(ms)).sort((a, b) => a - b);
console.log(`${Math.max(...visits.map(({ bytes }) => bytes))} bytes, uncompressed`);
console.log(`${times[VISITS >> 1]} ms (median of ${VISITS}; from ${times[0]} to ${times.at(-1)})`);
