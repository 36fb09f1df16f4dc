// Writes a number as the arguments that stand for it in some notation.
import type { CType } from '../../../program/api.js';
import { endsOf, exactly } from '../../../program/integers.js';
import type { Random } from '../../../program/random.js';
import { type Arg, number, text } from '../../../program/sequence.js';
import { civilOf, dayOfYear, isoWeekOf, monthLength, weekdayOf } from '../../../relations/numbers/calendar.js';
import {
  type Exact,
  floorOf,
  isNegative,
  isWhole,
  nearestReal,
  numeratorOf,
  power,
  ratio,
  stored,
} from '../../../relations/numbers/exact.js';
import type { Notation } from '../../../relations/numbers/formula.js';
import { isDated, isInCalendar } from '../../../relations/numbers/notations.js';
import {
  DAY_SECONDS,
  IMPROPER,
  RADIX_PREFIXES,
  readIsoDate,
  readNumeral,
  type Units,
} from '../../../relations/numbers/numerals.js';

/** The parameters through which one number goes in. */
export interface Port {
  readonly notation: Notation;
  readonly types: readonly CType[];
  /** Whether a text may be in this spelling. Without it, only the plainest are used. */
  readonly allows?: (spelling: string) => boolean;
}

const MOST_PLACES = 20;
const POWERS_OF_TEN = Array.from({ length: MOST_PLACES + 1 }, (_, at) => 10n ** BigInt(at));
const MOST_SCALE = 18;
const IMPROPER_SHARE = 0.15;
/** How many of the dates in a text go by the week or the day of the year, if those are read. */
const COUNTED_SHARE = 0.3;
const RADIXES = [2, 3, 8, 10, 16, 36];

/** How many decimals it takes to write the value exactly. */
function placesOf(value: Exact): number | undefined {
  const places = POWERS_OF_TEN.findIndex((each) => each % value.d === 0n);
  return places < 0 ? undefined : places;
}

function pointed(value: Exact, places: number): string {
  const digits = String(floorOf(value.mul(power(10, places)))).padStart(places + 1, '0');
  return places > 0 ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits;
}

function repeating(value: Exact): string | undefined {
  for (let [period, nines] = [1, 9n]; period <= 6; [period, nines] = [period + 1, 10n * nines + 9n]) {
    const places = placesOf(value.mul(nines));
    if (places === undefined) continue;
    const digits = pointed(value, places + period);
    return `${digits.slice(0, -period)}(${digits.slice(-period)})`;
  }
  return undefined;
}

/** In one unit, or in several from the largest down. */
function inUnits(random: Random, value: Exact, units: Units): string | undefined {
  const sizes = random.shuffled(Object.entries(units)).map(([unit, size]) => ({ unit, size: stored(size) }));
  const last = sizes.find(({ size }) => (placesOf(value.div(size)) ?? 9) <= (random.chance(0.15) ? 3 : 0));
  if (!last) return undefined;
  const larger = sizes.filter(
    ({ size }, at) =>
      size.gt(last.size) && isWhole(size.div(last.size)) && sizes.findIndex((each) => each.size.equals(size)) === at,
  );
  const [terms, gap] = [[] as string[], random.chance(0.15) ? ' ' : ''];
  let rest = value;
  for (const { unit, size } of random.chance(0.5)
    ? larger.slice(0, random.between(1, 3)).sort((a, b) => b.size.compare(a.size))
    : []) {
    if (rest.gte(size)) terms.push(`${floorOf(rest.div(size))}${unit}`);
    rest = rest.mod(size);
  }
  const count = rest.div(last.size);
  return [...terms, `${pointed(count, placesOf(count) ?? 0)}${terms.length > 0 ? '' : gap}${last.unit}`].join(gap);
}

