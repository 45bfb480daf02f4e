// Compiles the Rust core into www/wasm: the module, its JavaScript glue and the generated types.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, run, unlessFresh } from "./shell.mjs";
import { targetFolder, WASM_TARGET, wasmEnv } from "./toolchain.mjs";

const folder = join(root, "www/wasm");

/** Runs a cargo command on the root crate, without its command line, for the browser. */
export function wasmCargo(command, ...args) {
  const target = ["--target", WASM_TARGET, "-p", "keyhole", "--no-default-features"];
  run("cargo", [command, "--release", ...target, ...args], wasmEnv());
}

export function buildWasm() {
  wasmCargo("build", "--lib");
  bind();
}

/** Link-time optimisation takes minutes and mainly changes the size, so only a release does it. */
export function buildSmallWasm() {
  wasmCargo("rustc", "--lib", "--crate-type", "cdylib", "--", "-Clto=fat", "-Ccodegen-units=1");
  bind();
}

function bind() {
  const compiled = join(targetFolder, WASM_TARGET, "release/keyhole.wasm");
  unlessFresh(join(folder, "bound.stamp"), readFileSync(compiled), () => {
    rmSync(folder, { recursive: true, force: true });
    const flags = ["--target", "web", "--omit-default-module-path", "--remove-name-section"];
    run("wasm-bindgen", [compiled, "--out-dir", folder, ...flags], wasmEnv());
  });
}
