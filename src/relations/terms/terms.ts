// Writes a law as nested calls on values, and turns that into the steps, premises and checks of a test.
import { isUtf8 } from 'node:buffer';
import { pointee } from '../../program/api.js';
import { lengthPosition } from '../../program/contract.js';
import { allOf, anyOf, binary, builtin, type Expression, literal, NIL, not, TRUE } from '../../program/expression.js';
import { endsOf, exactly, integerOf } from '../../program/integers.js';
import {
  type Arg,
  type Bytes,
  contentOf,
  isBytes,
  keyOf,
  lengthOf,
  number,
  refAt,
  refIn,
  refTo,
  type Step,
} from '../../program/sequence.js';
import { isStatus, type ValueSlot } from '../dataflow.js';
import { Replica } from '../paired-runs.js';
import { need, type RelationTest, type SlotValue } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';
import { adderOf, canFail, isClosed, itemSlot, type ValueFunction, valueFunction } from './functions.js';
import { speaksOfUnicode, valueType } from './value-types.js';

/** A call whose success is not taken for granted. */
export interface PendingCall {
  readonly step: Step;
  readonly ok: Expression;
}

type Application = readonly [ValueFunction, readonly SlotValue[]];

/** Past this, a sum or a product may overflow, or lose digits to rounding. */
const LARGEST_TAME = 10_000;
const ZERO = literal(0);

export const equal = (a: Expression, b: Expression): Expression => binary(a, '==', b);
export const isNegative = (value: Expression): Expression => binary(value, '<', ZERO);

function isNear(a: Expression, b: Expression): Expression {
  const square = (value: Expression): Expression => binary(value, '*', value);
  const margin = binary(literal(1e-6), '*', binary(square(a), '+', literal(1)));
  return binary(square(binary(a, '-', b)), '<=', margin);
}

/** Those of `steps` that make the values of `args`, or change them. */
export function stepsMaking(traits: ApiTraits, steps: readonly Step[], args: readonly Arg[]): Step[] {
  const wanted = args.flatMap((arg) => refIn(arg) ?? []);
  const changes = ({ op, args: own }: Step): boolean =>
    own.some((arg, index) => {
      const [ref, callable] = [refIn(arg), traits.spec.get(op)];
      const f = valueFunction(traits, callable);
      const isRead = f
        ? f.ins.some(({ position }) => position === index) && !(f.isInPlace && index === f.ins[0]?.position)
        : pointee(need(callable.params[index]).type)?.isConst !== false;
      return ref && !isRead && wanted.some((each) => keyOf(each) === keyOf(ref));
    });
  return steps
    .toReversed()
    .filter((step) => {
      if (!wanted.some((ref) => ref.step === step.id) && !changes(step)) return false;
      wanted.push(...step.args.flatMap((arg) => refIn(arg) ?? []));
      return true;
    })
    .reverse();
}

/** Whether the step makes a struct that only the library should fill, and no call does so, or a field is set later. */
function isFilledByHand(traits: ApiTraits, { id, op }: Step, steps: readonly Step[]): boolean {
  const { operation, contract } = traits.spec.get(op);
  if (operation.kind !== 'construct' || !valueType(traits, contract.yields[0]?.type).isGuarded) return false;
  const isIt = (arg: Arg | undefined): boolean => refIn(arg)?.step === id;
  return steps
    .filter(({ args }) => args.some(isIt))
    .some(({ op: name, args }, index) => {
      const user = traits.spec.get(name);
      const isRead = valueFunction(traits, user)?.ins.some(({ position }) => isIt(args[position]));
      return user.operation.kind === 'write' || (index === 0 && isRead);
    });
}

/** How to pass on what a step gave in this slot. */
export function outputArg({ id, args }: Step, { position }: ValueSlot): Arg {
  const given = args[position];
  return given?.kind === 'ref' ? given : refTo(refAt(id, position));
}

export class Terms {
  /** Literal bytes have an address only once a call has been given them. */
  private readonly addresses = new Map<Arg, Expression>();
  private readonly room: number;

