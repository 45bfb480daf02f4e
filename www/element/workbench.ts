// What the user has asked for, what is on screen, and the one job that leads from there to here.
// A new request ends the job before it. A failed one leaves the screen and the request as they were.

import { abortable, KeyholeError } from "../api/errors.js";
import type { Explainer } from "../api/explainer.js";
import type { JobOptions, Session } from "../api/session.js";
import type { Explanation, Overview, Refinement, Settings } from "../wasm/keyhole.js";
import { wording } from "../wording/index.js";
import type { Activity } from "./activity.js";
import { type ImageSource, readImage } from "./image-source.js";
import { type Job, Jobs, type Work } from "./jobs.js";
import { type ModelRequest, ModelSlot } from "./model-slot.js";
import { Pace } from "./pace.js";
import { Permission } from "./permission.js";
import { fetchPrepared, isPrepared } from "./prepared.js";
import { modelOf, type Request, settingsOf } from "./request.js";
import { Screen, type Shown } from "./screen.js";
import { SessionSlot } from "./session-slot.js";

export type State = "idle" | "loading" | "running" | "done" | "error";

/** State that a view keeps for itself. It calls `changed` on the workbench to be drawn again. */
export interface Part {
  /** The element has left the page. */
  release?(): void;
}

export class Workbench {
  request: Request = { model: {}, settings: {} };
  failure?: { error: KeyholeError; message: string; request: Request };
  readonly permission: Permission;
  /** Draws the views again. */
  readonly changed: () => void;

  readonly #parts = new Map<unknown, object>();
  readonly #screen = new Screen();
  readonly #sessions = new SessionSlot();
  readonly #models: ModelSlot;
  readonly #jobs: Jobs;
  /** The last request that worked, as far as it got. */
  #settled = this.request;

