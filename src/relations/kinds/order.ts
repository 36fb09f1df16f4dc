import { saying } from '../../contracts/docs/phrases.js';
import { binary, literal, type Operator } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { number, type Step } from '../../program/sequence.js';
import { isFinder, isPosition } from '../keyed.js';
import { need, type Probe } from '../probe.js';
import { type Relation, stated } from '../relation.js';
import type { Survey } from '../survey.js';

const RISING = /\b(ascending|increasing|non-?decreasing|smallest|lowest|least(?![- ]recent)|minimum)\b/i;
const FALLING = /\b(descending|decreasing|non-?increasing|largest|greatest|highest|maximum)\b/i;

/** The output that is ordered: the only number, or the one named for it. */
function keyOutput(survey: Survey, callable: Callable): number {
  const { outputs } = survey.ports(callable);
  const isOnlyValue =
    outputs.length === 1 &&
    survey
      .on(survey.typeOf(callable))
      .every((each) => !each.params.some(({ name }) => /prio|key|score|weight|cmp|compar/i.test(name)));
  return outputs.findIndex(({ kind, name }) => kind === 'number' && (isOnlyValue || /prio|key|score/i.test(name)));
}

/** A sort leaves neighbours in order, and a priority queue hands them over in order. */
export const order: Relation = {
  name: 'order',
  suggest: (survey) => [
    ...survey.pairs(
      (sorter) => survey.does(sorter, /^sort$/),
      (observer) => isFinder(survey, observer) && isPosition(observer, survey.ports(observer).inputs[0]),
    ),
    ...survey.calls.filter((each) => survey.takers(survey.typeOf(each)).includes(each)).map((taker) => [taker, taker]),
  ],
  instantiate(survey, [changer, observer]) {
    if (
      !changer ||
      !observer ||
      survey.ports(changer).inputs.length > 0 ||
      changer.contract.roles.some(({ kind }) => kind === 'callback')
    )
      return undefined;
    const [rising, falling] = [saying([changer], RISING, 'own'), saying([changer], FALLING, 'own')];
    const [support, output, size] = [
      stated(rising ?? falling),
      keyOutput(survey, observer),
      survey.size(survey.typeOf(changer)),
    ];
    if (!support || (rising && falling) || output < 0 || !size) return undefined;
    const operator: Operator = rising ? '<=' : '>=';
    const compare = (probe: Probe, first: Step, second: Step, least: Parameters<typeof binary>[0]): void =>
      probe.check(
        'order',
        binary(need(probe.outputs(first)[output]).value, operator, need(probe.outputs(second)[output]).value),
        probe.succeeded(first),
        probe.succeeded(second),
        least,
      );
    return {
      statement:
        changer === observer
          ? `${changer.name} hands over its values in order`
          : `${changer.name} leaves the elements in order, as ${observer.name} shows them`,
      support,
      derive(probe) {
        probe.keep(...probe.before);
        const count = probe.result(probe.call(size, probe.subject));
        if (changer !== observer) probe.keep(probe.anchor);
        let last: Step | undefined;
        for (let index = 0; index < Math.min(8, probe.before.length); index++) {
          const next =
            changer === observer
              ? probe.call(observer, probe.subject)
              : probe.observe(observer, probe.subject, [{ arg: number(index) }]);
          if (last) compare(probe, last, next, binary(count, '>', literal(index)));
          last = next;
        }
      },
    };
  },
};
