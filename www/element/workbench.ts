// What the user has asked for, what is on screen, and the one job that leads from there to here.
// A new request ends the job before it. A failed one leaves the screen and the request as they were.

import { abortable, KeyholeError } from "../api/errors.js";
import type { Explainer } from "../api/explainer.js";

import type { JobOptions, Session } from "../api/session.js";
import type {
  Agreement,
  Description,
  Explanation,
  Prediction,
  Refinement,
  Settings,
} from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import { type Activity, pacer } from "./activity.js";
import { type ImageSource, readImage } from "./image-source.js";
import { type ModelRequest, ModelSlot } from "./model-slot.js";
import { Permission } from "./permission.js";
import { modelOf, type Request, settingsOf, withEdits } from "./request.js";
import { SessionSlot } from "./session-slot.js";

export type State = "idle" | "loading" | "running" | "done" | "error";

/** These change together, so that a result is never seen beside another picture or model. */
export interface Shown {
  image: ImageSource;
  /** What the model sees, as a `data:` URL. */
  picture: string;
  modelId: string;
  top: Prediction[];
  result?: Explanation;
}

/** State that a view keeps for itself. It calls `changed` on the workbench to be drawn again. */
export interface Part {
  /** The element has left the page. */
  release?(): void;
}

export class Workbench {
  request: Request = { model: {}, settings: {} };
  shown?: Shown;
  activity?: Activity;
  failure?: { error: KeyholeError; message: string; request: Request };
  agreement?: { outcome: Agreement; model: Description };
  readonly permission: Permission;

  /** Draws the views again. */
  readonly changed: () => void;

  readonly #parts = new Map<unknown, object>();
  readonly #models: ModelSlot;
  readonly #sessions = new SessionSlot();
  /** The last request that worked, as far as it got. */
  #settled = this.request;
  #job?: AbortController;
  /** Aborted when the picture or the model on screen gives way to another. */
  #scene = new AbortController();
  /** The session of what is on screen, once there is one. */
  #session?: Session;
  /** Settles when the job has a session, or has ended without one. */
  #opened = Promise.withResolvers<void>();

