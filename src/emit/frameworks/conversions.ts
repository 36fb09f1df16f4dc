// C converts from void * and to an enum without a word, and C++ does not. Clang says where, and to which type.
import { argumentRanges, masked, replaced } from '../../program/c-source.js';
import { type Edit, edited, offsetOf, type Range } from '../../program/text-edit.js';

/** What makes clang say all that `withCasts` needs. */
export const CAST_DIAGNOSTICS = [
  ...['-ferror-limit=0', '-fdiagnostics-print-source-range-info', '-fno-caret-diagnostics'],
  ...['-Werror=writable-strings', '-fno-elide-type'],
];

/** Each gives the type that is wanted. */
const MISMATCHES = [
  /^cannot initialize .*? of type '(.+?)'/,
  /^assigning to '(.+?)'/,
  /cannot be narrowed (?:from type .* )?to (?:type )?'(.+?)'/,
  /conversion from string literal to '(.+?)'/,
];
const BAD_ARGUMENT = /note: candidate function not viable: .* to '(.+?)'(?: \(aka '[^']*'\))? for (\d+)\w\w argument/;

/** The words of C that C++ spells otherwise. No line moves. */
export function respelled(source: string): string {
  const spellings: [RegExp, string][] = [
    [/\bNULL\b/g, 'nullptr'],
    [/\b_Bool\b/g, 'bool'],
    [/\brestrict\b/g, '__restrict'],
    [/(?<== )\{0\}/g, '{}'],
  ];
  return spellings.reduce((text, [pattern, word]) => replaced(text, pattern, word), source);
}

function cast(source: string, { start, end }: Range, type: string): Edit {
  const [, before = '', value = ''] = /^(\s*)([^]*)$/.exec(source.slice(start, end)) ?? [];
  const plain = type.replace(/^const (?=[^*]*$)|(?<=\*)const$/, '');
  const operand = /^([\w.]+|"[^"]*")$/.test(value) ? value : `(${value})`;
  // Only a cast as in C serves for every pointer: it may have to drop a const as well.
  return {
    start,
    end,
    text: before + (plain.includes('*') ? `(${plain})${operand}` : `static_cast<${plain}>(${value})`),
  };
}

/** The source with a cast for each conversion that clang refused in `file`. No line moves. */
export function withCasts(source: string, file: string, output: string): string {
  const code = masked(source);
  const at = (line = '', column = ''): number => offsetOf(source, Number(line)) + Number(column) - 1;
  const edits = output.split(/^(?=.*: error: )/m).flatMap((report): Edit[] => {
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
  return edited(source, edits);
}
