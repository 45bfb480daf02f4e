// Fetching, with failures as sentences.

import { wording } from "../wording/index.js";
import { KeyholeError } from "./errors.js";

/** Any answer from the server. Only a request that gets none is an error. */
export async function fetchAny(url: string | URL, init: RequestInit = {}): Promise<Response> {
  try {
    return await fetch(url, { referrerPolicy: "no-referrer", ...init });
  } catch {
    init.signal?.throwIfAborted();
    throw new KeyholeError("download", wording.errors.unreachable(String(url)));
  }
}

export async function fetchOk(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetchAny(url, init);
  if (!response.ok) throw refusal(url, response);
  return response;
}

export function refusal(url: string | URL, response: Response): KeyholeError {
  return new KeyholeError("download", wording.errors.refused(String(url), response.status));
}

/** The whole body, telling `onBytes` how much has come so far. */
export async function readBody(
  response: Response,
  onBytes?: (receivedBytes: number) => void,
): Promise<Blob> {
  let receivedBytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      receivedBytes += chunk.length;
      onBytes?.(receivedBytes);
      controller.enqueue(chunk);
    },
  });
  try {
    return await new Response(response.body?.pipeThrough(counter)).blob();
  } catch {
    throw new KeyholeError("download", wording.errors.interrupted(response.url));
  }
}

export function toUrl(address: string): URL {
  if (URL.canParse(address, document.baseURI)) return new URL(address, document.baseURI);
  throw new KeyholeError("download", wording.errors.badAddress(address));
}

export type AllowRequest = (url: URL) => boolean | Promise<boolean>;

/** Throws if `url` is on another origin, and `allow` says no. */
export async function askFirst(url: URL, allow?: AllowRequest): Promise<void> {
  const isOutside = url.protocol.startsWith("http") && url.origin !== location.origin;
  if (isOutside && allow && !(await allow(url))) {
    throw new KeyholeError("declined", wording.errors.declined(url.host));
  }
}
