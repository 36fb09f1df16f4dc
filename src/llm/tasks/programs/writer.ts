// Asks for programs: on combinations sampled by energy, and, once the search has levelled off, on what it did not reach.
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

export interface SearchLink {
  /** Settles when the search has levelled off and its reach is measured, or will not go on. */
  readonly level: Promise<void>;
  isLevel(): boolean;
  isClosing(): boolean;
  /** Is given each new program, whether or not it was valid. */
  take(admission: ProgramOutcome, grams: readonly number[]): void;
}

interface ProgramAttempt {
  readonly admission: ProgramOutcome;
  /** It reached a new branch, or a new N-gram of calls. */
  readonly isFruitful: boolean;
}

/** After so many answers in a row that reach nothing new, the lane waits to be aimed. After as many more, it stops. */
const PATIENCE = 6;
/** Of the requests after the search has levelled off, one in so many is still a sampled combination. */
const SAMPLED_EVERY = 5;
const EXAMPLES = { count: 2, longest: 1500 };
const STREAM = 2 ** 29;

const questionAt = (slot: number) => ({ tier: 'cheap', slot: ['program', slot] }) as const;

export class ProgramWriter {
  readonly rules = new RecurringErrors();
  private readonly functions: readonly string[];
  private readonly energy: Energy;
  private readonly examples: string[] = [];
  private readonly slots: number;
  private lastFruitful = -1;

  constructor(
    private readonly session: ModelSession,
    private readonly loop: ModelLoop,
    private readonly around: SearchLink,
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
    const { briefing, spec, subject: premises } = this.session;
    const chosen = [...new Set(names)]
      .flatMap((name): Callable | never[] => spec.find(name) ?? [])
      .filter(({ operation }) => operation.kind === 'call');
    const helpers = briefing.helpersOf(chosen);
    return {
      ...briefing.heading,
      names: chosen.map(({ name }) => name).join(', '),
      functions: chosen.map((callable) => briefing.card(callable)),
      ...more,
      helpers: helpers.map((callable) => briefing.card(callable)),
      rules: this.uses('rules') ? this.rules.list() : [],
      examples: this.uses('examples') ? this.examples.slice(-EXAMPLES.count).reverse() : [],
      types: briefing.typesOf([...chosen, ...helpers]),
      others: briefing.others(chosen, [...chosen, ...helpers], premises.neverCall),
    };
  }

  private prompt(slot: number): { task: string; fields: Fields } {
    const { coverage: reach, spec, subject: premises } = this.session;
    const { public_only: isPublicOnly } = premises.settings.llm;
    const random = new Random(premises.settings.search.seed, STREAM + slot);
    const isAimed = this.around.isLevel() && this.uses('feedback') && slot % SAMPLED_EVERY !== SAMPLED_EVERY - 1;
    const gaps = isAimed ? reach.aim(random, isPublicOnly) : [];
    if (gaps.length === 0) return { task: 'sequence', fields: this.fieldsFor(this.combination(random)) };
    const entries = gaps.flatMap((gap) => gap.entries);
    const neighbours = spec.api.functions
      .filter(({ name, definedIn }) => definedIn === gaps[0]?.file && !premises.neverCall.has(name))
      .map(({ name }) => name);
    const excerpts = isPublicOnly ? [] : gaps.map((gap) => reach.excerpt(gap));
    const names = entries.length > 0 ? entries : neighbours.length > 0 ? neighbours : this.combination(random);
    return { task: 'aim', fields: this.fieldsFor([...new Set(names)].slice(0, 10), { excerpts }) };
  }

  /** Where a sanitizer saw it, in the library's own source, is not public. */
  private shown({ reason }: Pick<Rejection, 'reason'>): string {
    return this.session.subject.settings.llm.public_only
      ? reason.replace(/ ?\S+\.[ch]:\d+(:\d+)?:?( in \w+)?/g, '')
      : reason;
  }

