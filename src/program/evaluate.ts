// Evaluates and simplifies expressions as far as that needs no run.
import {
  allOf,
  anyOf,
  binary,
  type Expression,
  isComparison,
  type Leaf,
  literal,
  not,
  type Operator,
  rewrite,
} from './expression.js';
import { exactly, integerOf } from './integers.js';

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

/** An integer is a bigint, and any other number a number. */
export type Value = bigint | number;

function applyToReals(operator: Operator, left: number, right: number): Value | undefined {
  if (isComparison(operator)) return APPLY[operator](BigInt(Math.sign(left - right) || 0), 0n);
  const results: Partial<Record<Operator, number>> = { '+': left + right, '-': left - right, '*': left * right };
  return operator === '/' && right !== 0 ? left / right : results[operator];
}

const isTrue = (value: Value): boolean => Number(value) !== 0;
const exact = (value: number | undefined): Value | undefined =>
  value !== undefined && Number.isSafeInteger(value) ? BigInt(value) : value;

/** Undefined when it depends on a value that only a run will tell. */
export function evaluate(expression: Expression, read: (leaf: Leaf) => number | undefined): Value | undefined {
  if (expression.kind === 'number')
    return expression.exact === undefined ? exact(expression.value) : BigInt.asIntN(64, integerOf(expression));
  if (expression.kind === 'param' || expression.kind === 'content' || expression.kind === 'capacity')
    return exact(read(expression));
  if (expression.kind === 'not') {
    const operand = evaluate(expression.operand, read);
    return operand === undefined ? undefined : truth(!isTrue(operand));
  }
  if (expression.kind !== 'binary') return undefined;
  const { operator } = expression;
  const left = evaluate(expression.left, read);
  const right = evaluate(expression.right, read);
  if (operator === '&&' || operator === '||') {
    const deciding = operator === '||';
    if ([left, right].some((side) => side !== undefined && isTrue(side) === deciding)) return truth(deciding);
    return left === undefined || right === undefined ? undefined : truth(!deciding);
  }
  if (left === undefined || right === undefined) return undefined;
  return typeof left === 'bigint' && typeof right === 'bigint'
    ? BigInt.asIntN(64, APPLY[operator](left, right))
    : applyToReals(operator, Number(left), Number(right));
}

/** `x && 1` is 0 or 1, though `x` may not be. */
function asTruth(expression: Expression): Expression {
  const isTruth =
    expression.kind === 'binary'
      ? expression.operator === '&&' || expression.operator === '||' || isComparison(expression.operator)
      : expression.kind === 'number' ||
        expression.kind === 'not' ||
        (expression.kind === 'builtin' && expression.name !== 'strlen' && expression.name !== 'digest');
  return isTruth ? expression : binary(expression, '!=', literal(0));
}

function folded(part: Expression): Expression | undefined {
  if (part.kind === 'not') return not(fold(part.operand));
  if (part.kind !== 'binary') return undefined;
  const { operator } = part;
  const left = fold(part.left);
  const right = fold(part.right);
  if (operator === '&&') return asTruth(allOf(left, right));
  if (operator === '||') return asTruth(anyOf(left, right));
  if (operator === '+' && right.kind === 'number' && right.value === 0) return left;
  if (left.kind === 'text' && right.kind === 'number') return fold(binary(literal(1), operator, right));
  const whole = left === part.left && right === part.right ? part : binary(left, operator, right);
  const value = left.kind === 'number' && right.kind === 'number' ? evaluate(whole, () => undefined) : undefined;
  return value === undefined ? whole : typeof value === 'number' ? literal(value) : exactly(value);
}

/** Works out the parts that are constant. */
export function fold(expression: Expression): Expression {
  return rewrite(expression, folded);
}
