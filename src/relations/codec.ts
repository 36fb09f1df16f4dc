// Pairs of functions of which the second undoes the first.

import { ADJUSTMENT, FAILURE, LOSS, quotesOf, saying } from '../contracts/docs/phrases.js';
import type { Callable } from '../program/api-spec.js';
import type { Quote } from '../program/contract.js';
import { isPathRole } from '../program/contract.js';
import { binary, builtin, type Expression, literal, NIL } from '../program/expression.js';
import { type Arg, isBytes, lengthOf, type Step } from '../program/sequence.js';
import { identifiersIn, words } from '../program/words.js';
import { areAlike, type ValueSlot } from './dataflow.js';
import { isSetting } from './keyed.js';
import { Replica, splitAtBirth, usesObject } from './paired-runs.js';
import { ifSuccessKnown, implied, type Support, stated, unless } from './relation.js';
import { need, type RelationTest, type SlotValue } from './relation-test.js';
import { fitsField } from './stored.js';
import { ADD, type ApiTraits } from './traits.js';

const WRITES =
  'print|format|fmt|stringify|render|dump|dumps|serialize|serialise|write|save|export|emit|string|str|text';
const READS = 'parse|scan|read|load|loads|deserialize|deserialise|import|open';
const WRITING = new RegExp(`^(${WRITES})$`);
export const OPPOSITES = [
  [/^(encode|enc)$/, /^(decode|dec)$/],
  [/^(compress|deflate)$/, /^(uncompress|decompress|inflate|expand)$/],
  [/^encrypt$/, /^decrypt$/],
  [/^(pack|escape|quote|marshal|wrap|zip|scramble)$/, /^un(pack|escape|quote|marshal|wrap|zip|scramble)$/],
  [WRITING, new RegExp(`^(${READS})$`)],
] as const;
const VARIANT =
  /^(to|from|as|with|ex|opts|n|len|length|buf|buffer|buffered|alloc|into|new|create|unformatted|preallocated|pretty|compact|string|str|text|[23])$/;
const UNDOES =
  /\b(inverse|reverses?|undo(es)?|opposite|round[- ]?trips?|(pars|read|convert|decod|turn|load)\w* (it |them )?back|back (to|into)|whatever|produce[ds]|(written|made|created|encoded|printed) (by|with)|writes it|output of|recovers?|restores?|original)\b/i;

const SPECIAL_WHEN_EMPTY = /\b(exception|except|but|however)\b.*\b(empty|no \w+s)\b/i;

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

function allInputs(traits: ApiTraits, callable: Callable): ValueSlot[] {
  const { subject, inputs } = traits.dataflow(callable);
  const param = callable.params[subject];
  return [
    ...(param ? [{ ...param, position: subject, kind: 'object', object: traits.typeOf(callable) } as const] : []),
    ...inputs,
  ];
}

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
    ins.filter((each) => areAlike(each, slot)).length > 1 &&
    /key|alphabet|table|iv|nonce|flags|base|radix|sep|delim/i.test(slot.name);
  const plain = ins.find((slot) => slot !== code && areAlike(slot, decoded) && !isOption(slot));
  const read = others.find(
    (slot) => areAlike(slot, code) && !isOption(slot) && code && isPath(decoder, slot) === isPath(encoder, code),
  );
  const isCut =
    code?.length !== undefined &&
    read?.length === undefined &&
    code.type.kind === 'pointer' &&
    code.type.to.spelling !== 'char';
  const isConsumed = plain?.kind === 'object' && !traits.isQuery(encoder) && !traits.does(encoder, WRITING);
  return plain && code && read && decoded && !isCut && !isConsumed
    ? { encoder, decoder, plain, code, read, decoded }
    : undefined;
}

/** The sentence that says that one undoes the other. */
function linkOf({ encoder, decoder }: Pick<Codec, 'encoder' | 'decoder'>): Quote | undefined {
  const naming = (speaker: Callable, { name }: Callable): Quote | undefined =>
    quotesOf(speaker).find(({ text }) => UNDOES.test(text) && identifiersIn(text).includes(name));
  const joint = quotesOf(encoder).find(
    ({ text, scope }) =>
      scope === 'shared' && text.includes('inverse') && quotesOf(decoder).some((each) => each.text === text),
  );
  return naming(decoder, encoder) ?? naming(encoder, decoder) ?? joint;
}

