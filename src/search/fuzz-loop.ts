// The inner loop of the search, for one slice: propose a batch, run it, check the oracles, and keep what is new.
import type { Runner } from '../exec/harness/runner.js';
import type { ApiSpec } from '../program/api-spec.js';
import { gramsOf } from '../program/energy.js';
import { withCleanup } from '../program/lifetimes.js';
import { sumOf } from '../program/lists.js';
import { isFit, type Outcome, settle } from '../program/observation.js';
import { usesPipes } from '../program/pipes.js';
import { Random, runningTotals } from '../program/random.js';
import {
  type Arg,
  allSteps,
  MAX_STEPS,
  renumber,
  type Sequence,
  type Step,
  withoutUnused,
} from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { MAX_BODY } from './builder.js';
import { type Catalogue, catalogueOf } from './catalogue.js';
import { type CorpusCandidate, candidateFrom } from './corpus.js';
import { DifferentialRun } from './differential.js';
import { countEnding, countFailure, type Endings, hangingIn } from './endings.js';
import { Generator, type GeneratorOptions } from './generator.js';
import type { OracleSet } from './oracles/oracle-set.js';
import { OutcomeChecker } from './oracles/outcome-checker.js';
import { preferenceFor } from './oracles/preference.js';
import { type RelationCase, RelationFuzzer, runsOf } from './oracles/relation-fuzzer.js';
import type { SearchConstants, Slice, SliceResult } from './slice.js';
import { StrategyMix } from './strategy-mix.js';
import { VersionPair } from './version-pair.js';

export interface SliceContext extends Pick<SearchConstants, 'hints' | 'aim'> {
  readonly runner: Runner;
  /** Runs an older version, to compare with. */
  readonly baseline?: Runner;
}

/** A sequence that reached something new: as it was proposed, and without the steps that the harness skipped. */
interface NovelRun {
  readonly proposed: Sequence;
  readonly sequence: Sequence;
}

/** Each batch costs a few forks. Small ones let the search for new code follow up sooner, which matters less on a plateau. */
const BATCH = { usual: 250, plateau: 500 };
/** How often a mutation starts from what this slice has just found, rather than from the corpus. */
const FOLLOW_UP = 0.25;
/** The share of values that come from interesting-values.ts. */
const INTERESTING_SHARE = { relations: 0.35, aimed: 0.15 };
/** One test of a relation may cost several ordinary sequences. Under `--time`, they get at most this share of it, or their share of the count. */
const MOST_RELATION_TIME = 0.3;

const MOST_ITEMS_SHOWN = 24;

/** Huge integers and long arrays serve to find bugs. In a suite they would only puzzle the reader. */
const readsWell = (arg: Arg): boolean =>
  arg.kind === 'array'
    ? arg.items.filter((item) => item.kind !== 'number' || item.value !== 0).length <= MOST_ITEMS_SHOWN &&
      arg.items.every(readsWell)
    : arg.kind !== 'number' || Math.abs(arg.value) < 2 ** 53 || !Number.isInteger(arg.value);

const couldBeTest = (steps: readonly Step[]): boolean =>
  steps.length <= MAX_BODY &&
  !usesPipes(steps) &&
  steps.every(({ args, repeat }) => args.every(readsWell) && (!repeat || repeat.while !== undefined));

function generatorOptions(
  catalogue: Catalogue,
  random: Random,
  { hints, aim }: SliceContext,
  slice: Slice,
  candidates: readonly CorpusCandidate[],
): GeneratorOptions {
  const totals = runningTotals(slice.weights);
  const parsed = new Map<number, readonly Step[]>();
  const other = (): readonly Step[] => {
    const recent = totals.length === 0 || random.chance(FOLLOW_UP) ? random.pick(candidates) : undefined;
    if (recent) return recent.sequence.steps;
    const index = random.weighted(totals);
    if (!parsed.has(index)) parsed.set(index, JSON.parse(slice.corpus[index] ?? '[]') as Step[]);
    return parsed.get(index) ?? [];
  };
  const places = new Map(catalogue.spec.callables.map((callable, index) => [callable, index]));
  return {
    hints,
    other,
    dictionary: slice.dictionary,
    risks: slice.risks,
    chances: catalogue.functions.map((callable) => slice.chances[places.get(callable) ?? -1] ?? 0),
    favourites: aim?.favourites.flatMap((name) => catalogue.usableNamed(name) ?? []),
    interestingShare: aim && INTERESTING_SHARE.aimed,
  };
}

