import { DUPLICATES, saying } from '../../contracts/docs/phrases.js';
import { binary, literal, not } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, refIn, type Step } from '../../program/sequence.js';
import { findersFor, isFound, isPosition, isProperRange, isRemover, isUnique, keyOfStep, sharesKey } from '../keyed.js';
import { type Datum, need, type Probe } from '../probe.js';
import { implied, type Relation, unless } from '../relation.js';
import { ADD, REMOVE, type Survey } from '../survey.js';
import { usesObject } from '../twins.js';

/** After a removal by position, the next element stands there. */
const closesGap = (survey: Survey, remover: Callable): boolean =>
  survey.does(remover, REMOVE) &&
  isPosition(remover, survey.ports(remover).inputs[0]) &&
  !isUnique(survey, survey.typeOf(remover));

/** Where a key may be there twice, it must be plain from the sequence that it is not. */
function wasAddedOnce(probe: Probe, key: Arg): boolean {
  const { survey, spec, before, subject } = probe;
  const startsEmpty = before.find(({ id }) => id === refIn(subject)?.step)?.args.every(({ kind }) => kind === 'number');
  const changes = before.filter((step) => usesObject(step, subject) && !survey.onlyAsks(spec.get(step.op)));
  const addsOneLiteral = (step: Step): boolean => {
    const inputs = probe.inputs(step);
    const isLiteral = ({ port, arg }: Datum): boolean =>
      arg.kind === 'number' || arg.kind === 'text' || (port.kind === 'object' && inputs.length > 1);
    return !step.repeat && survey.does(spec.get(step.op), ADD) && inputs.every(isLiteral);
  };
  const spelled = (arg: Arg): string => JSON.stringify(arg).toLowerCase();
  const uses = changes.flatMap((step) => probe.inputs(step)).filter(({ arg }) => spelled(arg) === spelled(key));
  return startsEmpty === true && changes.every(addsOneLiteral) && uses.length <= 1;
}

/** A remover that minds the case of a key may rightly leave what a finder that ignores it then finds. */
const matchAlike = (survey: Survey, remover: Callable, finder: Callable): boolean =>
  survey.does(remover, /case|sensitive/) === survey.does(finder, /case|sensitive/);

export const removeAbsent: Relation = {
  name: 'remove-absent',
  suggest: (survey) =>
    survey.calls
      .filter((each) => isRemover(survey, each) && !closesGap(survey, each))
      .flatMap((remover) =>
        findersFor(survey, remover)
          .filter((finder) => matchAlike(survey, remover, finder))
          .map((finder) => [remover, finder]),
      ),
  instantiate(survey, [remover, finder]) {
    if (!remover || !finder || !sharesKey(survey, remover, finder)) return undefined;
    const isOnce = isUnique(survey, survey.typeOf(remover)) && !saying([remover], DUPLICATES);
    return {
      statement: `${finder.name} does not find what ${remover.name} has just removed`,
      support: unless(
        implied(remover, finder),
        saying([finder], /\b(defaults?|falls? back|parent|inherit|false positive)\b/i) ??
          saying([remover], /\b(default|decrement|reference count|one (copy|occurrence))/i),
      ),
      derive(probe) {
        const given = probe.inputs(probe.anchor);
        need(isOnce || wasAddedOnce(probe, need(given[0]).arg));
        need(given.every(({ arg }) => arg.kind !== 'null'));
        probe.keep(...probe.before, probe.anchor);
        const isCount = !remover.contract.success && remover.operation.result.kind === 'int';
        probe.assume(
          isCount ? binary(probe.result(probe.anchor), '>', literal(0)) : probe.succeeded(probe.anchor),
          isProperRange(given) ?? literal(1),
        );
        const found = probe.call(finder, probe.subject, keyOfStep(probe, probe.anchor, finder));
        const isBit =
          !survey.does(remover, REMOVE) && !finder.contract.success && finder.operation.result.kind === 'int';
        probe.check(
          'absent',
          not(isFound(probe, found) ?? need(isBit && binary(probe.result(found), '!=', literal(0)))),
        );
      },
    };
  },
};
