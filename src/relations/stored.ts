// What the relations about a stored value share: it is handed to an object, and a getter gives it back.
import { quotesOf } from '../contracts/docs/phrases.js';
import type { Callable } from '../program/api-spec.js';
import { binary, type Expression, literal } from '../program/expression.js';
import { mentions } from '../program/lexicon.js';
import type { Step } from '../program/sequence.js';
import { words } from '../program/words.js';
import { rangeFor, type Storage } from './caveats.js';
import { checkSame, lengthOfValue } from './compare.js';
import { areAlike } from './dataflow.js';
import { need, type RelationTest, type SlotValue } from './relation-test.js';
import type { ApiTraits } from './traits.js';

/**
 * Pairs the index of a setter's input with that of the getter's output which gives it back. The keys are the first
 * inputs of both.
 */
export function storedSlots(
  traits: ApiTraits,
  setter: Callable,
  getter: Callable,
): (readonly [number, number])[] | undefined {
  const [{ inputs }, wanted] = [traits.dataflow(setter), traits.dataflow(getter)];
  const keys = wanted.inputs.length;
  if (
    traits.typeOf(setter) !== traits.typeOf(getter) ||
    !wanted.inputs.every((slot, index) => areAlike(slot, inputs[index]))
  )
    return undefined;
  const matches = wanted.outputs.flatMap((slot, output) => {
    const alike = inputs.findIndex(
      ({ name }) => name === slot.name || words(name).join('_') === traits.nouns(getter, 'gets'),
    );
    const input = alike >= keys ? alike : inputs.length - keys === wanted.outputs.length ? keys + output : -1;
    return areAlike(inputs[input], slot) && slot.kind !== 'object' ? [[input, output] as const] : [];
  });
  return matches.length > 0 ? matches : undefined;
}

export function gettersOf(traits: ApiTraits, setter: Callable): Callable[] {
  const nouns = traits.nouns(setter, 'sets').replaceAll('_', '');
  if (!traits.does(setter, 'sets') || nouns === '' || traits.isQuery(setter)) return [];
  const isNamed = (getter: Callable): boolean => traits.nouns(getter, 'accessor').replaceAll('_', '') === nouns;
  return traits.on(traits.typeOf(setter)).filter((getter) => isNamed(getter) && storedSlots(traits, setter, getter));
}

/** Checks that a getter's step gave the values, each at its place among the outputs. */
export function checkStored(
  test: RelationTest,
  { range, isNothingSpecial }: Storage,
  step: Step,
  values: readonly (readonly [SlotValue, number])[],
): void {
  const { outputs } = test.traits.dataflow(test.spec.get(step.op));
  for (const [given, output] of values) {
    const got = need(test.outputs(step).find(({ slot }) => slot === outputs[output]));
    const isNumber = given.slot.kind === 'number';
    need(given.arg.kind !== 'null' && (given.slot.kind !== 'bytes' || given.arg.kind !== 'ref'));
    const measure = given.slot.kind === 'bytes' ? lengthOfValue(given) : given.value;
    const role = test.spec.get(test.anchor.op).contract.roles[given.slot.position];
    const premises = [
      ...(role?.kind === 'number' && role.style === 'truth'
        ? [binary(binary(given.value, '|', literal(1)), '==', literal(1))]
        : []),
      ...(got.slot.kind === 'bytes' && got.slot.position < 0 ? [] : [test.succeeded(step)]),
      ...(range ? [binary(measure, '>=', range[0]), binary(measure, '<=', range[1])] : []),
      ...(isNothingSpecial ? [isNumber ? binary(given.value, '>', literal(0)) : test.isFilled(given)] : []),
      ...(got.slot.kind === 'bytes' ? [test.isWhole(step, got)] : []),
    ];
    checkSame(test, 'value', got, given, ...premises);
  }
}

/** That a number lies in the range, or fits in the bits, that a function's name or docs give. */
export function fitsField({ traits }: RelationTest, writer: Callable, { slot, value }: SlotValue): Expression[] {
  const range = traits.memoized(`field ${writer.name} ${slot.position}`, () => fieldRange(traits, writer, slot));
  return range ? [binary(value, '>=', range[0]), binary(value, '<=', range[1])] : [];
}

function fieldRange(
  traits: ApiTraits,
  writer: Callable,
  { type, name }: SlotValue['slot'],
): readonly [Expression, Expression] | undefined {
  if (type.kind !== 'int') return undefined;
  const quotes = quotesOf(writer).filter(({ about }) => about !== 'result' && about !== 'retval');
  const widths = [
    ...words(writer.name),
    ...quotes.flatMap(({ text }) => /\b(\d+)[- ]bits?\b(?! (a|per|each|at a|groups?))/.exec(text)?.[1] ?? []),
  ].map(Number);
  const bits = Math.min(...widths.filter((width) => width >= 4));
  const [least, most] = type.signed ? [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] : [0, 2 ** bits - 1];
  const stated = quotes
    .filter(({ text }) => !mentions('textLength', text))
    .map((quote) => rangeFor(traits, writer, name, quote))
    .find(Boolean);
  return stated ?? (bits < Math.min(53, 8 * type.bytes) ? [literal(least), literal(most)] : undefined);
}
