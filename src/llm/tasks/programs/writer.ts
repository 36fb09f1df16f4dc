// Asks for programs: on combinations sampled by energy, and, once the search's coverage is on a plateau, on the gaps.
import type { ModelQuestion } from '../../client/client.js';
import type { Fields } from '../../client/template.js';
import { acne, Energy, gramsOf } from '../../../program/energy.js';
import type { Callable } from '../../../program/api-spec.js';
import { Random, runningTotals } from '../../../program/random.js';
import { identifiersIn } from '../../../program/words.js';
import { uses } from '../../../build/llm-settings.js';
import type { ModelLoop } from '../../loop.js';
import type { ProgramOutcome, ModelSession, ValidProgram } from '../session.js';
import { RecurringErrors } from '../../context/recurring-errors.js';
import { listing } from '../../answers/program.js';
import { BackgroundWork } from '../background.js';
import type { Rejection } from './trial.js';

/** What the writer knows of the search that runs beside it. */
export interface SearchLink {
  /** Settles when the search's coverage has reached a plateau and was measured, or will not go on. */
  readonly plateau: Promise<void>;
  isOnPlateau(): boolean;
  isClosing(): boolean;
  /** Is given each new program, whether or not it was valid. */
  take(outcome: ProgramOutcome, grams: readonly number[]): void;
}

interface ProgramAttempt {
  readonly outcome: ProgramOutcome;
  /** It reached a new branch, or a new N-gram of calls. */
  readonly isNovel: boolean;
}

/** After so many answers in a row that reach nothing new, no more are asked for until the search's plateau. After as many more, none at all. */
const PATIENCE = 6;
/** Of the requests after the plateau, one in so many is still a sampled combination. */
const SAMPLED_EVERY = 5;
const EXAMPLES = { count: 2, longest: 1500 };
/** Keeps the random streams of the prompts apart from the search's. */
const STREAM = 2 ** 29;

const questionAt = (slot: number) => ({ tier: 'cheap', slot: ['program', slot] }) as const;

export class ProgramWriter {
  readonly rules = new RecurringErrors();
  private readonly functions: readonly string[];
  private readonly energy: Energy;
  private readonly examples: string[] = [];
  private readonly slots: number;
  private lastNovel = -1;

  constructor(
    private readonly session: ModelSession,
    private readonly loop: ModelLoop,
    private readonly search: SearchLink,
  ) {
    this.functions = session.spec.callables
      .filter(({ operation }) => operation.kind === 'call')
      .map(({ name }) => name);
    this.energy = new Energy(this.functions.length, session.subject.settings.search.ngram);
    this.slots = loop.quota;
  }

  private uses(part: Parameters<typeof uses>[1]): boolean {
    return uses(this.session.subject.settings.llm, part);
  }

  /** Four or five functions, sampled by LISA's energy. */
  private combination(random: Random): string[] {
    const { settings, neverCall } = this.session.subject;
    const chances = acne(this.energy.values, { ...settings.search, leastAlpha: settings.search.least_alpha });
    const weights = this.functions.map((name, index) =>
      neverCall.has(name) ? 0 : this.uses('feedback') ? (chances[index] ?? 0) : 1,
    );
    const chosen: string[] = [];
    for (let count = random.between(4, 5); count > 0 && weights.some(Boolean); count--) {
      const index = random.weighted(runningTotals(weights));
      chosen.push(this.functions[index] ?? '');
      weights[index] = 0;
    }
    return chosen;
  }

  private fieldsFor(names: readonly string[], more: Fields = {}): Fields {
    const { briefing, spec } = this.session;
    const chosen = [...new Set(names)]
      .flatMap((name): Callable | never[] => spec.find(name) ?? [])
      .filter(({ operation }) => operation.kind === 'call');
    const { functions, helpers, types, others } = briefing.partsFor(chosen);
    return {
      ...briefing.heading,
      names: chosen.map(({ name }) => name).join(', '),
      functions,
      ...more,
      helpers,
      rules: this.uses('rules') ? this.rules.list() : [],
      examples: this.uses('examples') ? this.examples.slice(-EXAMPLES.count).reverse() : [],
      types,
      others,
    };
  }

  private prompt(slot: number): { task: string; fields: Fields } {
    const { coverage, spec, subject } = this.session;
    const { public_only: isPublicOnly } = subject.settings.llm;
    const random = new Random(subject.settings.search.seed, STREAM + slot);
    const isAimed = this.search.isOnPlateau() && this.uses('feedback') && slot % SAMPLED_EVERY !== SAMPLED_EVERY - 1;
    const gaps = isAimed ? coverage.aim(random, isPublicOnly) : [];
    if (gaps.length === 0) return { task: 'sequence', fields: this.fieldsFor(this.combination(random)) };
    const entries = gaps.flatMap((gap) => gap.entries);
    const neighbours = spec.api.functions
      .filter(({ name, definedIn }) => definedIn === gaps[0]?.file && !subject.neverCall.has(name))
      .map(({ name }) => name);
    const excerpts = isPublicOnly ? [] : gaps.map((gap) => coverage.excerpt(gap));
    const names = entries.length > 0 ? entries : neighbours.length > 0 ? neighbours : this.combination(random);
    return { task: 'aim', fields: this.fieldsFor([...new Set(names)].slice(0, 10), { excerpts }) };
  }

