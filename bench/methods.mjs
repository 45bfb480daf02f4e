// Times each heatmap method with the default model on the CPU: through the command line, from its
// start to its last file, and in Chromium, through the API and on the element with the model loaded.
//
//     npm run build && node bench/methods.mjs PATH/TO/keyhole

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { outputOf, StepFailed } from "../scripts/shell.mjs";
import { samplePath, startSite } from "../tests/browser/site.mjs";

const SAMPLE = "owl";
const JOBS = [
  { method: "occlusion" },
  { method: "occlusion", metrics: true },
  { method: "feature-occlusion" },
  { method: "subspace" },
  { method: "rise" },
  { method: "gradcam" },
  { method: "guided-gradcam" },
  { method: "integrated-gradients" },
  { method: "igos" },
];

const [keyhole] = process.argv.slice(2);
const out = mkdtempSync(join(tmpdir(), "keyhole-"));
const words = ({ method, metrics }) => [method, ...(metrics ? ["--metrics"] : [])];

function onCommandLine(job) {
  const call = ["explain", samplePath(SAMPLE), "--device", "cpu", "--out", out, "--method"];
  const startMs = performance.now();
  if (outputOf(keyhole, [...call, ...words(job)]) === undefined) throw new StepFailed("It failed.");
  return performance.now() - startMs;
}

/** In the page. Each job gets the photo as a new file, so that no score is remembered. */
async function inBrowser([sample, job]) {
  const { createExplainer } = await import("./keyhole.js");
  const photo = await (await fetch(`samples/${sample}.jpg`)).blob();
  const timed = async (work) => {
    const startMs = performance.now();
    await work();
    return performance.now() - startMs;
  };
  const onElement = ({ method, metrics = false }) => {
    const attributes = { device: "cpu", src: URL.createObjectURL(photo), method, metrics };
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return new Promise((done) => element.addEventListener("keyhole-result", done, { once: true }));
  };
  if (!window.element) {
    window.explainer = await createExplainer({ device: "cpu" });
    window.element = document.body.appendChild(document.createElement("keyhole-explainer"));
    await Promise.all([explainer.explain(photo), onElement({ method: "occlusion" })]);
  }
  const api = await timed(() => explainer.explain(photo, job));
  return { api, page: await timed(() => onElement(job)), passes: element.explanation.passes };
}

const site = await startSite();
const page = await site.open("blank.html");
console.log("| `--method` | Passes | Command line | API | Page |\n|---|---|---|---|---|");
for (const job of JOBS) {
  const timings = await page.evaluate(inBrowser, [SAMPLE, job]);
  const seconds = [onCommandLine(job), timings.api, timings.page].map((ms) =>
    (ms / 1000).toFixed(2),
  );
  const cells = [`\`${words(job).join(" ")}\``, timings.passes.toLocaleString("en"), ...seconds];
  console.log(`| ${cells.join(" | ")} |`);
}
await site.stop();
rmSync(out, { recursive: true });
