// Checks that two values, two calls or two objects agree.
import { isText } from '../program/api.js';
import { allOf, binary, builtin, type Expression, literal, NIL, not } from '../program/expression.js';
import { Lifetimes } from '../program/lifetimes.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, isBytes, number, type Step } from '../program/sequence.js';
import { areAlike } from './dataflow.js';
import type { SlotValue, RelationTest } from './relation-test.js';

/** One argument for an observer, such as a key or an index. */
export type Key = Pick<SlotValue, 'arg' | 'lengthArg'>;

const MOST_PLAIN_OBSERVER_CALLS = 5;
const MOST_KEYED_OBSERVER_CALLS = 2;
const MOST_KEYS = 3;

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
  { isNear = false, given = [] as Expression[] } = {},
): void {
  const callable = test.spec.get(actual.op);
  const { name, operation } = callable;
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
  });
}

/**
 * Arguments to try for an observer: those that the sequence has used, the latest first, and the first three positions.
 */
export function keysFor(test: RelationTest, observer: Callable): Key[][] {
  const { inputs } = test.traits.dataflow(observer);
  const steps = [test.anchor, ...test.before.toReversed(), ...test.after];
  const used = steps.flatMap((step) => {
    const data = test
      .inputs(step)
      .filter(({ arg }) => arg.kind === 'number' || arg.kind === 'constant' || isBytes(arg));
    const fits = (datum: SlotValue | undefined, index: number): boolean =>
      areAlike(datum?.slot, inputs[index]) &&
      (datum?.length === undefined || inputs[index]?.length !== undefined || !isText(datum.slot.type));
    return data
      .map((_, start) => data.slice(start, start + inputs.length))
      .filter((run) => run.length === inputs.length && run.every(fits));
  });
  const small = inputs.every(({ kind, type }) => kind === 'number' && !(type.kind === 'int' && type.group))
    ? [0, 1, 2].map((value) => inputs.map(() => ({ arg: number(value) })))
    : [];
  const role = observer.contract.roles[inputs[0]?.position ?? -1];
  const all: Key[][] =
    role?.kind === 'number' && (role.style === 'index' || role.style === 'truth')
      ? [...small, ...used]
      : [...used, ...small];
  const args = (keys: readonly Key[]): Arg[] =>
    observer.params.map(
      (_, position) =>
        keys[inputs.findIndex((slot) => slot.position === position)]?.arg ?? { kind: 'ref', ref: { step: -1 } },
    );
  const distinct = new Map(all.map((keys) => [JSON.stringify(keys.map(({ arg }) => arg)), keys]));
  return [...distinct.values()].filter((keys) => test.spec.satisfies({ op: observer.name, args: args(keys) }));
}

/** Picks a few of the observers, each with its arguments. */
function chooseObserverCalls(
  test: RelationTest,
  observerCalls: readonly Callable[],
): (readonly [Callable, readonly Key[]])[] {
  const isKeyed = (observer: Callable): boolean => test.traits.dataflow(observer).inputs.length > 0;
  return [
    ...test
      .some(
        observerCalls.filter((observer) => !isKeyed(observer)),
        MOST_PLAIN_OBSERVER_CALLS,
      )
      .map((observer) => [observer, []] as const),
    ...test
      .some(observerCalls.filter(isKeyed), MOST_KEYED_OBSERVER_CALLS)
      .flatMap((observer) => test.some(keysFor(test, observer), MOST_KEYS).map((keys) => [observer, keys] as const)),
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
  const lifetimes = new Lifetimes(test.spec, test.steps);
  const isAllowed = (observer: Callable, arg: Arg): boolean => {
    const { subject } = test.traits.dataflow(observer);
    const [role, object] = [observer.contract.roles[subject], lifetimes.find(arg)];
    return role?.kind === 'object' && object !== undefined && lifetimes.accepts(observer, subject, role, object, []);
  };
  for (const [observer, keys] of chooseObserverCalls(
    test,
    observerCalls.filter((each) => isAllowed(each, actual) && isAllowed(each, expected)),
  )) {
    test.optionally(() => {
      const given = isInRange(test, observer, expected, keys);
      const wanted = test.observe(observer, expected, keys);
      checkSameAnswers(test, test.observe(observer, actual, keys), wanted, { isNear, given });
    });
  }
}