  /** Tries a program, and learns from how it fares. */
  private async try(answer: string): Promise<ProgramAttempt> {
    const { admission, isRepeat } = await this.session.tryAnswer(answer);
    if (isRepeat) return { admission, isFruitful: false };
    if (admission.stage === 'valid') return { admission, isFruitful: this.learn(admission) };
    if (admission.program) this.rules.record(admission.program.id, this.shown(admission), admission);
    this.around.take(admission, []);
    return { admission, isFruitful: false };
  }

  private learn(valid: ValidProgram): boolean {
    const trace = valid.calls.map((name) => this.functions.indexOf(name)).filter((index) => index >= 0);
    const grams = gramsOf(trace, this.session.subject.settings.search.ngram, this.functions.length);
    const before = this.energy.values.join();
    this.energy.record(grams);
    const example = `\`\`\`c\n${listing(valid.program)}\n\`\`\``;
    if (example.length <= EXAMPLES.longest && !valid.warning) this.examples.push(example);
    if (valid.warning) this.rules.record(valid.program.id, valid.warning.reason, valid.warning);
    this.around.take(valid, grams);
    return valid.isNovel || this.energy.values.join() !== before;
  }

  /** Undefined if the program needs no repair, or must not get one. */
  private repairOf({ admission }: ProgramAttempt): ModelQuestion | undefined {
    const fault = admission.stage === 'valid' ? admission.warning : admission;
    // A repair would simply take out an assertion that fails.
    const failsAssertion = admission.stage === 'run' && /\bassert ?\(/.test(admission.code ?? '');
    if (!fault || !admission.program || failsAssertion) return undefined;
    const program = listing(admission.program);
    const more = { program, error: this.shown(fault), line: fault.code ?? '' };
    return {
      tier: 'cheap',
      slot: ['repair', admission.program.id],
      compose: () => ({ task: 'repair', fields: this.fieldsFor(identifiersIn(program).slice(0, 400), more) }),
    };
  }

  /** Counts an answer and its repair as one proposal. Returns whether it reached anything new. */
  private count(first: ProgramAttempt, repair?: ProgramAttempt): boolean {
    const { counts } = this.session;
    const last = repair && first.admission.stage !== 'valid' ? repair : first;
    const isValid = last.admission.stage === 'valid';
    counts.proposed++;
    counts.compiled += Number(isValid || [first, last].some(({ admission }) => admission.stage === 'run'));
    counts.valid += Number(isValid);
    counts.repaired += Number(isValid && last !== first);
    return last.isFruitful;
  }

  /** Tries a program that an agent handed in before the run. */
  async resubmit(program: string): Promise<void> {
    this.count(await this.try(program));
  }

  /** Whether a new request is worth sending. Half of the quota is kept until it can be aimed. */
  private async isWorthAsking(slot: number): Promise<boolean> {
    const { around, loop } = this;
    const isPossible = (): boolean => loop.isOpen && !around.isClosing();
    const isDue = slot - this.lastFruitful > PATIENCE || loop.quota <= this.slots / 2;
    if (isPossible() && isDue && this.uses('engine') && this.uses('feedback')) await around.level;
    return isPossible() && slot - this.lastFruitful <= 2 * PATIENCE;
  }

  private async fill(slot: number): Promise<void> {
    const [first, repair] = await this.loop.run<ProgramAttempt>({
      question: { ...questionAt(slot), compose: () => this.prompt(slot) },
      try: (answer) => this.try(answer),
      repair: { most: this.uses('repair') ? 1 : 0, question: (last) => this.repairOf(last) },
    });
    if (first && this.count(first, repair)) this.lastFruitful = Math.max(this.lastFruitful, slot);
  }

  /** It decides to stop only with every earlier answer weighed, so that a replay stops where the first run did. */
  async run(): Promise<void> {
    const tasks = new BackgroundWork();
    for (let slot = 0, wasCached = false; slot < this.slots; slot++) {
      const isCached = this.loop.hasAnswer(questionAt(slot));
      const mayStop = !isCached && (wasCached || slot - this.lastFruitful > 2 * PATIENCE);
      await tasks.fewerThan(mayStop ? 1 : this.session.subject.settings.llm.concurrency);
      if (isCached || (await this.isWorthAsking(slot))) tasks.add(this.fill(slot));
      wasCached = isCached;
    }
    await tasks.drained();
  }
}
