import { isText } from '../program/api.js';
import { allOf, binary, builtin, type Expression, literal, NIL } from '../program/expression.js';
import { Lifetimes } from '../program/lifetimes.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, isBytes, number, type Step } from '../program/sequence.js';
import { areAlike } from './ports.js';
import type { Datum, Probe } from './probe.js';

export type Key = Pick<Datum, 'arg' | 'lengthArg'>;

const MOST_PLAIN_OBSERVER_CALLS = 5;
const MOST_KEYED_OBSERVER_CALLS = 2;
const MOST_KEYS = 3;

export const lengthOfDatum = ({ length, value, arg }: Datum): Expression =>
  length ?? (arg.kind === 'text' ? literal(`${arg.text}\0`.indexOf('\0')) : builtin('strlen', value));

/** Checks that two values are the same. Objects are the same if they are one. */
export function checkSame(probe: Probe, label: string, actual: Datum, expected: Datum, ...given: Expression[]): void {
  if (actual.port.kind !== 'bytes') return probe.check(label, binary(actual.value, '==', expected.value), ...given);
  if (!actual.length && !expected.length)
    return probe.check(label, builtin('same_text', actual.value, expected.value), ...given);
  const [length, wanted] = [lengthOfDatum(actual), lengthOfDatum(expected)];
  // A string cannot hold all that counted bytes can.
  const fits = actual.length ? [] : [binary(builtin('strlen', expected.value), '>=', wanted)];
  probe.check(label, binary(length, '==', wanted), ...given, ...fits);
  probe.check(
    label,
    builtin('same_bytes', actual.value, expected.value, wanted),
    ...given,
    binary(length, '==', wanted),
  );
}

/** Checks that two calls gave the same, to the extent that a caller may rely on. */
export function checkSameAnswers(
  probe: Probe,
  actual: Step,
  expected: Step,
  { isNear = false, given = [] as Expression[] } = {},
): void {
  const callable = probe.spec.get(actual.op);
  const { name, operation } = callable;
  const [first, second] = [probe.result(actual), probe.result(expected)];
  const isSame = (a: Expression, b: Expression, isReal: boolean): Expression =>
    isReal && isNear ? builtin('near', a, b) : binary(a, '==', b);
  const { kind } = operation.result;
  if (kind === probe.spec.get(expected.op).operation.result.kind) {
    if (kind === 'int' || kind === 'float') probe.check(name, isSame(first, second, kind === 'float'), ...given);
    if (kind === 'pointer' && !operation.result.cpp)
      probe.check(name, binary(binary(first, '==', NIL), '==', binary(second, '==', NIL)), ...given);
  }
  const worked = allOf(...given, probe.succeeded(actual), probe.succeeded(expected));
  const others = probe.outputs(expected);
  probe.outputs(actual).forEach((datum, index) => {
    const other = others[index];
    if (!other || !areAlike(datum.port, other.port)) return;
    if (datum.port.kind === 'number' && datum.port.position >= 0)
      probe.check(name, isSame(datum.value, other.value, datum.port.type.kind === 'float'), worked);
    if (datum.port.kind === 'bytes')
      checkSame(probe, name, datum, other, worked, probe.isWhole(actual, datum), probe.isWhole(expected, other));
  });
}

/** Values for a look's inputs: those that the sequence has used, the latest first, and then the first positions. */
export function keysFor(probe: Probe, observer: Callable): Key[][] {
  const { inputs } = probe.survey.ports(observer);
  const steps = [probe.anchor, ...probe.before.toReversed(), ...probe.after];
  const used = steps.flatMap((step) => {
    const data = probe
      .inputs(step)
      .filter(({ arg }) => arg.kind === 'number' || arg.kind === 'constant' || isBytes(arg));
    const fits = (datum: Datum | undefined, index: number): boolean =>
      areAlike(datum?.port, inputs[index]) &&
      (datum?.length === undefined || inputs[index]?.length !== undefined || !isText(datum.port.type));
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
        keys[inputs.findIndex((port) => port.position === position)]?.arg ?? { kind: 'ref', ref: { step: -1 } },
    );
  const distinct = new Map(all.map((keys) => [JSON.stringify(keys.map(({ arg }) => arg)), keys]));
  return [...distinct.values()].filter((keys) => probe.spec.satisfies({ op: observer.name, args: args(keys) }));
}

/** Some of the looks at a type of object, each with its keys. */
export function chooseObserverCalls(
  probe: Probe,
  observerCalls: readonly Callable[],
): (readonly [Callable, readonly Key[]])[] {
  const isKeyed = (observer: Callable): boolean => probe.survey.ports(observer).inputs.length > 0;
  return [
    ...probe
      .some(
        observerCalls.filter((observer) => !isKeyed(observer)),
        MOST_PLAIN_OBSERVER_CALLS,
      )
      .map((observer) => [observer, []] as const),
    ...probe
      .some(observerCalls.filter(isKeyed), MOST_KEYED_OBSERVER_CALLS)
      .flatMap((observer) => probe.some(keysFor(probe, observer), MOST_KEYS).map((keys) => [observer, keys] as const)),
  ];
}

/** Where a position is not checked by the function, only those below the size are asked for. */
export function isInRange(probe: Probe, observer: Callable, subject: Arg, keys: readonly Key[]): Expression[] {
  const [port] = probe.survey.ports(observer).inputs;
  const [role, size] = [
    observer.contract.roles[port?.position ?? -1],
    probe.survey.size(probe.survey.typeOf(observer)),
  ];
  if (role?.kind !== 'number' || role.style !== 'index' || !size || observer.contract.failure) return [];
  return [binary(probe.result(probe.observe(size, subject)), '>', literal(probe.spec.valueOf(keys[0]?.arg) ?? 0))];
}

/** Checks that two objects answer alike. */
export function checkSameObserverCalls(
  probe: Probe,
  actual: Arg,
  expected: Arg,
  observerCalls: readonly Callable[],
  isNear = false,
): void {
  const lifetimes = new Lifetimes(probe.spec, probe.steps);
  const isAllowed = (observer: Callable, arg: Arg): boolean => {
    const { subject } = probe.survey.ports(observer);
    const [role, object] = [observer.contract.roles[subject], lifetimes.find(arg)];
    return role?.kind === 'object' && object !== undefined && lifetimes.accepts(observer, subject, role, object, []);
  };
  for (const [observer, keys] of chooseObserverCalls(
    probe,
    observerCalls.filter((each) => isAllowed(each, actual) && isAllowed(each, expected)),
  )) {
    probe.optionally(() => {
      const given = isInRange(probe, observer, expected, keys);
      const wanted = probe.observe(observer, expected, keys);
      checkSameAnswers(probe, probe.observe(observer, actual, keys), wanted, { isNear, given });
    });
  }
}
