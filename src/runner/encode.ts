// What runtime/interpreter.c reads. All numbers are little-endian.
//
//   request    u32 size, u32 mode, u32 count, then each sequence after its u32 size
//   sequence   u8 steps before the cleanup, u8 all steps, then each step
//   step       u16 thunk, u8 argument count, the arguments, the conditions in postfix form ending with 0,
//              u8 shape of the result, u8 initialised argument (then i64 success, unless it is 255),
//              u16 repeat limit (then i64 result to repeat on, unless it is 0)
//   argument   u8 kind, then as `argument` below writes it
//
// A value's slot is `keyOf` it, with the step's index in place of its id.
import { type CType, isText, pointee, sizeOf } from '../program/api.js';
import { callbackKey } from '../program/callback.js';
import { type Expression, PRECEDENCE } from '../program/expression.js';
import type { Callable, Model } from '../program/model.js';
import { type Arg, isBytes, keyOf, lengthOf, RESULT, type Ref, type Sequence, type Step } from '../program/sequence.js';
import type { Harness } from './harness.js';
import { Writer } from './writer.js';

const Kind = { value: 0, text: 1, repeat: 2, noise: 3, space: 4, pointers: 5, cell: 6, callback: 7, ref: 8, rest: 9 };
const Shape = { nothing: 0, signed: 1, unsigned: 2, float: 3, pointer: 4, text: 5, struct: 6 };
const Condition = { end: 0, number: 1, param: 2, content: 3, capacity: 4, not: 5, firstOperator: 6 };
const OPERATORS: readonly string[] = PRECEDENCE.flat();
const NONE = 0xff;

function shapeOf(type: CType, { contract }: Callable): number {
  if (type.kind === 'int') return type.signed ? Shape.signed : Shape.unsigned;
  if (type.kind === 'pointer') return isText(type) && !contract.unterminated ? Shape.text : Shape.pointer;
  return type.kind === 'float' ? Shape.float : type.kind === 'record' ? Shape.struct : Shape.nothing;
}

function writeCondition(out: Writer, expression: Expression, callable: Callable): void {
  if (expression.kind === 'number') out.u8(Condition.number).integer(expression.value);
  else if (expression.kind === 'not') {
    writeCondition(out, expression.operand, callable);
    out.u8(Condition.not);
  } else if (expression.kind === 'binary') {
    writeCondition(out, expression.left, callable);
    writeCondition(out, expression.right, callable);
    out.u8(Condition.firstOperator + OPERATORS.indexOf(expression.operator));
  } else {
    out.u8(Condition[expression.kind]).u8(expression.index);
    const type = callable.params[expression.index]?.type;
    const element = type && pointee(type);
    // The harness counts capacity in bytes.
    if (element && expression.kind === 'capacity' && sizeOf(element) > 1)
      out
        .u8(Condition.number)
        .integer(sizeOf(element))
        .u8(Condition.firstOperator + OPERATORS.indexOf('/'));
  }
}

/** The part of a step that depends on its operation alone. */
function tailOf(callable: Callable): Buffer {
  const { conditions, contract, operation } = callable;
  const out = new Writer();
  for (const condition of conditions) writeCondition(out, condition, callable);
  out.u8(Condition.end).u8(shapeOf(operation.result, callable));
  const initialised = contract.roles.findIndex((role) => role.kind === 'object' && role.effect === 'initialises');
  if (initialised < 0 || contract.succeeds === undefined) out.u8(NONE);
  else out.u8(initialised).integer(contract.succeeds);
  return Buffer.from(out.done());
}

/** Binds sequences to one harness. */
export class Encoder {
  private readonly thunks: ReadonlyMap<string, number>;
  private readonly tails = new WeakMap<Callable['contract'], Buffer>();
  private readonly out = new Writer();
  private steps: readonly Step[] = [];

  constructor(private readonly harness: Harness) {
    this.thunks = new Map(harness.thunks.map((name, index) => [name, index]));
  }

