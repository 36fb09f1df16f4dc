// Checks that two values, two calls or two objects agree.
import { isText } from '../program/api.js';
import { allOf, binary, builtin, type Expression, literal, NIL, not } from '../program/expression.js';
import { ownName } from '../program/cpp-name.js';
import { named } from '../program/lexicon.js';
import { Lifetimes } from '../program/lifetimes.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, isBytes, MAX_STEPS, NULL, number, refTo, type Step } from '../program/sequence.js';
import { fitsRole } from '../program/validate.js';
import { areAlike, type ValueSlot } from './dataflow.js';
import type { SlotValue, RelationTest } from './relation-test.js';
import { drainsOf, onlyAsks, partsOf } from './sight.js';

/** One argument for an observer, such as a key or an index. */
export type Key = Pick<SlotValue, 'arg' | 'lengthArg'>;

/** How many observers without keys and with keys a comparison calls, with how many keys, and how many items it takes. */
const BREADTH = {
  brief: { plain: 5, keyed: 2, keys: 3, items: 1 },
  full: { plain: 10, keyed: 3, keys: 3, items: 4 },
};
/** A vector of structs has two levels of parts. */
const DEEPEST = 2;
/** Looking stops at this many steps, which leaves room for the cleanup. */
const CROWDED = 0.7 * MAX_STEPS;
const FARTHEST = 64;

export const breadthOf = ({ isBrief }: RelationTest): typeof BREADTH.full => BREADTH[isBrief ? 'brief' : 'full'];
export const hasRoom = ({ steps }: RelationTest, spare = 0): boolean => steps.length + spare < CROWDED;

export interface AnswerComparison {
  /** Whether floats may differ by rounding. */
  readonly isNear?: boolean;
  readonly given?: readonly Expression[];
  /** What the checks are named after, if not the function that was called. */
  readonly label?: string;
  /** How many calls lie between the compared objects and these answers. */
  readonly depth?: number;
}

export const lengthOfValue = ({ length, value, arg }: SlotValue): Expression =>
  length ?? (arg.kind === 'text' ? literal(`${arg.text}\0`.indexOf('\0')) : builtin('strlen', value));

/** Checks that two values are the same. Objects are compared by identity. */
export function checkSame(
  test: RelationTest,
  label: string,
  actual: SlotValue,
  expected: SlotValue,
  ...given: Expression[]
): void {
  if (actual.slot.kind !== 'bytes') return test.check(label, binary(actual.value, '==', expected.value), ...given);
  if (!actual.length && !expected.length)
    return test.check(label, builtin('same_text', actual.value, expected.value), ...given);
  const [length, wanted] = [lengthOfValue(actual), lengthOfValue(expected)];
  // A string cannot hold all that counted bytes can.
  const fits = actual.length ? [] : [binary(builtin('strlen', expected.value), '>=', wanted)];
  test.check(label, binary(length, '==', wanted), ...given, ...fits);
  test.check(
    label,
    builtin('same_bytes', actual.value, expected.value, wanted),
    ...given,
    binary(length, '==', wanted),
  );
}

/** Checks that two calls gave the same, to the extent that a caller may rely on. */
export function checkSameAnswers(
  test: RelationTest,
  actual: Step,
  expected: Step,
  { isNear = false, given = [], label, depth = 0 }: AnswerComparison = {},
): void {
  const callable = test.spec.get(actual.op);
  const [{ operation }, name] = [callable, label ?? callable.name];
  const [first, second] = [test.result(actual), test.result(expected)];
  const isSame = (a: Expression, b: Expression, isReal: boolean): Expression =>
    isReal && isNear ? builtin('near', a, b) : binary(a, '==', b);
  const { kind } = operation.result;
  if (kind === test.spec.get(expected.op).operation.result.kind) {
    // Two different functions that both fail may give different reasons.
    const isCompared =
      actual.op === expected.op || !callable.contract.failure
        ? []
        : [not(allOf(test.failed(actual), test.failed(expected)))];
    if (kind === 'int' || kind === 'float')
      test.check(name, isSame(first, second, kind === 'float'), ...given, ...isCompared);
    if (kind === 'pointer' && !operation.result.cpp)
      test.check(name, binary(binary(first, '==', NIL), '==', binary(second, '==', NIL)), ...given);
  }
  const worked = allOf(...given, test.succeeded(actual), test.succeeded(expected));
  const others = test.outputs(expected);
  test.outputs(actual).forEach((datum, index) => {
    const other = others[index];
    if (!other || !areAlike(datum.slot, other.slot)) return;
    if (datum.slot.kind === 'number' && datum.slot.position >= 0)
      test.check(name, isSame(datum.value, other.value, datum.slot.type.kind === 'float'), worked);
    if (datum.slot.kind === 'bytes')
      checkSame(test, name, datum, other, worked, test.isWhole(actual, datum), test.isWhole(expected, other));
    if (datum.slot.kind === 'object' && depth < DEEPEST && !test.isBrief)
      checkSameParts(test, datum, other, { isNear, given: [worked], label: name, depth: depth + 1 });
  });
}

