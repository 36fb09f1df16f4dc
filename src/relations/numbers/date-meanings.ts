// The vocabulary of calendars. A date is its days since 1970, with the time of day as their fraction.
import {
  addMonths,
  addWorkdays,
  civilOf,
  dayNumber,
  dayOfYear,
  isDate,
  isLeap,
  isoWeekOf,
  isYear,
  type MonthEnd,
  monthLength,
  monthsBetween,
  nthWeekday,
  weekdayOf,
} from './calendar.js';
import { type Exact, floorOf, isWhole, ratio, ZERO } from './exact.js';
import { ARITHMETIC, type Meaning, type OperandKind } from './meanings.js';

/** A meaning of whole days. A date that it gives keeps the time of day of its first operand. */
function daily(
  phrase: string,
  words: string,
  operands: readonly OperandKind[],
  gives: Meaning['gives'],
  of: (...operands: number[]) => number | boolean | undefined,
): Meaning {
  const meaningOf = (given: readonly Exact[]): Exact | undefined => {
    const [first = ZERO, ...others] = given;
    const result = others.every(isWhole) ? Number(of(...given.map((each) => Number(floorOf(each))))) : Number.NaN;
    if (!Number.isSafeInteger(result)) return undefined;
    return gives === 'date' ? first.sub(floorOf(first)).add(BigInt(result)) : ratio(result);
  };
  return { name: phrase.replaceAll(/ ?\$\d/g, ''), phrase, words, operands, gives, of: meaningOf };
}

const ofDate = (phrase: string, words: string, of: (days: number) => number): Meaning =>
  daily(phrase, words, ['date'], 'whole', of);
const isMonth = (year: number, month: number): boolean => isDate(year, month, 1);

const PER_DAY = {
  days: ratio(1),
  weeks: ratio(1, 7),
  hours: ratio(24),
  minutes: ratio(1440),
  seconds: ratio(86_400),
  milliseconds: ratio(86_400_000),
  microseconds: ratio(86_400_000_000),
  nanoseconds: ratio(86_400_000_000_000),
};

const moves = Object.entries(PER_DAY).flatMap(([unit, perDay]) =>
  (['plus', 'minus'] as const).map(
    (way): Meaning => ({
      name: `${way} ${unit}`,
      phrase: `$0 ${way} $1 ${unit}`,
      words: 'add plus sub subtract minus advance later earlier offset to from',
      operands: ['date', 'span'],
      gives: 'date',
      of: ([date = ZERO, span = ZERO]) => date.add((way === 'plus' ? span : span.neg()).div(perDay)),
    }),
  ),
);

const ENDS: Readonly<Record<MonthEnd, string>> = {
  stops: 'or the last day of a shorter month',
  'runs on': 'running on past the end of a shorter month',
  sticks: 'keeping to the last day of a month',
};

const monthMoves = (['stops', 'runs on', 'sticks'] as const).flatMap((end) => [
  daily(`$0 plus $1 months, ${ENDS[end]}`, 'month months', ['date', 'span'], 'date', (days, count) =>
    addMonths(days, count, end),
  ),
  daily(`$0 plus $1 years, ${ENDS[end]}`, 'year years', ['date', 'span'], 'date', (days, count) =>
    addMonths(days, 12 * count, end),
  ),
]);

const betweens = (['stops', 'runs on'] as const).flatMap((end) => [
  daily(`the whole months from $0 to $1, ${ENDS[end]}`, 'month months', ['date', 'date'], 'whole', (from, to) =>
    monthsBetween(from, to, end),
  ),
  daily(`the whole years from $0 to $1, ${ENDS[end]}`, 'year years age', ['date', 'date'], 'whole', (from, to) =>
    Math.trunc(monthsBetween(from, to, end) / 12),
  ),
]);

/** The meanings of numbers that dates have too. */
const borrowed = ARITHMETIC.filter(({ name }) =>
  ['value', 'difference', 'order', '==', '!=', '<', '<='].includes(name),
).map(
  (meaning): Meaning => ({
    ...meaning,
    name: `${meaning.name} of dates`,
    words: `${meaning.words} between days`,
    operands: meaning.operands.map(() => 'date'),
    gives: meaning.name === 'value' ? 'date' : meaning.gives,
  }),
);

