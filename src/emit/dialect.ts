import { stringLiteral } from '../program/c-text.js';
import { type Claim, conjuncts, type Expression, not } from '../program/expression.js';
import { type Language, nullOf } from '../program/language.js';
import { assertion } from './assertions.js';
import { demand } from './demands.js';
import { printTerm, type Scope, type Term } from './terms.js';

/** How a program says that something must hold. */
export interface Dialect {
  /** Whether a premise ends the program as soon as it is known to be false. */
  readonly leavesEarly: boolean;
  /** The rest makes no sense unless this pointer is there. */
  needs(pointer: string, language: Language): string;
  asserts(claim: Claim, scope: Scope): string;
  readonly pins: typeof assertion;
}

function comparison(holds: Expression, scope: Scope): string | undefined {
  const show = (each: Expression): string => printTerm(each, scope).text;
  if (holds.kind === 'builtin' && holds.name === 'same_text')
    return `CHECK_SAME_TEXT(${holds.args.map(show).join(', ')});`;
  if (holds.kind !== 'binary' || holds.operator !== '==') return undefined;
  const terms = [holds.left, holds.right].map((side) => printTerm(side, scope));
  if (/^(NULL|nullptr)$/.test(terms[1]?.text ?? '')) return `CHECK_NULL(${terms[0]?.text});`;
  const areIntegers = terms.every(({ kind }) => kind === 'signed' || kind === 'unsigned');
  return areIntegers ? `CHECK_INT(${terms.map(({ text }) => text).join(', ')});` : undefined;
}

export const SUITE: Dialect = {
  leavesEarly: false,
  pins: assertion,
  needs: (pointer, language) => `REQUIRE(${pointer} != ${nullOf(language)});`,
  asserts({ given, holds }, scope) {
    const check = comparison(holds, scope) ?? `CHECK(${printTerm(holds, scope).text});`;
    return conjuncts(given).length === 0 ? check : `if (${printTerm(given, scope).text}) ${check}`;
  },
};

/** The values that tell a reader what went wrong. */
function operandsOf(expression: Expression, scope: Scope): Term[] {
  const term = printTerm(expression, scope);
  if (expression.kind === 'not') return operandsOf(expression.operand, scope);
  if (expression.kind === 'binary' && term.kind === 'truth')
    return [expression.left, expression.right].flatMap((side) => operandsOf(side, scope));
  if (expression.kind === 'builtin' && ['same_text', 'contains'].includes(expression.name))
    return expression.args.map((arg): Term => ({ ...printTerm(arg, scope), kind: 'text' }));
  if (expression.kind === 'builtin' && expression.name === 'near')
    return expression.args.map((arg) => printTerm(arg, scope));
  return expression.kind === 'builtin' && expression.name !== 'strlen' ? [] : [term];
}

function shown({ text, kind }: Term, isArray: boolean): readonly [string, string] {
  const whole = /^[\w.>-]+(\(.*\))?$/.test(text) ? text : `(${text})`;
  if (kind === 'text')
    return ['"%.200s"', isArray ? `(const char *)${text}` : `${text} ? (const char *)${text} : "(NULL)"`];
  if (kind === 'pointer') return ['%s', `${text} ? "not NULL" : "NULL"`];
  return kind === 'real' ? ['%.17g', `(double)${whole}`] : ['%ld', `(long)${whole}`];
}

export const leaveUnless = (premise: Expression, scope: Scope): string =>
  `if (${printTerm(not(premise), scope).text}) _exit(0);`;

/** A witness uses no `assert`, so that NDEBUG makes no difference. */
export const WITNESS: Dialect = {
  leavesEarly: true,
  pins: demand,
  needs: (pointer, language) => `if (${pointer} == ${nullOf(language)}) _exit(0);`,
  asserts({ given, holds }, scope) {
    const terms = new Map(operandsOf(holds, scope).map((term) => [term.text, term]));
    const values = [...terms.values()]
      .filter(({ isLiteral }) => !isLiteral)
      .map((term) => [term.text.replaceAll('%', '%%'), ...shown(term, scope.isArray(term.text))] as const);
    const expected = `should hold: ${printTerm(holds, scope).text.replaceAll('%', '%%')}`;
    const found = values.map(([name, format]) => `${name} is ${format}`).join(' and ') || 'it is false';
    const args = [stringLiteral(`${expected}\nbut ${found}\n`), ...values.map(([, , value]) => value)];
    return [
      ...conjuncts(given).map((premise) => leaveUnless(premise, scope)),
      `if (${printTerm(not(holds), scope).text}) {`,
      `    fprintf(stderr, ${args.join(args.join().length > 80 ? ',\n            ' : ', ')});`,
      '    return 1;',
      '}',
    ].join('\n');
  },
};