/** Checks that two objects which calls gave have the same fields and items. A cursor is moved on a few times. */
function checkSameParts(test: RelationTest, actual: SlotValue, expected: SlotValue, comparing: AnswerComparison): void {
  const { traits, salt } = test;
  const type = actual.slot.object;
  // Which numbers a handle is made of is the library's own affair. Later calls show whether it works.
  if (named('ticket', ownName(type ?? '')) && traits.on(type).length === 0) return;
  const [isOuter, isWide] = [comparing.depth === 1, test.except !== undefined];
  const parts = traits.memoized(`compared parts ${type} ${isOuter} ${isWide}`, () => {
    const usual = traits.observerCalls(type);
    const own = partsOf(traits, type).filter(
      (each) => each.operation.kind === 'helper' || isWide || usual.includes(each),
    );
    const asked = isOuter ? usual.filter((each) => traits.dataflow(each).inputs.length === 0) : [];
    return [...new Set([...own, ...asked])].filter((each) => !traits.isUnspecified(each));
  });
  const [next] = isOuter && isWide ? drainsOf(traits, type) : [];
  const calls = [
    ...test.some(allowedOn(test, parts, actual.arg, expected.arg), BREADTH.brief.plain),
    ...allowedOn(test, next ? Array.from({ length: BREADTH.full.items }, () => next) : [], actual.arg, expected.arg),
  ];
  const position = [{ arg: number(1 + ((salt >> 3) % (salt % 4 === 0 ? FARTHEST : 4))) }];
  for (const part of calls) if (hasRoom(test)) askBoth(test, part, [actual.arg, expected.arg], position, comparing);
}

/** Makes one call on two objects, and checks that the answers agree. */
export function askBoth(
  test: RelationTest,
  observer: Callable,
  [actual, expected]: readonly [Arg, Arg],
  keys: readonly Key[],
  comparing: AnswerComparison,
): void {
  // A call that changes its object is needed by the calls after it, though no check may name it.
  const ask = (object: Arg): Step =>
    onlyAsks(test.traits, observer) ? test.observe(observer, object, keys) : test.call(observer, object, keys);
  test.optionally(() => {
    const wanted = ask(expected);
    checkSameAnswers(test, ask(actual), wanted, comparing);
  });
}

const followed = new WeakMap<RelationTest, { lifetimes: Lifetimes; count: number; last: Step | undefined }>();

/** Those of the calls that may be made on all of the objects, after the steps so far. */
export function allowedOn(test: RelationTest, callables: readonly Callable[], ...objects: Arg[]): Callable[] {
  if (callables.length === 0) return [];
  const known = followed.get(test);
  const isCurrent = known !== undefined && test.steps[known.count - 1] === known.last;
  const { lifetimes, count } = isCurrent ? known : { lifetimes: new Lifetimes(test.spec), count: 0 };
  for (const step of test.steps.slice(count)) lifetimes.apply(step);
  followed.set(test, { lifetimes, count: test.steps.length, last: test.steps.at(-1) });
  return callables.filter((callable) => {
    const { subject } = test.traits.dataflow(callable);
    const role = callable.contract.roles[subject];
    return objects.every((arg) => {
      const object = lifetimes.find(arg);
      return role?.kind === 'object' && object !== undefined && lifetimes.accepts(callable, subject, role, object, []);
    });
  });
}

const isLiteral = ({ arg }: SlotValue): boolean => arg.kind === 'number' || arg.kind === 'constant' || isBytes(arg);
const literals = new WeakMap<RelationTest, SlotValue[][]>();

/** The values that each step of the base was given, the latest steps first. */
function usedValues(test: RelationTest): SlotValue[][] {
  const used =
    literals.get(test) ??
    [test.anchor, ...test.before.toReversed(), ...test.after].map((step) => test.inputs(step).filter(isLiteral));
  literals.set(test, used);
  return used;
}

const canStandFor = (datum: SlotValue, slot: ValueSlot | undefined): boolean =>
  areAlike(datum.slot, slot) && (datum.length === undefined || slot?.length !== undefined || !isText(datum.slot.type));

function meetsConditions(test: RelationTest, observer: Callable, keys: readonly Key[]): boolean {
  const { inputs } = test.traits.dataflow(observer);
  if (!inputs.every(({ position }, index) => fitsRole(observer, position, keys[index]?.arg ?? NULL))) return false;
  const args = observer.params.map(
    (_, position) => keys[inputs.findIndex((slot) => slot.position === position)]?.arg ?? refTo({ step: -1 }),
  );
  return test.spec.satisfies({ op: observer.name, args });
}

