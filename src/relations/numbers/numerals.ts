// Reads the number, or the date, that a text spells.
import { type CountedDay, dayNumber, isDate, isPastMonthEnd, ordinalDate, weekDate } from './calendar.js';
import { type Exact, ONE, power, ratio, stored, ZERO } from './exact.js';

export interface Spelled {
  readonly value: Exact;
  /** Which way of writing it is. A function may read one way and not another. */
  readonly spelling: string;
  /** What its last digit counts. */
  readonly step?: Exact;
}

/** What each unit counts, as `toFraction` writes it. */
export type Units = Readonly<Record<string, string>>;

export const RADIX_PREFIXES: Readonly<Record<string, number>> = { '0x': 16, '0b': 2, '0o': 8 };
/** The spelling of a date that does not exist. Its value runs on into the next month. */
export const IMPROPER = 'improper';
const MOST_EXPONENT = 30;

function inRadix(digits: string, radix: number): Exact | undefined {
  const values = Array.from(digits, (digit) => Number.parseInt(digit, radix));
  return values.length > 0 && !values.some(Number.isNaN)
    ? ratio(values.reduce((sum, digit) => sum * BigInt(radix) + BigInt(digit), 0n))
    : undefined;
}

function decimal(text: string): Spelled | undefined {
  const [, whole, places = '', period, exponent] =
    /^(\d+)(?:\.(?=.)(\d*)(?:\((\d+)\))?)?(?:e([-+]?\d+))?$/i.exec(text) ?? [];
  if (whole === undefined || Math.abs(Number(exponent)) > MOST_EXPONENT) return undefined;
  const step = power(10, Number(exponent ?? 0) - places.length);
  const value = step.mul(BigInt(whole + places));
  if (period)
    return { value: value.add(step.mul(BigInt(period), 10n ** BigInt(period.length) - 1n)), spelling: 'repeating' };
  const form = exponent ? 'exponent' : places ? 'point' : 'digits';
  // Below 8, it makes no difference whether a leading zero means octal.
  return { value, step, spelling: whole.startsWith('0') && Number(whole) >= 8 ? `padded ${form}` : form };
}

function withUnits(text: string, units: Units): Spelled | undefined {
  const terms = [...text.matchAll(/(\d+(?:\.\d+)?)( ?)([a-z%]+)( (?=\d))?/gi)];
  if (terms.length === 0 || terms.map(([all]) => all).join('') !== text) return undefined;
  let [value, step, last] = [ZERO, ONE, undefined as Exact | undefined];
  for (const [, digits = '', , unit = ''] of terms) {
    const [count, size] = [decimal(digits), Object.hasOwn(units, unit) ? stored(units[unit] ?? '') : undefined];
    if (!count?.step || !size || last?.lte(size) || count.spelling.startsWith('padded')) return undefined;
    [value, step, last] = [value.add(count.value.mul(size)), count.step.mul(size), size];
  }
  const marks = [terms.length > 1 && 'several', text.includes('.') && 'point', text.includes(' ') && 'spaced'];
  return { value, step, spelling: [...marks, 'units'].filter(Boolean).join(' ') };
}

function unsigned(text: string, radix: number, units: Units): Spelled | undefined {
  const prefix = text.slice(0, 2).toLowerCase();
  const marked = radix === 10 || RADIX_PREFIXES[prefix] === radix ? RADIX_PREFIXES[prefix] : undefined;
  const value = marked ? inRadix(text.slice(2), marked) : radix === 10 ? undefined : inRadix(text, radix);
  if (value)
    return { value, step: ONE, spelling: `${marked ? prefix : 'digits'}${/[A-Z]/.test(text) ? ' capitals' : ''}` };
  if (radix !== 10) return undefined;
  const [, whole, top, bottom] = /^(?:([1-9]\d*) )?(0|[1-9]\d*)\/([1-9]\d*)$/.exec(text) ?? [];
  if (top && bottom)
    return {
      value: ratio(BigInt(top), BigInt(bottom)).add(BigInt(whole ?? 0)),
      spelling: whole ? 'mixed' : 'fraction',
    };
  if (/^\d+(:[0-5]\d){2}$/.test(text))
    return {
      value: text.split(':').reduce((sum, part) => sum.mul(60n).add(BigInt(part)), ZERO),
      step: ONE,
      spelling: 'clock',
    };
  const [, separator] = /^[1-9]\d{0,2}([,_])\d{3}(?:\1\d{3})*(?:\.\d+)?$/.exec(text) ?? [];
  const plain = decimal(separator ? text.replaceAll(separator, '') : text);
  return plain && separator
    ? { ...plain, spelling: `${plain.spelling} with ${separator}` }
    : (plain ?? withUnits(text, units));
}

/** A currency's sign or code may stand before or after the number. */
export function readNumeral(text: string, radix = 10, units: Units = {}): Spelled | undefined {
  const bare = radix === 10 ? text.replace(/^(-?)(?:\$|[A-Z]{3} )/, '$1') : text;
  const [, sign = '', digits = ''] = /^([-+]?)(.*)$/s.exec(bare) ?? [];
  const found =
    unsigned(digits, radix, units) ?? (radix === 10 ? decimal(digits.replace(/ [A-Z]{3}$/, '')) : undefined);
  if (!found) return undefined;
  const spelling = sign === '+' ? `plus ${found.spelling}` : found.spelling;
  return { ...found, spelling, value: sign === '-' ? found.value.neg() : found.value };
}

const ISO =
  /^(\d{4})-(\d\d)-(\d\d)(?:([T ])([01]\d|2[0-3]):([0-5]\d):([0-5]\d(?:\.\d+)?)(Z|([-+])([01]\d|2[0-3]):([0-5]\d))?)?$/;
export const DAY_SECONDS = 86_400n;

const spelledDay = (day: CountedDay | undefined, spelling: string): Spelled | undefined =>
  day && { value: ratio(day.days), step: ONE, spelling: day.isPastEnd ? IMPROPER : spelling };

/** A date of ISO 8601, by its week, its day of the year, or its month and perhaps a time, in days since 1970 at UTC. */
export function readIsoDate(text: string): Spelled | undefined {
  const [, counted, week, weekday, ordinal] = /^(\d{4})-(?:W(\d\d)-(\d)|(\d{3}))$/.exec(text) ?? [];
  if (week) return spelledDay(weekDate(Number(counted), Number(week), Number(weekday)), 'week');
  if (ordinal) return spelledDay(ordinalDate(Number(counted), Number(ordinal)), 'ordinal');
  const [, year, month, day, separator, hour, minute, second = '0', zone, sign, zoneHour, zoneMinute] =
    ISO.exec(text) ?? [];
  const seconds = decimal(second);
  const isImproper = isPastMonthEnd(Number(year), Number(month), Number(day));
  if (!(isImproper || isDate(Number(year), Number(month), Number(day))) || !seconds?.step) return undefined;
  const minutesOf = (hours = '0', minutes = '0'): number => 60 * Number(hours) + Number(minutes);
  const minutes = minutesOf(hour, minute) + (sign === '-' ? 1 : -1) * minutesOf(zoneHour, zoneMinute);
  const time = seconds.value.add(BigInt(60 * minutes)).div(DAY_SECONDS);
  const marks = [separator, second.includes('.') && 'point', sign ? 'offset' : zone];
  return {
    value: time.add(BigInt(dayNumber(Number(year), Number(month), Number(day)))),
    step: separator ? seconds.step.div(DAY_SECONDS) : ONE,
    spelling: isImproper ? IMPROPER : ['date', ...marks].filter(Boolean).join(' '),
  };
}
