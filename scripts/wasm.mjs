// Compiles the Rust core into www/wasm: the module, its JavaScript glue and the generated types.

import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, run, runTool, unlessFresh } from "./shell.mjs";
import { targetFolder, WASM_TARGET, wasmEnv } from "./toolchain.mjs";

const folder = join(root, "www/wasm");

/** Runs a cargo command on the root crate, without its command line, for the browser. */
export function wasmCargo(command, ...args) {
  const target = ["--target", WASM_TARGET, "-p", "keyhole", "--no-default-features"];
  run("cargo", [command, "--release", ...target, ...args], wasmEnv());
}

export function buildWasm() {
  wasmCargo("build", "--lib");
  const compiled = join(targetFolder, WASM_TARGET, "release/keyhole.wasm");
  unlessFresh(join(folder, "bound.stamp"), readFileSync(compiled), () => {
    rmSync(folder, { recursive: true, force: true });
    const flags = ["--target", "web", "--omit-default-module-path", "--remove-name-section"];
    run("wasm-bindgen", [compiled, "--out-dir", folder, ...flags], wasmEnv());
  });
}

/** Takes minutes, and changes only the size, so only a release build does it. */
export function shrinkWasm() {
  const [wasm, shrunk] = [join(folder, "keyhole_bg.wasm"), join(folder, "shrunk.wasm")];
  unlessFresh(join(folder, "shrunk.stamp"), readFileSync(join(folder, "bound.stamp")), () => {
    runTool("binaryen/bin/wasm-opt", ["-Os", wasm, "-o", shrunk]);
    renameSync(shrunk, wasm);
  });
}
