// The workers of one explainer. They start from one compiled module, and end together.

import { proxy, type Remote, transfer, wrap } from "comlink";
import type { Description, DeviceChoice, DeviceInfo } from "../wasm/keyhole.js";
import wasmUrl from "../wasm/keyhole_bg.wasm?url";
import { wording } from "../wording/index.js";
import type { Convert, FitFile } from "../workers/decoder.js";
import type { ModelOrder } from "../workers/engine.js";
import type { WorkerCalls } from "../workers/main.js";
import workerUrl from "../workers/main.js?worker&url";
import { convertToPng } from "./browser-decoder.js";
import { KeyholeError } from "./errors.js";
import { compiledWasm, workerScript } from "./programs.js";

/** Where the browser does not tell (only Chromium does), a modest laptop or phone is assumed. */
const ASSUMED_MEMORY_GB = 4;
/** The engines may take this share of the device's memory. */
const MEMORY_SHARE = 1 / 3;
/** What an engine needs for activations, beyond what loading its weights took. */
const WORKING_BYTES = 100e6;
const MAX_WORKERS = 64;

export type Member = Remote<WorkerCalls>;

export interface Engines {
  description: Description;
  device: DeviceInfo;
  members: Member[];
}

export class Crew {
  readonly #life = new AbortController();
  readonly #workers = new Map<Member, Worker>();

  /** Aborted once the workers are gone, with the error that every call then gets. */
  get ended(): AbortSignal {
    return this.#life.signal;
  }

  end(reason: unknown): void {
    this.#life.abort(reason);
    for (const member of this.#workers.keys()) this.#dismiss(member);
  }

  async hire(): Promise<Member> {
    const [module, script] = await Promise.all([compiledWasm(wasmUrl), workerScript(workerUrl)]);
    this.ended.throwIfAborted();
    const worker = new Worker(script, { name: "keyhole" });
    worker.addEventListener("error", (event) => this.end(KeyholeError.from(event)));
    const member = wrap<WorkerCalls>(worker);
    this.#workers.set(member, worker);
    await member.start(module);
    return member;
  }

  /** Loads the model on one GPU worker, or on as many CPU workers as asked for or as fit. */
  async startEngines(order: ModelOrder, choice: DeviceChoice, asked?: number): Promise<Engines> {
    const first = await this.hire();
    const { description, device } = await first.loadModel(order, choice);
    const count = device.kind === "gpu" ? 1 : (asked ?? affordable(await first.memoryBytes()));
    const verified = { ...order, files: order.files.map(({ file }) => ({ file })) };
    const others = Array.from({ length: count - 1 }, async () => {
      const member = await this.hire();
      try {
        await member.loadModel(verified, "cpu");
        return [member];
      } catch (error) {
        if (asked) throw error;
        // The first has loaded these very files, so memory has run out: fewer workers will do.
        this.#dismiss(member);
        return [];
      }
    });
    return { description, device, members: [first, ...(await Promise.all(others)).flat()] };
  }

  async connect(coordinator: Member, { members, device }: Engines): Promise<void> {
    const ports = members.map((member) => {
      const { port1, port2 } = new MessageChannel();
      void member.serveProbes(transfer(port1, [port1]));
      return port2;
    });
    const fitApart: FitFile = (file, fitting) =>
      this.withSpare((spare) => spare.fitFile(file, fitting));
    const convert: Convert = (file, type) => convertToPng(coordinator, file, type);
    await coordinator.connect(transfer(ports, ports), device.kind, proxy(fitApart), proxy(convert));
  }

  /** Wasm memory never shrinks, so work on huge photos gets a worker that is then thrown away. */
  async withSpare<T>(work: (spare: Member) => Promise<T>): Promise<T> {
    const spare = await this.hire();
    try {
      return await work(spare);
    } finally {
      this.#dismiss(spare);
    }
  }

  #dismiss(member: Member): void {
    this.#workers.get(member)?.terminate();
    this.#workers.delete(member);
  }
}

export function checkWorkerCount(count?: number): void {
  if (count === undefined || (Number.isInteger(count) && count >= 1 && count <= MAX_WORKERS))
    return;
  throw new KeyholeError("settings", wording.errors.workers(String(count), MAX_WORKERS));
}

function affordable(loadedBytes: number): number {
  const { deviceMemory = ASSUMED_MEMORY_GB } = navigator as { deviceMemory?: number };
  const fitting = Math.floor((deviceMemory * 1e9 * MEMORY_SHARE) / (loadedBytes + WORKING_BYTES));
  return Math.max(1, Math.min(fitting, navigator.hardwareConcurrency, MAX_WORKERS));
}
