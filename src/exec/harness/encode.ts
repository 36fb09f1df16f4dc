// What runtime/interpreter.c reads. All numbers are little-endian.
//
//   request    u32 size, u32 mode, u32 count, then each sequence after its u32 size
//   sequence   u8 steps before the cleanup, u8 all steps, u8 whether it has checks, u32 mutant,
//              u8 fresh memory to fill, u8 its byte, u8 its step or 255, then each step
//   step       u16 thunk, u8 argument count, the arguments, u16 repeat limit (then, unless it is 0, u8 kind of
//              loop, and i64 result to repeat on or argument that counts),
//              u16 count and the conditions, u8 count and the values to remember,
//              u8 shape of the result, u8 initialised argument (then i64 success, unless it is 255),
//              u8 count and the promises, u8 count and the checks
//   argument   u8 kind, then as `argument` below writes it
//
// A value's slot is `keyOf` it, with the step's index in place of its id.
import { hasAftermath, mustSurvive, unfinishedConditions } from '../../program/aftermath.js';
import { type CType, pointee, sizeOf } from '../../program/api.js';
import { callbackKey } from '../../program/callback.js';
import { endsLoop, PIPE } from '../../program/pipes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { integerOf } from '../../program/integers.js';
import { groupBy } from '../../program/lists.js';
import { itemSize, type RowLayout, rowLayout } from '../../program/rows.js';
import {
  type Arg,
  type Check,
  isBytes,
  keyOf,
  lengthOf,
  NULL,
  RESULT,
  type Ref,
  type Sequence,
  type Step,
} from '../../program/sequence.js';
import { ExpressionEncoder, type Numbering, shapeOf } from './encode-expression.js';
import type { Harness } from './build.js';
import { upcastKey } from './thunks.js';
import { ByteWriter } from './writer.js';

const Kind = { value: 0, text: 1, repeat: 2, noise: 3, space: 4, pointers: 5, cell: 6, callback: 7, ref: 8, rest: 9 };
const Loop = { whileSame: 0, plain: 1, numbers: 2, keys: 3, begin: 4, end: 5 };
const Filled = { heap: 1, stack: 2, both: 3, fields: 4 };
/** When a step that names an earlier value is run. */
const Use = { ifLive: 0, ifOnHeap: 1, evenIfFreed: 2, evenIfNull: 3 };
const NONE = 0xff;
const NO_SLOT = 0xffff;
const PLACES = 4096;
const NO_STEPS: readonly Step[] = [];

/** Binds sequences to one harness. */
export class Encoder {
  private readonly thunks: ReadonlyMap<string, number>;
  private readonly callbacks: ReadonlyMap<string, number>;
  private readonly tails = new WeakMap<Callable['contract'], Buffer>();
  private readonly out = new ByteWriter();
  private readonly numbering: Numbering;
  private steps: readonly Step[] = [];
  /** By the low bits of its id, the index of each step. It is only a hint, since ids may share those. */
  private readonly places = new Uint8Array(PLACES);
  /** The steps before the one that is being written. Empty unless the spec makes them matter. */
  private earlier: readonly Step[] = NO_STEPS;

  constructor(private readonly harness: Harness) {
    this.thunks = new Map(harness.thunks.map((name, index) => [name, index]));
    this.callbacks = new Map(harness.callbacks.map((key, index) => [key, index]));
    this.numbering = {
      thunk: (op) => this.thunk(op),
      slot: (ref) => this.slot(ref),
      constants: harness.rebound?.constants,
    };
  }

  /** The buffer is valid until the next request is encoded. */
  request(spec: ApiSpec, mode: number, sequences: readonly Sequence[], payload?: Uint8Array): Buffer {
    const { out } = this;
    out.length = 0;
    out.u32(0).u32(mode).u32(sequences.length);
    if (payload) out.bytes(payload);
    const looksBack = hasAftermath(spec);
    for (const { steps, cleanup, checks, mutant = 0, fill } of sequences) {
      const start = out.length;
      this.steps = steps.concat(cleanup);
      for (let index = this.steps.length - 1; index >= 0; index--)
        this.places[(this.steps[index]?.id ?? 0) % PLACES] = index;
      out
        .u32(0)
        .u8(steps.length)
        .u8(this.steps.length)
        .u8(checks ? 1 : 0)
        .u32(mutant)
        .u8(fill ? Filled[fill.of] : 0)
        .u8(fill?.byte ?? 0)
        .u8(fill?.at ?? NONE);
      const checksAt = checks && groupBy(checks, ({ step }) => step);
      this.steps.forEach((step, index) => {
        this.earlier = looksBack ? this.steps.slice(0, index) : NO_STEPS;
        this.step(spec, step, index >= steps.length, checksAt?.get(step.id));
      });
      out.u32(out.length - start - 4, start);
    }
    return out.u32(out.length - 12, 0).done();
  }

