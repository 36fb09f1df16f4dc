import { saying } from '../../contracts/docs/phrases.js';
import { namedOnly } from '../../program/lexicon.js';
import { isBytes, lengthOf } from '../../program/sequence.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { visibleChangers } from '../effects.js';
import { asGiven, compareRuns, succeedingTwice } from '../paired-runs.js';
import { ifSuccessKnown, implied, type Relation, stated } from '../relation.js';
import { need } from '../relation-test.js';

/** Doing it twice is the same as doing it once. */
export const idempotent: Relation = {
  name: 'idempotent',
  weight: 0.5,
  isUnmistakable: true,
  paired: {
    candidates: (traits, effects) => visibleChangers(traits, effects).map((each) => ({ members: [each] })),
    hint: (traits, each) =>
      // To remove a piece of text may bring another such piece together.
      traits.dataflow(each).inputs.every(({ kind }) => kind === 'number') &&
      traits.does(each, 'some', 'resets') &&
      traits.does(each, 'removes', 'resets')
        ? `${each.name} is named as leaving nothing of what it removes`
        : undefined,
  },
  suggest: (traits) =>
    traits.calls.filter((each) => {
      // To trim a count, or a prefix, is to take more away each time.
      const takesMore =
        traits.does(each, 'part') || traits.dataflow(each).inputs.some(({ name }) => namedOnly('amount', name));
      return (
        (traits.does(each, 'settles') && !takesMore && !traits.does(each, 'finds', 'predicate', 'bound')) ||
        saying([each], 'idempotent', 'own')
      );
    }),
  instantiate(traits, callable) {
    const { inputs, outputs } = traits.dataflow(callable);
    // Only of numbers can it be required that the bounds are in order.
    if (traits.does(callable, 'clamps') && inputs.some(({ kind }) => kind !== 'number')) return undefined;
    const isInPlace = traits.typeOf(callable) !== undefined && !traits.isQuery(callable);
    if (!isInPlace && !(traits.typeOf(callable) === undefined && areAlike(inputs[0], outputs[0]))) return undefined;
    const support = stated(saying([callable], 'idempotent')) ?? implied(callable);
    return {
      statement: `a second ${callable.name} changes nothing`,
      support: isInPlace ? ifSuccessKnown(support, callable) : support,
      derive(test) {
        const { anchor } = test;
        if (isInPlace)
          return compareRuns(test, { expected: asGiven(test), actual: succeedingTwice(test), isNear: true });
        const [given, ...options] = test.inputs(anchor);
        need(given?.slot.kind !== 'bytes' || isBytes(given.arg));
        test.keep(...test.before, anchor);
        const once = test.output(anchor);
        test.assume(test.succeeded(anchor), ...(once.slot.kind === 'bytes' ? [test.isWhole(anchor, once)] : []));
        const lengthArg =
          given?.slot.length === undefined ? undefined : (once.lengthArg ?? test.lengthOfText(once.arg));
        const second = test.call(
          callable,
          undefined,
          [{ arg: once.arg, lengthArg }, ...options],
          4 * (lengthOf(given?.arg) ?? 0) + 64,
        );
        checkSame(test, 'value', test.output(second), once, test.succeeded(second));
      },
    };
  },
};