/** Ways to write a value that is not negative, the plainest first. */
function spellingsOf(random: Random, value: Exact, units: Units | undefined): (string | undefined)[] {
  const [places, whole] = [placesOf(value), floorOf(value)];
  const plain = places === undefined ? value.toFraction() : pointed(value, places);
  const [shift, two] = [random.between(-4, 4), (part: bigint): string => String(part % 60n).padStart(2, '0')];
  const shifted = value.mul(power(10, -shift));
  const inRadix = Object.entries(RADIX_PREFIXES).map(([prefix, radix]) => prefix + whole.toString(radix));
  return [
    ...(units ? [1, 2, 3].map(() => inUnits(random, value, units)) : []),
    plain,
    ...(isWhole(value)
      ? [...inRadix, `0x${whole.toString(16).toUpperCase()}`, `${whole / 3600n}:${two(whole / 60n)}:${two(whole)}`]
      : [value.toFraction(), value.toFraction(true), places === undefined ? repeating(value) : undefined]),
    ...(places === undefined
      ? []
      : [
          '0'.repeat(random.pick([1, 2, 24])) + plain,
          pointed(value, Math.max(places, random.pick([1, 2, 3, 9, 18]))),
          `${pointed(shifted, placesOf(shifted) ?? 0)}e${shift}`,
          plain.replace(/^\d+/, (digits) => digits.replaceAll(/\B(?=(\d{3})+$)/g, random.pick([',', '_']))),
        ]),
  ];
}

function numeralOf(random: Random, value: Exact, { notation, allows }: Port, radix: number): string | undefined {
  const sign = isNegative(value) ? '-' : allows && random.chance(0.05) ? '+' : '';
  const digits = floorOf(value.abs()).toString(radix);
  const all = radix === 10 ? spellingsOf(random, value.abs(), notation.units) : [digits, digits.toUpperCase()];
  const texts = all.flatMap((each) => (each === undefined ? [] : sign + each));
  const isAllowed = (each: string): boolean =>
    allows?.(readNumeral(each, radix, notation.units)?.spelling ?? '') === true;
  return allows ? (random.chance(0.3) ? texts : random.shuffled(texts)).find(isAllowed) : texts[0];
}

function clockOf(days: Exact, per: Exact): bigint[] {
  const [{ year, month, day }, seconds] = [civilOf(Number(floorOf(days))), days.sub(floorOf(days)).mul(DAY_SECONDS)];
  const whole = floorOf(seconds);
  return [
    ...[year, month, day].map(BigInt),
    whole / 3600n,
    (whole / 60n) % 60n,
    whole % 60n,
    floorOf(seconds.sub(whole).mul(per)),
  ];
}

/** Now and then, where that is allowed, the day after the last of a month in the same year. */
function spoiled(random: Random, clock: readonly bigint[], { allows }: Port): readonly bigint[] {
  if (!allows?.(IMPROPER) || !random.chance(IMPROPER_SHARE)) return clock;
  const month = random.pick([2, 2, 2, 2, 4, 6, 9, 11]);
  return clock.with(1, BigInt(month)).with(2, BigInt(monthLength(Number(clock[0]), month) + 1));
}

/** The parts of a date by its week, or by its day of the year. Now and then they name the last that any year has. */
function countedParts(random: Random, kind: 'week' | 'ordinal', days: number, { allows }: Port): number[] {
  const isLast = allows?.(IMPROPER) === true && random.chance(2 * IMPROPER_SHARE);
  const { year, week } = isoWeekOf(days);
  return kind === 'week'
    ? [year, isLast ? 53 : week, weekdayOf(days)]
    : [civilOf(days).year, isLast ? 366 : dayOfYear(days)];
}

