// How each function's calls have ended, and so how much it costs to call it.
import type { Ending, Outcome } from '../program/observation.js';
import type { Sequence } from '../program/sequence.js';

/** By operation: how often it was part of a clean sequence, and how often it ended one in each other way. */
export type Endings = Map<string, Partial<Record<Ending, number>>>;

/** Each function starts as if it had so many clean calls, so that one early crash does not bar it. */
const TRUST = 20;
/** Even the worst is still tried now and then. */
const MOST_RISK = 0.95;
const FEW_HANGS = 3;

export function countEnding(endings: Endings, name: string, ending: Ending, times = 1): void {
  const counts = endings.get(name) ?? {};
  counts[ending] = (counts[ending] ?? 0) + times;
  endings.set(name, counts);
}

/** Counts a run that was not clean against the call that ended it, or that freed what it used. A leak counts against the call that allocated. */
export function countFailure(endings: Endings, { steps }: Sequence, { ending, at, fault, leakedAt }: Outcome): void {
  const culprit =
    ending === 'leak' || ending === 'misuse'
      ? steps[leakedAt ?? -1]
      : (steps[fault?.memory?.freedAt ?? at] ?? steps[at]);
  countEnding(endings, (culprit ?? steps.at(-1))?.op ?? '', ending);
}

export function entriesOf(counts: Partial<Record<Ending, number>> = {}): [Ending, number][] {
  return Object.entries(counts) as [Ending, number][];
}

/** The functions that have hung a few times. A hang costs as much as a thousand clean sequences. */
export const hangingIn = (endings: Endings): string[] =>
  [...endings].flatMap(([name, { hang = 0 }]) => (hang >= FEW_HANGS ? [name] : []));

/**
 * By function: the chance of skipping it. A crash costs as much as twenty clean sequences, so a function that causes
 * many is called less. A leak needs no new process, and is not counted.
 */
export function risksOf(endings: Endings): Map<string, number> {
  const risks = [...endings].map(([name, counts]): [string, number] => {
    const costly = entriesOf(counts).reduce(
      (sum, [ending, count]) => sum + (ending === 'clean' || ending === 'leak' ? 0 : count),
      0,
    );
    return [name, Math.min(MOST_RISK, (5 * costly) / (5 * costly + (counts.clean ?? 0) + TRUST))];
  });
  return new Map(risks.filter(([, risk]) => risk > 0));
}
