// Switches a library's assertions on for the reader, whatever its build does with them. An assertion that is compiled
// out still says what its author meant.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withoutComments } from '../../program/c-source.js';
import { isHeader, isSource } from '../../program/language.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';

const ASSERT_H = '#pragma push_macro("NDEBUG")\n#undef NDEBUG\n#include_next <assert.h>\n#pragma pop_macro("NDEBUG")\n';
/** A macro with its first parameter, and then its body. */
const MACRO = /^([ \t]*#[ \t]*define[ \t]+(\w+)\(\s*(\w+)[^)\n]*\))((?:.*\\\r?\n)*.*)/gm;
const DOES_NOTHING = /^([\s\\(){}<>;0]|\b(void|do|while|false|static_cast)\b)*$/;

/** The flags under which an NDEBUG in the library's own text hides no `assert`. It writes to the current folder. */
export function flagsForAssert(): string[] {
  mkdirSync('include', { recursive: true });
  writeFileSync('include/assert.h', ASSERT_H);
  writeFileSync('include/cassert', '#include <assert.h>\n');
  return ['-isystem', resolve('include')];
}

/** A macro that does nothing is an assertion if it is one on the other side of an `#if`. Every line keeps its number. */
function switchedOn(code: string): string {
  const asserts = ([, , name = '', first = '', body = '']: readonly string[]): boolean =>
    /assert/i.test(name) ||
    new RegExp(`assert\\w*[\\s(]+${first}\\b|!\\s*\\(${first}\\)[^]*\\b(abort|__builtin_trap)\\b`, 'i').test(body);
  const names = new Set([...code.matchAll(MACRO)].filter(asserts).map(([, , name]) => name));
  return code.replace(MACRO, (whole, head: string, name: string, first: string, body: string) =>
    names.has(name) && !/static|compile/i.test(name) && DOES_NOTHING.test(body)
      ? `${head} ((${first}) ? (void)0 : __builtin_trap())${body.replace(/[^\n]/g, '')}`
      : whole,
  );
}

/** By their paths: new texts for the files in which the library switches its own assertions off. */
export function textsWithAssertions({ root, files }: Library): Map<string, string> {
  const own = files.filter((file) => (isHeader(file) || isSource(file)) && partOf(file) === 'library');
  return new Map(
    own.flatMap((file): [string, string][] => {
      const text = readBytes(join(root, file));
      // libclang is given UTF-8, and offsets must stay those of this string.
      const code = /define.*assert|define.*\b(abort|__builtin_trap)\b/i.test(text)
        ? withoutComments(text).replace(/[\x80-\xff]/g, '?')
        : '';
      const changed = switchedOn(code);
      return changed === code ? [] : [[join(root, file), changed]];
    }),
  );
}
