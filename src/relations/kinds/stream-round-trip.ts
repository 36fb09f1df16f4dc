import { binary, builtin, literal, valueAt } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { constructorName } from '../../program/operation.js';
import { isBytes, lengthOf, refAt, refTo, type Step } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { OPPOSITES } from '../codec.js';
import { need } from '../probe.js';
import { implied, type Relation } from '../relation.js';
import { code, endOf, finishing, port } from '../streams.js';
import type { Survey } from '../survey.js';
import { usesObject } from '../twins.js';

/** Of the functions that set up a stream for this coder, the one that asks for least. */
const starterOf = (survey: Survey, coder: Callable): Callable | undefined =>
  survey.calls.find(
    (each) =>
      each.name.startsWith(coder.name) &&
      each.params.length === 1 &&
      each.contract.roles.some((role) => role.kind === 'object' && role.effect === 'initialises'),
  );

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
          (probe.spec.get(step.op).operation.kind === 'call' && step.op !== encoder.name);
        need(
          probe.before.every(
            (step) => isSetUp(step) || step.op === encoder.name || probe.spec.get(step.op).operation.kind === 'write',
          ),
        );
        probe.keep(...probe.before.filter(isSetUp));
        const room = 2 * size + 1024;
        const [packed, first] = code(probe, encoder, probe.subject, data, size, room);
        const source = need(probe.steps.findLast(({ op }) => op === reader.name));
        const stream = refTo({ step: probe.add(need(probe.spec.find(constructorName(type ?? ''))), []).id });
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
