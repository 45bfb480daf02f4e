// Keyhole's wasm modules and worker scripts, each fetched once, when it is first needed.
// An `address` is what an import with `?url`, or `?worker&url`, gives.

import { wording } from "../wording/index.js";
import { fetchBlob } from "./download.js";
import { KeyholeError } from "./errors.js";
import { hasEngine, onSite } from "./site-files.js";

export const compiledWasm = fetchedOnce(async (file) =>
  // Not `compileStreaming`, which refuses the content type that many plain servers give.
  WebAssembly.compile(await file.arrayBuffer()).catch((cause: Error) => {
    throw new KeyholeError("browser", wording.errors.noWasm(cause.message));
  }),
);

/**
 * An address for `new Worker`, of a classic script. It is never the script's own address, which may
 * be on another origin, and whose worker the page's security policy would not bind.
 */
export const workerScript = fetchedOnce(async (file) => {
  const type = "text/javascript";
  // In a sandboxed frame, only a worker from a `data:` address has WebGPU.
  const isSandboxed = origin === "null" && location.protocol !== "file:";
  return isSandboxed
    ? `data:${type};charset=utf-8,${encodeURIComponent(await file.text())}`
    : URL.createObjectURL(new Blob([file], { type }));
});

/** A failure is not remembered, so the next call tries again. */
function fetchedOnce<T>(prepare: (file: Blob) => Promise<T>): (address: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return async (address) => {
    if (!hasEngine) throw new KeyholeError("no-engine", wording.errors.noEngine);
    const made = known.get(address) ?? fetchBlob(onSite(address)).then(prepare);
    known.set(address, made);
    made.catch(() => known.delete(address));
    return made;
  };
}
