// The one loop of every task that a model does: ask, try the answer, and ask for a repair of what was wrong with it.
import type { Client, ModelQuestion } from './client/client.js';

/** One piece of work for a model. `Outcome` is what trying an answer shows. */
export interface ModelTask<Outcome> {
  readonly question: ModelQuestion;
  /** Has the model go over its first answer before anything is tried. */
  readonly revise?: (answer: string) => Promise<string>;
  /** `last` is the outcome that a repair answers, and undefined for the first answer. */
  readonly try: (answer: string, last: Outcome | undefined) => Outcome | Promise<Outcome>;
  readonly repair?: {
    readonly most: number;
    /** Undefined if the last outcome needs no repair. `all` ends with `last`. */
    readonly question: (last: Outcome, all: readonly Outcome[]) => ModelQuestion | undefined;
  };
}

/** What a part of the work cost. Answers from the cache cost nothing. */
export interface RequestCounts {
  requests: number;
  inputTokens: number;
  outputTokens: number;
}

export const NO_REQUESTS: Readonly<RequestCounts> = { requests: 0, inputTokens: 0, outputTokens: 0 };

/** Runs tasks for one part of a command, such as the contracts or one focal method, and counts that part's requests. */
export class ModelLoop {
  readonly spent: RequestCounts = { ...NO_REQUESTS };

  constructor(
    private readonly client: Client,
    /** Goes before each question's slot in the cache. */
    private readonly scope: readonly unknown[] = [],
    /** The questions that it may still ask. Cached answers use it up too, so that a replay asks nothing new. */
    public quota = Infinity,
  ) {}

  /** Whether a question that is not in the cache would be sent. */
  get isOpen(): boolean {
    return this.quota > 0 && this.client.isOpen;
  }

  hasAnswer({ tier, slot }: Pick<ModelQuestion, 'tier' | 'slot'>): boolean {
    return this.client.hasAnswer({ tier, slot: [...this.scope, ...slot] });
  }

  /** A single question, for an answer that is only read. Undefined if none came. */
  async ask(question: ModelQuestion): Promise<string | undefined> {
    if (!this.isOpen && !this.hasAnswer(question)) return undefined;
    this.quota--;
    return this.client.ask({ ...question, slot: [...this.scope, ...question.slot] }, (usage) => {
      this.spent.requests++;
      this.spent.inputTokens += usage.inputTokens;
      this.spent.outputTokens += usage.outputTokens;
    });
  }

  /** The outcome of each answer, in order. It ends early, and may be empty, where the model gives no answer. */
  async run<Outcome>({ question, revise, try: tryAnswer, repair }: ModelTask<Outcome>): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    let answer = await this.ask(question);
    if (answer !== undefined && revise) answer = await revise(answer);
    while (answer !== undefined) {
      const outcome = await tryAnswer(answer, outcomes.at(-1));
      outcomes.push(outcome);
      const next = repair && outcomes.length <= repair.most ? repair.question(outcome, outcomes) : undefined;
      answer = next && (await this.ask(next));
    }
    return outcomes;
  }
}
