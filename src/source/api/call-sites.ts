// Finds calls by their text, so that only the files that hold one are parsed.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { argumentsAt, bare, lineFinder, withoutComments } from '../../program/c-source.js';
import { isSource } from '../../program/language.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';
import type { HiddenTypes } from './hidden-types.js';

export interface HiddenTypeCall {
  readonly hidden: HiddenTypes;
  readonly line: number;
  /** The offsets of the function's name and of the bracket after it. */
  readonly start: number;
  readonly open: number;
  readonly args: readonly string[];
}

export interface CallingFile {
  readonly file: string;
  /** Its text, with comments blanked. */
  readonly code: string;
  readonly sites: readonly HiddenTypeCall[];
}

/** For a function that is never given a named constant, this many files settle whether it has one type. */
const FILES_PER_FUNCTION = 6;
const MOST_BYTES = 24 << 20;

export function callsOf(
  code: string,
  names: readonly string[],
): (Omit<HiddenTypeCall, 'hidden' | 'line'> & { name: string })[] {
  const pattern = new RegExp(`(?<![\\w.]|->)(${names.join('|')})\\s*\\(`, 'g');
  return [...code.matchAll(pattern)].flatMap(({ 0: text, 1: name = '', index: start }) => {
    const open = start + text.length - 1;
    const args = argumentsAt(code, open)?.args;
    return args ? [{ name, start, open, args }] : [];
  });
}

/** The smallest first, so that the limits fall on the files that cost most. */
function sourcesOf({ root, files, units }: Library): string[] {
  const listed = files.filter((file) => isSource(file.replace(/\.in$/, '')) && partOf(file) !== 'vendored');
  const all = new Set([
    ...listed.map((file) => join(root, file)),
    ...units.flatMap(({ own, file }) => (own ? [file] : [])),
  ]);
  return [...all]
    .map((file) => ({ file, size: statSync(file, { throwIfNoEntry: false })?.size ?? 0 }))
    .sort((a, b) => a.size - b.size || (a.file < b.file ? -1 : 1))
    .map(({ file }) => file);
}

/** Tells a prototype from a call: its parameters are a type and a name, `void` or `...`. */
const isDeclaration = (args: readonly string[]): boolean =>
  args.some((arg) => arg === '...' || /^(const\s+)?void\b|^\w+\s+\w+$/.test(arg));

export function callingFiles(
  library: Library,
  wanted: readonly HiddenTypes[],
  constants: ReadonlySet<string>,
): CallingFile[] {
  const byName = new Map(wanted.map((hidden) => [hidden.source.name, hidden]));
  const names = [...byName.keys()];
  const mention = new RegExp(names.join('|'));
  const files = sourcesOf(library).flatMap((file) => {
    const text = readBytes(file);
    if (!mention.test(text)) return [];
    const code = withoutComments(text);
    const lineAt = lineFinder(code);
    const sites = callsOf(code, names).flatMap(({ name, ...site }) => {
      const hidden = byName.get(name);
      return hidden && !isDeclaration(site.args) ? [{ ...site, hidden, line: lineAt(site.start) }] : [];
    });
    return [{ file, code, sites }];
  });

  const selecting = new Set(
    files
      .flatMap(({ sites }) => sites)
      .flatMap(({ hidden, args }) => (args.some((arg) => constants.has(bare(arg))) ? [hidden] : [])),
  );
  const seen = new Map<HiddenTypes, number>();
  let bytes = 0;
  return files.filter(({ code, sites }) => {
    const called = [...new Set(sites.map(({ hidden }) => hidden))];
    if (!called.some((each) => selecting.has(each) || (seen.get(each) ?? 0) < FILES_PER_FUNCTION)) return false;
    for (const each of called) seen.set(each, (seen.get(each) ?? 0) + 1);
    bytes += code.length;
    return bytes <= MOST_BYTES;
  });
}
