import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, type Expression, literal, type Operator } from '../../program/expression.js';
import { named } from '../../program/lexicon.js';
import { number, type Step } from '../../program/sequence.js';
import { isFinder, isPosition } from '../keyed.js';
import { type Relation, stated } from '../relation.js';
import type { RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** The output that is ordered: the only number, or the one named for it. */
function keyOutput(traits: ApiTraits, callable: Callable): number {
  const { outputs } = traits.dataflow(callable);
  const isOnlyValue =
    outputs.length === 1 &&
    traits.on(traits.typeOf(callable)).every((each) => !each.params.some(({ name }) => named('priority', name)));
  return outputs.findIndex(({ kind, name }) => kind === 'number' && (isOnlyValue || named('priority', name)));
}

/** A sort leaves neighbours in order, and a priority queue hands them over in order. */
export const order: Relation = {
  name: 'order',
  suggest: (traits) => [
    ...traits.pairs(
      (sorter) => traits.does(sorter, 'sorts'),
      (observer) => isFinder(traits, observer) && isPosition(observer, traits.dataflow(observer).inputs[0]),
    ),
    ...traits.calls.filter((each) => traits.takers(traits.typeOf(each)).includes(each)).map((taker) => [taker, taker]),
  ],
  instantiate(traits, changer, observer) {
    if (traits.dataflow(changer).inputs.length > 0 || changer.contract.roles.some(({ kind }) => kind === 'callback'))
      return undefined;
    const [rising, falling] = [saying([changer], 'rising', 'own'), saying([changer], 'falling', 'own')];
    const support = stated(rising ?? falling);
    const [output, size] = [keyOutput(traits, observer), traits.size(traits.typeOf(changer))];
    if (!support || (rising && falling) || output < 0 || !size) return undefined;
    const operator: Operator = rising ? '<=' : '>=';
    const compare = (test: RelationTest, first: Step, second: Step, least: Expression): void =>
      test.check(
        'order',
        binary(test.output(first, output).value, operator, test.output(second, output).value),
        test.succeeded(first),
        test.succeeded(second),
        least,
      );
    return {
      statement:
        changer === observer
          ? `${changer.name} hands over its values in order`
          : `${changer.name} leaves the elements in order, as ${observer.name} shows them`,
      support,
      derive(test) {
        test.keep(...test.before);
        const count = test.ask(size);
        if (changer !== observer) test.keep(test.anchor);
        let last: Step | undefined;
        for (let index = 0; index < Math.min(8, test.before.length); index++) {
          const next =
            changer === observer
              ? test.call(observer, test.subject)
              : test.observe(observer, test.subject, [{ arg: number(index) }]);
          if (last) compare(test, last, next, binary(count, '>', literal(index)));
          last = next;
        }
      },
    };
  },
};
