// Time and memory of the page for a folder of 200 photos and one of 2,000, with the default model on
// the CPU. After `npm run build`, on Linux: `node bench/folder.mjs [SMALL LARGE]`.

import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "../scripts/shell.mjs";
import { choose, writeFolder } from "../tests/browser/colours.mjs";
import { ended, startSite } from "../tests/browser/site.mjs";

const SAMPLES = join(root, "www/public/samples");
const CLASSES = ["goldfish", "lorikeet", "golden retriever", "balloon"];
const SAMPLE_EVERY_MS = 500;

const photos = readdirSync(SAMPLES)
  .filter((name) => name.endsWith(".jpg"))
  .map((name) => readFileSync(join(SAMPLES, name)));

/** The proportional set size of all the browser's processes, which counts shared pages once. */
async function memoryMb(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const kilobytes = processInfo.map(({ id }) => {
    try {
      return Number(readFileSync(`/proc/${id}/smaps_rollup`, "utf8").match(/^Pss: +(\d+)/m)[1]);
    } catch {
      return 0; // It has ended since.
    }
  });
  return kilobytes.reduce((sum, size) => sum + size) / 1000;
}

/** In a new browser, once the model has loaded and run. */
async function measure(count) {
  const file = (_, i) => [`${CLASSES[i % CLASSES.length]}/${i}.jpg`, photos[i % photos.length]];
  const folder = writeFolder("photos", Object.fromEntries(Array.from({ length: count }, file)));
  const site = await startSite();
  try {
    const page = await site.open("?sample=dog&device=cpu&window=112&stride=112");
    page.setDefaultTimeout(0);
    await ended(page);
    const session = await site.browser.newBrowserCDPSession();
    const beforeMb = await memoryMb(session);
    await choose(page, "Folder", folder);
    await page.locator(".folder").waitFor();

    const startMs = performance.now();
    const done = page
      .locator(".folder[aria-busy=false]")
      .getByRole("radio", { name: `All ${count}` });
    let [peakMb, seconds] = [0, undefined];
    void done.waitFor().then(() => {
      seconds = (performance.now() - startMs) / 1000;
    });
    while (seconds === undefined) {
      await page.waitForTimeout(SAMPLE_EVERY_MS);
      peakMb = Math.max(peakMb, await memoryMb(session));
    }
    return { images: count, seconds, beforeMb, peakMb };
  } finally {
    await site.stop();
    rmSync(dirname(folder), { recursive: true });
  }
}

const [smallCount = 200, largeCount = 2000] = process.argv.slice(2).map(Number);
const [small, large] = [await measure(smallCount), await measure(largeCount)];
for (const { images, seconds, beforeMb, peakMb } of [small, large]) {
  const memory = `peak ${peakMb.toFixed(0)} MB (${beforeMb.toFixed(0)} MB before the folder)`;
  console.log(`${images} images: ${seconds.toFixed(1)} s, ${memory}`);
}
const ratio = (key) => (large[key] / small[key]).toFixed(2);
console.log(`${ratio("seconds")} times as long, with ${ratio("peakMb")} times the memory`);