  private thunk(op: string): number {
    const thunk = this.thunks.get(op);
    if (thunk === undefined) throw new Error(`The harness has no thunk for ${op}`);
    return thunk;
  }

  private expressions(out: ByteWriter, spec: ApiSpec, callable: Callable): ExpressionEncoder {
    return new ExpressionEncoder(out, spec, callable, this.numbering);
  }

  /** The part of a step that depends on its operation alone. */
  private tailOf(spec: ApiSpec, callable: Callable): Buffer {
    const { conditions, contract, operation } = callable;
    const out = new ByteWriter();
    const expressions = this.expressions(out, spec, callable);
    for (const condition of conditions) expressions.write(condition);
    expressions.remember(contract.ensures);
    out.u8(shapeOf(operation.result, callable));
    const initialised = contract.roles.findIndex((role) => role.kind === 'object' && role.effect === 'initialises');
    if (initialised < 0 || contract.succeeds === undefined) out.u8(NONE);
    else out.u8(initialised).integer(contract.succeeds);
    expressions.claims(contract.ensures);
    const tail = Buffer.from(out.done());
    this.tails.set(contract, tail);
    return tail;
  }

  private step(spec: ApiSpec, { id, op, args, repeat }: Step, isCleanup: boolean, checks?: readonly Check[]): void {
    const callable = spec.get(op);
    this.out.u16(this.thunk(op)).u8(args.length);
    callable.params.forEach(({ type }, index) =>
      this.argument(spec, callable, this.bound(callable, index, args[index] ?? NULL), type, isCleanup),
    );
    const tail = this.tails.get(callable.contract) ?? this.tailOf(spec, callable);
    const bracket = op === PIPE.loop ? Loop.begin : endsLoop(op) ? Loop.end : undefined;
    if (bracket === undefined) this.out.u16(repeat?.limit ?? 0);
    else this.out.u16(1).u8(bracket).integer(0);
    if (repeat?.counts !== undefined)
      this.out.u8(args[repeat.counts]?.kind === 'text' ? Loop.keys : Loop.numbers).integer(repeat.counts);
    else if (repeat) this.out.u8(repeat.while === undefined ? Loop.plain : Loop.whileSame).integer(repeat.while ?? 0);
    const unfinished = this.earlier.length > 0 ? unfinishedConditions(spec, this.earlier, { id, op, args }) : [];
    this.out.u16(unfinished.length + callable.conditions.length);
    for (const condition of unfinished) this.expressions(this.out, spec, callable).write(condition);
    this.out.bytes(tail);
    if (checks) this.expressions(this.out, spec, callable).claims(checks);
    else this.out.u8(0);
  }

  /** Where only a macro of the header will do for a string, such as the library's version, gives this version's value of it. */
  private bound({ contract }: Callable, index: number, arg: Arg): Arg {
    const role = this.harness.rebound && contract.roles[index];
    if (arg.kind !== 'text' || role?.kind !== 'bytes' || !role.isClosed) return arg;
    return { ...arg, text: this.harness.rebound?.strings.get(arg.text) ?? arg.text };
  }

  private placeOf(id: number): number {
    const hint = this.places[id % PLACES] ?? 0;
    return this.steps[hint]?.id === id ? hint : this.steps.findIndex((step) => step.id === id);
  }

  private slot(ref: Ref): number {
    const step = this.placeOf(ref.step);
    if (step < 0) throw new Error(`A sequence refers to a missing step ${ref.step}`);
    return keyOf({ step, arg: ref.arg });
  }

