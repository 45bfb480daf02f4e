// A round of the quiz. Its questions are asked without the explanation, and then again with it.
// The answers are kept in memory only.

import type { Workbench } from "../element/workbench.js";
import type { Explanation, Method, Question, ScoredSet } from "../wasm/keyhole.js";
import { subjectOf, WhatIf } from "./what-if-state.js";

const QUESTIONS_PER_ROUND = 5;
const FIRST_SURENESS = 0.5;

export interface Guess {
  choice: number;
  /** From 0 for a mere guess to 1 for certain. */
  sureness: number;
  seconds: number;
  /** The result on screen, or put away, at the time. */
  method: Method;
}

export interface Round {
  /** As it was at the start. */
  result: Explanation;
  /** Where its questions start in the result's bank. */
  first: number;
  questions: Question[];
  before: Guess[];
  after: Guess[];
}

export class Quiz {
  choice?: number;
  sureness = FIRST_SURENESS;
  #round?: Round;
  #askedAtMs = 0;
  readonly #bench: Workbench;

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  /** A round ends with the picture, class, model, baseline or grid that it is about. */
  get round(): Round | undefined {
    const [then, now] = [this.#round?.result, this.#bench.shown?.result];
    if (!then || !now) return undefined;
    const isSame = then.pictures.input === now.pictures.input && subjectOf(then) === subjectOf(now);
    if (!isSame || (now.sag && now.sag.grid !== then.sag?.grid)) this.#round = undefined;
    return this.#round;
  }

  get stage(): "before" | "after" | "verdict" | undefined {
    const { round } = this;
    if (!round) return undefined;
    const { questions, before, after } = round;
    if (before.length < questions.length) return "before";
    return after.length < questions.length ? "after" : "verdict";
  }

  get isAsking(): boolean {
    return this.stage === "before" || this.stage === "after";
  }

  /** The guesses so far in this half of the round. */
  get guesses(): Guess[] {
    return this.round?.[this.stage === "before" ? "before" : "after"] ?? [];
  }

  get question(): Question | undefined {
    return this.round?.questions[this.guesses.length];
  }

  get chosen(): ScoredSet | undefined {
    return this.choice === undefined ? undefined : this.question?.options[this.choice];
  }

  /** Whether the bank has questions that come after this round's. */
  get hasMore(): boolean {
    const { round } = this;
    return !!round && round.first + round.questions.length < (round.result.sag?.quiz.length ?? 0);
  }

  /** Starts on the result's first questions, or goes on to the next of the round before. */
  start(result: Explanation): void {
    const first = this.round && this.hasMore ? this.round.first + QUESTIONS_PER_ROUND : 0;
    const questions = result.sag?.quiz.slice(first, first + QUESTIONS_PER_ROUND) ?? [];
    this.#round = { result, first, questions, before: [], after: [] };
    this.#bench.part(WhatIf).select([]);
    this.#ask();
  }

  answer(): void {
    const { choice, sureness } = this;
    const method = this.#bench.shown?.result?.method;
    if (choice === undefined || !method) return;
    const seconds = (performance.now() - this.#askedAtMs) / 1000;
    this.guesses.push({ choice, sureness, seconds, method });
    this.#ask();
  }

  leave(): void {
    this.#round = undefined;
    this.#bench.changed();
  }

  #ask(): void {
    [this.choice, this.sureness, this.#askedAtMs] = [undefined, FIRST_SURENESS, performance.now()];
    this.#bench.changed();
  }
}
