import type { Failure } from "../wasm/keyhole.js";

/** Fails for a folder, and for a file that has moved or changed since it was picked. */
export async function readBytes(file: Blob): Promise<Uint8Array> {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    const name = file instanceof File ? file.name : "The file";
    const message = `${name} could not be read: ${(cause as Error).message}`;
    throw { kind: "file", message } satisfies Failure;
  }
}
