// The ways in which a function might take numbers and give them, going by its types alone.
import { type CType, isNumber, isText, pointee } from '../../../program/api.js';
import type { Callable } from '../../../program/api-spec.js';
import { MEMORY } from '../../../program/contract.js';
import { isTruthType } from '../../../program/failure.js';
import { named } from '../../../program/lexicon.js';
import { constructorName, factsOf } from '../../../program/operation.js';
import { RESULT } from '../../../program/sequence.js';
import { isFallback } from '../../../relations/dataflow.js';
import { isPrintedInto, typeAt } from '../../../relations/numbers/calls.js';
import type { Notation, PartReader, NumberSlot } from '../../../relations/numbers/formula.js';
import type { Units } from '../../../relations/numbers/numerals.js';
import type { ApiTraits } from '../../../relations/traits.js';
import type { CallShape } from './sampler.js';

/** How the objects of one type are read and made. */
export type NumberType = Required<Pick<NumberSlot, 'notation' | 'readers' | 'makers'>>;

/** What has been found so far. */
export interface NumberLore {
  readonly types: ReadonlyMap<string, NumberType>;
  /** By the spelling of an integer type: how it counts time. */
  readonly counts: ReadonlyMap<string, Notation>;
  readonly units: readonly Units[];
}

export const PLAIN: Notation = { kind: 'plain' };
const LIST: Notation = { kind: 'list' };
export const NUMERALS: readonly Notation[] = [{ kind: 'numeral' }, { kind: 'numeral', radix: 16 }, { kind: 'iso' }];
/** The ways in which a date may come as several integers. */
const DATE_PARTS = [
  ['date', 6],
  ['date', 3],
  ['week', 3],
] as const;
const MOST = { operands: 4, getters: 10, fields: 3, sources: 8 };

const positionsOf = ({ params }: Callable): number[] => [RESULT, ...params.keys()];
export const isWritable = ({ params, operation }: Callable, position: number): boolean => {
  const type = params[position]?.type ?? operation.result;
  return pointee(type)?.isConst === false && type.cpp?.passing !== 'value';
};

const givesAt = (callable: Callable, position: number, isOfKind: (type: CType) => boolean): boolean =>
  (position === RESULT || callable.contract.roles[position]?.kind === 'cell') && isOfKind(typeAt(callable, position));
const numbersGiven = (callable: Callable): number[] =>
  positionsOf(callable).filter((at) => givesAt(callable, at, isNumber));
const textsGiven = (callable: Callable): number[] =>
  positionsOf(callable).filter((at) =>
    at === RESULT ? isText(callable.operation.result) && !callable.contract.unterminated : isPrintedInto(callable, at),
  );

/** The parameters of a function, by what can go in through them. */
export function portsOf(callable: Callable): Record<'numbers' | 'modes' | 'texts' | 'arrays' | 'objects', number[]> {
  const { params, contract } = callable;
  const having = (isSo: (role: (typeof contract.roles)[number], type: CType, at: number) => boolean): number[] =>
    contract.roles.flatMap((role, at) => (params[at] && isSo(role, params[at].type, at) ? [at] : []));
  const modes = having(
    (role, type, at) =>
      role.kind === 'number' &&
      type.kind === 'int' &&
      (type.group !== undefined ||
        role.isClosed === true ||
        isTruthType(type) ||
        (role.constants.length > 1 && named('roundingMode', params[at]?.name ?? ''))),
  );
  return {
    modes,
    numbers: having((role, _, at) => role.kind === 'number' && role.style !== 'descriptor' && !modes.includes(at)),
    texts: having(
      (role, type, at) =>
        role.kind === 'bytes' &&
        ['text', 'data'].includes(role.style) &&
        isText(type) &&
        !isPrintedInto(callable, at) &&
        !named('currency', params[at]?.name ?? ''),
    ),
    arrays: having((role, type) => role.kind === 'array' && isNumber(pointee(type) ?? type)),
    objects: having((role) => role.kind === 'object'),
  };
}

export const typeOfObject = ({ contract }: Callable, position: number): string | undefined => {
  const role = contract.roles[position];
  return role?.kind === 'object'
    ? role.type
    : contract.yields.find((made) => made.position === position && made.type !== MEMORY)?.type;
};

