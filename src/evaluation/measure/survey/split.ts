// Splits the survey's libraries into the half that Holdfast may be tuned on, and the half that tests it.
import { contentId } from '../../../program/content-id.js';

export interface Roster {
  readonly seed: number;
  readonly libraries: readonly string[];
  /** Those of `libraries` that Holdfast had met before they were split. */
  readonly known: readonly string[];
  /** Libraries of the test half that were looked into afterwards. */
  readonly opened: readonly string[];
  /** They take the places of the opened ones, in this order. */
  readonly spares: readonly string[];
}

export const HALVES = ['tuning', 'test'] as const;
export type Half = (typeof HALVES)[number];
export type Split = Readonly<Record<Half, readonly string[]>>;

/** In an order that depends on the seed and on each item's own key, so that one more item moves no other. */
export function inSeededOrder<T>(items: readonly T[], seed: number, keyOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: contentId([seed, keyOf(item)]) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item);
}

/** A library never moves from the tuning half to the test half, since its results have been read. */
export function splitOf({ seed, libraries, known, opened, spares }: Roster): Split {
  const size = Math.floor(libraries.length / 2);
  const unknown = libraries.filter((name) => !known.includes(name));
  const drawn = inSeededOrder(unknown, seed, (name) => name).slice(0, size);
  const test = [...drawn, ...spares].filter((name) => !opened.includes(name)).slice(0, size);
  if (test.length < size) throw new Error(`The test half has ${test.length} of ${size} libraries. Add spares.`);
  const tuning = new Set([...libraries.filter((name) => !test.includes(name)), ...opened]);
  return { tuning: [...tuning].sort(), test: test.sort() };
}
