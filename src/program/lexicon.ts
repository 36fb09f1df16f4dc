// Asks whether a name or a sentence suggests a concept of lexicon-table.ts. The answer is a hint, and never a verdict.
import { stemmer } from 'stemmer';
import { entriesOf, memoised } from './lexicon-names.js';
import { PROSE_WORDS } from './lexicon-table.js';
import { words } from './words.js';

export { type NameConcept, named, namedOnly } from './lexicon-names.js';
export type ProseConcept = keyof typeof PROSE_WORDS;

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

const prosePattern = (concept: ProseConcept): string =>
  entriesOf(PROSE_WORDS, concept)
    .map((entry) => entry.split(' ').map(wordPattern).join(''))
    .join('|');

/** Looks back from the start of a phrase for a negation among the three words before it. */
const UNDENIED = '(?<! (?:not|no|never|nor|nothing|without)/\\S+ (?:\\S+ ){0,2})';

const mentionTest = memoised((concept: ProseConcept) => {
  const pattern = new RegExp(` (?:${prosePattern(concept)})`);
  return memoised((sentence: string) => pattern.test(stemmed(sentence)));
});

const affirmationTest = memoised((concept: ProseConcept) => {
  const pattern = new RegExp(` (?=${prosePattern(concept)})${UNDENIED}`);
  return memoised((sentence: string) =>
    sentence.split(/[,;:]| (?:and|but) /).some((clause) => pattern.test(stemmed(clause))),
  );
});

/** Whether the sentence has a word or phrase of the concept, in any inflection. It does not see a "not" before it. */
export const mentions = (concept: ProseConcept, sentence: string): boolean => mentionTest(concept)(sentence);

/** The same, unless a "not" or the like comes just before it in its clause: "without loss" does not affirm `loss`. */
export const affirms = (concept: ProseConcept, sentence: string): boolean => affirmationTest(concept)(sentence);

/** Whether the sentence has a word of the identifier, in any inflection: "Tags are kept" speaks of `tag_name`. */
export const speaksOf = (identifier: string, sentence: string): boolean =>
  words(identifier).some(
    (word) => word.length > 2 && stemmed(sentence.replaceAll('_', ' ')).includes(`/${stemmer(word)} `),
  );
