// All that a search knows so far. It cuts slices from that, and merges their results back in. It runs nothing itself.
import type { ApiSpec } from '../program/api-spec.js';
import { acne, Energy, type EnergySettings } from '../program/energy.js';
import { firstMisuse } from '../program/validate.js';
import type { Aim } from './aim/aim.js';
import { Corpus, type CorpusCandidate } from './corpus.js';
import { countEnding, type Endings, entriesOf, hangingIn, risksOf } from './endings.js';
import { BasePools } from './oracles/base-pools.js';
import { intendedSpec } from './oracles/oracle-set.js';
import { type LogEntries, type Violation, ViolationLog } from './oracles/violation-log.js';
import type { Moment, SearchResult } from './result.js';
import type { Slice, SliceResult } from './slice.js';
import { addYields, noYields, sharesOf } from './strategies.js';

export interface SearchTuning extends EnergySettings {
  readonly seed: number;
  /** The share of sequences that are generated afresh, rather than derived from the corpus. */
  readonly mix: number;
  readonly testsRelations: boolean;
  readonly aim?: Aim;
  /** An aimed search that is after a broken rule, and not after coverage, gives relations more as coverage levels off. */
  readonly seeksViolation?: boolean;
}

/**
 * The share of a slice that tests relations. It rises to `plateau` over a run of slices that reach no new edge, and each
 * that does takes most of the rise back.
 */
const RELATION_SHARE = { growing: 0.15, aimed: 0.3, plateau: 0.85 };
/** How many slices that rise takes. A small library is soon covered, and a large one gives up its edges slowly. */
const RISE = { least: 4, most: 20, edgesPerSlice: 100 };
/** Coverage is climbing if it grew by `gain`, and by `edges`, in the last `slices`. Only one slice in `every` then tests relations. */
const CLIMB = { gain: 0.004, edges: 8, slices: 8, every: 5 };
/** One slice in so many looks for silent sequences that reach what only printing ones have reached so far. */
const QUIET_EVERY = 4;

export class SearchState implements SearchResult {
  corpus: Corpus;
  run = 0;
  readonly endings: Endings = new Map();
  readonly violationLog = new ViolationLog();
  readonly timeline: Moment[] = [];
  readonly energy: Energy;
  private readonly start = Date.now();
  private readonly yields = noYields();
  private readonly pools = new BasePools();
  private slicesWithoutGain = 0;
  private intended: ApiSpec;

  constructor(
    public spec: ApiSpec,
    private readonly tuning: SearchTuning,
  ) {
    this.intended = intendedSpec(spec);
    this.corpus = new Corpus(tuning.aim);
    this.energy = new Energy(spec.callables.filter(({ operation }) => operation.kind === 'call').length, tuning.ngram);
  }

  private get isClimbing(): boolean {
    const before = this.timeline.at(-1 - CLIMB.slices);
    return (
      before !== undefined && this.corpus.edgeCount > before.edges + Math.max(CLIMB.edges, before.edges * CLIMB.gain)
    );
  }

  get hasPlateaued(): boolean {
    return this.timeline.length > CLIMB.slices && !this.isClimbing;
  }

  private relationShare(index: number): number {
    const { growing, aimed, plateau } = RELATION_SHARE;
    const { aim, seeksViolation, testsRelations } = this.tuning;
    if (aim && !seeksViolation) return aimed;
    if (!aim && (!testsRelations || (this.isClimbing && index % CLIMB.every !== 0))) return 0;
    const least = aim ? aimed : growing;
    const slices = Math.max(RISE.least, Math.min(RISE.most, this.corpus.edgeCount / RISE.edgesPerSlice));
    return least + (plateau - least) * Math.min(1, this.slicesWithoutGain / slices);
  }

  slice(index: number, count: number, deadline: number | undefined): Slice {
    const { seed, mix, ngram } = this.tuning;
    const relationShare = this.relationShare(index);
    return {
      ...{ seed, index, count, deadline, mix, ngram },
      shares: sharesOf(this.yields),
      relationShare,
      group: relationShare > 0 ? this.pools.nextGroup() : undefined,
      tallies: structuredClone(this.violationLog.tallies),
      chances: acne(this.energy.values, this.tuning),
      risks: risksOf(this.endings),
      hanging: hangingIn(this.endings),
      ...this.corpus.snapshot(!this.isClimbing && index % QUIET_EVERY === QUIET_EVERY - 1),
    };
  }

  /** Crashes, hangs and leaks of calls that the contracts have since forbidden would crowd out those of valid calls. */
  private isRuledOut({ kind, steps }: Violation): boolean {
    const isFailure = kind === 'crash' || kind === 'hang' || kind === 'leak';
    return isFailure && firstMisuse(this.intended, steps) !== undefined;
  }

  log({ tallies, violations }: LogEntries): void {
    this.violationLog.merge({ tallies, violations: violations.filter((each) => !this.isRuledOut(each)) });
  }

  merge({ run, candidates, grams, endings, logEntries, yields, bases, given }: SliceResult): void {
    const edgesBefore = this.corpus.edgeCount;
    addYields(this.yields, yields);
    this.log(logEntries);
    if (bases) this.pools.merge(bases, given);
    this.run += run;
    this.energy.record(grams);
    // The contracts may have changed since the slice began.
    for (const each of candidates) if (!firstMisuse(this.spec, each.sequence.steps)) this.corpus.add(each);
    for (const [name, counts] of endings)
      for (const [ending, count] of entriesOf(counts)) countEnding(this.endings, name, ending, count);
    const edges = this.corpus.edgeCount;
    this.slicesWithoutGain =
      edges > edgesBefore ? this.slicesWithoutGain >> 2 : Math.min(RISE.most, this.slicesWithoutGain + 1);
    this.timeline.push({ seconds: (Date.now() - this.start) / 1000, sequences: this.run, edges });
  }

  /** Takes a sequence from outside the slices. New code that a model's program opens up ends a plateau. */
  offer(candidate: CorpusCandidate): void {
    const edgesBefore = this.corpus.edgeCount;
    this.corpus.add(candidate);
    if (this.corpus.edgeCount > edgesBefore) this.slicesWithoutGain = 0;
  }

  /** Switches to new contracts, and drops the sequences and violations that they rule out. */
  adopt(spec: ApiSpec): void {
    const kept = this.corpus.entries.filter(({ sequence }) => !firstMisuse(spec, sequence.steps));
    // How a function ended before it had a precondition says nothing of its risk under it.
    for (const { name, conditions } of spec.callables)
      if (conditions.length > (this.spec.find(name)?.conditions.length ?? 0)) this.endings.delete(name);
    this.spec = spec;
    this.intended = intendedSpec(spec);
    this.violationLog.discard((each) => this.isRuledOut(each));
    if (kept.length === this.corpus.entries.length) return;
    this.corpus = new Corpus(this.tuning.aim);
    for (const entry of kept) this.corpus.add(entry);
  }
}
