// Times each heatmap method through the command line, from its start to its last file.
//
//     node bench/methods.mjs PATH/TO/keyhole [FLAGS…]

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { outputOf, root, StepFailed } from "../scripts/shell.mjs";

const SAMPLES = ["owl", "coffee", "shuttle"];
const JOBS = [
  "occlusion",
  "occlusion --metrics",
  "feature-occlusion",
  "subspace",
  "subspace --fresh-views",
  "subspace --thorough",
  "rise",
  "gradcam",
  "guided-gradcam",
  "integrated-gradients",
  "igos",
];

const [keyhole, ...flags] = process.argv.slice(2);
const out = mkdtempSync(join(tmpdir(), "keyhole-"));

function time(job, sample) {
  const photo = join(root, `www/public/samples/${sample}.jpg`);
  const startMs = performance.now();
  const call = ["explain", photo, "--out", out, "--method", ...job.split(" "), ...flags];
  if (!outputOf(keyhole, call)) throw new StepFailed(`\`keyhole ${call.join(" ")}\` failed.`);
  const seconds = (performance.now() - startMs) / 1000;
  return { seconds, passes: JSON.parse(readFileSync(join(out, `${sample}.keyhole.json`))).passes };
}

console.log("| `--method` | Passes | Seconds |\n|---|---|---|");
for (const job of JOBS) {
  const runs = SAMPLES.map((sample) => time(job, sample)).sort((a, b) => a.seconds - b.seconds);
  const { passes, seconds } = runs[Math.floor(runs.length / 2)];
  console.log(`| \`${job}\` | ${passes.toLocaleString("en")} | ${seconds.toFixed(2)} |`);
}
rmSync(out, { recursive: true });
