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

  /** `show` is called once there is an outcome. A table that `mayHaveNone` is let go if so. */
  checkPredictions(csv: File | undefined, images: File[], show: () => void, mayHaveNone = false) {
    const bench = this.#bench;
    const { request } = bench;
    bench.run(async (job) => {
      if (!csv || images.length === 0) throw new KeyholeError("file", wording.errors.needsImages);
      const explainer = await bench.load(request, job);
      const onProgress = (done: number) =>
        job.signal.aborted || job.report({ stage: "checking", done });
      onProgress(0);
      const options = { fit: request.fit, signal: job.signal, onProgress };
      try {
        const outcome = await explainer.checkPredictions(csv, images, options);
        this.agreement = { outcome, model: explainer.model };
        show();
      } catch (thrown) {
        if (!mayHaveNone || KeyholeError.from(thrown).kind !== "missing-column") throw thrown;
      }
    });
  }
}