  constructor(readonly test: RelationTest) {
    const lengths = [...test.before, test.anchor].flatMap(({ args }) => args.filter(isBytes).map(lengthOf));
    this.room = Math.min(300_000, 256 + 6 * Math.max(0, ...lengths.map((each) => each ?? 0)));
  }

  /**
   * The values that the base gives to its last calls of these functions. The steps that make them are kept, and must
   * succeed. With `takesAny`, the values need not be proper.
   */
  draw(functions: readonly ValueFunction[], takesAny = false): SlotValue[][] {
    const { test } = this;
    const left = [...test.before, test.anchor];
    const calls = functions.map((f) => {
      const at = left.findLastIndex(({ op }) => op === f.name);
      return { f, step: need(at >= 0 && left.splice(at, 1)[0]) };
    });
    const args = calls.flatMap(({ f, step }) => f.ins.map(({ position }) => need(step.args[position])));
    const steps = stepsMaking(test.traits, test.before, args);
    test.keep(...steps);
    const drawn = calls.map(({ f, step }) => f.ins.map((slot) => this.given(slot, need(step.args[slot.position]))));
    for (const step of steps) {
      const callable = test.spec.get(step.op);
      const f = valueFunction(test.traits, callable);
      // A setter that cannot refuse may leave a value that the library would never make.
      const isMaker = test.traits.dataflow(callable).subject < 0;
      need(!step.repeat && (f ?? (isMaker || callable.operation.kind !== 'call' || callable.contract.success)));
      need(!isFilledByHand(test.traits, step, [...steps, ...calls.map((each) => each.step)]));
      test.assumeSuccess(step);
      for (const slot of f && !f.isInPlace ? f.ins : [])
        test.assume(this.isProper(this.given(slot, need(step.args[slot.position]))));
    }
    if (takesAny) return drawn;
    for (const value of drawn.flat()) test.assume(this.isProper(value));
    // A function of Unicode text that cannot refuse malformed bytes may make anything of them.
    for (const { f, step } of speaksOfUnicode(test.traits) ? calls : [])
      need(canFail(f) || step.args.every((arg) => !isBytes(arg) || isUtf8(Buffer.from(contentOf(arg), 'latin1'))));
    return drawn;
  }

  private given(slot: ValueSlot, arg: Arg): SlotValue {
    const { test } = this;
    if (isBytes(arg)) return this.bytes(slot, arg);
    if (arg.kind === 'array') return { slot, arg, value: TRUE };
    if (arg.kind === 'number') return { slot, arg, value: arg };
    if (arg.kind === 'constant') return { slot, arg, value: literal(test.spec.valueOf(arg) ?? 0) };
    const ref = need(arg.kind === 'ref' && arg.ref);
    if (slot.kind !== 'bytes') return { slot, arg, value: { kind: 'value', ref } };
    const source = need(test.steps.find(({ id }) => id === ref.step));
    const made = need(test.outputs(source).find((each) => keyOf(need(refIn(each.arg))) === keyOf(ref)));
    this.assumeWhole(source, made);
    return made;
  }

  bytes(slot: ValueSlot, arg: Bytes): SlotValue {
    const size = lengthOf(arg) ?? 0;
    return { slot, arg, value: NIL, lengthArg: number(size), length: literal(size) };
  }

  /** An integer that the slot can hold. */
  integer(slot: ValueSlot, whole: bigint): SlotValue {
    const [least, most] = endsOf(need(slot.type.kind === 'int' && slot.type));
    need(whole >= least && whole <= most);
    return { slot, arg: exactly(whole), value: exactly(whole) };
  }

  /** Of a value that is written out in the sequence. */
  integerIn({ arg }: SlotValue): bigint {
    return integerOf(need(arg.kind === 'number' && arg));
  }

  /** Of a value that is written out in the sequence. */
  textIn({ arg }: SlotValue): string {
    return need(arg.kind === 'text' && arg).text;
  }

