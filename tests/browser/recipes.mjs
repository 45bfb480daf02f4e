// The snippets of docs/embedding.md, and an app that has the package installed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, createServer, preview } from "vite";
import { root } from "../../scripts/shell.mjs";
import { setAttributes } from "./hosting.mjs";
import { ended } from "./site.mjs";

const DOC = readFileSync(join(root, "docs/embedding.md"), "utf8");

/** The first block of code under a heading, with Keyhole at `siteAddress`. */
export function recipe(heading, siteAddress = "") {
  const [, section] = DOC.split(`\n## ${heading}\n`);
  const [, , code] = section.match(/^(`{3,})\w+\n(.*?)\n\1$/ms);
  return code.replaceAll("https://example.org/keyhole/", siteAddress);
}

/** The saved lorikeet shows, and a new question about it gets the model's answer. */
export async function assertWorks(scope) {
  assert.equal((await ended(scope)).target.label, "lorikeet");
  await scope.locator(".roots button").first().waitFor();
  const job = { method: "occlusion", window: "224", stride: "224" };
  await setAttributes(scope.locator("keyhole-explainer"), job);
  const { method, target } = await ended(scope);
  assert.deepEqual([method, target.label], ["occlusion", "lorikeet"]);
}

/** Gives what it printed. */
export function npm(folder, ...args) {
  const options = { cwd: folder, encoding: "utf8", shell: process.platform === "win32" };
  return execFileSync("npm", [...args, "--no-audit", "--no-fund"], options).trim();
}

/** Writes the Vite recipe as an app in `folder`, and installs Keyhole there from `source`. */
export function makeApp(folder, source) {
  mkdirSync(join(folder, "public"), { recursive: true });
  const write = (name, text) => writeFileSync(join(folder, name), text);
  write("package.json", '{ "type": "module" }');
  write("index.html", '<!doctype html><script type="module" src="/main.js"></script>');
  write("main.js", recipe("A Vite app"));
  npm(folder, "install", source);
  const saved = "node_modules/keyhole/dist/samples/lorikeet.sag.keyhole.json";
  write("public/dog.keyhole.json", readFileSync(join(folder, saved)));
}

/** Tries the app under Vite's development server, and as it is built. */
export async function assertAppWorks(site, folder) {
  const listening = { host: "127.0.0.1", port: 0 };
  const config = {
    root: folder,
    base: "/app/",
    logLevel: "warn",
    server: listening,
    preview: listening,
  };
  const starts = [
    async () => (await createServer(config)).listen(),
    () => build(config).then(() => preview(config)),
  ];
  for (const start of starts) {
    const server = await start();
    try {
      await site.visit(server.resolvedUrls.local[0], async (page) => {
        await assertWorks(page);
        assert.equal(await page.title(), "lorikeet");
        await setAttributes(page.locator("keyhole-explainer"), { src: "", sample: "dog" });
        assert.equal((await ended(page)).target.label, "golden retriever");
      });
    } finally {
      await server.close();
    }
  }
}
