// The model in use. Another takes its place only once it has loaded, so a failure costs nothing.

import { abortable } from "../api/errors.js";
import { createExplainer, type Explainer, type ExplainerOptions } from "../api/explainer.js";
import type { DownloadProgress } from "../api/model-files.js";
import type { Permission } from "./permission.js";

export interface ModelRequest
  extends Pick<
    ExplainerOptions,
    "model" | "device" | "workers" | "architecture" | "preprocessing" | "labels"
  > {
  /** It came from a link or a saved file, so the user must agree before another site is contacted. */
  unconfirmed?: boolean;
}

interface Loading {
  request: ModelRequest;
  controller: AbortController;
  explainer: Promise<Explainer>;
}

export class ModelSlot {
  explainer?: Explainer;
  #request?: ModelRequest;
  #loading?: Loading;
  readonly #permission: Permission;
  readonly #onProgress: (download: DownloadProgress) => void;

  constructor(permission: Permission, onProgress: (download: DownloadProgress) => void) {
    this.#permission = permission;
    this.#onProgress = onProgress;
  }

  /** A load goes on when `signal` gives up on it, since the next photo will want the same model. */
  get(request: ModelRequest, signal: AbortSignal): Promise<Explainer> {
    if (this.#loading?.request !== request) this.cancel();
    if (this.explainer && this.#request === request) return Promise.resolve(this.explainer);
    this.#loading ??= this.#start(request);
    return abortable(this.#loading.explainer, signal);
  }

  /** The request that gave the loaded model, if that has this id. */
  requestFor(id: string): ModelRequest | undefined {
    return this.explainer?.model.id === id ? this.#request : undefined;
  }

  cancel(): void {
    this.#loading?.controller.abort();
    this.#loading = undefined;
  }

  empty(): void {
    this.cancel();
    this.explainer?.dispose();
    this.explainer = undefined;
  }

  #start(request: ModelRequest): Loading {
    const controller = new AbortController();
    const explainer = this.#load(request, controller.signal).finally(() => {
      if (this.#loading?.controller === controller) this.#loading = undefined;
    });
    return { request, controller, explainer };
  }

  async #load(request: ModelRequest, signal: AbortSignal): Promise<Explainer> {
    let { explainer } = this;
    if (explainer && this.#hasWeightsFor(request)) {
      await explainer.edit(request, { signal });
    } else {
      const allowRequest = request.unconfirmed ? this.#permission.until(signal) : undefined;
      const onProgress = this.#onProgress;
      explainer = await createExplainer({ ...request, signal, onProgress, allowRequest });
      this.explainer?.dispose();
    }
    [this.explainer, this.#request] = [explainer, request];
    return explainer;
  }

  #hasWeightsFor(request: ModelRequest): boolean {
    const [wanted, loaded] = [request.preprocessing, this.explainer?.model.preprocessing];
    const keys = ["model", "device", "workers", "architecture"] as const;
    return (
      keys.every((key) => request[key] === this.#request?.[key]) &&
      wanted?.width === loaded?.width &&
      wanted?.height === loaded?.height
    );
  }
}
