// The proleptic Gregorian calendar in the years 1 to 9999. A date is its number of days since 1970-01-01.

const DAY_MS = 86_400_000;
const YEARS = { first: 1, last: 9999 };

export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

/** A month or a day beyond its end runs on into the next. */
export const dayNumber = (year: number, month: number, day: number): number =>
  new Date(0).setUTCFullYear(year, month - 1, day) / DAY_MS;

export function civilOf(days: number): CivilDate {
  const date = new Date(days * DAY_MS);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

export const isYear = (year: number): boolean => year >= YEARS.first && year <= YEARS.last;
export const monthLength = (year: number, month: number): number =>
  dayNumber(year, month + 1, 1) - dayNumber(year, month, 1);
export const isLeap = (year: number): boolean => monthLength(year, 2) === 29;
export const isDate = (year: number, month: number, day: number): boolean =>
  isYear(year) && month >= 1 && month <= 12 && day >= 1 && day <= monthLength(year, month);

/** A day such as 30 February. */
export const isPastMonthEnd = (year: number, month: number, day: number): boolean =>
  isDate(year, month, 1) && day > monthLength(year, month) && day <= 31;

/** From 1 for Monday to 7 for Sunday. */
export const weekdayOf = (days: number): number => new Date(days * DAY_MS).getUTCDay() || 7;
export const dayOfYear = (days: number): number => days - dayNumber(civilOf(days).year, 1, 0);

/** In ISO 8601 a week belongs to the year of its Thursday. */
export function isoWeekOf(days: number): { year: number; week: number } {
  const thursday = days + 4 - weekdayOf(days);
  return { year: civilOf(thursday).year, week: Math.ceil(dayOfYear(thursday) / 7) };
}

function fromIsoWeek(year: number, week: number, weekday: number): number {
  const fourth = dayNumber(year, 1, 4);
  return fourth - weekdayOf(fourth) + 7 * (week - 1) + weekday;
}

/** A day, and whether it is one past the last week or day of a year that is too short for it. */
export interface CountedDay {
  readonly days: number;
  readonly isPastEnd: boolean;
}

/** Undefined if no year has such a week and weekday. */
export function weekDate(year: number, week: number, weekday: number): CountedDay | undefined {
  if (!isYear(year) || week < 1 || week > 53 || weekday < 1 || weekday > 7) return undefined;
  const days = fromIsoWeek(year, week, weekday);
  return { days, isPastEnd: isoWeekOf(days).year !== year };
}

/** Undefined if no year has such a day. */
export const ordinalDate = (year: number, day: number): CountedDay | undefined =>
  isYear(year) && day >= 1 && day <= 366
    ? { days: dayNumber(year, 1, day), isPastEnd: day === 366 && !isLeap(year) }
    : undefined;

/** What becomes of a day that the month arrived at does not have, and of the last day of a month. */
export type MonthEnd = 'stops' | 'runs on' | 'sticks';

export function addMonths(days: number, months: number, end: MonthEnd): number {
  const { year, month, day } = civilOf(days);
  const last = monthLength(year, month + months);
  const sticks = end === 'sticks' && day === monthLength(year, month);
  return dayNumber(year, month + months, sticks ? last : end === 'runs on' ? day : Math.min(day, last));
}

/** The most months that can be added to the earlier date without passing the later. */
export function monthsBetween(from: number, to: number, end: MonthEnd): number {
  if (to < from) return 0 - monthsBetween(to, from, end);
  const [early, late] = [civilOf(from), civilOf(to)];
  const months = 12 * (late.year - early.year) + late.month - early.month;
  return months - Number(end === 'stops' ? addMonths(from, months, end) > to : late.day < early.day);
}

/** The nth day from Monday to Friday after a date, or before it. */
export function addWorkdays(days: number, count: number): number {
  const direction = Math.sign(count);
  const weeks = Math.trunc((count - direction) / 5);
  let date = days + 7 * weeks;
  for (let left = Math.abs(count - 5 * weeks); left > 0; left -= Number(weekdayOf(date) <= 5)) date += direction;
  return date;
}

/** The nth such weekday of a month, counted from its end if n is negative. */
export function nthWeekday(year: number, month: number, weekday: number, nth: number): number | undefined {
  const all = Array.from({ length: monthLength(year, month) }, (_, day) => dayNumber(year, month, day + 1));
  return nth === 0 ? undefined : all.filter((day) => weekdayOf(day) === (weekday || 7)).at(nth > 0 ? nth - 1 : nth);
}
