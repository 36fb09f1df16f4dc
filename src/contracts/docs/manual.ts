// Collects the sentences that a project's headers and manuals say about each function.
import { join, relative } from 'node:path';
import type { Api, ApiFunction } from '../../program/api.js';
import { commentsIn, lineFinder } from '../../program/c-source.js';
import type { Quote } from '../../program/contract.js';
import { mentions } from '../../program/lexicon.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { readText } from '../../system/files.js';
import { sizeIn } from '../samples.js';
import { isManual } from './markup.js';
import { quotesIn } from './quotes.js';

/** By a function's name: all that the docs say of it, its own comment first. */
export type Manual = ReadonlyMap<string, readonly Quote[]>;
/** By the path from the project's root. */
type Texts = ReadonlyMap<string, string>;

const LARGEST_FILE = 1 << 20;
const MOST_OF_EACH = 40;

const isCompound = (name: string): boolean => /[_A-Z\d]/.test(name.slice(1));

/** The functions that a text names, also as `box_*`. One that is a plain word counts only in a call, an opening or a short text. */
function namedIn(text: string, names: ReadonlySet<string>): string[] {
  return [...text.matchAll(/[A-Za-z_]\w*(\*(?!\w)|\()?/g)].flatMap(({ 0: token, index }) => {
    const name = token.replace(/[*(]$/, '');
    if (token.endsWith('_*')) return [...names].filter((each) => each.startsWith(name));
    const isClear = isCompound(name) || token.endsWith('(') || index === 0 || text.length < 40;
    return names.has(name) && isClear ? [name] : [];
  });
}

/** The functions with which a sentence opens. */
function subjectsOf({ text }: Quote, names: ReadonlySet<string>): string[] {
  const tokens = text.replace(/\([^()]*\)/g, '(').split(/[\s,/]+/);
  const isOther = (token: string): boolean =>
    namedIn(token, names).length === 0 && !/^(the|every|both|each|functions?|and|or|-)$/i.test(token);
  return tokens.slice(0, [...tokens, ''].findIndex(isOther)).flatMap((token) => namedIn(token, names));
}

const scopeFor = (name: string, subjects: readonly string[]): Quote['scope'] =>
  !subjects.includes(name) ? 'mention' : new Set(subjects).size === 1 ? 'own' : 'shared';

/** A comment speaks of the run of functions under it, apart from a sentence that tells what some other function does. */
function ownComment({ name, doc }: ApiFunction, api: Api, names: ReadonlySet<string>, texts: Texts): Quote[] {
  if (!doc) return [];
  const run = api.functions.filter(
    (each) => each.doc?.shared && each.doc.file === doc.file && each.doc.line === doc.line,
  );
  // A doc's text leaves out a first line that holds only `/**`, and so starts one line lower.
  const opening = texts.get(doc.file)?.split('\n', doc.line).at(-1) ?? 'a';
  const place = { file: doc.file, line: doc.line + Number(/^\s*\/[*/!]+\s*$/.test(opening)) };
  return quotesIn(doc.text, place, run.length > 0 ? 'shared' : 'own').flatMap(({ quotes }) =>
    quotes.map((quote) => {
      const subjects = quote.about || mentions('demand', quote.text) ? [] : subjectsOf(quote, names).filter(isCompound);
      return subjects.length > 0 ? { ...quote, scope: scopeFor(name, subjects) } : quote;
    }),
  );
}

/** The comments of a header that belong to no function, each as one paragraph. */
function looseComments(api: Api, file: string, text: string): ReturnType<typeof quotesIn> {
  const lineAt = lineFinder(text);
  const taken = api.functions.flatMap(({ doc }) => (doc?.file === file ? [doc] : []));
  return commentsIn(text).flatMap(({ start, text: comment }) => {
    const line = lineAt(start);
    const isTaken = taken.some((doc) => doc.line <= line && line < doc.line + doc.text.split('\n').length);
    const body = comment.replace(/^\/[*/!]+<?|\*+\/$/g, '').replace(/^[ \t]*(\*+|\/\/[/!]?)/gm, '');
    if (isTaken || /copyright|warrant/i.test(body)) return [];
    return { heading: '', quotes: quotesIn(body, { file, line }, 'general').flatMap(({ quotes }) => quotes) };
  });
}

function manualOf(api: Api, texts: Texts): Manual {
  const names = new Set(api.functions.map(({ name }) => name));
  const said = new Map([...names].map((name): [string, Quote[]] => [name, []]));
  const rules: Quote[] = [];
  const paragraphs = [...texts].flatMap(([file, text]) =>
    isManual(file) ? quotesIn(text, { file, line: 1 }, 'general') : looseComments(api, file, text),
  );
  for (const { heading, quotes } of paragraphs) {
    let subjects = namedIn(heading, names);
    for (const quote of quotes) {
      const [opening, others] = [subjectsOf(quote, names), namedIn(quote.text, names)];
      if (opening.length > 0) subjects = opening;
      const isOfAll = subjects.length === 0 && !others.some(isCompound);
      if (isOfAll && mentions('rule', quote.text)) rules.push(quote);
      for (const name of new Set([...subjects, ...others]))
        said.get(name)?.push({ ...quote, scope: scopeFor(name, subjects) });
    }
  }
  // What one header says in general does not reach the functions of another, unless its own has next to none.
  const declaring = new Set(
    [...texts.keys()].filter((file) => api.functions.filter((each) => each.file === file).length > 2),
  );
  return new Map(
    api.functions.map((source) => {
      const own = ownComment(source, api, names, texts);
      const elsewhere = (said.get(source.name) ?? []).filter(({ text }) => !own.some((each) => each.text === text));
      const general = rules.filter(({ file }) => file === source.file || !declaring.has(file));
      return [source.name, [...own, ...elsewhere.slice(0, MOST_OF_EACH), ...general.slice(0, MOST_OF_EACH)]];
    }),
  );
}

/** Reads the public headers' comments, and the project's Markdown, reStructuredText and man pages. */
export function readManual(api: Api, library: Library): Manual {
  const headers = library.headers.map(({ file }) => relative(library.root, file));
  const manuals = library.files.filter((file) => isManual(file) && partOf(file) !== 'vendored');
  const files = [...headers, ...manuals].filter(
    (file) => sizeIn(library, file) > 0 && sizeIn(library, file) < LARGEST_FILE,
  );
  return manualOf(api, new Map(files.map((file) => [file, readText(join(library.root, file))])));
}
