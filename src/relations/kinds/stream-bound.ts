import { saying } from '../../contracts/docs/phrases.js';
import { binary, literal } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { readerName } from '../../program/operation.js';
import { type Step, text, without } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { need } from '../probe.js';
import { implied, type Relation, unless } from '../relation.js';
import { code, endOf, finishing, port } from '../streams.js';
import type { Survey } from '../survey.js';
import { usesObject } from '../twins.js';

const LONGEST = 70_000;

const isBoundOf = (survey: Survey, bound: Callable, encoder: Callable): boolean =>
  words(bound.name).join() === [...words(encoder.name), 'bound'].join() &&
  bound.operation.result.kind === 'int' &&
  survey.ports(bound).inputs.length === 1;

/** A stream that was just set up makes no more of its input than its bound says. */
export const streamBound: Relation = {
  name: 'stream-bound',
  suggest: (survey) =>
    survey.pairs(
      (bound) => survey.does(bound, /^bound$/),
      (encoder, bound) => isBoundOf(survey, bound, encoder),
    ),
  instantiate(survey, [bound, encoder]) {
    const type = bound && survey.typeOf(bound);
    const [output, end] = [port(survey, type, 'output'), encoder && finishing(encoder) && endOf(encoder)];
    const reader = survey.spec.find(readerName(type ?? '', output?.params[2]?.name ?? ''));
    if (!bound || !encoder || !end || !reader || !port(survey, type, 'bytes')) return undefined;
    return {
      statement: `${bound.name} is at least what ${encoder.name} writes`,
      support: unless(implied(bound, encoder), saying([bound], /\b(estimat|approximat|typical|hint|guess)/i)),
      derive(probe) {
        const { spec, subject, anchor } = probe;
        const size = need(spec.valueOf(probe.inputs(anchor)[0]?.arg));
        need(size >= 0 && size <= LONGEST);
        const isStart = ({ op }: Step): boolean =>
          spec.get(op).contract.roles.some((role) => role.kind === 'object' && role.effect === 'initialises');
        const setUp = without(probe.before, (step) => usesObject(step, subject) && !isStart(step));
        const start = need(setUp.findLast((step) => usesObject(step, subject)));
        probe.keep(...setUp, anchor);
        const room = 2 * size + 1024;
        const [, coded] = code(
          probe,
          encoder,
          subject,
          size > 0 ? { kind: 'noise', size, symbols: 256 } : text(''),
          size,
          room,
        );
        // A bound of 0 or less is a refusal to give one.
        const isGiven = [probe.succeeded(anchor), binary(probe.result(anchor), '>', literal(0))];
        probe.assume(probe.succeeded(start), ...isGiven, binary(probe.result(coded), '==', end));
        const written = binary(literal(room), '-', probe.result(probe.add(reader, [subject])));
        probe.check('room', binary(written, '<=', probe.result(anchor)));
      },
    };
  },
};
