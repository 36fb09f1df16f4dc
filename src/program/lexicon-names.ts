// The half of lexicon.ts that is about names. It needs no stemmer, so the sandboxed reader of headers can load it.
import { NAME_WORDS } from './lexicon-table.js';
import { words } from './words.js';

export type NameConcept = keyof typeof NAME_WORDS;

const MOST_REMEMBERED = 20_000;

export function memoised<K, V>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    const found = known.get(key);
    if (found !== undefined) return found;
    if (known.size >= MOST_REMEMBERED) known.clear();
    const value = compute(key);
    known.set(key, value);
    return value;
  };
}

export function entriesOf(table: Readonly<Record<string, string>>, concept: string): string[] {
  const entries = table[concept]?.split(', ') ?? [];
  return entries.flatMap((entry) => (entry.startsWith('@') ? entriesOf(table, entry.slice(1)) : entry));
}

const NAME_SIGNS: Readonly<Record<string, string>> = { '*': '\\w*', '?': '\\w', $: '(?: \\d+)?$' };

const namePattern = (concept: NameConcept): string =>
  entriesOf(NAME_WORDS, concept)
    .join('|')
    .replace(/[*?$]/g, (sign) => NAME_SIGNS[sign] ?? sign);

const nameTest = memoised((concept: NameConcept) => {
  const pattern = new RegExp(`\\b(?:${namePattern(concept)})\\b`);
  return memoised((identifier: string) => pattern.test(words(identifier).join(' ')));
});

const wholeNameTest = memoised((concept: NameConcept) => {
  const pattern = new RegExp(`^(?:${namePattern(concept)})$`);
  return memoised((identifier: string) => pattern.test(words(identifier).join(' ')));
});

/** Whether any word of the identifier suggests the concept: `named('takes', 'stack_pop')`. */
export const named = (concept: NameConcept, identifier: string): boolean => nameTest(concept)(identifier);

/** Whether the whole identifier, or a single word, is an entry of the concept: `namedOnly('datum', 'key')`. */
export const namedOnly = (concept: NameConcept, identifier: string): boolean => wholeNameTest(concept)(identifier);
