// What was fitted to a function: which numbers go in, what it makes of them, and where that is known to hold.
import { z } from 'zod';
import { ROUNDINGS } from './exact.js';

/** An exact number, as `toFraction` writes it. */
const exact = z.string().regex(/^-?\d+(\/[1-9]\d*)?$/);
const positions = z.array(z.number().int());

/**
 * How one or more parts stand for a number. A date stands for its days since 1970.
 * - decimal: a coefficient, and how many of its digits follow the point (`per` 10) or how many zeros follow it (1/10)
 * - split: a whole part and a count of 1/`per`, as seconds and nanoseconds
 * - date: year, month and day, and perhaps hour, minute, second and a count of 1/`per` seconds
 * - count: `per` to a day, and `epoch` at the start of 1970
 * - instant: seconds since 1970, and a count of 1/`per` seconds
 * - numeral: a text, and perhaps its radix
 * - list: many numbers, in an array or one to a call
 */
const notation = z.object({
  kind: z.enum([
    'plain',
    'fraction',
    'decimal',
    'split',
    'date',
    'week',
    'ordinal',
    'count',
    'instant',
    'numeral',
    'iso',
    'list',
  ]),
  per: exact.optional(),
  epoch: exact.optional(),
  radix: z.number().int().min(2).max(36).optional(),
  units: z.record(z.string(), exact).optional(),
});
export type Notation = z.infer<typeof notation>;

/** An operation that takes only an object, and the position at which it gives one part of it. */
const reader = z.object({ op: z.string(), position: z.number().int() });
export type PartReader = z.infer<typeof reader>;

/**
 * A call that gives an object the value of the arguments at `at`, times `factor`. If `op` only makes a blank struct, the
 * fields that the readers read are written by hand.
 */
const maker = z.object({ op: z.string(), notation, at: positions, factor: exact });
export type ValueMaking = z.infer<typeof maker>;

const quantity = z.object({
  notation,
  /** The position of each part, or with `readers` that of the object which has them. */
  at: positions,
  /** The operation that takes it out of a wrapper, such as an optional. */
  unwrap: z.string().optional(),
  readers: z.array(reader).optional(),
  makers: z.array(maker).optional(),
});
/** One number that goes into a call or comes out of it. */
export type NumberSlot = z.infer<typeof quantity>;

const overflow = z.enum(['refuses', 'saturates']).optional();

const formula = z.object({
  meaning: z.string(),
  /** Other meanings that fitted just as well. What one of them gives is not wrong. */
  rivals: z.array(z.string()),
  /** In the order of the meaning's operands, and then the one that `grid` names. */
  inputs: z.array(quantity),
  /** The call, just before, that takes the inputs and keeps them in an object. */
  source: z.string().optional(),
  output: quantity,
  /** The result is the meaning times `factor`, plus `offset`. */
  factor: exact,
  offset: exact,
  /**
   * It is then rounded to a multiple of this number, or of the last input (`step`), or to as many decimals as that says
   * (`places`), or to the last digit that the output has (`shown`), or to floating point (`real`), or not at all.
   */
  grid: z.union([exact, z.enum(['none', 'step', 'places', 'shown', 'real'])]),
  /** The position of the constant that chooses how to round. */
  mode: z.number().int().optional(),
  /** By the value of the mode, or under '': the roundings that fit equally well. */
  roundings: z.record(z.string(), z.array(z.enum(ROUNDINGS))),
  /** Other outputs, each with the value that it has in a success. `length` is that of the text that went in. */
  statuses: z.array(z.object({ of: quantity, ok: z.union([exact, z.literal('length')]) })),
  /** Results that stand for a refusal. */
  sentinels: z.array(exact),
  /** The regions in which it mostly held. See `regionsOf`. */
  regions: z.array(z.string()),
  /** The regions in which it hardly ever refused a result that fits. */
  answers: z.array(z.string()),
  /** What it does with a result that is too large, or too small, for its output. */
  above: overflow,
  below: overflow,
  /** Operands on which it failed while it was being fitted, to be tried again. */
  suspects: z.array(z.array(exact)),
  /** It refuses a date that does not exist. */
  checksDates: z.boolean(),
  /** It was seen to refuse a result that is too large. */
  canRefuse: z.boolean(),
});
export type NumberFormula = z.infer<typeof formula>;

/** A law has a formula for each output. Its variant holds them as JSON. */
export function formulasIn(variant: string | undefined): NumberFormula[] {
  try {
    return z.array(formula).parse(JSON.parse(variant ?? ''));
  } catch {
    return [];
  }
}
