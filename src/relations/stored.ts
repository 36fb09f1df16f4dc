// A value that is handed to an object, to be given back later.
import { ConditionReader } from '../contracts/docs/conditions.js';
import { ADJUSTMENT, LOSS, quotesOf } from '../contracts/docs/phrases.js';
import type { Quote } from '../program/contract.js';
import { binary, type Expression, literal } from '../program/expression.js';
import type { Callable } from '../program/model.js';
import type { Step } from '../program/sequence.js';
import { words } from '../program/words.js';
import { checkSame, lengthOfDatum } from './compare.js';
import { areAlike } from './ports.js';
import { type Datum, need, type Probe } from './probe.js';
import { type Support, unless } from './relation.js';
import type { Survey } from './survey.js';

export interface Storage {
  readonly support: Support;
  /** Within this, the docs let no number be changed, or no string of such a length. */
  readonly range?: readonly [Expression, Expression];
  /** Zero and the empty string have a meaning of their own. */
  readonly isNothingSpecial: boolean;
}

const ONLY_CLAMPS = /\b(clamp|saturat|limited to|outside|capped|restricted)/i;
const COARSE = /\b(round|multiple|power|even|odd|step|fold|case|trim|strip)/i;
const LONGEST = /\b(bytes|characters|chars|long(er)?|length)\b/i;
/** Something is done to the value, other than keeping it. */
const TREATED =
  /\b(is|are|gets?|will be) (?!(copied|stored|owned|freed|released|returned|used|required|allowed|accepted|permitted|duplicated|unchanged|unaffected|retained|expressed|measured|counted|called|needed|terminated|created|added|appended|inserted)\b)\w+ed\b/i;
const HEDGE =
  /\b(only|but|except|unless|otherwise|instead|non-?zero|forced|up to|too|other values?|anything|kept|never)\b/i;
const NOTHING =
  /(\b(0|zero|NULL|empty( string)?)|"")( or \S+( \S+)?)?,? (means|selects|removes|clears|gives|restores|resets|disables|for|is treated|uses)\b|\b(or|if|when) (""|empty|0|NULL)\b/i;

/** How far the docs let a stored value differ from the one that was given. */
export function storageOf(survey: Survey, setter: Callable, getter: Callable, support: Support): Storage {
  const reader = new ConditionReader(survey.model, setter);
  const { inputs } = survey.ports(setter);
  const isAboutResult = ({ text, about }: Quote): boolean =>
    about === 'retval' ||
    about === 'result' ||
    /^(Returns?|It returns|They return|True|False)\b/.test(text) ||
    (setter.contract.failure !== undefined &&
      /\b(fails?|errors?|false|rejected|refused|invalid)\b|ERR|_E[A-Z]{3}/.test(text));
  const isRefusal = (quote: Quote): boolean =>
    isAboutResult(quote) &&
    !/\bnot an error|still returns|being an error/.test(quote.text) &&
    !/\b(round|clamp|saturat|truncat)/i.test(quote.text);
  const isAboutOthers = ({ text }: Quote): boolean =>
    /\b(oldest|opposite|least.recently|evict|input so far|no other|other (keys|fields|options))/i.test(text);
  const figuresIn = ({ text }: Quote): number[] =>
    (text.match(/-?\b\w+\b/g) ?? []).flatMap(
      (token) => survey.model.constants.get(token) ?? (/^-?\d+$/.test(token) ? Number(token) : []),
    );
  // No list of words covers every way to say it, so of a setter any figure or hedge counts.
  const isSetter = survey.does(setter, /^set$/) || survey.typeOf(setter) === undefined;
  const isHedged = (quote: Quote): boolean =>
    quote.scope !== 'mention' &&
    (isSetter
      ? HEDGE.test(quote.text) || TREATED.test(quote.text) || figuresIn(quote).some((figure) => figure !== 0)
      : TREATED.test(quote.text) && !/\b(key|entry|item|element|rest|others?)s? (is|are)/i.test(quote.text));
  const names = inputs.map(({ name }) => name.slice(0, 4).toLowerCase()).filter((name) => name.length > 2);
  const general = setter.contract.docs.filter(({ text, scope }) => {
    const isAboutIt =
      /\b(setters?|values?|numbers?|strings?|stored|arguments?)\b/i.test(text) ||
      names.some((name) => text.toLowerCase().includes(name));
    return scope === 'general' && isAboutIt && LOSS.test(text) && !/\b(drop|discard|los[et]|precision)/i.test(text);
  });
  const caveats = [
    ...quotesOf(setter, 'mention').filter(
      (quote) =>
        (LOSS.test(quote.text) || ADJUSTMENT.test(quote.text) || isHedged(quote)) &&
        !isRefusal(quote) &&
        !isAboutOthers(quote),
    ),
    ...quotesOf(getter).filter(
      ({ text }) =>
        (LOSS.test(text) && !/snprintf|buffer/.test(text)) ||
        /\b(convert|effective|actual|adjusted|(lower|upper)[- ]?case)/i.test(text),
    ),
    ...general,
  ];
  const value = inputs.at(-1);
  const isSpecial = ({ text }: Quote): boolean =>
    NOTHING.test(text) && !LOSS.test(text) && !/\b(above|below|more than|less than)\b/.test(text);
  const safeRange = (quote: Quote): Storage['range'] => {
    if (COARSE.test(quote.text)) return undefined;
    if (value?.kind === 'bytes')
      return LONGEST.test(quote.text) && figuresIn(quote).length === 1
        ? [literal(0), literal(Math.min(...figuresIn(quote)) - 1)]
        : undefined;
    if (
      inputs.filter(({ kind }) => kind === 'number').length > 1 &&
      quote.about !== value?.name &&
      quote.scope !== 'general'
    )
      return undefined;
    return /\bnon-?zero\b|\b0 or 1\b/i.test(quote.text) ? [literal(0), literal(1)] : reader.range(quote.text);
  };
  const ranges = caveats.map(safeRange).filter((range) => range !== undefined);
  const range = new Set(ranges.map((each) => JSON.stringify(each))).size === 1 ? ranges[0] : undefined;
  const open = caveats.find(
    (quote) =>
      !isSpecial(quote) && !(range && (safeRange(quote) || (ONLY_CLAMPS.test(quote.text) && !COARSE.test(quote.text)))),
  );
  return { support: unless(support, open), range, isNothingSpecial: caveats.some(isSpecial) };
}

