// Converts each model for the peers.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { cache, run, unlessFresh } from "../scripts/shell.mjs";

export const modelsFolder = join(cache, "bench");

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
