// Picks from the suite's own headers the definitions that some code needs: for a witness, which has no headers beside
// it, and for a header that the user has edited, which may be of an earlier release.
import { identifiersIn } from '../program/words.js';
import { supportFiles } from './suite.js';

/** Ends a line that only these helpers need. */
const ONLY_FOR = / \/\* for (test_[\w, ]+) \*\/$/;

/** The paragraphs that define something. They count on POSIX. */
const definitionsIn = (header: string): string[] =>
  (header.split('#ifndef HOLDFAST_DECLARATIONS_ONLY')[1] ?? '')
    .replace(/^#else\n[^#]*|^#.*\n/gm, '')
    .trim()
    .split('\n\n');

/** The names in the lines that are not indented, but for those in a body that shares the line. */
const namesDefinedBy = (definition: string): string[] =>
  definition.split('\n').flatMap((line) => /^[\w}][^{/]*/.exec(line)?.[0].match(/\btest_\w+/g) ?? []);

/** The definitions that `code` needs, in their order, and those that these need. `known` are there already. */
function neededOf(definitions: readonly string[], code: string, known: ReadonlySet<string> = new Set()): string[] {
  const used = new Set(identifiersIn(code));
  const needed: string[] = [];
  for (const definition of definitions.toReversed()) {
    const names = namesDefinedBy(definition);
    if (names.some((name) => known.has(name)) || !names.some((name) => used.has(name))) continue;
    needed.unshift(definition);
    for (const name of identifiersIn(definition.replace(/\/\*[^]*?\*\//g, ''))) used.add(name);
  }
  return needed;
}

/** The lines that stand in for the suite's headers in a witness, with no more in them than `code` needs. */
export function supportFor(code: string): string[] {
  const used = new Set(identifiersIn(code));
  const trimmed = (line: string): string[] =>
    ONLY_FOR.exec(line)?.[1]
      ?.split(', ')
      .every((name) => !used.has(name))
      ? []
      : [line.replace(ONLY_FOR, '')];
  const definitions = Object.values(supportFiles())
    .flatMap(definitionsIn)
    .map((definition) => definition.split('\n').flatMap(trimmed).join('\n'));
  return neededOf(definitions, code).flatMap((definition) => [definition, '']);
}

/** The user's version of a header, followed by the helpers that `code` needs and that only Holdfast's version has. */
export function withHelpersFor(code: string, users: string, own: string): string {
  const added = neededOf(definitionsIn(own), code, new Set(identifiersIn(users)));
  if (added.length === 0) return users;
  const guard = `HOLDFAST_HAS_${namesDefinedBy(added.at(-1) ?? '')[0]?.toUpperCase()}`;
  const text = `\n/* Added by Holdfast, for tests that are newer than the rest of this file. */\n#ifndef ${guard}\n#define ${guard}\n\n${added.join('\n\n')}\n\n#endif\n`;
  return users + (users.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