/** The operations that take only an object of this type, and leave it as it is. */
function observersOf(traits: ApiTraits, type: string): Callable[] {
  const isObserver = (callable: Callable): boolean => {
    const { operation, contract } = callable;
    if (
      contract.unusable ||
      !contract.roles.some((role) => role.kind === 'object' && role.type === type && role.effect === 'uses')
    )
      return false;
    const { objects, ...others } = portsOf(callable);
    const isPlain = contract.roles.every(
      ({ kind }, at) => ['object', 'cell', 'length'].includes(kind) || isPrintedInto(callable, at),
    );
    const onlyReads =
      traits.isQuery(callable) || factsOf(operation)?.params[objects[0] ?? 0]?.effects?.writes === false;
    return isPlain && onlyReads && objects.length === 1 && Object.values(others).flat().length === 0;
  };
  return traits.memoized(`number observers ${type}`, () =>
    traits.spec.callables
      .filter(isObserver)
      .sort((a, b) => Number(a.operation.kind === 'call') - Number(b.operation.kind === 'call')),
  );
}

const readersBy =
  (positions: (callable: Callable) => number[]) =>
  (traits: ApiTraits, type: string): PartReader[] =>
    observersOf(traits, type)
      .flatMap((callable) => positions(callable).map((position) => ({ op: callable.name, position })))
      .slice(0, MOST.getters);

/** Fields come first. The length that a printer returns is no part of the value. */
export const gettersOf = readersBy((callable) => (textsGiven(callable).length > 0 ? [] : numbersGiven(callable)));
export const printersOf = readersBy(textsGiven);

function outputsAt(traits: ApiTraits, lore: NumberLore, position: number, type: string): NumberSlot[] {
  const [at, known] = [[position], lore.types.get(type)];
  const unwrap = type.startsWith('std::optional') ? traits.spec.find(`${type}::value`) : undefined;
  const inner = unwrap && lore.types.get(typeOfObject(unwrap, RESULT) ?? '');
  const isOwn = ({ op }: PartReader): boolean =>
    op === unwrap?.name || (known?.readers.some((each) => each.op === op) ?? false);
  const isField = ({ op }: PartReader): boolean => traits.spec.get(op).operation.kind !== 'call';
  const others = gettersOf(traits, type).filter((reader) => !isOwn(reader) && isField(reader));
  return [
    ...(known ? [{ ...known, at }] : []),
    ...(unwrap && (inner || isNumber(unwrap.operation.result))
      ? [{ notation: PLAIN, ...inner, at, unwrap: unwrap.name }]
      : []),
    // Such as a quotient and a remainder, or a result and its status.
    ...(others.length > MOST.fields ? [] : others).map((reader) => ({ notation: PLAIN, at, readers: [reader] })),
  ];
}

function outputsOf(traits: ApiTraits, lore: NumberLore, callable: Callable, holder = Number.NaN): NumberSlot[] {
  const cells = numbersGiven(callable).filter((at) => at !== RESULT);
  const withUnits = lore.units.map((units): Notation => ({ kind: 'numeral', units }));
  return [
    ...positionsOf(callable).flatMap((position) => {
      const type = position === holder ? undefined : typeOfObject(callable, position);
      return type !== undefined && (position === RESULT || isWritable(callable, position))
        ? outputsAt(traits, lore, position, type)
        : [];
    }),
    ...textsGiven(callable).flatMap((position) =>
      [...NUMERALS, ...withUnits].map((notation) => ({ notation, at: [position] })),
    ),
    ...(cells.length === 3 || cells.length === 6 ? [{ notation: { kind: 'date' } as const, at: cells }] : []),
    ...[...cells, ...numbersGiven(callable).filter((at) => at === RESULT)].map((position) => ({
      notation: PLAIN,
      at: [position],
    })),
  ];
}

const plainAt = (position: number): NumberSlot => ({ notation: PLAIN, at: [position] });
const byPosition = (inputs: readonly NumberSlot[]): NumberSlot[] =>
  inputs.toSorted((a, b) => (a.at[0] ?? 0) - (b.at[0] ?? 0));

