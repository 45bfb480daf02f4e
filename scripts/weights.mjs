// Fetches a catalogue model's files into the cache, where the command line also looks for them.

import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cache, root, StepFailed, sha256 } from "./shell.mjs";

export const catalogue = JSON.parse(readFileSync(join(root, "models/catalogue.json"), "utf8"));
export const [defaultModel] = catalogue;

/** Where a model's file lies, both in the cache and on the built site. */
export function modelPath(model, file) {
  return `models/${model.id}/${file.name}`;
}

export async function fetchWeights(model = defaultModel) {
  for (const file of model.files) {
    const path = join(cache, modelPath(model, file));
    if (existsSync(path) && sha256(readFileSync(path)) === file.sha256) continue;

    const url = `https://huggingface.co/${model.id}/resolve/main/${file.name}`;
    console.log(`Downloading ${url}`);
    const bytes = await download(url);
    if (sha256(bytes) !== file.sha256) {
      throw new StepFailed(`${url} does not have the checksum that models/catalogue.json gives.`);
    }
    mkdirSync(dirname(path), { recursive: true });
    const partial = `${path}.${process.pid}.part`;
    writeFileSync(partial, bytes);
    renameSync(partial, path);
  }
}

async function download(url) {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    throw new StepFailed(`Could not download ${url}: ${(error.cause ?? error).message}.`);
  }
}
