// What makes the site an installable web app that works offline.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "./bundle.mjs";
import { root, sha256 } from "./shell.mjs";

const COPIED = ["app.webmanifest", "icon-192.png", "icon-512.png"];

/** The files to add to the `site`'s. The worker lists them all, so any change is a new release. */
export async function webAppFiles(site) {
  const copied = COPIED.map((name) => [name, readFileSync(join(root, "www/web-app", name))]);
  const release = [...site, ...copied].map(([path, content]) => [path, sha256(content)]);
  const { files } = await bundle({
    inputs: { worker: "web-app/service-worker.ts" },
    output: { format: "iife" },
    define: { RELEASE: JSON.stringify(Object.fromEntries(release)) },
  });
  return [...copied, ["service-worker.js", ...files.values()]];
}
