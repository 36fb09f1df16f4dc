// Makes and mutates numbers and named constants.
import { type Constant, type CType, type IntType, rangeOf } from '../program/api.js';
import type { NumberRole } from '../program/contract.js';
import type { Random } from '../program/random.js';
import { type Arg, number } from '../program/sequence.js';

const EDGES = [
  15, 16, 31, 32, 63, 64, 100, 127, 128, 255, 256, 257, 1000, 1024, 4096, 8192, 32_768, 65_535, 65_536,
] as const;
const FLOATS = [
  0,
  1,
  -1,
  0.5,
  1.5,
  -2.5,
  3.25,
  42,
  100,
  0.1,
  0.001,
  1234.5678,
  1e10,
  -1e10,
  1e-10,
  1 / 3,
  1e30,
] as const;
const DOUBLES = [1e300, -1e300, 1e-300, 2 ** 53, 0.1 + 0.2, 2 ** 31] as const;
const CHARACTERS = 'aZ0 ,;"\n\t\0';

const MOST_FIELDS = 2;
const FAVOUR = 0.4;

export const PLAIN_NUMBER: NumberRole = { kind: 'number', style: 'any', constants: [], combines: false, samples: [] };

function within(type: IntType, value: number): Arg {
  const [least, most] = rangeOf(type);
  return number(Math.min(most, Math.max(least, value)));
}

function oneOf(random: Random, { favoured }: NumberRole, all: readonly Constant[]): Constant | undefined {
  const liked =
    favoured && random.chance(FAVOUR) ? all.filter(({ name }) => favoured.some((each) => each.name === name)) : [];
  return random.pick(liked.length > 0 ? liked : all);
}

function constant(random: Random, role: NumberRole, type: IntType): Arg | undefined {
  const [least, most] = rangeOf(type);
  const fitting = role.constants.filter(({ value }) => value >= least && value <= most);
  const count = role.combines ? random.pick([0, 1, 1, 1, 2, 2, 3]) : 1;
  const chosen = new Set(Array.from({ length: count }, () => oneOf(random, role, fitting)));
  const names = fitting.filter((each) => chosen.has(each)).map(({ name }) => name);
  return names.length > 0 ? { kind: 'constant', names } : count === 0 ? number(0) : undefined;
}

function integer(random: Random, { style }: NumberRole, type: IntType): number {
  if (style === 'truth') return random.below(2);
  if (style === 'character') return CHARACTERS.charCodeAt(random.below(CHARACTERS.length));
  if (style === 'index') return random.chance(0.85) ? random.pick([0, 0, 1, 1, 2, 3]) : random.pick([-1, 10, 100]);
  const roll = random.fraction();
  if (roll < 0.2) return random.below(3);
  if (roll < 0.55) return random.below(style === 'size' ? 17 : 10);
  if (roll < 0.7) return random.below(48);
  if (roll < 0.88) return random.pick(EDGES);
  if (roll < 0.97) return -random.pick([1, 1, 1, 2, random.between(1, 16)]);
  const [least, most] = rangeOf(type);
  return random.chance(0.7) ? Math.min(most, 2 ** 31 - 1) : Math.max(least, -(2 ** 31));
}

export function freshNumber(random: Random, role: NumberRole, type: CType): Arg {
  const sample = random.chance(0.3) ? random.pick(role.samples) : undefined;
  if (type.kind === 'float') {
    const value = sample ?? (type.bytes > 4 && random.chance(0.2) ? random.pick(DOUBLES) : random.pick(FLOATS));
    return number(type.bytes > 4 ? value : Number.isFinite(Math.fround(value)) ? Math.fround(value) : 1);
  }
  if (type.kind !== 'int') return number(0);
  // Any other number might be a descriptor that the test's own process has open.
  if (role.style === 'descriptor') return within(type, -1);
  const isClosed = type.group !== undefined || role.combines || role.isClosed || role.fields !== undefined;
  const named =
    role.constants.length > 0 && (isClosed || random.chance(role.constants.length > 2 ? 0.7 : 0.5))
      ? constant(random, role, type)
      : undefined;
  return named ?? nameOf(role, within(type, sample ?? integer(random, role, type)));
}

/** A small positive value, which few functions refuse. Undefined for a parameter with constants or a special style. */
export function tameNumber(random: Random, role: NumberRole, type: CType): Arg | undefined {
  if (type.kind === 'float') return number(random.pick([0.25, 0.5, 0.75, 1]));
  const isPlain = role.constants.length === 0 && !role.isClosed && (role.style === 'any' || role.style === 'size');
  return type.kind === 'int' && !type.group && isPlain ? within(type, random.between(1, 8)) : undefined;
}

/** Replaces a number by the role's constant of that value, if there is one. */
export function nameOf({ constants }: NumberRole, arg: Arg): Arg {
  const named = arg.kind === 'number' ? constants.find(({ value }) => value === arg.value) : undefined;
  return named ? { kind: 'constant', names: [named.name] } : arg;
}

/** Joins one more bit-field setting to a named constant. */
export function withField(random: Random, role: NumberRole, word: Arg | undefined, value = 0): Arg | undefined {
  if (word?.kind !== 'constant' || word.names.length > MOST_FIELDS) return undefined;
  const field = oneOf(random, role, role.fields?.filter((each) => (each.value & value) === 0) ?? []);
  return field && { kind: 'constant', names: [...word.names, field.name] };
}

/** Whether the parameter takes any integer, as against a name, a flag or a descriptor. */
export const isOpenInteger = (role: NumberRole, type: CType): type is IntType =>
  type.kind === 'int' &&
  !type.group &&
  !role.combines &&
  !role.isClosed &&
  !role.fields &&
  role.style !== 'truth' &&
  role.style !== 'descriptor';

export function nearbyNumber(random: Random, role: NumberRole, type: CType, value: number | undefined): Arg {
  if (!isOpenInteger(role, type) || value === undefined || random.chance(0.6)) return freshNumber(random, role, type);
  return nameOf(
    role,
    within(type, random.pick([value + 1, value - 1, value * 2, Math.trunc(value / 2) + 0, 0 - value, value + 16])),
  );
}
