// A function as a model sees it: plain values in and plain values out, however its parameters pass them.
import { type CType, isData, isNumber, isText, pointee, sizeOf } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { lengthPosition, MEMORY, type Role } from '../../program/contract.js';
import { isTruthType } from '../../program/failure.js';
import { endsOf } from '../../program/integers.js';
import { rowLayout } from '../../program/rows.js';
import { type Arg, NULL, number, RESULT } from '../../program/sequence.js';
import type { ApiTraits } from '../traits.js';

export type Input =
  /** `options` are the values of an enum or a truth. A `room` is the length of a buffer for output. */
  | {
      readonly sort: 'number';
      readonly least: bigint;
      readonly most: bigint;
      readonly options?: readonly bigint[];
      readonly isRoom?: boolean;
    }
  /** One that `isCounted` comes with its length, and so may hold zeros. One with a `width` is an item of so many bytes. */
  | { readonly sort: 'text'; readonly isCounted: boolean; readonly width?: number }
  | { readonly sort: 'list'; readonly columns: readonly Input[] }
  | { readonly sort: 'peer' | 'handle' };

/** How one parameter is passed, and the inputs that it carries. */
export type Passing = { readonly inputs: readonly Input[] } & (
  | { readonly kind: 'subject' | 'peer' | 'handle' | 'number' | 'text' | 'array' | 'room' }
  | { readonly kind: 'length'; readonly of: number }
  | { readonly kind: 'fixed'; readonly arg: Arg }
  /** An object that `maker` makes. Each setter is called once on a struct, and once for each row on a vector. */
  | {
      readonly kind: 'struct' | 'vector' | 'receiver';
      readonly maker: string;
      readonly setters: readonly PlainFunction[];
    }
);

/** What can be seen of a value: itself, unless its kind is `none`, and what each accessor gives of it. */
export interface Sight {
  readonly kind: 'number' | 'text' | 'buffer' | 'pointer' | 'none';
  /** Of the number, or of an element of the buffer. */
  readonly type: CType;
  readonly parts: readonly { readonly accessor: string; readonly sight: Sight }[];
}

export interface PlainFunction {
  readonly callable: Callable;
  readonly ports: readonly Passing[];
  readonly inputs: readonly Input[];
  readonly sights: readonly { readonly position: number; readonly sight: Sight }[];
  /** The sights that show something, each before its parts. */
  readonly outputs: readonly Sight[];
  /** The position of the object of the model's type that it makes. */
  readonly made?: number;
  /** The position of the output that may be a handle, if it adds an item. */
  readonly handle?: number;
  /** What it makes is a cursor, or its subject is one. A cursor holds the rows that it has yet to give. */
  readonly cursor?: 'opens' | 'uses';
  /** The steps that it takes to look at its outputs and to release them. */
  readonly upkeep: number;
}

/** The elements of a buffer for output whose length the call is not told. */
export const FULL_ROOM = 2048;
/** Every integer up to this is exact in a float. */
const EXACT_REAL = 2n ** 20n;
/** The bytes of an item that is passed as `void *`. */
export const ITEM_WIDTH = 8;
const MOST_DEPTH = 3;
const MOST_PARTS = 6;
const MOST_INPUTS = 5;

function numberInput(type: CType, role?: Role): Input {
  const [least, most] = type.kind === 'int' ? endsOf(type) : [-EXACT_REAL, EXACT_REAL];
  const isTruth = most === 1n || (role?.kind === 'number' && role.style === 'truth');
  const isEnum = role?.kind === 'number' && (role.isClosed || (type.kind === 'int' && type.group !== undefined));
  const options = isTruth ? [1n, 0n] : isEnum ? role.constants.map(({ value }) => BigInt(value)) : undefined;
  return { sort: 'number', least, most, options };
}

/** The operations on a struct or a standard class that are not the library's own functions. */
const helpersOn = (traits: ApiTraits, type: string): readonly Callable[] =>
  traits.memoized(`helpers on ${type}`, () =>
    traits.spec.callables.filter(
      ({
        operation,
        contract: {
          roles: [role],
          unusable,
          yields,
        },
      }) =>
        operation.kind !== 'call' &&
        (operation.kind !== 'helper' || operation.name.startsWith(`${type}::`)) &&
        !unusable &&
        role?.kind === 'object' &&
        role.type === type &&
        role.effect === 'uses' &&
        yields.every((made) => made.type !== type),
    ),
  );

