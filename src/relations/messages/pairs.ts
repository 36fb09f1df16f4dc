// A put and the get that reads back what it wrote, with the values for which that is meant to hold.
import { type CType, isData, pointee, sizeOf } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { lengthPosition, takesPath } from '../../program/contract.js';
import { binary, builtin, type Expression, literal, not, TRUE, valueAt } from '../../program/expression.js';
import { endsOf, integerOf } from '../../program/integers.js';
import { isOptional } from '../../program/pipes.js';
import { type Arg, refTo, isBytes, lengthOf, number, RESULT, refAt, type Step } from '../../program/sequence.js';
import { isStatus, type ValueSlot } from '../dataflow.js';
import { need, type RelationTest } from '../relation-test.js';
import { rolesOf } from '../streams/flow.js';
import type { ApiTraits } from '../traits.js';

export interface PutAndGet {
  readonly put: string;
  readonly get: string;
  /** The position of the value among the put's parameters, and the position at which the get gives it. */
  readonly value: number;
  readonly at: number;
  /** Where the get counts the bytes or items that it gives. Without it, it is asked for as many as were put. */
  readonly count?: number;
  /** What a number that both are given says: how many bits the value has, or which value it is. */
  readonly shared?: 'width' | 'key';
  /** The most bits, or bytes, of a value, where that is less than its type allows. */
  readonly most?: number;
  /** Negative values are not meant to be put. */
  readonly isNatural?: boolean;
  /** The get has another type of number, and refuses a value that its type cannot hold. */
  readonly converts?: boolean;
}

const MOST_INPUTS = 3;

export const isPut = (traits: ApiTraits, callable: Callable): boolean => {
  const { inputs, outputs } = traits.dataflow(callable);
  return (
    traits.typeOf(callable) !== undefined &&
    !traits.isConst(callable) &&
    !takesPath(callable.contract) &&
    inputs.length > 0 &&
    inputs.length <= MOST_INPUTS &&
    inputs.every(({ kind }) => kind !== 'object') &&
    outputs.every(({ position }) => position === RESULT) &&
    callable.contract.roles.every(({ kind }) => kind !== 'callback' && kind !== 'output')
  );
};

/** One of the accessors of the `std::optional` that a get returns, if it returns one. */
function unwrapperOf(spec: ApiSpec, { contract }: Callable, accessor: 'value' | 'has_value'): Callable | undefined {
  const made = contract.yields.find(({ position, type }) => position === RESULT && isOptional(type));
  return made && spec.find(`${made.type}::${accessor}`);
}

/** The type of what a call gives at a position. */
export function givenType(spec: ApiSpec, get: Callable, at: number): CType {
  const type = get.params[at]?.type;
  return type ? (pointee(type) ?? type) : (unwrapperOf(spec, get, 'value') ?? get).operation.result;
}

/** For each number that the get takes, the position of the put's that it repeats. Undefined if one has none. */
function sharedOf(put: Callable, get: Callable, value: number): [own: number, puts: number][] | undefined {
  const others = rolesOf(put, 'number').filter((at) => at !== value);
  const wanted = rolesOf(get, 'number');
  const named = (at: number): number | undefined =>
    others.find((each) => put.params[each]?.name === get.params[at]?.name);
  return wanted.length <= others.length
    ? wanted.map((at, index) => [at, named(at) ?? need(others.at(index - wanted.length))])
    : undefined;
}