  /** The items of an array of numbers or a standard list. Any other value is its own only item. */
  itemsOf(list: SlotValue): SlotValue[] {
    const { traits, steps } = this.test;
    const slot = itemSlot(traits, list.slot);
    if (list.arg.kind === 'array') return list.arg.items.map((arg) => ({ slot: list.slot, arg, value: TRUE }));
    if (!slot) return [list];
    const own = stepsMaking(traits, steps, [list.arg]);
    const id = refIn(list.arg)?.step;
    const changes = own.filter(({ args }) => args.some((arg) => refIn(arg)?.step === id));
    need(own.find((step) => step.id === id)?.args.length === 0);
    need(changes.length > 0 && changes.every(({ op }) => op === adderOf(traits, list.slot)?.name));
    return changes.map(({ args }) => this.given(slot, need(args[slot.position])));
  }

  /** A list of the same kind with these items. */
  listOf(like: SlotValue, items: readonly SlotValue[]): SlotValue {
    const { test } = this;
    if (like.arg.kind === 'array') return { ...like, arg: { kind: 'array', items: items.map(({ arg }) => arg) } };
    const list = refTo({ step: test.again(need(test.steps.find(({ id }) => id === refIn(like.arg)?.step))).id });
    for (const item of items) test.call(need(adderOf(test.traits, like.slot)), list, [item]);
    return this.given(like.slot, list);
  }

  /** Gives up on large numbers, unless functions are given and each can report an overflow. */
  keepTame(...functions: readonly ValueFunction[]): void {
    const { traits, before, anchor, steps } = this.test;
    const reports = (f: ValueFunction): boolean =>
      canFail(f) || valueType(traits, f.outs[0]?.object).errorGetter !== undefined;
    const isTame = (arg: Arg): boolean =>
      arg.kind === 'number' ? Math.abs(arg.value) <= LARGEST_TAME : arg.kind !== 'text' || !/\d{5}|\de/i.test(arg.text);
    // Arithmetic on small numbers may give large ones.
    const computes = ({ op }: Step): boolean => {
      const f = valueFunction(traits, traits.spec.get(op));
      return f !== undefined && isClosed(f) && f.ins.length > 1 && !f.does('absorbs', 'rounds');
    };
    if (functions.length > 0 && functions.every(reports)) return;
    need(
      [...before, anchor].every(({ args }) => args.every(isTame)) &&
        !steps.some((step) => before.includes(step) && computes(step)),
    );
  }

  private assumeWhole(step: Step, made: SlotValue): void {
    const { slot, value } = made;
    if (slot.kind !== 'bytes') return;
    // A string ends at a zero that counted bytes may have held, unless it is a code for them.
    const f = valueFunction(this.test.traits, this.test.spec.get(step.op));
    if (!made.length && !(f?.does('transforms') && f.ins[0]?.length !== undefined))
      need(this.test.steps.every(({ args }) => args.every((arg) => arg.kind !== 'text' || !arg.text.includes('\0'))));
    this.test.assume(this.test.isWhole(step, made), slot.position < 0 ? binary(value, '!=', NIL) : TRUE);
  }

  /** A second object with the same history. */
  private twin(arg: Arg): Arg {
    const replica = new Replica(this.test);
    replica.replayAll(stepsMaking(this.test.traits, this.test.steps, [arg]));
    return replica.arg(arg);
  }