class FuzzLoop {
  run = 0;
  private readonly candidates: CorpusCandidate[] = [];
  private readonly endsOfBases: Sequence[] = [];
  private readonly grams = new Set<number>();
  private readonly endings: Endings = new Map();
  private readonly start = performance.now();
  private relationMs = 0;
  private lastKept: readonly Sequence[] = [];
  private readonly spec: ApiSpec;
  private readonly runner: Runner;
  private readonly checker: OutcomeChecker;
  private readonly strategies: StrategyMix;
  private readonly relations: RelationFuzzer | undefined;
  private readonly differential: DifferentialRun | undefined;
  /** Each function's digit in an n-gram. */
  private readonly digits: ReadonlyMap<string, number>;

  constructor(
    context: SliceContext,
    private readonly oracles: OracleSet,
    private readonly slice: Slice,
  ) {
    const [{ runner, aim, baseline }, { spec }] = [context, oracles];
    const random = new Random(slice.seed, slice.index + 1);
    const options = generatorOptions(catalogueOf(spec), random, context, slice, this.candidates);
    const generator = new Generator(catalogueOf(spec), random, options);
    this.spec = spec;
    this.runner = runner;
    this.checker = new OutcomeChecker(oracles);
    this.strategies = new StrategyMix(generator, runner, slice);
    if (slice.relationShare > 0) {
      const catalogue = catalogueOf(oracles.strict);
      const own = {
        ...options,
        interestingShare: INTERESTING_SHARE.relations,
        prefers: preferenceFor(catalogue),
        longest: MAX_STEPS,
      };
      this.relations = new RelationFuzzer(
        oracles,
        new Generator(catalogue, random, own),
        slice.tallies,
        aim?.favourites,
        slice.group,
        slice.corpus,
      );
    }
    if (aim && baseline) {
      const versions = new VersionPair(spec, baseline, runner);
      this.differential = new DifferentialRun(versions, oracles, generator, aim, this.checker.violationLog);
    }
    this.digits = new Map(
      spec.callables.flatMap(({ name, operation }, index) => (operation.kind === 'call' ? [[name, index]] : [])),
    );
  }

  private recordOrdinary(proposed: Sequence, outcome: Outcome): NovelRun[] {
    this.checker.checkSequence(proposed, outcome);
    this.strategies.recordRun(proposed, outcome);
    if (outcome.ending !== 'clean') {
      countFailure(this.endings, proposed, outcome);
      return [];
    }
    const sequence = outcome.skipped.length > 0 ? settle(proposed, outcome) : proposed;
    for (const { op } of sequence.steps) countEnding(this.endings, op, 'clean');
    const calls = allSteps(sequence).flatMap(({ op }) => this.digits.get(op) ?? []);
    for (const gram of gramsOf(calls, this.slice.ngram, this.digits.size)) this.grams.add(gram);
    if (!outcome.novel || calls.length === 0 || firstMisuse(this.spec, sequence.steps)) return [];
    return [{ proposed, sequence: renumber(sequence) }];
  }

  /** What the test of a relation reaches counts too, if its sequence could be an ordinary test. */
  private recordRelation(tested: RelationCase, outcome: Outcome): NovelRun[] {
    const { sequence: proposed, base } = tested;
    this.relations?.record(this.checker, tested, outcome);
    if (!outcome.novel || outcome.ending !== 'clean') return [];
    if (!couldBeTest(proposed.steps)) {
      // The end of its base may reach the same.
      const upToAnchor = base.steps.slice(0, base.steps.findIndex(({ id }) => id === base.anchor) + 1);
      const end = withoutUnused(upToAnchor, 0, upToAnchor.length - MAX_BODY / 2);
      if (couldBeTest(end) && !firstMisuse(this.spec, end)) this.endsOfBases.push(withCleanup(this.spec, end));
      return [];
    }
    const sequence = renumber(settle(proposed, outcome));
    return firstMisuse(this.spec, sequence.steps) ? [] : [{ proposed, sequence }];
  }

