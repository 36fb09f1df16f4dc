import type { Hints } from '../contracts/usage.js';
import { isUsableText } from '../contracts/samples.js';
import { gramsOf } from '../program/energy.js';
import type { ApiSpec } from '../program/api-spec.js';
import { withCleanup } from '../program/lifetimes.js';
import { edgeOf, isComplete, isFit, type Outcome, settle, type Trace } from '../program/observation.js';
import { Random, runningTotals } from '../program/random.js';
import { allSteps, renumber, type Sequence, type Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import type { Runner } from '../exec/harness/runner.js';
import type { Aim } from './aim/aim.js';
import { DifferentialRun } from './differential.js';
import { withObserverCalls } from './observer-calls.js';
import { VersionPair } from './version-pair.js';
import { type RelationCase, RelationFuzzer } from './oracles/relation-fuzzer.js';
import type { OracleSet } from './oracles/oracle-set.js';
import type { LogEntries, OracleTally } from './oracles/violation-log.js';
import { preferenceFor } from './oracles/preference.js';
import { OutcomeChecker } from './oracles/outcome-checker.js';
import { MAX_BODY } from './builder.js';
import { satisfying } from './comparisons.js';
import { BASE_COST, noYields, STRATEGIES, type Strategy, type Yields } from './strategies.js';
import { type Catalogue, catalogueOf } from './catalogue.js';
import { countEnding, type Endings, hangingIn } from './endings.js';
import { Generator, type GeneratorOptions } from './generator.js';

/** A piece of the search, as plain data. With no deadline, the same slice always gives the same delta. */
export interface Slice {
  readonly seed: number;
  readonly index: number;
  readonly count: number;
  /** Ends the slice early, at this time in milliseconds since 1970. */
  readonly deadline?: number;
  /** The share of sequences that are built from a sampled combination. The rest are mutations. */
  readonly mix: number;
  /** Of the rest, that of each of STRATEGIES. */
  readonly shares: readonly number[];
  /** The share of the count that goes to testing relations. */
  readonly attack: number;
  readonly tallies: ReadonlyMap<string, OracleTally>;
  readonly ngram: number;
  /** The chance of each of the API's functions. */
  readonly chances: readonly number[];
  readonly risks: ReadonlyMap<string, number>;
  /** Functions that are no use as looks. */
  readonly hanging: readonly string[];
  /** Each sequence's steps as JSON, since few of them are read and text is cheap to send. */
  readonly corpus: readonly string[];
  readonly weights: readonly number[];
  readonly known: Uint8Array;
  readonly dictionary: readonly string[];
}

/** What stays the same for all slices of a search. */
export interface SliceContext {
  readonly runner: Runner;
  readonly hints: Hints;
  readonly aim?: Aim;
  /** It runs an older version, to compare with. */
  readonly baseline?: Runner;
}

export interface CorpusCandidate {
  readonly sequence: Sequence;
  readonly features: Uint32Array;
  readonly cost: number;
  readonly hasPrinted: boolean;
  /** What the library put out, to be tried as input. */
  readonly outputs: readonly string[];
}

export interface SliceResult {
  readonly run: number;
  readonly finds: readonly CorpusCandidate[];
  readonly grams: Float64Array;
  readonly endings: Endings;
  readonly verdicts: LogEntries;
  readonly yields: Yields;
  /** How long a worker of a queue took. */
  readonly ms?: number;
}

interface Ran {
  readonly sequence: Sequence;
  readonly outcome: Outcome | undefined;
}

const BATCH = 250;
/** How often a mutation starts from what this slice has just found. */
const FOLLOW_UP = 0.25;
/** The most sequences that are made of what one run compared. */
const PER_COMPARISON = 16;
/** A fork, in executed edges. */
const CRASH_COST = 200_000;
const INTERESTING_SHARE = { attack: 0.35, aimed: 0.15 };
/** A relation's sequence may cost several ordinary ones. Under a budget of time, they get at most this share of it. */
const MOST_ATTACK_TIME = 0.3;

export function candidateFrom(sequence: Sequence, trace: Trace): CorpusCandidate {
  const texts = [...trace.values.values()].flatMap((value) => ('text' in value ? [value.text] : []));
  return {
    sequence,
    features: Uint32Array.from(trace.features),
    cost: trace.cost,
    hasPrinted: trace.hasPrinted,
    outputs: [...texts, trace.collected].filter((text) => text.length > 2 && isUsableText(text)),
  };
}

/** Some trouble shows only at the end, and then the last call takes the blame. */
function culprit(sequence: Sequence, { ending, at }: Outcome): Step | undefined {
  return ending === 'leak' || ending === 'misuse'
    ? sequence.steps.at(-1)
    : (sequence.steps[at] ?? sequence.steps.at(-1));
}

function suppliesFor(
  catalogue: Catalogue,
  random: Random,
  { hints, aim }: SliceContext,
  slice: Slice,
  finds: readonly CorpusCandidate[],
): GeneratorOptions & Required<Pick<GeneratorOptions, 'other'>> {
  const totals = runningTotals(slice.weights);
  const parsed = new Map<number, readonly Step[]>();
  const other = (): readonly Step[] => {
    const recent = totals.length === 0 || random.chance(FOLLOW_UP) ? random.pick(finds) : undefined;
    if (recent) return recent.sequence.steps;
    const index = random.weighted(totals);
    if (!parsed.has(index)) parsed.set(index, JSON.parse(slice.corpus[index] ?? '[]') as Step[]);
    return parsed.get(index) ?? [];
  };
  const places = new Map(catalogue.spec.callables.map((callable, index) => [callable, index]));
  const chances = catalogue.functions.map((callable) => slice.chances[places.get(callable) ?? -1] ?? 0);
  const favourites = aim?.favourites.flatMap((name) => catalogue.usableNamed(name) ?? []);
  return {
    hints,
    dictionary: slice.dictionary,
    chances,
    risks: slice.risks,
    other,
    favourites,
    interestingShare: aim && INTERESTING_SHARE.aimed,
  };
}

class SliceRun {
  run = 0;
  readonly finds: CorpusCandidate[] = [];
  readonly grams = new Set<number>();
  readonly endings: Endings = new Map();
  readonly watch: OutcomeChecker;
  readonly yields = noYields();
  private readonly strategies = new WeakMap<Sequence, Strategy>();
  private readonly totals: readonly number[];
  private readonly reached = new Set<number>();
  /** Sequences with a value that the library looked for. */
  private satisfied: Sequence[] = [];
  private compared = 0;
  private readonly start = performance.now();
  private attackMs = 0;
  private previous: readonly Sequence[] = [];
  private readonly spec: ApiSpec;
  private readonly runner: Runner;
  private readonly differential: DifferentialRun | undefined;
  private readonly generator: Generator;
  private readonly attacker: RelationFuzzer | undefined;
  private readonly numbers: ReadonlyMap<string, number>;

  constructor(
    context: SliceContext,
    private readonly oracles: OracleSet,
    private readonly slice: Slice,
  ) {
    const { runner, hints, aim, baseline } = context;
    this.runner = runner;
    const random = new Random(slice.seed, slice.index + 1);
    const catalogue = catalogueOf(oracles.spec);
    const isIdle = { script: hints.scripts.length === 0, sketch: hints.sketches.length === 0 } as Partial<
      Record<Strategy, boolean>
    >;
    this.totals = runningTotals(STRATEGIES.map((name, index) => (isIdle[name] ? 0 : (slice.shares[index] ?? 0))));
    const supplies = suppliesFor(catalogue, random, context, slice, this.finds);
    this.spec = oracles.spec;
    this.watch = new OutcomeChecker(oracles);
    this.generator = new Generator(catalogue, random, supplies);
    if (slice.attack > 0)
      this.attacker = new RelationFuzzer(
        oracles,
        new Generator(catalogueOf(oracles.strict), random, {
          ...supplies,
          interestingShare: INTERESTING_SHARE.attack,
          prefers: preferenceFor(catalogueOf(oracles.strict)),
        }),
        slice.tallies,
        aim?.favourites,
      );
    if (aim && baseline)
      this.differential = new DifferentialRun(
        new VersionPair(this.spec, baseline, runner),
        oracles,
        this.generator,
        aim,
        this.watch.violationLog,
      );
    this.numbers = new Map(
      this.spec.callables.flatMap(({ name, operation }, index) => (operation.kind === 'call' ? [[name, index]] : [])),
    );
  }

  private propose(): Sequence {
    const { generator } = this;
    const steps = generator.random.chance(this.slice.mix) ? [] : generator.other();
    if (steps.length === 0) return generator.combination();
    const strategy = STRATEGIES[generator.random.weighted(this.totals)] ?? 'mutation';
    const special = this.proposeBy(strategy, steps);
    const sequence = special ?? generator.mutation(steps);
    this.strategies.set(sequence, special ? strategy : 'mutation');
    return sequence.steps.length > 0 ? sequence : generator.combination();
  }

  private proposeBy(strategy: Strategy, steps: readonly Step[]): Sequence | undefined {
    const { generator } = this;
    if (strategy === 'text') return generator.mutateText(steps);
    if (strategy === 'script') return generator.script(steps);
    return strategy === 'sketch' ? generator.sketch() : strategy === 'comparison' ? this.satisfied.pop() : undefined;
  }

  /** Watches what the library compares in a few sequences, the latest finds first, until a batch's share is there. */
  private async compare(size: number): Promise<void> {
    const { spec, generator } = this;
    const share = (this.slice.shares[STRATEGIES.indexOf('comparison')] ?? 0) / (this.totals.at(-1) ?? 1);
    const fresh = this.finds.slice(this.compared);
    this.compared = this.finds.length;
    const watched = Array.from(
      { length: Math.ceil((size * share - this.satisfied.length) / PER_COMPARISON) },
      () => (generator.random.chance(0.6) ? fresh.pop()?.sequence : undefined) ?? withCleanup(spec, generator.other()),
    ).filter(({ steps }) => steps.length > 0 && !firstMisuse(spec, steps));
    const compared = watched.length > 0 ? await this.runner.comparisons(spec, watched) : [];
    this.satisfied = [
      ...watched.flatMap((sequence, index) =>
        satisfying(spec, generator.random, sequence, compared[index] ?? [], PER_COMPARISON),
      ),
      ...this.satisfied,
    ];
  }

  private credit(strategy: Strategy | undefined, { features }: Trace): void {
    const edges = features.map(edgeOf).filter((edge) => !this.slice.known[edge] && !this.reached.has(edge));
    for (const edge of edges) this.reached.add(edge);
    if (strategy) this.yields[strategy].gain += 0.05 + Math.sqrt(edges.length);
  }

  /** The sequence as it ran, if it is worth keeping. */
  private read(proposed: Sequence, outcome: Outcome): Sequence[] {
    this.watch.sequence(proposed, outcome);
    const strategy = this.strategies.get(proposed);
    if (strategy) this.yields[strategy].cost += BASE_COST + (outcome.ending === 'clean' ? outcome.cost : CRASH_COST);
    if (outcome.ending !== 'clean') {
      countEnding(this.endings, culprit(proposed, outcome)?.op ?? '', outcome.ending);
      return [];
    }
    const sequence = outcome.skipped.length > 0 ? settle(proposed, outcome) : proposed;
    for (const { op } of sequence.steps) countEnding(this.endings, op, 'clean');
    const calls = allSteps(sequence).flatMap(({ op }) => this.numbers.get(op) ?? []);
    for (const gram of gramsOf(calls, this.slice.ngram, this.numbers.size)) this.grams.add(gram);
    if (!outcome.novel || calls.length === 0 || firstMisuse(this.spec, sequence.steps)) return [];
    const kept = renumber(sequence);
    if (strategy) this.strategies.set(kept, strategy);
    return [kept];
  }

  /** What a relation's sequence reaches counts too, if it is short enough to be a test. */
  private learnFrom(attacks: readonly (RelationCase & Ran)[]): Sequence[] {
    return attacks.flatMap((attack) => {
      const { outcome } = attack;
      if (!outcome) return [];
      this.attacker?.record(this.watch, attack, outcome);
      const isPlain = ({ args }: Step): boolean =>
        args.every((arg) => arg.kind !== 'number' || Math.abs(arg.value) < 2 ** 53 || !Number.isInteger(arg.value));
      const isWanted = outcome.novel && outcome.ending === 'clean' && attack.sequence.steps.length <= MAX_BODY;
      return isWanted && attack.sequence.steps.every(isPlain) ? [renumber(settle(attack.sequence, outcome))] : [];
    });
  }

  private async contest(runs: readonly Ran[], attacks: readonly Ran[]): Promise<void> {
    const { differential } = this;
    if (!differential) return;
    const wanted = (some: readonly Ran[]): Sequence[] =>
      some.flatMap(({ sequence, outcome }) =>
        outcome?.ending === 'leak' || (outcome?.ending === 'clean' && differential.wants(sequence)) ? [sequence] : [],
      );
    const avoided = new Set([...this.slice.hanging, ...hangingIn(this.endings)]);
    const failed = await differential.compare(
      [
        ...wanted(runs).map(({ steps }) =>
          withObserverCalls(this.generator, this.oracles.traits, steps, { avoided, hashesFile: true }),
        ),
        ...wanted(attacks),
      ],
      [...runs, ...attacks].filter(({ outcome }) => !outcome || !isComplete(outcome)).map(({ sequence }) => sequence),
    );
    // A look that crashes or hangs costs far more than the rest of its sequence.
    for (const { sequence, trace } of failed)
      countEnding(this.endings, culprit(sequence, trace)?.op ?? '', trace.ending);
  }

  private async timed<T>(work: () => T | Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await work();
    this.attackMs += performance.now() - start;
    return result;
  }

  async batch(size: number): Promise<void> {
    const isOverdrawn =
      this.slice.deadline !== undefined && this.attackMs > MOST_ATTACK_TIME * (performance.now() - this.start);
    const tries = this.attacker?.isIdle || isOverdrawn ? 0 : Math.floor(size * this.slice.attack);
    const attacks = await this.timed(() => this.attacker?.attacks(tries, this.previous) ?? []);
    await this.compare(size - attacks.length);
    const sequences = Array.from({ length: size - attacks.length }, () => this.propose());
    const outcomes = await this.runner.run(this.spec, sequences);
    const novel = sequences.flatMap((sequence, index) => (outcomes[index] ? this.read(sequence, outcomes[index]) : []));
    this.previous = sequences;
    const attacked = await this.timed(async () => {
      for (const { steps } of tries > 0 ? novel : []) this.attacker?.consider(steps);
      const proposed = attacks.map(({ sequence }) => sequence);
      const ends = proposed.length > 0 ? await this.runner.run(this.oracles.strict, proposed) : [];
      return attacks.map((attack, index) => ({ ...attack, outcome: ends[index] }));
    });
    const reached = await this.timed(() => this.learnFrom(attacked));
    novel.push(...reached.filter(({ steps }) => !firstMisuse(this.spec, steps)));
    await this.contest(
      sequences.map((sequence, index) => ({ sequence, outcome: outcomes[index] })),
      attacked,
    );
    this.run += size;
    // In a batch, a sequence may owe what it reached to those before it.
    const traced = await this.runner.traceEach(
      this.spec,
      novel.map((sequence) => ({ sequence })),
      { alone: true },
    );
    for (const { sequence, trace } of traced.filter((each) => isFit(each.trace))) {
      this.credit(this.strategies.get(sequence), trace);
      this.finds.push(candidateFrom(sequence, trace));
    }
  }
}

export async function runSlice(context: SliceContext, oracles: OracleSet, slice: Slice): Promise<SliceResult> {
  const state = new SliceRun(context, oracles, slice);
  await context.runner.expect(oracles.spec, slice.known);
  while (state.run < slice.count && Date.now() < (slice.deadline ?? Number.POSITIVE_INFINITY))
    await state.batch(Math.min(BATCH, slice.count - state.run));
  const { run, finds, grams, endings, watch, yields } = state;
  return { run, finds, grams: Float64Array.from(grams), endings, yields, verdicts: watch.violationLog.entries() };
}
