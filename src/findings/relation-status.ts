// How far a relation can be trusted, given how often it held in the search.
import { cite } from '../contracts/docs/quotes.js';
import type { Rule } from '../relations/relation.js';
import type { OracleTally } from '../search/oracles/violation-log.js';

/** One that is refuted was a wrong guess, and is not reported at all. */
export type RelationStatus = 'confirmed' | 'unconfirmed' | 'refuted';

/** How often a relation must have held to count as confirmed. */
const LEAST_HELD = 20;
/** Where the docs make an exception to a relation, failures beyond this share are taken to be that exception. */
const EXCEPTIONAL = 0.05;
/** The share of its tests that a relation may fail and still count as confirmed. */
const MOST_BROKEN = { stated: 0.85, law: 0.85, implied: 0.5 };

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

/** Why a relation should hold, and how often it did, in two sentences. */
export function evidenceFor({ support }: Rule, tally: OracleTally): string {
  const { basis, quotes } = support;
  const cited = quotes.map(cite).join(' and ');
  const source = {
    declared: 'You declared this relation.',
    stated: `The docs say ${cited}.`,
    law: `That is what the operation means${cited && `: ${cited}`}.`,
    implied: cited ? `It follows from ${cited}.` : 'The names and types suggest it.',
  }[basis];
  return `${source} It held ${howOften(tally)}.`;
}