const blankMakerOf = (traits: ApiTraits, type: string): Callable | undefined =>
  traits.memoized(`blank ${type}`, () =>
    traits.spec.callables.find(
      ({ operation, params, contract }) =>
        operation.kind !== 'call' && params.length === 0 && !contract.unusable && contract.yields[0]?.type === type,
    ),
  );

const takes = ({ contract }: Callable, type: string): boolean =>
  contract.roles.some((role) => role.kind === 'object' && role.type === type && role.effect !== 'initialises');

/**
 * The types that a collection gives out and that stand for a part of it. A cursor has a function of its own that changes
 * it. A handle comes from a call that may add an item, and goes back to several functions of the collection.
 */
const kinOf = (traits: ApiTraits, type: string): ReadonlyMap<string, 'cursor' | 'handle'> =>
  traits.memoized(`kin of ${type}`, () => {
    const own = traits.calls.filter((each) => takes(each, type));
    const kin = new Map<string, 'cursor' | 'handle'>();
    for (const giver of own)
      for (const { type: given } of giver.contract.yields) {
        if (given === type || given === MEMORY || given.startsWith('std::') || kin.has(given)) continue;
        const steps = (each: Callable): boolean =>
          each.contract.roles.every((role, at) =>
            role.kind === 'object'
              ? at > 0 || (role.type === given && role.effect === 'uses')
              : at > 0 && (role.kind === 'cell' || role.kind === 'output'),
          ) &&
          takes(each, given) &&
          !takes(each, type) &&
          pointee(each.params[0]?.type ?? each.operation.result)?.isConst === false;
        const mayAdd = giver.params.length > 1 && !traits.isQuery(giver) && !traits.does(giver, 'removes', 'handsOver');
        if (mayAdd && own.filter((each) => takes(each, given)).length > 1) kin.set(given, 'handle');
        else if (!traits.does(giver, 'takesItems', 'stores') && traits.calls.some(steps)) kin.set(given, 'cursor');
      }
    return kin;
  });

/** The types of a collection's cursors. */
export const cursorsOf = (traits: ApiTraits, type: string): string[] =>
  [...kinOf(traits, type)].flatMap(([name, kind]) => (kind === 'cursor' ? [name] : []));

function partsOf(traits: ApiTraits, type: string, depth: number): Sight['parts'] {
  const accessors = depth < MOST_DEPTH ? helpersOn(traits, type) : [];
  return accessors
    .filter(({ params, operation }) => params.length === 1 && operation.result.kind !== 'void')
    .slice(0, MOST_PARTS)
    .map((each) => ({ accessor: each.name, sight: sightOf(traits, each, RESULT, each.operation.result, depth + 1) }));
}

function sightOf(traits: ApiTraits, { contract }: Callable, position: number, type: CType, depth = 0): Sight {
  const made = contract.yields.find((each) => each.position === position && each.type !== MEMORY);
  const isPointer = type.kind === 'pointer' && !type.cpp;
  if (made) return { kind: isPointer ? 'pointer' : 'none', type, parts: partsOf(traits, made.type, depth) };
  const kind = isNumber(type)
    ? 'number'
    : isText(type) && !contract.unterminated
      ? 'text'
      : isPointer
        ? 'pointer'
        : 'none';
  return { kind, type, parts: [] };
}

function compoundPort(traits: ApiTraits, type: string, isFilled: boolean): Passing | undefined {
  const maker = traits.spec.initialised.has(type) ? undefined : blankMakerOf(traits, type)?.name;
  if (maker === undefined) return undefined;
  if (isFilled) return { kind: 'receiver', maker, setters: [], inputs: [] };
  const setters = helpersOn(traits, type)
    .filter(({ operation, params }) => operation.result.kind === 'void' && params.length > 1)
    .flatMap((each) => methodOf(traits, type, each) ?? []);
  const inputs = setters.flatMap((each) => each.inputs);
  if (inputs.length === 0 || inputs.some(({ sort }) => sort !== 'number' && sort !== 'text')) return undefined;
  const isContainer = helpersOn(traits, type).some(({ name }) => name === `${type}::size`) && type.startsWith('std::');
  return isContainer
    ? { kind: 'vector', maker, setters, inputs: [{ sort: 'list', columns: inputs }] }
    : { kind: 'struct', maker, setters, inputs };
}

