// The one way to a model: the cache of answers, the budget, retries and a limit on concurrent requests.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { contentId } from '../../program/content-id.js';
import type { LlmSettings } from '../../build/llm-settings.js';
import { JobError } from '../../system/errors.js';
import { AnswerCache } from './answer-cache.js';
import { Budget } from './budget.js';
import { type Clock, REAL_CLOCK } from './clock.js';
import { isTurnedAway, Retrier } from './retry.js';
import { ContextWindow } from './context-window.js';
import { type Fields, render, templateText } from './template.js';
import { withoutThinking } from './thinking.js';
import {
  CHARACTERS_PER_TOKEN,
  type RequestFailure,
  type ModelReply,
  type ModelRequest,
  type Tier,
  type Transport,
  tokensIn,
  type TokenUsage,
} from './transport.js';

export interface ModelQuestion {
  readonly tier: Tier;
  /**
   * Names the question in the cache. A prompt also holds what the search happened to know at that moment, so its text
   * would never be met again.
   */
  readonly slot: readonly unknown[];
  /** `task` is the name of a template. */
  readonly compose: () => { readonly task: string; readonly fields: Fields };
}

/** A question whose fields do not depend on timing, so that they can name it in the cache. */
export const fixedQuestion = (tier: Tier, task: string, fields: Fields): ModelQuestion => ({
  tier,
  slot: [task, fields],
  compose: () => ({ task, fields }),
});

const GREETING = { seconds: 20, tokens: 200 };
/** These show that the key, the model's name and the address are right, or may be once the server has time. */
const SIGNS_OF_LIFE: readonly ModelReply['kind'][] = ['answer', 'busy', 'too long', 'exhausted', 'cut off', 'declined'];
/** After this many questions that failed for good, one after another, the model is taken to be gone. */
const MOST_FAILURES = 3;
/** However short `timeout` is, an outage may last this long. */
const LEAST_PATIENCE_SECONDS = 60;
const POLL_MS = 50;

/** Asks questions within the budgets: from the cache where it can, a few at a time, with retries. */
export class Client {
  readonly budget: Budget;
  cached = 0;
  /** The sum of the time that requests took. */
  seconds = 0;
  /** Why no more requests are sent, if the model failed. */
  lost: RequestFailure | undefined;
  /** The last cause for which a single question went unanswered. */
  lastFailure: RequestFailure | undefined;
  /** Set once the server has cut a prompt silently. That answer was dropped, and later prompts are shorter. */
  cutPrompt: RequestFailure | undefined;
  /** Whether any answer has come, from the model or from the cache. */
  private hasWorked = false;
  private readonly neverWorked = new AbortController();
  /** The requests that were still open at `stop`. */
  cutShort = 0;
  private failures = 0;
  private readonly limit: LimitFunction;
  private readonly models = new Map<string, { retrier: Retrier; window: ContextWindow }>();
  private readonly stopper = new AbortController();
  /** Ends the pauses, when the client is stopped or the model is lost. */
  private readonly waker = new AbortController();

  constructor(
    readonly transports: Readonly<Record<Tier, Transport>>,
    private readonly settings: LlmSettings,
    private readonly isOffline = false,
    private readonly clock: Clock = REAL_CLOCK,
  ) {
    this.budget = new Budget(settings);
    this.limit = pLimit(settings.concurrency);
    setMaxListeners(0, this.stopper.signal, this.waker.signal);
  }

  /** Whether a question that is not in the cache could still be sent. */
  get isOpen(): boolean {
    return !this.isOffline && !this.lost && !this.budget.spent && !this.stopper.signal.aborted;
  }

  /** What went wrong with the model, for the user. */
  get warnings(): string[] {
    const { lost, lastFailure, cutPrompt } = this;
    return [
      ...(cutPrompt ? [`An answer was dropped, and prompts were shortened: ${cutPrompt.cause}.`] : []),
      ...(lost ? [`The model failed, and the run went on without it: ${lost.cause}.`] : []),
      ...(!lost && lastFailure ? [`Some requests went unanswered: ${lastFailure.cause}.`] : []),
    ];
  }

  /** Aborts, with the error as its reason, if the model is lost before it has ever been of use. */
  get unusable(): AbortSignal {
    return this.neverWorked.signal;
  }

  private lose(failure: RequestFailure): void {
    this.lost ??= failure;
    this.waker.abort();
    if (!this.hasWorked) this.neverWorked.abort(unusable(failure));
  }

  /** Ends the open requests too. */
  stop(): void {
    if (!this.stopper.signal.aborted) this.cutShort = this.limit.activeCount;
    this.stopper.abort();
    this.waker.abort();
  }

  private stateOf({ name, identity = name }: Transport): { retrier: Retrier; window: ContextWindow } {
    const { timeout, context_tokens } = this.settings;
    const state = this.models.get(identity) ?? {
      retrier: new Retrier(Math.max(LEAST_PATIENCE_SECONDS, timeout), this.clock),
      window: new ContextWindow(context_tokens),
    };
    this.models.set(identity, state);
    return state;
  }

  private cacheFor({ tier, slot }: Omit<ModelQuestion, 'compose'>): { answers?: AnswerCache; key: string } {
    const { identity } = this.transports[tier];
    return { answers: identity === undefined ? undefined : new AnswerCache(identity), key: contentId(slot) };
  }

  hasAnswer(question: Omit<ModelQuestion, 'compose'>): boolean {
    const { answers, key } = this.cacheFor(question);
    return answers?.read(key) !== undefined;
  }

