// Generates the harness's source: a thunk, through which the interpreter calls one operation, for each of them.
import type { Api, CType, Property } from '../../program/api.js';
import { FEATURE_MACROS, includeLines } from '../../program/c-text.js';
import { alternativesFor, callbackKey, defineCallback, functionOf, scriptsFor } from '../../program/callback.js';
import { contentId } from '../../program/content-id.js';
import { spellOperation } from '../../program/spell.js';
import { type Operation, operationsOf } from '../../program/operation.js';

/** One line of the generated source, so that a compiler's error names the thunk or callback to leave out. */
export interface ThunkLine {
  /** An operation's name, or a callback's key. */
  readonly key: string;
  readonly kind: 'thunk' | 'callback';
  readonly symbol: string;
  readonly text: string;
  /** What stands for it in its table. */
  readonly entry: string;
}

/** Code that is not the library's must not count as something reached. */
const UNCOUNTED = '__attribute__((no_sanitize("coverage"))) ';

function argument({ kind, spelling }: CType, index: number): string {
  if (kind === 'record') return `(*(${spelling} *)holdfast_args[${index}].p)`;
  return `((${spelling})holdfast_args[${index}].${kind === 'int' ? 'i' : kind === 'float' ? 'f' : 'p'})`;
}

/** The standard headers that stand before the library's in a witness. */
export const PROGRAM_HEADERS = ['limits.h', 'stdio.h', 'stdlib.h', 'string.h', 'unistd.h'];

/** The function that calls a property. See properties.ts. */
export const propertySymbol = (name: string): string => `holdfast_property_${contentId(name)}`;

export function statement(operation: Operation): string {
  if (operation.kind === 'construct') return '';
  const { kind, spelling } = operation.result;
  const expression = spellOperation(
    operation,
    operation.params.map(({ type }, index) => argument(type, index)),
  ).replaceAll('\n', ' ');
  if (kind === 'record')
    return `${spelling} holdfast_made = ${expression}; memcpy(holdfast_result->p, &holdfast_made, sizeof holdfast_made);`;
  const passing = operation.result.cpp?.passing;
  if (passing === 'value')
    return `holdfast_result->p = (void *)new ${operation.form === 'constructor' ? expression : `${operation.result.cpp?.spelling}(${expression})`};`;
  if (passing === 'string' || passing === 'view')
    return `auto holdfast_text = ${passing === 'view' ? `test_string(${expression})` : expression}; holdfast_result->p = holdfast_lend(holdfast_text.c_str(), holdfast_text.size());`;
  if (passing === 'reference') return `holdfast_result->p = (void *)std::addressof(${expression});`;
  if (kind === 'pointer') return `holdfast_result->p = (void *)(${expression});`;
  return kind === 'int' || kind === 'float'
    ? `holdfast_result->${kind === 'int' ? 'i' : 'f'} = (${kind === 'int' ? 'long long' : 'double'})(${expression});`
    : `${expression};`;
}

export const upcastKey = (derived: string, base: string): string => `${derived} as ${base}`;

function upcasts({ cpp }: Api): ThunkLine[] {
  return (cpp?.classes ?? [])
    .flatMap(({ name, bases }) => [...new Set(bases)].map((base) => ({ name, base })))
    .map(({ name, base }, index) => {
      const symbol = `holdfast_upcast_${index}`;
      const text = `${UNCOUNTED}static void *${symbol}(void *object) { return static_cast<${base} *>((${name} *)object); }`;
      return { key: upcastKey(name, base), kind: 'callback', symbol, text, entry: `(void *)${symbol}` };
    });
}

function catcher({ cpp }: Api): string {
  const call = 'thunk->call(args, result); return 0;';
  const handlers = cpp?.exceptions.map((name) => `catch (const ${name} &) { return "${name}"; }`) ?? [];
  const body = cpp ? `try { ${call} } ${handlers.join(' ')} catch (...) { return ""; }` : call;
  return `${UNCOUNTED}const char *holdfast_catch(const struct holdfast_thunk *thunk, holdfast_value *args, holdfast_value *result) { ${body} }`;
}

