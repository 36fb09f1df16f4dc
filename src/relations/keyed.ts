// Functions that store, find and remove by a key, a member or a position.
import { EVICTION, saying } from '../contracts/docs/phrases.js';
import type { Quote } from '../program/contract.js';
import { binary, type Expression, literal } from '../program/expression.js';
import { isTruthType } from '../program/failure.js';
import type { Callable } from '../program/api-spec.js';
import { number, type Step } from '../program/sequence.js';
import { words } from '../program/words.js';
import type { Key } from './compare.js';
import { areAlike, isFallback, type ValueSlot } from './dataflow.js';
import type { SlotValue, RelationTest } from './relation-test.js';
import { ADD, FIND, REMOVE, type ApiTraits, TAKE } from './traits.js';

const FILLER =
  /^(key|item|entry|element|elem|value|val|member|to|from|in|is|of|by|at|bit|index|back|front|first|last|case|sensitive)$/;
const PREDICATE = /^(contains|has|exists|test|member|covers|includes|is)$/;

export function isPosition({ contract }: Callable, slot: ValueSlot | undefined): boolean {
  const role = contract.roles[slot?.position ?? -1];
  return role?.kind === 'number' && role.style === 'index' && slot?.name !== 'id';
}

/** Whether two functions speak of the same kind of thing, as `put_text` and `get_text` do. */
export function areRelated(traits: ApiTraits, a: Callable, b: Callable): boolean {
  const [ours, theirs] = [a, b].map((each) =>
    traits.nouns(each, ADD, REMOVE, TAKE, FIND, FILLER, /^(clear|reset|replace)$/).join(),
  );
  const isGeneric = (callable: Callable, nouns: string | undefined): boolean =>
    nouns === '' && traits.does(callable, PREDICATE);
  return ours === theirs || isGeneric(b, theirs) || (ours === '' && traits.does(a, REMOVE));
}

export function isFinder(traits: ApiTraits, callable: Callable): boolean {
  const { inputs } = traits.dataflow(callable);
  const isInexact = traits.does(
    callable,
    /^(prefix|nearest|next|prev|floor|ceil|lower|upper|bound|gap|free|default|or|longest|any|random|match|clear|zero|unset)$/,
  );
  return (
    (traits.does(callable, FIND) || traits.does(callable, /^index$/)) &&
    !isInexact &&
    traits.isQuery(callable) &&
    inputs.length > 0 &&
    inputs.every(({ kind }) => kind === 'number' || kind === 'bytes')
  );
}

/** Whether the finder's inputs are the first inputs of the other function. */
export function sharesKey(traits: ApiTraits, changer: Callable, finder: Callable): boolean {
  const [given, wanted] = [traits.dataflow(changer).inputs, traits.dataflow(finder).inputs];
  const fits = (slot: ValueSlot, index: number): boolean => {
    const other = given[index];
    const isBit = isPosition(changer, other) !== isPosition(finder, slot) && other?.name !== slot.name;
    return areAlike(slot, other) && !isBit && (slot.length !== undefined || other?.length === undefined);
  };
  return isFinder(traits, finder) && wanted.every(fits) && areRelated(traits, changer, finder);
}

export function findersFor(traits: ApiTraits, changer: Callable): Callable[] {
  return traits.on(traits.typeOf(changer)).filter((each) => sharesKey(traits, changer, each));
}

/** That a finder found its key. Undefined if its answer does not tell. */
export function isFound(test: RelationTest, step: Step): Expression | undefined {
  const finder = test.spec.get(step.op);
  const { result } = finder.operation;
  if (finder.params.some(({ name }, index) => isFallback(name) && step.args[index]?.kind !== 'null')) return undefined;
  const answersYes =
    test.traits.does(finder, PREDICATE) ||
    (isTruthType(result) && test.traits.dataflow(finder).outputs.every(({ position }) => position < 0));
  const hasCodes = finder.contract.resultNames.some(({ value }) => value >= 0);
  if (answersYes && result.kind === 'int' && !hasCodes)
    return binary(test.result(step), finder.contract.failure && result.signed ? '>' : '!=', literal(0));
  if (isTruthType(result)) return binary(test.result(step), '!=', literal(0));
  return finder.contract.success && test.succeeded(step);
}

const isEnd = (name: string): boolean => /^(hi|high|end|last|to|stop|max|upper)$/i.test(name);

/** If the inputs are a range, the premise that it is not empty. Its start then counts as the key. */
export function isProperRange([start, end]: readonly SlotValue[]): Expression | undefined {
  if (!start || end?.slot.kind !== 'number' || start.slot.kind !== 'number') return undefined;
  if (isEnd(end.slot.name)) return binary(start.value, '<', end.value);
  return /^(n|len|length|count|num)$/i.test(end.slot.name) ? binary(end.value, '>', literal(0)) : undefined;
}