/** For each value that the getter gives, which input of the setter it is, and which output. Keys come first in both. */
export function storedPorts(
  survey: Survey,
  setter: Callable,
  getter: Callable,
): (readonly [number, number])[] | undefined {
  const [{ inputs }, wanted] = [survey.ports(setter), survey.ports(getter)];
  const keys = wanted.inputs.length;
  if (
    survey.typeOf(setter) !== survey.typeOf(getter) ||
    !wanted.inputs.every((port, index) => areAlike(port, inputs[index]))
  )
    return undefined;
  const matches = wanted.outputs.flatMap((port, output) => {
    const named = inputs.findIndex(
      ({ name }) => name === port.name || words(name).join() === survey.nouns(getter, /^get$/).join(),
    );
    const input = named >= keys ? named : inputs.length - keys === wanted.outputs.length ? keys + output : -1;
    return areAlike(inputs[input], port) && port.kind !== 'object' ? [[input, output] as const] : [];
  });
  return matches.length > 0 ? matches : undefined;
}

export function gettersOf(survey: Survey, setter: Callable): Callable[] {
  const nouns = survey.nouns(setter, /^set$/).join().toLowerCase();
  const isSetter = survey.words(setter).includes('set') && nouns !== '' && !survey.onlyAsks(setter);
  const isNamed = (getter: Callable): boolean =>
    survey.nouns(getter, /^(get|is|has)$/).join('') === nouns.replaceAll(',', '');
  return isSetter
    ? survey
        .on(survey.typeOf(setter))
        .filter((getter) => getter !== setter && isNamed(getter) && storedPorts(survey, setter, getter))
    : [];
}

/** Checks that a getter's step gave the values, each at its place among the outputs. */
export function checkStored(
  probe: Probe,
  { range, isNothingSpecial }: Storage,
  step: Step,
  values: readonly (readonly [Datum, number])[],
): void {
  const { outputs } = probe.survey.ports(probe.model.get(step.op));
  for (const [given, output] of values) {
    const got = need(probe.outputs(step).find(({ port }) => port === outputs[output]));
    const isNumber = given.port.kind === 'number';
    need(given.arg.kind !== 'null' && (given.port.kind !== 'bytes' || given.arg.kind !== 'ref'));
    const measure = given.port.kind === 'bytes' ? lengthOfDatum(given) : given.value;
    const role = probe.model.get(probe.anchor.op).contract.roles[given.port.position];
    const premises = [
      ...(role?.kind === 'number' && role.style === 'truth'
        ? [binary(binary(given.value, '|', literal(1)), '==', literal(1))]
        : []),
      ...(got.port.kind === 'bytes' && got.port.position < 0 ? [] : [probe.succeeded(step)]),
      ...(range ? [binary(measure, '>=', range[0]), binary(measure, '<=', range[1])] : []),
      ...(isNothingSpecial ? [isNumber ? binary(given.value, '>', literal(0)) : probe.isFilled(given)] : []),
      ...(got.port.kind === 'bytes' ? [probe.isWhole(step, got)] : []),
    ];
    checkSame(probe, 'value', got, given, ...premises);
  }
}

/** That a number lies in the range, or fits in the bits, that a function's name or docs give. */
export function fitsField(probe: Probe, writer: Callable, { port: { type }, value }: Datum): Expression[] {
  if (type.kind !== 'int') return [];
  const texts = quotesOf(writer)
    .filter(({ about }) => about !== 'result' && about !== 'retval')
    .map(({ text }) => text);
  const reader = new ConditionReader(probe.model, writer);
  const widths = [
    ...words(writer.name),
    ...texts.flatMap((text) => /\b(\d+)[- ]bits?\b(?! (a|per|each|at a|groups?))/.exec(text)?.[1] ?? []),
  ].map(Number);
  const bits = Math.min(...widths.filter((width) => width >= 4));
  const [least, most] = type.signed ? [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] : [0, 2 ** bits - 1];
  const stated = texts
    .map((text) => (/\b(bytes|digits|characters|chars)\b/.test(text) ? undefined : reader.range(text)))
    .find(Boolean);
  const range =
    stated ?? (bits < Math.min(53, 8 * type.bytes) ? ([literal(least), literal(most)] as const) : undefined);
  return range ? [binary(value, '>=', range[0]), binary(value, '<=', range[1])] : [];
}