  constructor(changed: () => void) {
    this.changed = changed;
    this.permission = new Permission(changed);
    this.#models = new ModelSlot(this.permission, (download) => {
      if (this.activity?.stage !== "model") return;
      const isWhole = download.receivedBytes === download.totalBytes;
      this.#show({ stage: "model", download: isWhole ? undefined : download });
    });
  }

  get state(): State {
    if (this.permission.question) return "idle";
    const { stage } = this.activity ?? {};
    if (stage) return stage === "model" || stage === "image" ? "loading" : "running";
    if (this.failure) return "error";
    return this.shown?.result ? "done" : "idle";
  }

  get explainer(): Explainer | undefined {
    return this.#models.explainer;
  }

  /** This workbench's one instance of a class, made when it is first wanted. */
  part<T extends object>(Kind: new (bench: Workbench) => T): T {
    if (!this.#parts.has(Kind)) this.#parts.set(Kind, new Kind(this));
    return this.#parts.get(Kind) as T;
  }

  /** Whether `withSession` can start at once, without loading a model. */
  get hasSession(): boolean {
    return this.#session !== undefined;
  }

  /**
   * Asks about the picture on screen, beside any running job, and loads the model first if need be.
   * Gives nothing if that picture or its model has gone by the end, or if there was a failure to show.
   */
  async withSession<T>(
    work: (session: Session, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const [{ request, shown }, { signal }] = [this, this.#scene];
    if (!this.#session && !this.activity && shown) {
      void this.#run((stop) => this.#open(request, stop, shown.result));
    }
    while (!this.#session && this.activity) await this.#opened.promise;
    const session = this.#session;
    if (!session || signal.aborted) return undefined;
    return this.#beside(signal, () => work(session, signal));
  }

  /** Works with the chosen model, beside any running job. Gives nothing once stopped or failed. */
  withExplainer<T>(signal: AbortSignal, work: (explainer: Explainer) => Promise<T>) {
    return this.#beside(signal, async () => {
      if (!this.activity) void this.#run((stop) => this.#load(this.request, stop));
      return work(await this.#models.get(modelOf(this.request), signal));
    });
  }

  async #beside<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await abortable(work(), signal);
    } catch (thrown) {
      const error = KeyholeError.from(thrown);
      if (signal.aborted || error.kind === "closed") return undefined;
      this.failure = { error, message: error.message, request: this.request };
      this.changed();
      return undefined;
    }
  }

  #changeScene(): void {
    this.#scene.abort();
    this.#scene = new AbortController();
    this.#session = undefined;
  }

  /** The model to fall back to: the embedder's, but never one that only a link has named. */
  assume(model: ModelRequest): void {
    const { device, workers } = model;
    this.#settled = { ...this.#settled, model: model.unconfirmed ? { device, workers } : model };
  }

  /** Without a photo there is nothing to do yet, unless `load` wants the model all the same. */
  ask(changes: Partial<Request>, load = false): void {
    this.request = { ...this.request, ...changes };
    const { request } = this;
    if (request.image || load) {
      void this.#run((signal) => this.#fulfil(request, signal));
    } else {
      this.#settled = { ...this.#settled, settings: request.settings };
      this.changed();
    }
  }

  /** Changes settings for the jobs to come, and leaves the result alone. */
  note(settings: Settings): void {
    this.request = { ...this.request, settings: { ...this.request.settings, ...settings } };
    this.changed();
  }

  refine(refinement: Refinement): void {
    const [{ request }, graph] = [this, this.shown?.result];
    if (!graph) return;
    void this.#run(async (signal) => {
      const session = await this.#open(request, signal, graph);
      if (!session) return;
      await this.#follow(request, signal, (job) => session.refine(graph, refinement, job));
    });
  }

  useLabels(file: File): void {
    const { request } = this;
    void this.#run(async (signal) => {
      const explainer = await this.#load(request, signal);
      const labels = await explainer.readLabels(file, { signal });
      const preprocessing = { ...explainer.model.preprocessing };
      preprocessing.fit = request.fit ?? preprocessing.fit;
      this.ask(withEdits(request, { preprocessing, labels }), true);
    });
  }

  checkPredictions(csv: File | undefined, images: File[]): void {
    const { request } = this;
    void this.#run(async (signal) => {
      if (!csv || images.length === 0) throw new KeyholeError("file", wording.errors.needsImages);
      const explainer = await this.#load(request, signal);
      const onProgress = (done: number) => this.#show({ stage: "checking", done });
      onProgress(0);
      const options = { fit: request.fit, signal, onProgress };
      const outcome = await explainer.checkPredictions(csv, images, options);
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
    this.changed();
  }

  /** Ends the workers. What is on screen stays, and they start again when they are needed. */
  release(): void {
    const { request } = this;
    this.stop();
    this.request = request;
    this.#changeScene();
    for (const part of this.#parts.values()) (part as Part).release?.();
    this.#sessions.empty();
    this.#models.empty();
  }

  async #run(work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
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
    // Workers that have failed are not asked again. While a model loads, those are only its own.
    const isFatal = error.kind === "crash" || error.kind === "device";
    if (isFatal && this.activity?.stage !== "model") {
      this.#changeScene();
      this.#models.empty();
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
    const settings = settingsOf(request, this.explainer?.model.labels ?? []);
    await this.#follow(request, signal, (job) => session.explain({ ...settings, ...job }));
  }

  #showSaved(request: Request, image: ImageSource, result: Explanation): void {
    const { id, preprocessing } = result.model;
    const { device, workers } = request.model;
    const made = { model: id, device, workers, preprocessing, unconfirmed: true };
    const savedModel = this.#models.requestFor(id) ?? made;
    this.request = this.#settled = { ...request, savedModel, settings: result.settings };
    this.#changeScene();
    this.shown = { image, picture: result.pictures.input, modelId: id, top: result.top, result };
  }

  async #load(request: Request, signal: AbortSignal): Promise<Explainer> {
    this.#show({ stage: "model" });
    const explainer = await this.#models.get(modelOf(request), signal);
    if (!this.shown) this.#settled = { ...request, image: undefined };
    return explainer;
  }

  /** Shows the photo and its classes, if they are new. `kept` is a result that still holds. */
  async #open(request: Request, signal: AbortSignal, kept?: Explanation) {
    const { image } = request;
    const explainer = await this.#load(request, signal);
    if (!image?.content) return undefined;
    this.#show({ stage: "image" });
    const opening = { content: image.content, fit: request.fit, asSaved: !!request.savedModel };
    const { session, picture, top, isNew } = await this.#sessions.get(explainer, opening, signal);
    if (isNew || this.shown?.image !== image) {
      if (!kept) this.#changeScene();
      this.shown = { image, picture, modelId: explainer.model.id, top, result: kept };
      this.#settled = { ...request, settings: kept?.settings ?? {} };
    }
    this.#session = session;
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
    const pace = pacer();
    this.#show({ stage: "starting" });
    const onProgress: JobOptions["onProgress"] = ({ done, total, explanation }) => {
      present(explanation);
      this.#show(pace(done, total));
    };
    present(await start({ signal, onProgress }));
  }

  #show(activity: Activity | undefined): void {
    this.activity = activity;
    this.#opened.resolve();
    this.#opened = Promise.withResolvers();
    this.changed();
  }
}
