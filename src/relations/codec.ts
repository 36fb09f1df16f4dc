// Pairs of functions of which the second undoes the first.

import { quotesOf, saying } from '../contracts/docs/phrases.js';
import { rootOf } from '../contracts/names.js';
import type { Callable } from '../program/api-spec.js';
import { isPathRole, type Quote } from '../program/contract.js';
import { ownName } from '../program/cpp-name.js';
import { binary, builtin, type Expression, NIL } from '../program/expression.js';
import { mentions, named, namedOnly, type ProseConcept } from '../program/lexicon.js';
import { addTo } from '../program/lists.js';
import { type Arg, isBytes, lengthOf, type Step, text } from '../program/sequence.js';
import { identifiersIn, words } from '../program/words.js';
import { areAlike, type ValueSlot } from './dataflow.js';
import { isSetting } from './keyed.js';
import { Replica, splitAtBirth, usesObject } from './paired-runs.js';
import { caveatAbout, doubted, ifSuccessKnown, implied, stated, type Support, unless } from './relation.js';
import { need, type RelationTest, type SlotValue } from './relation-test.js';
import { fitsField } from './stored.js';
import { allInputs } from './terms/functions.js';
import type { ApiTraits } from './traits.js';

export interface Codec {
  readonly encoder: Callable;
  readonly decoder: Callable;
  /**
   * `plain` goes into the encoder and `code` comes out. `read` goes into the decoder and `decoded` comes out. If the
   * code is a file, `code` and `read` are its name.
   */
  readonly plain: ValueSlot;
  readonly code: ValueSlot;
  readonly read: ValueSlot;
  readonly decoded: ValueSlot;
}

const isPath = ({ contract }: Callable, { position }: ValueSlot): boolean => isPathRole(contract.roles[position]);

export function codecOf(traits: ApiTraits, encoder: Callable, decoder: Callable): Codec | undefined {
  const [ins, others] = [allInputs(traits, encoder), allInputs(traits, decoder)];
  const code = traits.dataflow(encoder).outputs[0] ?? ins.find((slot) => isPath(encoder, slot));
  const target =
    traits.typeOf(decoder) === traits.typeOf(encoder) && !traits.isQuery(decoder) && traits.isConst(encoder)
      ? others.slice(0, traits.typeOf(decoder) ? 1 : 0)
      : [];
  const decoded = [...target, ...traits.dataflow(decoder).outputs].find((slot) =>
    ins.some((each) => each !== code && areAlike(each, slot)),
  );
  const isOption = (slot: ValueSlot): boolean =>
    ins.filter((each) => areAlike(each, slot)).length > 1 && named('codingOption', slot.name);
  const plain = ins.find((slot) => slot !== code && areAlike(slot, decoded) && !isOption(slot));
  const read = others.find(
    (slot) => areAlike(slot, code) && !isOption(slot) && code && isPath(decoder, slot) === isPath(encoder, code),
  );
  const isCut =
    code?.length !== undefined &&
    read?.length === undefined &&
    code.type.kind === 'pointer' &&
    code.type.to.spelling !== 'char';
  const isConsumed = plain?.kind === 'object' && !traits.isQuery(encoder) && !traits.does(encoder, 'saves');
  return plain && code && read && decoded && !isCut && !isConsumed
    ? { encoder, decoder, plain, code, read, decoded }
    : undefined;
}

const inverseQuotes = (callable: Callable): Quote[] =>
  quotesOf(callable).filter(({ text }) => mentions('inverse', text));

/** A sentence of the speaker's docs that names the other function, and has one of the concepts if any are given. */
export const linkTo = (speaker: Callable, other: Callable, ...concepts: ProseConcept[]): Quote | undefined =>
  quotesOf(speaker).find(
    ({ text }) =>
      text.includes(ownName(other.name)) &&
      (identifiersIn(text).includes(other.name) || text.includes(`${ownName(other.name)}(`)) &&
      (concepts.length === 0 || concepts.some((each) => mentions(each, text))),
  );

/** The sentence that says that one undoes the other. */
const linkOf = (encoder: Callable, decoder: Callable): Quote | undefined =>
  linkTo(decoder, encoder, 'inverse') ?? linkTo(encoder, decoder, 'inverse');

