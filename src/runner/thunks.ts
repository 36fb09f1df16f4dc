import type { Api, CType } from '../program/api.js';
import { FEATURE_MACROS } from '../program/c-text.js';
import { callbackKey, defineCallback, functionOf, scriptsFor } from '../program/callback.js';
import { type Operation, spellOperation } from '../program/operation.js';

/** One line of the generated source, so that a compiler's error names the piece to leave out. */
export interface Piece {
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

function statement(operation: Operation): string {
  if (operation.kind === 'construct') return '';
  const { kind, spelling } = operation.result;
  const expression = spellOperation(
    operation,
    operation.params.map(({ type }, index) => argument(type, index)),
  ).replaceAll('\n', ' ');
  if (kind === 'record')
    return `${spelling} holdfast_made = ${expression}; memcpy(holdfast_result->p, &holdfast_made, sizeof holdfast_made);`;
  if (kind === 'pointer') return `holdfast_result->p = (void *)(${expression});`;
  return kind === 'int' || kind === 'float'
    ? `holdfast_result->${kind === 'int' ? 'i' : 'f'} = ${expression};`
    : `${expression};`;
}

export function piecesOf(operations: readonly Operation[]): Piece[] {
  const thunks = operations.map((operation, index): Piece => {
    const symbol = `holdfast_thunk_${index}`;
    const size = operation.result.kind === 'record' ? `sizeof(${operation.result.spelling})` : '0';
    const definition = `${operation.kind === 'call' ? '' : UNCOUNTED}static void ${symbol}(holdfast_value *holdfast_args, holdfast_value *holdfast_result) { ${statement(operation)} }`;
    return {
      key: operation.name,
      kind: 'thunk',
      symbol,
      text: `${definition} enum { ${symbol}_size = ${size} };`,
      entry: `{${symbol}, ${symbol}_size, ${Number(operation.kind === 'call')}}`,
    };
  });
  const callbacks = new Map<string, Piece>();
  for (const param of operations.flatMap(({ params }) => params)) {
    const signature = functionOf(param.type);
    for (const script of scriptsFor(param)) {
      const [key, symbol] = [callbackKey(param.type, script), `holdfast_callback_${callbacks.size}`];
      if (!signature || callbacks.has(key)) continue;
      callbacks.set(key, {
        key,
        kind: 'callback',
        symbol,
        text: UNCOUNTED + defineCallback(symbol, signature, script).join(' '),
        entry: `(void *)${symbol}`,
      });
    }
  }
  return [...thunks, ...callbacks.values()];
}

/** The lines that give a program the library's declarations. */
export function libraryIncludes(api: Api): string[] {
  return api.includes.map((header) => `#include "${header}"`);
}

/** Macros of the build that the headers depend on. They stand before every #include. */
export function libraryDefines(api: Api): string[] {
  return api.defines.flatMap((define) => {
    const [, name, value = '1'] = /^([^=]+)(?:=(.*))?$/s.exec(define) ?? [];
    // A value that holds a path belongs to one machine's build.
    return value.includes('/') ? [] : [`#ifndef ${name}`, `#define ${name} ${value}`, '#endif'];
  });
}

/** The source, in which piece number N stands on line N + 1. */
export function thunkSource(api: Api, pieces: readonly Piece[]): string {
  const table = (kind: Piece['kind']): string =>
    pieces
      .filter((piece) => piece.kind === kind)
      .map(({ entry }) => `${entry},\n`)
      .join('');
  return [
    ...libraryDefines(api),
    ...FEATURE_MACROS,
    ...libraryIncludes(api),
    '#include "thunks.h"',
    '#line 1 "pieces"',
    ...pieces.map(({ text }) => text),
    '#line 1 "tables"',
    `const struct holdfast_thunk holdfast_thunks[] = {\n${table('thunk')}{0}};`,
    `void *const holdfast_callbacks[] = {\n${table('callback')}0};\n`,
  ].join('\n');
}
