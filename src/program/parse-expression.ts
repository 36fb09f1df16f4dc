// Parses and type-checks the conditions that users and models write in contracts.
import { type CType, isNumber, isText, pointee } from './api.js';
import { stringsIn } from './c-source.js';
import {
  BUILTINS,
  type Builtin,
  binary,
  builtin,
  type Claim,
  call,
  type Expression,
  isComparison,
  levelOf,
  literal,
  NIL,
  type Operator,
  old,
  param,
  TRUE,
} from './expression.js';
import type { Callable, ApiSpec } from './api-spec.js';
import { readerName } from './operation.js';
import { RESULT } from './sequence.js';

export class ExpressionError extends Error {}

interface Typed {
  readonly expression: Expression;
  readonly kind: 'integer' | 'real' | 'pointer' | 'null' | 'struct';
  readonly type?: CType;
}

const MAX_TOKENS = 200;
const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+|\w+|==>|->|\|\||&&|[=!<>]=|\S/g;
const integer = (expression: Expression): Typed => ({ expression, kind: 'integer' });
const isAddress = ({ kind }: Typed): boolean => kind === 'pointer' || kind === 'null';
const isNumeric = ({ kind }: Typed): boolean => kind === 'integer' || kind === 'real';
const recordOf = (type: CType | undefined): string | undefined =>
  type?.kind === 'record'
    ? type.name
    : type?.kind === 'pointer' && type.to.kind === 'record'
      ? type.to.name
      : undefined;

function fail(message: string): never {
  throw new ExpressionError(message);
}

function typed(expression: Expression, type: CType, name: string): Typed {
  const kinds: Partial<Record<CType['kind'], Typed['kind']>> = {
    int: 'integer',
    float: 'real',
    pointer: 'pointer',
    record: 'struct',
  };
  return { expression, type, kind: kinds[type.kind] ?? fail(`\`${name}\` has no value that can be compared`) };
}

function condition(term: Typed): Expression {
  return term.kind === 'struct' ? fail('a struct is no condition: name one of its fields') : term.expression;
}

function combine(left: Typed, operator: Operator, right: Typed): Typed {
  const expression = binary(condition(left), operator, condition(right));
  if (operator === '&&' || operator === '||') return integer(expression);
  if (isAddress(left) && isAddress(right) && (operator === '==' || operator === '!=')) {
    const isLiteral = left.expression.kind === 'text' || right.expression.kind === 'text';
    return isLiteral ? fail('strings are compared with same_text(a, b)') : integer(expression);
  }
  if (!isNumeric(left) || !isNumeric(right))
    fail(`\`${operator}\` needs numbers here: a pointer can only be compared with NULL or a pointer`);
  const isReal = left.kind === 'real' || right.kind === 'real';
  if (isReal && ['|', '&', '%'].includes(operator)) fail(`\`${operator}\` needs integers`);
  return { expression, kind: isReal && !isComparison(operator) ? 'real' : 'integer' };
}

function numeric(token: string): Typed {
  if (/^\d+(\.|e)/.test(token) && Number.isFinite(Number(token)))
    return { expression: literal(Number(token)), kind: 'real' };
  const value = Number(token.replace(/^0(?=\d)/, '0o'));
  return Number.isSafeInteger(value) ? integer(literal(value)) : fail(`\`${token}\` is not an integer below 2^53`);
}

class Parser {
  private readonly tokens: string[];

  constructor(
    source: string,
    private readonly callable: Callable,
    private readonly spec: ApiSpec,
    private isAfterCall: boolean,
  ) {
    this.tokens = source.match(TOKEN) ?? [];
    if (this.tokens.length > MAX_TOKENS) fail('the condition is too long: split it into several');
  }

  private take(): string {
    return this.tokens.shift() ?? fail('the condition ends too soon');
  }

  accept(wanted: string): boolean {
    return this.tokens[0] === wanted && this.take() === wanted;
  }

  private expect(wanted: string): void {
    if (this.take() !== wanted) fail(`expected \`${wanted}\``);
  }

  end(): void {
    if (this.tokens.length > 0) fail(`unexpected \`${this.tokens[0]}\``);
  }

  private position(name: string): [number, CType] {
    const { params, operation } = this.callable;
    const index = params.findIndex((each) => each.name === name);
    const type = params[index]?.type;
    if (type) return [index, type];
    if (name !== 'result' && name !== 'return')
      fail(`\`${name}\` is no constant, and no parameter (${params.map((each) => each.name).join(', ')})`);
    return this.isAfterCall ? [RESULT, operation.result] : fail('there is no result before the call');
  }

  private list(): Typed[] {
    const args: Typed[] = [];
    while (!this.accept(')')) {
      if (args.length > 0) this.expect(',');
      args.push(this.above(0));
    }
    return args;
  }

  private before(): Typed {
    if (!this.isAfterCall) fail('old() belongs in `ensures`, and not inside another old()');
    this.isAfterCall = false;
    const inner = this.above(0);
    this.isAfterCall = true;
    this.expect(')');
    return { ...inner, expression: old(condition(inner)) };
  }