/** What its name says that it encodes, or decodes. An encoder and a decoder are named as a pair if they share a key. */
function nameKeys(traits: ApiTraits, callable: Callable, side: 'encoder' | 'decoder'): string[] {
  return traits.memoized(`${side} keys ${callable.name}`, () => keysInName(traits, callable, side));
}

function keysInName(traits: ApiTraits, callable: Callable, side: 'encoder' | 'decoder'): string[] {
  const [all, own] = [words(callable.name), traits.words(callable)];
  const [coding, textual] = side === 'encoder' ? (['transforms', 'saves'] as const) : (['decodes', 'loads'] as const);
  const rest = (isVerb: (word: string) => boolean): string =>
    all
      .filter((word) => !isVerb(word) && !namedOnly('form', word))
      .sort()
      .join();
  const isOfObject =
    side === 'encoder' ? traits.typeOf(callable) && traits.does(callable, 'saves') : traits.does(callable, 'parses');
  return [
    ...own
      .filter((word) => namedOnly(coding, word))
      .map((verb) => `${rootOf(verb)} of ${rest((word) => word === verb)}`),
    ...(traits.does(callable, textual) ? [`text of ${rest((word) => namedOnly(textual, word))}`] : []),
    ...(own.length === 1 && isOfObject ? ['text'] : []),
    // As in `a_to_b` and `b_to_a`, or `a_to_b` and `a_from_b`.
    ...(all.includes('to') ? [all.toSorted().join()] : []),
    ...(all.includes(side === 'encoder' ? 'to' : 'from')
      ? [all.map((word) => (word === 'to' ? 'from' : word)).join(' ')]
      : []),
  ];
}

export const areNamedAsPair = (traits: ApiTraits, encoder: Callable, decoder: Callable): boolean =>
  nameKeys(traits, encoder, 'encoder').some((key) => nameKeys(traits, decoder, 'decoder').includes(key));

export function suggestCodecs(traits: ApiTraits): Callable[][] {
  // Decoders are looked up by these keys, so that not all pairs of functions need be tried.
  const keysOf = (callable: Callable, side: 'encoder' | 'decoder'): string[] => [
    ...nameKeys(traits, callable, side),
    ...inverseQuotes(callable).flatMap(({ text }) => identifiersIn(text).filter((name) => traits.spec.find(name))),
    callable.name,
  ];
  const isPair = (encoder: Callable, decoder: Callable): unknown =>
    areNamedAsPair(traits, encoder, decoder) || (linkOf(encoder, decoder) && !areNamedAsPair(traits, decoder, encoder));
  return traits.memoized('codecs', () => {
    const decoders = new Map<string, Callable[]>();
    for (const decoder of traits.calls) for (const key of keysOf(decoder, 'decoder')) addTo(decoders, key, decoder);
    return traits.calls.flatMap((encoder) =>
      [...new Set(keysOf(encoder, 'encoder').flatMap((key) => decoders.get(key) ?? []))]
        .filter((decoder) => decoder !== encoder && codecOf(traits, encoder, decoder) && isPair(encoder, decoder))
        .map((decoder) => [encoder, decoder]),
    );
  });
}

/** A sentence which says that something is lost on the way. */
export function lossIn(
  traits: ApiTraits,
  encoder: Callable,
  decoder: Callable,
  plain: ValueSlot,
  decoded: ValueSlot,
  isLinked: boolean,
): Quote | undefined {
  const properties = traits.observerCalls(plain.object).map((each) => traits.nouns(each, 'accessor'));
  const subjects = [plain.name, decoded.name, ...properties];
  const loss =
    caveatAbout(encoder, subjects, 'loss') ??
    caveatAbout(decoder, subjects, 'loss') ??
    (isLinked ? undefined : caveatAbout(encoder, subjects, 'omission'));
  // An object holds nothing of the layout of the text that it was read from.
  return loss && plain.kind === 'object' && mentions('layout', loss.text) ? undefined : loss;
}

