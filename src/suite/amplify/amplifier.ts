// What the ways of amplifying a test share.
import type { ApiSpec } from '../../program/api-spec.js';
import { describeObserved, type Trace } from '../../program/observation.js';
import { keyOf, RESULT, refAt, refIn, type Sequence, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { OracleSet } from '../../search/oracles/oracle-set.js';
import { irregularity } from '../../search/oracles/irregular.js';
import type { Generator } from '../../search/generator.js';

export interface Amplifier {
  readonly spec: ApiSpec;
  readonly oracles: OracleSet;
  readonly runner: Runner;
  readonly generator: Generator;
  readonly neverPin: ReadonlySet<string>;
}

export interface SequenceRun {
  readonly sequence: Sequence;
  readonly trace: Trace;
}

/** The step `last`, after only those steps that made its arguments. */
export function withMakers(steps: readonly Step[], last: Step): Step[] {
  const needed = new Set([last.id]);
  for (const { id, args } of steps.toReversed())
    if (needed.has(id)) for (const arg of args) needed.add(refIn(arg)?.step ?? id);
  return steps.filter(({ id }) => needed.has(id));
}

/** Whether the calls are valid under the strictest reading of the contracts, and use the API in an ordinary way. */
export const isUnobjectionable = ({ spec, oracles }: Amplifier, steps: readonly Step[]): boolean =>
  !firstMisuse(oracles.strict, steps) && irregularity(spec, steps) === undefined;

/** How many of the values that a step gave differ between two runs. */
export function countDifferences({ id, args }: Step, first: Trace, second: Trace): number {
  return [RESULT, ...args.keys()]
    .map((position) => keyOf(refAt(id, position)))
    .filter((key) => describeObserved(first.values.get(key)) !== describeObserved(second.values.get(key))).length;
}
