// The one place that turns the signs of a violation into a confidence, and that into a standing.
import { firstOfEach, groupBy, sumOf } from '../program/lists.js';
import { MOST_DOUBTFUL } from '../store/finding-record.js';
import { WEIGHTS } from './weights.js';

export type SignName = keyof typeof WEIGHTS;

/** One fact about a violation that bears on who is to blame. `text` is a clause that is true of its witness. */
export interface Sign {
  readonly name: SignName;
  readonly text: string;
}

/** Signs as their sources give them, with a gap for each that is absent. */
export type Signs = readonly (Sign | false | undefined)[];

export interface Reason {
  /** Whether it speaks for a fault of the library, or against. */
  readonly side: 'for' | 'against';
  /** A clause that is true of this very witness, with no capital at its start and no full stop. */
  readonly text: string;
}

export interface Weighing {
  readonly signs: readonly Sign[];
  /** From 0 to 1: how likely it is that the library is at fault. */
  readonly confidence: number;
  /** The two or three signs that weighed most, the heaviest first. */
  readonly reasons: readonly Reason[];
  /** The main reason why it may well be no fault of the library. Only what is no finding has it. */
  readonly doubt?: string;
}

export type Standing = 'finding' | 'doubtful' | 'dropped';

/** The least confidence of a finding, and of an entry in the doubtful list. */
export const LEAST = { finding: 0.7, doubtful: 0.4 };
/** Which of the violations that are no findings are listed: the `most` likeliest, down to a confidence of `least`. */
export const LISTING = { least: LEAST.doubtful, most: MOST_DOUBTFUL };
const MOST_REASONS = 3;

export const sign = (name: SignName, text: string): Sign => ({ name, text });

export const weightOf = (signs: Signs): number => sumOf(signs, (each) => (each ? WEIGHTS[each.name] : 0));

/** A sign counts once, however often it is present. */
export function confidenceOf(
  kind: string,
  signs: readonly { readonly name: string }[],
  weights: Readonly<Record<string, number>> = WEIGHTS,
): number {
  const names = new Set([`kind:${kind}`, ...signs.map(({ name }) => name)]);
  return 1 / (1 + Math.exp(-sumOf([...names], (name) => weights[name] ?? 0)));
}

export function weigh(kind: string, given: Signs): Weighing {
  const signs = firstOfEach(
    given.flatMap((each) => each || []),
    ({ name }) => name,
  ).sort((a, b) => Math.abs(WEIGHTS[b.name]) - Math.abs(WEIGHTS[a.name]));
  const confidence = confidenceOf(kind, signs);
  const reasons = signs.map(({ name, text }): Reason => ({ side: WEIGHTS[name] > 0 ? 'for' : 'against', text }));
  const doubt = reasons.find(({ side }) => side === 'against')?.text ?? 'little shows that the library is to blame';
  return {
    signs,
    confidence,
    reasons: reasons.slice(0, MOST_REASONS),
    doubt: confidence < LEAST.finding ? doubt : undefined,
  };
}

/** Weighs a defect again, with more signs. */
export function withSigns<T extends { kind: string; signs?: Signs }>(defect: T, ...more: Signs): T & Weighing {
  return { ...defect, ...weigh(defect.kind, [...(defect.signs ?? []), ...more]) };
}

/** Violations with one cause share a `group`, and stand as the likeliest of them does. */
export function standingsOf(
  judged: readonly { readonly confidence: number; readonly group: number }[],
  { least, most } = LISTING,
): Standing[] {
  const likeliest = judged.toSorted((a, b) => b.confidence - a.confidence);
  const heads = [...groupBy(likeliest, ({ group }) => group).values()].map(([head]) => head);
  const sure = heads.filter(({ confidence }) => confidence >= LEAST.finding);
  const listed = heads.filter(({ confidence }) => confidence >= least).slice(0, sure.length + most);
  return judged.map(({ group }) => {
    const head = listed.find((each) => each.group === group);
    return head ? (sure.includes(head) ? 'finding' : 'doubtful') : 'dropped';
  });
}
