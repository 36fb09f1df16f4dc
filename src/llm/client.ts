import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { contentId } from '../program/content-id.js';
import type { LlmSettings } from '../project/llm-settings.js';
import { JobError } from '../system/errors.js';
import { Answers } from './answers.js';
import { Budget } from './budget.js';
import { type Fields, render, templateText } from './template.js';
import {
  CHARACTERS_PER_TOKEN,
  type Failure,
  type Reply,
  type Request,
  type Tier,
  type Transport,
  tokensIn,
  type Usage,
} from './transport.js';

export interface Question {
  readonly tier: Tier;
  /**
   * Names the question in the cache. A prompt also holds what the search happened to know at that moment, so its text
   * would never be met again.
   */
  readonly slot: readonly unknown[];
  /** `task` is the name of a template. */
  readonly compose: () => { readonly task: string; readonly fields: Fields };
  /** Is told what its answer cost, unless that came from the cache. */
  readonly onAnswer?: (usage: Usage) => void;
}

const ATTEMPTS = 4;
const FIRST_PAUSE_SECONDS = 0.5;
const GREETING = { seconds: 20, tokens: 200 };
/** After this many questions in a row that failed for good, the model is taken to be gone. */
const MOST_FAILURES = 3;
const SMALLEST_CONTEXT = 1000;
const POLL_MS = 50;
/** The longest that a timer of Node can wait. */
const LONGEST_MS = 2 ** 31 - 1;

/** Asks questions within the budgets: from the cache where it can, a few at a time, with retries. */
export class Client {
  readonly budget: Budget;
  cached = 0;
  /** The sum of the time that requests took. */
  seconds = 0;
  /** Why no more requests are sent, if the model failed. */
  lost: Failure | undefined;
  /** The last cause for which a single question went unanswered. */
  lastFailure: Failure | undefined;
  /** Whether any answer has come, from the model or from the cache. */
  private hasWorked = false;
  private readonly refuser = new AbortController();
  /** The requests that were still open at `stop`. */
  cutShort = 0;
  private failures = 0;
  private readonly limit: LimitFunction;
  private quietUntil = 0;
  private readonly contexts = new Map<string, number>();
  private readonly stopper = new AbortController();

  constructor(
    readonly transports: Readonly<Record<Tier, Transport>>,
    private readonly settings: LlmSettings,
    private readonly isOffline = false,
  ) {
    this.budget = new Budget(settings);
    this.limit = pLimit(settings.concurrency);
    setMaxListeners(0, this.stopper.signal);
  }

  /** Whether a question that is not in the cache could still be sent. */
  get isOpen(): boolean {
    return !this.isOffline && !this.lost && !this.budget.spent && !this.stopper.signal.aborted;
  }

  /** Aborts, with the error as its reason, if the model is lost before it has ever been of use. */
  get uselessness(): AbortSignal {
    return this.refuser.signal;
  }

  private lose(failure: Failure): void {
    this.lost ??= failure;
    if (!this.hasWorked) this.refuser.abort(unusable(failure));
  }

  /** Ends the open requests too. */
  stop(): void {
    if (!this.stopper.signal.aborted) this.cutShort = this.limit.activeCount;
    this.stopper.abort();
  }

  private cacheFor({ tier, slot }: Omit<Question, 'compose'>): { answers?: Answers; key: string } {
    const { identity } = this.transports[tier];
    return { answers: identity === undefined ? undefined : new Answers(identity), key: contentId(slot) };
  }

  hasAnswer(question: Omit<Question, 'compose'>): boolean {
    const { answers, key } = this.cacheFor(question);
    return answers?.read(key) !== undefined;
  }

  /** Fails at once, before anything is built, if a model cannot be used and no answer of its is on disk. */
  async greet(): Promise<void> {
    const deadline = AbortSignal.timeout(GREETING.seconds * 1000);
    const request = { task: 'greeting', system: templateText('system'), prompt: templateText('greeting') };
    const distinct = new Map(Object.values(this.transports).map((each) => [each.identity ?? each.name, each]));
    for (const transport of distinct.values()) {
      const { identity } = transport;
      if (identity !== undefined && !new Answers(identity).isEmpty) continue;
      if (this.isOffline)
        throw new JobError(`The cache holds no answer of ${identity}.`, 'Run once without --offline.');
      const reply = await this.persist(transport, { ...request, maxOutputTokens: GREETING.tokens }, deadline);
      if (reply && reply.kind !== 'answer' && !['busy', 'too long', 'exhausted'].includes(reply.kind))
        throw unusable(reply);
      this.uselessness.throwIfAborted();
      this.hasWorked = true;
    }
  }

