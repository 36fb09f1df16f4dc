import { saying } from '../../contracts/docs/phrases.js';
import { binary } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, NULL, number, refTo, type Step, withArg } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { isRunning, piecesOf, withPiece } from '../pieces.js';
import { areAlike } from '../ports.js';
import { need, type Probe } from '../probe.js';
import { implied, type Relation, stated } from '../relation.js';
import type { Survey } from '../survey.js';

function fit(survey: Survey, sum: Callable, combiner: Callable): boolean {
  const [{ inputs, outputs, subject }, joined] = [survey.ports(sum), survey.ports(combiner)];
  const isSum =
    subject < 0 &&
    outputs[0]?.kind === 'number' &&
    (isRunning(survey, sum) || (inputs.length === 1 && inputs[0]?.length !== undefined));
  return (
    isSum &&
    joined.inputs.length === 3 &&
    [joined.inputs[0], joined.inputs[1], joined.outputs[0]].every((port) => areAlike(port, outputs[0]))
  );
}

const STARTS_AT_ZERO = /\b(0|zero)\b.*\b(start|first|initial|begin)|\b(start|first|initial|begin)\w*\b.*\b(0|zero)\b/i;

/** The value that a running checksum starts from: what it gives for NULL if the docs say so, or else a documented zero. */
function origin(probe: Probe, sum: Callable, position: number): Arg {
  const asked = withArg(withPiece(probe, probe.anchor, { arg: NULL, lengthArg: number(0) }), position, number(0));
  const isAsked = sum.contract.nullable.some((index) => asked.args[index] === NULL) && saying([sum], /NULL.*initial/i);
  return isAsked ? refTo({ step: probe.again(asked).id }) : need(saying([sum], STARTS_AT_ZERO) && number(0));
}

/** Combining the checksums of two pieces gives the checksum of the whole. */
export const combine: Relation = {
  name: 'combine',
  suggest: (survey) =>
    survey.calls
      .filter(({ name }) => words(name).at(-1) === 'combine')
      .flatMap((combiner) =>
        survey.calls
          .filter(
            (sum) =>
              words(sum.name)
                .filter((word) => !/^(update|compute|buf|bytes)$/.test(word))
                .join() === words(combiner.name).slice(0, -1).join() && fit(survey, sum, combiner),
          )
          .map((sum) => [sum, combiner]),
      ),
  instantiate(survey, [sum, combiner]) {
    if (!sum || !combiner || !fit(survey, sum, combiner)) return undefined;
    return {
      statement: `${combiner.name} gives for two pieces what ${sum.name} gives for the whole`,
      support: stated(saying([combiner], /\b(concatenat|followed by|whole|joined)/i)) ?? implied(sum, combiner),
      derive(probe) {
        const [head, tail] = piecesOf(probe, probe.anchor, undefined, 0);
        const start = probe.inputs(probe.anchor).find(({ port }) => port.kind === 'number');
        const first = start && origin(probe, sum, start.port.position);
        const of = (step: Step): Step => probe.again(start && first ? withArg(step, start.port.position, first) : step);
        const [whole, left, right] = [
          of(probe.anchor),
          of(withPiece(probe, probe.anchor, head)),
          of(withPiece(probe, probe.anchor, tail)),
        ];
        const joined = probe.call(combiner, undefined, [
          { arg: refTo({ step: left.id }) },
          { arg: refTo({ step: right.id }) },
          { arg: need(tail.lengthArg) },
        ]);
        probe.check('value', binary(probe.result(joined), '==', probe.result(whole)));
      },
    };
  },
};
