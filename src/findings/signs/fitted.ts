// A law whose set-up an experiment has fitted, such as that of a stream, is tested on hard cases alone.
import type { Rule } from '../../relations/relation.js';
import type { OracleTally } from '../../search/oracles/violation-log.js';
import { type Sign, sign } from '../weigh.js';

const LEAST_HELD = 20;
/** How many times it holds for each failure. From `mostly` on, the sign `mostly-held` says so. */
const HELD = { least: 2, mostly: 4 };

export function fittedSign({ kind, support }: Rule, { held, broken }: OracleTally): Sign | undefined {
  const isBetween = held >= LEAST_HELD && held >= HELD.least * broken && held <= HELD.mostly * broken;
  return kind.isFitted && support.hint !== undefined && isBetween
    ? sign('hard-cases', 'it held in most of its trials, though they are made to be hard')
    : undefined;
}
