// What the relations share that set a call beside an earlier one.
import type { Callable } from '../program/api-spec.js';
import type { Step } from '../program/sequence.js';
import { takesPlainValues, visibleChangers } from './effects.js';
import type { Effects } from './relation.js';
import { onSubjectAlone } from './paired-runs.js';
import { need, type RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

/** The last call of a function before the anchor that takes only the anchor's object and plain values. */
export const lastCall = (test: RelationTest, { name }: Callable): Step =>
  need(test.before.findLast((step) => step.op === name && onSubjectAlone(test, step)));

export const plainChangers = (traits: ApiTraits, effects: Effects): Callable[] =>
  visibleChangers(traits, effects).filter(
    (each) => takesPlainValues(traits, each) && traits.dataflow(each).inputs.length > 0,
  );
