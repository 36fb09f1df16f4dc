// What runtime/conditions.c reads. An expression is a u8 node, what that node needs, and then its operands.
// A claim is two expressions: what is given, and what then holds.
import { type CType, isText, pointee } from '../../program/api.js';
import { BUILTINS, type Claim, type Expression, literal, PRECEDENCE, partsOf } from '../../program/expression.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { integerOf, isInteger } from '../../program/integers.js';
import { itemSize } from '../../program/rows.js';
import { RESULT, type Ref } from '../../program/sequence.js';
import type { ByteWriter } from './writer.js';

const Shape = { nothing: 0, signed: 1, unsigned: 2, float: 3, pointer: 4, text: 5, struct: 6 };
const NODES: ReadonlyMap<string, number> = new Map(
  [
    ...['int', 'float', 'text', 'param', 'content', 'capacity', 'value', 'old', 'call', 'not'],
    ...Object.keys(BUILTINS),
    ...PRECEDENCE.flat(),
  ].map((name, code) => [name, code]),
);

export function shapeOf(type: CType, { contract }: Callable): number {
  if (type.kind === 'int') return type.signed ? Shape.signed : Shape.unsigned;
  if (type.kind === 'pointer') return isText(type) && !contract.unterminated ? Shape.text : Shape.pointer;
  return type.kind === 'float' ? Shape.float : type.kind === 'record' ? Shape.struct : Shape.nothing;
}

export interface Numbering {
  thunk(op: string): number;
  slot(ref: Ref): number;
  /** This version's values, where the expressions were made for another. */
  readonly constants?: ReadonlyMap<string, number>;
}

/** Writes the expressions of one step. */
export class ExpressionEncoder {
  private remembered: readonly string[] = [];

  constructor(
    private readonly out: ByteWriter,
    private readonly spec: ApiSpec,
    private readonly callable: Callable,
    private readonly numbering: Numbering,
  ) {}

  /** Lists what the claims need from before the call. */
  remember(claims: readonly Claim[]): void {
    const parts = claims.flatMap(({ given, holds }) => [...partsOf(given), ...partsOf(holds)]);
    const operands = new Map(
      parts.flatMap((part) => (part.kind === 'old' ? [[JSON.stringify(part.operand), part.operand] as const] : [])),
    );
    this.remembered = [...operands.keys()];
    this.out.u8(operands.size);
    for (const operand of operands.values()) this.write(operand);
  }

  claims(claims: readonly Claim[]): void {
    this.out.u8(claims.length);
    for (const { given, holds } of claims) {
      this.write(given);
      this.write(holds);
    }
  }

  private node(name: string): ByteWriter {
    return this.out.u8(NODES.get(name) ?? -1);
  }

  private leaf(kind: string, index: number): void {
    const type = this.callable.params[index]?.type;
    if (index === RESULT || kind === 'content' || !type) this.node('content').u8(index + 1);
    else if (kind === 'param') this.node(kind).u8(index).u8(shapeOf(type, this.callable));
    else {
      // The harness counts capacity in bytes.
      this.node('/');
      this.node(kind).u8(index + 1);
      this.write(literal(itemSize(this.spec.api, pointee(type) ?? type)));
    }
  }

  private call(op: string, args: readonly Expression[]): void {
    const observer = this.spec.get(op);
    this.node('call').u16(this.numbering.thunk(op)).u8(shapeOf(observer.operation.result, observer)).u8(args.length);
    args.forEach((arg, index) => {
      this.out.u8(Number(observer.params[index]?.type.kind === 'float'));
      this.write(arg);
    });
  }

  write(expression: Expression): unknown {
    switch (expression.kind) {
      case 'number': {
        if (expression.exact !== undefined) return this.node('int').integer(integerOf(expression));
        const value = this.numbering.constants?.get(expression.name ?? '') ?? expression.value;
        return isInteger({ value }) ? this.node('int').integer(value) : this.node('float').float(value);
      }
      case 'text':
        return this.node('text').text(`${expression.text}\0`);
      case 'value':
        return this.node('value').u16(this.numbering.slot(expression.ref));
      case 'old':
        return this.node('old').u8(this.remembered.indexOf(JSON.stringify(expression.operand)));
      case 'call':
        return this.call(expression.op, expression.args);
      case 'builtin':
        this.node(expression.name);
        return expression.args.map((arg) => this.write(arg));
      case 'not':
        this.node('not');
        return this.write(expression.operand);
      case 'binary':
        this.node(expression.operator);
        this.write(expression.left);
        return this.write(expression.right);
      default:
        return this.leaf(expression.kind, expression.index);
    }
  }
}
