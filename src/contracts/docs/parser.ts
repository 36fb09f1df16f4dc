// Cuts a sentence into words, with one word for each set of synonyms, and matches a grammar against them.
import type { Expression } from '../../program/expression.js';
import { memoised } from '../../program/lexicon-names.js';
import { CLAUSE_WORDS } from '../../program/lexicon-table.js';

export interface Word {
  /** In lower case, and as the grammar says it: `>=` for "at least". */
  readonly word: string;
  /** As it is written. */
  readonly text: string;
}

/**
 * By symbol: the meaning of one word, or patterns with the meaning that each makes of its parts. A meaning may be refused.
 * In a pattern, `$name` is a part, `~name` a symbol that is passed over, and `a|b` a choice of words. `?` makes one
 * optional, and `*` repeats it as few times as will do.
 */
export type PhraseGrammar = Readonly<Record<string, ((word: Word, next?: Word) => Expression | undefined) | Patterns>>;
type Patterns = Readonly<Record<string, (...parts: Expression[]) => Expression | undefined>>;
/** A meaning, with the position of the word after it. */
type Phrase = readonly [number, Expression];

// A number with thousands, any other number, a word with its hyphens, or a sign.
const WORD =
  /(?<![[(])\b[1-9]\d{0,2}(,\d{3})+\b|((?<![\w)])-)?\d+(\.\d+)?\b(?!-[a-z]{3})|\w+(?=n't)|n't|\w+('s|(-of)?-[a-z]{3}\w*)*|\.{2,3}|[<>=!]=|->|""|\S/gi;
const SYNONYMS = new Map(
  Object.entries(CLAUSE_WORDS).flatMap(([word, others]) => others.split(', ').map((other) => [other, word])),
);
const LONGEST_SYNONYM = 5;
const OPENERS = new Set([...SYNONYMS.keys()].map((phrase) => phrase.split(' ')[0]));

export function wordsOf(sentence: string): Word[] {
  const written = sentence.replace(/\b(\d+)([nm])\b/g, '$1*$2').match(WORD) ?? [];
  const found: Word[] = [];
  while (written.length > 0) {
    const opening = (length: number): string => written.slice(0, length).join(' ').toLowerCase();
    let length = OPENERS.has(opening(1)) ? LONGEST_SYNONYM : 1;
    while (length > 1 && !SYNONYMS.has(opening(length))) length--;
    found.push({ word: SYNONYMS.get(opening(length)) ?? opening(1), text: written.splice(0, length).join(' ') });
  }
  return found;
}

/** The words as the grammar says them, each between spaces, for a pattern to look at. */
export const spelled = (words: readonly Word[]): string => ` ${words.map(({ word }) => `${word} `).join('')}`;

interface PatternItem {
  readonly mark: string;
  readonly names: readonly string[];
  readonly count: string;
  readonly next?: PatternItem;
}

const compile = memoised((pattern: string): PatternItem => {
  const [, mark = '', names = '', count = '', rest] = /^([$~]?)(\S+?)([?*]?)(?: (.*))?$/.exec(pattern) ?? [];
  return { mark, names: names.split('|'), count, next: rest === undefined ? undefined : compile(rest) };
});

export class PhraseParser {
  private readonly known: Map<string, Phrase[]>[];

  constructor(
    private readonly grammar: PhraseGrammar,
    private readonly words: readonly Word[],
  ) {
    this.known = words.map(() => new Map());
  }

  private match(
    item: PatternItem | undefined,
    at: number,
    parts: Expression[],
    take: (end: number, parts: Expression[]) => void,
  ): void {
    if (!item) return take(at, parts);
    const { mark, names, count } = item;
    const next = count === '*' ? item : item.next;
    if (count) this.match(item.next, at, parts, take);
    if (mark)
      for (const [end, value] of this.phrases(names[0] ?? '', at))
        this.match(next, end, mark === '$' ? [...parts, value] : parts, take);
    else if (names.includes(this.words[at]?.word ?? '')) this.match(next, at + 1, parts, take);
  }

  /** Every way to read a symbol at a position, in the order of its patterns. */
  readings(symbol: string, at = 0): Phrase[] {
    const [rule = {}, word] = [this.grammar[symbol], this.words[at]];
    const found: Phrase[] = [];
    const take = (end: number, value: Expression | undefined): unknown => value && found.push([end, value]);
    if (typeof rule === 'function') take(at + 1, word && rule(word, this.words[at + 1]));
    else
      for (const pattern in rule)
        this.match(compile(pattern), at, [], (end, parts) => take(end, rule[pattern]?.(...parts)));
    return found;
  }

  /** The first reading of each length, the longest first. */
  phrases(symbol: string, at: number): Phrase[] {
    const known = this.known[at];
    if (!known || known.has(symbol)) return known?.get(symbol) ?? [];
    const found: Phrase[] = [];
    known.set(symbol, found);
    // A pattern may open with its own symbol, so each round builds on the phrases of the round before.
    for (let count = -1; count < found.length; ) {
      count = found.length;
      for (const phrase of this.readings(symbol, at)) if (found.every(([end]) => end !== phrase[0])) found.push(phrase);
    }
    return found.sort(([a], [b]) => b - a);
  }
}
