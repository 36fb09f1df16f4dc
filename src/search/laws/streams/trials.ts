// Runs a supposed law of streams on some bases, and counts how each of its checks fared.
import { type Expression, refsIn } from '../../../program/expression.js';
import { describeObserved, edgeOf, type Trace } from '../../../program/observation.js';
import { PIPE } from '../../../program/pipes.js';
import {
  type Arg,
  keyOf,
  lengthOf,
  number,
  RESULT,
  type Ref,
  refAt,
  type Step,
  withArg,
} from '../../../program/sequence.js';
import { type BaseSequence, need, type RelationTest } from '../../../relations/relation-test.js';
import type { FlowRun } from '../../../relations/streams/flow-run.js';
import { ESSENTIAL } from '../../../relations/streams/same-runs.js';
import { irregularity } from '../../oracles/irregular.js';
import { streamBase } from '../../oracles/stream-bases.js';
import type { Learning } from '../learning.js';
import { runSupposals } from '../supposals.js';

/** One case that ran, and what its last run did. */
export interface Sighting {
  readonly base: BaseSequence;
  /** By label: what was compared, in the checks that held. */
  readonly held: ReadonlyMap<string, string>;
  readonly broken: ReadonlySet<string>;
  readonly size: number;
  readonly taken: number;
  readonly hasStopped: boolean;
  /** How many edges it ran. */
  readonly reach: number;
  /** What the last call that fed it gave, and the call that finished it. */
  readonly status?: number;
  readonly ending?: number;
  /** Tells runs apart by their events, and by what their last call gave. */
  readonly mark: string;
}

export const isUnbroken = ({ broken }: Sighting): boolean => !ESSENTIAL.some((label) => broken.has(label));

/** Adds the steps and checks of one case. */
export type Supposal = (test: RelationTest) => readonly FlowRun[];

const planOf = ({ steps }: BaseSequence): Step | undefined => steps.find(({ op }) => op === PIPE.open);
export const dataSizeOf = (base: BaseSequence): number => lengthOf(planOf(base)?.args[0]) ?? 0;

/** The base with other data, cuts or room, and with no damage. */
export function replanned(
  base: BaseSequence,
  change: { data?: Arg; first?: number; second?: number; room?: number },
): BaseSequence {
  const { data, first, second, room } = change;
  const args = [
    data,
    ...[data && lengthOf(data), first, second, room].map((value) => (value === undefined ? value : number(value))),
  ];
  const changed = (step: Step): Step => args.reduce((own, arg, index) => (arg ? withArg(own, index, arg) : own), step);
  const steps = base.steps
    .filter(({ op }) => op !== PIPE.edit)
    .map((step) => (step.op === PIPE.open ? changed(step) : step));
  // With an odd salt, a decoder gets what its encoder wrote.
  return { ...base, steps, salt: base.salt | 1 };
}

export function basesFor({ oracles, generator }: Learning, op: string, count: number): BaseSequence[] {
  return Array.from({ length: count }, () => streamBase(op, oracles, generator) ?? [])
    .filter((steps) => steps.length > 0 && !irregularity(oracles.strict, steps.slice(0, -1)))
    .map((steps) => ({ steps, anchor: steps.at(-1)?.id ?? 0, salt: generator.random.below(2 ** 16) }));
}

/** The first value that an expression names. */
function figure(trace: Trace, expression: Expression | undefined): number | undefined {
  const [ref] = expression ? refsIn(expression) : [];
  const seen = ref && trace.values.get(keyOf(ref));
  return seen?.kind === 'int' ? Number(seen.value) : undefined;
}

export async function sight(
  learning: Learning,
  bases: readonly BaseSequence[],
  supposal: Supposal,
): Promise<Sighting[]> {
  const asked = new Map<BaseSequence, { run: FlowRun; figures: Expression[] }>();
  const outcomes = await runSupposals(
    learning,
    bases.map((base) => ({
      base,
      supposal(test) {
        const run = need(supposal(test).at(-1));
        asked.set(base, { run, figures: [PIPE.outputSize, PIPE.inputTaken, PIPE.events].map((op) => run.ask(op)) });
      },
    })),
  );
  return bases.flatMap((base, index): Sighting[] => {
    const [outcome, own] = [outcomes[index], asked.get(base)];
    if (!outcome || !own) return [];
    const [{ trace, held, broken }, { run, figures }] = [outcome, own];
    const [size = -1, taken = 0, events] = figures.map((each) => figure(trace, each));
    if (size < 0) return [];
    const shown = (refs: readonly Ref[]): string =>
      refs.map((ref) => describeObserved(trace.values.get(keyOf(ref)))).join();
    const { id = -1, args = [] } = run.last ?? {};
    return [
      {
        base,
        size,
        taken,
        reach: new Set(trace.features.map(edgeOf)).size,
        mark: `${events} ${shown([RESULT, ...args.keys()].map((position) => refAt(id, position)))}`,
        held: new Map(held.map(({ label, holds }) => [label, shown(refsIn(holds))])),
        broken: new Set(broken.map(({ label }) => label)),
        hasStopped: figure(trace, run.hasStopped) === 1,
        status: figure(trace, run.status),
        ending: figure(trace, run.ending),
      },
    ];
  });
}

export interface LabelTally {
  readonly held: number;
  readonly broken: number;
  /** The share that held, or 0 if none applied. */
  readonly share: number;
}

/** A case counts as broken if a check with any of the labels is. */
export function tallyOf(sightings: readonly Sighting[], ...labels: readonly string[]): LabelTally {
  const whole = sightings.filter(({ broken }) => !labels.some((label) => broken.has(label)));
  const held = whole.filter((each) => labels.some((label) => each.held.has(label))).length;
  const broken = sightings.length - whole.length;
  return { held, broken, share: held / Math.max(1, held + broken) };
}

export const varietyOf = <T>(items: readonly T[], seen: (item: T) => string | undefined): number =>
  new Set(items.flatMap((item) => seen(item) ?? [])).size;
