import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary } from '../../program/expression.js';
import { type Arg, NULL, number, refTo, type Step, withArg } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { areAlike } from '../dataflow.js';
import { isRunning, piecesOf, withPiece } from '../pieces.js';
import { implied, type Relation, stated } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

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

const STARTS_AT_ZERO = /\b(0|zero)\b.*\b(start|first|initial|begin)|\b(start|first|initial|begin)\w*\b.*\b(0|zero)\b/i;

/** The value that a running checksum starts from: what it gives for NULL if the docs say so, or else a documented zero. */
function origin(test: RelationTest, sum: Callable, position: number): Arg {
  const asked = withArg(withPiece(test, test.anchor, { arg: NULL, lengthArg: number(0) }), position, number(0));
  const isAsked = sum.contract.nullable.some((index) => asked.args[index] === NULL) && saying([sum], /NULL.*initial/i);
  return isAsked ? refTo({ step: test.again(asked).id }) : need(saying([sum], STARTS_AT_ZERO) && number(0));
}

/** Combining the checksums of two pieces gives the checksum of the whole. */
export const combine: Relation = {
  name: 'combine',
  suggest: (traits) =>
    traits.calls
      .filter(({ name }) => words(name).at(-1) === 'combine')
      .flatMap((combiner) =>
        traits.calls
          .filter(
            (sum) =>
              words(sum.name)
                .filter((word) => !/^(update|compute|buf|bytes)$/.test(word))
                .join() === words(combiner.name).slice(0, -1).join() && fit(traits, sum, combiner),
          )
          .map((sum) => [sum, combiner]),
      ),
  instantiate(traits, sum, combiner) {
    if (!fit(traits, sum, combiner)) return undefined;
    return {
      statement: `${combiner.name} gives for two pieces what ${sum.name} gives for the whole`,
      support: stated(saying([combiner], /\b(concatenat|followed by|whole|joined)/i)) ?? implied(sum, combiner),
      derive(test) {
        const [head, tail] = piecesOf(test, test.anchor, undefined, 0);
        const start = test.inputs(test.anchor).find(({ slot }) => slot.kind === 'number');
        const first = start && origin(test, sum, start.slot.position);
        const of = (step: Step): Step => test.again(start && first ? withArg(step, start.slot.position, first) : step);
        const [whole, left, right] = [
          of(test.anchor),
          of(withPiece(test, test.anchor, head)),
          of(withPiece(test, test.anchor, tail)),
        ];
        const joined = test.call(combiner, undefined, [
          { arg: refTo({ step: left.id }) },
          { arg: refTo({ step: right.id }) },
          { arg: need(tail.lengthArg) },
        ]);
        test.check('value', binary(test.result(joined), '==', test.result(whole)));
      },
    };
  },
};
