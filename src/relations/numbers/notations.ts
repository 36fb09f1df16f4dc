// From the parts of a value, as a run shows them, to the number that they stand for.
import { civilOf, dayNumber, isDate, isPastMonthEnd, isYear, ordinalDate, weekDate } from './calendar.js';
import { type Exact, floorOf, isNegative, isWhole, ONE, power, ratio, stored, ZERO } from './exact.js';
import type { Notation } from './formula.js';
import { DAY_SECONDS, IMPROPER, readIsoDate, readNumeral, type Spelled } from './numerals.js';

export type ValuePart = Exact | string;
export type NumberReading = Pick<Spelled, 'value'> & Partial<Spelled>;

const MOST_PLACES = 40;

export const isDated = ({ kind }: Notation): boolean =>
  ['date', 'week', 'ordinal', 'count', 'instant', 'iso'].includes(kind);
export const isWritten = ({ kind }: Notation): boolean => kind === 'numeral' || kind === 'iso';
export const isImproper = (reading: NumberReading | undefined): boolean => reading?.spelling === IMPROPER;
export const isInCalendar = (days: Exact): boolean => isYear(civilOf(Number(floorOf(days))).year);

function dateOf(parts: readonly Exact[], per: Exact): NumberReading | undefined {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0, rest = 0] = parts.map(Number);
  const limits = [24, 60, 60, Number(per)];
  if (isPastMonthEnd(year, month, day)) return { value: ratio(dayNumber(year, month, day)), spelling: IMPROPER };
  if (
    !isDate(year, month, day) ||
    [hour, minute, second, rest].some((each, at) => each < 0 || each >= (limits[at] ?? 0))
  )
    return undefined;
  const seconds = ratio(rest)
    .div(per)
    .add(BigInt(3600 * hour + 60 * minute + second));
  return { value: seconds.div(DAY_SECONDS).add(BigInt(dayNumber(year, month, day))) };
}

function numberOf(
  { kind, per: unit = '1', epoch = '0' }: Notation,
  parts: readonly Exact[],
): NumberReading | undefined {
  const [[first = ZERO, second = ZERO, third = ZERO], per] = [parts, stored(unit)];
  const having = (value: Exact | undefined | false): NumberReading | undefined => (value ? { value } : undefined);
  if (kind === 'plain') return { value: first };
  if (!parts.every(isWhole)) return undefined;
  switch (kind) {
    case 'fraction':
      return having(second.gt(0n) && first.div(second));
    case 'decimal': {
      const step = second.abs().lte(MOST_PLACES) && power(10, Number(per.gt(ONE) ? second.neg() : second));
      return step ? { value: first.mul(step), step } : undefined;
    }
    case 'split':
      return having(!isNegative(second) && second.lt(per) && first.add(second.div(per)));
    case 'instant': {
      const days = numberOf({ kind: 'split', per: unit }, parts)?.value.div(DAY_SECONDS);
      return having(days && isInCalendar(days) && days);
    }
    case 'date':
      return dateOf(parts, per);
    case 'week':
    case 'ordinal': {
      const day = (kind === 'week' ? weekDate : ordinalDate)(Number(first), Number(second), Number(third));
      return day && { value: ratio(day.days), ...(day.isPastEnd && { spelling: IMPROPER }) };
    }
    default: {
      const days = first.sub(stored(epoch)).div(per);
      return having(isInCalendar(days) && days);
    }
  }
}

/** Undefined if the parts are missing, or stand for no number. */
export function readParts(notation: Notation, parts: readonly (ValuePart | undefined)[]): NumberReading | undefined {
  const [text, base] = parts;
  if (!isWritten(notation)) {
    const numbers = parts.flatMap((part) => (typeof part === 'object' ? [part] : []));
    return numbers.length === parts.length ? numberOf(notation, numbers) : undefined;
  }
  if (typeof text !== 'string') return undefined;
  if (notation.kind === 'iso') return readIsoDate(text);
  const radix = parts.length > 1 ? Number(base) : (notation.radix ?? 10);
  return radix >= 2 && radix <= 36 ? readNumeral(text, radix, notation.units) : undefined;
}
