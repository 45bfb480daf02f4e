// Prints how much wasm memory it takes to load a model's files and make a CPU engine of them.
//   node tests/reference/models/peak_memory.mjs FILE...   (after `npm run build`)

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import * as keyhole from "../../../www/wasm/keyhole.js";

const module = readFileSync(new URL("../../../www/wasm/keyhole_bg.wasm", import.meta.url));
const { memory } = keyhole.initSync({ module });
const device = await keyhole.Device.open("cpu");
const files = new keyhole.ModelFiles();
for (const path of process.argv.slice(2)) files.add(basename(path), readFileSync(path));
const model = keyhole.Model.load("measured", files);
const weightsMb = model.description.weightBytes / 1e6;
new keyhole.Engine(model, device);

// Wasm memory never shrinks, so its size is its peak.
const [weights, peak, limit] = [
  weightsMb,
  memory.buffer.byteLength / 1e6,
  2.5 * weightsMb + 100,
].map(Math.round);
console.log(`weights ${weights} MB, peak ${peak} MB, limit ${limit} MB`);
