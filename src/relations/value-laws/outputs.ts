// Laws of how a function on values treats its outputs: buffers that are just large enough, and calls that fail.
import { saying } from '../../contracts/docs/phrases.js';
import { isText } from '../../program/api.js';
import { lengthPosition } from '../../program/contract.js';
import { allOf, binary, builtin, type Expression, literal, not } from '../../program/expression.js';
import { factsOf } from '../../program/operation.js';
import { named } from '../../program/lexicon.js';
import { type Arg, lengthOf, number } from '../../program/sequence.js';
import { tried } from '../relation.js';
import { need, type SlotValue } from '../relation-test.js';
import { canFail, isAmount, type ValueFunction } from '../terms/functions.js';
import { equal, type Terms } from '../terms/terms.js';
import { type ValueLaw, valueRelation } from '../terms/value-law.js';
import { valueType } from '../terms/value-types.js';

/** A call with little room, beside one with plenty. */
interface TightCall {
  readonly room: number;
  readonly ok: Expression;
  readonly written: SlotValue;
  readonly whole: SlotValue;
  /** Of the whole. */
  readonly length: Expression;
}

/** The length that is needed is known only in the run, so this many rooms in a row are tried. */
const ROOMS = 24;
const LONGEST_INPUT = 300;
const MARK = 77;

const fillsBuffer = ({ outs: [out], callable }: ValueFunction): boolean =>
  out?.kind === 'bytes' && out.position >= 0 && lengthPosition(callable.contract, out.position) >= 0;

function withLittleRoom(
  terms: Terms,
  f: ValueFunction,
  inputs: readonly SlotValue[],
  check: (call: TightCall) => void,
): void {
  const { test } = terms;
  const whole = terms.of(f, ...inputs);
  const guess = Math.max(0, ...inputs.map(({ arg }) => lengthOf(arg) ?? 0));
  need(guess <= LONGEST_INPUT);
  const first = Math.max(1, need([1, 1, 16, guess - 8, Math.floor(guess * 1.5)][test.salt % 5]));
  for (let room = first; room < first + ROOMS; room++) {
    const special: Arg[] = [];
    special[whole.slot.position] = { kind: 'space', size: room };
    const { step, ok } = terms.attempt(f, inputs, special);
    const written = need(test.outputs(step).find(({ slot }) => slot.position === whole.slot.position));
    check({ room, ok, written, whole, length: terms.lengthOf(whole) });
  }
}

/** Room for the result and its terminator is enough, and gives the same as plenty. */
export const exactFit = valueRelation('exact-fit', (functions) =>
  functions.filter(fillsBuffer).flatMap((f) =>
    [0, 1].map(
      (spare): ValueLaw => ({
        members: [f],
        variant: String(spare),
        statement: `${f.name} needs exactly the room that its result${spare > 0 ? ' and a terminator take' : ' takes'}`,
        support: tried(`${f.name} makes do with exactly that room for other inputs`),
        claim(terms, inputs = []) {
          withLittleRoom(terms, f, inputs, ({ room, ok, written, whole, length }) => {
            const isSame = allOf(
              equal(terms.lengthOf(written), length),
              builtin('same_bytes', written.value, whole.value, length),
            );
            const [isEnough, isFilled] = [allOf(ok, isSame), terms.test.isFilled(whole)];
            terms.test.check('fit', isEnough, equal(length, literal(room - spare)), isFilled);
            if (spare > 0) terms.test.check('terminator', not(isEnough), equal(length, literal(room)), isFilled);
          });
        },
      }),
    ),
  ),
);

const whenShort = (
  f: ValueFunction,
  variant: string,
  what: string,
  holds: (call: TightCall) => Expression,
): ValueLaw => ({
  members: [f],
  variant,
  statement: `with too little room, ${f.name} ${what}`,
  support: tried(`${f.name} does so for other inputs and rooms`),
  claim(terms, inputs = []) {
    withLittleRoom(terms, f, inputs, (call) => {
      terms.test.check(variant, holds(call), binary(call.length, '>', literal(call.room)));
    });
  },
});

/** With too little room a function fails, or returns the whole length. It never passes a part off as the whole. */
export const tooLittleRoom = valueRelation(
  'too-little-room',
  (functions) =>
    functions
      .filter(fillsBuffer)
      .flatMap((f) => [
        ...(canFail(f) ? [whenShort(f, 'fails', 'fails', ({ ok }) => not(ok))] : []),
        ...(f.outs[0]?.length === undefined
          ? []
          : [
              whenShort(f, 'length', 'returns the whole length', ({ written, length }) =>
                equal(need(written.length), length),
              ),
            ]),
      ]),
  0.5,
);

/** A text that is cut short is the start of the whole, and has a terminator. */
export const cutShort = valueRelation(
  'cut-short',
  (functions) =>
    functions
      .filter((f) => fillsBuffer(f) && !canFail(f) && f.outs.every(({ type }) => isText(type)))
      .map((f) =>
        whenShort(f, 'start', 'writes the start of its text and a terminator', ({ written, whole, room }) =>
          allOf(
            builtin('terminated', written.value, literal(room)),
            builtin('same_bytes', written.value, whole.value, builtin('strlen', written.value)),
          ),
        ),
      ),
  0.5,
);

/** A call that fails leaves its outputs as they were. */
export const outputsKept = valueRelation(
  'outputs-kept',
  (functions, traits) =>
    functions.flatMap((f): ValueLaw[] => {
      // A variable that the call reads, such as a cursor, is no mere output.
      const isRead = (position: number): boolean =>
        factsOf(f.callable.operation)?.params[position]?.effects?.reads === true;
      const outs = f.outs.filter(
        (slot) =>
          slot.position >= 0 &&
          !named('aside', slot.name) &&
          !isRead(slot.position) &&
          (isAmount(slot) || slot.kind === 'object'),
      );
      if (!f.callable.contract.failure || f.isInPlace || outs.length === 0) return [];
      const quote = saying([f.callable], 'unchanged', 'general') ?? saying([f.callable], 'onlyOnSuccess', 'general');
      const claim: ValueLaw['claim'] = (terms, inputs = []) => {
        const { test } = terms;
        const special: Arg[] = [];
        for (const slot of outs.filter(isAmount)) special[slot.position] = { kind: 'cell', initial: number(MARK) };
        const { step } = terms.attempt(f, inputs, special);
        test.assume(test.failed(step));
        for (const { slot, value, arg } of terms.leftBy(f, step).filter((each) => outs.includes(each.slot))) {
          const fields = valueType(traits, slot.object).views.filter(({ operation }) => operation.kind === 'read');
          // A struct that is to be filled starts as zeros.
          const areZero = fields.map((field) => equal(test.result(test.observe(field, arg)), literal(0)));
          test.check(slot.name, slot.kind === 'object' ? allOf(...areZero) : equal(value, literal(MARK)));
        }
      };
      const support = quote ? tried('the docs say that a failed call changes nothing', quote) : tried();
      return [
        {
          members: [f],
          takesAny: true,
          support,
          statement: `when ${f.name} fails, it leaves its outputs alone`,
          claim,
        },
      ];
    }),
  0.5,
);
