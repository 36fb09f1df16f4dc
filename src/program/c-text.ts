// Values written as C. Text is held as one character per byte.
import { isSource, mainNameOf } from './language.js';

/** A program's main file has no header, so a test includes the file itself, with its `main` under another name. */
export function includeLines(spelling: string): string[] {
  const line = `#include "${spelling}"`;
  const name = mainNameOf(spelling.replaceAll('/', '_'));
  return isSource(spelling) ? [`#define main ${name}`, line, '#undef main'] : [line];
}

/** What stands before the library's headers in every generated file, so that all of them see the same declarations. */
export const FEATURE_MACROS: readonly string[] = [
  '#ifndef _DEFAULT_SOURCE',
  '#define _DEFAULT_SOURCE 1',
  '#endif',
  '#include <dirent.h>',
  '#include <limits.h>',
  '#include <stddef.h>',
  '#include <stdio.h>',
  '#include <stdlib.h>',
  '#include <string.h>',
  '#include <unistd.h>',
];

/** C89 compilers need accept no longer string literal. */
export const LONGEST_LITERAL = 500;

const ESCAPES: Readonly<Record<string, string>> = {
  '\n': '\\n',
  '\t': '\\t',
  '\r': '\\r',
  '\b': '\\b',
  '\f': '\\f',
  '"': '\\"',
  '\\': '\\\\',
};

/** One piece of source per byte. Octal escapes end after three digits, where hexadecimal ones swallow what follows. */
function pieces(text: string): string[] {
  return text.split('').map((character, index) => {
    const code = character.charCodeAt(0);
    if (character === '?' && text[index - 1] === '?') return '\\?';
    if (code >= 0x20 && code < 0x7f) return ESCAPES[character] ?? character;
    return ESCAPES[character] ?? `\\${code.toString(8).padStart(/\d/.test(text[index + 1] ?? '') ? 3 : 1, '0')}`;
  });
}

export function stringLiteral(text: string): string {
  return `"${pieces(text).join('')}"`;
}

/** The same value as adjacent literals of about `width` columns. */
export function stringLiterals(text: string, width: number): string[] {
  const parts = [''];
  for (const piece of pieces(text)) {
    const line = parts.at(-1) ?? '';
    // Near the end of a line, a break after a space or a line feed keeps words whole.
    if (line.length >= width || (line.length >= width - 16 && / $|\\n$/.test(line))) parts.push('');
    parts[parts.length - 1] += piece;
  }
  return parts.map((part) => `"${part}"`);
}

export function characterLiteral(code: number): string {
  const character = String.fromCharCode(code);
  return character === "'" ? "'\\''" : character === '"' ? `'"'` : `'${pieces(character).join('')}'`;
}

/** The shortest text that reads back as the same double, or the same float. */
export function floatLiteral(value: number, bytes: number): string {
  let text = Object.is(value, -0) ? '-0' : String(value);
  for (let digits = 9; bytes === 4 && digits > 0 && value !== 0; digits--) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === Math.fround(value)) text = String(shorter);
  }
  return `${/[.e]/.test(text) ? text : `${text}.0`}${bytes === 4 ? 'f' : ''}`;
}

const LIMITS: ReadonlyMap<bigint, string> = new Map([
  [2n ** 31n - 1n, 'INT_MAX'],
  [-(2n ** 31n), 'INT_MIN'],
  [2n ** 32n - 1n, 'UINT_MAX'],
  [2n ** 63n - 1n, 'LONG_MAX'],
  [-(2n ** 63n), 'LONG_MIN'],
  [2n ** 64n - 1n, 'ULONG_MAX'],
]);

export function integerLiteral(value: bigint | number, signed: boolean): string {
  const whole = BigInt(value);
  const limit = LIMITS.get(whole);
  if (limit !== undefined) return limit;
  if (signed && whole < 2n ** 63n) return whole >= 2n ** 31n || whole < -(2n ** 31n) ? `${whole}L` : String(whole);
  return whole > 0x10_0000n ? `0x${whole.toString(16)}${whole >= 2n ** 32n ? 'UL' : ''}` : String(whole);
}

export function isReadable(text: string): boolean {
  return (text.match(/[^\x20-\x7e\n\t\r]/g) ?? []).length * 4 <= text.length;
}

/** Text that cannot end the comment around it, or form a trigraph. */
export function commentText(text: string): string {
  return text.replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, '$& ').replace(/[^\x20-\x7e]+/g, ' ');
}
