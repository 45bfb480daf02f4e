// Finds or installs what compiles the Rust, and gives the environments to run cargo in.

import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import { cache, outputOf, root, run, StepFailed, unlessFresh, withPath } from "./shell.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST_VERSION = "1.96";

/** Outside the checkout, so that a fresh clone does not compile burn again. */
export const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR || join(cache, "target"));

/** The environment for the user's own cargo. */
export function nativeEnv() {
  if (!outputOf("cargo", ["--version"])) {
    throw new StepFailed("Keyhole needs Rust. Install it from https://rustup.rs and try again.");
  }
  claimTargetFolder();
  return { ...process.env, CARGO_TARGET_DIR: targetFolder };
}

/** The environment for a cargo that can build wasm, with wasm-bindgen on the path. */
export function wasmEnv() {
  return withWasmBindgen(withWasmTarget(nativeEnv()));
}

// Cargo judges freshness by file times alone, so it would take another checkout's later build for
// this one's. Touching each crate's root makes it compile them again.
function claimTargetFolder() {
  mkdirSync(targetFolder, { recursive: true });
  unlessFresh(join(targetFolder, "checkout.stamp"), root, () => {
    const crates = readdirSync(join(root, "crates")).map((name) => join("crates", name));
    const roots = [".", ...crates].map((crate) => join(root, crate, "src/lib.rs"));
    for (const file of roots.filter(existsSync)) utimesSync(file, new Date(), new Date());
  });
}

function hasWasmTarget(env) {
  const libraries = outputOf("rustc", ["--print", "target-libdir", "--target", WASM_TARGET], env);
  return libraries !== undefined && existsSync(libraries);
}

function withWasmTarget(env) {
  const prefix = join(cache, "rust");
  const conda = withPath(env, join(prefix, process.platform === "win32" ? "Library/bin" : "bin"));
  // One that was installed here comes first: a change of toolchain would compile burn again.
  const present = [conda, env].find(hasWasmTarget);
  if (present) return present;

  console.log(`Installing Rust's ${WASM_TARGET} target.`);
  outputOf("rustup", ["target", "add", WASM_TARGET], env);
  if (hasWasmTarget(env)) return env;

  const manager = ["micromamba", "mamba", "conda"].find((name) => outputOf(name, ["--version"]));
  if (!manager) {
    throw new StepFailed(
      `Rust cannot build for the browser yet. Run \`rustup target add ${WASM_TARGET}\`, or install ` +
        "micromamba, mamba or conda, with which this command fetches a toolchain itself.",
    );
  }
  const packages = ["rust", `rust-std-${WASM_TARGET}`].map((it) => `${it}=${CONDA_RUST_VERSION}`);
  run(manager, ["create", "-y", "-p", prefix, "-c", "conda-forge", ...packages]);
  return conda;
}

// The program must be of exactly the library's version.
function withWasmBindgen(env) {
  const lock = readFileSync(join(root, "Cargo.lock"), "utf8");
  const [, version] = lock.match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  const prefix = join(cache, `wasm-bindgen-${version}`);
  const cached = withPath(env, join(prefix, "bin"));
  if (outputOf("wasm-bindgen", ["--version"], cached) !== `wasm-bindgen ${version}`) {
    run("cargo", [
      "install",
      "wasm-bindgen-cli",
      "--version",
      version,
      "--debug",
      "--root",
      prefix,
    ]);
  }
  return cached;
}