  /** Fails at once, before anything is built, if a model cannot be used and no answer of its is on disk. */
  greet(): Promise<void> {
    const [system, prompt] = [templateText('system'), templateText('greeting')];
    const request = { task: 'greeting', system, prompt, maxOutputTokens: GREETING.tokens };
    const distinct = new Map(Object.values(this.transports).map((each) => [each.identity ?? each.name, each]));
    return this.clock.within(GREETING.seconds * 1000, async (deadline) => {
      for (const transport of distinct.values()) await this.greetOne(transport, request, deadline);
    });
  }

  private async greetOne(transport: Transport, request: ModelRequest, deadline: AbortSignal): Promise<void> {
    const { identity } = transport;
    if (identity !== undefined && !new AnswerCache(identity).isEmpty) return;
    if (this.isOffline) throw new JobError(`The cache holds no answer of ${identity}.`, 'Run once without --offline.');
    const reply = await this.stateOf(transport).retrier.run(
      () => this.attempt(transport, request, deadline),
      AbortSignal.any([deadline, this.waker.signal]),
    );
    if (reply && reply.kind !== 'answer' && !SIGNS_OF_LIFE.includes(reply.kind)) {
      // A server that has come up may take longer than this to load its model, or to think.
      const isSlow = ['timed out', 'unreachable'].includes(reply.kind) && (await transport.isUp?.());
      if (!isSlow) throw unusable(reply);
    }
    this.hasWorked = true;
  }

  /** Sends the request once the budget has room. Undefined if it never will. */
  private async attempt(
    transport: Transport,
    request: ModelRequest,
    deadline: AbortSignal,
  ): Promise<ModelReply | undefined> {
    const { budget, settings, clock } = this;
    const wanted = { inputTokens: tokensIn(request.system + request.prompt), outputTokens: request.maxOutputTokens };
    for (; this.isOpen && !deadline.aborted; await sleep(POLL_MS)) {
      const reservation = budget.reserve(transport.name, wanted);
      if (typeof reservation !== 'object') continue;
      const started = performance.now();
      const reply = await clock.within(settings.timeout * 1000, (timeout) =>
        transport.send({ ...request, maxOutputTokens: reservation.outputTokens }, AbortSignal.any([deadline, timeout])),
      );
      this.seconds += (performance.now() - started) / 1000;
      if (isTurnedAway(reply)) budget.refund(reservation);
      else budget.settle(reservation, this.usageOf(reply, reservation));
      return reply;
    }
    return undefined;
  }

  /** With no count from the server, a request is charged all that it may have taken, so that a limit holds. */
  private usageOf(reply: ModelReply, reserved: TokenUsage): TokenUsage | undefined {
    if (reply.kind === 'answer') return reply;
    if (reply.usage || !reply.isUncounted) return reply.usage;
    // Once stopped, no limit is left to keep, and the figures should not guess.
    return this.stopper.signal.aborted ? { ...reserved, outputTokens: 0 } : reserved;
  }

  /** `failuresBefore` is the count when the question was first sent, so that concurrent questions count as one. */
  private giveUp(failure: RequestFailure, failuresBefore: number): void {
    this.lastFailure = failure;
    if (failure.kind === 'cut off' || failure.kind === 'declined') this.failures = 0;
    else if (this.failures === failuresBefore) this.failures++;
    if (failure.kind === 'refused' || this.failures >= MOST_FAILURES) this.lose(failure);
  }

  private async send({
    tier,
    compose,
  }: ModelQuestion): Promise<({ task: string; prompt: string; text: string } & TokenUsage) | undefined> {
    const transport = this.transports[tier];
    const [system, { task, fields }] = [templateText('system'), compose()];
    const [{ retrier, window }, failuresBefore] = [this.stateOf(transport), this.failures];
    for (;;) {
      const { sizes } = window;
      const prompt = render(templateText(task), fields, sizes.promptTokens * CHARACTERS_PER_TOKEN - system.length);
      if (prompt === undefined) {
        this.lastFailure = { kind: 'too long', cause: `a prompt did not fit a context of ${sizes.context} tokens` };
        return undefined;
      }
      const request = { task, system, prompt, maxOutputTokens: sizes.outputTokens };
      const reply = await retrier.run(() => this.attempt(transport, request, this.stopper.signal), this.waker.signal);
      if (reply?.kind === 'answer') return { ...reply, task, prompt };
      if (reply && isTurnedAway(reply)) this.lastFailure = reply;
      if (!reply || this.stopper.signal.aborted) return undefined;
      if (reply.contextTokens !== undefined) this.cutPrompt = reply;
      if (window.adapt(sizes, reply)) continue;
      this.giveUp(reply, failuresBefore);
      return undefined;
    }
  }

  /**
   * The answer, less the model's thoughts. Undefined if there is no whole one, which costs this question alone.
   * `onUsage` is told what the answer cost, unless it came from the cache.
   */
  async ask(question: ModelQuestion, onUsage?: (usage: TokenUsage) => void): Promise<string | undefined> {
    const { answers, key } = this.cacheFor(question);
    const known = answers?.read(key);
    if (known !== undefined) {
      this.cached++;
      this.hasWorked = true;
      return withoutThinking(known);
    }
    // Questions take their turns in order, and each prompt is written only when its turn has come.
    const sent = await this.limit(() => (this.isOpen ? this.send(question) : undefined));
    if (!sent) return undefined;
    this.hasWorked = true;
    this.failures = 0;
    onUsage?.(sent);
    await answers?.write(key, sent.task, sent.prompt, sent.text);
    return withoutThinking(sent.text);
  }
}

function unusable({ cause }: RequestFailure): JobError {
  return new JobError(
    `The model cannot be used: ${cause}.`,
    'Correct that, or leave out --model to run without one. --offline replays the answers of an earlier run.',
  );
}
