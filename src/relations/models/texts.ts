// The meanings of a byte string: searching it, and rewriting it.
import { bytesOf, countOf, type Operand, rowsOf, textOf } from './contents.js';
import type { Upshot, RowMeaning, Slot } from './meaning.js';
import { asking, becomes, changing } from './wholes.js';

const lower = (text: string): string => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
const upper = (text: string): string => text.replace(/[a-z]/g, (letter) => letter.toUpperCase());
const textIn = (operand: Operand | undefined): string => textOf(rowsOf(operand));

/** Where the pattern starts. After a match the search goes on `step` bytes further. */
function matches(text: string, pattern: string, step = pattern.length): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(pattern); at >= 0; at = text.indexOf(pattern, at + step)) starts.push(at);
  return starts;
}

function searches(fold: (text: string) => string, manner: string): RowMeaning[] {
  const finding = (
    name: string,
    slots: Slot[],
    find: (text: string, pattern: string, at: number) => number,
  ): RowMeaning =>
    asking(`finds ${name}${manner}`, ['items', ...slots], (rows, [pattern, from]) => {
      const at = find(fold(textOf(rows)), fold(textIn(pattern)), countOf(from));
      const edge = countOf(from) > rows.length ? 'beyond' : countOf(from) === rows.length ? 'at the end' : undefined;
      if (rowsOf(pattern).length === 0) return undefined;
      return at < 0 ? { tag: 'none', edge } : { tag: 'some', edge, at };
    });
  const counting = (name: string, step?: number): RowMeaning =>
    asking(`counts ${name}${manner}`, ['items'], (rows, [pattern]) =>
      rowsOf(pattern).length > 0
        ? { tag: 'done', results: [BigInt(matches(fold(textOf(rows)), fold(textIn(pattern)), step).length)] }
        : undefined,
    );
  const replacing = (name: string, most?: number): RowMeaning =>
    changing(`replaces ${name}${manner}`, ['items', 'items'], (rows, [pattern, replacement]): Upshot | undefined => {
      const [text, { length }] = [textOf(rows), rowsOf(pattern)];
      if (length === 0) return undefined;
      const starts = matches(fold(text), fold(textIn(pattern))).slice(0, most);
      const kept = [-length, ...starts].map((start, index) => text.slice(start + length, starts[index]));
      const after = bytesOf(kept.join(textIn(replacement)));
      return { tag: starts.length > 0 ? 'some' : 'none', rows: after, results: [BigInt(starts.length)] };
    });
  return [
    finding('the first match', [], (text, pattern) => text.indexOf(pattern)),
    finding('the last match', [], (text, pattern) => text.lastIndexOf(pattern)),
    finding('the first match from a position', ['place'], (text, pattern, from) => text.indexOf(pattern, from)),
    finding('the last match that starts by a position', ['place'], (text, pattern, to) =>
      text.lastIndexOf(pattern, to),
    ),
    finding('the last match that ends by a position', ['place'], (text, pattern, to) =>
      text.slice(0, to).lastIndexOf(pattern),
    ),
    counting('the matches that do not overlap'),
    counting('all matches', 1),
    replacing('every match'),
    replacing('the first match', 1),
  ];
}

function trimmed(name: string, isStart: boolean, isEnd: boolean): RowMeaning[] {
  const trim = (text: string, set: string): string => {
    const isKept = (letter: string): boolean => !set.includes(letter);
    const letters = Array.from(text);
    if (!letters.some(isKept)) return '';
    return text.slice(isStart ? letters.findIndex(isKept) : 0, isEnd ? letters.findLastIndex(isKept) + 1 : undefined);
  };
  return [
    changing(`trims white space ${name}`, [], (rows) => {
      const text = textOf(rows);
      const after = trim(text, ' \t\n\r');
      // Designs differ on whether the other control characters are white space.
      return /^[^!-~]|[^!-~]$/.test(trim(after, ' \t\n\r')) ? undefined : becomes(bytesOf(after));
    }),
    changing(`trims the given bytes ${name}`, ['items'], (rows, [set]) =>
      textOf(rows).includes('\0') ? undefined : becomes(bytesOf(trim(textOf(rows), textIn(set)))),
    ),
  ];
}

/** Designs differ on a carriage return that no line feed follows. */
const aboutLines = (name: string, slots: Slot[], tell: (text: string, at: number) => Upshot): RowMeaning =>
  asking(name, slots, (rows, [at]) => (/\r(?!\n)/.test(textOf(rows)) ? undefined : tell(textOf(rows), countOf(at))));

const told = (...figures: number[]): Upshot => ({ tag: 'some', results: figures.map(BigInt) });
const BEYOND: Upshot = { tag: 'none', edge: 'beyond' };

function lineMeanings(first: number): RowMeaning[] {
  const counted = `, counting from ${first}`;
  return [
    aboutLines(`counts the line feeds${counted}`, [], (text) => told(matches(text, '\n').length + first)),
    aboutLines(`gives the line and the column of a position${counted}`, ['place'], (text, at) => {
      const lines = text.slice(0, at).split('\n');
      const effect = told(lines.length - 1 + first, (lines.at(-1) ?? '').length + first);
      return at > text.length ? BEYOND : { ...effect, edge: /[^ -~]/.test(lines.at(-1) ?? '') ? 'wide' : undefined };
    }),
    aboutLines(`gives the start and the length of a line${counted}`, ['place'], (text, number) => {
      const lines = text.split('\n');
      const line = lines[number - first];
      if (line === undefined) return BEYOND;
      const start = lines.slice(0, number - first).reduce((sum, { length }) => sum + length + 1, 0);
      const edge = line.endsWith('\r') ? 'carriage return' : start === text.length ? 'at the end' : undefined;
      return { ...told(start, line.replace(/\r$/, '').length), edge };
    }),
  ];
}

/** What it gives of the line lacks what `ending` matches. */
const takingLine = (manner: string, ending: RegExp): RowMeaning =>
  changing(`takes out the first line, and gives it ${manner}`, [], (rows) => {
    const end = rows.findIndex(([byte]) => byte === 10n) + 1;
    const picked = bytesOf(textOf(rows.slice(0, end)).replace(ending, ''));
    return end === 0 ? { tag: 'none' } : { tag: 'some', rows: rows.slice(end), picked };
  });

export const TEXT_MEANINGS: readonly RowMeaning[] = [
  ...searches((text) => text, ''),
  ...searches(lower, ', whatever its case'),
  changing('turns the letters to lower case', [], (rows) => becomes(bytesOf(lower(textOf(rows))))),
  changing('turns the letters to upper case', [], (rows) => becomes(bytesOf(upper(textOf(rows))))),
  ...trimmed('at both ends', true, true),
  ...trimmed('at the start', true, false),
  ...trimmed('at the end', false, true),
  takingLine('whole', /$/),
  takingLine('without its line feed', /\n$/),
  takingLine('without its LF or CR LF', /\r?\n$/),
  ...lineMeanings(0),
  ...lineMeanings(1),
  aboutLines('counts the lines that hold anything or are ended', [], (text) =>
    told(text.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0),
  ),
];
