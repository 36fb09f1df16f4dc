// Asks whether a name or a sentence suggests a concept of lexicon-table.ts. The answer is a hint, and never a verdict.
import { stemmer } from 'stemmer';
import { NAME_WORDS, PROSE_WORDS } from './lexicon-table.js';
import { words } from './words.js';

export type NameConcept = keyof typeof NAME_WORDS;
export type ProseConcept = keyof typeof PROSE_WORDS;

const MOST_REMEMBERED = 20_000;

function memoised<K, V>(compute: (key: K) => V): (key: K) => V {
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

const namePattern = (concept: NameConcept): string => NAME_WORDS[concept].split(', ').join('|').replaceAll('*', '\\w*');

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

/** Each word as `written/stem`, so that one pattern can ask for either. An identifier stays one word. */
const stemmed = memoised((sentence: string) => {
  const spelledOut = sentence
    .toLowerCase()
    .replace(/\bcan(?:not|['’]t)/g, 'can not')
    .replace(/n['’]t\b/g, ' not');
  return ` ${(spelledOut.match(/\w+/g) ?? []).map((word) => `${word}/${stemmer(word)} `).join('')}`;
});

function wordPattern(word: string): string {
  if (word === '...') return '(?:\\S+ ){0,3}';
  return word.startsWith('=') ? `${word.slice(1)}/\\S+ ` : `\\w+/${stemmer(word)} `;
}

const proseTest = memoised((concept: ProseConcept) => {
  const entries = PROSE_WORDS[concept].split(', ').map((entry) => entry.split(' ').map(wordPattern).join(''));
  const pattern = new RegExp(` (?:${entries.join('|')})`);
  return memoised((sentence: string) => pattern.test(stemmed(sentence)));
});

/** Whether the sentence has a word or phrase of the concept, in any inflection. It does not see a "not" before it. */
export const mentions = (concept: ProseConcept, sentence: string): boolean => proseTest(concept)(sentence);
