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

/** A condition on a call's arguments, with no side effects. Values are 64-bit integers, and a pointer is 0 or 1. */
export type Expression =
  | { readonly kind: 'number'; readonly value: number; readonly name?: string }
  | { readonly kind: 'param'; readonly index: number }
  /** `*p`, of a pointer to an integer. */
  | { readonly kind: 'content'; readonly index: number }
  /** `capacity(p)`: how many elements the buffer holds. */
  | { readonly kind: 'capacity'; readonly index: number }
  | { readonly kind: 'not'; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: Operator; readonly left: Expression; readonly right: Expression };

export type Leaf = Extract<Expression, { index: number }>;

export const literal = (value: number): Expression => ({ kind: 'number', value });
export const binary = (left: Expression, operator: Operator, right: Expression): Expression => ({
  kind: 'binary',
  operator,
  left,
  right,
});
export const levelOf = (operator: string): number =>
  PRECEDENCE.findIndex((level) => (level as readonly string[]).includes(operator));

const truth = (value: boolean): bigint => (value ? 1n : 0n);
const APPLY: Readonly<Record<Operator, (left: bigint, right: bigint) => bigint>> = {
  '||': (left, right) => truth(left !== 0n || right !== 0n),
  '&&': (left, right) => truth(left !== 0n && right !== 0n),
  '|': (left, right) => left | right,
  '&': (left, right) => left & right,
  '==': (left, right) => truth(left === right),
  '!=': (left, right) => truth(left !== right),
  '<': (left, right) => truth(left < right),
  '<=': (left, right) => truth(left <= right),
  '>': (left, right) => truth(left > right),
  '>=': (left, right) => truth(left >= right),
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => (right === 0n ? 0n : left / right),
  '%': (left, right) => (right === 0n ? 0n : left % right),
};

/** Undefined when it depends on a value that only a run will tell. */
export function evaluate(expression: Expression, read: (leaf: Leaf) => number | undefined): bigint | undefined {
  if (expression.kind === 'not') {
    const operand = evaluate(expression.operand, read);
    return operand === undefined ? undefined : truth(operand === 0n);
  }
  if (expression.kind === 'binary') {
    const [left, right] = [evaluate(expression.left, read), evaluate(expression.right, read)];
    return left === undefined || right === undefined
      ? undefined
      : BigInt.asIntN(64, APPLY[expression.operator](left, right));
  }
  const value = expression.kind === 'number' ? expression.value : read(expression);
  return value === undefined ? undefined : BigInt(value);
}

export function printExpression(expression: Expression, params: readonly string[], least = 0): string {
  switch (expression.kind) {
    case 'number':
      return expression.name ?? String(expression.value);
    case 'param':
      return `${params[expression.index]}`;
    case 'content':
      return `*${params[expression.index]}`;
    case 'capacity':
      return `capacity(${params[expression.index]})`;
    case 'not':
      return `!${printExpression(expression.operand, params, PRECEDENCE.length)}`;
    case 'binary': {
      const level = levelOf(expression.operator);
      const printed = `${printExpression(expression.left, params, level)} ${expression.operator} ${printExpression(expression.right, params, level + 1)}`;
      return level < least ? `(${printed})` : printed;
    }
  }
}

export function numbersIn(expression: Expression): number[] {
  if (expression.kind === 'binary') return [...numbersIn(expression.left), ...numbersIn(expression.right)];
  return expression.kind === 'not'
    ? numbersIn(expression.operand)
    : expression.kind === 'number'
      ? [expression.value]
      : [];
}