/** Arguments that no one call was given: values of different steps, their neighbours, and positions further on. */
function mixedKeys(test: RelationTest, observer: Callable, turn: number): Key[] | undefined {
  const used = usedValues(test).flat();
  const keys = test.traits.dataflow(observer).inputs.flatMap((slot, index): Key[] => {
    const draw = Math.imul(test.salt + 7 * turn + 31 * index + 1, 0x9e37_79b1) >>> 12;
    const alike = used.filter((datum) => canStandFor(datum, slot));
    const key = alike[(draw >> 3) % alike.length];
    const role = observer.contract.roles[slot.position];
    const isOpen = role?.kind === 'number' && role.style !== 'truth' && role.constants.length === 0;
    if (!isOpen || slot.type.kind !== 'int') return key ? [key] : [];
    const near = (test.spec.valueOf(key?.arg) ?? 0) + (draw % 3) - 1;
    const isNear = key !== undefined && draw % 8 < 5 && near >= 0 && near < 2 ** (8 * slot.type.bytes - 1);
    return [{ arg: number(isNear && Number.isSafeInteger(near) ? near : (draw >> 3) % (draw % 2 ? 8 : FARTHEST)) }];
  });
  return meetsConditions(test, observer, keys) ? keys : undefined;
}

/**
 * Arguments to try for an observer: those that the sequence has used, the latest first, and the first three positions.
 */
export function keysFor(test: RelationTest, observer: Callable): Key[][] {
  const { inputs } = test.traits.dataflow(observer);
  const used = usedValues(test).flatMap((data) =>
    data
      .map((_, start) => data.slice(start, start + inputs.length))
      .filter((run) => run.length === inputs.length && run.every((datum, index) => canStandFor(datum, inputs[index]))),
  );
  const small = inputs.every(({ kind, type }) => kind === 'number' && !(type.kind === 'int' && type.group))
    ? [0, 1, 2].map((value) => inputs.map(() => ({ arg: number(value) })))
    : [];
  const role = observer.contract.roles[inputs[0]?.position ?? -1];
  const all: Key[][] =
    role?.kind === 'number' && (role.style === 'index' || role.style === 'truth')
      ? [...small, ...used]
      : [...used, ...small];
  const distinct = new Map(all.map((keys) => [JSON.stringify(keys.map(({ arg }) => arg)), keys]));
  return [...distinct.values()].filter((keys) => meetsConditions(test, observer, keys));
}

/** Picks some of the observers, each with its arguments. */
export function chooseObserverCalls(
  test: RelationTest,
  observerCalls: readonly Callable[],
): (readonly [Callable, readonly Key[]])[] {
  const most = breadthOf(test);
  const isKeyed = (observer: Callable): boolean => test.traits.dataflow(observer).inputs.length > 0;
  const someKeys = (observer: Callable): Key[][] => {
    const used = keysFor(test, observer);
    const mixed = test.isBrief ? undefined : mixedKeys(test, observer, observerCalls.indexOf(observer));
    // The latest key is the one that the call under test has touched.
    const latest = test.isBrief ? [] : used.slice(0, 1);
    const others = test.some(used.slice(latest.length), most.keys - latest.length - (mixed ? 1 : 0));
    return [...latest, ...(mixed ? [mixed] : []), ...others];
  };
  const plain = observerCalls.filter((observer) => !isKeyed(observer));
  return [
    ...test.some(plain, most.plain).map((observer) => [observer, []] as const),
    ...test
      .some(observerCalls.filter(isKeyed), most.keyed)
      .flatMap((observer) => someKeys(observer).map((keys) => [observer, keys] as const)),
  ];
}

/** The premise that a position is below the size, where the observer does not check that itself. */
function isInRange(test: RelationTest, observer: Callable, subject: Arg, keys: readonly Key[]): Expression[] {
  const [slot] = test.traits.dataflow(observer).inputs;
  const [role, size] = [observer.contract.roles[slot?.position ?? -1], test.traits.size(test.traits.typeOf(observer))];
  if (role?.kind !== 'number' || role.style !== 'index' || !size || observer.contract.failure) return [];
  return [binary(test.result(test.observe(size, subject)), '>', literal(test.spec.valueOf(keys[0]?.arg) ?? 0))];
}

/** Checks that the observers give the same for two objects. */
export function checkSameObserverCalls(
  test: RelationTest,
  actual: Arg,
  expected: Arg,
  observerCalls: readonly Callable[],
  isNear = false,
): void {
  const compared = observerCalls.filter(({ name }) => !test.except?.includes(name));
  const calls = chooseObserverCalls(test, allowedOn(test, compared, actual, expected));
  for (const [index, [observer, keys]] of calls.entries()) {
    if (index > 0 && !hasRoom(test)) return;
    test.optionally(() => {
      const given = isInRange(test, observer, expected, keys);
      askBoth(test, observer, [actual, expected], keys, { isNear, given });
    });
  }
}
