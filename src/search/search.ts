import type { Hints } from '../contracts/usage.js';
import { acne, Energy, type EnergySettings } from '../program/energy.js';
import { withCleanup } from '../program/lifetimes.js';
import type { ApiSpec } from '../program/api-spec.js';
import { settle, type Trace } from '../program/observation.js';
import { allSteps, MAX_STEPS, type Sequence, type Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import type { RuleChoices } from '../relations/rules.js';
import type { Harness } from '../exec/harness/build.js';
import { Runner } from '../exec/harness/runner.js';
import type { Aim } from './aim/aim.js';
import { OracleSet, intendedSpec } from './oracles/oracle-set.js';
import { type LogEntries, ViolationLog, type Violation } from './oracles/violation-log.js';
import { OutcomeChecker } from './oracles/outcome-checker.js';
import { Backlog } from './backlog.js';
import { Corpus } from './corpus.js';
import { countEnding, type Endings, entriesOf, hangingIn, risksOf } from './endings.js';
import type { Proposer, SearchProposal } from './proposals.js';
import { openPool } from './pool.js';
import type { Slicing } from './slicer.js';
import type { Moment, SearchResult } from './result.js';
import type { SearchConstants } from './shared/messages.js';
import { Timekeeper } from './shared/timekeeper.js';
import { vetted, vettedEntries } from './shared/revalidate.js';
import { type SliceResult, candidateFrom, type Slice } from './slice.js';
import { addYields, noYields, sharesOf } from './strategies.js';
import { Experimenter, WAVE } from './experiments/experimenter.js';

export interface SearchPlan extends EnergySettings {
  readonly harness: Harness;
  readonly hints: Hints;
  readonly seed: number;
  readonly jobs: number;
  readonly mix: number;
  readonly choices: RuleChoices;
  /** False leaves relations untested. */
  readonly testsRelations: boolean;
  readonly budget: { readonly runs: number } | { readonly seconds: number };
  readonly signal?: AbortSignal;
  readonly proposer?: Proposer;
  readonly aim?: Aim;
  /** An older version, with which every sequence that meets the aim is compared. Valid use is learned from it. */
  readonly baseline?: Harness;
  /** Sequences of an earlier search to start from. Those that are no longer valid are passed over. */
  readonly seeds?: readonly (readonly Step[])[];
  /** What that search had broken, if it was cut short. */
  readonly earlierViolations?: LogEntries;
  /** Gives the workers of a queue, in place of this machine's cores. */
  readonly share?: (premises: SearchConstants) => Promise<Slicing>;
  /** Ends the search before its budget does. */
  readonly isDone?: (state: SearchResult) => boolean;
  readonly onProgress?: (state: SearchResult) => void;
}

/** With a budget of runs, a slice sees all but this many before it, however many workers there are. */
const REPEATABLE_LAG = 8;
/** After these many slices, the corpus shows functions at work that the first experiments could not. */
const STUDY_AFTER = [8, 32, 128];

/** Of the time that is left: for the first experiments, for those of a search with an aim, and for each later round. */
const STUDY_SHARE = { first: 0.3, aimed: 0.15, later: 0.1 };
/** The share of a slice that tests relations: while coverage grows, and after this many slices in which it did not. */
const ATTACK = { growing: 0.15, level: 0.3, after: 20 };
/** Coverage climbs if it gained this share in so many slices. Only one slice in `every` then tests relations. */
const CLIMB = { gain: 0.004, slices: 8, every: 5 };

/**
 * Shares of the budget: after `level` a proposer is told that the search has levelled off, `spared` is kept back until an
 * awaited proposer has finished, and `late` comes on top for what any other offers at the very end.
 */
const PROPOSER = { every: 6, level: 0.4, spared: 0.5, late: 0.1 };

/** One slice in so many looks for sequences that reach what others do, and print nothing. */
const QUIET_EVERY = 4;

interface Tried {
  readonly sequence: Sequence;
  readonly trace: Trace;
}

const sliceSize = (index: number): number => (index < 16 ? 500 : 2000);

class Search implements SearchResult {
  corpus: Corpus;
  run = 0;
  readonly endings: Endings = new Map();
  readonly violationLog = new ViolationLog();
  readonly timeline: Moment[] = [];
  private readonly start = Date.now();
  private readonly yields = noYields();
  private barren = 0;
  private intended: ApiSpec;
  private readonly energy: Energy;
  private readonly experimenter: Experimenter;
  /** What the budget allows so far. */
  private deadline: number | undefined;
  private quota = 0;
  private ordered = 0;
  private slices = 0;

  constructor(
    public spec: ApiSpec,
    private readonly plan: SearchPlan,
    private readonly runner: Runner,
    laboratories: readonly [Runner, ...Runner[]],
  ) {
    this.intended = intendedSpec(spec);
    this.corpus = new Corpus(plan.aim);
    this.energy = new Energy(spec.callables.filter(({ operation }) => operation.kind === 'call').length, plan.ngram);
    this.experimenter = new Experimenter(laboratories, plan.hints, plan.seed, plan.aim?.favourites);
  }

  private allow(share: number): void {
    const { budget } = this.plan;
    if ('seconds' in budget) this.deadline = Date.now() + budget.seconds * share * 1000;
    this.quota = 'runs' in budget ? Math.min(budget.runs, this.quota + Math.ceil(budget.runs * share)) : Infinity;
  }

  private isOver(): boolean {
    return (
      this.plan.signal?.aborted === true ||
      this.plan.isDone?.(this) === true ||
      Date.now() >= (this.deadline ?? Number.POSITIVE_INFINITY)
    );
  }

  private get isClimbing(): boolean {
    const before = this.timeline.at(-1 - CLIMB.slices);
    return before !== undefined && this.corpus.edgeCount > before.edges * (1 + CLIMB.gain);
  }

  private attackShare(index: number): number {
    if (this.plan.aim) return ATTACK.level;
    if (!this.plan.testsRelations || (this.isClimbing && index % CLIMB.every !== 0)) return 0;
    return ATTACK.growing + (ATTACK.level - ATTACK.growing) * Math.min(1, this.barren / ATTACK.after);
  }

  private slice(): Slice | undefined {
    const [{ seed, mix, ngram }, index] = [this.plan, this.slices];
    const count = Math.min(sliceSize(index), this.quota - this.ordered);
    if (count <= 0 || this.isOver()) return undefined;
    this.ordered += count;
    this.slices++;
    return {
      seed,
      index,
      count,
      mix,
      ngram,
      shares: sharesOf(this.yields),
      attack: this.attackShare(index),
      tallies: structuredClone(this.violationLog.tallies),
      deadline: this.deadline,
      chances: acne(this.energy.values, this.plan),
      risks: risksOf(this.endings),
      hanging: hangingIn(this.endings),
      ...this.corpus.state(!this.isClimbing && index % QUIET_EVERY === QUIET_EVERY - 1),
    };
  }

  /** Trouble from a call that the contracts have since forbidden would crowd out that from valid ones. */
  private isRuledOut({ kind, steps, anchor }: Violation): boolean {
    const isTrouble = kind === 'crash' || kind === 'hang' || kind === 'leak';
    return isTrouble && steps.some((step) => step.id === anchor && !this.intended.satisfies(step));
  }

  private enter({ tallies, violations }: LogEntries): void {
    this.violationLog.merge({ tallies, violations: violations.filter((each) => !this.isRuledOut(each)) });
  }

  private merge({ run, finds, grams, endings, verdicts, yields }: SliceResult): void {
    addYields(this.yields, yields);
    const edges = this.corpus.edgeCount;
    this.enter(verdicts);
    this.run += run;
    this.energy.record(grams);
    // The contracts may have changed since the slice began.
    for (const find of finds) if (!firstMisuse(this.spec, find.sequence.steps)) this.corpus.add(find);
    for (const [name, counts] of endings)
      for (const [ending, count] of entriesOf(counts)) countEnding(this.endings, name, ending, count);
    this.barren = this.corpus.edgeCount > edges ? 0 : this.barren + 1;
    this.timeline.push({
      seconds: (Date.now() - this.start) / 1000,
      sequences: this.run,
      edges: this.corpus.edgeCount,
    });
    this.plan.onProgress?.(this);
  }

  /** Checks the corpus again under new contracts, runs the valid proposals, and adds those that are fit. */
  private async adopt(spec: ApiSpec, proposals: readonly (readonly Step[])[]): Promise<Tried[]> {
    const kept = this.corpus.entries.filter(({ sequence }) => !firstMisuse(spec, sequence.steps));
    // How a function ended before it had a limit says nothing of its risk within it.
    for (const { name, conditions } of spec.callables)
      if (conditions.length > (this.spec.find(name)?.conditions.length ?? 0)) this.endings.delete(name);
    this.spec = spec;
    this.intended = intendedSpec(spec);
    this.violationLog.discard((each) => this.isRuledOut(each));
    if (kept.length < this.corpus.entries.length) {
      this.corpus = new Corpus(this.plan.aim);
      for (const entry of kept) this.corpus.add(entry);
    }
    const valid = proposals
      .filter((steps) => !firstMisuse(spec, steps))
      .map((steps) => ({ sequence: withCleanup(spec, steps) }))
      .filter(({ sequence }) => allSteps(sequence).length <= MAX_STEPS);
    const tried = await this.runner.traceEach(spec, valid, { alone: true });
    for (const { sequence, trace } of tried) {
      const settled = settle(sequence, trace);
      if (trace.ending === 'clean' && settled.steps.length === sequence.steps.length)
        this.corpus.add(candidateFrom(settled, trace));
    }
    return tried;
  }

  private findDifferences(tried: readonly Tried[], read: 'checkEnding' | 'sequence'): void {
    const watch = new OutcomeChecker(new OracleSet(this.spec, this.plan.choices));
    for (const { sequence, trace } of tried) watch[read](sequence, trace);
    this.enter(watch.violationLog.entries());
  }

  private async study(): Promise<void> {
    const examples = this.corpus.entries.map(({ sequence }) => sequence.steps);
    // On a large API the experiments could take all the time. What they do not reach waits for their next turn.
    const pause =
      Date.now() +
      ((this.deadline ?? Number.POSITIVE_INFINITY) - Date.now()) *
        STUDY_SHARE[this.run > 0 ? 'later' : this.plan.aim ? 'aimed' : 'first'];
    const { spec, sampleCalls, failures } = await this.experimenter.study(
      this.spec,
      examples,
      () => this.isOver() || Date.now() > pause,
    );
    await this.adopt(spec, sampleCalls);
    // What crashed in an experiment is ruled out from here on, so this is the only chance to report it.
    this.findDifferences(failures, 'checkEnding');
    this.plan.onProgress?.(this);
  }

  private async receive(offers: readonly SearchProposal[]): Promise<void> {
    if (offers.length === 0) return;
    const spec = offers.reduce((before, { amend }) => amend?.(before) ?? before, this.spec);
    this.energy.record(offers.flatMap(({ grams = [] }) => grams));
    const proposals = offers.flatMap(({ sequences = [] }) => sequences);
    this.findDifferences(await this.adopt(spec, proposals), 'sequence');
  }

  /** What comes from another machine is vetted when its turn comes, against the corpus as it is then. */
  private async order(
    pool: Slicing,
    slice: Slice,
    timekeeper: Timekeeper,
  ): Promise<() => SliceResult | Promise<SliceResult>> {
    const [{ spec }, orderedAt] = [this, Date.now()];
    const delta = await pool.run(slice, spec.contracts);
    if (!this.plan.share) return () => delta;
    this.deadline &&= timekeeper.extended(this.deadline, orderedAt, delta.ms ?? 0);
    return () => vetted(delta, slice, spec, this.corpus, this.runner);
  }

  private async explore(pool: Slicing): Promise<void> {
    const { budget, proposer, share, signal } = this.plan;
    const [backlog, timekeeper] = [
      new Backlog<() => SliceResult | Promise<SliceResult>>('runs' in budget),
      new Timekeeper(),
    ];
    const patience = AbortSignal.any([timekeeper.overdue, ...(share && signal ? [signal] : [])]);
    for (;;) {
      while (backlog.size < ('runs' in budget ? REPEATABLE_LAG : pool.width)) {
        const slice = this.slice();
        if (!slice) break;
        backlog.add(this.order(pool, slice, timekeeper));
      }
      const next = await backlog.next(patience);
      if (!next) return;
      this.merge(await next());
      if (signal?.aborted) return;
      if (STUDY_AFTER.includes(this.timeline.length) && !this.isOver()) await this.study();
      proposer?.observe(this, this.isLevel);
      // Each change of the contracts costs every worker its rules, so offers are taken in batches.
      if (proposer && this.timeline.length % PROPOSER.every === 0 && !this.isOver())
        await this.receive(proposer.takeProposals());
    }
  }

  /** A search that is still climbing late in its budget counts as level too, or nothing would ever be aimed. */
  private get isLevel(): boolean {
    const { budget } = this.plan;
    const spent = 'runs' in budget ? this.run / budget.runs : (Date.now() - this.start) / 1000 / budget.seconds;
    return spent > PROPOSER.level || (this.timeline.length > CLIMB.slices && !this.isClimbing);
  }

  async perform(pool: Slicing): Promise<void> {
    const { proposer, budget, signal } = this.plan;
    const isAwaited = proposer !== undefined && (proposer.isAwaited || 'runs' in budget);
    this.allow(isAwaited ? 1 - PROPOSER.spared : 1);
    await this.study();
    if (this.plan.seeds) await this.adopt(this.spec, this.plan.seeds);
    if (this.plan.earlierViolations) this.enter(vettedEntries(this.spec, this.plan.earlierViolations));
    await this.explore(pool);
    if (!proposer || signal?.aborted) return;
    proposer.observe(this, true);
    await proposer.finish(isAwaited);
    const offers = proposer.takeProposals();
    await this.receive(offers);
    if (signal?.aborted || (!isAwaited && offers.length === 0)) return;
    this.allow(isAwaited ? PROPOSER.spared : PROPOSER.late);
    if (isAwaited && offers.length > 0) await this.study();
    await this.explore(pool);
  }
}

/** Learns valid use by experiment, and searches under it until the budget is spent. */
export async function search(spec: ApiSpec, plan: SearchPlan): Promise<SearchResult> {
  const { harness, hints, jobs, choices, aim, baseline, share } = plan;
  const pool =
    (await share?.({ hints, choices, aim })) ??
    openPool({ api: spec.api, harness, hints, choices, aim, baseline }, jobs);
  const runners = [
    new Runner(baseline ?? harness),
    ...Array.from({ length: Math.min(jobs, WAVE) - 1 }, () => new Runner(baseline ?? harness)),
  ] as const;
  const runner = baseline ? new Runner(harness) : runners[0];
  const state = new Search(spec, plan, runner, runners);
  try {
    await state.perform(pool);
  } finally {
    await Promise.all([pool, ...new Set([runner, ...runners])].map((each) => each.close()));
  }
  const { corpus, run, endings, violationLog, timeline } = state;
  return { spec: state.spec, corpus, run, endings, violationLog, timeline };
}