  /** The reason as a prompt may show it. A place in the library's own source is not public. */
  private shown({ reason }: Pick<Rejection, 'reason'>): string {
    return this.session.subject.settings.llm.public_only
      ? reason.replace(/ ?\S+\.[ch]:\d+(:\d+)?:?( in \w+)?/g, '')
      : reason;
  }

  /** Tries a program, and learns from how it fares. */
  private async try(answer: string): Promise<ProgramAttempt> {
    const { outcome, isRepeat } = await this.session.tryAnswer(answer);
    if (isRepeat) return { outcome, isNovel: false };
    if (outcome.stage === 'valid') return { outcome, isNovel: this.learn(outcome) };
    if (outcome.program) this.rules.record(outcome.program.id, this.shown(outcome), outcome.code);
    this.search.take(outcome, []);
    return { outcome, isNovel: false };
  }

  /** Returns whether the program reached anything new. */
  private learn(valid: ValidProgram): boolean {
    const trace = valid.calls.map((name) => this.functions.indexOf(name)).filter((index) => index >= 0);
    const grams = gramsOf(trace, this.session.subject.settings.search.ngram, this.functions.length);
    const before = this.energy.values.join();
    this.energy.record(grams);
    const example = `\`\`\`c\n${listing(valid.program)}\n\`\`\``;
    if (example.length <= EXAMPLES.longest && !valid.warning) this.examples.push(example);
    if (valid.warning) this.rules.record(valid.program.id, valid.warning.reason, valid.warning.code);
    this.search.take(valid, grams);
    return valid.isNovel || this.energy.values.join() !== before;
  }

  /** Undefined if the program needs no repair, or must not get one. */
  private repairOf({ outcome }: ProgramAttempt): ModelQuestion | undefined {
    const fault = outcome.stage === 'valid' ? outcome.warning : outcome;
    // A repair would simply take out an assertion that fails.
    const failsAssertion = outcome.stage === 'run' && /\bassert ?\(/.test(outcome.code ?? '');
    if (!fault || !outcome.program || failsAssertion) return undefined;
    const program = listing(outcome.program);
    const more = { program, error: this.shown(fault), line: fault.code ?? '' };
    return {
      tier: 'cheap',
      slot: ['repair', outcome.program.id],
      compose: () => ({ task: 'repair', fields: this.fieldsFor(identifiersIn(program).slice(0, 400), more) }),
    };
  }

  /** Counts an answer and its repair as one proposal. Returns whether it reached anything new. */
  private count(first: ProgramAttempt, repair?: ProgramAttempt): boolean {
    const { counts } = this.session;
    const last = repair && first.outcome.stage !== 'valid' ? repair : first;
    const isValid = last.outcome.stage === 'valid';
    counts.proposed++;
    counts.compiled += Number(isValid || [first, last].some(({ outcome }) => outcome.stage === 'run'));
    counts.valid += Number(isValid);
    counts.repaired += Number(isValid && last !== first);
    return last.isNovel;
  }

  /** Tries a program that an agent handed in before the run. */
  async resubmit(program: string): Promise<void> {
    this.count(await this.try(program));
  }

  /** Whether a new request is worth sending. Half of the quota is kept for the gaps in coverage. */
  private async isWorthAsking(slot: number): Promise<boolean> {
    const { search, loop } = this;
    const isPossible = (): boolean => loop.isOpen && !search.isClosing();
    const isDue = slot - this.lastNovel > PATIENCE || loop.quota <= this.slots / 2;
    if (isPossible() && isDue && this.uses('engine') && this.uses('feedback')) await search.plateau;
    return isPossible() && slot - this.lastNovel <= 2 * PATIENCE;
  }

  private async fill(slot: number): Promise<void> {
    const [first, repair] = await this.loop.run<ProgramAttempt>({
      question: { ...questionAt(slot), compose: () => this.prompt(slot) },
      try: (answer) => this.try(answer),
      repair: { most: this.uses('repair') ? 1 : 0, question: (last) => this.repairOf(last) },
    });
    if (first && this.count(first, repair)) this.lastNovel = Math.max(this.lastNovel, slot);
  }

  /** It decides to stop only with every earlier answer tried, so that a replay stops where the first run did. */
  async run(): Promise<void> {
    const tasks = new BackgroundWork();
    for (let slot = 0, wasCached = false; slot < this.slots; slot++) {
      const isCached = this.loop.hasAnswer(questionAt(slot));
      const mayStop = !isCached && (wasCached || slot - this.lastNovel > 2 * PATIENCE);
      await tasks.fewerThan(mayStop ? 1 : this.session.subject.settings.llm.concurrency);
      if (isCached || (await this.isWorthAsking(slot))) tasks.add(this.fill(slot));
      wasCached = isCached;
    }
    await tasks.drained();
  }
}
