// Prints the expressions of contracts and relations as C.
import { type CType, isText } from '../program/api.js';
import { floatLiteral, integerLiteral, stringLiteral } from '../program/c-text.js';
import { type Expression, isComparison, isPastSigned, levelOf, PRECEDENCE } from '../program/expression.js';
import type { ApiSpec } from '../program/api-spec.js';
import { integerOf, isInteger } from '../program/integers.js';
import { cast, type Language, nullOf } from '../program/language.js';
import { lowered, spellOperation, tight } from '../program/spell.js';
import type { Ref } from '../program/sequence.js';
import { passedAs, type Variable } from './arguments.js';
import { RELATIONALS, type SuiteAssertion } from './code.js';

/** A piece of C. `level` is the precedence of its outermost operator. */
export interface Term {
  readonly text: string;
  readonly kind: 'signed' | 'unsigned' | 'real' | 'text' | 'pointer' | 'truth';
  readonly level: number;
  readonly isLiteral?: boolean;
  /** Its sides, if it compares two values. */
  readonly comparison?: Pick<SuiteAssertion, 'operands' | 'operator'>;
}

export interface TermScope {
  readonly spec: ApiSpec;
  variable(ref: Ref): Variable | undefined;
  /** The variable that holds an expression's value from before the call. */
  remembered(operand: Expression): Term | undefined;
  isArray(name: string): boolean;
}

const TIGHT = PRECEDENCE.length;
const HELPERS = { strlen: 'strlen', near: 'test_is_near' } as const;
const atom = (text: string, kind: Term['kind']): Term => ({ text, kind, level: TIGHT });
const wrapped = ({ text, level }: Term, least: number): string => (level < least ? `(${text})` : text);

function termOf(text: string, type: CType): Term {
  if (type.kind === 'int') return atom(text, type.signed || type.bytes < 4 ? 'signed' : 'unsigned');
  return atom(text, type.kind === 'float' ? 'real' : isText(type) ? 'text' : 'pointer');
}

const negated = (term: Term): Term =>
  term.level === TIGHT && term.text.startsWith('!test_')
    ? { ...term, text: term.text.slice(1) }
    : atom(`!${wrapped(term, TIGHT)}`, 'truth');

function numberTerm(number: Extract<Expression, { kind: 'number' }>, language: Language): Term {
  const { value, name } = number;
  if (isPastSigned(number)) return { ...atom(integerLiteral(integerOf(number), false), 'unsigned'), isLiteral: true };
  const isWhole = isInteger(number);
  const named = name === 'NULL' ? nullOf(language) : name?.includes('::') ? cast(language, 'long', name) : name;
  const text = named ?? (isWhole ? integerLiteral(integerOf(number), true) : floatLiteral(value, 8));
  return { ...atom(text, name === 'NULL' ? 'pointer' : isWhole ? 'signed' : 'real'), isLiteral: true };
}