const fixed = (arg: Arg): Passing => ({ kind: 'fixed', arg, inputs: [] });

const ROOM: Passing = { kind: 'room', inputs: [{ sort: 'number', least: 0n, most: BigInt(FULL_ROOM), isRoom: true }] };

const isFilledArray = (role: Role | undefined, element: CType): boolean =>
  role?.kind === 'array' && element.kind === 'int' && !element.isConst;

function arrayPort(traits: ApiTraits, element: CType): Passing | undefined {
  const fields = rowLayout(traits.spec.api, element)?.fields.map(({ type }) => type) ?? [element];
  if (!fields.every((type) => isNumber(type) || isText(type))) return undefined;
  const columns = fields.map((type): Input => (isText(type) ? { sort: 'text', isCounted: false } : numberInput(type)));
  return { kind: 'array', inputs: [{ sort: 'list', columns }] };
}

function objectPort(traits: ApiTraits, type: string, callable: Callable, index: number): Passing | undefined {
  const { contract, params } = callable;
  const [role, passed] = [contract.roles[index], params[index]?.type];
  if (role?.kind !== 'object' || role.times || role.indirect || !passed) return undefined;
  const kin = kinOf(traits, type).get(role.type);
  const isBegun = role.effect === 'initialises' && (role.type === type || kin !== undefined);
  const maker = isBegun ? blankMakerOf(traits, role.type)?.name : undefined;
  if (maker !== undefined) return { kind: 'receiver', maker, setters: [], inputs: [] };
  if (kin === 'handle') return { kind: 'handle', inputs: [{ sort: 'handle' }] };
  if (role.effect !== 'uses') return undefined;
  if (kin === 'cursor') return index === 0 && !takes(callable, type) ? { kind: 'subject', inputs: [] } : undefined;
  if (role.type !== type)
    return compoundPort(
      traits,
      role.type,
      pointee(passed)?.isConst === false && (passed.cpp?.passing ?? 'reference') === 'reference',
    );
  if (passed.cpp?.passing === 'moved') return undefined;
  const first = contract.roles.findIndex(
    (each) => each.kind === 'object' && each.type === type && each.effect === 'uses',
  );
  return index === first ? { kind: 'subject', inputs: [] } : { kind: 'peer', inputs: [{ sort: 'peer' }] };
}

function portOf(traits: ApiTraits, type: string, callable: Callable, index: number): Passing | undefined {
  const { contract, params } = callable;
  const [role, passed] = [contract.roles[index], params[index]?.type];
  if (!role || !passed) return undefined;
  const [target, isCounted] = [pointee(passed) ?? passed, lengthPosition(contract, index) >= 0];
  switch (role.kind) {
    case 'object':
      return objectPort(traits, type, callable, index);
    case 'number':
      return role.style === 'descriptor' ? undefined : { kind: 'number', inputs: [numberInput(passed, role)] };
    case 'bytes': {
      // A maker that may write to a buffer is given its storage.
      const isMaker = contract.yields.some((made) => made.type === type) && !takes(callable, type);
      if (isMaker && isCounted && role.style === 'data' && !target.isConst) return ROOM;
      const width = isCounted || target.kind !== 'void' ? undefined : Math.max(role.least ?? 0, ITEM_WIDTH);
      return (role.style === 'text' || role.style === 'data') && !role.isClosed
        ? { kind: 'text', inputs: [{ sort: 'text', isCounted, width }] }
        : undefined;
    }
    case 'array':
      if (!isCounted) return undefined;
      return isFilledArray(role, target) ? ROOM : arrayPort(traits, target);
    case 'length':
      return { kind: 'length', of: role.of, inputs: [] };
    case 'unit':
      return fixed(number(1));
    case 'output':
      return isCounted ? ROOM : fixed({ kind: 'space', size: Math.max(role.size ?? 0, FULL_ROOM) });
    case 'cell':
      return fixed({ kind: 'cell', initial: target.kind === 'pointer' ? NULL : number(0) });
    case 'callback': {
      const script = role.scripts.find((each) => each === 'compare' || each === 'equal' || each === 'hash');
      return script ? fixed({ kind: 'callback', script }) : contract.nullable.includes(index) ? fixed(NULL) : undefined;
    }
    case 'context':
      return fixed(NULL);
  }
}

