// What the user has asked for, what is on screen, and the one job that leads from there to here.
// A new request ends the job before it. A failed one leaves the screen and the request as they were.

import { abortable, KeyholeError } from "../api/errors.js";
import type { Explainer } from "../api/explainer.js";
import type { DownloadProgress } from "../api/model-files.js";
import type { JobOptions } from "../api/session.js";
import type {
  Agreement,
  Description,
  Explanation,
  Fit,
  Prediction,
  Refinement,
  Settings,
} from "../wasm/keyhole.js";
import { wording } from "../wording.js";
import { type ImageSource, readImage } from "./image-source.js";
import { type ModelRequest, ModelSlot } from "./model-slot.js";
import { Permission } from "./permission.js";
import { SessionSlot } from "./session-slot.js";

export type State = "idle" | "loading" | "running" | "done" | "error";

export interface Request {
  image?: ImageSource;
  model: ModelRequest;
  /** While a saved explanation is open, the model that made it stands in for `model`. */
  savedModel?: ModelRequest;
  fit?: Fit;
  settings: Settings;
  /** The element's `class` attribute: the class to explain if the model has it, or else styling. */
  classHint?: string;
}

/** These change together, so that a result is never seen beside another picture or model. */
export interface Shown {
  image: ImageSource;
  /** What the model sees, as a `data:` URL. */
  picture: string;
  modelId: string;
  top: Prediction[];
  result?: Explanation;
}

export type Activity =
  | { stage: "model"; download?: DownloadProgress }
  | { stage: "image" }
  | { stage: "starting" }
  | { stage: "explaining"; done: number; total: number; secondsLeft?: number }
  | { stage: "checking"; done: number };

export class Workbench {
  request: Request = { model: {}, settings: {} };
  shown?: Shown;
  activity?: Activity;
  failure?: { error: KeyholeError; message: string; request: Request };
  agreement?: { outcome: Agreement; model: Description };
  readonly permission: Permission;

  readonly #changed: () => void;
  readonly #models: ModelSlot;
  readonly #sessions = new SessionSlot();
  /** The last request that worked, as far as it got. */
  #settled = this.request;
  #job?: AbortController;

