// Inputs, and the words that they are made of, from a project's files.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { charactersIn, commentsIn, stringsIn, withoutComments } from '../program/c-source.js';
import { isReadable, LONGEST_LITERAL } from '../program/c-text.js';
import { isHeader, isSource } from '../program/language.js';
import { sumOf } from '../program/lists.js';
import { partOf } from '../build/classify.js';
import type { Library } from '../build/library.js';
import { readBytes } from '../system/files.js';

export interface Samples {
  /** Whole inputs, from tests, examples, docs and small sample files. */
  readonly texts: readonly string[];
  /** Those of the texts that are whole files. */
  readonly files: readonly string[];
  /** What the comments of the public headers quote or spell out, such as `10.0.0.0/8`. */
  readonly examples?: readonly string[];
  /** Pieces of inputs, from the literals of the library's own code. */
  readonly tokens: readonly string[];
  /** The words of the library's input language, if it has one. */
  readonly keywords: readonly string[];
  /** The statements in that language that each file holds, in their order. */
  readonly scripts: readonly (readonly string[])[];
  /** The larger numbers in the library's own code and headers. */
  readonly numbers: readonly number[];
}

export const LARGEST_SOURCE = 2 << 20;
const MOST = { samples: 3000, scriptBytes: 4 << 20, perScript: 400 };
/** With fewer keywords than this, a library is not taken to have an input language. */
const LEAST_KEYWORDS = 40;
const NOT_A_SAMPLE =
  /(^|\/)(\.|makefile|cmakelists|readme|licen[cs]e|debian\/)|\.(am|in|sh|py|rb|pl|cmake|build|bat|mk)$/i;
const GRAMMAR = /\.(l|ll|lex|y|yy|re|rl|g4|peg)(\.in)?$/;
const MANUAL = /\.(md|rst|adoc|txt|man\w*|[1-8]\w*)(\.in)?$/;

export const isCode = (file: string): boolean =>
  isSource(file) || isHeader(file) || /\.(md|rst)$|^readme[^/]*$/i.test(file);
export const codeOf = (file: string): string =>
  withoutComments(readBytes(file)).replace(/^[ \t]*#[ \t]*include.*/gm, '');
export const sizeIn = ({ root }: Library, file: string): number =>
  statSync(join(root, file), { throwIfNoEntry: false })?.size ?? 0;

/** A written suite names no absolute path, and the build's own files may. */
export function isUsableText(text: string): boolean {
  return (
    text.length <= LONGEST_LITERAL &&
    !/(^|[\s"'=:])\/(usr|tmp|home|root|etc|dev|var|opt|proc|bin)\b|^\/\w+\//.test(text)
  );
}

function hashOf(text: string): number {
  let hash = 0x811c_9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x0100_0193);
  return hash >>> 0;
}

/** Picks by hash, so that the choice does not depend on the order of files. */
function sample(texts: readonly string[]): string[] {
  return [...new Set(texts)]
    .filter((text) => text !== '' && isUsableText(text))
    .map((text) => ({ text, hash: hashOf(text) }))
    .sort((a, b) => a.hash - b.hash || (a.text < b.text ? -1 : 1))
    .slice(0, MOST.samples)
    .map(({ text }) => text);
}

const groupsIn = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, found = '']) => found);

