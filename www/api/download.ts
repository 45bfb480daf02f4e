// Fetching, with failures as sentences.

import { wording } from "../wording/index.js";
import { KeyholeError } from "./errors.js";
import { isBarredOnSite } from "./policy.js";
import { hasSiteFile, isSingleFile, onSite } from "./site-files.js";

/** The pause before each new try at a download that broke off. */
const RETRY_DELAYS_MS = [250, 2000];

class Interrupted extends KeyholeError {}

/** Any answer from the server. Only a request that gets none is an error. */
export async function fetchAny(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = toUrl(String(address));
  checkPolicy(url);
  try {
    return await fetch(url, { referrerPolicy: "no-referrer", ...init });
  } catch {
    init.signal?.throwIfAborted();
    throw new KeyholeError("download", wording.errors.unreachable(url.href));
  }
}

export async function fetchOk(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetchAny(url, init);
  if (!response.ok) throw refusal(url, response);
  return response;
}

/** A whole file, fetched again if it breaks off. */
export function fetchBlob(url: string | URL, init?: RequestInit): Promise<Blob> {
  return untilWhole(async () => readBody(await fetchOk(url, init)));
}

/** Tries `download` again, a few times, if its `readBody` breaks off. */
export async function untilWhole<T>(download: () => Promise<T>): Promise<T> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await download();
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      await new Promise((resolve) => setTimeout(resolve, delayMs));
    }
  }
  return download();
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
    throw new Interrupted("download", wording.errors.interrupted(response.url));
  }
}

/** A path is taken from the page's address or, in a single file, from the files that it holds. */
export function toUrl(address: string): URL {
  if (isSingleFile && hasSiteFile(address)) return onSite(address);
  if (URL.canParse(address, document.baseURI)) return new URL(address, document.baseURI);
  throw new KeyholeError("download", wording.errors.badAddress(address));
}

export type AllowRequest = (url: URL) => boolean | Promise<boolean>;

/** Throws if `url` is on another origin, and `allow` says no. Nobody is asked in vain. */
export async function askFirst(url: URL, allow?: AllowRequest): Promise<void> {
  checkPolicy(url);
  if (isOutside(url) && allow && !(await allow(url))) {
    throw new KeyholeError("declined", wording.errors.declined(url.host));
  }
}

/** Why this page may not fetch `url`, if it may not. */
export function policyRefusal(url: URL): KeyholeError | undefined {
  const words = wording.errors;
  if (isSingleFile && !["blob:", "data:"].includes(url.protocol)) {
    return new KeyholeError("policy", words.notInFile(url.href));
  }
  const isBarred = isOutside(url) && isBarredOnSite(url);
  return isBarred ? new KeyholeError("policy", words.barred(url.href)) : undefined;
}

function checkPolicy(url: URL): void {
  const error = policyRefusal(url);
  if (error) throw error;
}

function isOutside(url: URL): boolean {
  return url.protocol.startsWith("http") && url.origin !== location.origin;
}
