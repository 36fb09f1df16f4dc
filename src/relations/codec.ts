// Pairs of functions of which the second undoes the first.
import { ADJUSTMENT, FAILURE, LOSS, quotesOf, saying } from '../contracts/docs/phrases.js';
import type { Quote } from '../program/contract.js';
import { binary, builtin, type Expression, literal, NIL } from '../program/expression.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, isBytes, lengthOf, type Step } from '../program/sequence.js';
import { identifiersIn, words } from '../program/words.js';
import { isSetting } from './keyed.js';
import { areAlike, type Port } from './ports.js';
import { type Datum, need, type Probe } from './probe.js';
import { ifSuccessKnown, implied, type Support, stated, unless } from './relation.js';
import { fitsField } from './stored.js';
import { ADD, type Survey } from './survey.js';
import { splitAtBirth, Track, usesObject } from './twins.js';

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
  /** What is encoded, the code as each side sees it, and what is decoded. Through a file, the code is the file's name. */
  readonly plain: Port;
  readonly code: Port;
  readonly read: Port;
  readonly decoded: Port;
}

const isPath = ({ contract }: Callable, { position }: Port): boolean => {
  const role = contract.roles[position];
  return role?.kind === 'bytes' && role.style === 'path';
};

function allInputs(survey: Survey, callable: Callable): Port[] {
  const { subject, inputs } = survey.ports(callable);
  const param = callable.params[subject];
  return [
    ...(param ? [{ ...param, position: subject, kind: 'object', object: survey.typeOf(callable) } as const] : []),
    ...inputs,
  ];
}

export function codecOf(survey: Survey, [encoder, decoder]: readonly Callable[]): Codec | undefined {
  if (!encoder || !decoder) return undefined;
  const [ins, others] = [allInputs(survey, encoder), allInputs(survey, decoder)];
  const code = survey.ports(encoder).outputs[0] ?? ins.find((port) => isPath(encoder, port));
  const target =
    survey.typeOf(decoder) === survey.typeOf(encoder) && !survey.onlyAsks(decoder) && survey.isConst(encoder)
      ? others.slice(0, survey.typeOf(decoder) ? 1 : 0)
      : [];
  const decoded = [...target, ...survey.ports(decoder).outputs].find((port) =>
    ins.some((each) => each !== code && areAlike(each, port)),
  );
  const isOption = (port: Port): boolean =>
    ins.filter((each) => areAlike(each, port)).length > 1 &&
    /key|alphabet|table|iv|nonce|flags|base|radix|sep|delim/i.test(port.name);
  const plain = ins.find((port) => port !== code && areAlike(port, decoded) && !isOption(port));
  const read = others.find(
    (port) => areAlike(port, code) && !isOption(port) && code && isPath(decoder, port) === isPath(encoder, code),
  );
  const isCut =
    code?.length !== undefined &&
    read?.length === undefined &&
    code.type.kind === 'pointer' &&
    code.type.to.spelling !== 'char';
  const isConsumed = plain?.kind === 'object' && !survey.onlyAsks(encoder) && !survey.does(encoder, WRITING);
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

function areNamedAsPair(survey: Survey, encoder: Callable, decoder: Callable): boolean {
  const [ours, theirs] = [words(encoder.name), words(decoder.name)];
  const isOpposite = OPPOSITES.some(
    ([does, undoes]) =>
      survey.does(encoder, does) && survey.does(decoder, undoes) && rest(ours, does) === rest(theirs, undoes),
  );
  const isSwapped =
    ours.includes('to') &&
    (ours.join() === theirs.map((word) => (word === 'from' ? 'to' : word)).join() ||
      ours.toSorted().join() === theirs.toSorted().join());
  const parsesIt =
    survey.typeOf(encoder) !== undefined &&
    survey.does(decoder, /^parse$/) &&
    survey.words(decoder).length === 1 &&
    survey.words(encoder).length === 1 &&
    survey.does(encoder, WRITING);
  return isOpposite || isSwapped || parsesIt;
}

/** An encoder and a decoder that are named or documented as a pair share one of these, so that not all pairs need be tried. */
function meetingPoints(survey: Survey, callable: Callable, side: 0 | 1): string[] {
  const [own, quotes] = [words(callable.name), quotesOf(callable)];
  return [
    ...OPPOSITES.flatMap((verbs, index) =>
      survey.does(callable, verbs[side]) ? `${index} ${rest(own, verbs[side])}` : [],
    ),
    `words ${own
      .map((word) => (word === 'from' ? 'to' : word))
      .sort()
      .join()}`,
    ...(survey.words(callable).length === 1 && survey.does(callable, side === 0 ? WRITING : /^parse$/)
      ? ['parse']
      : []),
    `side ${side} is ${callable.name}`,
    ...quotes
      .flatMap(({ text }) => (UNDOES.test(text) ? identifiersIn(text) : []))
      .map((name) => `side ${1 - side} is ${name}`),
    ...quotes.flatMap(({ text }) => (text.includes('inverse') ? `said ${text}` : [])),
  ];
}

export function suggestCodecs(survey: Survey): Callable[][] {
  return survey.remembered('codecs', () => {
    const decoders = new Map<string, number[]>();
    for (const [index, decoder] of survey.calls.entries())
      for (const point of meetingPoints(survey, decoder, 1))
        decoders
          .set(point, decoders.get(point) ?? [])
          .get(point)
          ?.push(index);
    return survey.calls.flatMap((encoder) =>
      [...new Set(meetingPoints(survey, encoder, 0).flatMap((point) => decoders.get(point) ?? []))]
        .sort((a, b) => a - b)
        .flatMap((index) => survey.calls[index] ?? [])
        .filter((decoder) => decoder !== encoder && codecOf(survey, [encoder, decoder]))
        .filter((decoder) => {
          const isBackwards = areNamedAsPair(survey, decoder, encoder) && !areNamedAsPair(survey, encoder, decoder);
          return areNamedAsPair(survey, encoder, decoder) || (!isBackwards && linkOf({ encoder, decoder }));
        })
        .map((decoder) => [encoder, decoder]),
    );
  });
}

export function supportOf(survey: Survey, codec: Codec): Support {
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
  // Only one way round is a conversion between two kinds of numbers sure to lose nothing.
  const isTwoWay =
    !link &&
    plain.kind === code.kind &&
    plain.kind !== 'bytes' &&
    areNamedAsPair(survey, encoder, decoder) &&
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
      survey.ports(each).outputs.every(({ position, length }) => position >= 0 && length !== -1),
    ),
  );
}