const rest = (all: readonly string[], verbs: RegExp): string =>
  all
    .filter((word) => !verbs.test(word) && !VARIANT.test(word))
    .sort()
    .join();

function areNamedAsPair(traits: ApiTraits, encoder: Callable, decoder: Callable): boolean {
  const [ours, theirs] = [words(encoder.name), words(decoder.name)];
  const isOpposite = OPPOSITES.some(
    ([does, undoes]) =>
      traits.does(encoder, does) && traits.does(decoder, undoes) && rest(ours, does) === rest(theirs, undoes),
  );
  const isSwapped =
    ours.includes('to') &&
    (ours.join() === theirs.map((word) => (word === 'from' ? 'to' : word)).join() ||
      ours.toSorted().join() === theirs.toSorted().join());
  const parsesIt =
    traits.typeOf(encoder) !== undefined &&
    traits.does(decoder, /^parse$/) &&
    traits.words(decoder).length === 1 &&
    traits.words(encoder).length === 1 &&
    traits.does(encoder, WRITING);
  return isOpposite || isSwapped || parsesIt;
}

/** Keys of which an encoder and its decoder share at least one, so that not all pairs of functions need be tried. */
function meetingPoints(traits: ApiTraits, callable: Callable, side: 0 | 1): string[] {
  const [own, quotes] = [words(callable.name), quotesOf(callable)];
  return [
    ...OPPOSITES.flatMap((verbs, index) =>
      traits.does(callable, verbs[side]) ? `${index} ${rest(own, verbs[side])}` : [],
    ),
    `words ${own
      .map((word) => (word === 'from' ? 'to' : word))
      .sort()
      .join()}`,
    ...(traits.words(callable).length === 1 && traits.does(callable, side === 0 ? WRITING : /^parse$/)
      ? ['parse']
      : []),
    `side ${side} is ${callable.name}`,
    ...quotes
      .flatMap(({ text }) => (UNDOES.test(text) ? identifiersIn(text) : []))
      .map((name) => `side ${1 - side} is ${name}`),
    ...quotes.flatMap(({ text }) => (text.includes('inverse') ? `said ${text}` : [])),
  ];
}

export function suggestCodecs(traits: ApiTraits): Callable[][] {
  return traits.memoized('codecs', () => {
    const decoders = new Map<string, number[]>();
    for (const [index, decoder] of traits.calls.entries())
      for (const point of meetingPoints(traits, decoder, 1))
        decoders
          .set(point, decoders.get(point) ?? [])
          .get(point)
          ?.push(index);
    return traits.calls.flatMap((encoder) =>
      [...new Set(meetingPoints(traits, encoder, 0).flatMap((point) => decoders.get(point) ?? []))]
        .sort((a, b) => a - b)
        .flatMap((index) => traits.calls[index] ?? [])
        .filter((decoder) => decoder !== encoder && codecOf(traits, encoder, decoder))
        .filter((decoder) => {
          const isBackwards = areNamedAsPair(traits, decoder, encoder) && !areNamedAsPair(traits, encoder, decoder);
          return areNamedAsPair(traits, encoder, decoder) || (!isBackwards && linkOf({ encoder, decoder }));
        })
        .map((decoder) => [encoder, decoder]),
    );
  });
}