const WEEKDAY = 'weekday dow wday week';
const YEAR_DAY = 'doy yday ordinal year';

/** Its value depends on how the date is written, so `Arithmetic` works it out. */
export const VALIDITY = daily('whether $0 is a date', 'valid exists ok', ['date'], 'truth', () => true);

export const CALENDAR: readonly Meaning[] = [
  ...borrowed,
  {
    name: 'date in a zone',
    phrase: 'the instant $0, at any $1',
    words: 'format print write string to',
    operands: ['date', 'zone'],
    gives: 'date',
    of: ([date, zone]) => (zone?.abs().lt(1440n) ? date : undefined),
  },
  VALIDITY,
  ...moves,
  ...monthMoves,
  ...betweens,
  daily(
    '$0 plus $1 days from Monday to Friday',
    'workdays weekdays business working',
    ['date', 'span'],
    'date',
    (days, count) => (count === 0 || Math.abs(count) > 1e6 ? undefined : addWorkdays(days, count)),
  ),
  daily('the day after $0', 'next increment tomorrow', ['date'], 'date', (days) => days + 1),
  daily('the day before $0', 'prev previous decrement yesterday', ['date'], 'date', (days) => days - 1),
  daily('the last day of the month of $0', 'end last', ['date'], 'date', (days) =>
    dayNumber(civilOf(days).year, civilOf(days).month + 1, 0),
  ),
  ofDate('the year of $0', 'year ymd', (days) => civilOf(days).year),
  ofDate('the month of $0', 'month ymd', (days) => civilOf(days).month),
  ofDate('the day of the month of $0', 'day dom ymd', (days) => civilOf(days).day),
  ofDate('the quarter of $0', 'quarter', (days) => Math.ceil(civilOf(days).month / 3)),
  ofDate('the weekday of $0, with 1 for Monday and 7 for Sunday', WEEKDAY, weekdayOf),
  ofDate('the weekday of $0, with 0 for Monday', WEEKDAY, (days) => weekdayOf(days) - 1),
  ofDate('the weekday of $0, with 0 for Sunday', WEEKDAY, (days) => weekdayOf(days) % 7),
  ofDate('the weekday of $0, with 1 for Sunday', WEEKDAY, (days) => (weekdayOf(days) % 7) + 1),
  ofDate('the day of the year of $0', YEAR_DAY, dayOfYear),
  ofDate('the day of the year of $0, from 0', YEAR_DAY, (days) => dayOfYear(days) - 1),
  ofDate('the ISO week of $0', 'week woy', (days) => isoWeekOf(days).week),
  ofDate('the year of the ISO week of $0', 'week iso', (days) => isoWeekOf(days).year),
  ofDate('the length of the month of $0', 'month', (days) => monthLength(civilOf(days).year, civilOf(days).month)),
  daily('whether $0 is a leap year', 'leap', ['year'], 'truth', (year) => (isYear(year) ? isLeap(year) : undefined)),
  daily('the length of the year $0', 'days length', ['year'], 'whole', (year) =>
    isYear(year) ? 365 + Number(isLeap(year)) : undefined,
  ),
  daily('the number of ISO weeks in $0', 'weeks', ['year'], 'whole', (year) =>
    isYear(year) ? isoWeekOf(dayNumber(year, 12, 28)).week : undefined,
  ),
  daily('the length of month $1 of $0', 'days length month', ['year', 'month'], 'whole', (year, month) =>
    isMonth(year, month) ? monthLength(year, month) : undefined,
  ),
  daily(
    'occurrence $3 of weekday $2 in month $1 of $0',
    'nth',
    ['year', 'month', 'month', 'nth'],
    'date',
    (year, month, weekday, nth) =>
      isMonth(year, month) && weekday >= 1 && weekday <= 6 ? nthWeekday(year, month, weekday, nth) : undefined,
  ),
];
