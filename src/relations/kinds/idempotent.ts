import { saying } from '../../contracts/docs/phrases.js';
import { isBytes, lengthOf } from '../../program/sequence.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../ports.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, stated } from '../relation.js';
import { asGiven, compareTwins } from '../twins.js';

const SETTLES =
  /^(sort|normali[sz]e|canonicali[sz]e|canonical|simplify|reduce|trim|strip|upper|lower|upcase|downcase|toupper|tolower|dedup|dedupe|uniq|unique|clamp|truncate|clean|minify|abs|compact|squeeze|saniti[sz]e)$/;
const SAYS_SO =
  /\bidempotent|\b(twice|again|second (time|call))\b.{0,20}\b(no (further )?(effect|change|difference)|same as once|nothing|harmless)/i;

/** Doing it twice is the same as doing it once. */
export const idempotent: Relation = {
  name: 'idempotent',
  weight: 0.5,
  isUnmistakable: true,
  suggest: (survey) =>
    survey.calls
      .filter(
        (each) =>
          (survey.does(each, SETTLES) &&
            !survey.does(each, /^(is|bound|prefix|suffix|by|front|back|n|find)$/) &&
            survey.ports(each).inputs.every(({ name }) => !/^(n|count|amount)$/.test(name))) ||
          saying([each], SAYS_SO, 'own'),
      )
      .map((each) => [each]),
  instantiate(survey, [callable]) {
    if (!callable) return undefined;
    const { inputs, outputs } = survey.ports(callable);
    // Only of numbers can it be required that the bounds are in order.
    if (survey.does(callable, /^clamp$/) && inputs.some(({ kind }) => kind !== 'number')) return undefined;
    const isInPlace = survey.typeOf(callable) !== undefined && !survey.onlyAsks(callable);
    if (!isInPlace && !(survey.typeOf(callable) === undefined && areAlike(inputs[0], outputs[0]))) return undefined;
    return {
      statement: `a second ${callable.name} changes nothing`,
      support: ifSuccessKnown(
        stated(saying([callable], SAYS_SO)) ?? implied(callable),
        ...(isInPlace && callable.operation.result.kind === 'int' && callable.operation.result.signed
          ? [callable]
          : []),
      ),
      derive(probe) {
        const { anchor } = probe;
        if (isInPlace) {
          const actual = asGiven(probe, (first) =>
            probe.assume(probe.succeeded(first), probe.succeeded(probe.again(first))),
          );
          return compareTwins(probe, { expected: asGiven(probe), actual, isNear: true });
        }
        const [given, ...options] = probe.inputs(anchor);
        need(given?.port.kind !== 'bytes' || isBytes(given.arg));
        probe.keep(...probe.before, anchor);
        const once = need(probe.outputs(anchor)[0]);
        probe.assume(probe.succeeded(anchor), ...(once.port.kind === 'bytes' ? [probe.isWhole(anchor, once)] : []));
        const lengthArg =
          given?.port.length === undefined ? undefined : (once.lengthArg ?? probe.lengthOfText(once.arg));
        const second = probe.call(
          callable,
          undefined,
          [{ arg: once.arg, lengthArg }, ...options],
          4 * (lengthOf(given?.arg) ?? 0) + 64,
        );
        checkSame(probe, 'value', need(probe.outputs(second)[0]), once, probe.succeeded(second));
      },
    };
  },
};
