import type { Callable } from '../../program/api-spec.js';
import { binary, literal } from '../../program/expression.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { endOf } from '../keyed.js';
import { implied, type Relation } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

function fit(traits: ApiTraits, taker: Callable, peeker: Callable): boolean {
  const [taken, seen] = [traits.dataflow(taker), traits.dataflow(peeker)];
  return (
    taken.inputs.length + seen.inputs.length === 0 &&
    taken.outputs.length > 0 &&
    taken.outputs.every((slot, index) => areAlike(slot, seen.outputs[index]))
  );
}

/** Taking gives what peeking has just shown. */
export const peekTake: Relation = {
  name: 'peek-take',
  suggest: (traits) =>
    traits.pairs(
      (taker) => traits.does(taker, 'handsOver') && !traits.isQuery(taker),
      (peeker, taker) => {
        const [ours, theirs] = [traits.nouns(taker, 'handsOver'), traits.nouns(peeker, 'looks')];
        const [taken, seen] = [endOf(traits, taker), endOf(traits, peeker)];
        const isSameEnd = taken && seen ? taken === seen && (ours === theirs || ours === '') : ours === theirs;
        return traits.does(peeker, 'peeks') && traits.isQuery(peeker) && isSameEnd;
      },
    ),
  instantiate(traits, taker, peeker) {
    if (!fit(traits, taker, peeker)) return undefined;
    const size = traits.size(traits.typeOf(taker));
    return {
      statement: `${taker.name} takes what ${peeker.name} has just shown`,
      support: implied(taker, peeker),
      derive(test) {
        test.keep(...test.before);
        if (!peeker.contract.success) test.assume(binary(test.ask(need(size)), '>', literal(0)));
        const seen = test.call(peeker, test.subject);
        test.keep(test.anchor);
        test.assumeSuccess(seen, test.anchor);
        const shown = test.outputs(seen);
        const { outputs } = traits.dataflow(taker);
        for (const taken of test.outputs(test.anchor))
          checkSame(test, 'value', taken, need(shown[outputs.indexOf(taken.slot)]));
      },
    };
  },
};
