// Small functions on lists that the standard library of Node 20 lacks.

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const sumOf = <T>(items: readonly T[], figure: (item: T) => number): number =>
  items.reduce((total, item) => total + figure(item), 0);

/** Adds `item` to the end of the list under `key`. */
export function addTo<Key, T>(groups: Map<Key, T[]>, key: Key, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Keys and items stay in the order in which they were met. */
export function groupBy<Key, T>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** Consecutive runs of `size` items. The last may be shorter. */
export function inGroups<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** The first item for each value of `keyOf`, in their order. */
export function firstOfEach<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const first = new Map<string, T>();
  for (const item of items) if (!first.has(keyOf(item))) first.set(keyOf(item), item);
  return [...first.values()];
}

/** Starts the test on all items at once, so that the sequences that it runs go to the harness in one batch. */
export async function filterAll<T>(items: readonly T[], test: (item: T) => Promise<unknown>): Promise<T[]> {
  const answers = await Promise.all(items.map(test));
  return items.filter((_, index) => answers[index]);
}

/** Like `filterAll`, it tests every item. */
export const holdsForAny = async <T>(items: readonly T[], test: (item: T) => Promise<unknown>): Promise<boolean> =>
  (await filterAll(items, test)).length > 0;
