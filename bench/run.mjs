// The side-by-side benchmark. docs/performance.md has its options and its method.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { installPackages, root } from "../scripts/shell.mjs";
import { convert, modelsFolder } from "./prepare.mjs";
import { compare, printProfile, printRows, printTimes } from "./report.mjs";
import { JOBS, MODELS, PEERS } from "./suite.mjs";

const text = (fallback) => ({ type: "string", ...(fallback && { default: fallback }) });
const { values: options } = parseArgs({
  options: {
    json: text(),
    models: text(),
    jobs: text(),
    peers: text(),
    device: text("auto"),
    host: text("chromium"),
    workers: text("1"),
    profile: { type: "boolean" },
    layers: { type: "boolean" },
    seeded: { type: "boolean" },
  },
});

/** The names that an option lists, which must be among the keys of `known`. */
function chosen(option, known) {
  const names = options[option]?.split(",").filter(Boolean);
  const unknown = names?.find((name) => !(name in known));
  if (unknown)
    throw new Error(`--${option} takes ${Object.keys(known).join(", ")}, not ${unknown}.`);
  return names;
}

async function serve() {
  const { default: sirv } = await import("sirv");
  const [checkout, models] = [root, modelsFolder].map((folder) => sirv(folder, { dev: true }));
  const server = createServer((request, response) => {
    // The peers' threads need cross-origin isolation.
    response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
    response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
    checkout(request, response, () => models(request, response));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

async function benchmark(model) {
  const jobs = chosen("jobs", JOBS) ?? MODELS[model][device.kind] ?? Object.keys(JOBS);
  const peers = (chosen("peers", PEERS) ?? Object.keys(PEERS)).map((name) => [name, PEERS[name]]);
  const folder = `${options.seeded ? "seeded" : "pretrained"}/${model}`;
  const formats = peers.flatMap(([, peer]) => peer[device.kind].flatMap(peer.formats));
  convert(folder, MODELS[model].id, formats, options.seeded);

  const setting = { model, device: device.kind, jobs };
  const task = { ...setting, site, model: `${site}/${folder}`, workers: Number(options.workers) };
  const ours = await host.measure({
    ...task,
    contender: "keyhole",
    profile: options.profile || options.layers,
  });
  printTimes(`${model}, Keyhole`, ours);
  for (const [job, { profile }] of Object.entries(ours.results)) {
    if (profile) printProfile(`${model}, ${job}`, profile, options.layers ? "name" : "kind");
  }

  const rows = [];
  for (const [contender, peer] of peers) {
    const variants = [];
    for (const variant of peer[device.kind]) {
      try {
        variants.push({ variant, ...(await host.measure({ ...task, contender, variant })) });
        printTimes(`${model}, ${peer.title} ${JSON.stringify(variant)}`, variants.at(-1));
      } catch (error) {
        console.log(
          `${model}: ${peer.title} failed with ${JSON.stringify(variant)}: ${error.message}`,
        );
      }
    }
    if (variants.length > 0) rows.push(...compare(setting, ours, peer.title, variants));
  }
  if (
    device.kind === "cpu" &&
    options.host === "chromium" &&
    task.workers === 1 &&
    model === "mobilenetv3" &&
    jobs.includes("occlusion")
  ) {
    const two = await host.measure({
      ...task,
      contender: "keyhole",
      jobs: ["occlusion"],
      workers: 2,
    });
    const [ours_ms, peer_ms] = [two, ours].map(({ results }) => results.occlusion.ms);
    rows.push({
      job: "occlusion, two workers",
      model,
      device: "cpu",
      ours_ms,
      peer: "Keyhole, one worker",
      peer_ms,
    });
  }
  return rows;
}

installPackages("bench");
chosen("host", { chromium: true, node: true });
const host = await import(`./hosts/${options.host}.mjs`);
const site = await serve();
const device = await host.measure({ site, device: options.device });
console.log(`${host.name} on ${device.name}; ${cpus()[0].model}. ${device.reason ?? ""}`);

const rows = [];
for (const model of chosen("models", MODELS) ??
  Object.keys(MODELS).filter((name) => MODELS[name][device.kind])) {
  rows.push(...(await benchmark(model)));
  if (options.json) writeFileSync(options.json, `${JSON.stringify(rows, null, 2)}\n`);
}
if (rows.length > 0) printRows(rows);
if (rows.some(({ agrees }) => agrees === false)) process.exitCode = 1;
