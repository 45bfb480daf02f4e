// Finds a browser for the tests and the benchmark, and a software GPU for the native tests.

import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";
import which from "which";
import { StepFailed, withPath } from "./shell.mjs";

const BROWSERS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "microsoft-edge",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "C:/Program Files/Google/Chrome/Application/chrome.exe",
  "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
];

export function findBrowser() {
  const chosen = process.env.KEYHOLE_BROWSER;
  const names = chosen ? [chosen] : [...BROWSERS, chromium.executablePath()];
  const found = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (found) return found;
  throw new StepFailed(
    "The tests need Chromium or Chrome. Install one (`sudo apt-get install chromium`, or " +
      "`npx playwright-core install chromium`), or give its path in KEYHOLE_BROWSER.",
  );
}

/** A headless browser that has WebGPU, on a software adapter if the machine has no GPU. */
export function launchBrowser(args = []) {
  return chromium.launch({
    executablePath: findBrowser(),
    args: ["--enable-unsafe-webgpu", "--disable-quic", ...args],
  });
}

/** `env`, with the browser's software Vulkan driver where Linux has no driver of its own. */
export function withVulkan(env) {
  const hasDriver = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"].some(
    (folder) => existsSync(folder) && readdirSync(folder).length > 0,
  );
  if (process.platform !== "linux" || env.VK_ICD_FILENAMES || hasDriver) return env;

  // Debian's `chromium` is a script, which lies apart from the browser's own folder.
  const driver = [dirname(realpathSync(findBrowser())), "/usr/lib/chromium"]
    .map((folder) => join(folder, "vk_swiftshader_icd.json"))
    .find(existsSync);
  if (!driver) {
    throw new StepFailed(
      "The GPU tests need a Vulkan driver. Run `sudo apt-get install mesa-vulkan-drivers`.",
    );
  }
  console.log(`There is no Vulkan driver, so the GPU tests use the browser's: ${driver}`);
  return withPath({ ...env, VK_ICD_FILENAMES: driver }, dirname(driver), "LD_LIBRARY_PATH");
}
