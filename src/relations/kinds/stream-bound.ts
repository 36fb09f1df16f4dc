import type { Callable } from '../../program/api-spec.js';
import { binary, literal } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { readerName } from '../../program/operation.js';
import { type Arg, type Step, text, without } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { usesObject } from '../paired-runs.js';
import { caveat, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { bufferSetter, code, endOf, finishing } from '../streams.js';
import type { ApiTraits } from '../traits.js';

const LONGEST = 70_000;

const isBoundOf = (traits: ApiTraits, bound: Callable, encoder: Callable): boolean =>
  words(bound.name).slice(0, -1).join() === words(encoder.name).join() &&
  bound.operation.result.kind === 'int' &&
  traits.dataflow(bound).inputs.length === 1;

/** A stream that was just set up makes no more of its input than its bound says. */
export const streamBound: Relation = {
  name: 'stream-bound',
  suggest: (traits) =>
    traits.pairs(
      (bound) => namedOnly('bound', words(bound.name).at(-1) ?? ''),
      (encoder, bound) => isBoundOf(traits, bound, encoder),
    ),
  instantiate(traits, bound, encoder) {
    const type = traits.typeOf(bound);
    const [output, end] = [bufferSetter(traits, type, 'output'), finishing(encoder) && endOf(encoder)];
    const reader = traits.spec.find(readerName(type ?? '', output?.params[2]?.name ?? ''));
    if (!end || !reader || !bufferSetter(traits, type, 'bytes')) return undefined;
    return {
      statement: `${bound.name} is at least what ${encoder.name} writes`,
      support: unless(implied(bound, encoder), caveat([bound], 'estimate')),
      derive(test) {
        const { spec, subject, anchor } = test;
        const size = need(spec.valueOf(test.inputs(anchor)[0]?.arg));
        need(size >= 0 && size <= LONGEST);
        const isStart = ({ op }: Step): boolean =>
          spec.get(op).contract.roles.some((role) => role.kind === 'object' && role.effect === 'initialises');
        const setUp = without(test.before, (step) => usesObject(step, subject) && !isStart(step));
        const start = need(setUp.findLast((step) => usesObject(step, subject)));
        test.keep(...setUp, anchor);
        const room = 2 * size + 1024;
        const input: Arg = size > 0 ? { kind: 'noise', size, symbols: 256 } : text('');
        const [, coded] = code(test, encoder, subject, input, size, room);
        // A bound of 0 or less is a refusal to give one.
        const isGiven = [test.succeeded(anchor), binary(test.result(anchor), '>', literal(0))];
        test.assume(test.succeeded(start), ...isGiven, binary(test.result(coded), '==', end));
        const written = binary(literal(room), '-', test.result(test.add(reader, [subject])));
        test.check('room', binary(written, '<=', test.result(anchor)));
      },
    };
  },
};
