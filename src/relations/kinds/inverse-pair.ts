import { saying } from '../../contracts/docs/phrases.js';
import { binary, literal } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { storageOf } from '../caveats.js';
import { checkSame, lengthOfDatum } from '../compare.js';
import { areRelated, endOf, evictionOf } from '../keyed.js';
import { areAlike } from '../ports.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { ADD, type Survey, TAKE } from '../survey.js';

function fit(survey: Survey, adder: Callable, taker: Callable): boolean {
  const [{ inputs }, taken] = [survey.ports(adder), survey.ports(taker)];
  return (
    inputs.length === 1 &&
    taken.inputs.length === 0 &&
    taken.outputs.length === 1 &&
    areAlike(inputs[0], taken.outputs[0]) &&
    !survey.onlyAsks(taker)
  );
}

/** What is put in comes out: always from a stack, and from anything that was empty. */
export const inversePair: Relation = {
  name: 'inverse-pair',
  suggest: (survey) =>
    survey.pairs(
      (adder) => (survey.does(adder, ADD) || survey.does(adder, /^write$/)) && !survey.does(adder, /^set$/),
      (taker, adder) =>
        survey.does(taker, TAKE) &&
        fit(survey, adder, taker) &&
        (areRelated(survey, adder, taker) || survey.does(adder, /^write$/)),
    ),
  instantiate(survey, [adder, taker]) {
    if (!adder || !taker || !fit(survey, adder, taker)) return undefined;
    const size = survey.size(survey.typeOf(adder));
    const isStack =
      endOf(survey, taker) !== undefined &&
      endOf(survey, taker) === endOf(survey, adder) &&
      survey.ports(adder).inputs[0]?.length === undefined;
    if (!isStack && !size) return undefined;
    const support = ifSuccessKnown(implied(adder, taker), adder);
    const isBytes = survey.ports(adder).inputs[0]?.length !== undefined;
    const caveat = isBytes
      ? undefined
      : (storageOf(survey, adder, taker, support).support.doubt?.quote ??
        (adder.contract.failure ? undefined : saying([adder], /\bfull\b/)));
    return {
      statement: `${taker.name} gives back what ${adder.name} has just added${isStack ? '' : ' to an empty container'}`,
      support: unless(support, isStack || !evictionOf(adder) || size ? caveat : evictionOf(adder)),
      derive(probe) {
        const given = need(probe.inputs(probe.anchor)[0]);
        need(given.arg.kind !== 'null' && (given.port.kind !== 'bytes' || given.arg.kind !== 'ref'));
        probe.keep(...probe.before);
        const before = size && probe.result(probe.call(size, probe.subject));
        probe.keep(probe.anchor);
        probe.assume(probe.succeeded(probe.anchor), ...(before && !isStack ? [binary(before, '==', literal(0))] : []));
        if (size && before)
          probe.assume(
            binary(
              probe.result(probe.call(size, probe.subject)),
              '>=',
              binary(before, '+', isBytes ? lengthOfDatum(given) : literal(1)),
            ),
          );
        if (isBytes) probe.assume(probe.isFilled(given));
        const taken = probe.call(taker, probe.subject, [], (probe.spec.valueOf(given.lengthArg) ?? 1000) + 24);
        probe.check('taken', probe.succeeded(taken));
        checkSame(probe, 'value', need(probe.outputs(taken)[0]), given, probe.succeeded(taken));
      },
    };
  },
};
