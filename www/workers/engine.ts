// An engine worker: holds a model's weights, and answers the coordinator's probes.

import { expose, transfer } from "comlink";
import {
  type Description,
  Device,
  type DeviceChoice,
  type DeviceInfo,
  type Download,
  Engine,
  Model,
  ModelFiles,
  type ModelOptions,
  type Preprocessing,
  type Readout,
  type Subject,
} from "../wasm/keyhole.js";
import { readBytes } from "./files.js";

export interface ModelOrder {
  id: string;
  /** A file that was downloaded is checked against the catalogue's checksum. */
  files: { file: File; download?: Download }[];
  options: ModelOptions;
}

let engine: Engine;

export async function loadModel(
  order: ModelOrder,
  choice: DeviceChoice,
): Promise<{ description: Description; device: DeviceInfo }> {
  const device = await Device.open(choice);
  const files = new ModelFiles();
  for (const { file } of order.files) ModelFiles.checkSize(file.name, file.size);
  for (const { file, download } of order.files)
    files.add(file.name, await readBytes(file), download);
  const model = Model.load(order.id, files, order.options);
  const { description } = model;
  engine = new Engine(model, device);
  return { description, device: device.info };
}

/** The images of one coordinator. The batch size comes with every answer, since a GPU's adapts. */
export class Subjects {
  readonly #open = new Map<number, Subject>();

  open(id: number, rgb: Uint8Array, preprocessing: Preprocessing): number {
    const subject = engine.subject(rgb, preprocessing);
    this.#open.set(id, subject);
    return subject.batchSize;
  }

  async evaluate(id: number, probes: string[], readout: Readout) {
    const subject = this.#open.get(id);
    if (!subject) throw new Error("The image has been closed.");
    const rows = await subject.evaluate(probes, readout);
    return transfer({ rows, batchSize: this.#open.get(id)?.batchSize ?? 1 }, [rows.buffer]);
  }

  close(id: number): void {
    this.#open.get(id)?.free();
    this.#open.delete(id);
  }
}

/** Answers a coordinator directly, so that no probe passes through the page's thread. */
export function serveProbes(port: MessagePort): void {
  expose(new Subjects(), port);
}
