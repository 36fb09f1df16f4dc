import { binary, builtin, type Expression, literal, valueAt } from '../../program/expression.js';
import type { Callable } from '../../program/model.js';
import { constructorName } from '../../program/operation.js';
import { type Arg, isBytes, lengthOf, number, refAt, refTo, type Step } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { OPPOSITES } from '../codec.js';
import { need, type Probe } from '../probe.js';
import { implied, type Relation } from '../relation.js';
import type { Survey } from '../survey.js';
import { usesObject } from '../twins.js';

/** The operation that points a stream's fields at its input or its output. */
function port(survey: Survey, type: string | undefined, kind: 'bytes' | 'output'): Callable | undefined {
  return survey.model.callables.find(
    ({ operation, contract: { roles, unusable } }) =>
      operation.kind === 'write' &&
      operation.record.name === type &&
      !unusable &&
      roles[1]?.kind === kind &&
      roles[2]?.kind === 'length',
  );
}

/** The arguments after the stream that ask a coder to finish. */
function finishing({ contract }: Callable): Arg[] | undefined {
  const args = contract.roles.slice(1).map((role): Arg | undefined => {
    const last = role.kind === 'number' ? role.constants.find(({ name }) => /FINISH$/i.test(name)) : undefined;
    return last && { kind: 'constant', names: [last.name] };
  });
  return args.every((arg) => arg !== undefined) ? args : undefined;
}

const endOf = ({ contract }: Callable): Expression | undefined =>
  contract.resultNames
    .filter(({ name }) => /(END|DONE|FINISHED)$/i.test(name))
    .map((each): Expression => ({ kind: 'number', ...each }))[0];

/** Of the functions that set up a stream for this coder, the one that asks for least. */
const starterOf = (survey: Survey, coder: Callable): Callable | undefined =>
  survey.calls.find(
    (each) =>
      each.name.startsWith(coder.name) &&
      each.params.length === 1 &&
      each.contract.roles.some((role) => role.kind === 'object' && role.effect === 'initialises'),
  );

/** Runs a coder to its end over the input. Gives the step that holds its output, and the step of the call. */
function code(
  probe: Probe,
  coder: Callable,
  stream: Arg,
  input: Arg,
  size: number,
  room: number,
): readonly [Step, Step] {
  const type = probe.survey.typeOf(coder);
  probe.add(need(port(probe.survey, type, 'bytes')), [stream, input, number(size)]);
  const output = probe.add(need(port(probe.survey, type, 'output')), [stream], room);
  return [output, probe.add(coder, [stream, ...need(finishing(coder))])];
}

/** What one stream encodes, under whatever options it was given, another decodes. */
export const streamRoundTrip: Relation = {
  name: 'stream-round-trip',
  suggest: (survey) =>
    survey.pairs(
      (encoder) => port(survey, survey.typeOf(encoder), 'output'),
      (decoder, encoder) =>
        OPPOSITES.slice(0, 3).some(([does, undoes]) => {
          const [ours, theirs] = [words(encoder.name), words(decoder.name)];
          return (
            does.test(ours.at(-1) ?? '') &&
            undoes.test(theirs.at(-1) ?? '') &&
            ours.slice(0, -1).join() === theirs.slice(0, -1).join()
          );
        }),
    ),
  instantiate(survey, [encoder, decoder]) {
    const type = encoder && survey.typeOf(encoder);
    const starter = decoder && starterOf(survey, decoder);
    const [encoded, decoded] =
      encoder && decoder ? [finishing(encoder) && endOf(encoder), finishing(decoder) && endOf(decoder)] : [];
    if (
      !encoder ||
      !decoder ||
      !starter ||
      !encoded ||
      !decoded ||
      !port(survey, type, 'bytes') ||
      !port(survey, type, 'output')
    )
      return undefined;
    return {
      statement: `${decoder.name} gives back what ${encoder.name} was given`,
      support: implied(encoder, decoder),
      derive(probe) {
        const reader = need(port(survey, type, 'bytes'));
        const data = need(probe.before.findLast(({ op }) => op === reader.name)?.args[1]);
        const size = need(isBytes(data) && lengthOf(data));
        const isSetUp = (step: Step): boolean =>
          !usesObject(step, probe.subject) ||
          (probe.model.get(step.op).operation.kind === 'call' && step.op !== encoder.name);
        need(
          probe.before.every(
            (step) => isSetUp(step) || step.op === encoder.name || probe.model.get(step.op).operation.kind === 'write',
          ),
        );
        probe.keep(...probe.before.filter(isSetUp));
        const room = 2 * size + 1024;
        const [packed, first] = code(probe, encoder, probe.subject, data, size, room);
        const source = need(probe.steps.findLast(({ op }) => op === reader.name));
        const stream = refTo({ step: probe.add(need(probe.model.find(constructorName(type ?? ''))), []).id });
        const started = probe.add(starter, [stream]);
        const [unpacked, second] = code(probe, decoder, stream, refTo(refAt(packed.id, 1)), room, size + 64);
        // The decoder may need options of its own, so it is not held to accepting the stream.
        probe.assume(
          binary(probe.result(first), '==', encoded),
          probe.succeeded(started),
          binary(probe.result(second), '==', decoded),
        );
        probe.check(
          'value',
          builtin('same_bytes', valueAt(refAt(unpacked.id, 1)), valueAt(refAt(source.id, 1)), literal(size)),
        );
      },
    };
  },
};