function isoOf(random: Random, days: Exact, port: Port): string | undefined {
  const { allows } = port;
  const kind = random.pick(['week', 'ordinal'] as const);
  if (allows?.(kind) && random.chance(COUNTED_SHARE)) {
    const [year, count, weekday] = countedParts(random, kind, Number(floorOf(days)), port).map(String);
    const rest = weekday ? `W${count?.padStart(2, '0')}-${weekday}` : count?.padStart(3, '0');
    return `${year?.padStart(4, '0')}-${rest}`;
  }
  const offset =
    !allows || random.chance(0.5) ? 0 : random.pick([30, 60, 330, 1439, random.below(1440)]) * random.pick([1, -1]);
  const padded = (parts: readonly (bigint | number)[], between: string): string =>
    parts.map((part) => String(part).padStart(2, '0')).join(between);
  const local = days.add(offset, 1440);
  const clock = clockOf(local, power(10, 9));
  const [year = 0n, month = 0n, day = 0n, hour = 0n, minute = 0n, second = 0n, nanos = 0n] = clock;
  const date = `${String(year).padStart(4, '0')}-${padded([month, day], '-')}`;
  const time = `${padded([hour, minute, second], ':')}${`.${String(nanos).padStart(9, '0')}`.replace(/\.?0*$/, '')}`;
  const zone = `${offset < 0 ? '-' : '+'}${padded([Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60], ':')}`;
  const zoned = `${date}T${time}${zone}`;
  const forms = offset === 0 ? [`${date}T${time}Z`, `${date}T${time}`, `${date} ${time}`, date, zoned] : [zoned];
  if (!allows) return isWhole(days) ? date : random.pick(forms.slice(0, 2));
  const written = random.shuffled(forms).find((each) => allows(readIsoDate(each)?.spelling ?? ''));
  return written?.replace(/(?<=^\d{4}-)\d\d-\d\d/, padded(spoiled(random, clock, port).slice(1, 3), '-'));
}

function partsOf(random: Random, value: Exact, port: Port): readonly (Exact | bigint | number)[] {
  const { kind, per: unit = '1', epoch = '0' } = port.notation;
  const [per, days] = [stored(unit), Number(floorOf(value))];
  switch (kind) {
    case 'fraction':
      return [numeratorOf(value), value.d];
    case 'decimal': {
      const places = Math.min(MOST_SCALE, (placesOf(value) ?? 6) + random.pick([0, 0, 0, 1, 2]));
      return [value.mul(power(10, places)), per.gt(1) ? places : -places];
    }
    case 'split':
      return [floorOf(value), value.sub(floorOf(value)).mul(per)];
    case 'instant':
      return partsOf(random, value.mul(DAY_SECONDS), { ...port, notation: { kind: 'split', per: unit } });
    case 'date':
      return spoiled(random, clockOf(value, per), port);
    case 'week':
    case 'ordinal':
      return countedParts(random, kind, days, port);
    case 'count':
      return [value.mul(per).add(stored(epoch))];
    default:
      return [value];
  }
}

function argOf(part: Exact | bigint | number | undefined, type: CType): Arg | undefined {
  const value = typeof part === 'object' ? part : ratio(part ?? 0);
  if (type.kind === 'float') {
    const real = nearestReal(value, type.bytes);
    return value.abs().lt(power(2, 120)) ? number(Number(numeratorOf(real)) / Number(real.d)) : undefined;
  }
  const [least, most] = type.kind === 'int' ? endsOf(type) : [1n, 0n];
  return floorOf(value) >= least && floorOf(value) <= most ? exactly(floorOf(value)) : undefined;
}

/** The value is rounded to what the notation holds. Undefined if it is beyond that. */
export function spell(random: Random, value: Exact, port: Port): Arg[] | undefined {
  const { notation, types } = port;
  if (isDated(notation) && !isInCalendar(value)) return undefined;
  if (notation.kind === 'numeral' || notation.kind === 'iso') {
    const radix = types.length > 1 ? random.pick(RADIXES) : notation.radix;
    const written = notation.kind === 'iso' ? isoOf(random, value, port) : numeralOf(random, value, port, radix ?? 10);
    return written === undefined ? undefined : [text(written), number(radix ?? 10)].slice(0, types.length);
  }
  const parts = partsOf(random, value, port);
  const args = types.flatMap((type, index) => argOf(parts[index], type) ?? []);
  return args.length === types.length ? args : undefined;
}