/** A new object for a decoder to fill. A container gets the original's settings too, since they may shape the code. */
function blankLike(probe: Probe): Arg {
  const { survey, spec, anchor } = probe;
  const [birth, life] = splitAtBirth(probe);
  const isContainer = survey
    .on(survey.typeOf(spec.get(anchor.op)))
    .some((each) => survey.does(each, ADD) && !isSetting(survey, each));
  const track = new Track(probe);
  const isOption = (step: Step): boolean => isSetting(survey, spec.get(step.op)) && probe.inputs(step).length === 1;
  track.replayAll([
    ...birth,
    ...life.filter((step) => isContainer && usesObject(step, probe.subject) && isOption(step)),
  ]);
  return track.arg(probe.subject);
}

export interface Decoding {
  readonly plain: Datum;
  readonly step: Step;
}

/** Runs the sequence up to the encoder, and then the decoder on what that gave, with the same options. */
export function encodeAndDecode(probe: Probe, codec: Codec): Decoding {
  const { encoder, decoder, plain, code, read } = codec;
  const { anchor, survey } = probe;
  probe.keep(...probe.before, anchor);
  const inputs = probe.inputs(anchor);
  const original: Datum = inputs.find(({ port }) => port.position === plain.position) ?? {
    port: plain,
    arg: probe.subject,
    value: { kind: 'value', ref: need(probe.subject.kind === 'ref' && probe.subject.ref) },
  };
  need(original.arg.kind !== 'null' && (plain.kind !== 'bytes' || isBytes(original.arg)));
  const made = need([...probe.outputs(anchor), ...inputs].find(({ port }) => port.position === code.position));
  const premises: Expression[] = [
    probe.succeeded(anchor),
    probe.isValid(plain.object, original.value),
    probe.isValid(code.object, made.value),
  ];
  if (plain.kind === 'number') premises.push(...fitsField(probe, encoder, original));
  if (code.kind === 'bytes') premises.push(probe.isWhole(anchor, made));
  if (code.position < 0 && code.type.kind === 'pointer') premises.push(binary(made.value, '!=', NIL));
  if (made.length && read.length === undefined && code.kind === 'bytes')
    premises.push(binary(builtin('strlen', made.value), '==', made.length));
  const size =
    plain.kind === 'object' && saying([encoder, decoder], SPECIAL_WHEN_EMPTY) ? survey.size(plain.object) : undefined;
  probe.assume(...premises, ...(size ? [binary(probe.result(probe.call(size, original.arg)), '>', literal(0))] : []));

  const args: (Arg | undefined)[] = decoder.params.map(({ name, type }, index) => {
    const role = decoder.contract.roles[index];
    const same = encoder.params.findIndex(
      (each, at) =>
        each.name === name && each.type.spelling === type.spelling && encoder.contract.roles[at]?.kind === role?.kind,
    );
    const isOwn = (position: number): boolean =>
      position === read.position || survey.ports(decoder).outputs.some((port) => port.position === position);
    if (isOwn(role?.kind === 'length' ? role.of : index) || role?.kind === 'cell') return undefined;
    return same >= 0
      ? anchor.args[same]
      : role?.kind === 'bytes' && role.style === 'mode'
        ? { kind: 'text', text: 'rb' }
        : undefined;
  });
  args[read.position] = made.arg;
  if (
    codec.decoded.position === survey.ports(decoder).subject &&
    codec.decoded.kind === 'object' &&
    codec.decoded.position >= 0
  )
    args[codec.decoded.position] = blankLike(probe);
  if (read.length !== undefined) args[read.length] = made.lengthArg ?? probe.lengthOfText(made.arg);
  return { plain: original, step: probe.add(decoder, args, (lengthOf(original.arg) ?? 1000) + 64) };
}