/** The shapes in which a function takes its operands itself, the likeliest first. */
export function directShapes(traits: ApiTraits, lore: NumberLore, callable: Callable): CallShape[] {
  const { numbers, modes, texts, arrays, objects } = portsOf(callable);
  const { roles } = callable.contract;
  const operands = objects.flatMap((at): NumberSlot[] => {
    const [role, known] = [roles[at], lore.types.get(typeOfObject(callable, at) ?? '')];
    const push = traits.spec.find(`${typeOfObject(callable, at)}::push_back`);
    if (push?.operation.kind === 'helper' && isNumber(typeAt(push, 1)) && objects.length === 1)
      return [{ notation: LIST, at: [at], makers: [{ op: push.name, notation: LIST, at: [1], factor: '1' }] }];
    return known && role?.kind === 'object' && role.effect === 'uses' ? [{ ...known, at: [at] }] : [];
  });
  const isFilled = (at: number): boolean =>
    operands.some((each) => each.at[0] === at) ||
    (isWritable(callable, at) && traits.spec.find(constructorName(typeOfObject(callable, at) ?? '')) !== undefined);
  if (!objects.every(isFilled) || texts.length + arrays.length > 1 || numbers.length > 7) return [];
  const [plain, counted] = [
    numbers.map(plainAt),
    numbers.map((at) => ({ at: [at], notation: lore.counts.get(typeAt(callable, at).spelling) ?? PLAIN })),
  ];
  const firstCounted = counted.findIndex(({ notation }) => notation !== PLAIN);
  const areInts = numbers.every((at) => typeAt(callable, at).kind === 'int');
  const dates = (areInts ? DATE_PARTS : [])
    .filter(([kind, count]) => (kind === 'date' ? numbers.length >= count : numbers.length === count))
    .map(([kind, count]) => [{ notation: { kind }, at: numbers.slice(0, count) }, ...plain.slice(count)]);
  const layouts: NumberSlot[][] =
    texts.length > 0
      ? [
          ...NUMERALS.map((notation) => [{ notation, at: texts }, ...plain]),
          ...(numbers.length === 1 ? [[{ notation: { kind: 'numeral' } as const, at: [...texts, ...numbers] }]] : []),
        ]
      : arrays.length > 0
        ? numbers.length === 0
          ? [[{ notation: LIST, at: arrays }]]
          : []
        : [
            plain,
            ...dates,
            ...(firstCounted < 0 ? [] : [plain.with(firstCounted, counted[firstCounted] ?? plainAt(0))]),
            ...(counted.filter(({ notation }) => notation !== PLAIN).length > 1 ? [counted] : []),
          ];
  const outputs = outputsOf(traits, lore, callable);
  return layouts
    .map((layout) => ({ callable, outputs, mode: modes[0], inputs: byPosition([...operands, ...layout]) }))
    .filter(
      ({ inputs }) =>
        outputs.length > 0 &&
        inputs.length > 0 &&
        inputs.length <= MOST.operands + objects.filter((at) => isWritable(callable, at)).slice(0, 1).length,
    );
}

/** The shapes in which a getter gives a figure of what another function has just put into its object. */
export function storedShapes(traits: ApiTraits, lore: NumberLore, callable: Callable): CallShape[] {
  const own = portsOf(callable);
  const [holder = -1] = own.objects;
  const type = typeOfObject(callable, holder) ?? '';
  const outputs = outputsOf(traits, lore, callable, holder).filter(({ notation }) => notation.kind === 'plain');
  if (own.objects.length !== 1 || lore.types.has(type) || outputs.length === 0) return [];
  const keys = [...own.texts, ...own.numbers].filter((at) => !isFallback(callable.params[at]?.name ?? '')).length;
  const sources = traits.memoized(`number sources ${type}`, () =>
    traits.calls.filter((each) => {
      const [first, ...others] = portsOf(each).objects;
      const keeps =
        first === undefined
          ? each.contract.yields[0]?.type === type
          : typeOfObject(each, first) === type && !traits.isQuery(each);
      return keeps && others.length === 0;
    }),
  );
  return sources
    .flatMap((source): CallShape[] => {
      const { texts, numbers, objects } = portsOf(source);
      const all = [...texts, ...numbers].sort((a, b) => a - b);
      const at = all.slice(-1);
      // A number after the keys may be the default.
      if (
        (all.length !== keys + 1 && (own.texts.length === 0 || all.length !== own.texts.length + 1)) ||
        source === callable
      )
        return [];
      const given = typeAt(source, at[0] ?? 0);
      const converts = outputs.some((output) => typeAt(callable, output.at[0] ?? RESULT).spelling !== given.spelling);
      const kinds = isText(given)
        ? (['numeral'] as const)
        : [
            ...(keys === 0 && objects.length > 0 ? (['list'] as const) : []),
            ...(converts && traits.does(source, 'stores', 'creates') ? (['plain'] as const) : []),
          ];
      return kinds.map((kind) => ({ callable, outputs, source: source.name, inputs: [{ notation: { kind }, at }] }));
    })
    .sort((a, b) => Number(a.inputs[0]?.notation.kind === 'plain') - Number(b.inputs[0]?.notation.kind === 'plain'))
    .slice(0, MOST.sources);
}