  /** Assumes that the value survives being passed in that slot. */
  private assumeFit(value: SlotValue, slot: ValueSlot): void {
    const { test } = this;
    const [{ arg, length }, from, to] = [value, value.slot.type, slot.type];
    if (slot.kind === 'bytes' && slot.length === undefined && slot.type.kind === 'pointer') {
      const isString = isBytes(arg) ? !contentOf(arg).includes('\0') : undefined;
      if (isString !== undefined) need(isString || value.slot.length === undefined);
      else if (length && value.slot.size === undefined) test.assume(equal(builtin('strlen', value.value), length));
    }
    // A std::string is read up to its first zero byte, so one that seems empty, or was made from a zero, may be longer.
    if (from.cpp && slot.kind === 'bytes' && !isBytes(arg)) {
      const isItemZero = ({ op, args: [, item] }: Step): boolean =>
        op.startsWith('std::') && test.spec.valueOf(item) === 0;
      need(!test.steps.some(isItemZero));
      test.assume(test.isFilled(value));
    }
    if (from.kind !== 'int' || to.kind !== 'int') return;
    const [[low, high], [least, most]] = [endsOf(from), endsOf(to)];
    if (arg.kind === 'number') need(integerOf(arg) >= least && integerOf(arg) <= most);
    else if (low < least || high > most)
      test.assume(
        binary(value.value, '>=', exactly(low < least ? least : low)),
        most < 2n ** 63n ? binary(value.value, '<=', exactly(most)) : TRUE,
      );
  }

  /** `special` holds arguments by position, in place of the usual ones for outputs. */
  attempt(f: ValueFunction, values: readonly SlotValue[], special: readonly (Arg | undefined)[] = []): PendingCall {
    const { test } = this;
    const { contract } = f.callable;
    const args = contract.roles.map((role, index): Arg | undefined => {
      const isSized = role.kind === 'output' && lengthPosition(contract, index) >= 0;
      return special[index] ?? (isSized ? { kind: 'space', size: Math.max(this.room, role.size ?? 0) } : undefined);
    });
    f.ins.forEach((slot, index) => {
      const value = need(values[index]);
      const key = keyOf(refIn(value.arg) ?? { step: -1 });
      const isTaken = args.some((arg) => keyOf(refIn(arg) ?? { step: -2 }) === key);
      const needsTwin = slot.kind === 'object' && (isTaken || (f.isInPlace && index === 0));
      this.assumeFit(value, slot);
      args[slot.position] = needsTwin ? this.twin(value.arg) : value.arg;
      if (slot.length !== undefined && slot.kind === 'bytes')
        args[slot.length] = value.lengthArg ?? test.lengthOfText(value.arg);
    });
    for (const [position, { maker, initialiser }] of f.blanks) {
      args[position] = refTo({ step: test.add(maker, []).id });
      if (initialiser) test.assumeSuccess(test.add(initialiser, [args[position]]));
    }
    const step = test.add(f.callable, args, this.room);
    if (f.blanks.size === 0 && !f.wrapper && f.outs.every(({ kind }) => kind !== 'object'))
      test.observerCalls.add(step.id);
    for (const { arg, value } of test.inputs(step)) if (isBytes(arg)) this.addresses.set(arg, value);
    const has = f.wrapper?.has && test.observe(f.wrapper.has, outputArg(step, f.wrapper.slot));
    return { step, ok: has ? binary(test.result(has), '!=', ZERO) : test.succeeded(step) };
  }

  /** The outputs of a call, whatever they are worth. */
  leftBy(f: ValueFunction, step: Step): SlotValue[] {
    const { test } = this;
    const told = test.outputs(f.wrapper ? test.call(f.wrapper.get, outputArg(step, f.wrapper.slot)) : step);
    return f.outs.map((slot) => told.find((each) => each.slot === slot) ?? this.given(slot, outputArg(step, slot)));
  }

  /** The outputs of a call, on the assumption that it succeeded and wrote them whole. */
  outputs(f: ValueFunction, { step, ok }: PendingCall): SlotValue[] {
    const { test } = this;
    test.assume(ok);
    const made = this.leftBy(f, step);
    for (const value of made) this.assumeWhole(step, value);
    // A function with no other way to fail may give an improper value.
    if (!canFail(f)) for (const value of made) test.assume(this.isProper(value));
    return made;
  }

  /** The first output of a call that is assumed to succeed. */
  of(f: ValueFunction, ...values: readonly SlotValue[]): SlotValue {
    return need(this.outputs(f, this.attempt(f, values))[0]);
  }

