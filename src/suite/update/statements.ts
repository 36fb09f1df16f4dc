// Tells what the user has added to a generated test, by a short hash of each statement, comment and directive.
import type { Range } from '../../program/text-edit.js';
import { commentsIn, masked, withoutComments } from '../../program/c-source.js';
import { contentId } from '../../program/content-id.js';
import { testsIn, type WrittenDefinition } from './test-file.js';

interface HashedStatement extends Range {
  readonly hash: string;
}

const STRING = /"(?:[^"\\]|\\.)*"/g;
const LITERAL_OR_SPACE = new RegExp(`(?:${STRING.source}\\s*)+|'(?:[^'\\\\]|\\\\.)*'|\\\\\\r?\\n|\\s+`, 'g');

/** Adjacent strings become one, and space outside a literal goes. */
function squeezed(text: string): string {
  if (!text.startsWith('"')) return text.startsWith("'") ? text : '';
  return `"${(text.match(STRING) ?? []).map((each) => each.slice(1, -1)).join('')}"`;
}

/** Formatting makes no difference to a hash, not even where it wraps a comment or splits a string. */
export function statementsOf(source: string, { open, end }: WrittenDefinition): HashedStatement[] {
  const body = source.slice(open, end);
  const [code, plain] = [masked(body), withoutComments(body)];
  const statement = (start: number, length: number, text: string): HashedStatement => ({
    ...{ start: open + start, end: open + start + length },
    hash: contentId(text).slice(0, 6),
  });
  return [
    ...[...code.matchAll(/#(?:.*\\\r?\n)*.*|[^;{}#\s][^;{}#]*/g)].map(({ index, 0: { length } }) =>
      statement(index, length, plain.slice(index, index + length).replace(LITERAL_OR_SPACE, squeezed)),
    ),
    ...commentsIn(body).map(({ start, end: stop, text }) => statement(start, stop - start, text.replace(/\W/g, ''))),
  ];
}

export const printHashes = (statements: readonly HashedStatement[]): string =>
  statements.map(({ hash }) => hash).join(' ');

/** For each test in a file, the hashes as they are recorded. `source` has one character for each byte. */
export const hashesByTest = (source: string): Map<string, string> =>
  new Map(testsIn(source).map((test) => [test.name, printHashes(statementsOf(source, test))]));

/** The hashes that occur more often than was recorded. Of a repeated statement nobody can say which is the user's, so all are. */
export function addedHashes(statements: readonly HashedStatement[], recorded: string): Set<string> {
  const [now, then] = [statements.map(({ hash }) => hash), recorded.split(' ')];
  const count = (all: readonly string[], hash: string): number => all.filter((each) => each === hash).length;
  return new Set(now.filter((hash) => count(now, hash) > count(then, hash)));
}
