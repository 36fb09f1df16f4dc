import type { Model } from '../../program/model.js';
import { describeObserved, type Trace } from '../../program/observation.js';
import { keyOf, RESULT, refAt, type Sequence, type Step } from '../../program/sequence.js';
import type { Runner } from '../../runner/runner.js';
import type { Docket } from '../attack/docket.js';
import type { Generator } from '../generator.js';

/** What sharpening works with. */
export interface Whetstone {
  readonly model: Model;
  readonly docket: Docket;
  readonly runner: Runner;
  readonly generator: Generator;
  readonly neverPin: ReadonlySet<string>;
}

export interface Run {
  readonly sequence: Sequence;
  readonly trace: Trace;
}

/** How many of the values that a step gave differ between two runs. */
export function unlike({ id, args }: Step, first: Trace, second: Trace): number {
  return [RESULT, ...args.keys()]
    .map((position) => keyOf(refAt(id, position)))
    .filter((key) => describeObserved(first.values.get(key)) !== describeObserved(second.values.get(key))).length;
}
