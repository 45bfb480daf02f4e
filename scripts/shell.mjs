// What every step needs: where things are, how to run a program, and how to skip finished work.
// Only Node's own modules are imported, since this runs before the npm packages are installed.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const userCache =
  { darwin: join(homedir(), "Library/Caches"), win32: process.env.LOCALAPPDATA }[
    process.platform
  ] ??
  (process.env.XDG_CACHE_HOME || join(homedir(), ".cache"));

/** Toolchains, weights and cargo's output. The command line keeps its models here too. */
export const cache = process.env.KEYHOLE_CACHE || join(userCache, "keyhole");

/** A failure whose message says all that the user needs, so no stack trace is shown. */
export class StepFailed extends Error {}

/** Runs a program in the checkout, showing its output. */
export function run(program, args, env = process.env) {
  const { status, error } = spawnSync(program, args, { cwd: root, env, stdio: "inherit" });
  if (status !== 0) {
    throw new StepFailed(`\`${[program, ...args].join(" ")}\` failed. ${error?.message ?? ""}`);
  }
}

/** What a program prints, or nothing if it is missing or fails. */
export function outputOf(program, args, env = process.env) {
  const options = { cwd: root, env, encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY };
  const { status, stdout } = spawnSync(program, args, options);
  return status === 0 ? stdout.trim() : undefined;
}

/** Runs a script of an installed npm package, given by its path inside `node_modules`. */
export function runTool(script, args) {
  run(process.execPath, [join(root, "node_modules", script), ...args]);
}

/** `env` with a folder put first in one of its search paths. */
export function withPath(env, folder, name = "PATH") {
  // Windows spells it `Path`.
  const key = Object.keys(env).find((key) => key.toUpperCase() === name) ?? name;
  return { ...env, [key]: [folder, env[key]].filter(Boolean).join(delimiter) };
}

export function sha256(bytes) {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Calls `make`, unless `stamp` records that it has already finished for this `input`. */
export function unlessFresh(stamp, input, make) {
  const digest = sha256(input);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  make();
  writeFileSync(stamp, digest);
}

/** Installs the npm packages of the checkout, or of a folder in it that has its own. */
export function installPackages(folder = ".") {
  const lock = readFileSync(join(root, folder, "package-lock.json"));
  unlessFresh(join(root, folder, "node_modules/installed.stamp"), lock, () => {
    const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
    const args = ["ci", "--prefix", folder, ...flags];
    // On Windows `npm` is a batch file, which only a shell can start.
    if (process.platform === "win32") run("cmd", ["/c", "npm", ...args]);
    else run("npm", args);
  });
}
