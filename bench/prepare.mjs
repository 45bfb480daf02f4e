// Installs the peers, and converts each model for them.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cache, root, run, unlessFresh } from "../scripts/shell.mjs";

export const modelsFolder = join(cache, "bench");

export function installPeers() {
  const lock = readFileSync(join(root, "bench/package-lock.json"));
  unlessFresh(join(root, "bench/node_modules/installed.stamp"), lock, () => {
    run("npm", ["ci", "--prefix", "bench", "--no-audit", "--no-fund"]);
  });
}

/** Makes whichever of the model's formats are missing from its folder. */
export function convert(folder, id, formats, seeded) {
  const path = join(modelsFolder, folder);
  const missing = [...new Set(["onnx", ...formats])].filter(
    (format) => !existsSync(join(path, `model.${format}`)),
  );
  if (missing.length > 0)
    run(python(), ["bench/export.py", path, id, ...missing, ...(seeded ? ["--seeded"] : [])]);
}

function python() {
  const venv = join(modelsFolder, "python");
  const packages = ["litert-torch", "onnx", "onnxscript", "timm"];
  if (!existsSync(venv)) run("python3", ["-m", "venv", venv]);
  unlessFresh(join(venv, "installed.stamp"), packages.join(), () => {
    run(join(venv, "bin/python"), ["-m", "pip", "install", ...packages]);
  });
  return join(venv, "bin/python");
}