  constructor(changed: () => void) {
    this.changed = changed;
    this.permission = new Permission(changed);
    this.#jobs = new Jobs(changed);
    this.#models = new ModelSlot(this.permission, (download) => {
      if (this.activity?.stage !== "model") return;
      const isWhole = download.receivedBytes === download.totalBytes;
      this.#jobs.activity = { stage: "model", download: isWhole ? undefined : download };
    });
  }

  get state(): State {
    if (this.permission.question) return "idle";
    const { stage } = this.activity ?? {};
    if (stage) return stage === "model" || stage === "image" ? "loading" : "running";
    if (this.failure) return "error";
    return this.shown?.result ? "done" : "idle";
  }

  get activity(): Activity | undefined {
    return this.#jobs.activity;
  }

  /** Another result is on its way. Taking this one further, or asking about it, does not count. */
  get isSuperseded(): boolean {
    const isStarting = this.activity !== undefined && this.activity.stage !== "explaining";
    return isStarting && this.request !== this.#settled;
  }

  get shown(): Shown | undefined {
    return this.#screen.shown;
  }

  /** Aborted when the picture or the model on screen gives way to another. */
  get scene(): AbortSignal {
    return this.#screen.scene;
  }

  get explainer(): Explainer | undefined {
    return this.#models.explainer;
  }

  /** The whole photo that the picture on screen was cut from, once the model has it. */
  get overview(): Overview | undefined {
    return this.#screen.session?.overview;
  }

  /** Whether `withSession` can start at once, without loading a model. */
  get hasSession(): boolean {
    return this.#screen.session !== undefined;
  }

  /** This workbench's one instance of a class, made when it is first wanted. */
  part<T extends object>(Kind: new (bench: Workbench) => T): T {
    if (!this.#parts.has(Kind)) this.#parts.set(Kind, new Kind(this));
    return this.#parts.get(Kind) as T;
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
      this.run((job) => this.#fulfil(request, job));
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

  /** Takes the result on screen further. Whatever else was on its way is given up. */
  refine(refinement: Refinement): void {
    if (this.activity) this.request = this.#settled;
    const [{ request }, result] = [this, this.shown?.result];
    if (!result) return;
    this.run(async (job) => {
      const session = await this.#open(request, job, true);
      if (session) await this.#follow(request, job, (it) => session.refine(result, refinement, it));
    });
  }

  /** Gets the model ready behind a prepared sample, so that the first question need not wait. */
  preload(): void {
    const { request } = this;
    if (this.state !== "done" || this.hasSession || !isPrepared(request)) return;
    this.#jobs.runUnseen((job) => this.#open(request, job, true).then(this.changed));
  }

  /**
   * Asks about the picture on screen, beside any running job, and loads the model first if need be.
   * Gives nothing if that picture or its model has gone by the end, or if there was a failure to show.
   */
  async withSession<T>(
    work: (session: Session, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const { request, scene } = this;
    if (!this.hasSession && !this.activity) this.run((job) => this.#open(request, job, true));
    while (!this.hasSession && this.activity) await this.#jobs.nextActivity;
    const { session } = this.#screen;
    return session && !scene.aborted ? this.#beside(scene, () => work(session, scene)) : undefined;
  }

  /** Works with the chosen model, beside any running job. Gives nothing once stopped or failed. */
  withExplainer<T>(signal: AbortSignal, work: (explainer: Explainer) => Promise<T>) {
    const { request } = this;
    if (!this.activity) this.run((job) => this.load(request, job));
    return this.#beside(signal, async () => work(await this.#models.get(modelOf(request), signal)));
  }

  /** Makes `work` the job, in place of any other. */
  run(work: Work): void {
    this.failure = undefined;
    void this.#jobs.run(work, (error) => this.#fail(error));
  }

  async load(request: Request, job: Job): Promise<Explainer> {
    job.report({ stage: "model" });
    const explainer = await this.#models.get(modelOf(request), job.signal);
    job.signal.throwIfAborted();
    if (!this.shown) this.#settled = { ...request, image: undefined };
    return explainer;
  }

  stop(): void {
    if (this.state !== "running" || this.shown?.result) this.request = this.#settled;
    this.#jobs.stop();
    this.#models.cancel();
  }

  /** Shows a failure that has changed nothing. */
  complain(thrown: unknown): void {
    const error = KeyholeError.from(thrown);
    this.failure = { error, message: error.message, request: this.request };
    this.changed();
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
    for (const part of this.#parts.values()) (part as Part).release?.();
    this.#dropModel();
  }

  #dropModel(): void {
    this.#screen.endScene();
    this.#sessions.empty();
    this.#models.empty();
  }

  async #beside<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await abortable(work(), signal);
    } catch (thrown) {
      if (!signal.aborted && KeyholeError.from(thrown).kind !== "closed") this.complain(thrown);
      return undefined;
    }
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
      this.#models.discard();
      this.#dropModel();
    }
  }

  async #fulfil(request: Request, job: Job): Promise<void> {
    const { image } = request;
    if (image && isPrepared(request)) {
      job.report({ stage: "image" });
      const prepared = await fetchPrepared(request, job.signal);
      job.signal.throwIfAborted();
      if (prepared) return this.#showPrepared(request, image, prepared);
    }
    if (image && !image.content) {
      const content = await this.#read(image, job);
      if (!(content instanceof Blob)) return this.#showSaved(request, image, content);
    }
    const session = await this.#open(request, job);
    const settings = settingsOf(request, this.explainer?.model.labels ?? []);
    if (session) await this.#follow(request, job, (it) => session.explain({ ...settings, ...it }));
  }

  async #read(image: ImageSource, job: Job): Promise<Blob | Explanation> {
    const { signal } = job;
    job.report({ stage: "image" });
    const options = { signal, allowRequest: this.permission.until(signal) };
    image.content = await abortable(readImage(image, options), signal);
    signal.throwIfAborted();
    return image.content;
  }

  #showPrepared(request: Request, image: ImageSource, result: Explanation): void {
    const { shown } = this;
    const isSameScene =
      shown?.image === image &&
      shown.picture === result.pictures.input &&
      modelOf(this.#settled) === modelOf(request);
    if (isSameScene) this.#screen.showResult(result);
    else this.#screen.showSaved(image, result);
    this.#settled = request;
  }

  #showSaved(request: Request, image: ImageSource, result: Explanation): void {
    const savedModel = this.#models.requestForSaved(result.model, request.model);
    this.request = this.#settled = { ...request, savedModel, settings: result.settings };
    this.#screen.showSaved(image, result);
  }

  /** Shows the photo and its classes, unless they `areShown` already with a result that holds. */
  async #open(request: Request, job: Job, areShown = false): Promise<Session | undefined> {
    const { image } = request;
    const explainer = await this.load(request, job);
    if (!image) return undefined;
    const content = image.content ?? (await this.#read(image, job));
    job.report({ stage: "image" });
    const opening = {
      content,
      fit: request.fit,
      centre: request.centre,
      asSaved: !!request.savedModel,
    };
    const { session, picture, top } = await this.#sessions.get(explainer, opening, job.signal);
    job.signal.throwIfAborted();
    const isKnown = areShown || session === this.#screen.session;
    if (!isKnown || this.shown?.image !== image) {
      this.#screen.showPicture({ image, picture, modelId: explainer.model.id, top });
      this.#settled = { ...request, settings: {} };
    }
    this.#screen.session = session;
    return session;
  }

  async #follow(request: Request, job: Job, start: (options: JobOptions) => Promise<Explanation>) {
    const { signal } = job;
    const present = (result: Explanation) => {
      this.#screen.showResult(result);
      this.#settled = request;
    };
    const timed = this.part(Pace).timer();
    job.report({ stage: "starting" });
    const onProgress: JobOptions["onProgress"] = (progress) => {
      if (signal.aborted) return;
      present(progress.explanation);
      job.report(timed(progress));
    };
    const result = await start({ signal, onProgress });
    if (!signal.aborted) present(result);
  }
}
