// The kinds of value that settings and flags share.
import { z } from 'zod';
import { UsageError } from '../system/errors.js';

const SECONDS_PER: Readonly<Record<string, number>> = { '': 1, s: 1, m: 60, h: 3600 };
const DURATION = 'expected a time above zero, such as 90s, 5m or 2h';
export const duration = z
  .union([z.string(), z.number()], DURATION)
  .transform((value) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(String(value)) ?? [];
    return Number(amount ?? 0) * (SECONDS_PER[unit] ?? 0);
  })
  .refine((seconds) => seconds > 0, DURATION);

export function whole(least: number, most = Number.MAX_SAFE_INTEGER): z.ZodNumber {
  const message =
    most === Number.MAX_SAFE_INTEGER
      ? `expected a whole number from ${least} up`
      : `expected a whole number from ${least} to ${most}`;
  return z.number(message).int(message).min(least, message).max(most, message);
}

export const truth = z.boolean('expected true or false');

export function flag<T>(name: string, typed: string | undefined, rule: z.ZodType<T>, fallback: T): T {
  if (typed === undefined) return fallback;
  const checked = rule.safeParse(/^\d*\.?\d+$/.test(typed) ? Number(typed) : typed);
  if (checked.success) return checked.data;
  throw new UsageError(`--${name} ${typed} is wrong: ${checked.error.issues[0]?.message}`, 'Correct it and run again.');
}
