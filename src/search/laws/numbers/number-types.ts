// Finds the types whose objects stand for numbers or dates: how to make one of a given value, and how to read it.
import { RESULT } from '../../../program/sequence.js';
import type { ApiSpec, Callable } from '../../../program/api-spec.js';
import { firstOfEach, groupBy } from '../../../program/lists.js';
import { constructorName } from '../../../program/operation.js';
import { typeAt } from '../../../relations/numbers/calls.js';
import { civilOf } from '../../../relations/numbers/calendar.js';
import { floorOf, isZero, ONE } from '../../../relations/numbers/exact.js';
import type { Notation, PartReader, NumberSlot, ValueMaking } from '../../../relations/numbers/formula.js';
import { isDated, readParts } from '../../../relations/numbers/notations.js';
import type { ApiTraits } from '../../../relations/traits.js';

import { hasMaker } from '../../oracles/irregular.js';
import { type OperandSource, objectPosition } from './cases.js';
import type { NumberSample, NumberSampler } from './sampler.js';
import { factorsNear, type Hypothesis, screen } from './screen.js';
import {
  directShapes,
  gettersOf,
  isWritable,
  NUMERALS,
  type NumberLore,
  type NumberType,
  PLAIN,
  portsOf,
  printersOf,
  typeOfObject,
} from './shapes.js';

const SAMPLES = 8;
const MOST = { types: 16, makers: 10, functions: 8 };
const SUBSECONDS = ['1000000000', '1000000', '1000'];

const UNIX_COUNTS = ['1', '86400'].map((per): Notation => ({ kind: 'count', per }));

const PAIRS: readonly Notation[] = [
  { kind: 'fraction' },
  { kind: 'decimal', per: '10' },
  { kind: 'decimal', per: '1/10' },
  ...[...SUBSECONDS, '100'].map((per) => ({ kind: 'split', per }) as const),
];

/** The notations of this many parts. */
function notationsOf(parts: number): readonly Notation[] {
  if (parts < 3) return parts === 1 ? [PLAIN] : PAIRS;
  return parts === 7
    ? SUBSECONDS.map((per) => ({ kind: 'date', per }))
    : parts === 3 || parts === 6
      ? [{ kind: 'date' }]
      : [];
}

function makingsOf(callable: Callable, type: string): Omit<ValueMaking, 'factor'>[] {
  const { numbers, texts, arrays, objects } = portsOf(callable);
  const position = objectPosition(callable);
  const fills =
    objects.length === 0 || (objects.length === 1 && objects[0] === position && isWritable(callable, position));
  if (
    typeOfObject(callable, position) !== type ||
    !fills ||
    arrays.length > 0 ||
    texts.length + Math.sign(numbers.length) !== 1
  )
    return [];
  const notations =
    texts.length > 0 ? NUMERALS : [...notationsOf(numbers.length), ...(numbers.length === 1 ? UNIX_COUNTS : [])];
  return notations.map((notation) => ({ op: callable.name, notation, at: [...texts, ...numbers] }));
}

/** The getters that give each part of a date, as far as there are any. */
function dateReaders(getters: readonly NumberSlot[], samples: readonly NumberSample[]): NumberSlot[] {
  const partsOf = ({ operands: [date] }: NumberSample): number[] => {
    const days = date?.value ?? ONE;
    const [{ year, month, day }, second] = [
      civilOf(Number(floorOf(days))),
      Number(floorOf(days.sub(floorOf(days)).mul(86_400))),
    ];
    return [year, month, day, Math.floor(second / 3600), Math.floor(second / 60) % 60, second % 60];
  };
  const hasTime = samples.some((sample) => partsOf(sample).slice(3).some(Boolean));
  const found = [0, 1, 2, 3, 4, 5]
    .slice(0, hasTime ? 6 : 3)
    .map((part) =>
      getters.find((getter) =>
        samples.every((sample) => sample.read(getter)?.value.equals(partsOf(sample)[part] ?? 0)),
      ),
    );
  return found.includes(undefined) ? [] : found.flatMap((each) => each ?? []);
}

