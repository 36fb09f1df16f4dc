import type { Rule } from '../relations/relation.js';
import type { OracleTally } from '../search/oracles/violation-log.js';

/** What the experiments make of a relation. One that is refuted was a wrong guess, and is not reported at all. */
export type Standing = 'confirmed' | 'unconfirmed' | 'refuted';

const LEAST_HELD = 20;
const EXCEPTIONAL = 0.05;
/** The share of trials that a relation may fail and still count as confirmed. */
const MOST_BROKEN = { stated: 0.85, law: 0.85, implied: 0.5 };

export function standingOf({ support, kind }: Rule, { held, broken }: OracleTally): Standing {
  if (support.basis === 'declared') return 'confirmed';
  const isSure = support.basis !== 'implied' && !support.doubt;
  if (isSure && kind.isUnmistakable) return held + broken > 0 ? 'confirmed' : 'unconfirmed';
  // What is often broken where the docs make an exception is that exception.
  if (support.doubt?.quote && broken > (held + broken) * EXCEPTIONAL) return 'refuted';
  if (broken > (held + broken) * MOST_BROKEN[support.basis])
    return isSure || (kind.isNamedPlainly && !support.doubt) ? 'unconfirmed' : 'refuted';
  return held >= LEAST_HELD ? 'confirmed' : 'unconfirmed';
}

export function howOften({ held, broken, excused }: OracleTally): string {
  return `in ${held.toLocaleString('en-US')} of ${(held + broken + excused).toLocaleString('en-US')} trials`;
}
