// Gets a model's files from this site, the hub or a URL, and keeps them where storage allows.

import catalogueFile from "../../models/catalogue.json";
import type { Download, Source } from "../wasm/keyhole.js";
import {
  type AllowRequest,
  askFirst,
  fetchAny,
  policyRefusal,
  readBody,
  refusal,
  toUrl,
  untilWhole,
} from "./download.js";
import { KeyholeError } from "./errors.js";
import * as store from "./model-store.js";
import { hasSiteFile, onSite } from "./site-files.js";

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

interface Fetching extends DownloadOptions {
  /** Passes over every stored copy, the browser's own too, since one has proved to be damaged. */
  afresh?: boolean;
}

/** The hub answers 401 for a repository that does not exist, and S3 403 for a missing file. */
const MISSING = [401, 403, 404];

export async function fetchModel(source: Source, options: Fetching): Promise<Fetched[]> {
  const fetched: Fetched[] = [];
  for (const { choices, optional } of source.files) {
    const refusals: KeyholeError[] = [];
    for (const download of choices) {
      const outcome = await untilWhole(() => fetchFile(download, optional, options));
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

/** The file, or the refusal if it is not to be had. */
async function fetchFile(
  download: Download,
  optional: boolean,
  { signal, onProgress, allowRequest, afresh }: Fetching,
): Promise<Fetched | KeyholeError> {
  const { name, sha256, cachePath = "" } = download;
  const comesWithSite = hasSiteFile(cachePath);
  const url = comesWithSite ? onSite(cachePath) : toUrl(download.url);
  const key = store.storageKey(url, sha256);
  const fetched = (body: Blob, keep = async () => {}): Fetched => ({
    file: new File([body], name),
    download,
    keep,
    forget: () => store.forget(key),
  });
  const pinned = sha256 && !afresh && (await store.readPinned(key));
  if (pinned) return fetched(pinned);

  const barred = policyRefusal(url);
  if (barred) return barred;
  if (!comesWithSite) await askFirst(url, allowRequest);
  const init: RequestInit = { signal, cache: afresh ? "reload" : "no-cache" };
  const response = await (optional ? fetchIfThere : fetchAny)(url, init);
  if (MISSING.includes(response.status)) return refusal(url, response);
  if (!response.ok) throw refusal(url, response);
  // Without a checksum, a file may have been replaced since: only the server's tag can vouch for it.
  const etag = response.headers.get("etag");
  const tagged = etag && !afresh && (await store.readTagged(key, etag));
  if (tagged) {
    // It is refused if the download has just been stopped.
    response.body?.cancel().catch(() => undefined);
    return fetched(tagged);
  }

  const totalBytes =
    download.sizeBytes ?? (Number(response.headers.get("content-length")) || undefined);
  const body = await readBody(response, (receivedBytes) =>
    onProgress?.({ file: name, receivedBytes, totalBytes }),
  );
  return fetched(body, async () => {
    if (sha256) await store.keepPinned(key, body);
    else if (etag) await store.keepTagged(key, body, etag);
  });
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
