// Proposes a slice's ordinary sequences by the STRATEGIES, and records what each strategy costs and gains.
import type { Runner } from '../exec/harness/runner.js';
import { withCleanup } from '../program/lifetimes.js';
import { edgeOf, type Outcome, type Trace } from '../program/observation.js';
import { runningTotals } from '../program/random.js';
import type { Sequence, Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { satisfying } from './comparisons.js';
import type { Generator } from './generator.js';
import type { Slice } from './slice.js';
import { BASE_COST, noYields, STRATEGIES, type Strategy } from './strategies.js';

/** The most sequences that are derived from the comparisons of one run. */
const PER_TRACED_RUN = 16;
/** What the fork after a crash costs, in executed edges. */
const CRASH_COST = 200_000;

export class StrategyMix {
  readonly yields = noYields();
  private readonly origins = new WeakMap<Sequence, Strategy>();
  private readonly totals: readonly number[];
  /** The edges that were first reached in this slice. */
  private readonly reached = new Set<number>();
  /** Proposals of the `comparison` strategy, waiting their turn. */
  private fromComparisons: Sequence[] = [];

  constructor(
    private readonly generator: Generator,
    private readonly runner: Runner,
    private readonly slice: Pick<Slice, 'mix' | 'shares' | 'known'>,
  ) {
    const { scripts, sketches } = generator.hints;
    const hasNoInput = (name: Strategy): boolean =>
      (name === 'script' && scripts.length === 0) || (name === 'sketch' && sketches.length === 0);
    this.totals = runningTotals(STRATEGIES.map((name, index) => (hasNoInput(name) ? 0 : (slice.shares[index] ?? 0))));
  }

  /** `recent` are the sequences that reached new code since the last batch. */
  async propose(count: number, recent: readonly Sequence[]): Promise<Sequence[]> {
    await this.traceComparisons(count, [...recent]);
    return Array.from({ length: count }, () => this.proposeOne());
  }

  private proposeOne(): Sequence {
    const { generator } = this;
    const steps = generator.random.chance(this.slice.mix) ? [] : generator.other();
    if (steps.length === 0) return generator.combination();
    const strategy = STRATEGIES[generator.random.weighted(this.totals)] ?? 'mutation';
    const special = this.proposeBy(strategy, steps);
    const sequence = special ?? generator.mutation(steps);
    this.origins.set(sequence, special ? strategy : 'mutation');
    return sequence.steps.length > 0 ? sequence : generator.combination();
  }

  private proposeBy(strategy: Strategy, steps: readonly Step[]): Sequence | undefined {
    if (strategy === 'text') return this.generator.mutateText(steps);
    if (strategy === 'script') return this.generator.script(steps);
    if (strategy === 'sketch') return this.generator.sketch();
    return strategy === 'comparison' ? this.fromComparisons.pop() : undefined;
  }

  /** Logs the comparisons of enough sequences, the recent ones first, to fill that strategy's share of a batch. */
  private async traceComparisons(count: number, recent: Sequence[]): Promise<void> {
    const { generator } = this;
    const [{ spec }, { random }] = [generator.catalogue, generator];
    const share = (this.slice.shares[STRATEGIES.indexOf('comparison')] ?? 0) / (this.totals.at(-1) ?? 1);
    const traced = Array.from(
      { length: Math.ceil((count * share - this.fromComparisons.length) / PER_TRACED_RUN) },
      () => (random.chance(0.6) ? recent.pop() : undefined) ?? withCleanup(spec, generator.other()),
    ).filter(({ steps }) => steps.length > 0 && !firstMisuse(spec, steps));
    const compared = traced.length > 0 ? await this.runner.comparisons(spec, traced) : [];
    this.fromComparisons = [
      ...traced.flatMap((sequence, index) => satisfying(spec, random, sequence, compared[index] ?? [], PER_TRACED_RUN)),
      ...this.fromComparisons,
    ];
  }

  /** Counts a run's cost toward the strategy that proposed it. */
  recordRun(proposed: Sequence, { ending, cost }: Outcome): void {
    const strategy = this.origins.get(proposed);
    if (strategy) this.yields[strategy].cost += BASE_COST + (ending === 'clean' ? cost : CRASH_COST);
  }

  /** Credits the strategy that proposed a kept sequence with the edges that it was the first to reach. */
  credit(proposed: Sequence, { features }: Trace): void {
    const edges = features.map(edgeOf).filter((edge) => !this.slice.known[edge] && !this.reached.has(edge));
    for (const edge of edges) this.reached.add(edge);
    const strategy = this.origins.get(proposed);
    if (strategy) this.yields[strategy].gain += 0.05 + Math.sqrt(edges.length);
  }
}
