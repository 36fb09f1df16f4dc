// How far a relation can be trusted, given how often it held in the search.
import { cite } from '../contracts/docs/quotes.js';
import type { Rule, Support } from '../relations/relation.js';
import type { OracleTally } from '../search/oracles/violation-log.js';

/** One that is refuted was a wrong guess. Only one that is confirmed is asserted in tests. */
export type RelationStatus = 'confirmed' | 'unconfirmed' | 'refuted';

/** How often a relation must have held to count as confirmed. */
export const LEAST_HELD = 20;
/** Where the docs make an exception to a relation, failures beyond this share are taken to be that exception. */
const EXCEPTIONAL = 0.05;
/** The share of its tests that a relation may fail and still count as confirmed. */
export const MOST_BROKEN = { stated: 0.85, law: 0.85, implied: 0.5 };

export function relationStatus({ support, kind }: Rule, { held, broken }: OracleTally): RelationStatus {
  if (support.basis === 'declared') return 'confirmed';
  const isSure = support.basis !== 'implied' && !support.doubt;
  if (isSure && kind.isUnmistakable) return held + broken > 0 ? 'confirmed' : 'unconfirmed';
  if (support.doubt?.quote && broken > (held + broken) * EXCEPTIONAL) return 'refuted';
  if (broken > (held + broken) * MOST_BROKEN[support.basis])
    return isSure || (kind.isNamedPlainly && !support.doubt) ? 'unconfirmed' : 'refuted';
  return held >= LEAST_HELD ? 'confirmed' : 'unconfirmed';
}

export function howOften({ held, broken, excused }: OracleTally): string {
  return `in ${held.toLocaleString('en-US')} of ${(held + broken + excused).toLocaleString('en-US')} trials`;
}

/** Why a relation should hold, as a clause. */
export function sourceOf({ basis, quotes }: Support): string {
  const cited = quotes.map(cite).join(' and ');
  return {
    declared: 'you declared this relation',
    stated: `the docs say ${cited}`,
    law: `that is what the operation means${cited && `: ${cited}`}`,
    implied: cited ? `it follows from ${cited}` : 'the names and types suggest it',
  }[basis];
}

export const asSentence = (clause: string): string => `${clause.replace(/^./, (first) => first.toUpperCase())}.`;

/** Why a relation should hold, and how often it did, in two sentences. */
export const evidenceFor = ({ support }: Rule, tally: OracleTally): string =>
  `${asSentence(sourceOf(support))} It held ${howOften(tally)}.`;
