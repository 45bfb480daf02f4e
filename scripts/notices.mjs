// The licence, the credits, and the notices that the bundled libraries ask to have passed on.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cache, outputOf, root, StepFailed, sha256 } from "./shell.mjs";
import { WASM_TARGET } from "./toolchain.mjs";
import { catalogue } from "./weights.mjs";

const read = (...path) => readFileSync(join(...path), "utf8").trim();
const section = (title, ...parts) =>
  [`${title}\n${"=".repeat(title.length)}`, ...parts].join("\n\n");

/** `libraries` are the npm packages in the bundle, as Vite lists them. */
export function siteNotices(libraries) {
  const samples = Object.entries(JSON.parse(read(root, "www/public/samples/credits.json")));
  return [
    exportNotices(libraries),
    section(
      "Sample photos",
      samples.map(([name, { by, licence }]) => `${name}: by ${by}, ${licence}`).join("\n"),
    ),
    section(
      "Models",
      "The first comes with Keyhole, unchanged. The others are downloaded when they are chosen.",
      catalogue.map(({ id, licence }) => `https://huggingface.co/${id}: ${licence}`).join("\n"),
    ),
    section("Rust libraries", rustNotices()),
    section("Apache-2.0", read(root, "LICENSE-APACHE")),
  ].join("\n\n\n");
}

/** An exported page has only the script. */
export function exportNotices(libraries) {
  const notices = libraries.map(({ name, version, identifier, text }) => ({
    title: `${name} ${version} (${identifier})`,
    text,
  }));
  return [
    section("Keyhole", "Under MIT or Apache-2.0, as you choose.", read(root, "LICENSE-MIT")),
    section("JavaScript libraries", grouped(notices)),
  ].join("\n\n\n");
}

/** Each text once, under all the libraries that have it. */
function grouped(notices) {
  const titles = new Map();
  for (const { title, text = "" } of notices)
    titles.set(text, [...(titles.get(text) ?? []), title]);
  const groups = [...titles].map(([text, names]) => `${names.join("\n")}\n\n${text}`.trim());
  return groups.join(`\n\n${"-".repeat(40)}\n\n`);
}

function rustNotices() {
  const inputs = read(root, "Cargo.lock") + readFileSync(new URL(import.meta.url));
  const kept = join(cache, "notices", `${sha256(inputs)}.txt`);
  if (!existsSync(kept)) {
    mkdirSync(dirname(kept), { recursive: true });
    writeFileSync(kept, grouped(cratesInWasm().map(crateNotice)));
  }
  return read(kept);
}

function cratesInWasm() {
  const cargo = (...args) => {
    const output = outputOf("cargo", [...args, "--locked"]);
    if (output === undefined) throw new StepFailed(`\`cargo ${args.join(" ")}\` failed.`);
    return output;
  };
  const linked = ["-p", "keyhole-wasm", "--all-features", "-e", "normal,no-proc-macro"];
  const tree = cargo("tree", ...linked, "--target", WASM_TARGET, "--prefix", "none");
  const used = new Set(tree.match(/^\S+ v\S+/gm));
  const metadata = cargo("metadata", "--format-version", "1", "--filter-platform", WASM_TARGET);
  const { packages } = JSON.parse(metadata);
  return packages.filter(({ name, version, source }) => source && used.has(`${name} v${version}`));
}

/** Apache-2.0 is given once for all, so only a crate's other licence files and notices are kept. */
function crateNotice({ name, version, license, repository, manifest_path: manifest }) {
  const folder = dirname(manifest);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(folder, entry.name).replaceAll("\r", ""))
    .filter((text) => !text.includes("TERMS AND CONDITIONS FOR USE, REPRODUCTION"));
  const title = `${name} ${version} (${license}) ${repository ?? ""}`.trim();
  return { title, text: texts.join("\n\n") };
}