export function supportOf(traits: ApiTraits, { encoder, decoder, plain, code, decoded }: Codec): Support {
  const link = linkOf(encoder, decoder) ?? saying([encoder], 'readingBack', 'own');
  const loss = lossIn(traits, encoder, decoder, plain, decoded, link !== undefined);
  const support = unless(stated(link) ?? implied(encoder, decoder), loss);
  // A conversion between two kinds of number is sure to lose nothing in only one direction.
  const isTwoWay = !link && plain.kind === code.kind && plain.kind !== 'bytes' && words(encoder.name).includes('to');
  const mayLose = isTwoWay || (plain.kind === 'bytes' && code.kind !== 'bytes');
  const givesStatus = (each: Callable): boolean =>
    traits.dataflow(each).outputs.every(({ position, length }) => position >= 0 && length !== -1);
  return ifSuccessKnown(
    mayLose ? doubted(support, 'the docs do not say that the conversion loses nothing') : support,
    ...[encoder, decoder].filter(givesStatus),
  );
}

/** A new object for a decoder to fill. A container gets the original's settings too, since they may shape the code. */
function blankLike(test: RelationTest): Arg {
  const { traits, spec, anchor } = test;
  const [birth, life] = splitAtBirth(test);
  const isContainer = traits
    .on(traits.typeOf(spec.get(anchor.op)))
    .some((each) => traits.does(each, 'stores') && !isSetting(traits, each));
  const run = new Replica(test);
  const isOption = (step: Step): boolean => isSetting(traits, spec.get(step.op)) && test.inputs(step).length === 1;
  run.replayAll([...birth, ...life.filter((step) => isContainer && usesObject(step, test.subject) && isOption(step))]);
  return run.arg(test.subject);
}

/** Runs the sequence up to the encoder, and then the decoder on what that gave, with the same options. */
export function encodeAndDecode(test: RelationTest, codec: Codec): { plain: SlotValue; step: Step } {
  const { encoder, decoder, plain, code, read, decoded } = codec;
  const { anchor, traits } = test;
  test.keep(...test.before, anchor);
  const inputs = test.inputs(anchor);
  const original: SlotValue = inputs.find(({ slot }) => slot.position === plain.position) ?? {
    slot: plain,
    arg: test.subject,
    value: { kind: 'value', ref: need(test.subject.kind === 'ref' && test.subject.ref) },
  };
  need(original.arg.kind !== 'null' && (plain.kind !== 'bytes' || isBytes(original.arg)));
  const made = need([...test.outputs(anchor), ...inputs].find(({ slot }) => slot.position === code.position));
  const premises: Expression[] = [
    test.succeeded(anchor),
    test.isValid(plain.object, original.value),
    test.isValid(code.object, made.value),
  ];
  if (plain.kind === 'number') premises.push(...fitsField(test, encoder, original));
  if (code.kind === 'bytes') premises.push(test.isWhole(anchor, made));
  if (code.position < 0 && code.type.kind === 'pointer') premises.push(binary(made.value, '!=', NIL));
  if (made.length && read.length === undefined && code.kind === 'bytes')
    premises.push(binary(builtin('strlen', made.value), '==', made.length));
  test.assume(...premises);

  const args: (Arg | undefined)[] = decoder.params.map(({ name, type }, index) => {
    const role = decoder.contract.roles[index];
    const same = encoder.params.findIndex(
      (each, at) =>
        each.name === name && each.type.spelling === type.spelling && encoder.contract.roles[at]?.kind === role?.kind,
    );
    const isOwn = (position: number): boolean =>
      position === read.position || traits.dataflow(decoder).outputs.some((slot) => slot.position === position);
    if (isOwn(role?.kind === 'length' ? role.of : index) || role?.kind === 'cell') return undefined;
    if (same >= 0) return anchor.args[same];
    return role?.kind === 'bytes' && role.style === 'mode' ? text('rb') : undefined;
  });
  args[read.position] = made.arg;
  if (decoded.kind === 'object' && decoded.position >= 0 && decoded.position === traits.dataflow(decoder).subject)
    args[decoded.position] = blankLike(test);
  if (read.length !== undefined) args[read.length] = made.lengthArg ?? test.lengthOfText(made.arg);
  return { plain: original, step: test.add(decoder, args, (lengthOf(original.arg) ?? 1000) + 64) };
}
