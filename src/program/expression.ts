// The expression trees of contracts and checks.
import type { Numeral } from './numeral.js';
import type { Ref } from './ref.js';

/** The binary operators, from the loosest to the tightest, as in C. */
export const PRECEDENCE = [
  ['||'],
  ['&&'],
  ['|'],
  ['&'],
  ['==', '!='],
  ['<', '<=', '>', '>='],
  ['+', '-'],
  ['*', '/', '%'],
] as const;
export type Operator = (typeof PRECEDENCE)[number][number];

/** The functions that a contract may use besides the library's own. `p` takes a pointer and `n` a number. */
export const BUILTINS = {
  strlen: 'p',
  same_text: 'pp',
  same_bytes: 'ppn',
  contains: 'pp',
  terminated: 'pn',
  digest: 'pn',
  near: 'nn',
} as const;
export type Builtin = keyof typeof BUILTINS;

/** A term of a contract, with no side effects. Integers are signed and have 64 bits. */
export type Expression =
  | (Numeral & { readonly name?: string })
  | { readonly kind: 'text'; readonly text: string }
  /** An argument, or at RESULT the result. */
  | { readonly kind: 'param'; readonly index: number }
  /** `*p`, of the address of a variable. */
  | { readonly kind: 'content'; readonly index: number }
  /** `capacity(p)`: how many elements the buffer holds. */
  | { readonly kind: 'capacity'; readonly index: number }
  /** A value of a sequence. A string is as it was when its step gave it. */
  | { readonly kind: 'value'; readonly ref: Ref }
  /** As it was before the call. */
  | { readonly kind: 'old'; readonly operand: Expression }
  /** A call of one of the library's observers, or the reading of a field. */
  | { readonly kind: 'call'; readonly op: string; readonly args: readonly Expression[] }
  | { readonly kind: 'builtin'; readonly name: Builtin; readonly args: readonly Expression[] }
  | { readonly kind: 'not'; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: Operator; readonly left: Expression; readonly right: Expression };

export type Leaf = Extract<Expression, { index: number }>;

/** Where `given` is true, `holds` must be. */
export interface Claim {
  readonly given: Expression;
  readonly holds: Expression;
}

export const literal = (value: number): Expression => ({ kind: 'number', value });
export const TRUE = literal(1);
export const FALSE = literal(0);
export const NIL: Expression = { kind: 'number', value: 0, name: 'NULL' };
export const param = (index: number): Expression => ({ kind: 'param', index });
export const valueAt = (ref: Ref): Expression => ({ kind: 'value', ref });
export const old = (operand: Expression): Expression => ({ kind: 'old', operand });
export const call = (op: string, ...args: Expression[]): Expression => ({ kind: 'call', op, args });
export const builtin = (name: Builtin, ...args: Expression[]): Expression => ({ kind: 'builtin', name, args });
export const binary = (left: Expression, operator: Operator, right: Expression): Expression => ({
  kind: 'binary',
  operator,
  left,
  right,
});
export const levelOf = (operator: string): number =>
  PRECEDENCE.findIndex((level) => (level as readonly string[]).includes(operator));

const OPPOSITES: Readonly<Partial<Record<Operator, Operator>>> = {
  '==': '!=',
  '!=': '==',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};
export const isComparison = (operator: Operator): boolean => operator in OPPOSITES;

export function not(operand: Expression): Expression {
  if (operand.kind === 'number') return operand.value === 0 ? TRUE : FALSE;
  const opposite = operand.kind === 'binary' ? OPPOSITES[operand.operator] : undefined;
  return operand.kind === 'binary' && opposite
    ? binary(operand.left, opposite, operand.right)
    : { kind: 'not', operand };
}

function joined(operator: '&&' | '||', terms: readonly Expression[]): Expression {
  const isAny = operator === '||';
  let all: Expression | undefined;
  for (const term of terms) {
    if (term.kind !== 'number') all = all ? binary(all, operator, term) : term;
    else if ((term.value !== 0) === isAny) return isAny ? TRUE : FALSE;
  }
  return all ?? (isAny ? FALSE : TRUE);
}

