// Writes dist/keyhole-offline.html, from the site that has just been built.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { StepFailed } from "./shell.mjs";
import { bundleInline, escaped, packed } from "./single-file.mjs";
import { dist, EXPORT_PAGE, NOTICES, withNotices } from "./site.mjs";
import { modelFiles, siteFiles } from "./site-files.mjs";
import { catalogue, fetchWeights } from "./weights.mjs";

/** What Keyhole looks for in a model's folder. Whatever else lies there stays out of the file. */
const IN_FOLDER =
  /^(model\.(safetensors|onnx([._]data)?)|pytorch_model\.bin|(preprocessor_)?config\.json|labels\.(txt|json))$/;

/** `--model` adds one, which the page then opens with. `--out` names another file to write. */
export async function buildOfflineFile(args) {
  const options = { model: { type: "string" }, out: { type: "string" } };
  const { model, out } = parseArgs({ args, options, strict: false }).values;
  const other = model === undefined ? undefined : await otherModel(model);
  const path = out ? fromUser(out) : join(dist, "keyhole-offline.html");
  const sources = [...siteFiles(), [EXPORT_PAGE, join(dist, EXPORT_PAGE)], ...(other?.files ?? [])];

  let { html, assets } = await bundleInline("index.html", "offline");
  html = withNotices(html, readFileSync(join(dist, NOTICES), "utf8"));
  if (other) html = html.replace(/(?<=<main>.*<keyhole-explainer)/s, () => other.attribute);
  const end = html.lastIndexOf("</body>");

  function* pieces() {
    yield html.slice(0, end);
    for (const [name, content] of assets) yield* packed(name, content);
    for (const [name, source] of new Map(sources)) yield* packed(name, readFileSync(source));
    yield html.slice(end);
  }
  await writeFile(path, pieces());
  console.log(`Wrote ${path} (${Math.round(statSync(path).size / 1e6)} MB)`);
}

/** `named` is an id from the catalogue, or a model's file or folder. */
async function otherModel(named) {
  const chosen = (address, files) => ({ attribute: ` model="${escaped(address)}"`, files });
  const listed = catalogue.find(({ id }) => id === named);
  if (listed) {
    await fetchWeights(listed);
    return chosen(listed.id, modelFiles(listed));
  }
  const path = fromUser(String(named));
  if (!existsSync(path)) {
    throw new StepFailed(`${named} is not an id in models/catalogue.json, nor a file or a folder.`);
  }
  const isFolder = statSync(path).isDirectory();
  const folder = isFolder ? path : join(path, "..");
  const [name, site] = [basename(path), `./${isFolder ? `${basename(path)}/` : ""}`];
  const belongs = (other) => (isFolder ? IN_FOLDER.test(other) : isBeside(other, name));
  const files = readdirSync(folder)
    .filter(belongs)
    .map((other) => [site + other, join(folder, other)]);
  if (!files.some(([other]) => !/\.(json|txt)$/.test(other))) {
    throw new StepFailed(`${named} has no model.safetensors, model.onnx or pytorch_model.bin.`);
  }
  return chosen(isFolder ? site : site + name, files);
}

/** Weights of any but the usual names bring only their ONNX side file, as they do from a URL. */
function isBeside(other, weights) {
  const isDescription =
    /\.(json|txt)$/.test(other) && [other, weights].every((it) => IN_FOLDER.test(it));
  return isDescription || [weights, `${weights}.data`, `${weights}_data`].includes(other);
}

/** npm runs its scripts in the checkout, wherever the user is. */
function fromUser(path) {
  return resolve(process.env.INIT_CWD ?? ".", path);
}
