import type { Callable } from '../../program/api-spec.js';
import { named, namedOnly } from '../../program/lexicon.js';
import { words } from '../../program/words.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { piecesOf } from '../pieces.js';
import { implied, type Relation } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

const stemOf = ({ name }: Callable): string =>
  words(name)
    .filter((word) => !namedOnly('stage', word) && !/^\d/.test(word))
    .join();

function fit(traits: ApiTraits, [whole, start, feed, finish]: readonly Callable[]): boolean {
  if (!whole || !start || !feed || !finish) return false;
  const { inputs, outputs, subject } = traits.dataflow(whole);
  const type = traits.typeOf(feed);
  const isGiven = ({ name }: { name: string }): boolean => inputs.some((slot) => slot.name === name);
  const options = traits.dataflow(start).inputs;
  const isStarted =
    traits.dataflow(start).outputs.some(({ object }) => object === type) &&
    traits.typeOf(start) === undefined &&
    options.every(isGiven) &&
    options.length === inputs.length - 1;
  const [fed, finished] = [traits.dataflow(feed), traits.dataflow(finish)];
  const isFed = fed.inputs.length === 1 && fed.inputs[0]?.length !== undefined && !traits.isQuery(feed);
  const isFinished = traits.typeOf(finish) === type && finished.inputs.length === 0;
  return (
    subject < 0 && isStarted && isFed && isFinished && outputs.length === 1 && areAlike(outputs[0], finished.outputs[0])
  );
}

/** A function of a whole buffer gives what starting, feeding in pieces and finishing give. */
export const oneShot: Relation = {
  name: 'one-shot',
  suggest: (traits) =>
    traits
      .pairs(
        (feed) => traits.does(feed, 'feeds', 'appends'),
        (finish) => /^[\d_]*$/.test(traits.nouns(finish, 'sums')),
      )
      .flatMap(([feed, finish]) =>
        traits.calls
          .filter((whole) => stemOf(whole) === stemOf(feed))
          .flatMap((whole) =>
            traits.calls
              .filter(({ name }) => named('starts', name))
              .map((start) => [whole, start, feed, finish])
              .filter((members) => fit(traits, members)),
          ),
      ),
  instantiate(traits, whole, start, feed, finish) {
    if (!fit(traits, [whole, start, feed, finish])) return undefined;
    return {
      statement: `${whole.name} gives what ${start.name}, ${feed.name} and ${finish.name} give`,
      support: implied(whole, feed, finish),
      derive(test) {
        const { anchor } = test;
        const given = test.inputs(anchor);
        const options = traits
          .dataflow(start)
          .inputs.map(({ name }) => need(given.find(({ slot }) => slot.name === name)));
        const data = need(given.find((each) => !options.includes(each)));
        test.keep(...test.before, anchor);
        const started = test.call(start, undefined, options);
        const state = test.madeObject(started).arg;
        const fed = (test.salt % 2 === 0 ? [data] : piecesOf(test, anchor, data)).map((piece) =>
          test.call(feed, state, [piece]),
        );
        const finished = test.call(finish, state);
        test.assumeSuccess(anchor, started, ...fed, finished);
        checkSame(test, 'value', test.output(anchor), test.output(finished));
      },
    };
  },
};
