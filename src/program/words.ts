import { plainName } from './cpp-name.js';

const MOST_REMEMBERED = 50_000;
const remembered = new Map<string, readonly string[]>();

/** The lower-case words of an identifier in any style: `HTTPGetItem2` gives http, get, item, 2. */
export function words(identifier: string): readonly string[] {
  const known = remembered.get(identifier);
  if (known) return known;
  const found = (plainName(identifier).match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) =>
    word.toLowerCase(),
  );
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(identifier, found);
  return found;
}

/** The words joined by underscores, with digits kept on the word before them. */
export function snake(identifier: string): string {
  return words(identifier).join('_').replace(/_(\d)/g, '$1');
}

export function sentences(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s+|\n\s*\n|\n\s*(?=[@\\][a-z]+)/)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
}

export function identifiersIn(text: string): string[] {
  return text.match(/[A-Za-z_]\w*/g) ?? [];
}

/** The start that most of the names share, up to an underscore or a capital. Empty if there is none. */
export function commonPrefix(names: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const name of names) {
    const prefix = /^[A-Za-z0-9]+_(?=[A-Za-z])|^[a-z]{2,}(?=[A-Z])/.exec(name)?.[0];
    if (prefix) counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
  }
  return [...counts].find(([, count]) => count > names.length * 0.6)?.[0] ?? '';
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Ascending numbers, with each run of them joined: 3, 4, 5, 9 gives "3-5" and "9". */
export function ranges(numbers: readonly number[]): string[] {
  const starts = numbers.filter((each, index) => numbers[index - 1] !== each - 1);
  const ends = numbers.filter((each, index) => numbers[index + 1] !== each + 1);
  return starts.map((start, index) => (start === ends[index] ? String(start) : `${start}-${ends[index]}`));
}

/** With nothing that a terminal would obey. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cf}]/gu, ' ');
