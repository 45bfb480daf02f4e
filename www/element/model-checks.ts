// Jobs that are about the model and not about a picture.

import { KeyholeError } from "../api/errors.js";
import type { Agreement, Description } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { withEdits } from "./request.js";
import type { Workbench } from "./workbench.js";

export class ModelChecks {
  agreement?: { outcome: Agreement; model: Description };
  readonly #bench: Workbench;

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  useLabels(file: File): void {
    const bench = this.#bench;
    const { request } = bench;
    bench.run(async (job) => {
      const explainer = await bench.load(request, job);
      const labels = await explainer.readLabels(file, { signal: job.signal });
      const preprocessing = { ...explainer.model.preprocessing };
      preprocessing.fit = request.fit ?? preprocessing.fit;
      bench.ask(withEdits(request, { preprocessing, labels }), true);
    });
  }

  checkPredictions(csv: File | undefined, images: File[]): void {
    const bench = this.#bench;
    const { request } = bench;
    bench.run(async (job) => {
      if (!csv || images.length === 0) throw new KeyholeError("file", wording.errors.needsImages);
      const explainer = await bench.load(request, job);
      const onProgress = (done: number) =>
        job.signal.aborted || job.report({ stage: "checking", done });
      onProgress(0);
      const options = { fit: request.fit, signal: job.signal, onProgress };
      const outcome = await explainer.checkPredictions(csv, images, options);
      this.agreement = { outcome, model: explainer.model };
    });
  }
}
