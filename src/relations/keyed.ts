// Functions that store, find and remove by a key, a member or a position.
import { quotesOf, saying } from '../contracts/docs/phrases.js';
import type { Callable } from '../program/api-spec.js';
import { binary, type Expression, literal } from '../program/expression.js';
import { isTruthType } from '../program/failure.js';
import { mentions, named, namedOnly } from '../program/lexicon.js';
import { number, type Step } from '../program/sequence.js';
import type { Key } from './compare.js';
import { areAlike, type Dataflow, isFallback, type ValueSlot } from './dataflow.js';
import type { RelationTest, SlotValue } from './relation-test.js';
import type { ApiTraits } from './traits.js';

export function isPosition({ contract }: Callable, slot: ValueSlot | undefined): boolean {
  const role = contract.roles[slot?.position ?? -1];
  return role?.kind === 'number' && role.style === 'index' && slot?.name !== 'id';
}

/** Whether two functions speak of the same kind of thing, as `put_text` and `get_text` do. */
export function areRelated(traits: ApiTraits, a: Callable, b: Callable): boolean {
  const [ours, theirs] = [a, b].map((each) => traits.nouns(each, 'changes', 'finds', 'filler', 'resets', 'replaces'));
  return (
    ours === theirs || (theirs === '' && traits.does(b, 'predicate')) || (ours === '' && traits.does(a, 'removes'))
  );
}

export function isFinder(traits: ApiTraits, callable: Callable): boolean {
  const { inputs } = traits.dataflow(callable);
  const takesKey = inputs.length > 0 && inputs.every(({ kind }) => kind === 'number' || kind === 'bytes');
  return (
    traits.does(callable, 'finds', 'searches') &&
    !traits.does(callable, 'inexact') &&
    traits.isQuery(callable) &&
    takesKey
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
    test.traits.does(finder, 'predicate') ||
    (isTruthType(result) && test.traits.dataflow(finder).outputs.every(({ position }) => position < 0));
  const hasCodes = finder.contract.resultNames.some(({ value }) => value >= 0);
  if (answersYes && result.kind === 'int' && !hasCodes)
    return binary(test.result(step), finder.contract.failure && result.signed ? '>' : '!=', literal(0));
  if (isTruthType(result)) return binary(test.result(step), '!=', literal(0));
  return finder.contract.success && test.succeeded(step);
}

/** If the inputs are a range, the premise that it is not empty. Its start then counts as the key. */
export function isProperRange([start, end]: readonly SlotValue[]): Expression | undefined {
  if (!start || end?.slot.kind !== 'number' || start.slot.kind !== 'number') return undefined;
  if (namedOnly('endOfRange', end.slot.name)) return binary(start.value, '<', end.value);
  return namedOnly('extent', end.slot.name) ? binary(end.value, '>', literal(0)) : undefined;
}

/** Whether a container holds each key at most once. */
export function isUnique(traits: ApiTraits, type: string | undefined): boolean {
  const adders = traits.on(type).filter((each) => traits.does(each, 'stores'));
  const isByName = ({ inputs }: Dataflow): boolean => inputs.length > 1 && inputs[0]?.kind === 'bytes';
  const setsByName =
    adders.every((each) => traits.does(each, 'sets')) && adders.some((each) => isByName(traits.dataflow(each)));
  if (named('multiple', type ?? '') || saying(adders, 'duplicatesKept', 'general')) return false;
  return setsByName || named('uniqueKeys', type ?? '') || saying(adders, 'oneOfEach') !== undefined;
}

/** The end of a sequence at which a function works, going by its name and then its docs. */
export function endOf(traits: ApiTraits, callable: Callable): 'front' | 'back' | undefined {
  const opening = quotesOf(callable, 'own').find(({ about }) => !about)?.text ?? '';
  const ends = ['front', 'back'] as const;
  const [said, other] = ends.filter((end) => mentions(end, opening) && !mentions('priority', opening));
  return ends.find((end) => traits.does(callable, end)) ?? (other ? undefined : said);
}

/** The one value that a function adds, if the container's other functions give such values back. */
export function elementOf(traits: ApiTraits, adder: Callable): ValueSlot | undefined {
  const { inputs } = traits.dataflow(adder);
  const [element, ...rest] = inputs.filter((slot) => !isPosition(adder, slot));
  const givesOne = (each: Callable): boolean =>
    traits.does(each, 'handsOver', 'finds', 'ends') &&
    areRelated(traits, adder, each) &&
    traits
      .dataflow(each)
      .outputs.some((slot) => areAlike(slot, element) && (slot.kind !== 'bytes' || slot.length === undefined));
  const addsOne = traits.does(adder, 'stores') && !traits.isQuery(adder) && rest.length === 0;
  return addsOne && traits.on(traits.typeOf(adder)).some(givesOne) ? element : undefined;
}

export const isRemover = (traits: ApiTraits, callable: Callable): boolean =>
  traits.does(callable, 'removes', 'resets') &&
  traits.dataflow(callable).inputs.length > 0 &&
  !traits.isQuery(callable);

/** Values that are surely inside and surely outside the range that a step takes, whether or not its end counts. */
export function aroundRange(test: RelationTest, step: Step): { inside: number[]; outside: number[] } | undefined {
  const given = test.inputs(step);
  const [start, second] = given.map(({ arg }) => test.spec.valueOf(arg));
  if (!isProperRange(given) || start === undefined || second === undefined) return undefined;
  const end = namedOnly('endOfRange', given[1]?.slot.name ?? '') ? second : start + second;
  const isAllowed = (value: number): boolean => value >= 0 || start < 0;
  if (end <= start || Math.max(Math.abs(start), Math.abs(second)) > 2 ** 30) return undefined;
  const inside = [start, end - 1, Math.floor((start + end - 1) / 2)];
  return { inside, outside: [start - 1, end + 1, end + 2].filter(isAllowed) };
}

/** The key of a step, or for a finder of single values, one from inside its range. */
export function keyOfStep(test: RelationTest, step: Step, finder: Callable): readonly Key[] {
  const inside = test.traits.dataflow(finder).inputs.length === 1 ? aroundRange(test, step)?.inside : undefined;
  return inside ? [{ arg: number(inside[test.salt % inside.length] ?? 0) }] : test.inputs(step);
}

/** Whether a function changes how an object works, rather than what it holds. */
export const isSetting = (traits: ApiTraits, callable: Callable): boolean =>
  traits.does(callable, 'configures') &&
  !(traits.nouns(callable, 'sets') === '' && traits.dataflow(callable).inputs.length > 0);