function sightsOf(
  traits: ApiTraits,
  type: string,
  callable: Callable,
  ports: readonly Passing[],
): PlainFunction['sights'] {
  const { contract, params, operation } = callable;
  const isOwn = (position: number): boolean =>
    contract.yields.some(
      (each) => each.position === position && (each.type === type || kinOf(traits, type).has(each.type)),
    );
  const ofParams = params.flatMap(({ type: passed }, position): PlainFunction['sights'] => {
    const [role, target] = [contract.roles[position], pointee(passed)];
    if (!target || isOwn(position)) return [];
    if (role?.kind === 'cell' || role?.kind === 'length')
      return [{ position, sight: sightOf(traits, callable, position, target) }];
    if (role?.kind === 'output' || isFilledArray(role, target))
      return isData(passed) || target.kind === 'int'
        ? [{ position, sight: { kind: 'buffer', type: target, parts: [] } }]
        : [];
    return role?.kind === 'object' && ports[position]?.kind === 'receiver'
      ? [{ position, sight: { kind: 'none', type: target, parts: partsOf(traits, role.type, 0) } }]
      : [];
  });
  const result = sightOf(traits, callable, RESULT, operation.result);
  return [{ position: RESULT, sight: isOwn(RESULT) ? { ...result, parts: [] } : result }, ...ofParams];
}

const withParts = (sight: Sight): Sight[] => [sight, ...sight.parts.flatMap((part) => withParts(part.sight))];

/** The bytes that each element of a buffer takes. */
export const widthOf = ({ type }: Sight): number => sizeOf(type);

/** Undefined if a model of `type` cannot pass one of its parameters. */
export function methodOf(traits: ApiTraits, type: string, callable: Callable): PlainFunction | undefined {
  return traits.memoized(`method ${type} ${callable.name}`, () => {
    const ports = callable.params.flatMap((_, index) => portOf(traits, type, callable, index) ?? []);
    const inputs = ports.flatMap((port) => port.inputs);
    if (ports.length < callable.params.length || inputs.length > MOST_INPUTS || callable.contract.unusable)
      return undefined;
    const { yields } = callable.contract;
    const sights = sightsOf(traits, type, callable, ports);
    const all = sights.flatMap(({ sight }) => withParts(sight));
    const kin = kinOf(traits, type);
    const [opened, given] = ['cursor', 'handle'].map((kind) => yields.find((each) => kin.get(each.type) === kind));
    const made = (opened ?? yields.find((each) => each.type === type && each.ownership === 'owned'))?.position;
    const [{ resultNames, success }, { result }] = [callable.contract, callable.operation];
    const isStatus = resultNames.length > 0 || (success !== undefined && result.kind === 'int' && result.signed);
    const numbered = sights.findLast(
      ({ position, sight }) =>
        sight.kind === 'number' && !(isStatus && position === RESULT) && !isTruthType(sight.type),
    );
    const cursor = opened
      ? 'opens'
      : cursorsOf(traits, type).some((each) => takes(callable, each))
        ? 'uses'
        : undefined;
    const accessors = all.flatMap(({ parts }) => parts).map(({ accessor }) => traits.spec.get(accessor));
    const upkeep =
      accessors.length +
      [callable, ...accessors].flatMap(({ contract }) => contract.yields).filter(({ destructor }) => destructor).length;
    const outputs = all.filter(({ kind }) => kind !== 'none');
    return { callable, ports, inputs, sights, made, upkeep, outputs, cursor, handle: (given ?? numbered)?.position };
  });
}

/** Whether it works on a collection itself, with no cursor. */
export const hasSubject = ({ ports, cursor }: PlainFunction): boolean =>
  !cursor && ports.some(({ kind }) => kind === 'subject');

/** Whether it takes every collection as const. */
export const isReadOnly = ({ ports, callable }: PlainFunction): boolean =>
  ports.every(({ kind }, index) => {
    const type = callable.params[index]?.type;
    return (kind !== 'subject' && kind !== 'peer') || !type || (pointee(type)?.isConst ?? true);
  });

/** Experiments may revise a contract. What was learned of a method stands only while this stays the same. */
export const shapeOf = ({ ports, outputs }: PlainFunction): string =>
  [...ports, ...outputs].map(({ kind }) => kind).join();
