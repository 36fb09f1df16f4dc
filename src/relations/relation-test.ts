// Builds the sequence that tests one rule: the steps, what is assumed of their values, and what is then checked.
import { saying } from '../contracts/docs/phrases.js';
import { type CType, pointee } from '../program/api.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import { bind, passed } from '../program/bind.js';
import { lengthPosition } from '../program/contract.js';
import { asLength } from '../program/edit.js';
import { fold } from '../program/evaluate.js';
import {
  allOf,
  binary,
  builtin,
  call,
  type Expression,
  literal,
  not,
  ordersPastSigned,
  TRUE,
  valueAt,
} from '../program/expression.js';
import { TEXT_LENGTH } from '../program/helpers.js';
import type { Trace } from '../program/observation.js';
import { constructorName } from '../program/operation.js';
import {
  type Arg,
  type Check,
  lengthOf,
  nextId,
  NULL,
  number,
  refAt,
  refTo,
  RESULT,
  type Step,
  stepLike,
  text,
} from '../program/sequence.js';
import { isFallback, isStatus, type ValueSlot } from './dataflow.js';
import type { ApiTraits } from './traits.js';

/** A valid sequence from which a rule's test is derived. */
export interface BaseSequence {
  readonly steps: readonly Step[];
  /** The id of the call that the test starts from. It is a call of the rule's first member. */
  readonly anchor: number;
  /** A random number for the choices that the derivation makes, so that it can be repeated. */
  readonly salt: number;
  /** The test is for people to read, so it takes only a short look at each object. */
  readonly isBrief?: boolean;
  /** The test is to leave out a part of the work, so that it fails if it can see that work at all. */
  readonly isContrast?: boolean;
}

/** One value that went into a step or came out of it. */
export interface SlotValue {
  readonly slot: ValueSlot;
  readonly value: Expression;
  /** The length of bytes. Absent for a C string. */
  readonly length?: Expression;
  /** How to pass it, and its length, to a later call. */
  readonly arg: Arg;
  readonly lengthArg?: Arg;
}

/**
 * Judges a run by its values, where what is expected takes more than an expression to work out. `broken` is a check that
 * is false in this run, which the witness then asserts. `seen` tells the cases that held apart. Undefined if the rule
 * did not apply.
 */
export type Judge = (trace: Trace) => Judgement | undefined;

interface Judgement {
  readonly seen: string;
  readonly broken?: Check;
  /** Where one run tests a relation's rules for many functions: the function of each call that held. */
  readonly agreed?: readonly string[];
  /** And the call whose rule is broken, with the steps that show it. */
  readonly suspect?: { readonly step: Step; readonly steps: readonly Step[] };
}

/** Thrown when a relation has nothing to say about a sequence. */
export const NOT_APPLICABLE = new Error('The relation does not apply to this sequence');

/** Gives up on this sequence unless the value is there, much like Hypothesis's `assume`. */
export function need<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw NOT_APPLICABLE;
  return value;
}

const ROOM = 1024;

export class RelationTest {
  readonly spec: ApiSpec;
  readonly anchor: Step;
  readonly before: readonly Step[];
  readonly after: readonly Step[];
  readonly salt: number;
  readonly steps: Step[] = [];
  readonly checks: Check[] = [];
  /** The ids of the steps that only observe, and can be dropped if no check needs them. */
  readonly observerCalls = new Set<number>();
  /** As in Sequence. */
  readonly replays = new Map<number, number>();
  readonly isBrief: boolean;
  readonly isContrast: boolean;
  judge: Judge | undefined;
  /** As in Rule. */
  except: readonly string[] | undefined;
  /** Later checks count only if this step threw. */
  thrower: Step | undefined;
  /** What every later check takes as given. */
  private premise = TRUE;
  private nextId: number;

  constructor(
    readonly traits: ApiTraits,
    { steps, anchor, salt, isBrief = false, isContrast = false }: BaseSequence,
    /**
     * A control makes the two compared runs the same. If a check fails even so, the cause is state outside the objects.
     */
    readonly isControl = false,
  ) {
    const at = steps.findIndex(({ id }) => id === anchor);
    this.spec = traits.spec;
    this.anchor = need(steps[at]);
    this.before = steps.slice(0, at);
    this.after = steps.slice(at + 1);
    this.salt = salt;
    this.isBrief = isBrief;
    this.isContrast = isContrast;
    this.nextId = nextId(steps);
    need(!this.anchor.repeat);
  }

  /** The object that the anchor works on. */
  get subject(): Arg {
    const arg = this.anchor.args[this.traits.dataflow(this.spec.get(this.anchor.op)).subject];
    return need(arg?.kind === 'ref' && arg);
  }

