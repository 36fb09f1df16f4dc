import { undoes } from '../../contracts/names.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, builtin, literal, valueAt } from '../../program/expression.js';
import { constructorName } from '../../program/operation.js';
import { isBytes, lengthOf, refAt, refTo, type Step } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { usesObject } from '../paired-runs.js';
import { implied, type Relation } from '../relation.js';
import { need } from '../relation-test.js';
import { bufferSetter, code, endOf, finishing } from '../streams.js';
import type { ApiTraits } from '../traits.js';

/** Of the functions that set up a stream for this coder, the one that asks for least. */
const starterOf = (traits: ApiTraits, coder: Callable): Callable | undefined =>
  traits.calls.find(
    (each) =>
      each.name.startsWith(coder.name) &&
      each.params.length === 1 &&
      each.contract.roles.some((role) => role.kind === 'object' && role.effect === 'initialises'),
  );

/** What one stream encodes, under whatever options it was given, another decodes. */
export const streamRoundTrip: Relation = {
  name: 'stream-round-trip',
  suggest: (traits) =>
    traits.pairs(
      (encoder) => bufferSetter(traits, traits.typeOf(encoder), 'output'),
      (decoder, encoder) => {
        const [ours, theirs] = [words(encoder.name), words(decoder.name)];
        return (
          undoes(theirs.at(-1) ?? '', ours.at(-1) ?? '') && ours.slice(0, -1).join() === theirs.slice(0, -1).join()
        );
      },
    ),
  instantiate(traits, encoder, decoder) {
    const type = traits.typeOf(encoder);
    const starter = starterOf(traits, decoder);
    const [encoded, decoded] = [encoder, decoder].map((coder) => finishing(coder) && endOf(coder));
    const reader = bufferSetter(traits, type, 'bytes');
    if (!starter || !encoded || !decoded || !reader || !bufferSetter(traits, type, 'output')) return undefined;
    return {
      statement: `${decoder.name} gives back what ${encoder.name} was given`,
      support: implied(encoder, decoder),
      derive(test) {
        const data = need(test.before.findLast(({ op }) => op === reader.name)?.args[1]);
        const size = need(isBytes(data) && lengthOf(data));
        const isSetUp = (step: Step): boolean =>
          !usesObject(step, test.subject) ||
          (test.spec.get(step.op).operation.kind === 'call' && step.op !== encoder.name);
        need(
          test.before.every(
            (step) => isSetUp(step) || step.op === encoder.name || test.spec.get(step.op).operation.kind === 'write',
          ),
        );
        test.keep(...test.before.filter(isSetUp));
        const room = 2 * size + 1024;
        const [packed, first] = code(test, encoder, test.subject, data, size, room);
        const source = need(test.steps.findLast(({ op }) => op === reader.name));
        const stream = refTo({ step: test.add(need(test.spec.find(constructorName(type ?? ''))), []).id });
        const started = test.add(starter, [stream]);
        const [unpacked, second] = code(test, decoder, stream, refTo(refAt(packed.id, 1)), room, size + 64);
        // The decoder may need options of its own, so it is not held to accepting the stream.
        test.assume(
          binary(test.result(first), '==', encoded),
          test.succeeded(started),
          binary(test.result(second), '==', decoded),
        );
        test.check(
          'value',
          builtin('same_bytes', valueAt(refAt(unpacked.id, 1)), valueAt(refAt(source.id, 1)), literal(size)),
        );
      },
    };
  },
};
