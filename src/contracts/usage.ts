import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Api } from '../program/api.js';
import { argumentsAt, charactersIn, lineFinder, stringsIn, withoutComments } from '../program/c-source.js';
import { isReadable, LONGEST_LITERAL } from '../program/c-text.js';
import { contentId } from '../program/content-id.js';
import { identifiersIn } from '../program/words.js';
import { partOf } from '../project/classify.js';
import type { Library } from '../project/library.js';
import { readBytes } from '../system/files.js';

export interface CallSite {
  readonly place: string;
  readonly args: readonly string[];
}

/** Material for the generator, as plain data. */
export interface Hints {
  /** Whole inputs, from tests, examples, docs and small sample files. */
  readonly texts: readonly string[];
  /** Pieces of inputs, from the literals of the library's own code. */
  readonly tokens: readonly string[];
  /** The larger numbers in the library's own code and headers. */
  readonly numbers: readonly number[];
  /** The functions that the project's own callers use next after each one. */
  readonly follows: Readonly<Record<string, readonly string[]>>;
}

/** What a project's tests, examples, README and sources show about calling it. */
export interface Usage extends Hints {
  readonly calls: ReadonlyMap<string, readonly CallSite[]>;
  /** Fields that callers assign, each with a place that does. */
  readonly assigned: ReadonlyMap<string, string>;
  /** Fields that callers read or assign. */
  readonly touched: ReadonlySet<string>;
  /** The text of each function's definition. */
  readonly bodies: ReadonlyMap<string, string>;
}

const LARGEST_SOURCE = 2 << 20;
const MOST_SAMPLES = 1500;
const CODE = /\.(c|cc|cpp|h|md|rst)$|^readme[^/]*$/i;
const NOT_A_SAMPLE =
  /(^|\/)(\.|makefile|cmakelists|readme|licen[cs]e|debian\/)|\.(am|in|sh|py|rb|pl|cmake|build|bat|mk)$/i;

/** A written suite names no absolute path, and the build's own files may. */
export function isUsableText(text: string): boolean {
  return (
    text.length <= LONGEST_LITERAL &&
    !/(^|[\s"'=:])\/(usr|tmp|home|root|etc|dev|var|opt|proc|bin)\b|^\/\w+\//.test(text)
  );
}

/** A choice that does not depend on the order of files. */
function sample(texts: readonly string[]): string[] {
  const keyed = [...new Set(texts)]
    .filter((text) => text !== '' && isUsableText(text))
    .map((text) => `${contentId(text)}${text}`);
  return keyed
    .sort()
    .slice(0, MOST_SAMPLES)
    .map((key) => key.slice(contentId('').length));
}

function codeOf(file: string): string {
  return withoutComments(readBytes(file)).replace(/^[ \t]*#[ \t]*include.*/gm, '');
}

function definitions(api: Api, library: Library): Map<string, string> {
  const files = new Set(api.functions.flatMap(({ definedIn }) => definedIn ?? []));
  const bodies = [...files].flatMap((file) => codeOf(join(library.root, file)).split(/^\}/m));
  const known = new Set(api.functions.map(({ name }) => name));
  const found = new Map<string, string>();
  for (const body of bodies) {
    const name = (body.match(/^[A-Za-z_].*\(.*/gm) ?? []).flatMap(identifiersIn).findLast((each) => known.has(each));
    if (name) found.set(name, body);
  }
  return found;
}

export function readUsage(api: Api, library: Library): Usage {
  const known = new Set(api.functions.map(({ name }) => name));
  const size = (file: string): number => statSync(join(library.root, file), { throwIfNoEntry: false })?.size ?? 0;
  const files = library.files.filter((file) => partOf(file) === 'usage' || /^readme/i.test(file));
  const calls = new Map<string, CallSite[]>();
  const assigned = new Map<string, string>();
  const follows = new Map<string, Set<string>>();
  const touched = new Set<string>();
  const texts: string[] = [];

  for (const file of files.filter((each) => CODE.test(each) && size(each) < LARGEST_SOURCE)) {
    const code = codeOf(join(library.root, file));
    const lineAt = lineFinder(code);
    let previous: string | undefined;
    for (const { 0: opening, 1: name = '', index } of code.matchAll(/(\w+)\s*\(|^\}/gm)) {
      if (opening === '}') previous = undefined;
      const args = known.has(name) ? argumentsAt(code, index + opening.length - 1)?.args : undefined;
      if (!args) continue;
      calls
        .set(name, calls.get(name) ?? [])
        .get(name)
        ?.push({ place: `${file}:${lineAt(index)}`, args });
      if (previous) follows.set(previous, (follows.get(previous) ?? new Set<string>()).add(name));
      previous = name;
    }
    for (const { 1: field = '', index } of code.matchAll(/(?:\.|->)(\w+)\s*=(?!=)/g))
      if (!assigned.has(field)) assigned.set(field, `${file}:${lineAt(index)}`);
    for (const [, field = ''] of code.matchAll(/(?:\.|->)([A-Za-z_]\w*)/g)) touched.add(field);
    // A sentence among a test's strings is its own message, not an input.
    for (const text of stringsIn(code))
      if (!/^[\w .,'()!%:-]+\n?$/.test(text) || text.split(' ').length < 3) texts.push(text);
  }

  const samples = files
    .filter((file) => !CODE.test(file) && !NOT_A_SAMPLE.test(file) && size(file) <= LONGEST_LITERAL)
    .map((file) => readBytes(join(library.root, file)));
  const sources = library.units.filter(({ own }) => own).map(({ file }) => codeOf(file));
  const literals = sources.flatMap((code) => [...stringsIn(code), ...charactersIn(code)]);
  const numerals = [...sources, ...library.headers.map(({ file }) => codeOf(file))].flatMap(
    (code) => code.match(/\b(0x[\da-f]{1,13}|[1-9]\d{0,14})(?=[ul]*\b)/gi) ?? [],
  );
  const quoted = files
    .filter((file) => /\.md$/i.test(file) && size(file) < LARGEST_SOURCE)
    .flatMap((file) =>
      [...readBytes(join(library.root, file)).matchAll(/(?<!`)`([^`\n]+)`(?!`)/g)].map(([, span = '']) => span),
    )
    .filter((span) => !/^[\w.*]*[A-Za-z_][\w.*]*(\(.*\))?$/.test(span));
  return {
    calls,
    assigned,
    touched,
    bodies: definitions(api, library),
    follows: Object.fromEntries([...follows].map(([name, next]) => [name, [...next]])),
    texts: sample([...texts, ...samples, ...quoted]),
    numbers: sample(numerals)
      .map(Number)
      .filter((value) => value > 4),
    tokens: sample(literals.filter((text) => text.length <= 16 && isReadable(`${text}...`) && !/\w \w/.test(text))),
  };
}
