// The coordinator: runs the methods, holds no weights, and sends their probes to the engines.
// The page's thread numbers the sessions and jobs, so that it can end one before it has answered.

import { type Remote, releaseProxy, wrap } from "comlink";
import {
  type Agreement,
  checkAgreement,
  type Description,
  type DeviceKind,
  type Images,
  type Prediction,
  type Preprocessing,
  parseLabels,
  type Refinement,
  Session,
  type Settings,
  savedPixels,
  type Watcher,
} from "../wasm/keyhole.js";
import { type FitFile, fitSmallFile } from "./decoder.js";
import type { Subjects } from "./engine.js";
import { readBytes } from "./files.js";
import { Pool } from "./pool.js";
import { type Engines, SharedSubject } from "./shared-subject.js";

export { editDescription, resolveSource } from "../wasm/keyhole.js";

/**
 * A GPU runs one batch while the next waits and the last is read back. A core has nothing to
 * overlap, and a second batch would only make a click wait.
 */
const BATCHES_IN_FLIGHT: Record<DeviceKind, number> = { gpu: 3, cpu: 1 };

export type Task = { settings: Settings } | { json: string; refinement: Refinement };

let engines: Engines;
let fitApart: FitFile;
const sessions = new Map<number, { session: Session; subject: SharedSubject }>();
const stoppers = new Map<number, () => void>();

export function connect(ports: MessagePort[], device: DeviceKind, decoder: FitFile): void {
  const workers = ports.map((port) => wrap<Subjects>(port));
  engines = new Pool(workers, BATCHES_IN_FLIGHT[device]);
  fitApart = decoder;
}

/** `image` is an image file, or the JSON of a saved explanation. */
export async function open(id: number, image: Blob | string, model: Description): Promise<void> {
  const { preprocessing } = model;
  const rgb = typeof image === "string" ? savedPixels(image) : await fit(image, preprocessing);
  const subject = new SharedSubject(engines);
  const opened = subject.open(rgb, preprocessing);
  try {
    sessions.set(id, { session: new Session(subject, rgb, model), subject });
  } finally {
    await opened;
  }
}

export function close(id: number): void {
  sessions.get(id)?.session.free();
  sessions.get(id)?.subject.close();
  sessions.delete(id);
}

export function picture(id: number): string {
  return session(id).picture;
}

export function classify(id: number, count: number): Promise<Prediction[]> {
  return session(id).classify(count);
}

/** The explanation's JSON, or nothing if the job was stopped. */
export async function run(
  id: number,
  job: number,
  task: Task,
  report?: (json: string) => void,
): Promise<string | undefined> {
  let reported: unknown;
  const watcher: Watcher = {
    stopped: new Promise<void>((resolve) => stoppers.set(job, resolve)),
    onProgress:
      report &&
      ((json) => {
        reported = report(json);
      }),
  };
  try {
    return await ("settings" in task
      ? session(id).explain(task.settings, watcher)
      : session(id).refine(task.json, task.refinement, watcher));
  } finally {
    stop(job);
    // Reports travel on a port of their own, and the result must not overtake them.
    await reported;
    (report as Remote<() => void> | undefined)?.[releaseProxy]();
  }
}

export function stop(job: number): void {
  stoppers.get(job)?.();
  stoppers.delete(job);
}

export async function readLabels(file: File): Promise<string[]> {
  return parseLabels(file.name, await readBytes(file));
}

/** Decodes photos of any size here, so it is for a coordinator that is thrown away afterwards. */
export async function agree(
  job: number,
  csv: File,
  files: File[],
  model: Description,
  report: (passes: number) => void,
): Promise<Agreement> {
  let passes = 0;
  let subject = new SharedSubject(engines);
  stoppers.set(job, () => undefined);
  const images: Images = {
    names: files.map((file) => file.webkitRelativePath || file.name),
    read: (index) => readBytes(files[index] as File),
    async open(rgb, preprocessing) {
      if (!stoppers.has(job)) throw new Error("The check was stopped.");
      report(passes++);
      subject.close();
      subject = new SharedSubject(engines);
      await subject.open(rgb, preprocessing);
      return subject;
    },
  };
  try {
    return await checkAgreement(csv.name, await readBytes(csv), images, model);
  } finally {
    subject.close();
  }
}

async function fit(file: Blob, preprocessing: Preprocessing): Promise<Uint8Array> {
  return (await fitSmallFile(file, preprocessing)) ?? fitApart(file, preprocessing);
}

function session(id: number): Session {
  const entry = sessions.get(id);
  if (!entry) throw new Error("The image has been closed.");
  return entry.session;
}