function binaryTerm(expression: Extract<Expression, { kind: 'binary' }>, scope: TermScope): Term {
  const { operator } = expression;
  const sides = [expression.left, expression.right];
  // The harness takes an argument of NULL for 0, and C gives NULL no order.
  const asNumber = (term: Term): Term =>
    operator !== '==' && operator !== '!=' && term.text === nullOf(scope.spec.api.language)
      ? atom('0', 'signed')
      : term;
  const terms = sides.map((side) => asNumber(printTerm(side, scope)));
  const isReal = terms.some(({ kind }) => kind === 'real');
  const level = levelOf(operator);
  if (isReal && (operator === '==' || operator === '!='))
    return atom(
      `${operator === '!=' ? '!' : ''}test_same_number(${terms.map(({ text }) => text).join(', ')})`,
      'truth',
    );
  // Contracts count in signed integers. Unsigned ones compare alike only with their own kind.
  const isUnsigned = (index: number): boolean => {
    const side = sides[index];
    return (
      terms[index]?.kind === 'unsigned' ||
      (side?.kind === 'number' && (side.value > 0 || (side.value === 0 && level !== levelOf('<'))))
    );
  };
  const needsSign = operator === '-' || (level >= levelOf('<') && sides.some(isPastSigned));
  const staysUnsigned = level <= levelOf('&&') || (!needsSign && isUnsigned(0) && isUnsigned(1));
  const operands = terms.map((term, index) => {
    if (term.kind === 'unsigned' && !staysUnsigned)
      return cast(scope.spec.api.language, isReal ? 'double' : 'long', wrapped(term, TIGHT));
    // Compilers ask for these brackets.
    const isUnclear =
      term.level !== level
        ? term.level < levelOf('==') || (level > 1 && term.kind === 'truth') || level === 2 || level === 3
        : isComparison(operator);
    return wrapped(term, isUnclear ? TIGHT : level + (level > 1 ? index : 0));
  });
  const number = isReal
    ? 'real'
    : staysUnsigned && terms.some(({ kind }) => kind === 'unsigned')
      ? 'unsigned'
      : 'signed';
  const relational = RELATIONALS.find((each) => each === operator);
  return {
    text: operands.join(` ${operator} `),
    level,
    kind: relational || level <= 1 ? 'truth' : number,
    comparison: relational && { operands, operator: relational },
  };
}

/** Writes an expression over a sequence's values as C. */
export function printTerm(expression: Expression, scope: TermScope): Term {
  const { language } = scope.spec.api;
  // An enum class compares with no number.
  const isScoped = (type: CType): boolean => language === 'c++' && type.kind === 'int' && type.group !== undefined;
  switch (expression.kind) {
    case 'number':
      return numberTerm(expression, language);
    case 'text':
      return { ...atom(stringLiteral(expression.text), 'text'), isLiteral: true };
    case 'value': {
      const variable = scope.variable(expression.ref);
      if (!variable) return atom(nullOf(language), 'pointer');
      if (isScoped(variable.type)) return atom(cast(language, 'long', variable.name), 'signed');
      if (variable.size !== undefined) return atom(variable.name, 'pointer');
      return termOf(variable.type.kind === 'record' ? `&${variable.name}` : variable.name, variable.type);
    }
    case 'old':
      return scope.remembered(expression.operand) ?? printTerm(expression.operand, scope);
    case 'call': {
      const { operation, params } = scope.spec.get(expression.op);
      const args = expression.args.map((arg, index) => {
        const [variable, type] = [arg.kind === 'value' ? scope.variable(arg.ref) : undefined, params[index]?.type];
        const term = printTerm(arg, scope);
        if (variable && type) return passedAs(language, variable, type, params[index]?.isExact);
        return type?.kind === 'int' && !term.isLiteral
          ? cast(language, type.spelling, wrapped(term, TIGHT))
          : term.text;
      });
      const { result } = operation;
      const text = tight(lowered(result, spellOperation(operation, args)));
      return termOf(isScoped(result) ? cast(language, 'long', text) : text, result);
    }
    case 'builtin': {
      const { name } = expression;
      const args = expression.args.map((arg) => {
        const term = printTerm(arg, scope);
        if (name === 'strlen') return term.kind === 'text' ? term.text : cast(language, 'const char *', term.text);
        return name !== 'near' && term.kind === 'signed' && !term.isLiteral
          ? cast(language, 'size_t', wrapped(term, TIGHT))
          : term.text;
      });
      const kind = name === 'strlen' ? 'unsigned' : name === 'digest' ? 'signed' : 'truth';
      return atom(`${name === 'strlen' || name === 'near' ? HELPERS[name] : `test_${name}`}(${args.join(', ')})`, kind);
    }
    case 'not':
      // Two negations of a condition leave it as it is.
      if (expression.operand.kind === 'not') {
        const inner = printTerm(expression.operand.operand, scope);
        if (inner.kind === 'truth') return inner;
      }
      return negated(printTerm(expression.operand, scope));
    case 'binary':
      return binaryTerm(expression, scope);
    default:
      throw new Error('An expression must be bound to a step before it is printed');
  }
}