/** Words that stand alone in a literal, a comment or a table's macro, or that a grammar's rules begin with. */
function keywordsIn(sources: readonly string[], literals: readonly string[], grammars: readonly string[]): string[] {
  const ofGrammars = grammars
    .flatMap((text) => groupsIn(text, /^([A-Za-z"][\w"|.-]*)[ \t]+(?:\{|return)/gm))
    .flatMap((rule) => rule.match(/[\w.-]+/g) ?? []);
  const words = [
    ...literals.filter((text) => /^[A-Za-z][\w-]{1,23}$/.test(text)),
    ...sources.flatMap((text) => groupsIn(text, /\/\* ([A-Z]{2,16}) \*\//g)),
    ...sources.flatMap((text) => groupsIn(text, /^[ \t]+[A-Z][A-Z\d_]+\( *([a-z]\w+) *,.*\),$/gm)),
  ];
  // A grammar's own keywords are more reliable, so they stand alone if there are enough.
  return sample(ofGrammars.length >= LEAST_KEYWORDS ? ofGrammars : [...words, ...ofGrammars]);
}

/** The blocks, paragraphs and lines of a text that open with a keyword and go on with more. */
function statementsIn(text: string, isKeyword: (word: string) => boolean): string[] {
  const isStatement = (piece: string): boolean => {
    if (piece.length > LONGEST_LITERAL || !isKeyword(/^[A-Za-z_][\w-]+/.exec(piece)?.[0] ?? '')) return false;
    const words = piece.match(/[A-Za-z_][\w-]+/g) ?? [];
    const known = words.filter(isKeyword).length;
    return (
      piece.length > (words[0]?.length ?? 0) &&
      // A keyword in small letters may also be an English word.
      known >= words.length * (/^[a-z]/.test(piece) && !piece.endsWith(';') ? 0.6 : 1 / 3) &&
      !/[$\\]|%[a-zA-Z]/.test(piece) &&
      isUsableText(piece)
    );
  };
  const inner = (piece: string): string[] => {
    const whole = piece.replace(/\s+/g, ' ').trim();
    if (isStatement(whole)) return [whole];
    const parts = piece.split(/;\s*\n/.test(piece.trim()) ? /(?<=;)\s*\n/ : '\n');
    return parts.length > 1 && parts.every((part) => part.length < piece.length) ? parts.flatMap(inner) : [];
  };
  return text.split(/[{}]|\n\s*\n/).flatMap(inner);
}

/** Comments and manuals without their markup. */
const prose = (text: string): string =>
  text
    .replace(/^[ \t]*(\/?\*+|\/\/+|\.[A-Z]{1,2}\b)/gm, '')
    .replace(/\\f[BIRP]|<\/?\w+>|`+|\*\//g, '\n')
    .replace(/\\(?=[-&e ])/g, '');

function scriptsIn(library: Library, sources: readonly string[], keywords: readonly string[]): string[][] {
  const exact = new Set(keywords);
  const upper = new Set(keywords.map((word) => word.toUpperCase()));
  const scripts: string[][] = [];
  let room = MOST.scriptBytes;
  const add = (statements: readonly string[]): void => {
    // Where the statements are written in capitals, the rest of the file is in another language.
    const capitals = statements.filter((each) => /^[A-Z]{2}/.test(each) || each.endsWith(';'));
    const kept = (capitals.length * 5 > statements.length ? capitals : statements).slice(0, MOST.perScript);
    if (kept.length > 1) scripts.push(kept);
    room -= sumOf(kept, ({ length }) => length);
  };
  // In running text, only a word in the language's own case tells it from English.
  const inProse = (text: string): string[] => statementsIn(text, (word) => exact.has(word));
  const inTest = (text: string): string[] => statementsIn(text, (word) => upper.has(word.toUpperCase()));
  const told = sources.flatMap((text) =>
    [...commentsIn(text).map((each) => prose(each.text)), ...stringsIn(text)].flatMap(inProse),
  );
  for (let at = 0; at < told.length; at += MOST.perScript) add(told.slice(at));
  const files = library.files.filter(
    (file) =>
      (partOf(file) === 'usage' || MANUAL.test(file)) &&
      !file.startsWith('debian/') &&
      sizeIn(library, file) < LARGEST_SOURCE,
  );
  for (const file of files.sort((a, b) => hashOf(a) - hashOf(b))) {
    const text = room > 0 ? readBytes(join(library.root, file)) : '\0';
    if (text.includes('\0')) continue;
    add(MANUAL.test(file) ? inProse(prose(text)) : inTest(isCode(file) ? stringsIn(text).join('\n\n') : text));
  }
  return scripts;
}

/** The quotations in a header's comments, and the words that mix digits with signs. */
function examplesIn(header: string): string[] {
  return commentsIn(header)
    .filter(({ text }) => !/copyright|licen[cs]e/i.test(text))
    .flatMap(({ text }) => [
      ...groupsIn(text, /"([ !#-~]{1,80})"/g),
      ...groupsIn(text, /(?<![^\s(`])([\w+:-][\w.:/%@+-]*[\w:/])(?=[.,;)`]*(?:\s|$))/g).filter(
        (word) => /\d|:\/\//.test(word) && /[.:/%@]|\d-\d/.test(word) && !word.includes('..'),
      ),
    ]);
}

/** `usage` is the files of the project's tests and examples, and `written` their string literals. */
export function readSamples(library: Library, usage: readonly string[], written: readonly string[]): Samples {
  const read = (file: string): string => readBytes(join(library.root, file));
  const whole = usage
    .filter((file) => !isCode(file) && !NOT_A_SAMPLE.test(file) && sizeIn(library, file) <= LONGEST_LITERAL)
    .map(read);
  const own = library.units.filter((unit) => unit.own);
  const files = [...own, ...(own.length === 0 || library.language === 'c++' ? library.headers : [])].map(
    ({ file }) => file,
  );
  const [sources, codes] = [files.map(readBytes), files.map(codeOf)];
  const literals = codes.flatMap((code) => [...stringsIn(code), ...charactersIn(code)]);
  const numerals = [...codes, ...library.headers.map(({ file }) => codeOf(file))].flatMap(
    (code) => code.match(/\b(0x[\da-f]{1,13}|[1-9]\d{0,14})(?=[ul]*\b)/gi) ?? [],
  );
  const quoted = usage
    .filter((file) => /\.md$/i.test(file) && sizeIn(library, file) < LARGEST_SOURCE)
    .flatMap((file) => groupsIn(read(file), /(?<!`)`([^`\n]+)`(?!`)/g))
    .filter((span) => !/^[\w.*]*[A-Za-z_][\w.*]*(\(.*\))?$/.test(span));
  const grammars = library.files.filter((file) => GRAMMAR.test(file) && partOf(file) === 'library').map(read);
  const keywords = grammars.length > 0 ? keywordsIn(sources, literals, grammars) : [];
  const hasLanguage = keywords.length >= LEAST_KEYWORDS;
  // A sentence among a test's strings is its own message, not an input.
  const inputs = written.filter(
    (text) =>
      !/^[\w .,'()!%:-]+\n?$/.test(text) ||
      text.split(' ').length < 3 ||
      (!/^[A-Z]?[a-z]+ [a-z]/.test(text) && /[:-] /.test(text)),
  );
  return {
    texts: sample([...inputs, ...whole, ...quoted]),
    files: sample(whole),
    examples: sample(library.headers.flatMap(({ file }) => examplesIn(readBytes(file)))),
    numbers: sample(numerals)
      .map(Number)
      .filter((value) => value > 4),
    tokens: sample(literals.filter((text) => text.length <= 16 && isReadable(`${text}...`) && !/\w \w/.test(text))),
    keywords: hasLanguage ? keywords : [],
    scripts: hasLanguage ? scriptsIn(library, sources, keywords) : [],
  };
}
