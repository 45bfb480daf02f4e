// Measures in Chromium, with a new browser for each task so that no compiled code carries over.

import { setTimeout as delay } from "node:timers/promises";
import { launchBrowser } from "../../scripts/browser.mjs";

export const name = "Chromium";

/** Headless Chromium on Linux needs these for a real GPU, and can hang on them if there is none. */
const VULKAN_FLAGS = [
  "--enable-gpu",
  "--use-angle=vulkan",
  "--enable-features=Vulkan",
  "--disable-vulkan-surface",
];
const VULKAN_PATIENCE_MS = 10_000;
/** Without this, the GPU's clock ticks more slowly than most kernels run. */
const PROFILE_FLAG = "--enable-webgpu-developer-features";

async function inBrowser(flags, work) {
  const browser = await launchBrowser(flags);
  return work(browser).finally(() => browser.close());
}

async function openPage(browser, site) {
  const page = await browser.newPage();
  await page.goto(`${site}/bench/hosts/page.html`);
  // The first request can fail while the GPU process is starting.
  await page.evaluate(() => navigator.gpu?.requestAdapter());
  return page;
}

function hasVulkan(site) {
  const hasAdapter = async (browser) => {
    const page = await openPage(browser, site);
    return page.evaluate(async () => !!(await navigator.gpu.requestAdapter()));
  };
  const giveUp = delay(VULKAN_PATIENCE_MS, false, { ref: false });
  return inBrowser(VULKAN_FLAGS, (browser) =>
    Promise.race([hasAdapter(browser).catch(() => false), giveUp]),
  );
}

let vulkan;

export async function measure(task) {
  const flags = task.profile ? [PROFILE_FLAG] : [];
  if (task.device !== "cpu" && process.platform === "linux") {
    vulkan ??= await hasVulkan(task.site);
    if (vulkan) flags.push(...VULKAN_FLAGS);
  }
  return inBrowser(flags, async (browser) => {
    const page = await openPage(browser, task.site);
    return page.evaluate(async (task) => {
      const { measure } = await import("/bench/measure.mjs");
      // The wasm throws plain objects, whose messages would not leave the page.
      return measure(task).catch((error) => Promise.reject(new Error(error.message)));
    }, task);
  });
}
