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
