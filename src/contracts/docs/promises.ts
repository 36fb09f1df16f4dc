// Reads postconditions from the docs.
import { isNumber, isText, pointee } from '../../program/api.js';
import { type Guarantee, lengthPosition, type Quote } from '../../program/contract.js';
import {
  allOf,
  anyOf,
  binary,
  builtin,
  conjuncts,
  type Expression,
  literal,
  NIL,
  not,
  old,
  param,
  partsOf,
  rewrite,
  TRUE,
} from '../../program/expression.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { mentions } from '../../program/lexicon.js';
import { RESULT } from '../../program/sequence.js';
import { identifiersIn } from '../../program/words.js';
import type { Returns } from './cases.js';
import type { ConditionReader } from './conditions.js';
import { caseMentions, isFailureCase, isSuccessCase } from './outcome.js';
import { wordsOf } from './parser.js';
import { quotesOf, saying } from './phrases.js';

/** One function, with its own sentences on what it returns. */
export interface DocumentedFunction extends Returns {
  readonly spec: ApiSpec;
  readonly callable: Callable;
  readonly reader: ConditionReader;
}

const result = param(RESULT);
const promise = (topic: string, quote: Quote, given: Expression, holds: Expression): Guarantee => ({
  ground: 'documented',
  topic,
  quote,
  given,
  holds,
});
/** Wraps each observer call in `old()`, since a documented condition is about the state before the call. */
const beforehand = (expression: Expression): Expression =>
  rewrite(expression, (part) => (part.kind === 'call' || part.kind === 'builtin' ? old(part) : undefined));

/** Whether the last of several results is described and not named, as in "A, B or an earlier error". */
function endsOpen({ text }: Quote, { constants }: ApiSpec): boolean {
  const [, before = '', last = ''] = /(-?\w+),? or ([^,;]*)$/.exec(text) ?? [];
  const isValue = (word: string): boolean => constants.has(word) || /^-?\d+$/.test(word);
  return constants.has(before) && !(last.match(/-?\w+/g) ?? []).some(isValue);
}

/** The result is one of those listed, or a constant that the docs name anywhere near. */
function returnCodes({ spec, callable, cases, descriptions }: DocumentedFunction): Guarantee[] {
  const [first] = cases;
  const listsSuccess = cases.some((each) => isSuccessCase(each) || each.isOtherwise || each.condition.length === 0);
  const isOpen =
    descriptions.length > 0 ||
    saying([callable], 'otherResults') ||
    // An error that lasts may be one that another function reported first.
    saying([callable], 'lastingError', 'general') ||
    cases.some(({ value }) => !value) ||
    cases.some(({ quote }) => endsOpen(quote, spec));
  if (!first || callable.operation.result.kind !== 'int' || isOpen || !listsSuccess) return [];
  const named = quotesOf(callable, 'general').flatMap(({ text }) => identifiersIn(text));
  const mentioned = callable.contract.resultNames.filter(
    ({ name }) => named.includes(name) && spec.constants.has(name),
  );
  // A list may end in a bare code, which the grammar takes for part of the last condition.
  const trailing = cases.flatMap(({ quote }) => {
    const [, name = ''] = /, or (\w+)\.?$/.exec(quote.text) ?? [];
    const value = spec.constants.get(name);
    return value === undefined ? [] : [{ name, value }];
  });
  const figures = quotesOf(callable).flatMap((quote) =>
    (quote.text.match(/(?<![\w.])-?\d{1,9}\b/g) ?? []).filter(
      (figure) => figure.startsWith('-') || cases.every((each) => each.quote !== quote),
    ),
  );
  const values = [
    ...figures.map((each) => ({ kind: 'number', value: Number(each) }) as const),
    ...mentioned.map((each) => ({ kind: 'number', ...each }) as const),
    ...cases.flatMap(({ value }) => value ?? []),
    ...trailing.map((each) => ({ kind: 'number', ...each }) as const),
  ];
  const tests = [...new Map(values.map((each) => [each.value, binary(result, '==', each)])).values()];
  const text = [...new Set(cases.map(({ quote }) => quote.text))].join(' ');
  const isChoice = cases.some(({ value }) => value?.value !== first.value?.value);
  return isChoice ? [promise('codes', { ...first.quote, text }, TRUE, anyOf(...tests))] : [];
}

