// Learns which conditions are shortcuts, and varies the sequences that take them until the long way gives another result.
import { switchesIn } from '../../program/mutant.js';
import { isComplete, type Trace } from '../../program/observation.js';
import { allSteps, MAX_STEPS, type Sequence, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { Generator } from '../../search/generator.js';
import { nudged } from '../../search/mutators/nudge.js';
import { withObserverCalls } from '../../search/observer-calls.js';
import { HistoryGenerator } from '../../search/oracles/history.js';
import { irregularity } from '../../search/oracles/irregular.js';
import { RelationFuzzer } from '../../search/oracles/relation-fuzzer.js';
import { resultsIn, WorkingPool } from '../../search/oracles/working-pool.js';
import { zeroed } from '../builds/tracers.js';
import type { Routes, Shortcut } from './routes.js';

/** What came of the sequences in which forcing one condition changed the route. */
export interface ShortcutRecord {
  readonly shortcut: Shortcut;
  readonly pool: WorkingPool;
  readonly differing: Sequence[];
  agreed: number;
  /** Of those that agreed: how often the forced route did more work, and how often less. */
  longer: number;
  shorter: number;
  /** The forced route crashed, hung or leaked, so the library needs the condition. */
  isNeeded: boolean;
}

interface ObservedRun {
  readonly steps: readonly Step[];
  readonly sequence: Sequence;
  readonly trace: Trace;
}

/** In each round: the new sequences, and the forced runs that all conditions share. */
const ROUND = { made: 150, forced: 300, leastForced: 8 };
/** A forced run that ends badly costs a process, and most do so at once. So a condition's first batches are small. */
const FIRST_BATCHES = [1, 4];
const MOST_COST = 100_000;
const EDGES_PER_STEP = 1000;
/** A shortcut agrees this often, and this many times for each difference. */
const AGREED = { least: 60, each: 6 };
const ENOUGH_DIFFERENCES = 12;
/** A search in halves saves nothing on a few items, so the long way need only be longer about as often as shorter. */
const LONGER = { least: 15, share: 0.7 };

const isLonger = ({ longer, shorter }: ShortcutRecord): boolean =>
  longer >= LONGER.least && longer >= LONGER.share * shorter;

/** Whether the forced route behaves as a long way to the same results. */
export const isLongWay = (record: ShortcutRecord): boolean =>
  !record.isNeeded &&
  isLonger(record) &&
  record.agreed >= Math.max(AGREED.least, AGREED.each * record.differing.length);

function isOpen(record: ShortcutRecord): boolean {
  const { isNeeded, agreed, differing, longer, shorter } = record;
  const isHopeless =
    longer < LONGER.share * shorter - LONGER.least || (agreed > 10 * AGREED.least && !isLonger(record));
  return (
    !isNeeded && !isHopeless && differing.length < Math.min(ENOUGH_DIFFERENCES + agreed / AGREED.least, 5 + agreed)
  );
}

export class ShortcutAttack {
  readonly records: readonly ShortcutRecord[];
  private readonly histories: HistoryGenerator;
  private readonly relations: RelationFuzzer;
  private readonly reached = new Set<ShortcutRecord>();
  private runs = 0;

  constructor(
    private readonly routes: Routes,
    private readonly generator: Generator,
    shortcuts: readonly Shortcut[],
  ) {
    const { oracles } = routes;
    this.histories = new HistoryGenerator(oracles, generator);
    this.relations = new RelationFuzzer(oracles, generator, new Map());
    this.records = shortcuts.map((shortcut) => ({
      ...{ shortcut, pool: new WorkingPool(oracles.strict), differing: [] },
      ...{ agreed: 0, longer: 0, shorter: 0, isNeeded: false },
    }));
  }

  /** A history or a relation's case for a function that may take the shortcut, or a change to a sequence that did. */
  private variation({ pool }: ShortcutRecord): readonly Step[] | undefined {
    const [{ generator }, { oracles }] = [this, this.routes];
    const { random } = generator;
    const base = pool.pick(random);
    const op = base && random.pick(base.steps)?.op;
    if (!base || op === undefined) return undefined;
    const [roll, callable] = [random.fraction(), oracles.strict.get(op)];
    if (roll < 0.35 && callable.operation.kind === 'call')
      return this.histories.endingIn(callable, random.chance(0.5) ? base.steps : []);
    const rule = roll < 0.55 ? random.pick(oracles.rulesAt(op)) : undefined;
    return (
      (rule && this.relations.caseFor(rule)?.base.steps) ??
      (roll < 0.75 ? nudged(generator, base.steps, base.anchor, base.results) : undefined) ??
      (roll < 0.85 ? generator.mutateText(base.steps)?.steps : undefined) ??
      generator.mutation(base.steps).steps
    );
  }

  /** Runs those that take no liberties, with observer calls after them, and gives those that end cleanly. */
  private async observe(list: readonly (readonly Step[])[]): Promise<ObservedRun[]> {
    const { oracles, runner, spec } = this.routes;
    const observed = (steps: readonly Step[]): Sequence => withObserverCalls(this.generator, oracles.traits, steps);
    const made = list
      .filter((steps) => steps.length > 0 && !firstMisuse(oracles.intended, steps))
      .map((steps) => ({ steps, sequence: zeroed(observed(observed(steps).steps)) }))
      .filter(({ sequence }) => allSteps(sequence).length < MAX_STEPS)
      .filter(({ sequence: { steps } }) => !firstMisuse(oracles.intended, steps) && !irregularity(oracles.spec, steps));
    this.runs += Math.max(1, list.length);
    const sequences = made.map(({ sequence }) => sequence);
    const traces = await runner.trace(spec, sequences, { withStates: true });
    return made.flatMap((each, index) => {
      const trace = traces[index];
      return trace && isComplete(trace) && trace.cost < MOST_COST ? { ...each, trace } : [];
    });
  }

  private async force(record: ShortcutRecord, runs: readonly ObservedRun[]): Promise<void> {
    const { routes } = this;
    const sequences = runs.map(({ sequence }) => sequence);
    const longs = await routes.forcing(record.shortcut).trace(routes.spec, sequences);
    this.runs += runs.length;
    for (const [index, { sequence, trace }] of runs.entries()) {
      const long = longs[index];
      if (long?.ending !== trace.ending) record.isNeeded = true;
      else if (routes.compare(sequence, trace, long).difference) record.differing.push(sequence);
      else {
        record.agreed++;
        record.longer += Number(long.cost > trace.cost);
        record.shorter += Number(long.cost < trace.cost);
      }
    }
  }

  private async round(list: readonly (readonly Step[])[]): Promise<void> {
    const runs = (await this.observe(list)).map((run) => ({ ...run, taken: new Set(switchesIn(run.trace)) }));
    const open = this.records
      .filter(isOpen)
      .map((record) => ({ record, own: runs.filter(({ taken }) => taken.has(record.shortcut.id)) }))
      .filter(({ own }) => own.length > 0);
    for (const { record, own } of open) {
      const novel = own.filter(({ steps, trace }) => {
        const base = { steps, anchor: steps.at(-1)?.id ?? 0, salt: 0 };
        const kept = record.pool.offer(base, trace, steps.length + trace.cost / EDGES_PER_STEP, () => 'central');
        if (kept) kept.results = resultsIn(trace);
        return kept;
      });
      const share = Math.max(ROUND.leastForced, ROUND.forced / open.length);
      const chosen = [...new Set([...novel, ...this.generator.random.shuffled(own)])].slice(0, share);
      for (const size of [...(this.reached.has(record) ? [] : FIRST_BATCHES), chosen.length])
        if (chosen.length > 0 && isOpen(record)) await this.force(record, chosen.splice(0, size));
      this.reached.add(record);
    }
  }

  /** Starts from the sequences of `corpus`, and spends about `runs` in all. */
  async attack(corpus: readonly (readonly Step[])[], runs: number): Promise<void> {
    const { random } = this.generator;
    await this.round(random.shuffled(corpus).slice(0, runs / 4));
    while (this.runs < runs) {
      const open = [...this.reached].filter(isOpen);
      if (open.length === 0) return;
      const made = Array.from({ length: ROUND.made }, () => {
        const record = random.pick(open);
        return (record && this.variation(record)) ?? [];
      });
      await this.round(made);
    }
  }
}