  private async attempt(transport: Transport, request: Request, deadline: AbortSignal): Promise<Reply | undefined> {
    const { budget, settings } = this;
    const wanted = { inputTokens: tokensIn(request.system + request.prompt), outputTokens: request.maxOutputTokens };
    for (; this.isOpen && !deadline.aborted; await sleep(POLL_MS)) {
      const reservation = Date.now() < this.quietUntil ? 'later' : budget.reserve(transport.name, wanted);
      if (typeof reservation !== 'object') continue;
      const started = performance.now();
      const timer = new AbortController();
      const timeout = setTimeout(() => timer.abort(), Math.min(LONGEST_MS, settings.timeout * 1000));
      const reply = await transport.send(
        { ...request, maxOutputTokens: reservation.outputTokens },
        AbortSignal.any([deadline, timer.signal]),
      );
      clearTimeout(timeout);
      this.seconds += (performance.now() - started) / 1000;
      budget.settle(reservation, reply.kind === 'answer' ? reply : reply.usage);
      return reply;
    }
    return undefined;
  }

  /** The last reply, or undefined if nothing could be sent. */
  private async persist(transport: Transport, request: Request, deadline: AbortSignal): Promise<Reply | undefined> {
    let last: Reply | undefined;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const reply = await this.attempt(transport, request, deadline);
      if (!reply) return last;
      if (reply.kind !== 'busy' && reply.kind !== 'broken' && reply.kind !== 'unreachable') return reply;
      last = reply;
      // A limit is the account's, so every request waits.
      const pause = reply.waitSeconds ?? FIRST_PAUSE_SECONDS * 2 ** attempt;
      this.quietUntil = Math.max(this.quietUntil, Date.now() + pause * 1000);
      if (pause > this.settings.timeout) this.lose({ ...reply, cause: `${reply.cause}, for ${Math.ceil(pause)} s` });
    }
    return last;
  }

  private async send({
    tier,
    compose,
    onAnswer,
  }: Question): Promise<{ task: string; prompt: string; text: string } | undefined> {
    const transport = this.transports[tier];
    const [system, { task, fields }] = [templateText('system'), compose()];
    for (;;) {
      const context = this.contexts.get(transport.name) ?? this.settings.context_tokens;
      const half = Math.floor(context / 2);
      const prompt = render(templateText(task), fields, half * CHARACTERS_PER_TOKEN - system.length);
      if (prompt === undefined) {
        this.lastFailure = { kind: 'too long', cause: `a prompt did not fit a context of ${context} tokens` };
        return undefined;
      }
      const reply = await this.persist(transport, { task, system, prompt, maxOutputTokens: half }, this.stopper.signal);
      if (reply?.kind === 'answer') {
        onAnswer?.(reply);
        return { task, prompt, text: reply.text };
      }
      if (!reply || this.stopper.signal.aborted) return undefined;
      if (reply.kind !== 'too long' || half < SMALLEST_CONTEXT) {
        this.lastFailure = reply;
        if (reply.kind === 'refused' || ++this.failures >= MOST_FAILURES) this.lose(reply);
        return undefined;
      }
      this.contexts.set(transport.name, Math.min(half, this.contexts.get(transport.name) ?? half));
    }
  }

  /** Undefined if there is no answer, for whatever reason. That costs this question alone. */
  async ask(question: Question): Promise<string | undefined> {
    const { answers, key } = this.cacheFor(question);
    const known = answers?.read(key);
    if (known !== undefined) {
      this.cached++;
      this.hasWorked = true;
      return known;
    }
    // Questions take their turns in order, and each prompt is written only when its turn has come.
    const sent = await this.limit(() => (this.isOpen ? this.send(question) : undefined));
    if (!sent) return undefined;
    this.hasWorked = true;
    this.failures = 0;
    await answers?.write(key, sent.task, sent.prompt, sent.text);
    return sent.text;
  }
}

function unusable({ cause }: Failure): JobError {
  return new JobError(
    `The model cannot be used: ${cause}.`,
    'Correct that, or leave out --model to run without one. --offline replays the answers of an earlier run.',
  );
}