/** "Returns X if C". Where the conditions of two cases both hold, either result will do. */
function guarded({ callable, cases, reader }: DocumentedFunction): Guarantee[] {
  const read = cases.map((each) => ({ ...each, parsed: reader.read(each.condition) }));
  return read.flatMap((own) => {
    const { parsed, test, value, quote } = own;
    const fits = (value?.name === 'NULL') === (callable.operation.result.kind === 'pointer');
    if (!parsed || !fits) return [];
    const competitors = read.filter(
      (each) => each !== own && !each.isOtherwise && !isSuccessCase(each) && !caseMentions('noMemory', each),
    );
    const otherFailures = competitors
      .filter((each) => !each.parsed?.isExact && isFailureCase(each))
      .map((each) => each.test);
    const noOtherCase = competitors.flatMap((each) =>
      each.parsed && each.value?.value !== value?.value ? [not(each.parsed.sufficient)] : [],
    );
    const topic = `returns ${value?.name ?? value?.value ?? 'a range'}`;
    // The harness compares as signed, so a huge `size_t` reads as negative, and as less than any bound.
    const integers = partsOf(parsed.sufficient).flatMap((part) => {
      const type = part.kind === 'param' ? callable.params[part.index]?.type : undefined;
      return type?.kind === 'int'
        ? [{ isNatural: binary(part, '>=', literal(0)), mayWrap: !type.signed && type.bytes === 8 }]
        : [];
    });
    const isBelow = partsOf(parsed.sufficient).some((part) => part.kind === 'binary' && part.operator.startsWith('<'));
    const unwrapped = integers.flatMap(({ isNatural, mayWrap }) => (isBelow && mayWrap ? [isNatural] : []));
    const given = beforehand(allOf(parsed.sufficient, ...noOtherCase, ...unwrapped));
    const forwards = promise(topic, quote, given, anyOf(test, ...otherFailures));
    const isAlone =
      value?.name !== undefined &&
      value.name !== 'NULL' &&
      competitors.every((each) => each.value?.value !== value.value);
    const noneNegative = allOf(...integers.map(({ isNatural }) => isNatural));
    const backwards = promise(topic, quote, allOf(test, noneNegative), beforehand(parsed.sufficient));
    return parsed.isExact && isAlone && !isSuccessCase(own) ? [forwards, backwards] : [forwards];
  });
}

function bounds({ callable, cases, descriptions, reader }: DocumentedFunction): Guarantee[] {
  const { operation, contract, params } = callable;
  if (operation.result.kind === 'pointer') {
    const said = descriptions.find(({ quote }) =>
      /\bnever (returns? |be )?(a )?NULL\b(?!.* (if|unless|except))/i.test(quote.text),
    );
    return said && cases.length === 0 ? [promise('never NULL', said.quote, TRUE, binary(result, '!=', NIL))] : [];
  }
  const unlisted = allOf(contract.success ?? TRUE, ...cases.map(({ test }) => not(test)));
  const own = contract.roles.some(({ kind }) => kind === 'cell' || kind === 'output') ? [] : quotesOf(callable, 'own');
  // With no "returns", a comment may open with "The weight, from 1 to 40", or go on with "It is between 1 and 40".
  const implicit = own.flatMap((quote, at) => {
    const opening =
      at + descriptions.length === 0 ? /^(?:(?:Compute|Calculate|Get)s? )?((?:the|an?) .*)/i.exec(quote.text) : null;
    const [, noun, rest = opening?.[1]] =
      /^(?:It|The (?:returned )?(\w+)) (?:is|lies|ranges) (.*)/.exec(quote.text) ?? [];
    const isOfResult = (each: (typeof descriptions)[number]): boolean =>
      noun ? each.words.slice(0, 3).some(({ text }) => text === noun) : each.quote === own[at - 1];
    const isMeant = (opening && !noun) || descriptions.some(isOfResult) || quote.text.startsWith('The returned ');
    return rest && isMeant && !quote.about && params.every(({ name }) => name !== noun)
      ? [{ quote, words: wordsOf(rest) }]
      : [];
  });
  return [...descriptions, ...implicit].flatMap(({ quote, words }) => {
    const [bound] = isNumber(operation.result) ? reader.meanings('description', words) : [];
    const holds = bound && reader.apply(result, bound);
    if (!holds) return [];
    // A range promises nothing where the arguments put its ends the wrong way round.
    const [least, most] = conjuncts(holds).filter((part) => part.kind === 'binary');
    const ordered = least?.operator === '>=' && most ? binary(least.right, most.operator, most.right) : TRUE;
    const isOfArguments = partsOf(ordered).some(
      (part) => 'index' in part && params[part.index]?.type.kind !== 'pointer',
    );
    return promise('bounds', quote, allOf(unlisted, isOfArguments ? beforehand(ordered) : TRUE), beforehand(holds));
  });
}

