// Fuzzes one reader, starting from the test fixtures: `node .fuzz/run.mjs onnx [libFuzzer flags]`.
// It needs `cargo install --locked cargo-fuzz`, and works with stable Rust.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, sha256 } from "../scripts/shell.mjs";

const LIMITS = ["-max_total_time=600", "-timeout=30", "-rss_limit_mb=3000"];
const MODELS = "tests/fixtures/models";

const TEXTS = [
  "cat\r\ndog\r\n",
  "index;name\n0;cat\n1;dog\n",
  "{0: 'cat',\n 1: 'dog'}",
  '{"0": ["n01440764", "tench"]}',
  'file,true label,prediction\nval/a.jpg,n01440764,1\nb.png,"dog, hound",0\n',
  "https://huggingface.co/timm/resnet18.a1_in1k/blob/main/model.safetensors?download=true",
];

function paths(folder, pattern) {
  const names = readdirSync(join(root, folder), { recursive: true });
  return names.filter((name) => pattern.test(name)).map((name) => join(root, folder, name));
}

const contents = (folder, pattern) => paths(folder, pattern).map((path) => readFileSync(path));

/** A checkpoint in the form that the `family` target reads. */
function outline(path) {
  const file = readFileSync(path);
  const header = JSON.parse(file.subarray(8, 8 + file.readUInt32LE()));
  const config = JSON.stringify(JSON.parse(readFileSync(join(path, "../config.json"))));
  const tensors = Object.entries(header).filter(([, { shape }]) => shape);
  return [config, ...tensors.map(([name, { shape }]) => [name, ...shape].join(" "))].join("\n");
}

/** For each reader, its target and its seeds. */
const READERS = {
  onnx: () => ["weights", contents(MODELS, /\.onnx$/)],
  checkpoint: () => ["weights", contents(MODELS, /\.(pth|safetensors)$/)],
  family: () => ["family", paths(MODELS, /\.safetensors$/).map(outline)],
  text: () => ["text", [...contents(MODELS, /config\.json$/), ...TEXTS]],
  // This target writes its own.
  saved: () => ["saved", []],
};

const [reader, ...flags] = process.argv.slice(2);
if (!Object.hasOwn(READERS, reader)) {
  console.error(`Name one of: ${Object.keys(READERS).join(", ")}.`);
  process.exit(2);
}
const [target, seeds] = READERS[reader]();
const corpus = join(root, ".fuzz/corpus", reader);
mkdirSync(corpus, { recursive: true });
for (const seed of seeds) writeFileSync(join(corpus, sha256(seed)), seed);
const build = ["--fuzz-dir", ".fuzz", "--features", "link", "--dev", "-s", "none"];
run("cargo", ["fuzz", "run", ...build, target, corpus, "--", ...LIMITS, ...flags]);
