// Cuts a call's bytes in two, for the relations about streaming.
import { LONGEST_LITERAL } from '../../program/c-text.js';
import type { Callable } from '../../program/api-spec.js';
import { contentOf, isBytes, lengthOf, number, type Step, text, withArg } from '../../program/sequence.js';
import type { Key } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { type SlotValue, need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** Whether a function takes a value so far and more bytes, and gives the new value, as a running checksum does. */
export function isRunning(traits: ApiTraits, callable: Callable): boolean {
  const { subject, inputs, outputs } = traits.dataflow(callable);
  return (
    subject < 0 &&
    inputs.length === 2 &&
    inputs.some(({ length }) => length !== undefined) &&
    outputs.length === 1 &&
    outputs[0]?.kind === 'number' &&
    inputs.some((slot) => areAlike(slot, outputs[0]))
  );
}

const dataOf = (test: RelationTest, step: Step): SlotValue =>
  need(test.inputs(step).find(({ slot }) => slot.kind === 'bytes'));

/** Cuts a step's bytes in two, at a place that the salt picks. Each piece has at least `least` bytes. */
export function piecesOf(test: RelationTest, step: Step, data = dataOf(test, step), least = 1): readonly [Key, Key] {
  const { arg, lengthArg } = data;
  const size = lengthArg ? need(test.spec.valueOf(lengthArg)) : need(lengthOf(arg));
  const bytes = need(isBytes(arg) && size >= 2 * least && arg);
  const cut = least + (test.salt % (size - 2 * least + 1));
  if (bytes.kind === 'repeat' && size > LONGEST_LITERAL) {
    const turn = cut % bytes.text.length;
    const tail = {
      kind: 'repeat',
      text: bytes.text.slice(turn) + bytes.text.slice(0, turn),
      size: size - cut,
    } as const;
    return [
      { arg: { ...bytes, size: cut }, lengthArg: number(cut) },
      { arg: tail, lengthArg: number(size - cut) },
    ];
  }
  // The start of noise is a shorter noise, but its end must be a literal, so the cut is near the end.
  const at = size > LONGEST_LITERAL ? size - 1 - (test.salt % 64) : cut;
  const content = contentOf(bytes);
  const head = bytes.kind === 'text' ? text(content.slice(0, at)) : { ...bytes, size: at };
  return [
    { arg: head, lengthArg: number(at) },
    { arg: text(content.slice(at, size)), lengthArg: number(size - at) },
  ];
}

export function withPiece(test: RelationTest, step: Step, { arg, lengthArg }: Key): Step {
  const { position, length } = dataOf(test, step).slot;
  const changed = withArg(step, position, arg);
  return length === undefined ? changed : withArg(changed, length, need(lengthArg));
}
