// Instruments a model's program for its trial run: every call of the library logs its result, and every assertion its verdict.
import type { Api, ApiFunction } from '../../../program/api.js';
import { FEATURE_MACROS } from '../../../program/c-text.js';
import { libraryDefines, libraryIncludes } from '../../../exec/harness/thunks.js';
import { COMPARES_TEXT, termsOf } from '../../answers/conditions.js';
import { terminated } from '../../answers/layout.js';
import { POISONED } from '../../answers/forbidden.js';
import type { ModelProgram } from '../../answers/program.js';
import { argumentsOf, calleeOf, child, descendants, type Node, respell, uncast } from '../../../source/syntax-tree.js';

/** A call of the library, where it is written. */
export interface LoggedCall {
  readonly call: Node;
  readonly source: ApiFunction;
}

/** A condition to judge after so many statements. */
export interface AssertionProbe {
  readonly node: Node;
  readonly after: number;
}

export interface Instrumenting {
  readonly api: Api;
  readonly constants: ReadonlyMap<string, number>;
  /** Whether a function's string may be read. */
  readonly isReadable: (name: string) => boolean;
}

/** `#line` gives each part a made-up file, and lines from LINES_EACH × (its index + 1), so an error leads back to its part. */
export const FILES = { prelude: 'prelude.c', statement: 'statement.c', assertion: 'assertion.c' } as const;
export const LINES_EACH = 1000;

/** Headers that a program may use without saying so. Its test includes those whose names it uses. */
const IMPLIED_HEADERS: readonly (readonly [header: string, names: RegExp])[] = [
  ['<stdint.h>', /\b(u?int(\d+|ptr|max)_t|U?INT\d+_M(AX|IN)|SIZE_MAX)\b/],
  ['<math.h>', /\b(fabsf?|sqrt|pow|floor|ceil|round|isnan|isinf|isfinite|fmax|fmin|fmod|NAN|INFINITY|HUGE_VAL)\b/],
  ['<float.h>', /\b(DBL|FLT)_[A-Z]+\b/],
  ['<setjmp.h>', /\b(set|long)jmp\b/],
  ['<errno.h>', /\berrno\b/],
];

export function headersFor({ includes }: ModelProgram, code: string): string[] {
  const implied = IMPLIED_HEADERS.flatMap(([header, names]) => (names.test(code) ? [header] : []));
  return [...new Set([...includes, ...implied])].sort().map((header) => `#include ${header}`);
}

/** The first value that a reader of a failed condition would ask for. */
export function shownTerm(
  condition: Node,
  constants: ReadonlyMap<string, number>,
): { term: Node; isText: boolean } | undefined {
  const [term] = termsOf(condition, constants);
  const text = COMPARES_TEXT.test(calleeOf(term) ?? '')
    ? argumentsOf(term).find((each) => termsOf(each, constants).length > 0)
    : undefined;
  const isSafe = !/&&|\|\||\?|strn/.test(condition.text.slice(0, (term?.end ?? 0) - condition.start));
  return term && isSafe ? { term: text ?? term, isText: text !== undefined } : undefined;
}

/** The literals that are inputs: those that are passed or stored, and give no size or position. */
function inputsOf(root: Node): Set<Node> {
  const parts = descendants(root);
  const fixed = parts.filter(
    (node) =>
      /^(array_declarator|sizeof_expression|case_statement|enumerator|subscript_designator)$/.test(node.type) ||
      node.field === 'index' ||
      node.type === 'concatenated_string' ||
      (node.type === 'declaration' && /^static\b/.test(node.text)) ||
      (node.type === 'init_declarator' &&
        child(node, 'declarator')?.type === 'array_declarator' &&
        node.text.includes('"')),
  );
  const excluded = new Set(fixed.flatMap(descendants));
  return new Set(parts.filter((node) => /^(number|string)_literal$/.test(node.type) && !excluded.has(node)));
}

function varied({ type, text }: Node, isClaim: boolean): string | undefined {
  const flag = Number(isClaim);
  if (type === 'string_literal') return text.startsWith('"') ? `holdfast_vary_text(${text}, ${flag})` : undefined;
  if (/^-?0$/.test(text)) return undefined;
  return `(__typeof__(${text}))holdfast_vary_${/^-?\d*(\.|e)/i.test(text) ? 'real' : 'whole'}(${text}, ${flag})`;
}

/** A statement that gives up: a return, or a call that ends the process. */
export const givesUp = (node: Node): boolean =>
  node.type === 'return_statement' ||
  (node.type === 'expression_statement' && /^(exit|abort)$/.test(calleeOf(node.children[0]) ?? ''));

export function instrument(
  { api, constants, isReadable }: Instrumenting,
  program: ModelProgram,
  probes: readonly AssertionProbe[],
  varies: boolean,
): { text: string; sites: LoggedCall[] } {
  const functions = new Map(api.functions.map((each) => [each.name, each]));
  const sites: LoggedCall[] = [];
  const logged = (call: Node, text: string): string | undefined => {
    const source = functions.get(calleeOf(call) ?? '');
    if (!source) return undefined;
    const site = sites.push({ call, source }) - 1;
    const [result, mark] = [`holdfast_${site}`, `holdfast_log('c', ${site}, 0);`];
    if (source.result.kind === 'void') return `({ ${text}; ${mark} })`;
    const isScalar = ['int', 'float', 'pointer'].includes(source.result.kind);
    const value = isScalar ? `HOLDFAST_VALUE('r', ${site}, ${result}, ${isReadable(source.name) ? result : 0});` : '';
    return `({ __auto_type ${result} = ${text}; ${mark} ${value} ${result}; })`;
  };
  const spell = (root: Node, file: keyof typeof FILES): string => {
    const inputs = varies && file !== 'prelude' ? inputsOf(root) : undefined;
    return respell(root, (node, text) => {
      if (inputs?.has(node)) return varied(node, file === 'assertion');
      if (file === 'statement' && givesUp(node)) return 'HOLDFAST_LEAVE;';
      return file === 'assertion' ? undefined : logged(node, text);
    });
  };
  const at = (file: keyof typeof FILES, index: number): string => `#line ${(index + 1) * LINES_EACH} "${FILES[file]}"`;
  const probesAfter = (count: number): string[] =>
    probes.flatMap(({ node, after }, index) => {
      if (after !== count) return [];
      const shown = varies ? undefined : shownTerm(node, constants);
      const term = shown && (shown.isText ? shown.term : uncast(shown.term)).text;
      const value = term ? ` HOLDFAST_VALUE('v', ${index}, ${term}, ${shown.isText ? term : 0});` : '';
      return [at('assertion', index), `HOLDFAST_CLAIM(${index}, ${spell(node, 'assertion')});${value}`];
    });
  const body = [
    ...program.prelude.flatMap((node, index) => [at('prelude', index), terminated(node, spell(node, 'prelude'))]),
    'void holdfast_program(void) {',
    ...probesAfter(0),
    ...program.statements.flatMap(({ node }, index) => [
      at('statement', index),
      spell(node, 'statement'),
      ...probesAfter(index + 1),
    ]),
    '}',
    '',
  ].join('\n');
  const head = [...libraryDefines(api), ...FEATURE_MACROS, ...headersFor(program, body), ...libraryIncludes(api)];
  return { text: [...head, '#include "trial.h"', `#pragma GCC poison ${POISONED.join(' ')}`, body].join('\n'), sites };
}