export function thunkLinesOf(api: Api): ThunkLine[] {
  const operations = operationsOf(api);
  const thunks = operations.map((operation, index): ThunkLine => {
    const symbol = `holdfast_thunk_${index}`;
    const size = operation.result.kind === 'record' ? `sizeof(${operation.result.spelling})` : '0';
    const apart = operation.kind === 'property' && propertySymbol(operation.name);
    const declaration = apart ? `${api.cpp ? 'extern "C" ' : ''}void ${apart}(holdfast_value *); ` : '';
    const definition = `${declaration}${operation.kind === 'call' ? '' : UNCOUNTED}static void ${symbol}(holdfast_value *holdfast_args, holdfast_value *holdfast_result) { ${apart ? `${apart}(holdfast_args);` : statement(operation)} }`;
    const { definition: lines = [], spelling } = operation.result.cpp ?? {};
    const isFirst =
      lines.length > 0 &&
      operations.find(({ result }) => result.cpp?.definition && result.cpp.spelling === spelling) === operation;
    const ofClass = isFirst ? lines.filter((line) => !line.includes('namespace')).join(' ') : '';
    return {
      key: operation.name,
      kind: 'thunk',
      symbol,
      text: `${ofClass}${definition} enum { ${symbol}_size = ${size} };`,
      entry: `{${symbol}, ${symbol}_size, ${Number(operation.kind === 'call' || operation.kind === 'property')}}`,
    };
  });
  const callbacks = new Map<string, ThunkLine>();
  for (const param of operations.flatMap(({ params }) => params)) {
    const signature = functionOf(param.type);
    for (const script of [...scriptsFor(param, api), ...alternativesFor(param, api)]) {
      const [key, symbol] = [callbackKey(param.type, script), `holdfast_callback_${callbacks.size}`];
      if (!signature || callbacks.has(key)) continue;
      callbacks.set(key, {
        key,
        kind: 'callback',
        symbol,
        text: UNCOUNTED + defineCallback(symbol, signature, script, api.language).join(' '),
        entry: `(void *)${symbol}`,
      });
    }
  }
  // A class must be defined before a template is called with it.
  const defines = (index: number): boolean => operations[index]?.result.cpp?.definition !== undefined;
  const ordered = [...thunks.filter((_, index) => defines(index)), ...thunks.filter((_, index) => !defines(index))];
  return [...ordered, ...callbacks.values(), ...upcasts(api)];
}

const VIEW_AS_STRING =
  'template <class View> std::string test_string(const View &view) { return {view.data(), view.size()}; }';

/** The lines that give a program the library's declarations, and those of a property if it calls one. */
export function libraryIncludes(api: Api, property?: Property): string[] {
  const own = property ? [...property.opening] : api.includes.flatMap(includeLines);
  if (!api.cpp) return own;
  const hasViews = [...api.functions, ...api.cpp.helpers].some(({ result }) => result.cpp?.passing === 'view');
  return [
    ...api.cpp.includes.map((header) => `#include <${header}>`),
    '',
    ...own,
    ...(hasViews ? ['', VIEW_AS_STRING] : []),
  ];
}

/** Macros of the build that the headers depend on. They stand before every #include. */
export function libraryDefines(api: Api): string[] {
  return api.defines.flatMap((define) => {
    const [, name, value = '1'] = /^([^=]+)(?:=(.*))?$/s.exec(define) ?? [];
    // A value that holds a path belongs to one machine's build.
    return value.includes('/') ? [] : [`#ifndef ${name}`, `#define ${name} ${value}`, '#endif'];
  });
}

/** The lines by which the harness sees the library's declarations. */
export const libraryOpening = (api: Api): string[] => [
  ...libraryDefines(api),
  ...FEATURE_MACROS,
  ...libraryIncludes(api),
];

/** The source, in which piece number N stands on line N + 1 of the pretended file `pieces`. */
export function thunkSource(api: Api, pieces: readonly ThunkLine[]): string {
  const count = (kind: ThunkLine['kind']): number => pieces.filter((piece) => piece.kind === kind).length;
  const table = (kind: ThunkLine['kind']): string =>
    pieces
      .filter((piece) => piece.kind === kind)
      .map(({ entry }) => `${entry},\n`)
      .join('');
  return [
    ...libraryOpening(api),
    ...(api.cpp ? ['#include <memory>'] : []),
    '#include "thunks.h"',
    '#line 1 "pieces"',
    ...pieces.map(({ text }) => text),
    '#line 1 "tables"',
    catcher(api),
    `const struct holdfast_thunk holdfast_thunks[] = {\n${table('thunk')}{0}};`,
    `void *const holdfast_callbacks[] = {\n${table('callback')}0};`,
    `const size_t holdfast_thunk_count = ${count('thunk')}, holdfast_callback_count = ${count('callback')};\n`,
  ].join('\n');
}
