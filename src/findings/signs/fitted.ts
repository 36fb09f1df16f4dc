// A law whose set-up an experiment has fitted, such as that of a stream, is tested on hard cases alone.
import type { Rule } from '../../relations/relation.js';
import type { OracleTally } from '../../search/oracles/violation-log.js';
import { type Sign, sign } from '../weigh.js';

const LEAST_HELD = 20;
/** How many times it must hold for each failure. */
const HELD_PER_FAILURE = 2;

export function fittedSign({ kind, support }: Rule, { held, broken }: OracleTally): Sign | undefined {
  const hasHeld = held >= LEAST_HELD && held >= HELD_PER_FAILURE * broken;
  return kind.isFitted && support.hint !== undefined && hasHeld
    ? sign('hard-cases', 'it held in most of its trials, though they are made to be hard')
    : undefined;
}