  private isOwnershipUnknown(spec: ApiSpec, { step, arg = RESULT }: Ref): boolean {
    const source = this.steps[this.placeOf(step)];
    return (
      source !== undefined &&
      spec.get(source.op).contract.yields.some(({ position, ownership }) => position === arg && ownership === 'unknown')
    );
  }

  private useOf(spec: ApiSpec, ref: Ref, isCleanup: boolean): number {
    if (this.earlier.length > 0 && mustSurvive(spec, this.earlier, ref)) return Use.evenIfFreed;
    return isCleanup && this.isOwnershipUnknown(spec, ref) ? Use.ifOnHeap : Use.ifLive;
  }

  private upcast(spec: ApiSpec, { step, arg = RESULT }: Ref, base: string): number {
    const made = spec
      .find(this.steps[this.placeOf(step)]?.op ?? '')
      ?.contract.yields.find(({ position }) => position === arg);
    return made && made.type !== base ? (this.callbacks.get(upcastKey(made.type, base)) ?? NO_SLOT) : NO_SLOT;
  }

  private buffer(spec: ApiSpec, kind: number, arg: Arg, element: CType): void {
    this.out
      .u8(kind)
      .u32((lengthOf(arg) ?? 0) * itemSize(spec.api, element))
      .u8(Number(isBytes(arg)))
      .u8(Number(!element.isConst));
  }

  private argument(spec: ApiSpec, callable: Callable, arg: Arg, type: CType, isCleanup: boolean): void {
    const { out } = this;
    const element = pointee(type) ?? type;
    if (isBytes(arg)) {
      this.buffer(spec, Kind[arg.kind], arg, element);
      if (arg.kind === 'noise') out.u16(arg.symbols);
      else out.text(arg.kind === 'text' ? arg.text : `${arg.text}\0`);
    } else if (arg.kind === 'space') this.buffer(spec, Kind.space, arg, element);
    else if (arg.kind === 'array' && element.kind === 'pointer') {
      out.u8(Kind.pointers).u16(arg.items.length);
      for (const item of arg.items) this.argument(spec, callable, item, element, false);
    } else if (arg.kind === 'array') {
      this.buffer(spec, Kind.text, arg, element);
      const layout = rowLayout(spec.api, element);
      for (const item of arg.items)
        if (layout) this.row(spec, item, layout);
        else this.number(spec, item, element, sizeOf(element));
    } else if (arg.kind === 'cell') {
      out.u8(Kind.cell).u8(shapeOf(element, callable)).u8(sizeOf(element));
      this.argument(spec, callable, arg.initial, element, isCleanup);
    } else if (arg.kind === 'callback')
      out.u8(Kind.callback).u16(this.callbacks.get(callbackKey(type, arg.script)) ?? this.harness.callbacks.length);
    else if (arg.kind === 'ref')
      out
        .u8(Kind.ref)
        .u8(callable.name.startsWith(PIPE.wrote) ? Use.evenIfNull : this.useOf(spec, arg.ref, isCleanup))
        .u16(this.slot(arg.ref))
        .u16(element.kind === 'record' && spec.api.cpp ? this.upcast(spec, arg.ref, element.name) : NO_SLOT);
    else if (arg.kind === 'rest') out.u8(Kind.rest).u32(arg.total).u16(this.slot(arg.ref));
    else {
      out.u8(Kind.value);
      this.number(spec, arg, type, 8);
    }
  }

  /** An item that is no row stands for a zeroed struct. */
  private row(spec: ApiSpec, item: Arg, { fields, bytes }: RowLayout): void {
    const start = this.out.length;
    const padTo = (offset: number): ByteWriter => this.out.text('\0'.repeat(start + offset - this.out.length));
    for (const [index, { type, offset }] of fields.entries()) {
      padTo(offset);
      this.number(spec, (item.kind === 'array' && item.items[index]) || NULL, type, sizeOf(type));
    }
    padTo(bytes);
  }

  private number(spec: ApiSpec, arg: Arg, type: CType, bytes: number): void {
    const value = spec.valueOf(arg, this.harness.rebound?.constants) ?? 0;
    if (type.kind === 'float') this.out.float(value, bytes);
    else this.out.integer(arg.kind === 'number' && arg.exact !== undefined ? integerOf(arg) : value, bytes);
  }
}
