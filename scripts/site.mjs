// Writes the static site to dist/, and serves it.

import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, preview } from "vite";
import { writeFirstSample } from "./samples.mjs";
import { root, runTool } from "./shell.mjs";
import { fileTable, modelFiles, siteFiles } from "./site-files.mjs";

const configFile = join(root, "vite.config.ts");
export const dist = join(root, "dist");

export async function buildSite() {
  await writeFirstSample();
  await build({ configFile, plugins: [fileTable([...siteFiles().keys()])] });
  for (const [path, source] of modelFiles()) cpSync(source, join(dist, path));
  runTool("typescript/bin/tsc", ["-p", "www/tsconfig.types.json"]);
  cpSync(join(root, "www/wasm/keyhole.d.ts"), join(dist, "types/wasm/keyhole.d.ts"));
  writeFileSync(join(dist, "keyhole.d.ts"), 'export * from "./types/keyhole.js";\n');
}

export async function serveSite() {
  const server = await preview({ configFile });
  console.log(`Keyhole is at ${server.resolvedUrls.local[0]}`);
}