  /** Adds steps as they are. */
  keep(...steps: readonly Step[]): void {
    this.steps.push(...steps);
  }

  /** Adds the steps before the anchor, for checks that stand whatever becomes of those steps. */
  keepHistory(): void {
    this.keep(...this.before);
    for (const { id } of this.before) this.replays.set(id, id);
  }

  /** Adds a step under a new id. */
  again(step: Omit<Step, 'id'>): Step {
    const added = stepLike(step, this.nextId++, step.args);
    this.steps.push(added);
    return added;
  }

  /** Adds a call. Outputs, lengths and the structs to fill need not be given. */
  add(callable: Callable, given: readonly (Arg | undefined)[], room = ROOM): Step {
    const { roles } = callable.contract;
    const target = (index: number): CType | undefined => pointee(need(callable.params[index]).type);
    const args = roles.map((role, index): Arg | undefined => {
      if (given[index] || role.kind === 'length') return given[index];
      if (role.kind === 'output') return { kind: 'space', size: role.size ?? room };
      if (role.kind === 'cell') return { kind: 'cell', initial: target(index)?.kind === 'pointer' ? NULL : number(0) };
      if (isFallback(callable.params[index]?.name ?? ''))
        return role.kind !== 'bytes'
          ? number(99)
          : /NULL/.test(callable.contract.docs.map((each) => each.text).join()) &&
              callable.contract.nullable.includes(index)
            ? NULL
            : text('none');
      if (role.kind === 'unit') return number(1);
      if (role.kind !== 'object') return need(role.kind === 'context' && NULL);
      need(this.traits.dataflow(callable).outputs.some(({ position }) => position === index));
      return refTo({ step: this.add(need(this.spec.find(constructorName(role.type))), []).id });
    });
    const lengthAt = (index: number, of: number): Arg => {
      const length = args[index] ?? number(need(lengthOf(args[of])));
      return length.kind === 'cell' ? length : asLength(target(index) !== undefined, length);
    };
    return this.again({
      op: callable.name,
      args: roles.map((role, index) => (role.kind === 'length' ? lengthAt(index, role.of) : need(args[index]))),
    });
  }

  /** Adds a call on `subject`, with these values for its inputs in their order. */
  call(
    callable: Callable,
    subject: Arg | undefined,
    values: readonly Pick<SlotValue, 'arg' | 'lengthArg'>[] = [],
    room = ROOM,
  ): Step {
    const dataflow = this.traits.dataflow(callable);
    const args: (Arg | undefined)[] = [];
    if (dataflow.subject >= 0) args[dataflow.subject] = subject;
    dataflow.inputs.forEach(({ position, length }, index) => {
      const { arg, lengthArg } = need(values[index]);
      args[position] = arg;
      if (length !== undefined) args[length] = lengthArg;
    });
    return this.add(callable, args, room);
  }

  /** The same as `call`, for a step that only observes, and can be dropped if no check needs it. */
  observe(...call: Parameters<RelationTest['call']>): Step {
    const step = this.call(...call);
    this.observerCalls.add(step.id);
    return step;
  }

  /** The same as `again`, for a step that only observes. */
  observeAgain(step: Omit<Step, 'id'>): Step {
    const added = this.again(step);
    this.observerCalls.add(added.id);
    return added;
  }

  /** Adds a call of a function that takes only the subject, such as its size, and gives its result. */
  ask(query: Callable): Expression {
    return this.result(this.call(query, this.subject));
  }

  /** Adds the steps and checks of `part`, or none of them if it does not apply. */
  optionally(part: () => void): void {
    const [steps, checks] = [this.steps.length, this.checks.length];
    try {
      part();
    } catch (error) {
      if (error !== NOT_APPLICABLE) throw error;
      this.steps.length = steps;
      this.checks.length = checks;
    }
  }

  /** The length of a string that an earlier step gave. */
  lengthOfText(text: Arg): Arg {
    return refTo({ step: this.add(need(this.spec.find(TEXT_LENGTH)), [text]).id });
  }

  result({ id }: Step): Expression {
    return valueAt({ step: id });
  }

  succeeded(step: Step): Expression {
    const { success } = this.spec.get(step.op).contract;
    return success ? bind(this.spec, step, success) : TRUE;
  }

  failed(step: Step): Expression {
    const { failure } = this.spec.get(step.op).contract;
    return failure ? bind(this.spec, step, failure) : not(this.succeeded(step));
  }

  private slotValue(step: Step, slot: ValueSlot, arg: Arg, value: Expression, lengthArg: Arg | undefined): SlotValue {
    return lengthArg
      ? { slot, arg, value, lengthArg, length: passed(this.spec, step, 0, lengthArg) }
      : { slot, arg, value };
  }

