// Which methods the user means.
import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { isHeader, isSource } from '../../program/language.js';
import { UsageError } from '../../system/errors.js';
import { isInside } from '../../system/files.js';
import { type Method, placeOf, titleOf } from '../../source/index/facts.js';

const MOST_NEAREST = 5;
const MOST_CHOICES = 20;

const compact = (text: string): string => text.replace(/\s+/g, '');
const withoutArguments = (name: string): string => (name.includes('operator') ? name : name.replace(/<.*>/, ''));

/** A name may lack its outer scopes, unless it opens with `::`. */
function answersTo(name: string, typed: string): boolean {
  return [name, withoutArguments(name)]
    .map(compact)
    .some(
      (each) =>
        `::${each}`.endsWith(typed.startsWith('::') ? typed : `::${typed}`) &&
        (!typed.startsWith('::') || `::${each}` === typed),
    );
}

/** As a path from the project's root. It may be typed from there, or from the current folder. */
export function typedPath(typed: string, folder: string): string {
  const fromHere = resolve(typed);
  const isFromRoot = existsSync(resolve(folder, typed)) || !existsSync(fromHere) || !isInside(folder, fromHere);
  return relative(folder, isFromRoot ? resolve(folder, typed) : fromHere);
}

export const namesFile = (path: string, file: string): boolean => file === path || file.endsWith(`/${path}`);

/** Each thing that the text could mean, by a text that means it alone. */
type Meanings = Map<string, Method[]>;

function grouped(pairs: readonly (readonly [string, Method])[]): Meanings {
  const meanings: Meanings = new Map();
  for (const [key, method] of pairs) meanings.set(key, [...new Set([...(meanings.get(key) ?? []), method])]);
  return meanings;
}

function asPath(methods: readonly Method[], typed: string, folder: string): Meanings {
  const [, given = '', line] = /^(.*?)(?::(\d+))?$/s.exec(typed) ?? [];
  const path = typedPath(given, folder);
  const files = grouped(
    methods.flatMap((method) => {
      const { file, declared, firstLine, lastLine } = method;
      const places = [
        { file, isThere: firstLine <= Number(line) && Number(line) <= lastLine },
        { file: declared.file, isThere: declared.line === Number(line) },
      ];
      return places
        .filter((each) => namesFile(path, each.file) && (line === undefined || each.isThere))
        .map((each) => [each.file, method] as const);
    }),
  );
  const exact = files.get(path);
  if (exact) return new Map([[path, exact]]);
  const within = methods.filter(
    ({ file }) => line === undefined && given !== '' && isInside(join(folder, path), join(folder, file)),
  );
  return within.length > 0 ? new Map([[`./${path}`, within]]) : files;
}

/** Without scopes, the parameters' names and the last `const`, which a user may type or leave out. */
const bareSignature = (signature: string): string =>
  compact(
    signature
      .replace(/\w*::|(?<=\))\s*const\s*$/g, '')
      .replace(
        /(?<=[*&>]|\b(?!(?:const|struct|enum|union)\b)\w+\s)\s*\b(?!(?:int|char|long|short|double|const)\b)\w+\s*(?=[,)])/g,
        '',
      ),
  ).replace('(void)', '()');

function asName(methods: readonly Method[], typed: string): Meanings {
  const [, given = '', signature] = /^(.*?(?:operator\s*\(\))?)(\(.*)?$/s.exec(typed) ?? [];
  const name = withoutArguments(compact(given));
  const classes = grouped(
    methods.flatMap((method) =>
      signature === undefined && method.owner && answersTo(method.owner.name, name)
        ? [[withoutArguments(method.owner.name), method] as const]
        : [],
    ),
  );
  // A class's name is also that of its constructors.
  const named = methods.filter(
    (method) => answersTo(method.name, name) && (classes.size === 0 || method.form !== 'constructor'),
  );
  const fits = (loosely: boolean): Method[] =>
    named.filter(
      (method) =>
        signature === undefined ||
        (loosely
          ? bareSignature(method.signature) === bareSignature(signature)
          : compact(method.signature) === compact(signature)),
    );
  const functions = fits(false).length > 0 ? fits(false) : fits(true);
  const labelOf = (method: Method): string =>
    functions.filter((each) => titleOf(each) === titleOf(method)).length > 1 ? placeOf(method) : titleOf(method);
  const all = new Map([...classes, ...grouped(functions.map((method) => [labelOf(method), method] as const))]);
  const whole = [...all].filter(([key]) => compact(key).replace(/\(.*/, '') === name);
  // `Stack` beside `detail::Stack` has no longer name.
  return whole.length === 1 && !whole[0]?.[0].includes('(') ? new Map(whole) : all;
}

function asNamespace(methods: readonly Method[], typed: string): Meanings {
  const within = methods.filter(({ namespace }) => `::${namespace}::`.includes(`::${typed.replace(/^::|::$/g, '')}::`));
  return new Map(within.length > 0 && /\w/.test(typed) ? [[typed, within]] : []);
}

function nearest(methods: readonly Method[], typed: string): string[] {
  const isPath = isSource(typed) || isHeader(typed) || typed.includes('/');
  const names = new Set(
    methods.flatMap((method) =>
      isPath
        ? [method.file, method.declared.file]
        : [typed.includes('(') ? titleOf(method) : method.name, method.owner?.name ?? []].flat(),
    ),
  );
  const wanted = compact(typed).toLowerCase();
  const gapTo = (name: string): number => {
    const text = compact(name).toLowerCase();
    const tails = [0, ...[...text.matchAll(/::|\//g)].map(({ index, 0: mark }) => index + mark.length)];
    return Math.min(...tails.map((start) => distance(wanted, text.slice(start))));
  };
  return [...names]
    .map((name) => ({ name, gap: gapTo(name) }))
    .sort((a, b) => a.gap - b.gap || a.name.length - b.name.length)
    .slice(0, MOST_NEAREST)
    .map(({ name }) => name);
}

const listed = (lines: readonly string[]): string => lines.map((line) => `\n  ${line}`).join('');

/** The methods of one file, folder, namespace, class or function. `folder` is the user's own copy of the project. */
export function focusOn(methods: readonly Method[], typed: string, folder: string): Method[] {
  const meanings: Meanings =
    [asName(methods, typed), asPath(methods, typed, folder), asNamespace(methods, typed)].find(
      ({ size }) => size > 0,
    ) ?? new Map();
  const [only, ...others] = [...meanings.values()];
  if (only && others.length === 0) return only;
  if (only) {
    const choices = [...meanings]
      .slice(0, MOST_CHOICES)
      .map(([key, [first]]) => (first && key.includes('(') ? `${key}    at ${placeOf(first)}` : key));
    throw new UsageError(
      `--focus ${typed} could mean any of ${meanings.size}:${listed(choices)}`,
      'Give one as it stands here, in quotes, or as FILE:LINE. --focus may be repeated.',
    );
  }
  const file = typed.replace(/:\d+$/, '');
  const exists = (isSource(file) || isHeader(file)) && existsSync(join(folder, typedPath(file, folder)));
  const why = exists
    ? `defines no function ${file === typed ? '' : 'at that line '}that the build compiles. Tests, examples and vendored code are left out`
    : 'matches no file, class or function';
  throw new UsageError(
    `--focus ${typed} ${why}. The nearest names:${listed(nearest(methods, exists ? file : typed))}`,
    '`holdfast unit --list` prints every method.',
  );
}