  constructor(changed: () => void) {
    this.#changed = changed;
    this.permission = new Permission(changed);
    this.#models = new ModelSlot(this.permission, (download) => {
      if (this.activity?.stage !== "model") return;
      const isWhole = download.receivedBytes === download.totalBytes;
      this.#show({ stage: "model", download: isWhole ? undefined : download });
    });
  }

  get state(): State {
    if (this.permission.question) return "idle";
    if (this.activity)
      return ["model", "image"].includes(this.activity.stage) ? "loading" : "running";
    if (this.failure) return "error";
    return this.shown?.result ? "done" : "idle";
  }

  get explainer(): Explainer | undefined {
    return this.#models.explainer;
  }

  /** The model to fall back to: the embedder's, but never one that only a link has named. */
  assume(model: ModelRequest): void {
    if (!model.unconfirmed) this.#settled = { ...this.#settled, model };
  }

  ask(changes: Partial<Request>, load = false): void {
    this.request = { ...this.request, ...changes };
    const { request } = this;
    // Without a photo, only a model that was picked on the page is worth loading yet.
    if (request.image || load) void this.#run((signal) => this.#fulfil(request, signal));
    else this.#changed();
  }

  /** Changes settings for the jobs to come, and leaves the result alone. */
  note(settings: Settings): void {
    this.request = { ...this.request, settings: { ...this.request.settings, ...settings } };
    this.#changed();
  }

  refine(refinement: Refinement): void {
    const [{ request }, graph] = [this, this.shown?.result];
    if (!graph) return;
    void this.#run(async (signal) => {
      const session = await this.#open(request, signal, graph);
      if (session)
        await this.#follow(request, signal, (job) => session.refine(graph, refinement, job));
    });
  }

  useLabels(file: File): void {
    void this.#run(async (signal) => {
      const explainer = await this.#load(this.request.model, signal);
      const labels = await explainer.readLabels(file, { signal });
      const { preprocessing } = explainer.model;
      this.ask(
        { model: { ...this.request.model, preprocessing, labels }, savedModel: undefined },
        true,
      );
    });
  }

  checkPredictions(csv: File | undefined, images: File[]): void {
    const { model, fit } = this.request;
    void this.#run(async (signal) => {
      if (!csv || images.length === 0) throw new KeyholeError("file", wording.errors.needsImages);
      const explainer = await this.#load(model, signal);
      const onProgress = (done: number) => this.#show({ stage: "checking", done });
      onProgress(0);
      const outcome = await explainer.checkPredictions(csv, images, { fit, signal, onProgress });
      this.agreement = { outcome, model: explainer.model };
    });
  }

  stop(): void {
    this.#job?.abort();
    this.#models.cancel();
    if (this.state !== "running" || this.shown?.result) this.request = this.#settled;
    this.#show(undefined);
  }

  dismiss(): void {
    this.failure = undefined;
    this.#changed();
  }

  /** Ends the workers. What is on screen stays, and they start again when they are needed. */
  release(): void {
    const { request } = this;
    this.stop();
    this.request = request;
    this.#sessions.empty();
    this.#models.empty();
  }

  async #run(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.#job?.abort();
    this.#job = new AbortController();
    const { signal } = this.#job;
    this.failure = undefined;
    try {
      await work(signal);
    } catch (thrown) {
      if (!signal.aborted) this.#fail(KeyholeError.from(thrown));
    }
    if (!signal.aborted) this.#show(undefined);
  }

  #fail(error: KeyholeError): void {
    const { request } = this;
    const name = this.activity?.stage === "image" && request.image?.name;
    const isAboutFile = name && ["image", "saved", "too-large"].includes(error.kind);
    const message = isAboutFile ? wording.errors.inFile(name, error.message) : error.message;
    this.failure = { error, message, request };
    this.request = this.#settled;
    if (error.kind === "crash" || error.kind === "device") {
      if (this.activity?.stage !== "model") this.#models.empty();
    }
  }

  async #fulfil(request: Request, signal: AbortSignal): Promise<void> {
    const { image } = request;
    if (image && !image.content) {
      this.#show({ stage: "image" });
      const options = { signal, allowRequest: this.permission.until(signal) };
      image.content = await abortable(readImage(image, options), signal);
      if (!(image.content instanceof Blob)) return this.#showSaved(request, image, image.content);
    }
    const session = await this.#open(request, signal);
    if (!session) return;
    const settings = withHint(request, this.explainer?.model.labels ?? []);
    await this.#follow(request, signal, (job) => session.explain({ ...settings, ...job }));
  }

  #showSaved(request: Request, image: ImageSource, result: Explanation): void {
    const { id, preprocessing } = result.model;
    const { device, workers } = request.model;
    const made = { model: id, device, workers, preprocessing, unconfirmed: true };
    const savedModel = this.#models.requestFor(id) ?? made;
    this.request = this.#settled = { ...request, savedModel, settings: result.settings };
    this.shown = { image, picture: result.pictures.input, modelId: id, top: result.top, result };
  }

  #load(model: ModelRequest, signal: AbortSignal): Promise<Explainer> {
    this.#show({ stage: "model" });
    return this.#models.get(model, signal);
  }

  /** Shows the photo and its classes, if they are new. `kept` is a result that still holds. */
  async #open(request: Request, signal: AbortSignal, kept?: Explanation) {
    const { image, model, savedModel, fit } = request;
    const explainer = await this.#load(savedModel ?? model, signal);
    if (!image?.content) {
      this.#settled = request;
      return undefined;
    }
    this.#show({ stage: "image" });
    const { session, picture, top, isNew } = await this.#sessions.get(
      explainer,
      image.content,
      fit,
      signal,
    );
    if (isNew || this.shown?.image !== image) {
      this.shown = { image, picture, modelId: explainer.model.id, top, result: kept };
      this.#settled = { ...request, settings: kept?.settings ?? {} };
    }
    return session;
  }

  async #follow(
    request: Request,
    signal: AbortSignal,
    start: (job: JobOptions) => Promise<Explanation>,
  ) {
    const present = (result: Explanation) => {
      this.shown &&= { ...this.shown, result };
      this.#settled = request;
    };
    const clock = timeLeft();
    this.#show({ stage: "starting" });
    const onProgress: JobOptions["onProgress"] = ({ done, total, explanation }) => {
      present(explanation);
      this.#show({ stage: "explaining", done, total, secondsLeft: clock(done, total) });
    };
    present(await start({ signal, onProgress }));
  }

  #show(activity: Activity | undefined): void {
    this.activity = activity;
    this.#changed();
  }
}

function withHint({ settings, classHint }: Request, labels: string[]): Settings {
  const hint = classHint?.trim().toLowerCase();
  const isHint = (name: string) => name.trim().toLowerCase() === hint;
  const isClass = labels.some((label) => isHint(label) || label.split(",").some(isHint));
  return isClass ? { ...settings, class: settings.class ?? hint } : settings;
}

/** Judges the pace from the first report on, since remembered scores arrive in no time. */
function timeLeft(): (done: number, total: number) => number | undefined {
  let first: { done: number; atMs: number } | undefined;
  return (done, total) => {
    first ??= { done, atMs: performance.now() };
    const seconds = (performance.now() - first.atMs) / 1000;
    return done > first.done && total > done
      ? (seconds * (total - done)) / (done - first.done)
      : undefined;
  };
}
