// Compiles the Rust core into www/wasm: the module, its JavaScript glue and the generated types.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, run, unlessFresh } from "./shell.mjs";
import { targetFolder, WASM_TARGET, wasmEnv } from "./toolchain.mjs";

const folder = join(root, "www/wasm");

/** Natively these are built for speed. In the wasm that would pass its limit of 3 MB gzipped. */
const BUILT_SMALL = ["burn-flex", "zune-jpeg"].map(
  (name) => `--config=profile.release.package.${name}.opt-level="s"`,
);

/** Runs a cargo command for the browser, without the command line. */
export function wasmCargo(command, ...args) {
  const target = ["--target", WASM_TARGET, "--no-default-features"];
  run("cargo", [command, "--release", ...target, ...BUILT_SMALL, ...args], wasmEnv());
}

export function buildWasm() {
  wasmCargo("build", "-p", "keyhole-wasm");
  bind();
}

/** Link-time optimisation takes minutes and mainly changes the size, so only a release does it. */
export function buildSmallWasm() {
  wasmCargo("rustc", "-p", "keyhole-wasm", "--", "-Clto=fat", "-Ccodegen-units=1");
  bind();
}

function bind() {
  const compiled = join(targetFolder, WASM_TARGET, "release/keyhole_wasm.wasm");
  unlessFresh(join(folder, "bound.stamp"), readFileSync(compiled), () => {
    rmSync(folder, { recursive: true, force: true });
    const flags = ["--target", "web", "--omit-default-module-path", "--remove-name-section"];
    run(
      "wasm-bindgen",
      [compiled, "--out-dir", folder, "--out-name", "keyhole", ...flags],
      wasmEnv(),
    );
  });
}
