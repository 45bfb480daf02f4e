// Installs the last commit as a user would. It compiles releases, so it is not part of `npm test`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { root, run } from "../../scripts/shell.mjs";
import { nativeEnv } from "../../scripts/toolchain.mjs";
import { assertAppWorks, makeApp, npm } from "../browser/recipes.mjs";
import { samplePath, startSite } from "../browser/site.mjs";

const folder = mkdtempSync(join(tmpdir(), "keyhole-"));
const clone = join(folder, "keyhole");
run("git", ["clone", "--quiet", root, clone]);
after(() => rmSync(folder, { recursive: true }));

async function assertInstalls(name, source) {
  makeApp(join(folder, name), source);
  const site = await startSite();
  await assertAppWorks(site, join(folder, name)).finally(() => site.stop());
}

test("npm pack, in a fresh clone, gives a tarball that works in a Vite app", () =>
  assertInstalls("from-tarball", join(clone, npm(clone, "pack", "--silent"))));

test("npm install from a git URL works in a Vite app", () =>
  assertInstalls("from-git", `git+${pathToFileURL(clone)}`));

test("cargo install from a git URL gives a command line that works", () => {
  const source = ["--git", pathToFileURL(clone).href, "--locked"];
  run("cargo", ["install", ...source, "--root", folder], nativeEnv());
  const printed = execFileSync(join(folder, "bin/keyhole"), [
    "classify",
    samplePath("dog"),
    "--json",
  ]);
  assert.equal(JSON.parse(printed).top[0].label, "golden retriever");
});
