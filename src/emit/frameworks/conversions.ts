// Makes a file of C tests valid as C++. C converts from void * and to an enum without a cast, and C++ does not.
// Clang says where one is needed, and to which type.
import { join } from 'node:path';
import type { Library } from '../../build/library.js';
import { argumentRanges, masked, replaced } from '../../program/c-source.js';
import { isSource } from '../../program/language.js';
import { type Edit, offsetOf, type Range, textOf } from '../../program/text-edit.js';
import { readBytes } from '../../system/files.js';
import { type Code, editedCode, mapCode } from '../code.js';
import { type FileOpening, printFile, type SuiteFile } from '../suite-file.js';

/** What makes clang say all that `castsFor` needs. */
export const CAST_DIAGNOSTICS = [
  ...['-ferror-limit=0', '-fdiagnostics-print-source-range-info', '-fno-caret-diagnostics'],
  ...['-Werror=writable-strings', '-fno-elide-type'],
];
/** Clang names one wrong argument of a call at a time. */
const MOST_CASTS_IN_A_CALL = 8;

/** Each gives the type that is wanted. */
const MISMATCHES = [
  /^cannot initialize .*? of type '(.+?)'/,
  /^assigning to '(.+?)'/,
  /cannot be narrowed (?:from type .* )?to (?:type )?'(.+?)'/,
  /conversion from string literal to '(.+?)'/,
];
const BAD_ARGUMENT = /note: candidate function not viable: .* to '(.+?)'(?: \(aka '[^']*'\))? for (\d+)\w\w argument/;

/** The words of C that C++ spells otherwise. */
function respelled(source: string): string {
  const spellings: [RegExp, string][] = [
    [/\bNULL\b/g, 'nullptr'],
    [/\b_Bool\b/g, 'bool'],
    [/\brestrict\b/g, '__restrict'],
    [/(?<== )\{0\}/g, '{}'],
  ];
  return spellings.reduce((text, [pattern, word]) => replaced(text, pattern, word), source);
}

function cast(source: string, range: Range, type: string): Edit {
  const value = textOf(source, range).trimStart();
  const plain = type.replace(/^const (?=[^*]*$)|(?<=\*)const$/, '');
  const operand = /^([\w.]+|"[^"]*")$/.test(value) ? value : `(${value})`;
  // Only a cast as in C serves for every pointer: it may have to drop a const as well.
  const text = plain.includes('*') ? `(${plain})${operand}` : `static_cast<${plain}>(${value})`;
  return { start: range.end - value.length, end: range.end, text };
}

/** A cast for each conversion that clang refused in `file`. */
function castsFor(source: string, file: string, output: string): Edit[] {
  const code = masked(source);
  const at = (line = '', column = ''): number => offsetOf(source, Number(line)) + Number(column) - 1;
  return output.split(/^(?=.*: error: )/m).flatMap((report): Edit[] => {
    const [, path, line, column, ranges = '', message = ''] =
      /^(.+?):(\d+):(\d+):((?:\{.*?\})*):? error: (.*)/.exec(report) ?? [];
    if (path !== file) return [];
    const [, parameter, position] = BAD_ARGUMENT.exec(report) ?? [];
    if (parameter) {
      const name = /^\w+(?=\()/.exec(code.slice(at(line, column)))?.[0];
      if (name === undefined) return [];
      // The macros of holdfast_check.h pass their place first. A library's macro is taken to pass on its arguments in order.
      const shift = /^(CHECK|REQUIRE)/.test(name) ? 3 : 0;
      const argument = argumentRanges(source, code, at(line, column) + name.length)[Number(position) - 1 - shift];
      return argument ? [cast(source, argument, parameter)] : [];
    }
    const type = MISMATCHES.map((form) => form.exec(message)?.[1]).find(Boolean);
    const [, ...corners] = /\{(\d+):(\d+)-(\d+):(\d+)\}$/.exec(ranges) ?? [];
    const [start, end] = [at(corners[0], corners[1]), at(corners[2], corners[3])];
    const literal = /^"_*"/.exec(code.slice(at(line, column)))?.[0];
    if (type && corners.length > 0) return [cast(source, { start, end }, type)];
    return type && literal
      ? [cast(source, { start: at(line, column), end: at(line, column) + literal.length }, type)]
      : [];
  });
}

type HeaderPlaces = Pick<Library, 'headers' | 'includes'>;

/** Includes the headers of a C library with what they lack to be read as C++. */
export function openingAsCpp(opening: FileOpening, { headers, includes }: HeaderPlaces): FileOpening {
  const texts = opening.headers.map((spelling) => {
    const known = headers.find((header) => header.spelling === spelling)?.file;
    return known ? readBytes(known) : includes.map((folder) => readBytes(join(folder, spelling))).join('');
  });
  // A file with a main includes headers of its own, and may define what the library's other files call.
  const hasLinkage =
    !opening.headers.some(isSource) && texts.every((text) => /extern\s*"C"|BEGIN_(C_)?DECLS/.test(text));
  let lines = opening.library;
  if (!hasLinkage) lines = ['extern "C" {', ...lines, '}'];
  if (texts.some((text) => /\brestrict\b/.test(masked(text)) && !/define\s+restrict\b/.test(text)))
    lines = ['#define restrict __restrict', ...lines, '#undef restrict'];
  return { ...opening, library: lines };
}

/** `change` is told 0 for the helpers, and then the number of each test. */
const mapSections = (file: SuiteFile, change: (code: Code, section: number) => Code): SuiteFile => ({
  ...file,
  helpers: change(file.helpers, 0),
  tests: file.tests.map((test, index) => ({ ...test, body: change(test.body, index + 1) })),
});

/** `diagnose` gives what clang says, with CAST_DIAGNOSTICS, of a program that it knows as `path`. */
export async function fileAsCpp(
  original: SuiteFile,
  library: HeaderPlaces,
  path: string,
  diagnose: (program: string) => Promise<string>,
): Promise<SuiteFile> {
  const opening = openingAsCpp({ ...original.opening, heading: original.opening.heading.map(respelled) }, library);
  let file = mapSections({ ...original, opening }, (code) => mapCode(code, respelled));
  for (let round = 0; round < MOST_CASTS_IN_A_CALL; round++) {
    const { text, offsets } = printFile(file);
    const casts = castsFor(text, path, await diagnose(text));
    if (casts.length === 0) break;
    file = mapSections(file, (code, section) => editedCode(code, offsets[section] ?? 0, casts));
  }
  return file;
}