/** Each way of reading that gives back what a maker was given. */
async function readingsAfter(
  sampler: NumberSampler,
  type: string,
  making: Omit<ValueMaking, 'factor'>,
): Promise<NumberType[]> {
  const { traits, strict } = sampler.learning.oracles;
  const callable = strict.get(making.op);
  const at = [objectPosition(callable)];
  const isInt = ({ op, position }: PartReader): boolean => typeAt(strict.get(op), position).kind === 'int';
  const getters = gettersOf(traits, type)
    .filter(isInt)
    .map((reader) => ({ notation: PLAIN, at, readers: [reader] }));
  const printers = printersOf(traits, type).flatMap((reader) =>
    NUMERALS.map((notation) => ({ notation, at, readers: [reader] })),
  );
  const shape = {
    callable,
    inputs: [{ notation: making.notation, at: making.at }],
    outputs: [...getters, ...printers],
  };
  const sources = Array.from(
    { length: SAMPLES },
    (): OperandSource => (ports) => ports.map((port) => sampler.draws.mild('small', 0, port)),
  );
  const samples = await sampler.sample(shape, sources, 1);
  const [first] = samples;
  if (!first || samples.length < SAMPLES - 2) return [];
  const isDate = isDated(making.notation);
  const pairs = getters.flatMap((one) =>
    getters.flatMap((other) => (one === other ? [] : PAIRS.map((notation) => ({ notation, parts: [one, other] })))),
  );
  const ways: { notation: Notation; parts: readonly NumberSlot[] }[] = [
    ...(isDate ? [{ notation: { kind: 'date' } as const, parts: dateReaders(getters, samples) }] : pairs),
    ...[...printers, ...getters]
      .filter(({ notation }) => isDated(notation) === isDate)
      .map((each) => ({ notation: each.notation, parts: [each] })),
  ];
  return ways.flatMap(({ notation, parts }) => {
    const valueIn = (sample: NumberSample) =>
      parts.length === 1 && parts[0]
        ? sample.read(parts[0])?.value
        : readParts(
            notation,
            parts.map((part) => sample.read(part)?.value),
          )?.value;
    const [got, meant] = [valueIn(first), first.operands[0]?.value];
    const factor = got && meant && !isZero(meant) && parts.length > 0 ? got.div(meant) : undefined;
    if (!factor || !(factor.equals(ONE) || (making.at.length === 1 && factorsNear(factor, 0).length > 0))) return [];
    const agreeing = samples.filter((sample) => valueIn(sample)?.equals(sample.operands[0]?.value.mul(factor) ?? 0));
    const readers = parts.flatMap((part) => part.readers ?? []);
    return agreeing.length >= SAMPLES - 2
      ? [{ notation, readers, makers: [{ ...making, factor: factor.toFraction() }] }]
      : [];
  });
}

/** A struct that the library does not make is filled by hand, so only what its functions do tells its notation. */
function byHand(traits: ApiTraits, type: string): NumberType[] {
  const { spec } = traits;
  const fields = gettersOf(traits, type).filter(({ op }) => spec.get(op).operation.kind === 'read');
  const record = spec.api.records.find(({ name }) => name === type);
  if (!record || hasMaker(spec, record) || !fields.every(({ op }) => spec.get(op).operation.result.kind === 'int'))
    return [];
  const leading = [7, 6, 3, 2, 1]
    .filter((count) => count <= fields.length && count >= fields.length - (count > 1 ? 2 : 0))
    .flatMap((count) => notationsOf(count).map((notation) => ({ notation, readers: fields.slice(0, count) })));
  const others: Omit<NumberType, 'makers'>[] =
    fields.length === 3
      ? [
          { notation: { kind: 'date' }, readers: fields.toReversed() },
          { notation: { kind: 'week' }, readers: fields },
        ]
      : fields.length === 2
        ? [{ notation: { kind: 'ordinal' }, readers: fields }]
        : [];
  const instants =
    fields.length === 2 || fields.length === 3
      ? SUBSECONDS.map((per) => ({ notation: { kind: 'instant', per } as const, readers: fields.slice(0, 2) }))
      : [];
  return [...leading, ...others, ...instants].map((each) => ({
    ...each,
    makers: [{ op: constructorName(type), notation: each.notation, at: [], factor: '1' }],
  }));
}

/** Those that hold more kinds of value come first. */
const reachOf = ({ notation, at }: Pick<ValueMaking, 'notation' | 'at'>): number =>
  at.length > 1 ? 0 : notation.kind === 'plain' ? 2 : 1;

async function candidatesFor(sampler: NumberSampler, type: string): Promise<NumberType[]> {
  const { traits, strict } = sampler.learning.oracles;
  if (gettersOf(traits, type).length + printersOf(traits, type).length === 0) return [];
  const makers = strict.callables.filter(
    ({ operation, contract }) => !contract.unusable && (operation.kind === 'call' || operation.form === 'constructor'),
  );
  const found: NumberType[] = [];
  for (const makings of makers
    .map((each) => makingsOf(each, type))
    .filter(({ length }) => length > 0)
    .slice(0, MOST.makers))
    for (const making of makings) found.push(...(await readingsAfter(sampler, type, making)));
  const joined = [...groupBy(found, ({ notation, readers }) => JSON.stringify([notation, readers])).values()].map(
    (group) => ({
      ...group[0],
      makers: firstOfEach(
        group.flatMap((each) => each.makers),
        ({ op }) => op,
      ).sort((a, b) => reachOf(a) - reachOf(b)),
    }),
  );
  const worth = ({ makers: own, readers }: NumberType): number =>
    2 * own.length + Math.min(readers.length, 2) + Number(own.some(({ at }) => at.length > 1));
  // After a maker of whole numbers, any field that stays at 0 or 1 looks like a scale or a denominator.
  const full = joined.filter(({ makers: own, readers }) => readers.length > 1 && own.some(({ at }) => at.length > 1));
  return (full.length > 0 ? full : joined).sort((a, b) => worth(b) - worth(a)).slice(0, PAIRS.length);
}

