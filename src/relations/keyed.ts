// Functions that store, find and remove by a key, a member or a position.
import { EVICTION, saying } from '../contracts/docs/phrases.js';
import type { Quote } from '../program/contract.js';
import { binary, type Expression, literal } from '../program/expression.js';
import { isTruthType } from '../program/failure.js';
import type { Callable } from '../program/api-spec.js';
import { number, type Step } from '../program/sequence.js';
import { words } from '../program/words.js';
import type { Key } from './compare.js';
import { areAlike, isFallback, type Port } from './ports.js';
import type { Datum, Probe } from './probe.js';
import { ADD, FIND, REMOVE, type Survey, TAKE } from './survey.js';

const FILLER =
  /^(key|item|entry|element|elem|value|val|member|to|from|in|is|of|by|at|bit|index|back|front|first|last|case|sensitive)$/;
const PREDICATE = /^(contains|has|exists|test|member|covers|includes|is)$/;

export function isPosition({ contract }: Callable, port: Port | undefined): boolean {
  const role = contract.roles[port?.position ?? -1];
  return role?.kind === 'number' && role.style === 'index' && port?.name !== 'id';
}

/** Whether two functions speak of the same kind of thing, as `put_text` and `get_text` do. */
export function areRelated(survey: Survey, a: Callable, b: Callable): boolean {
  const [ours, theirs] = [a, b].map((each) =>
    survey.nouns(each, ADD, REMOVE, TAKE, FIND, FILLER, /^(clear|reset|replace)$/).join(),
  );
  const isGeneric = (callable: Callable, nouns: string | undefined): boolean =>
    nouns === '' && survey.does(callable, PREDICATE);
  return ours === theirs || isGeneric(b, theirs) || (ours === '' && survey.does(a, REMOVE));
}

export function isFinder(survey: Survey, callable: Callable): boolean {
  const { inputs } = survey.ports(callable);
  const isInexact = survey.does(
    callable,
    /^(prefix|nearest|next|prev|floor|ceil|lower|upper|bound|gap|free|default|or|longest|any|random|match|clear|zero|unset)$/,
  );
  return (
    (survey.does(callable, FIND) || survey.does(callable, /^index$/)) &&
    !isInexact &&
    survey.onlyAsks(callable) &&
    inputs.length > 0 &&
    inputs.every(({ kind }) => kind === 'number' || kind === 'bytes')
  );
}

/** Whether the finder's inputs are the first inputs of the other function. */
export function sharesKey(survey: Survey, changer: Callable, finder: Callable): boolean {
  const [given, wanted] = [survey.ports(changer).inputs, survey.ports(finder).inputs];
  const fits = (port: Port, index: number): boolean => {
    const other = given[index];
    const isBit = isPosition(changer, other) !== isPosition(finder, port) && other?.name !== port.name;
    return areAlike(port, other) && !isBit && (port.length !== undefined || other?.length === undefined);
  };
  return isFinder(survey, finder) && wanted.every(fits) && areRelated(survey, changer, finder);
}

export function findersFor(survey: Survey, changer: Callable): Callable[] {
  return survey.on(survey.typeOf(changer)).filter((each) => sharesKey(survey, changer, each));
}

/** That a finder found its key. Undefined if its answer does not tell. */
export function isFound(probe: Probe, step: Step): Expression | undefined {
  const finder = probe.spec.get(step.op);
  const { result } = finder.operation;
  if (finder.params.some(({ name }, index) => isFallback(name) && step.args[index]?.kind !== 'null')) return undefined;
  const answersYes =
    probe.survey.does(finder, PREDICATE) ||
    (isTruthType(result) && probe.survey.ports(finder).outputs.every(({ position }) => position < 0));
  const hasCodes = finder.contract.resultNames.some(({ value }) => value >= 0);
  if (answersYes && result.kind === 'int' && !hasCodes)
    return binary(probe.result(step), finder.contract.failure && result.signed ? '>' : '!=', literal(0));
  if (isTruthType(result)) return binary(probe.result(step), '!=', literal(0));
  return finder.contract.success && probe.succeeded(step);
}

const isEnd = (name: string): boolean => /^(hi|high|end|last|to|stop|max|upper)$/i.test(name);

/** Where a function takes a range, that the range is not empty. Its start then counts as the key. */
export function isProperRange([start, end]: readonly Datum[]): Expression | undefined {
  if (!start || end?.port.kind !== 'number' || start.port.kind !== 'number') return undefined;
  if (isEnd(end.port.name)) return binary(start.value, '<', end.value);
  return /^(n|len|length|count|num)$/i.test(end.port.name) ? binary(end.value, '>', literal(0)) : undefined;
}

