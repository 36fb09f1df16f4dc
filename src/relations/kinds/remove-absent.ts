import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, literal, not } from '../../program/expression.js';
import { type Arg, refIn, type Step } from '../../program/sequence.js';
import { findersFor, isFound, isPosition, isProperRange, isRemover, isUnique, keyOfStep, sharesKey } from '../keyed.js';
import { usesObject } from '../paired-runs.js';
import { caveat, implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest, type SlotValue } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** After a removal by position, the next element stands there. */
const closesGap = (traits: ApiTraits, remover: Callable): boolean =>
  traits.does(remover, 'removes') &&
  isPosition(remover, traits.dataflow(remover).inputs[0]) &&
  !isUnique(traits, traits.typeOf(remover));

/** Where a key may be there twice, it must be plain from the sequence that it is not. */
function wasAddedOnce(test: RelationTest, key: Arg): boolean {
  const { traits, spec, before, subject } = test;
  const startsEmpty = before.find(({ id }) => id === refIn(subject)?.step)?.args.every(({ kind }) => kind === 'number');
  const changes = before.filter((step) => usesObject(step, subject) && !traits.isQuery(spec.get(step.op)));
  const addsOneLiteral = (step: Step): boolean => {
    const inputs = test.inputs(step);
    const isLiteral = ({ slot, arg }: SlotValue): boolean =>
      arg.kind === 'number' || arg.kind === 'text' || (slot.kind === 'object' && inputs.length > 1);
    return !step.repeat && traits.does(spec.get(step.op), 'stores') && inputs.every(isLiteral);
  };
  const spelled = (arg: Arg): string => JSON.stringify(arg).toLowerCase();
  const uses = changes.flatMap((step) => test.inputs(step)).filter(({ arg }) => spelled(arg) === spelled(key));
  return startsEmpty === true && changes.every(addsOneLiteral) && uses.length <= 1;
}

/** What was just removed is no longer found. */
export const removeAbsent: Relation = {
  name: 'remove-absent',
  suggest: (traits) =>
    traits.calls
      .filter((each) => isRemover(traits, each) && !closesGap(traits, each))
      .flatMap((remover) => findersFor(traits, remover).map((finder) => [remover, finder])),
  instantiate(traits, remover, finder) {
    if (!sharesKey(traits, remover, finder)) return undefined;
    const isOnce = isUnique(traits, traits.typeOf(remover)) && !saying([remover], 'duplicates');
    return {
      statement: `${finder.name} does not find what ${remover.name} has just removed`,
      support: unless(implied(remover, finder), caveat([finder, remover], 'fallback')),
      derive(test) {
        const given = test.inputs(test.anchor);
        need(isOnce || wasAddedOnce(test, need(given[0]).arg));
        need(given.every(({ arg }) => arg.kind !== 'null'));
        test.keep(...test.before, test.anchor);
        const isCount = !remover.contract.success && remover.operation.result.kind === 'int';
        test.assume(
          isCount ? binary(test.result(test.anchor), '>', literal(0)) : test.succeeded(test.anchor),
          isProperRange(given) ?? literal(1),
        );
        const found = test.call(finder, test.subject, keyOfStep(test, test.anchor, finder));
        const isBit =
          !traits.does(remover, 'removes') && !finder.contract.success && finder.operation.result.kind === 'int';
        test.check('absent', not(isFound(test, found) ?? need(isBit && binary(test.result(found), '!=', literal(0)))));
      },
    };
  },
};