function readingsOf(
  traits: ApiTraits,
  { kind, type }: ValueSlot,
  get: Callable,
): Pick<PutAndGet, 'at' | 'count' | 'converts'>[] {
  const cells = rolesOf(get, 'cell');
  const hasResult = !isStatus(get) || traits.dataflow(get).outputs.length === 0;
  const places = [...cells, ...(hasResult ? [RESULT] : [])];
  if (kind === 'number')
    return places.flatMap((at) => {
      const given = givenType(traits.spec, get, at).kind;
      return given === type.kind ? [{ at }] : given === 'float' && type.kind === 'int' ? [{ at, converts: true }] : [];
    });
  const isAlike = (at: number): boolean =>
    givenType(traits.spec, get, at).spelling === pointee(type)?.spelling.replace('const ', '');
  const buffers =
    kind === 'array'
      ? rolesOf(get, 'array').filter(isAlike)
      : [...rolesOf(get, 'output'), ...places.filter((at) => isData(givenType(traits.spec, get, at)))];
  return buffers.flatMap((at) => {
    const room = lengthPosition(get.contract, at);
    const counts = [
      ...(get.params[room]?.type.kind === 'pointer' ? [room] : []),
      ...places.filter((each) => givenType(traits.spec, get, each).kind === 'int'),
    ];
    return [...counts.map((count) => ({ at, count })), { at }];
  });
}

/** The ways in which types let `get` give back something that `put` was given. */
export const pairsOf = (traits: ApiTraits, put: Callable, get: Callable): PutAndGet[] =>
  put === get || rolesOf(get, 'bytes').length + rolesOf(get, 'callback').length > 0 || rolesOf(get, 'object').length > 1
    ? []
    : traits
        .dataflow(put)
        .inputs.toReversed()
        .filter(({ position }) => sharedOf(put, get, position))
        .flatMap((slot) =>
          readingsOf(traits, slot, get).map((reading) => ({
            put: put.name,
            get: get.name,
            value: slot.position,
            ...reading,
          })),
        );

/** The position of the put's number that is a width or a key. */
export const sharedPosition = (traits: ApiTraits, { put, get, value }: PutAndGet): number | undefined =>
  sharedOf(traits.spec.get(put), traits.spec.get(get), value)?.find(([, at]) => {
    const role = traits.spec.get(put).contract.roles[at];
    return role?.kind === 'number' && role.constants.length === 0 && role.style !== 'truth';
  })?.[1];

/** The least and the most integer that a pair is meant to carry, in `width` bits if it takes a width. */
export function domainOf({ spec }: ApiTraits, pair: PutAndGet, width?: number): readonly [bigint, bigint] | undefined {
  const own = spec.get(pair.put).params[pair.value]?.type;
  const types = [own, pair.converts ? own : givenType(spec, spec.get(pair.get), pair.at)];
  const ends = types.flatMap((type) => (type?.kind === 'int' ? [endsOf(type)] : []));
  const isSigned = !pair.isNatural && ends.every(([least]) => least < 0n);
  const bits = width ?? pair.most;
  const span = bits === undefined ? [] : [1n << BigInt(isSigned ? bits - 1 : bits)];
  const all = [...ends, ...span.map((each) => [-each, each - 1n] as const)];
  if (ends.length < 2) return undefined;
  return [
    all.reduce((least, [own]) => (own > least ? own : least), isSigned ? -(1n << 63n) : 0n),
    all.reduce((most, [, own]) => (own < most ? own : most), 1n << 64n),
  ];
}

/** Whether the type of number that a pair's get gives can hold this integer exactly. */
export function canGive(spec: ApiSpec, pair: PutAndGet, value: bigint): boolean {
  const type = givenType(spec, spec.get(pair.get), pair.at);
  if (type.kind === 'int') return value >= endsOf(type)[0] && value <= endsOf(type)[1];
  return BigInt(sizeOf(type) < 8 ? Math.fround(Number(value)) : Number(value)) === value;
}

