import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary } from '../../program/expression.js';
import { named, namedOnly } from '../../program/lexicon.js';
import { type Arg, NULL, number, refTo, type Step, withArg } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { areAlike } from '../dataflow.js';
import { isRunning, piecesOf, withPiece } from '../streams/pieces.js';
import { implied, type Relation, stated, tried } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

const stemOf = ({ name }: Callable): string =>
  words(name)
    .filter((word) => !namedOnly('summing', word))
    .join();

function fit(traits: ApiTraits, sum: Callable, combiner: Callable): boolean {
  const [{ inputs, outputs, subject }, joined] = [traits.dataflow(sum), traits.dataflow(combiner)];
  const isSum =
    subject < 0 &&
    outputs[0]?.kind === 'number' &&
    (isRunning(traits, sum) || (inputs.length === 1 && inputs[0]?.length !== undefined));
  return (
    isSum &&
    joined.inputs.length === 3 &&
    [joined.inputs[0], joined.inputs[1], joined.outputs[0]].every((slot) => areAlike(slot, outputs[0]))
  );
}

/** The value that a running checksum starts from: what it gives for NULL if it takes that, or else zero. */
function origin(test: RelationTest, sum: Callable, position: number): Arg {
  const asked = withArg(withPiece(test, test.anchor, { arg: NULL, lengthArg: number(0) }), position, number(0));
  const isAsked = sum.contract.nullable.some((index) => asked.args[index] === NULL);
  return isAsked ? refTo({ step: test.again(asked).id }) : number(0);
}

/** Combining the checksums of two pieces gives the checksum of the whole. */
export const combine: Relation = {
  name: 'combine',
  suggest: (traits) =>
    traits.calls
      .filter(({ name }) => named('combines', name))
      .flatMap((combiner) =>
        traits.calls.filter((sum) => stemOf(sum) === stemOf(combiner)).map((sum) => [sum, combiner]),
      ),
  candidates(traits) {
    const combiners = traits.calls.filter(
      (each) => traits.typeOf(each) === undefined && traits.dataflow(each).inputs.length === 3,
    );
    const sums = traits.calls.filter((each) => traits.dataflow(each).inputs.some(({ length }) => length !== undefined));
    return sums.flatMap((sum) =>
      combiners.filter((each) => fit(traits, sum, each)).map((each) => ({ members: [sum, each] })),
    );
  },
  instantiate(traits, sum, combiner) {
    if (!fit(traits, sum, combiner)) return undefined;
    return {
      statement: `${combiner.name} gives for two pieces what ${sum.name} gives for the whole`,
      support:
        stated(saying([combiner], 'concatenation')) ??
        (named('combines', combiner.name)
          ? implied(sum, combiner)
          : tried('a function does not join two checksums by chance')),
      derive(test) {
        const [head, tail] = piecesOf(test, test.anchor, undefined, 0);
        const start = test.inputs(test.anchor).find(({ slot }) => slot.kind === 'number');
        const first = start && origin(test, sum, start.slot.position);
        const of = (step: Step): Step => test.again(start && first ? withArg(step, start.slot.position, first) : step);
        const whole = of(test.anchor);
        const sums = [head, tail].map((piece) => ({
          arg: refTo({ step: of(withPiece(test, test.anchor, piece)).id }),
        }));
        const joined = test.call(combiner, undefined, [...sums, { arg: need(tail.lengthArg) }]);
        test.check('value', binary(test.result(joined), '==', test.result(whole)));
      },
    };
  },
};
