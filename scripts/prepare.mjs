// npm runs this for `npm pack` and for an install from git, which both need the built package. It
// also runs it for a plain `npm install` in the checkout, which should not take a quarter of an hour.

import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.mjs";

const { INIT_CWD = root, npm_command: command } = process.env;
const isInCheckout = join(realpathSync(INIT_CWD), "/").startsWith(root);

if (!isInCheckout || ["pack", "publish"].includes(command)) {
  const steps = ["weights", "small-wasm", "samples", "site"];
  // Standard output is left to npm, which names the tarball there.
  const options = { cwd: root, stdio: ["ignore", 2, 2] };
  process.exitCode =
    spawnSync(process.execPath, ["scripts/run.mjs", ...steps], options).status ?? 1;
}
