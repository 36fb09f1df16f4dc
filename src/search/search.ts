// The outer loop of the search: experiments first, then slices on an executor, with more experiments and a proposer's
// sequences between them.
import type { Hints } from '../contracts/usage.js';
import type { Harness } from '../exec/harness/build.js';
import { Runner } from '../exec/harness/runner.js';
import type { ApiSpec } from '../program/api-spec.js';
import { withCleanup } from '../program/lifetimes.js';
import { settle, type Trace } from '../program/observation.js';
import { propertyIn } from '../program/property.js';
import { Random } from '../program/random.js';
import { allSteps, MAX_STEPS, type Sequence, type Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import type { RuleChoices } from '../relations/rules.js';
import { Backlog } from './backlog.js';
import { BudgetMeter, type SearchBudget } from './budget.js';
import { catalogueOf } from './catalogue.js';
import { candidateFrom } from './corpus.js';
import { risksOf } from './endings.js';
import { Experimenter, WAVE } from './experiments/experimenter.js';
import { Generator } from './generator.js';
import { learnLaws } from './laws/learn.js';
import { localSlices } from './local-slices.js';
import { OracleSet } from './oracles/oracle-set.js';
import { OutcomeChecker } from './oracles/outcome-checker.js';
import { preferenceFor } from './oracles/preference.js';
import type { LogEntries } from './oracles/violation-log.js';
import { searchProperties, splitBudget } from './properties/property-search.js';
import type { Proposer, SearchProposal } from './proposals.js';
import type { SearchResult } from './result.js';
import { SharedDeadline } from './shared/deadline.js';
import { revalidated, runnableEntries } from './shared/revalidate.js';
import type { SearchConstants, Slice, SliceExecutor, SliceResult } from './slice.js';
import { SearchState, type SearchTuning } from './state.js';
import { sweepLongLoops } from './sweeps/long-loops.js';
import { sweepRefills } from './sweeps/refills.js';

export interface SearchPlan extends SearchTuning {
  readonly harness: Harness;
  readonly hints: Hints;
  readonly jobs: number;
  readonly choices: RuleChoices;
  readonly budget: SearchBudget;
  readonly signal?: AbortSignal;
  readonly proposer?: Proposer;
  /** An older version, with which every sequence that meets the aim is compared. Valid use is learned from it. */
  readonly baseline?: Harness;
  /** Sequences of an earlier search to start from. Those that are no longer valid are passed over. */
  readonly seeds?: readonly (readonly Step[])[];
  /** The violations that that search had found, if it was cut short. */
  readonly earlierViolations?: LogEntries;
  /** Opens an executor on a queue, to use in place of this machine's cores. */
  readonly share?: (constants: SearchConstants) => Promise<SliceExecutor>;
  /** Ends the search before its budget does. */
  readonly isDone?: (state: SearchResult) => boolean;
  readonly onProgress?: (state: SearchResult) => void;
}

/** Under `--runs`, a slice is cut when all but this many before it are merged, however many cores there are. */
const REPEATABLE_LAG = 8;
/** Experiments run again after these many slices, when the corpus has states that the earlier ones could not reach. */
const EXPERIMENT_AFTER = [8, 32, 128];
/** The share of the remaining time for the first experiments, for those of an aimed search, and for later rounds. */
const EXPERIMENT_SHARE = { first: 0.3, aimed: 0.15, later: 0.1 };

/** Each sweep gets a share of the search's runs, up to a limit, and of its time. No slice has its stream of the seed. */
const SWEEP = { time: 0.05, share: 0.01, most: 5000, stream: -7 };

/**
 * After each later round of experiments, the learning of laws gets a share of the runs, or of the time that is left. It
 * ends sooner if it has no more to ask. The share is larger where it goes on beside the slices, since it takes one core.
 */
const LAWS = { time: 0.35, timeAside: 0.75, share: 0.4, most: 30_000, stream: 2 ** 29 };

const PROPOSER = {
  /** Each change of the contracts has every worker find its rules again, so proposals are taken once in so many slices. */
  every: 6,
  /** After this share of the budget it is told of a plateau even if there is none, or it would never aim at the gaps. */
  plateau: 0.4,
  /** The share of the budget that is kept back until an awaited proposer has finished. */
  reserved: 0.5,
  /** The share that comes on top for what any other proposer gives at the very end. */
  extra: 0.1,
};

interface SingleRun {
  readonly sequence: Sequence;
  readonly trace: Trace;
}

/** The first slices are small, since the corpus changes fastest then. */
const sliceSize = (index: number): number => (index < 16 ? 500 : 2000);

class SearchDriver {
  private readonly budget: BudgetMeter;
  private slices = 0;
  private rounds = 0;
  /** Laws are being learned beside the slices. Until that ends, nothing else may use the runner or change the spec. */
  private isLearning = false;
  private readonly settledLaws = new Set<string>();

  constructor(
    private readonly state: SearchState,
    private readonly plan: SearchPlan,
    private readonly executor: SliceExecutor,
    private readonly runner: Runner,
    private readonly experimenter: Experimenter,
  ) {
    this.budget = new BudgetMeter(plan.budget);
  }

  async search(): Promise<void> {
    const { state, budget } = this;
    const { proposer, signal, seeds, earlierViolations } = this.plan;
    const isAwaited = proposer !== undefined && (proposer.isAwaited || budget.isRepeatable);
    budget.release(isAwaited ? 1 - PROPOSER.reserved : 1);
    await this.experiment();
    if (seeds) await this.adopt(state.spec, seeds);
    if (earlierViolations) state.log(runnableEntries(state.spec, earlierViolations));
    await this.explore();
    if (proposer && !signal?.aborted) await this.followProposer(proposer, isAwaited);
    // An aimed search is about one place, which a sweep of the whole library would not add to.
    if (!this.plan.aim && !signal?.aborted && state.run > 0) await this.sweep();
  }

  private async followProposer(proposer: Proposer, isAwaited: boolean): Promise<void> {
    const [{ state, budget }, { signal }] = [this, this.plan];
    proposer.observe(state, true);
    await proposer.finish(isAwaited);
    const proposals = proposer.takeProposals();
    await this.receive(proposals);
    if (signal?.aborted || (!isAwaited && proposals.length === 0)) return;
    budget.release(isAwaited ? PROPOSER.reserved : PROPOSER.extra);
    if (isAwaited && proposals.length > 0) await this.experiment();
    await this.explore();
  }

  private async sweep(): Promise<void> {
    const { state, plan, runner } = this;
    const [corpus, oracles] = [state.corpus.entries, new OracleSet(state.spec, plan.choices)];
    const [random, checker] = [new Random(plan.seed, SWEEP.stream), new OutcomeChecker(oracles)];
    const generator = new Generator(catalogueOf(state.spec), random, {
      hints: plan.hints,
      risks: risksOf(state.endings),
      other: () => random.pick(corpus)?.sequence.steps ?? [],
    });
    const runs = Math.min(SWEEP.most, state.run * SWEEP.share);
    for (const sweep of [sweepLongLoops, sweepRefills]) {
      const end =
        'seconds' in plan.budget
          ? Date.now() + Math.max(1, plan.budget.seconds * SWEEP.time) * 1000
          : Number.POSITIVE_INFINITY;
      const isOver = (): boolean => plan.signal?.aborted === true || Date.now() > end;
      await sweep({ oracles, corpus, generator, runner, checker, runs, isOver });
    }
    state.log(checker.violationLog.entries());
  }

  /** Not under `--runs`, whose results must not depend on timing, nor on a queue, whose results the runner checks. */
  private get learnsAside(): boolean {
    return !this.budget.isRepeatable && !this.plan.share && this.executor.cores > 1;
  }

  private isOver(): boolean {
    return this.plan.signal?.aborted === true || this.plan.isDone?.(this.state) === true || this.budget.msLeft <= 0;
  }

  /** Keeps the executor busy with slices, and merges their results, until the released budget is spent. */
  private async explore(): Promise<void> {
    const { state, budget, executor } = this;
    const { proposer, share, signal, onProgress } = this.plan;
    const backlog = new Backlog<(() => SliceResult | Promise<SliceResult>) | 'learned'>(budget.isRepeatable);
    const deadline = new SharedDeadline();
    const giveUp = AbortSignal.any([deadline.overdue, ...(share && signal ? [signal] : [])]);
    let learning: Promise<void> | undefined;
    for (;;) {
      const width = budget.isRepeatable ? REPEATABLE_LAG : this.isLearning ? executor.cores : executor.width;
      while (backlog.size < width && budget.runsLeft > 0 && !this.isOver()) {
        const count = budget.take(sliceSize(this.slices));
        backlog.add(this.submit(state.slice(this.slices++, count, budget.deadline), deadline));
      }
      const next = await backlog.next(giveUp);
      if (!next) return;
      if (next === 'learned') continue;
      state.merge(await next());
      onProgress?.(state);
      if (signal?.aborted) return learning;
      proposer?.observe(state, budget.spent(state.run) > PROPOSER.plateau || state.hasPlateaued);
      if (this.isLearning) continue;
      if (state.timeline.length >= (EXPERIMENT_AFTER[this.rounds] ?? Number.POSITIVE_INFINITY) && !this.isOver()) {
        this.rounds++;
        await this.experiment();
        if (this.learnsAside) {
          learning = this.findLaws();
          backlog.add(learning.then(() => 'learned'));
          continue;
        }
        await this.findLaws();
      }
      if (proposer && state.timeline.length % PROPOSER.every === 0 && !this.isOver())
        await this.receive(proposer.takeProposals());
    }
  }

  /** Gives a function, because a result from another machine is checked against the corpus as it is at the merge. */
  private async submit(slice: Slice, deadline: SharedDeadline): Promise<() => SliceResult | Promise<SliceResult>> {
    const [{ spec }, submittedAt] = [this.state, Date.now()];
    const result = await this.executor.run({ slice, contracts: spec.contracts });
    if (!this.plan.share) return () => result;
    this.budget.deadline &&= deadline.extended(this.budget.deadline, submittedAt, result.ms ?? 0);
    return () => revalidated(result, slice, spec, this.state.corpus, this.runner);
  }

  private async experiment(): Promise<void> {
    const { state, plan } = this;
    const examples = state.corpus.entries.map(({ sequence }) => sequence.steps);
    // On a large API the experiments could take all the time. The functions that they miss wait for the next round.
    const share = EXPERIMENT_SHARE[state.run > 0 ? 'later' : plan.aim ? 'aimed' : 'first'];
    const end = Date.now() + this.budget.msLeft * share;
    const learned = await this.experimenter.learn(state.spec, examples, () => this.isOver() || Date.now() > end);
    await this.adopt(learned.spec, learned.sampleCalls);
    // A call that crashed in an experiment is avoided from here on, so this may be the only chance to report it.
    this.check(learned.failures);
    plan.onProgress?.(state);
  }

  private async findLaws(): Promise<void> {
    const { state, plan, runner } = this;
    if (!plan.testsRelations || plan.baseline) return;
    const [corpus, random] = [state.corpus.entries, new Random(plan.seed, LAWS.stream + state.timeline.length)];
    this.isLearning = true;
    await learnLaws(state.spec, {
      ...{ runner, choices: plan.choices, favourites: plan.aim?.favourites ?? [], settled: this.settledLaws },
      runs: 'runs' in plan.budget ? Math.min(LAWS.most, plan.budget.runs * LAWS.share) : Number.POSITIVE_INFINITY,
      ms: this.budget.msLeft * (this.learnsAside ? LAWS.timeAside : LAWS.time),
      adopt: (spec) => state.adopt(spec),
      isAborted: () => this.isOver(),
      generatorFor: (catalogue) =>
        new Generator(catalogue, random, {
          hints: plan.hints,
          risks: risksOf(state.endings),
          prefers: preferenceFor(catalogue),
          other: () => random.pick(corpus)?.sequence.steps ?? [],
        }),
    });
    this.isLearning = false;
  }

  private async receive(proposals: readonly SearchProposal[]): Promise<void> {
    if (proposals.length === 0) return;
    const spec = proposals.reduce((before, { amend }) => amend?.(before) ?? before, this.state.spec);
    this.state.energy.record(proposals.flatMap(({ grams = [] }) => grams));
    const sequences = proposals.flatMap((each) => each.sequences ?? []);
    this.check(await this.adopt(spec, sequences));
  }

  /** Switches to `spec`, runs the valid ones of `sequences`, and offers the corpus those that ran cleanly in full. */
  private async adopt(spec: ApiSpec, sequences: readonly (readonly Step[])[]): Promise<SingleRun[]> {
    this.state.adopt(spec);
    const valid = sequences
      .filter((steps) => !firstMisuse(spec, steps))
      .map((steps) => ({ sequence: withCleanup(spec, steps) }))
      .filter(({ sequence }) => allSteps(sequence).length <= MAX_STEPS);
    const traced = await this.runner.traceEach(spec, valid, { alone: true });
    for (const { sequence, trace } of traced) {
      const settled = settle(sequence, trace);
      if (trace.ending === 'clean' && settled.steps.length === sequence.steps.length)
        this.state.offer(candidateFrom(settled, trace));
    }
    return traced;
  }

  /** Logs the violations of sequences that ran outside any slice. */
  private check(traced: readonly SingleRun[]): void {
    const checker = new OutcomeChecker(new OracleSet(this.state.spec, this.plan.choices));
    for (const { sequence, trace } of traced) checker.checkSequence(sequence, trace);
    this.state.log(checker.violationLog.entries());
  }
}

/** Learns valid use by experiment, and searches under it until the budget is spent. */
export async function search(spec: ApiSpec, plan: SearchPlan): Promise<SearchResult> {
  const { harness, hints, jobs, choices, aim, baseline, share } = plan;
  const executor = await (share?.({ hints, choices, aim }) ??
    localSlices({ api: spec.api, harness, hints, choices, aim, baseline }, jobs));
  const runners = [
    new Runner(baseline ?? harness),
    ...Array.from({ length: Math.min(jobs, WAVE) - 1 }, () => new Runner(baseline ?? harness)),
  ] as const;
  const runner = baseline ? new Runner(harness) : runners[0];
  const experimenter = new Experimenter(runners, hints, plan.seed, aim?.favourites);
  const state = new SearchState(spec, plan);
  const [budget, forProperties] = splitBudget(spec, plan.budget);
  const seeds = plan.seeds?.filter((steps) => !propertyIn(spec, steps));
  let propertyCorpus: SearchResult['propertyCorpus'];
  try {
    await new SearchDriver(state, { ...plan, budget, seeds }, executor, runner, experimenter).search();
    propertyCorpus = await searchProperties(state, { ...plan, budget: forProperties }, executor, runner);
  } finally {
    await Promise.all([executor, ...new Set([runner, ...runners])].map((each) => each.close()));
  }
  const { corpus, run, endings, violationLog, timeline } = state;
  return { spec: state.spec, corpus, propertyCorpus, run, endings, violationLog, timeline };
}
