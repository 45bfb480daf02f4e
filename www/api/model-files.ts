// Gets a model's files from this site, the hub or a URL, and keeps them where storage allows.

import catalogueFile from "../../models/catalogue.json";
import type { Download, Source } from "../wasm/keyhole.js";
import { type AllowRequest, askFirst, fetchAny, readBody, refusal, toUrl } from "./download.js";
import { KeyholeError } from "./errors.js";
import { onSite } from "./site-files.js";

export interface CatalogueModel {
  id: string;
  title: string;
  licence: string;
  files: { name: string; sha256: string; sizeBytes: number }[];
}

/** The models that are pinned by checksum. The first is the default, and comes with the site. */
export const catalogue = catalogueFile as [CatalogueModel, ...CatalogueModel[]];

export interface DownloadProgress {
  file: string;
  receivedBytes: number;
  /** Missing if the server does not say. */
  totalBytes?: number;
}

export interface DownloadOptions {
  signal?: AbortSignal;
  onProgress?: (progress: DownloadProgress) => void;
  /** Asked before each request to another origin. If it gives false, the error is `declined`. */
  allowRequest?: AllowRequest;
}

export interface Fetched {
  file: File;
  download: Download;
  /** Call once the model has loaded, so that only sound files are kept. */
  keep(): Promise<void>;
  forget(): Promise<void>;
}

/** The hub answers 401 for a repository that does not exist, and S3 403 for a missing file. */
const MISSING = [401, 403, 404];

export async function fetchModel(source: Source, options: DownloadOptions): Promise<Fetched[]> {
  const fetched: Fetched[] = [];
  for (const { choices, optional } of source.files) {
    const refusals: KeyholeError[] = [];
    for (const download of choices) {
      const outcome = await fetchFile(download, addressOf(source, download), optional, options);
      if (outcome instanceof KeyholeError) {
        refusals.push(outcome);
      } else {
        fetched.push(outcome);
        break;
      }
    }
    if (!optional && refusals.length === choices.length) throw refusals[0];
  }
  return fetched;
}

function addressOf(source: Source, { url, cachePath }: Download): URL {
  return source.id === catalogue[0].id && cachePath ? onSite(cachePath) : toUrl(url);
}

/** The file, or the refusal if it does not exist. */
async function fetchFile(
  download: Download,
  url: URL,
  optional: boolean,
  { signal, onProgress, allowRequest }: DownloadOptions,
): Promise<Fetched | KeyholeError> {
  const key = download.sha256 ? `${url}?sha256=${download.sha256}` : url.href;
  const stored = await inStorage((cache) => cache.match(key));
  const fetched = (body: Blob, headers?: HeadersInit): Fetched => ({
    file: new File([body], download.name),
    download,
    keep: async () =>
      headers && inStorage((cache) => cache.put(key, new Response(body, { headers }))),
    forget: async () => void (await inStorage((cache) => cache.delete(key))),
  });
  if (stored && download.sha256) return fetched(await stored.blob());

  await askFirst(url, allowRequest);
  const response = await (optional ? fetchIfThere : fetchAny)(url, { signal, cache: "no-cache" });
  if (MISSING.includes(response.status)) return refusal(url, response);
  if (!response.ok) throw refusal(url, response);
  // Without a checksum, a file may have been replaced since: only the server's tag can vouch for it.
  const etag = response.headers.get("etag");
  if (etag && stored?.headers.get("etag") === etag) {
    void response.body?.cancel();
    return fetched(await stored.blob());
  }

  const totalBytes =
    download.sizeBytes ?? (Number(response.headers.get("content-length")) || undefined);
  const body = await readBody(response, (receivedBytes) =>
    onProgress?.({ file: download.name, receivedBytes, totalBytes }),
  );
  return fetched(body, download.sha256 || etag ? { etag: etag ?? "" } : undefined);
}

/**
 * Many servers answer for a missing file with their front page, or without the header that lets
 * this page read the refusal. Neither should sink a model whose optional file is simply not there.
 */
async function fetchIfThere(url: URL, init: RequestInit): Promise<Response> {
  const missing = new Response(null, { status: 404 });
  try {
    const response = await fetchAny(url, init);
    const isPage = response.ok && response.headers.get("content-type")?.startsWith("text/html");
    return isPage ? missing : response;
  } catch {
    // This still fails if the server cannot be reached at all.
    await fetchAny(url, { ...init, method: "HEAD", mode: "no-cors" });
    return missing;
  }
}

/** Storage throws in private windows, in sandboxed frames and when full. Nothing depends on it. */
async function inStorage<T>(use: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  try {
    return await use(await caches.open("keyhole-models"));
  } catch {
    return undefined;
  }
}
