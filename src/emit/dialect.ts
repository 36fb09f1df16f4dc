// How a program says that something must hold: a test of the suite by its macros, and a witness by plain statements.
import { stringLiteral } from '../program/c-text.js';
import { type Claim, conjuncts, type Expression, not } from '../program/expression.js';
import { type Language, nullOf } from '../program/language.js';
import { assertionsFor, type PinPrinter, requireNotNull } from './assertions.js';
import type { SuiteAssertion, TestStatement } from './code.js';
import { printTerm, type Term, type TermScope } from './terms.js';
import { failUnless } from './witness-assertions.js';

export interface Dialect {
  /** Whether a premise ends the program as soon as it is known to be false. */
  readonly leavesEarly: boolean;
  /** Ends the test if a pointer that the rest needs is null. */
  needs(pointer: string, language: Language): TestStatement;
  asserts(claim: Claim, scope: TermScope): TestStatement;
  readonly pins: PinPrinter;
  /** A statement to put before each call of the library. */
  readonly beforeCall?: string;
}

/** The most specific macro, since that shows the most when it fails. */
function assertionOf(holds: Expression, scope: TermScope): SuiteAssertion {
  if (holds.kind === 'builtin' && holds.name === 'same_text')
    return { form: 'SAME_TEXT', operands: holds.args.map((each) => printTerm(each, scope).text) };
  if (holds.kind === 'binary' && holds.operator === '==') {
    const terms = [holds.left, holds.right].map((side) => printTerm(side, scope));
    const operands = terms.map(({ text }) => text);
    if (operands[1] === 'NULL' || operands[1] === 'nullptr') return { form: 'NULL', operands: operands.slice(0, 1) };
    if (terms.every(({ kind }) => kind === 'signed' || kind === 'unsigned')) return { form: 'INT', operands };
  }
  const { text, comparison } = printTerm(holds, scope);
  return { form: '', operands: [text], ...comparison };
}

export const SUITE: Dialect = {
  leavesEarly: false,
  pins: assertionsFor,
  needs: requireNotNull,
  asserts: ({ given, holds }, scope) => ({
    ...assertionOf(holds, scope),
    head: conjuncts(given).length === 0 ? undefined : `if (${printTerm(given, scope).text})`,
  }),
};

/** The values that tell a reader what went wrong. */
function operandsOf(expression: Expression, scope: TermScope): Term[] {
  const term = printTerm(expression, scope);
  if (expression.kind === 'not') return operandsOf(expression.operand, scope);
  if (expression.kind === 'binary' && term.kind === 'truth') {
    const sides = [expression.left, expression.right].flatMap((side) => operandsOf(side, scope));
    // A string that should have been NULL may point anywhere, and printing it would crash.
    const isNullTest = expression.operator === '==' && sides.some(({ text }) => text === 'NULL' || text === 'nullptr');
    return sides.map((side): Term => (isNullTest && side.kind === 'text' ? { ...side, kind: 'pointer' } : side));
  }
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

export const leaveUnless = (premise: Expression, scope: TermScope): string =>
  `if (${printTerm(not(premise), scope).text}) _exit(0);`;

/** A witness uses no `assert`, so that NDEBUG makes no difference. */
export const WITNESS: Dialect = {
  leavesEarly: true,
  pins: (...pin) => [failUnless(...pin)],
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