  inputs(step: Step): SlotValue[] {
    return this.traits.dataflow(this.spec.get(step.op)).inputs.map((slot) => {
      const [arg, told] = [need(step.args[slot.position]), step.args[slot.length ?? -1]];
      const lengthArg = told?.kind === 'cell' ? told.initial : told;
      const value = passed(this.spec, step, slot.position);
      return this.slotValue(step, slot, arg, value, lengthArg);
    });
  }

  /** The step's outputs, but for those for which it passed NULL. */
  outputs(step: Step): SlotValue[] {
    const isAsked = (position: number | undefined): boolean =>
      position === undefined || step.args[position]?.kind !== 'null';
    const { outputs } = this.traits.dataflow(this.spec.get(step.op));
    return outputs
      .filter(({ position, length }) => isAsked(position) && isAsked(length))
      .map((slot) => {
        const given = step.args[slot.position];
        const ref = given?.kind === 'ref' ? given.ref : refAt(step.id, slot.position);
        const lengthArg =
          slot.length === undefined
            ? slot.size === undefined
              ? undefined
              : number(slot.size)
            : refTo(refAt(step.id, slot.length));
        return this.slotValue(step, slot, refTo(ref), valueAt(ref), lengthArg);
      });
  }

  input(step: Step, index = 0): SlotValue {
    return need(this.inputs(step)[index]);
  }

  output(step: Step, index = 0): SlotValue {
    return need(this.outputs(step)[index]);
  }

  /** The object that a step makes or fills. */
  madeObject(step: Step): SlotValue {
    return need(this.outputs(step).find(({ slot }) => slot.kind === 'object'));
  }

  /** That the whole of an output was written, where a function may cut it short and not call that a failure. */
  isWhole(step: Step, { slot, length, value }: SlotValue): Expression {
    const { contract } = this.spec.get(step.op);
    const told = step.args[lengthPosition(contract, slot.position)];
    if (slot.position === RESULT || !told) return TRUE;
    const room = passed(this.spec, step, 0, told.kind === 'cell' ? told.initial : told);
    const mayCut = !contract.failure || saying([this.spec.get(step.op)], 'cutting', 'mention');
    return binary(binary(length ?? builtin('strlen', value), '+', literal(mayCut ? 8 : 0)), '<=', room);
  }

  isFilled({ length, value }: SlotValue): Expression {
    return binary(length ?? builtin('strlen', value), '>', literal(0));
  }

  /** That a call succeeded and, if it answers with a count, took all `count` items. */
  tookAll(step: Step, count: Expression): Expression {
    const callable = this.spec.get(step.op);
    const { result } = callable.operation;
    const isCount =
      result.kind === 'int' &&
      !isStatus(callable) &&
      (!callable.contract.success || saying([callable], 'counts', 'own'));
    return allOf(this.succeeded(step), isCount ? binary(this.result(step), '==', count) : TRUE);
  }

  /** That a struct is a proper value, if the library can tell. */
  isValid(type: string | undefined, value: Expression): Expression {
    const validator = this.traits.validator(type);
    return validator ? binary(call(validator.name, value), '!=', literal(0)) : TRUE;
  }

  /** Adds premises to every later check. The harness evaluates them, and skips a check whose premises are false. */
  assume(...premises: Expression[]): void {
    this.premise = allOf(this.premise, ...premises.map(fold));
    need(this.premise.kind !== 'number' || this.premise.value !== 0);
  }

  assumeSuccess(...steps: readonly Step[]): void {
    this.assume(...steps.map((step) => this.succeeded(step)));
  }

  /** Adds a check, which the harness evaluates after the steps so far, wherever all of `given` and the assumptions hold. */
  check(label: string, holds: Expression, ...given: Expression[]): void {
    const premise = given.length > 0 ? allOf(this.premise, ...given.map(fold)) : this.premise;
    const claim = fold(holds);
    const isIdle = claim.kind === 'number' || (premise.kind === 'number' && premise.value === 0);
    if (isIdle || ordersPastSigned(claim) || ordersPastSigned(premise)) return;
    const check = { given: premise, holds: claim, label, step: need(this.steps.at(-1)).id };
    this.checks.push(this.thrower ? { ...check, thrower: this.thrower.id } : check);
  }

  /** Up to `count` of the items, starting from one that the salt picks. */
  some<T>(items: readonly T[], count: number): T[] {
    const start = items.length > count ? this.salt % items.length : 0;
    return [...items.slice(start), ...items.slice(0, start)].slice(0, count);
  }
}