/** Any struct can be read as a number. What shows that it is one is arithmetic on two of them, a text, or a calendar. */
function isTelling({ arithmetic: { meaning, equation } }: Hypothesis, { readers }: NumberType): boolean {
  const quantities = [...equation.inputs, equation.output];
  const own = quantities.filter((each) => each.readers === readers);
  const isCalendar =
    own.some(({ notation }) => isDated(notation)) &&
    !(own.length === 2 && quantities.length === 2 && own[0]?.at[0] === own[1]?.at[0]);
  const isWorded = readers.length > 1 && quantities.some(({ notation }) => notation.kind === 'numeral');
  return (
    own.length > 0 &&
    meaning.gives !== 'truth' &&
    meaning.gives !== 'sign' &&
    (isCalendar || isWorded || (own.length > 2 && meaning.gives === 'number' && equation.grid !== 'step'))
  );
}

/** The notation under which most functions make sense. */
async function bestFor(
  sampler: NumberSampler,
  lore: NumberLore,
  type: string,
  candidates: readonly NumberType[],
): Promise<NumberType | undefined> {
  const { traits } = sampler.learning.oracles;
  const uses = ({ contract }: Callable): number =>
    [...contract.roles, ...contract.yields].filter((each) => 'type' in each && each.type === type).length;
  const users = traits.calls
    .filter((each) => uses(each) > 0)
    .sort((a, b) => Math.min(uses(b), 3) - Math.min(uses(a), 3));
  let [best, most] = [undefined as NumberType | undefined, 0];
  for (const candidate of candidates) {
    const tried = { ...lore, types: new Map([...lore.types, [type, candidate]]) };
    const shapes = users
      .map((each) => directShapes(traits, tried, each).slice(0, 3))
      .filter(({ length }) => length > 0)
      .slice(0, MOST.functions);
    let score = 0;
    for (const [index, own] of shapes.entries()) {
      if (score + shapes.length - index <= most || sampler.learning.isOver()) break;
      const telling: Hypothesis[] = [];
      for (const shape of own)
        if (telling.length === 0)
          telling.push(...(await screen(sampler, shape)).filter((each) => isTelling(each, candidate)));
      score += Math.max(0, ...telling.map(({ support }) => support));
    }
    // The sum of two sizes is no sign of a number, since that is also what joining two collections gives.
    if (score > most && (score > 1 || candidate.notation.kind !== 'plain')) [best, most] = [candidate, score];
  }
  return best;
}

/** A standard duration stands for its count. */
const durations = (spec: ApiSpec): [string, NumberType][] =>
  spec.callables.flatMap(({ name }) => {
    const [, type] = /^(std::chrono::duration<.*>)::count$/.exec(name) ?? [];
    const makers = [{ op: `${type}::new`, notation: PLAIN, at: [0], factor: '1' }];
    return type ? [[type, { notation: PLAIN, readers: [{ op: name, position: RESULT }], makers }]] : [];
  });

export async function numberTypes(sampler: NumberSampler, lore: NumberLore): Promise<Map<string, NumberType>> {
  const { learning } = sampler;
  const mentioned = learning.oracles.traits.calls.flatMap(({ contract }) => [
    ...new Set([...contract.roles, ...contract.yields].flatMap((each) => ('type' in each ? each.type : []))),
  ]);
  const ranked = [...groupBy(mentioned, (type) => type)]
    .filter(([type]) => !type.startsWith('std::'))
    .sort(([, a], [, b]) => b.length - a.length);
  const types = new Map(durations(learning.oracles.strict));
  for (const [type] of ranked.slice(0, MOST.types)) {
    if (learning.isOver()) break;
    const made = await bestFor(sampler, { ...lore, types }, type, await candidatesFor(sampler, type));
    const isRich = made?.makers.some((maker) => reachOf(maker) < 2);
    const best = isRich
      ? made
      : ((await bestFor(sampler, { ...lore, types }, type, byHand(learning.oracles.traits, type))) ?? made);
    if (best) types.set(type, best);
  }
  return types;
}