  private observer(name: string, args: readonly Typed[]): Typed {
    const { params, operation, contract } = this.spec.find(name) ?? fail(`the API has no function ${name}`);
    const onlyObserves = contract.roles.every((role) =>
      role.kind === 'object'
        ? role.effect === 'uses' && !role.indirect
        : ['number', 'length', 'bytes', 'context'].includes(role.kind),
    );
    const makes = operation.result.kind === 'record' || contract.yields.some(({ ownership }) => ownership === 'owned');
    if (contract.unusable) fail(`${name} cannot be called: ${contract.unusable}`);
    if (!onlyObserves || makes)
      fail(`a contract can call only functions that make, fill and destroy nothing, unlike ${name}`);
    if (args.length !== params.length) fail(`${name} takes ${params.length} arguments`);
    params.forEach(({ type, name: wanted }, index) => {
      const arg = args[index];
      const fits = isNumber(type)
        ? arg?.kind === 'integer' || (arg?.kind === 'real' && type.kind === 'float')
        : arg && !isNumeric(arg) && arg.kind !== 'null' && recordOf(arg.type) === recordOf(type);
      if (!fits) fail(`${name} needs ${type.spelling} for ${wanted}`);
    });
    return typed(call(name, ...args.map(({ expression }) => expression)), operation.result, name);
  }

  private called(name: string): Typed {
    if (name === 'old') return this.before();
    if (name === 'capacity') {
      const buffer = this.take();
      const [index, type] = this.position(buffer);
      this.expect(')');
      return type.kind === 'pointer' && index !== RESULT
        ? integer({ kind: 'capacity', index })
        : fail(`\`${buffer}\` is not a buffer`);
    }
    const args = this.list();
    if (!Object.hasOwn(BUILTINS, name)) return this.observer(name, args);
    const shape = BUILTINS[name as Builtin];
    if (args.map((arg) => (isNumeric(arg) ? 'n' : isAddress(arg) ? 'p' : '?')).join('') !== shape)
      fail(`${name} takes (${Array.from(shape, (each) => (each === 'p' ? 'pointer' : 'number')).join(', ')})`);
    return integer(builtin(name as Builtin, ...args.map(({ expression }) => expression)));
  }

  private named(name: string): Typed {
    if (this.accept('(')) return this.called(name);
    if (name === 'NULL') return { expression: NIL, kind: 'null' };
    const value = this.spec.constants.get(name) ?? (name === 'true' ? 1 : name === 'false' ? 0 : undefined);
    if (value !== undefined)
      return integer(this.spec.constants.has(name) ? { kind: 'number', value, name } : literal(value));
    const [index, type] = this.position(name);
    return typed(param(index), type, name);
  }

  private content(name: string): Typed {
    const [index, type] = this.position(name);
    const target = pointee(type);
    const kind = this.callable.contract.roles[index]?.kind;
    if (!target || isText(type) || (kind !== 'cell' && kind !== 'length'))
      fail(`\`${name}\` does not point to a single variable`);
    return typed({ kind: 'content', index }, target, name);
  }

  private primary(): Typed {
    const token = this.take();
    if (token === '!') return integer({ kind: 'not', operand: condition(this.operand()) });
    if (token === '*') return this.content(this.take());
    if (token === '-') {
      const inner = this.operand();
      const isPlain = inner.expression.kind === 'number' && inner.expression.name === undefined;
      return isPlain
        ? { ...inner, expression: literal(0 - inner.expression.value) }
        : combine(integer(literal(0)), '-', inner);
    }
    if (token === '(') {
      const inner = this.above(0);
      this.expect(')');
      return inner;
    }
    if (/^(["']).*\1$/.test(token) && token.length > 1) {
      const [text = ''] = stringsIn(`"${Buffer.from(token.slice(1, -1).replace(/^"$/, '\\"')).toString('latin1')}"`);
      if (token.startsWith("'")) return integer(literal(text.charCodeAt(0) || 0));
      return text.includes('\0')
        ? fail('a string cannot hold a zero byte')
        : { expression: { kind: 'text', text }, kind: 'pointer' };
    }
    if (/^\d/.test(token)) return numeric(token);
    return /^\w/.test(token) ? this.named(token) : fail(`unexpected \`${token}\``);
  }

  private operand(): Typed {
    const term = this.primary();
    if (!this.accept('->') && !this.accept('.')) return term;
    const field = this.take();
    const reader = this.spec.find(readerName(recordOf(term.type) ?? '', field));
    if (!reader) fail(`\`${field}\` is no field that the headers show and that holds a number or a string`);
    return typed(call(reader.name, term.expression), reader.operation.result, field);
  }

  above(least: number): Typed {
    let left = this.operand();
    while (levelOf(this.tokens[0] ?? '') >= least) {
      const operator = this.take() as Operator;
      left = combine(left, operator, this.above(levelOf(operator) + 1));
    }
    return left;
  }
}

/** Parses and type-checks a precondition, in C's syntax. */
export function parseCondition(source: string, callable: Callable, spec: ApiSpec): Expression {
  const parser = new Parser(source, callable, spec, false);
  const first = condition(parser.above(0));
  const whole = parser.accept('==>')
    ? binary({ kind: 'not', operand: first }, '||', condition(parser.above(0)))
    : first;
  parser.end();
  return whole;
}

/** Parses and type-checks a postcondition, which may have the form `given ==> holds`. */
export function parseClaim(source: string, callable: Callable, spec: ApiSpec): Claim {
  const parser = new Parser(source, callable, spec, true);
  const first = condition(parser.above(0));
  const claim = parser.accept('==>')
    ? { given: first, holds: condition(parser.above(0)) }
    : { given: TRUE, holds: first };
  parser.end();
  return claim;
}