export const allOf = (...terms: Expression[]): Expression => joined('&&', terms);
export const anyOf = (...terms: Expression[]): Expression => joined('||', terms);

export function conjuncts(expression: Expression): Expression[] {
  if (expression.kind === 'number' && expression.value !== 0) return [];
  return expression.kind === 'binary' && expression.operator === '&&'
    ? [...conjuncts(expression.left), ...conjuncts(expression.right)]
    : [expression];
}

/** The expression and all that it contains. */
export function partsOf(expression: Expression): Expression[] {
  if (expression.kind === 'binary') return [expression, ...partsOf(expression.left), ...partsOf(expression.right)];
  if ('operand' in expression) return [expression, ...partsOf(expression.operand)];
  return 'args' in expression ? [expression, ...expression.args.flatMap(partsOf)] : [expression];
}

/** Rebuilds from the top. Where `change` gives a replacement, it does not look inside. */
export function rewrite(expression: Expression, change: (part: Expression) => Expression | undefined): Expression {
  const changed = change(expression);
  if (changed) return changed;
  switch (expression.kind) {
    case 'binary':
      return binary(rewrite(expression.left, change), expression.operator, rewrite(expression.right, change));
    case 'old':
    case 'not':
      return { kind: expression.kind, operand: rewrite(expression.operand, change) };
    case 'call':
    case 'builtin':
      return { ...expression, args: expression.args.map((arg) => rewrite(arg, change)) };
    default:
      return expression;
  }
}

/** An integer that only an unsigned type holds. Expressions count it as negative. */
export const isPastSigned = (expression: Expression): boolean =>
  expression.kind === 'number' && expression.exact !== undefined && BigInt(expression.exact) >= 2n ** 63n;

/** Whether it asks if such an integer is less or greater, to which the library would give another answer. */
export function ordersPastSigned(expression: Expression): boolean {
  if (expression.kind !== 'binary') return expression.kind === 'not' && ordersPastSigned(expression.operand);
  const { left, operator, right } = expression;
  if ((isPastSigned(left) || isPastSigned(right)) && /^[<>]/.test(operator)) return true;
  return ordersPastSigned(left) || ordersPastSigned(right);
}

export const numbersIn = (expression: Expression): number[] =>
  partsOf(expression).flatMap((part) => (part.kind === 'number' ? [part.value] : []));
export const refsIn = (...expressions: Expression[]): Ref[] =>
  expressions.flatMap(partsOf).flatMap((part) => (part.kind === 'value' ? [part.ref] : []));

export function printExpression(expression: Expression, params: readonly string[], least = 0): string {
  const list = (args: readonly Expression[]): string => args.map((arg) => printExpression(arg, params)).join(', ');
  switch (expression.kind) {
    case 'number':
      return expression.name ?? expression.exact ?? String(expression.value);
    case 'text':
      return JSON.stringify(expression.text);
    case 'param':
      return params[expression.index] ?? (params.includes('result') ? 'return' : 'result');
    case 'content':
      return `*${params[expression.index]}`;
    case 'capacity':
      return `capacity(${params[expression.index]})`;
    case 'value':
      return `$${expression.ref.step}${expression.ref.arg === undefined ? '' : `.${expression.ref.arg}`}`;
    case 'old':
      return `old(${list([expression.operand])})`;
    case 'call':
      return expression.op.includes('.')
        ? `${list(expression.args)}->${expression.op.split('.').at(-1)}`
        : `${expression.op}(${list(expression.args)})`;
    case 'builtin':
      return `${expression.name}(${list(expression.args)})`;
    case 'not':
      return `!${printExpression(expression.operand, params, PRECEDENCE.length)}`;
    case 'binary': {
      const level = levelOf(expression.operator);
      const printed = `${printExpression(expression.left, params, level)} ${expression.operator} ${printExpression(expression.right, params, level + 1)}`;
      return level < least ? `(${printed})` : printed;
    }
  }
}

export function printClaim({ given, holds }: Claim, params: readonly string[]): string {
  const premise = conjuncts(given).length > 0 ? `${printExpression(given, params)} ==> ` : '';
  return premise + printExpression(holds, params);
}
