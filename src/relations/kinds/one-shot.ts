import * as names from '../../contracts/names.js';
import type { Callable } from '../../program/api-spec.js';
import { words } from '../../program/words.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { piecesOf } from '../pieces.js';
import { implied, type Relation } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

const STAGE =
  /^(init|new|create|start|begin|update|feed|add|write|final|finish|finalize|digest|value|result|end|get|ctx|state|stream|oneshot|one|shot|once|buf|buffer|bytes|data|compute|\d+)$/;

const stemOf = ({ name }: Callable): string =>
  words(name)
    .filter((word) => !STAGE.test(word))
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
  const isFed =
    traits.dataflow(feed).inputs.length === 1 &&
    traits.dataflow(feed).inputs[0]?.length !== undefined &&
    !traits.isQuery(feed);
  return (
    subject < 0 &&
    isStarted &&
    isFed &&
    traits.typeOf(finish) === type &&
    traits.dataflow(finish).inputs.length === 0 &&
    outputs.length === 1 &&
    areAlike(outputs[0], traits.dataflow(finish).outputs[0])
  );
}

/** A function of a whole buffer gives what starting, feeding in pieces and finishing give. */
export const oneShot: Relation = {
  name: 'one-shot',
  suggest: (traits) =>
    traits
      .pairs(
        (feed) => traits.does(feed, /^(update|feed|add|write|absorb)$/),
        (finish) =>
          traits
            .words(finish)
            .every((word) => /^(final|finish|finalize|digest|value|result|sum|hash|get|\d+)$/.test(word)),
      )
      .flatMap(([feed, finish]) =>
        traits.calls
          .filter((whole) => stemOf(whole) === stemOf(feed))
          .flatMap((whole) =>
            traits.calls
              .filter(({ name }) => names.initialises(name) || /start|begin/i.test(name))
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
