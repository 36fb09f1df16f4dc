import { type Param, pointee } from './api.js';
import { binary, type Expression, levelOf, literal, type Operator } from './expression.js';

export class ExpressionError extends Error {}

interface Typed {
  readonly expression: Expression;
  readonly type: 'integer' | 'pointer' | 'null';
}

const integer = (expression: Expression): Typed => ({ expression, type: 'integer' });
const MAX_TOKENS = 200;

function fail(message: string): never {
  throw new ExpressionError(message);
}

function combine(left: Typed, operator: Operator, right: Typed): Typed {
  const types = [left.type, right.type].sort().join(' ');
  const isNullTest = (operator === '==' || operator === '!=') && types === 'null pointer';
  if (types !== 'integer integer' && !isNullTest && operator !== '&&' && operator !== '||') {
    fail(`\`${operator}\` needs integers here: a pointer can only be compared with NULL`);
  }
  return integer(binary(left.expression, operator, right.expression));
}

/** Parses and type-checks a condition in C's syntax over a function's parameters and the library's constants. */
export function parseExpression(
  source: string,
  params: readonly Param[],
  constants: ReadonlyMap<string, number>,
): Expression {
  const tokens: string[] = source.match(/\w+|\|\||&&|[=!<>]=|\S/g) ?? [];
  if (tokens.length > MAX_TOKENS) fail('the condition is too long: split it into several');
  const take = (): string => tokens.shift() ?? fail('the condition ends too soon');
  const expect = (wanted: string): void => {
    if (take() !== wanted) fail(`expected \`${wanted}\``);
  };
  const param = (name: string): [number, Param] => {
    const index = params.findIndex((each) => each.name === name);
    return [
      index,
      params[index] ??
        fail(`\`${name}\` is no constant, and no parameter (${params.map((each) => each.name).join(', ')})`),
    ];
  };

  const named = (name: string): Typed => {
    if (name === 'NULL') return { expression: { kind: 'number', value: 0, name }, type: 'null' };
    if (name === 'capacity' && tokens[0] === '(') {
      expect('(');
      const [index, buffer] = param(take());
      expect(')');
      return buffer.type.kind === 'pointer'
        ? integer({ kind: 'capacity', index })
        : fail(`\`${buffer.name}\` is not a buffer`);
    }
    const value = constants.get(name);
    if (value !== undefined) return integer({ kind: 'number', value, name });
    const [index, { type }] = param(name);
    if (type.kind !== 'int' && type.kind !== 'pointer') fail(`\`${name}\` is neither an integer nor a pointer`);
    return { expression: { kind: 'param', index }, type: type.kind === 'int' ? 'integer' : 'pointer' };
  };

  const operand = (): Typed => {
    const token = take();
    if (token === '!') return integer({ kind: 'not', operand: operand().expression });
    if (token === '-')
      return /^\d+$/.test(tokens[0] ?? '')
        ? integer(literal(0 - numeric(take())))
        : combine(integer(literal(0)), '-', operand());
    if (token === '*') {
      const [index, { name, type }] = param(take());
      return pointee(type)?.kind === 'int'
        ? integer({ kind: 'content', index })
        : fail(`\`${name}\` does not point to an integer`);
    }
    if (token === '(') {
      const inner = above(0);
      expect(')');
      return inner;
    }
    if (/^\d/.test(token)) return integer(literal(numeric(token)));
    return /^\w/.test(token) ? named(token) : fail(`unexpected \`${token}\``);
  };

  const above = (least: number): Typed => {
    let left = operand();
    while (levelOf(tokens[0] ?? '') >= least) {
      const operator = take() as Operator;
      left = combine(left, operator, above(levelOf(operator) + 1));
    }
    return left;
  };

  const { expression } = above(0);
  return tokens.length === 0 ? expression : fail(`unexpected \`${tokens[0]}\``);
}

function numeric(token: string): number {
  const value = Number(token.replace(/^0(?=\d)/, '0o'));
  return Number.isSafeInteger(value) ? value : fail(`\`${token}\` is not an integer below 2^53`);
}