/** Text that is written to a buffer of a given size. */
function terminated({ callable }: DocumentedFunction): Guarantee[] {
  const { params, contract, operation } = callable;
  const at = params.findIndex(({ type }, index) => contract.roles[index]?.kind === 'output' && isText(type));
  const size = lengthPosition(contract, at);
  if (params[size]?.type.kind !== 'int') return [];
  const [buffer, room] = [param(at), param(size)];
  const hasRoom = allOf(binary(room, '>', literal(0)), contract.success ?? TRUE);
  const likePrintf =
    operation.result.kind === 'int'
      ? saying([callable], /(?<!un)\b(like|as( with)?|same way as) snprintf/i, 'own')
      : undefined;
  const always = likePrintf ?? saying([callable], /(?<!not )\balways (\w+[- ])?terminate[sd]\b/i, 'own');
  const length = builtin('strlen', buffer);
  const lengths = [
    [binary(result, '<', room), result],
    [binary(result, '>=', room), binary(room, '-', literal(1))],
  ] as const;
  return [
    ...(always ? [promise('terminated', always, hasRoom, builtin('terminated', buffer, room))] : []),
    ...lengths.flatMap(([given, value]) =>
      likePrintf ? [promise('length', likePrintf, allOf(hasRoom, given), binary(length, '==', value))] : [],
    ),
  ];
}

/** A failed call leaves the variables alone whose addresses it was given. */
function untouchedOutputs({ callable }: DocumentedFunction): Guarantee[] {
  const { params, contract, operation } = callable;
  if (operation.result.kind !== 'int') return [];
  return params.flatMap(({ name, type }, index) => {
    const target = pointee(type);
    if (contract.roles[index]?.kind !== 'cell' || !contract.failure || !target || !isNumber(target)) return [];
    // What the function's own docs say of this variable on failure overrides a rule for the whole library.
    const isExcepted = quotesOf(callable, 'own').some(
      ({ text, about }) => (about === name || identifiersIn(text).includes(name)) && mentions('failure', text),
    );
    const quote = quotesOf(callable, isExcepted ? 'shared' : 'general').find(({ text, about, scope }) => {
      const isAbout =
        about === name ||
        (scope !== 'general' && text.includes(`*${name}`)) ||
        /\b(outputs|output (argument|parameter)s)\b/.test(text);
      const isOfFailure = mentions('failure', text) || mentions('rejection', text);
      const isPromised = mentions('unchanged', text) && isOfFailure && !/\b(except|unless|may)\b/.test(text);
      return isAbout && scope !== 'mention' && isPromised;
    });
    const content: Expression = { kind: 'content', index };
    return quote ? [promise('untouched', quote, contract.failure, binary(content, '==', old(content)))] : [];
  });
}

/** Bytes that are passed as const stay as they are. */
export function constInputs({ params, contract }: Callable): Guarantee[] {
  return params.flatMap(({ name, type }, index): Guarantee[] => {
    if (contract.roles[index]?.kind !== 'bytes' || !pointee(type)?.isConst) return [];
    const digest = builtin('digest', param(index), { kind: 'capacity', index });
    const holds = binary(digest, '==', old(digest));
    return [{ ground: 'documented', topic: 'const', basis: `${name} is declared const`, given: TRUE, holds }];
  });
}

export function promisesOf(reading: DocumentedFunction): Guarantee[] {
  // A sentence with "however" or "except" may take back what another promises, so none is trusted.
  const isQualified =
    saying([reading.callable], 'exception', 'mention') ?? saying([reading.callable], /^(But|Unless)\b/);
  // A C++ object only stands as a pointer, and is never NULL whatever the docs call it.
  const { cpp, kind } = reading.callable.operation.result;
  return isQualified || (cpp && kind === 'pointer')
    ? []
    : [guarded, bounds, terminated, untouchedOutputs, returnCodes].flatMap((read) => read(reading));
}
