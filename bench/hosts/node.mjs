// Measures in Node processes, with Dawn for WebGPU. This needs no browser and no display.

import { fork } from "node:child_process";
import { fileURLToPath } from "node:url";

export const name = `Node ${process.version} with Dawn`;

export function measure(task) {
  const script = fileURLToPath(new URL("node-process.mjs", import.meta.url));
  // The runtimes are talkative, so what they print is shown only on failure.
  const child = fork(script, [JSON.stringify(task)], {
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  return new Promise((resolve, reject) => {
    child.once("message", resolve);
    child.once("close", (code, signal) =>
      reject(new Error(`${log.slice(-1500)}\nIt ended with ${signal ?? code}.`)),
    );
  }).finally(() => child.kill());
}
