// Measures in Chromium, with a new browser for each task so that no compiled code carries over.

import { launchBrowser } from "../../scripts/browser.mjs";

// Headless Chromium on Linux uses a real GPU only when told to.
const FLAGS =
  process.platform === "linux"
    ? ["--enable-gpu", "--use-angle=vulkan", "--enable-features=Vulkan", "--disable-vulkan-surface"]
    : [];

export const name = "Chromium";

export async function measure(task) {
  const browser = await launchBrowser(task.device === "cpu" ? [] : FLAGS);
  try {
    const page = await browser.newPage();
    await page.goto(`${task.site}/bench/hosts/page.html`);
    // The first request can fail while the GPU process is starting.
    await page.evaluate(() => navigator.gpu?.requestAdapter());
    return await page.evaluate(
      async (task) => (await import("/bench/measure.mjs")).measure(task),
      task,
    );
  } finally {
    await browser.close();
  }
}