  /** That a predicate says yes. */
  says(f: ValueFunction, ...values: readonly SlotValue[]): Expression {
    const { step, ok } = this.attempt(f, values);
    const { result } = f.callable.operation;
    if (isStatus(f.callable)) return ok;
    if (result.kind === 'int' && result.signed) this.test.assume(not(isNegative(this.test.result(step))));
    return binary(this.test.result(step), '!=', ZERO);
  }

  /** That a value is valid and no error, as far as the library can tell. */
  isProper(value: SlotValue): Expression {
    const { test } = this;
    const { validator, errorGetter } = valueType(test.traits, value.slot.object);
    return allOf(
      validator ? this.says(validator, value) : TRUE,
      errorGetter ? equal(test.result(this.attempt(errorGetter, [value]).step), ZERO) : TRUE,
    );
  }

  assumeNotEmpty(...values: readonly SlotValue[]): void {
    for (const value of values) {
      const { emptiness } = valueType(this.test.traits, value.slot.object);
      if (emptiness) this.test.assume(equal(this.test.result(this.attempt(emptiness, [value]).step), ZERO));
    }
  }

  addressOf({ arg, value }: SlotValue): Expression {
    return isBytes(arg) ? need(this.addresses.get(arg)) : value;
  }

  lengthOf({ length, value }: SlotValue): Expression {
    return length ?? builtin('strlen', value);
  }

  /** Objects are the same if the library finds them equal, or else if all that can be seen of them is. */
  same(a: SlotValue, b: SlotValue): Expression {
    const { test } = this;
    if (a.slot.kind === 'number') return (a.slot.type.kind === 'float' ? isNear : equal)(a.value, b.value);
    if (a.slot.kind === 'bytes') {
      const [ours, theirs, length] = [this.addressOf(a), this.addressOf(b), this.lengthOf(b)];
      const isString = ({ slot }: SlotValue): boolean => slot.length === undefined && slot.size === undefined;
      if (isString(a) && isString(b)) return builtin('same_text', ours, theirs);
      // A string cannot hold all that counted bytes can.
      if (isString(a)) test.assume(binary(builtin('strlen', theirs), '>=', length));
      return allOf(equal(this.lengthOf(a), length), builtin('same_bytes', ours, theirs, length));
    }
    const { equality, ordering, views } = valueType(test.traits, a.slot.object);
    if (equality) return this.says(equality, a, b);
    if (ordering) return equal(this.of(ordering, a, b).value, ZERO);
    need(views.length > 0);
    return allOf(
      ...views.map((view) => {
        const [ours, theirs] = [test.observe(view, a.arg, [], this.room), test.observe(view, b.arg, [], this.room)];
        const [shown, wanted] = [test.output(ours), test.output(theirs)];
        const areShown = allOf(test.succeeded(ours), test.succeeded(theirs));
        return view.contract.failure ? anyOf(not(areShown), this.same(shown, wanted)) : this.same(shown, wanted);
      }),
    );
  }

  /** That two calls give the same value, or the same answer. */
  agree([f, ours]: Application, [g, theirs]: Application): Expression {
    if (f.isPredicate) return equal(this.says(f, ...ours), this.says(g, ...theirs));
    const [first, second] = [this.of(f, ...ours), this.of(g, ...theirs)];
    this.assumeNotEmpty(first);
    return this.same(first, second);
  }

  /** That the first is at most the second, by the library's own order if they are objects. */
  atMost(a: SlotValue, b: SlotValue): Expression {
    const { test } = this;
    const { type } = a.slot;
    if (a.slot.kind === 'number') {
      // Expressions compare integers as signed.
      if (type.kind === 'int' && !type.signed) test.assume(not(isNegative(a.value)), not(isNegative(b.value)));
      return binary(a.value, '<=', b.value);
    }
    const { ordering, less } = valueType(test.traits, a.slot.object);
    return ordering ? binary(this.of(ordering, a, b).value, '<=', ZERO) : not(this.says(need(less), b, a));
  }
}
