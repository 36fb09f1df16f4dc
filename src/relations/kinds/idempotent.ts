import { saying } from '../../contracts/docs/phrases.js';
import { isBytes, lengthOf } from '../../program/sequence.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { asGiven, compareRuns, succeedingTwice } from '../paired-runs.js';
import { ifSuccessKnown, implied, type Relation, stated } from '../relation.js';
import { need } from '../relation-test.js';

const SETTLES =
  /^(sort|normali[sz]e|canonicali[sz]e|canonical|simplify|reduce|trim|strip|upper|lower|upcase|downcase|toupper|tolower|dedup|dedupe|uniq|unique|clamp|truncate|clean|minify|abs|compact|squeeze|saniti[sz]e)$/;
const SAYS_SO =
  /\bidempotent|\b(twice|again|second (time|call))\b.{0,20}\b(no (further )?(effect|change|difference)|same as once|nothing|harmless)/i;

/** Doing it twice is the same as doing it once. */
export const idempotent: Relation = {
  name: 'idempotent',
  weight: 0.5,
  isUnmistakable: true,
  suggest: (traits) =>
    traits.calls.filter(
      (each) =>
        (traits.does(each, SETTLES) &&
          !traits.does(each, /^(is|bound|prefix|suffix|by|front|back|n|find)$/) &&
          traits.dataflow(each).inputs.every(({ name }) => !/^(n|count|amount)$/.test(name))) ||
        saying([each], SAYS_SO, 'own'),
    ),
  instantiate(traits, callable) {
    const { inputs, outputs } = traits.dataflow(callable);
    // Only of numbers can it be required that the bounds are in order.
    if (traits.does(callable, /^clamp$/) && inputs.some(({ kind }) => kind !== 'number')) return undefined;
    const isInPlace = traits.typeOf(callable) !== undefined && !traits.isQuery(callable);
    if (!isInPlace && !(traits.typeOf(callable) === undefined && areAlike(inputs[0], outputs[0]))) return undefined;
    return {
      statement: `a second ${callable.name} changes nothing`,
      support: ifSuccessKnown(
        stated(saying([callable], SAYS_SO)) ?? implied(callable),
        ...(isInPlace && callable.operation.result.kind === 'int' && callable.operation.result.signed
          ? [callable]
          : []),
      ),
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
