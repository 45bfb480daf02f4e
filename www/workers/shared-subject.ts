// One image on every engine worker, as the single evaluator that a session needs.

import type { Remote } from "comlink";
import type { Evaluator, Preprocessing, Readout } from "../wasm/keyhole.js";
import type { Subjects } from "./engine.js";
import type { Pool } from "./pool.js";

export type Engines = Pool<Remote<Subjects>>;

let nextId = 0;

export class SharedSubject implements Evaluator {
  readonly #id = nextId++;
  readonly #engines: Engines;
  #workerBatchSize = 1;

  constructor(engines: Engines) {
    this.#engines = engines;
  }

  get batchSize(): number {
    return this.#workerBatchSize * this.#engines.workers.length;
  }

  async open(rgb: Uint8Array, preprocessing: Preprocessing): Promise<void> {
    const opened = this.#engines.workers.map((engine) => engine.open(this.#id, rgb, preprocessing));
    this.#workerBatchSize = Math.min(...(await Promise.all(opened)));
  }

  evaluate(probes: string[], readout: Readout): Promise<Float32Array> {
    return this.#engines.run({
      probes,
      batchSize: this.#workerBatchSize,
      work: async (engine, batch) => {
        const { rows, batchSize } = await engine.evaluate(this.#id, batch, readout);
        this.#workerBatchSize = batchSize;
        return rows;
      },
    });
  }

  withdraw(probes: string[]): void {
    this.#engines.withdraw(probes);
  }

  close(): void {
    for (const engine of this.#engines.workers) void engine.close(this.#id);
  }
}
