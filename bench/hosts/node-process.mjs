// Gives Node as much of a browser as the three runtimes look for, then runs one task.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";
import { create, globals } from "webgpu";
import { measure } from "../measure.mjs";

Object.assign(globalThis, globals, { self: globalThis });
Object.defineProperty(globalThis, "navigator", {
  value: { gpu: create(["disable-dawn-features=timestamp_quantization"]), userAgent: "" },
});

const task = JSON.parse(process.argv[2]);
// wgpu looks for WebGPU only in a window or a worker.
if ((task.contender ?? "keyhole") === "keyhole") globalThis.WorkerGlobalScope = Object;

// LiteRT.js loads its glue as a worker would, and the glue then finds itself in Node.
globalThis.importScripts = (url) => {
  const path = new URL(`../..${new URL(url).pathname}`, import.meta.url);
  const [require, __dirname] = [createRequire(path), fileURLToPath(new URL(".", path))];
  Object.assign(globalThis, { require, __dirname, __filename: fileURLToPath(path) });
  runInThisContext(readFileSync(path, "utf8"));
};

// Dawn for Node cannot read onnxruntime-web's shared memory.
const { writeBuffer } = GPUQueue.prototype;
GPUQueue.prototype.writeBuffer = function (buffer, at, data, offset = 0, size = undefined) {
  if (!((data.buffer ?? data) instanceof SharedArrayBuffer)) {
    return writeBuffer.call(this, buffer, at, data, offset, size);
  }
  const view = data.buffer ? data : new Uint8Array(data);
  return writeBuffer.call(this, buffer, at, view.slice(offset, size && offset + size));
};

process.send(await measure(task));
