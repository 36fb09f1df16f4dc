import { DUPLICATES, saying } from '../../contracts/docs/phrases.js';
import { binary, literal, not } from '../../program/expression.js';
import { findersFor, isFound, isPosition, isProperRange, isRemover, isUnique, keyOfStep, sharesKey } from '../keyed.js';
import { need } from '../probe.js';
import { implied, type Relation, unless } from '../relation.js';
import { ADD, REMOVE } from '../survey.js';
import { usesObject } from '../twins.js';

export const removeAbsent: Relation = {
  name: 'remove-absent',
  suggest: (survey) =>
    survey.calls
      .filter(
        (each) =>
          isRemover(survey, each) &&
          !(
            survey.does(each, REMOVE) &&
            isPosition(each, survey.ports(each).inputs[0]) &&
            !isUnique(survey, survey.typeOf(each))
          ),
      )
      .flatMap((remover) => findersFor(survey, remover).map((finder) => [remover, finder])),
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
        const changes = probe.before.filter(
          (step) => usesObject(step, probe.subject) && !survey.onlyAsks(probe.model.get(step.op)),
        );
        const maker = probe.before.find(({ id }) => probe.subject.kind === 'ref' && id === probe.subject.ref.step);
        // Where a key may be there twice, it must be plain that it is not.
        const keys = changes
          .filter((step) => survey.does(probe.model.get(step.op), ADD))
          .flatMap((step) => probe.inputs(step));
        const spelled = (value: unknown): string => JSON.stringify(value).toLowerCase();
        const isPlain =
          !changes.some(({ repeat }) => repeat) &&
          maker?.args.every(({ kind }) => kind === 'number') &&
          keys.every(({ arg }) => arg.kind === 'number' || arg.kind === 'text' || arg.kind === 'ref') &&
          changes.length ===
            new Set(
              changes.filter(
                (step) =>
                  survey.does(probe.model.get(step.op), ADD) &&
                  probe
                    .inputs(step)
                    .every(
                      ({ port, arg }) =>
                        arg.kind !== 'ref' || (port.kind === 'object' && probe.inputs(step).length > 1),
                    ),
              ),
            ).size;
        need(
          isOnce || (isPlain === true && keys.filter(({ arg }) => spelled(arg) === spelled(given[0]?.arg)).length <= 1),
        );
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