  /** The buffer is valid until the next request is encoded. */
  request(model: Model, mode: number, sequences: readonly Sequence[], payload?: Uint8Array): Buffer {
    const { out } = this;
    out.length = 0;
    out.u32(0).u32(mode).u32(sequences.length);
    if (payload) out.bytes(payload);
    for (const { steps, cleanup } of sequences) {
      const start = out.length;
      this.steps = steps.concat(cleanup);
      out.u32(0).u8(steps.length).u8(this.steps.length);
      for (const step of this.steps) this.step(model, step, cleanup.includes(step));
      out.u32(out.length - start - 4, start);
    }
    return out.u32(out.length - 12, 0).done();
  }

  private step(model: Model, { op, args, repeat }: Step, isCleanup: boolean): void {
    const callable = model.get(op);
    const thunk = this.thunks.get(op);
    if (thunk === undefined) throw new Error(`The harness has no thunk for ${op}`);
    this.out.u16(thunk).u8(args.length);
    callable.params.forEach(({ type }, index) =>
      this.argument(model, callable, args[index] ?? { kind: 'null' }, type, isCleanup),
    );
    const tail = this.tails.get(callable.contract) ?? tailOf(callable);
    this.tails.set(callable.contract, tail);
    this.out.bytes(tail).u16(repeat?.limit ?? 0);
    if (repeat) this.out.integer(repeat.while);
  }

  private slot(ref: Ref): number {
    const step = this.steps.findIndex(({ id }) => id === ref.step);
    if (step < 0) throw new Error(`A sequence refers to a missing step ${ref.step}`);
    return keyOf({ step, arg: ref.arg });
  }

  private isOwnershipUnknown(model: Model, { step, arg = RESULT }: Ref): boolean {
    const source = this.steps.find(({ id }) => id === step);
    return (
      source !== undefined &&
      model
        .get(source.op)
        .contract.yields.some(({ position, ownership }) => position === arg && ownership === 'unknown')
    );
  }

  private argument(model: Model, callable: Callable, arg: Arg, type: CType, isCleanup: boolean): void {
    const { out } = this;
    const element = pointee(type) ?? type;
    const buffer = (kind: number, isTerminated: boolean): Writer =>
      out
        .u8(kind)
        .u32((lengthOf(arg) ?? 0) * sizeOf(element))
        .u8(Number(isTerminated))
        .u8(Number(!element.isConst));
    if (isBytes(arg)) {
      buffer(Kind[arg.kind], true);
      if (arg.kind === 'noise') out.u16(arg.symbols);
      else out.text(arg.kind === 'text' ? arg.text : `${arg.text}\0`);
    } else if (arg.kind === 'space') buffer(Kind.space, false);
    else if (arg.kind === 'array' && element.kind === 'pointer') {
      out.u8(Kind.pointers).u16(arg.items.length);
      for (const item of arg.items) this.argument(model, callable, item, element, false);
    } else if (arg.kind === 'array') {
      buffer(Kind.text, false);
      for (const item of arg.items)
        out[element.kind === 'float' ? 'float' : 'integer'](model.valueOf(item) ?? 0, sizeOf(element));
    } else if (arg.kind === 'cell') {
      out.u8(Kind.cell).u8(shapeOf(element, callable)).u8(sizeOf(element));
      this.argument(model, callable, arg.initial, element, isCleanup);
    } else if (arg.kind === 'callback')
      out.u8(Kind.callback).u16(this.harness.callbacks.indexOf(callbackKey(type, arg.script)));
    else if (arg.kind === 'ref')
      out
        .u8(Kind.ref)
        .u8(Number(isCleanup && this.isOwnershipUnknown(model, arg.ref)))
        .u16(this.slot(arg.ref));
    else if (arg.kind === 'rest') out.u8(Kind.rest).u32(arg.total).u16(this.slot(arg.ref));
    else out.u8(Kind.value)[type.kind === 'float' ? 'float' : 'integer'](model.valueOf(arg) ?? 0);
  }
}