export function supportOf(traits: ApiTraits, codec: Codec): Support {
  const { encoder, decoder, plain, code } = codec;
  const link =
    linkOf(codec) ??
    quotesOf(encoder, 'own').find(({ text }) => /\b(pars|read|load|decod)\w* (it )?back|round[- ]?trip/i.test(text));
  const isAboutRoom = (text: string): boolean => FAILURE.test(text) || /snprintf|buffer|terminator/i.test(text);
  const lossy = [...quotesOf(encoder, 'mention'), ...quotesOf(decoder)].find(
    ({ text }) =>
      LOSS.test(text) &&
      !isAboutRoom(text) &&
      !(plain.kind === 'object' && /\b(comments?|layout|white ?space|spaces|blank|formatting)\b/i.test(text)) &&
      !/\b(no|without|never) (\w+ )?los|lossless/i.test(text),
  );
  const excepted = quotesOf(encoder).find(
    ({ text }) =>
      /\b(exception|however|cannot be (read|parsed|recovered|told))\b/i.test(text) &&
      !(plain.kind === 'object' && SPECIAL_WHEN_EMPTY.test(text)),
  );
  const dropping = quotesOf(encoder).find(
    ({ text }) =>
      /\b(ignor|strip|trim|omit|skip|collaps|replace[ds]|substitut|case.insensitiv|case is|fold|becomes?\b)/i.test(
        text,
      ) && !isAboutRoom(text),
  );
  // A conversion between two kinds of number is sure to lose nothing in only one direction.
  const isTwoWay =
    !link &&
    plain.kind === code.kind &&
    plain.kind !== 'bytes' &&
    areNamedAsPair(traits, encoder, decoder) &&
    words(encoder.name).includes('to');
  const support = stated(link) ?? implied(encoder, decoder);
  const hedged =
    isTwoWay || (plain.kind === 'bytes' && code.kind !== 'bytes')
      ? { ...support, doubt: support.doubt ?? { reason: 'the docs do not say that the conversion loses nothing' } }
      : support;
  const general = link
    ? undefined
    : encoder.contract.docs.find(
        ({ text, scope }) =>
          scope === 'general' &&
          /lossy|not (be )?(preserv|round.trip)|los\w+ (\w+ )?precision|significant digits|decimal places/i.test(text),
      );
  const adjusted = link
    ? undefined
    : quotesOf(decoder).find(
        ({ text }) => ADJUSTMENT.test(text) && /(?<!\b(not|never) )\b(trim|strip|fold|collaps)/i.test(text),
      );
  return ifSuccessKnown(
    unless(hedged, lossy ?? excepted ?? (link ? undefined : dropping) ?? general ?? adjusted),
    ...[encoder, decoder].filter((each) =>
      traits.dataflow(each).outputs.every(({ position, length }) => position >= 0 && length !== -1),
    ),
  );
}

/** A new object for a decoder to fill. A container gets the original's settings too, since they may shape the code. */
function blankLike(test: RelationTest): Arg {
  const { traits, spec, anchor } = test;
  const [birth, life] = splitAtBirth(test);
  const isContainer = traits
    .on(traits.typeOf(spec.get(anchor.op)))
    .some((each) => traits.does(each, ADD) && !isSetting(traits, each));
  const run = new Replica(test);
  const isOption = (step: Step): boolean => isSetting(traits, spec.get(step.op)) && test.inputs(step).length === 1;
  run.replayAll([...birth, ...life.filter((step) => isContainer && usesObject(step, test.subject) && isOption(step))]);
  return run.arg(test.subject);
}

export interface Decoding {
  readonly plain: SlotValue;
  readonly step: Step;
}

/** Runs the sequence up to the encoder, and then the decoder on what that gave, with the same options. */
export function encodeAndDecode(test: RelationTest, codec: Codec): Decoding {
  const { encoder, decoder, plain, code, read } = codec;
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
  const size =
    plain.kind === 'object' && saying([encoder, decoder], SPECIAL_WHEN_EMPTY) ? traits.size(plain.object) : undefined;
  test.assume(...premises, ...(size ? [binary(test.result(test.call(size, original.arg)), '>', literal(0))] : []));

  const args: (Arg | undefined)[] = decoder.params.map(({ name, type }, index) => {
    const role = decoder.contract.roles[index];
    const same = encoder.params.findIndex(
      (each, at) =>
        each.name === name && each.type.spelling === type.spelling && encoder.contract.roles[at]?.kind === role?.kind,
    );
    const isOwn = (position: number): boolean =>
      position === read.position || traits.dataflow(decoder).outputs.some((slot) => slot.position === position);
    if (isOwn(role?.kind === 'length' ? role.of : index) || role?.kind === 'cell') return undefined;
    return same >= 0
      ? anchor.args[same]
      : role?.kind === 'bytes' && role.style === 'mode'
        ? { kind: 'text', text: 'rb' }
        : undefined;
  });
  args[read.position] = made.arg;
  if (
    codec.decoded.position === traits.dataflow(decoder).subject &&
    codec.decoded.kind === 'object' &&
    codec.decoded.position >= 0
  )
    args[codec.decoded.position] = blankLike(test);
  if (read.length !== undefined) args[read.length] = made.lengthArg ?? test.lengthOfText(made.arg);
  return { plain: original, step: test.add(decoder, args, (lengthOf(original.arg) ?? 1000) + 64) };
}
