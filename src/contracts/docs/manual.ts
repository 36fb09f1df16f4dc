// Collects the sentences that a project's headers and manuals say about each function.
import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Api, ApiFunction } from '../../program/api.js';
import { commentsIn, lineFinder } from '../../program/c-source.js';
import type { Quote } from '../../program/contract.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { readText } from '../../system/files.js';
import { isManual, paragraphsOf } from './markup.js';
import { isGeneralRule } from './phrases.js';
import { quotesIn } from './quotes.js';

/** By a function's name: all that the docs say of it, its own comment first. */
export type Manual = ReadonlyMap<string, readonly Quote[]>;
/** By the path from the project's root. */
type Texts = ReadonlyMap<string, string>;

const LARGEST_FILE = 1 << 20;
const MOST_OF_EACH = 40;

class QuoteCollector {
  readonly said = new Map<string, Quote[]>();
  readonly general: Quote[] = [];

  constructor(private readonly names: readonly string[]) {
    for (const name of names) this.said.set(name, []);
  }

  /** The functions that a text names, also as `box_*`. One that is a plain word counts only in a call, an opening or a short text. */
  private mentioned(text: string): string[] {
    return [...text.matchAll(/[A-Za-z_]\w*(\*(?!\w)|\()?/g)].flatMap(({ 0: token, index }) => {
      const name = token.replace(/[*(]$/, '');
      if (token.endsWith('_*')) return this.names.filter((each) => each.startsWith(name));
      const isClear = /[_A-Z\d]/.test(name.slice(1)) || token.endsWith('(') || index === 0 || text.length < 40;
      return this.said.has(name) && isClear ? [name] : [];
    });
  }

  /** The functions with which a sentence opens. */
  private subjects(text: string): string[] {
    const tokens = text.replace(/\([^()]*\)/g, '(').split(/[\s,/]+/);
    const end = tokens.findIndex(
      (token) => this.mentioned(token).length === 0 && !/^(the|every|both|each|functions?|and|or|-)$/i.test(token),
    );
    return tokens.slice(0, end < 0 ? undefined : end).flatMap((token) => this.mentioned(token));
  }

  add(quotes: readonly Quote[], heading = ''): void {
    const headed = this.mentioned(heading);
    let subjects = headed;
    for (const quote of quotes) {
      const opening = this.subjects(quote.text);
      const others = this.mentioned(quote.text);
      if (opening.length > 0) subjects = opening;
      if (subjects.length === 0) this.general.push(quote);
      for (const name of new Set([...subjects, ...others])) {
        const isOwn = new Set(subjects).size === 1 && subjects[0] === name;
        const scope = isOwn ? 'own' : subjects.includes(name) ? 'shared' : 'mention';
        this.said.get(name)?.push({ ...quote, scope });
      }
    }
  }
}

function ownComment(api: Api, { doc }: ApiFunction, texts: Texts): Quote[] {
  if (!doc) return [];
  const isShared = api.functions.some(
    (each) => each.doc?.shared && each.doc.file === doc.file && each.doc.line === doc.line,
  );
  // A doc's text leaves out a first line that holds only `/**`, and so starts one line lower.
  const opening = texts.get(doc.file)?.split('\n', doc.line).at(-1) ?? 'a';
  const line = doc.line + Number(/^\s*\/[*/!]+\s*$/.test(opening));
  return quotesIn(doc.text, { file: doc.file, line }, isShared ? 'shared' : 'own');
}

/** The comments of a header that belong to no function. */
function looseComments(api: Api, file: string, text: string): Quote[][] {
  const lineAt = lineFinder(text);
  const taken = api.functions.flatMap(({ doc }) => (doc?.file === file ? [doc] : []));
  return commentsIn(text).flatMap(({ start, text: comment }) => {
    const line = lineAt(start);
    const isTaken = taken.some((doc) => doc.line <= line && line < doc.line + doc.text.split('\n').length);
    const body = comment.replace(/^\/[*/!]+<?|\*+\/$/g, '').replace(/^[ \t]*(\*+|\/\/[/!]?)/gm, '');
    return isTaken || /copyright|warrant/i.test(body) ? [] : [quotesIn(body, { file, line }, 'general')];
  });
}

function manualOf(api: Api, texts: Texts): Manual {
  const collector = new QuoteCollector(api.functions.map(({ name }) => name));
  const declaring = new Set(api.functions.map(({ file }) => file));
  for (const [file, text] of texts) {
    if (!isManual(file)) for (const quotes of looseComments(api, file, text)) collector.add(quotes);
    else
      for (const { heading, lines, line } of paragraphsOf(file, text))
        collector.add(quotesIn(lines.join('\n'), { file, line }, 'general'), heading);
  }
  const rules = collector.general.filter(({ text }) => isGeneralRule(text));
  return new Map(
    api.functions.map((source) => {
      const own = ownComment(api, source, texts);
      const elsewhere = (collector.said.get(source.name) ?? []).filter(
        ({ text }) => !own.some((each) => each.text === text),
      );
      // What one header says in general does not reach the functions of another, unless its own has next to none.
      const general = rules.filter(
        ({ file }) =>
          file === source.file ||
          !declaring.has(file) ||
          api.functions.filter((each) => each.file === file).length <= 2,
      );
      return [source.name, [...own, ...elsewhere.slice(0, MOST_OF_EACH), ...general.slice(0, MOST_OF_EACH)]];
    }),
  );
}

/** Reads the public headers' comments, and the project's Markdown, reStructuredText and man pages. */
export function readManual(api: Api, library: Library): Manual {
  const headers = library.headers.map(({ file }) => relative(library.root, file));
  const manuals = library.files.filter((file) => isManual(file) && partOf(file) !== 'vendored');
  const texts = [...new Set([...headers, ...manuals])].flatMap((file): [string, string][] => {
    const path = join(library.root, file);
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    return size > 0 && size < LARGEST_FILE ? [[file, readText(path)]] : [];
  });
  return manualOf(api, new Map(texts));
}
