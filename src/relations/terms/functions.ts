// The library's functions seen as functions on values: inputs go in, outputs come out, and nothing else changes.
import { type CType, pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { PointerEffects } from '../../program/code-facts.js';
import type { Role } from '../../program/contract.js';
import { isTruthType } from '../../program/failure.js';
import type { NameConcept } from '../../program/lexicon.js';
import { factsOf } from '../../program/operation.js';
import { RESULT } from '../../program/sequence.js';
import type { ValueSlot } from '../dataflow.js';
import type { ApiTraits } from '../traits.js';

export interface Blank {
  readonly maker: Callable;
  readonly initialiser?: Callable;
}

export interface ValueFunction {
  readonly callable: Callable;
  readonly name: string;
  /** Its object is one of them. A setting, such as the calendar by which a date is moved, comes last. */
  readonly ins: readonly ValueSlot[];
  /** Of a `std::optional` or a `std::string`, what that holds. */
  readonly outs: readonly ValueSlot[];
  /** The standard type that its first output comes in, and the functions that open that. */
  readonly wrapper?: { readonly slot: ValueSlot; readonly has?: Callable; readonly get: Callable };
  /** By position: what makes an object for it to fill, and then what sets that up, if anything must. */
  readonly blanks: ReadonlyMap<number, Blank>;
  /** It leaves its result in its first operand, as `+=` does. */
  readonly isInPlace: boolean;
  /** It answers yes or no, and gives nothing else. */
  readonly isPredicate: boolean;
  /** Whether a word of its name has one of the concepts. */
  does(...concepts: NameConcept[]): boolean;
}

/** With its object, in the order of the parameters. */
export function allInputs(traits: ApiTraits, callable: Callable): ValueSlot[] {
  const { subject, inputs } = traits.dataflow(callable);
  const param = callable.params[subject];
  return [
    ...(param ? [{ ...param, position: subject, kind: 'object', object: traits.typeOf(callable) } as const] : []),
    ...inputs,
  ];
}

function isPlainRole(role: Role): boolean {
  if (role.kind === 'bytes') return role.style === 'text' || role.style === 'data';
  if (role.kind === 'object')
    return (role.effect === 'uses' || role.effect === 'initialises') && !role.indirect && role.memberOf === undefined;
  return role.kind === 'number' ? role.style !== 'descriptor' : role.kind !== 'callback';
}

function wrapperOf({ spec }: ApiTraits, slot: ValueSlot | undefined): ValueFunction['wrapper'] {
  const [has, value, text] = ['has_value', 'value', 'text'].map((name) => spec.find(`${slot?.object}::${name}`));
  const get = value ?? text;
  return slot && get?.operation.kind === 'helper' ? { slot, has, get } : undefined;
}

function blankFor(traits: ApiTraits, role: Role | undefined): Blank | undefined {
  if (role?.kind !== 'object') return undefined;
  return traits.memoized(`blank ${role.type} ${role.effect}`, () => {
    const makers = traits.spec.callables.filter(
      ({ contract }) => !contract.unusable && contract.yields[0]?.type === role.type,
    );
    const maker = makers.find(
      (each) => each.params.length === 0 && (each.operation.kind !== 'call' || traits.does(each, 'setsUp')),
    );
    if (
      maker?.operation.kind !== 'construct' ||
      role.effect === 'initialises' ||
      !traits.spec.initialised.has(role.type)
    )
      return maker && { maker };
    const initialiser = makers.find(
      ({ params, contract }) => params.length === 1 && contract.yields[0]?.position === 0,
    );
    return initialiser && { maker, initialiser };
  });
}

/** The library's own name for a kind of number, such as `instant`. */
export const unitOf = ({ typedefs }: CType): string | undefined =>
  typedefs.find((name) => !/^(?:std::)?_*(?:u?int\w*|s?size|ptrdiff|char\d+)_t$/.test(name));

/** Whether the first input is an object that can be changed, and the second a value of one of the library's own types. */
function isSetting(traits: ApiTraits, [first, second]: readonly ValueSlot[]): boolean {
  const isChanged = (type: string | undefined): boolean =>
    traits.on(type).some((each) => traits.does(each, 'stores', 'removes') && !traits.isQuery(each));
  const isValue =
    second?.kind === 'object'
      ? !isChanged(second.object) && !second.object?.startsWith('std::')
      : isAmount(second) && second && unitOf(second.type);
  return Boolean(isValue) && isChanged(first?.object);
}

function asValueFunction(traits: ApiTraits, callable: Callable): ValueFunction | undefined {
  const { name, contract, operation } = callable;
  // A struct that can only be given as NULL may be an operand.
  const lacksOperand = callable.params.some(
    ({ type }, index) =>
      contract.roles[index]?.kind === 'context' &&
      pointee(type)?.kind === 'record' &&
      !contract.nullable.includes(index),
  );
  if (!contract.roles.every(isPlainRole) || lacksOperand) return undefined;
  const { outputs, subject } = traits.dataflow(callable);
  const does = (...concepts: NameConcept[]): boolean => traits.does(callable, ...concepts);
  const effectsOn = ({ position }: ValueSlot): PointerEffects | undefined =>
    factsOf(operation)?.params[position]?.effects;
  const isWritten = (slot: ValueSlot): boolean =>
    slot.kind !== 'number' &&
    pointee(slot.type)?.isConst === false &&
    slot.type.cpp?.passing !== 'value' &&
    !(slot.position === subject && traits.isQuery(callable) && slot.position === 0) &&
    effectsOn(slot)?.writes !== false;
  const given = allInputs(traits, callable).sort((a, b) => a.position - b.position);
  const isKept = ({ position }: ValueSlot): boolean => {
    const { maker, initialiser } = blankFor(traits, contract.roles[position]) ?? {};
    return initialiser !== undefined || maker?.operation.form === 'function';
  };
  // A parameter that is only written may be the object of a setter, above all if the library sets such objects up.
  const isFilled = (slot: ValueSlot): boolean =>
    isWritten(slot) &&
    slot.kind === 'object' &&
    blankFor(traits, contract.roles[slot.position]) !== undefined &&
    ((does('parses', 'decodes', 'converts') && !isKept(slot)) ||
      (slot.position > 0 && slot.object?.startsWith('std::') === true) ||
      (effectsOn(slot)?.reads === false && !does('stores') && given.length > 1 && !isKept(slot)) ||
      (given.filter(({ object }) => object === slot.object).length > 2 && given.filter(isWritten).length === 1));
  const [filled, ins] = [given.filter(isFilled), given.filter((slot) => !isFilled(slot))];
  const [[first, second], written] = [ins, ins.filter(isWritten)];
  const isOperation =
    (ins.length === 2 && first?.object === second?.object) ||
    (does('advances', 'increments', 'decrements') && ins.length <= 2 && second?.kind !== 'bytes' && !outputs[0]);
  const isInPlace = isOperation && written.length === 1 && written[0] === first && first?.kind === 'object';
  if (!first || (written.length > 0 && !isInPlace)) return undefined;
  const made = [
    ...filled,
    ...outputs.filter(({ kind, position }) => kind !== 'pointer' && (position >= 0 || filled.length === 0)),
  ];
  const wrapper = wrapperOf(traits, made[0]);
  const isPredicate =
    !isInPlace &&
    operation.result.kind === 'int' &&
    made.every(({ position }) => position === RESULT) &&
    contract.roles.every(({ kind }) => kind !== 'output' && kind !== 'cell') &&
    (isTruthType(operation.result) || made.length === 0 || does('asksWhether'));
  const outs = isInPlace ? written : isPredicate ? [] : wrapper ? traits.dataflow(wrapper.get).outputs : made;
  const blanks = new Map(
    made.flatMap(({ position }) => {
      const blank = blankFor(traits, contract.roles[position]);
      return blank ? [[position, blank] as const] : [];
    }),
  );
  return outs.length > 0 || isPredicate
    ? {
        callable,
        name,
        ins: !isInPlace && isSetting(traits, ins) ? [...ins.slice(1), first] : ins,
        outs,
        wrapper,
        blanks,
        isInPlace,
        isPredicate,
        does,
      }
    : undefined;
}

export const valueFunction = (traits: ApiTraits, callable: Callable): ValueFunction | undefined =>
  traits.memoized(`value function ${callable.name}`, () => asValueFunction(traits, callable));

export const valueFunctions = (traits: ApiTraits): readonly ValueFunction[] =>
  traits.memoized('value functions', () => traits.calls.flatMap((each) => valueFunction(traits, each) ?? []));

/** Whether a value of one slot can stand in the other. Integers of different widths can, if the value fits. */
export function fits(a: ValueSlot | undefined, b: ValueSlot | undefined): boolean {
  if (!a || !b || a.kind !== b.kind || a.kind === 'array') return false;
  if (a.kind !== 'number') return a.object === b.object;
  const [ours, theirs] = [unitOf(a.type), unitOf(b.type)];
  const groupOf = (type: CType): string | undefined => (type.kind === 'int' ? type.group : type.kind);
  return (
    groupOf(a.type) === groupOf(b.type) &&
    isTruthType(a.type) === isTruthType(b.type) &&
    (!ours || !theirs || ours === theirs)
  );
}

export const allFit = (ours: readonly ValueSlot[], theirs: readonly ValueSlot[]): boolean =>
  ours.length === theirs.length && ours.every((slot, index) => fits(slot, theirs[index]));

/** Whether the input chooses how the function works, as a mode, a flag or a setting does. */
export function isOption({ callable, ins }: ValueFunction, { position, type }: ValueSlot): boolean {
  if (position < (ins[0]?.position ?? 0)) return true;
  const role = callable.contract.roles[position];
  const isNamed = type.kind === 'int' && type.group !== undefined;
  return role?.kind === 'number' && (isNamed || role.style === 'truth' || role.combines || role.isClosed === true);
}

/** The function that adds an item to a standard list. */
export const adderOf = ({ spec }: ApiTraits, { object }: ValueSlot): Callable | undefined =>
  object?.startsWith('std::vector') ? spec.find(`${object}::push_back`) : undefined;

export function itemSlot(traits: ApiTraits, list: ValueSlot): ValueSlot | undefined {
  const adder = adderOf(traits, list);
  return adder && traits.dataflow(adder).inputs[0];
}

/** Whether the slot is an integer that counts or measures. */
export const isAmount = (slot: ValueSlot | undefined): boolean =>
  slot?.kind === 'number' && slot.type.kind === 'int' && !slot.type.group && !isTruthType(slot.type);

/** Whether its first two inputs are of one kind, and any others are options. */
export const isBinary = (f: ValueFunction): boolean =>
  fits(f.ins[0], f.ins[1]) &&
  new Set(f.ins.slice(0, 2).map(({ kind, type }) => kind === 'number' && unitOf(type))).size === 1 &&
  f.ins.every((slot, index) => isOption(f, slot) === index > 1);

/** Whether it gives a value of the kind of its first input. */
export const isClosed = ({ ins, outs }: ValueFunction): boolean => outs.length === 1 && fits(outs[0], ins[0]);

export const canFail = ({ callable, wrapper }: ValueFunction): boolean =>
  wrapper?.has !== undefined || callable.contract.success !== undefined;

/** About this many pairs are looked at. In a large API, each function is paired only with those declared near it. */
const MOST_PAIRS = 8000;
const LEAST_REACH = 2;

export function nearPairs(all: readonly ValueFunction[]): (readonly [ValueFunction, ValueFunction])[] {
  const reach = Math.max(LEAST_REACH, Math.floor(MOST_PAIRS / all.length / 2));
  return all.flatMap((f, at) =>
    all.slice(Math.max(0, at - reach), at + reach + 1).flatMap((g) => (g === f ? [] : [[f, g] as const])),
  );
}