/** Each key is there at most once. */
export function isUnique(survey: Survey, type: string | undefined): boolean {
  const adders = survey.on(type).filter((each) => survey.does(each, ADD));
  const setsByKey = adders.some(
    (each) =>
      survey.does(each, /^set$/) &&
      survey.ports(each).inputs.length > 1 &&
      survey.ports(each).inputs[0]?.kind === 'bytes',
  );
  const isNamed =
    (setsByKey && adders.every((each) => survey.does(each, /^set$/))) ||
    words(type ?? '').some((word) => /(?<!multi)(set|map|dict|cache|trie|table)$/.test(word));
  return (
    !/multi|bag/i.test(type ?? '') &&
    !saying(adders, /\bduplicates? (\w+ )?(are|is) (allowed|kept|permitted)|shadow/i, 'general') &&
    (isNamed ||
      saying(adders, /\b(replac|overwrit)\w+ .*\b(key|value|any)|already (present|there|exists|a member|in)/i) !==
        undefined)
  );
}

export function evictionOf(callable: Callable): Quote | undefined {
  const general =
    /\b(evict|expir|least.recently|LRU|overwrit\w+ (the )?old|(drop|discard)\w* (the )?old|oldest .*(drop|discard|overwrit)|false positive)/i;
  return (
    saying([callable], new RegExp(EVICTION.source.replace('|oldest', ''), 'i'), 'mention') ??
    saying([callable], general, 'general')
  );
}

/** The end of a sequence at which a function works, going by its name and then its docs. */
export function endOf(survey: Survey, callable: Callable): 'front' | 'back' | undefined {
  if (survey.does(callable, /^(front|first|head|prepend|unshift|left)$/)) return 'front';
  if (survey.does(callable, /^(back|last|tail|append|right)$/)) return 'back';
  const opening = callable.contract.docs.find(({ scope, about }) => scope === 'own' && !about)?.text ?? '';
  const [front, back] = [
    /\b(front|first|head|oldest|beginning)\b/i.test(opening),
    /\b(back|last|tail|(the|its) end|appends?|newest|most recent\w*|top of)\b/i.test(opening),
  ];
  return front === back || /\b(priority|smallest|largest|lowest|highest|sorted|heap)\b/i.test(opening)
    ? undefined
    : front
      ? 'front'
      : 'back';
}

/** It adds exactly one value of the kind that the container's other functions give back. */
export function elementOf(survey: Survey, adder: Callable): Port | undefined {
  const { inputs } = survey.ports(adder);
  const [element, ...rest] = inputs.filter((port) => !isPosition(adder, port));
  const givesOne = (each: Callable): boolean =>
    (survey.does(each, TAKE) || survey.does(each, FIND) || survey.does(each, /^(top|front|back)$/)) &&
    areRelated(survey, adder, each) &&
    survey
      .ports(each)
      .outputs.some((port) => areAlike(port, element) && (port.kind !== 'bytes' || port.length === undefined));
  return survey.does(adder, ADD) &&
    !survey.onlyAsks(adder) &&
    rest.length === 0 &&
    survey.on(survey.typeOf(adder)).some(givesOne)
    ? element
    : undefined;
}

export const isRemover = (survey: Survey, callable: Callable): boolean =>
  (survey.does(callable, REMOVE) || survey.does(callable, /^(clear|reset)$/)) &&
  survey.ports(callable).inputs.length > 0 &&
  !survey.onlyAsks(callable);

/** Values that are surely inside and surely outside the range that a step takes, whether or not its end counts. */
export function aroundRange(probe: Probe, step: Step): { inside: number[]; outside: number[] } | undefined {
  const given = probe.inputs(step);
  const [start, second] = given.map(({ arg }) => probe.spec.valueOf(arg));
  if (
    !isProperRange(given) ||
    start === undefined ||
    second === undefined ||
    Math.max(Math.abs(start), Math.abs(second)) > 2 ** 30
  )
    return undefined;
  const end = isEnd(given[1]?.port.name ?? '') ? second : start + second;
  const isAllowed = (value: number): boolean => value >= 0 || start < 0;
  return end > start
    ? {
        inside: [start, end - 1, Math.floor((start + end - 1) / 2)],
        outside: [start - 1, end + 1, end + 2].filter(isAllowed),
      }
    : undefined;
}

/** The key of a step, or for a finder of single values, one from inside its range. */
export function keyOfStep(probe: Probe, step: Step, finder: Callable): readonly Key[] {
  const inside = probe.survey.ports(finder).inputs.length === 1 ? aroundRange(probe, step)?.inside : undefined;
  return inside ? [{ arg: number(inside[probe.salt % inside.length] ?? 0) }] : probe.inputs(step);
}

const SETTING =
  /^(set|enable|disable|config|configure|params?|tune|options?|reserve|resize|grow|shrink|limit|use|prime|reset|validate|seed|undermine|bound)$/;

/** It changes how an object works, and not what it holds. */
export const isSetting = (survey: Survey, callable: Callable): boolean =>
  survey.does(callable, SETTING) &&
  !(survey.words(callable).join() === 'set' && survey.ports(callable).inputs.length > 0);
