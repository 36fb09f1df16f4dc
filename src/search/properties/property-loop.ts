// The inner loop for a slice that tests the user's properties. Its corpus is the search's, and beside that the sequences
// that reached new code with a property in them, which is what leads past a property's early returns.
import type { Callable } from '../../program/api-spec.js';
import { withCleanup } from '../../program/lifetimes.js';
import { isFit, settle } from '../../program/observation.js';
import { propertyIn, propertyKey, propertyNamed } from '../../program/property.js';
import { Random, runningTotals } from '../../program/random.js';
import { renumber, type Sequence, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { catalogueOf } from '../catalogue.js';
import { satisfying } from '../comparisons.js';
import { type CorpusCandidate, candidateFrom } from '../corpus.js';
import type { Endings } from '../endings.js';
import type { SliceContext } from '../fuzz-loop.js';
import { Generator } from '../generator.js';
import type { OracleSet } from '../oracles/oracle-set.js';
import { OutcomeChecker } from '../oracles/outcome-checker.js';
import { preferenceFor } from '../oracles/preference.js';
import type { Slice, SliceResult } from '../slice.js';
import { StrategyMix } from '../strategy-mix.js';
import { checkProperties, hasLargeNumber } from './check.js';
import { endingWith, isFairToProperties, proposeFor, usableProperties } from './proposals.js';

/** Small, since what one batch gets past is where the next begins. */
const BATCH = 64;
/** How many properties have their comparisons traced for one batch, in how many of the slice's finds, and how many sequences each gives. */
const COMPARED = { properties: 3, latest: 3, each: 5 };
/** The share of sequences that are derived from earlier ones with a property. The rest call one on a new state. */
const DERIVED = 0.4;
/** How often a mutation starts from what this slice has just found. */
const FOLLOW_UP = 0.25;
const INTERESTING_SHARE = 0.3;
/** A property that has failed this often has shown what it can, and each failure costs a process. */
const ENOUGH_FAILURES = 24;
/** In one slice, for one property. */
const ENOUGH_COSTLY = 2;
const WEIGHT = { usual: 1, unapplied: 2, spent: 0.03 };

class PropertyLoop {
  run = 0;
  private readonly candidates: CorpusCandidate[] = [];
  private readonly endings: Endings = new Map();
  /** By property and value: how often an argument has been given a value that the property compared it with. */
  private readonly followed = new Map<string, number>();
  private lastKept: readonly Sequence[] = [];
  private readonly random: Random;
  private readonly checker: OutcomeChecker;
  private readonly generator: Generator;
  private readonly strategies: StrategyMix;
  private readonly properties: readonly Callable[];

  constructor(
    private readonly context: SliceContext,
    private readonly oracles: OracleSet,
    private readonly slice: Slice,
  ) {
    const [catalogue, random] = [catalogueOf(oracles.strict), new Random(slice.seed, slice.index + 1)];
    const { dictionary, risks, firstWithProperty } = slice;
    const options = {
      hints: context.hints,
      dictionary,
      risks,
      interestingShare: INTERESTING_SHARE,
      prefers: preferenceFor(catalogue),
    };
    this.random = random;
    this.checker = new OutcomeChecker(oracles);
    this.properties = usableProperties(catalogue);
    this.generator = new Generator(catalogue, random, { ...options, other: this.picker(0) });
    const mutator = new Generator(catalogue, random, { ...options, other: this.picker(firstWithProperty ?? 0) });
    this.strategies = new StrategyMix(mutator, context.runner, { ...slice, mix: 0 });
  }

  /** Picks among the corpus from index `first` on, and what this slice has found. */
  private picker(first: number): () => readonly Step[] {
    const [{ random, slice }, totals] = [this, runningTotals(this.slice.weights.slice(first))];
    const parsed = new Map<number, readonly Step[]>();
    return () => {
      const recent = totals.length === 0 || random.chance(FOLLOW_UP) ? random.pick(this.candidates) : undefined;
      if (recent) return recent.sequence.steps;
      const index = first + random.weighted(totals);
      if (!parsed.has(index)) parsed.set(index, JSON.parse(slice.corpus[index] ?? '[]') as Step[]);
      return parsed.get(index) ?? [];
    };
  }

  private weightOf({ name, params }: Callable): number {
    const [before, now] = [
      this.slice.tallies.get(propertyKey(name)),
      this.checker.violationLog.tally(propertyKey(name)),
    ];
    const [held, broken] = [now.held + (before?.held ?? 0), now.broken + (before?.broken ?? 0)];
    if (broken >= ENOUGH_FAILURES || (params.length === 0 && held > 0)) return WEIGHT.spent;
    return held + broken === 0 ? WEIGHT.unapplied : WEIGHT.usual;
  }

  /** A mutation may have dropped the property, brought in another, or added calls after it. */
  private mended(sequence: Sequence, fallback: Callable): Sequence | undefined {
    const [{ strict }, { steps }] = [this.oracles, sequence];
    const name = propertyIn(strict, steps)?.name;
    if (name === undefined) return endingWith(this.generator, fallback, steps);
    if (!this.random.chance(this.weightOf(strict.get(name)))) return undefined;
    const isSound = steps.at(-1)?.op === name && steps.every(({ op }) => op === name || !propertyNamed(strict, op));
    if (!isSound) return endingWith(this.generator, strict.get(name), steps);
    return isFairToProperties(strict, steps) && !firstMisuse(strict, steps) ? sequence : undefined;
  }

  /** The latest sequences to reach new code that call this property, and a few from earlier slices. */
  private frontierOf({ name }: Callable): (readonly Step[])[] {
    const { corpus, firstWithProperty } = this.slice;
    const found = this.candidates.map(({ sequence }) => sequence.steps).filter((steps) => steps.at(-1)?.op === name);
    const older = corpus.slice(firstWithProperty).filter((json) => json.includes(JSON.stringify(name)));
    const picked = new Set([older.at(-1), this.random.pick(older), this.random.pick(older)]);
    return [
      ...found.slice(-COMPARED.latest).reverse(),
      ...[...picked].flatMap((json) => (json === undefined ? [] : [JSON.parse(json) as Step[]])),
    ];
  }

  /**
   * Gives the property the values that it compared its arguments with, as an early return does. A sequence is often kept
   * for what it does before the property, so of several the one is taken whose comparisons have been followed least.
   */
  private async pastReturns(property: Callable): Promise<Sequence[]> {
    const [{ random }, { strict }] = [this, this.oracles];
    const traced = this.frontierOf(property)
      .filter((steps) => !firstMisuse(strict, steps))
      .map((steps) => withCleanup(strict, steps));
    const compared = traced.length > 0 ? await this.context.runner.comparisons(strict, traced) : [];
    const [best] = traced
      .map((sequence, index) => {
        const own = (compared[index] ?? []).filter(({ at }) => at === sequence.steps.length - 1);
        const keys = own.map(({ right }) => `${property.name} ${right}`);
        return {
          sequence,
          own,
          keys,
          novelty: Math.max(0, ...keys.map((key) => 1 / (1 + (this.followed.get(key) ?? 0)))),
        };
      })
      .sort((a, b) => b.novelty - a.novelty);
    if (!best) return [];
    for (const key of best.keys) this.followed.set(key, (this.followed.get(key) ?? 0) + 1);
    return satisfying(strict, random, best.sequence, best.own, COMPARED.each);
  }

  private async guided(totals: readonly number[]): Promise<Sequence[]> {
    const chosen = Array.from({ length: COMPARED.properties }, () => this.properties[this.random.weighted(totals)]);
    const sequences: Sequence[] = [];
    for (const property of new Set(chosen)) if (property) sequences.push(...(await this.pastReturns(property)));
    return sequences;
  }

  private async propose(size: number): Promise<Sequence[]> {
    const { random, properties } = this;
    const totals = runningTotals(properties.map((each) => this.weightOf(each)));
    const guided = (await this.guided(totals)).slice(0, size);
    const count = size - guided.length;
    const derived = await this.strategies.propose(Math.floor(count * DERIVED), this.lastKept);
    return Array.from({ length: count }, (_, index) => {
      const [property, mutated] = [properties[random.weighted(totals)], derived[index]];
      return (
        property &&
        ((mutated && this.mended(mutated, property)) ?? proposeFor(this.generator, property, random.chance(0.5)))
      );
    })
      .concat(guided)
      .filter((sequence) => sequence !== undefined)
      .filter(({ steps }) => !steps.some((step) => this.isTooCostly(step)));
  }

  /** A call that runs out of time or memory costs as much as a thousand others, so large numbers soon become rare. */
  private isTooCostly(step: Step): boolean {
    const { hang = 0, excess = 0 } = this.endings.get(step.op) ?? {};
    return hang + excess >= ENOUGH_COSTLY && hasLargeNumber(step);
  }

  async batch(size: number): Promise<void> {
    const [{ runner }, { strict }] = [this.context, this.oracles];
    const sequences = await this.propose(size);
    const outcomes = sequences.length > 0 ? await runner.run(strict, sequences) : [];
    const novel = sequences.flatMap((proposed, index) => {
      const outcome = outcomes[index];
      if (!outcome) return [];
      checkProperties(strict, this.checker, this.endings, proposed, outcome);
      this.strategies.recordRun(proposed, outcome);
      const sequence = outcome.novel && outcome.ending === 'clean' ? renumber(settle(proposed, outcome)) : undefined;
      return sequence && propertyIn(strict, sequence.steps) ? [{ proposed, sequence }] : [];
    });
    const traced = novel.length > 0 ? await runner.traceEach(strict, novel) : [];
    const fit = traced.filter(({ trace }) => isFit(trace));
    for (const { proposed, sequence, trace } of fit) {
      this.strategies.credit(proposed, trace);
      this.candidates.push(candidateFrom(sequence, trace));
    }
    this.lastKept = fit.map(({ sequence }) => sequence);
    this.run += size;
  }

  result(): SliceResult {
    const { run, candidates, endings, strategies, checker } = this;
    const logEntries = checker.violationLog.entries();
    return { run, candidates, grams: new Float64Array(), endings, logEntries, yields: strategies.yields };
  }
}

export async function runPropertySlice(context: SliceContext, oracles: OracleSet, slice: Slice): Promise<SliceResult> {
  const loop = new PropertyLoop(context, oracles, slice);
  await context.runner.setKnownCoverage(oracles.strict, slice.known);
  while (loop.run < slice.count && Date.now() < (slice.deadline ?? Number.POSITIVE_INFINITY))
    await loop.batch(Math.min(BATCH, slice.count - loop.run));
  return loop.result();
}