/** Whether a container holds each key at most once. */
export function isUnique(traits: ApiTraits, type: string | undefined): boolean {
  const adders = traits.on(type).filter((each) => traits.does(each, ADD));
  const setsByKey = adders.some(
    (each) =>
      traits.does(each, /^set$/) &&
      traits.dataflow(each).inputs.length > 1 &&
      traits.dataflow(each).inputs[0]?.kind === 'bytes',
  );
  const isNamed =
    (setsByKey && adders.every((each) => traits.does(each, /^set$/))) ||
    words(type ?? '').some((word) => /(?<!multi)(set|map|dict|cache|trie|table)$/.test(word));
  return (
    !/multi|bag/i.test(type ?? '') &&
    !saying(adders, /\bduplicates? (\w+ )?(are|is) (allowed|kept|permitted)|shadow/i, 'general') &&
    (isNamed ||
      saying(adders, /\b(replac|overwrit)\w+ .*\b(key|value|any)|already (present|there|exists|a member|in)/i) !==
        undefined)
  );
}

/** The sentence which says that a call may drop other entries, as a cache does. */
export function evictionOf(callable: Callable): Quote | undefined {
  const general =
    /\b(evict|expir|least.recently|LRU|overwrit\w+ (the )?old|(drop|discard)\w* (the )?old|oldest .*(drop|discard|overwrit)|false positive)/i;
  return (
    saying([callable], new RegExp(EVICTION.source.replace('|oldest', ''), 'i'), 'mention') ??
    saying([callable], general, 'general')
  );
}

/** The end of a sequence at which a function works, going by its name and then its docs. */
export function endOf(traits: ApiTraits, callable: Callable): 'front' | 'back' | undefined {
  if (traits.does(callable, /^(front|first|head|prepend|unshift|left)$/)) return 'front';
  if (traits.does(callable, /^(back|last|tail|append|right)$/)) return 'back';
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

/** The one value that a function adds, if the container's other functions give such values back. */
export function elementOf(traits: ApiTraits, adder: Callable): ValueSlot | undefined {
  const { inputs } = traits.dataflow(adder);
  const [element, ...rest] = inputs.filter((slot) => !isPosition(adder, slot));
  const givesOne = (each: Callable): boolean =>
    (traits.does(each, TAKE) || traits.does(each, FIND) || traits.does(each, /^(top|front|back)$/)) &&
    areRelated(traits, adder, each) &&
    traits
      .dataflow(each)
      .outputs.some((slot) => areAlike(slot, element) && (slot.kind !== 'bytes' || slot.length === undefined));
  return traits.does(adder, ADD) &&
    !traits.isQuery(adder) &&
    rest.length === 0 &&
    traits.on(traits.typeOf(adder)).some(givesOne)
    ? element
    : undefined;
}

export const isRemover = (traits: ApiTraits, callable: Callable): boolean =>
  (traits.does(callable, REMOVE) || traits.does(callable, /^(clear|reset)$/)) &&
  traits.dataflow(callable).inputs.length > 0 &&
  !traits.isQuery(callable);

/** Values that are surely inside and surely outside the range that a step takes, whether or not its end counts. */
export function aroundRange(test: RelationTest, step: Step): { inside: number[]; outside: number[] } | undefined {
  const given = test.inputs(step);
  const [start, second] = given.map(({ arg }) => test.spec.valueOf(arg));
  if (
    !isProperRange(given) ||
    start === undefined ||
    second === undefined ||
    Math.max(Math.abs(start), Math.abs(second)) > 2 ** 30
  )
    return undefined;
  const end = isEnd(given[1]?.slot.name ?? '') ? second : start + second;
  const isAllowed = (value: number): boolean => value >= 0 || start < 0;
  return end > start
    ? {
        inside: [start, end - 1, Math.floor((start + end - 1) / 2)],
        outside: [start - 1, end + 1, end + 2].filter(isAllowed),
      }
    : undefined;
}

/** The key of a step, or for a finder of single values, one from inside its range. */
export function keyOfStep(test: RelationTest, step: Step, finder: Callable): readonly Key[] {
  const inside = test.traits.dataflow(finder).inputs.length === 1 ? aroundRange(test, step)?.inside : undefined;
  return inside ? [{ arg: number(inside[test.salt % inside.length] ?? 0) }] : test.inputs(step);
}

const SETTING =
  /^(set|enable|disable|config|configure|params?|tune|options?|reserve|resize|grow|shrink|limit|use|prime|reset|validate|seed|undermine|bound)$/;

/** Whether a function changes how an object works, rather than what it holds. */
export const isSetting = (traits: ApiTraits, callable: Callable): boolean =>
  traits.does(callable, SETTING) &&
  !(traits.words(callable).join() === 'set' && traits.dataflow(callable).inputs.length > 0);