/** Whether a call of the put is one that the get is meant to read back. */
export function isInDomain(traits: ApiTraits, pair: PutAndGet, { args }: Step): boolean {
  const { spec } = traits;
  const [arg, put] = [need(args[pair.value]), spec.get(pair.put)];
  const type = need(put.params[pair.value]).type;
  if (isBytes(arg) || arg.kind === 'array') {
    const told = args[lengthPosition(put.contract, pair.value)];
    const isWhole = told ? spec.valueOf(told) === lengthOf(arg) : arg.kind !== 'noise' || arg.symbols < 128;
    const endsEarly =
      arg.kind === 'text' &&
      arg.text.includes('\0') &&
      (!told || (pair.count === undefined && lengthPosition(spec.get(pair.get).contract, pair.at) < 0));
    return isWhole && !endsEarly && (lengthOf(arg) ?? 0) <= (pair.most ?? Number.POSITIVE_INFINITY);
  }
  const value = spec.valueOf(arg);
  if (value === undefined) return false;
  if (type.kind === 'float') return (pair.most === undefined && sizeOf(type) === 8) || Math.fround(value) === value;
  const width = pair.shared === 'width' ? (spec.valueOf(args[sharedPosition(traits, pair) ?? -1]) ?? 0) : undefined;
  if (
    width !== undefined &&
    (width < 1 ||
      width > (pair.most ?? 8 * Math.min(sizeOf(type), sizeOf(givenType(spec, spec.get(pair.get), pair.at)))))
  )
    return false;
  const [least, most] = need(domainOf(traits, pair, width));
  const whole = arg.kind === 'number' ? integerOf(arg) : BigInt(value);
  return whole >= least && whole <= most;
}

/** Adds the get for a put. `accept` is told when it has succeeded. Gives what is then to hold. */
export function readBack(
  test: RelationTest,
  pair: PutAndGet,
  written: Step,
  holder: Arg,
  accept: (succeeded: Expression) => void,
): Expression[] {
  const [put, get] = [test.spec.get(pair.put), test.spec.get(pair.get)];
  const arg = need(written.args[pair.value]);
  const length = lengthOf(arg);
  const given: (Arg | undefined)[] = [];
  given[test.traits.dataflow(get).subject] = holder;
  for (const [own, at] of need(sharedOf(put, get, pair.value))) given[own] = written.args[at];
  const isString = lengthPosition(put.contract, pair.value) < 0 && isBytes(arg);
  // Bytes that are written with no length are read by asking for as many. Text may need room for its terminator.
  const hasSlack = isString || (pair.count !== undefined && givenType(test.spec, get, pair.at).spelling === 'char');
  const room = (length ?? 0) + (hasSlack ? 8 : 0);
  const role = get.contract.roles[pair.at];
  if (role?.kind === 'array') given[pair.at] = { kind: 'array', items: Array.from({ length: room }, () => number(0)) };
  if (role?.kind === 'output') given[pair.at] = { kind: 'space', size: Math.max(room, role.size ?? 1) };
  if (role?.kind === 'output' && room === 0)
    need(lengthPosition(get.contract, pair.at) < 0 || pair.count !== undefined);
  const step = test.add(get, given);
  const unwrap = (accessor: 'value' | 'has_value'): Step | undefined => {
    const callable = pair.at === RESULT ? unwrapperOf(test.spec, get, accessor) : undefined;
    return callable && test.add(callable, [refTo({ step: step.id })]);
  };
  const asked = unwrap('has_value');
  // A result that is the value says nothing of success.
  const worked = asked
    ? binary(test.result(asked), '!=', literal(0))
    : [pair.at, pair.count].includes(RESULT)
      ? TRUE
      : test.succeeded(step);
  if (!pair.converts) accept(worked);
  else if (canGive(test.spec, pair, integerOf(need(arg.kind === 'number' && arg)))) test.assume(worked);
  else return [not(worked)];
  const [actual, expected] = [
    valueAt(refAt((unwrap('value') ?? step).id, pair.at)),
    need(test.inputs(written).find(({ slot }) => slot.position === pair.value)).value,
  ];
  if (length === undefined) return [binary(actual, '==', expected)];
  const bytes = arg.kind === 'array' ? length * sizeOf(givenType(test.spec, get, pair.at)) : length;
  const original = valueAt(refAt(written.id, pair.value));
  const counted = pair.count === undefined ? TRUE : binary(valueAt(refAt(step.id, pair.count)), '==', literal(length));
  const isSame =
    isString && pair.count === undefined
      ? builtin('same_text', actual, original)
      : builtin('same_bytes', actual, original, literal(bytes));
  return [counted, isSame];
}