  /** The cases that have a judge come first. Only they are traced, which costs more. */
  private async runCases(cases: readonly RelationCase[]): Promise<Outcome[]> {
    const [{ strict }, tests] = [this.oracles, cases.map(({ sequence }) => sequence)];
    const judged = tests.splice(0, cases.filter(({ judge }) => judge).length);
    return [
      ...(judged.length > 0 ? await this.runner.trace(strict, judged, { withStates: true }) : []),
      ...(tests.length > 0 ? await this.runner.run(strict, tests, true) : []),
    ];
  }

  private async inRelationTime<T>(work: () => T | Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await work();
    this.relationMs += performance.now() - start;
    return result;
  }

  /** In a batch, a sequence may owe what it reached to those before it, so each runs again alone before it is kept. */
  private async keep(novel: readonly NovelRun[]): Promise<void> {
    const traced = novel.length > 0 ? await this.runner.traceEach(this.spec, novel, { alone: true }) : [];
    const fit = traced.filter(({ trace }) => isFit(trace));
    for (const { proposed, sequence, trace } of fit) {
      this.strategies.credit(proposed, trace);
      this.candidates.push(candidateFrom(sequence, trace));
    }
    this.lastKept = fit.map(({ sequence }) => sequence);
  }

  async batch(size: number): Promise<void> {
    const { slice, relations, runner } = this;
    const isOverdrawn =
      slice.deadline !== undefined &&
      this.relationMs > Math.max(MOST_RELATION_TIME, slice.relationShare) * (performance.now() - this.start);
    const tries = relations?.isIdle || isOverdrawn ? 0 : Math.floor(size * slice.relationShare);
    const cases = await this.inRelationTime(() =>
      (relations?.cases(tries) ?? []).sort((a, b) => Number(!a.judge) - Number(!b.judge)),
    );

    const left = Math.max(0, size - sumOf(cases, runsOf));
    const waiting = this.endsOfBases.splice(0, left >> 1);
    const sequences = [...waiting, ...(await this.strategies.propose(left - waiting.length, this.lastKept))];
    const outcomes = await runner.run(this.spec, sequences);
    const novel = sequences.flatMap((each, index) =>
      outcomes[index] ? this.recordOrdinary(each, outcomes[index]) : [],
    );

    const tests = cases.map(({ sequence }) => sequence);
    const testOutcomes = await this.inRelationTime(async () => {
      const ends = await this.runCases(cases);
      novel.push(...cases.flatMap((each, index) => (ends[index] ? this.recordRelation(each, ends[index]) : [])));
      await relations?.readResults((sequences) => runner.trace(this.oracles.strict, sequences));
      return ends;
    });

    const failed = await this.differential?.compareBatch(
      sequences.map((sequence, index) => ({ sequence, outcome: outcomes[index] })),
      tests.map((sequence, index) => ({ sequence, outcome: testOutcomes[index] })),
      new Set([...slice.hanging, ...hangingIn(this.endings)]),
    );
    // An observer call that crashes or hangs costs far more than the rest of its sequence, so it counts as a risk too.
    for (const { sequence, trace } of failed ?? []) countFailure(this.endings, sequence, trace);

    this.run += size;
    await this.keep(novel);
  }

  result(): SliceResult {
    const { run, candidates, endings, strategies, checker } = this;
    const [grams, logEntries] = [Float64Array.from(this.grams), checker.violationLog.entries()];
    const [bases, given] = [this.relations?.found, this.relations?.corpusCalls.given];
    return { run, candidates, grams, endings, logEntries, yields: strategies.yields, bases, given };
  }
}

export async function runSlice(context: SliceContext, oracles: OracleSet, slice: Slice): Promise<SliceResult> {
  const loop = new FuzzLoop(context, oracles, slice);
  await context.runner.setKnownCoverage(oracles.spec, slice.known);
  const size = slice.relationShare > 0.5 ? BATCH.plateau : BATCH.usual;
  while (loop.run < slice.count && Date.now() < (slice.deadline ?? Number.POSITIVE_INFINITY))
    await loop.batch(Math.min(size, slice.count - loop.run));
  return loop.result();
}
