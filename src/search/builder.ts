// Grows a sequence one valid step at a time, making whatever objects a call needs first.
import type { ApiSpec, Callable } from '../program/api-spec.js';
import type { ObjectRole } from '../program/contract.js';
import { lengthPosition } from '../program/contract.js';
import { replaceArg, withRoom } from '../program/edit.js';
import { OPEN_FILE, SUPPLY, WRITE_FILE } from '../program/helpers.js';
import { Lifetimes, objectArg, type Tracked } from '../program/lifetimes.js';
import { counterFor } from '../program/loops.js';
import { constructorName, readerName } from '../program/operation.js';
import type { Random } from '../program/random.js';
import {
  type Arg,
  keyOf,
  lengthOf,
  MAX_STEPS,
  mapRefs,
  NULL,
  number,
  type Ref,
  refIn,
  refTo,
  type Sequence,
  type Step,
} from '../program/sequence.js';
import { meetsFactors } from '../program/sizes.js';
import { isValidStep } from '../program/validate.js';
import { manyItems } from './arrays.js';
import type { ByteMaker } from './bytes.js';
import type { Catalogue } from './catalogue.js';
import type { Palette } from './palette.js';
import { USUAL_CHANCE, ValueMaker } from './values.js';

export interface BuilderContext {
  readonly catalogue: Catalogue;
  readonly random: Random;
  readonly bytes: ByteMaker;
  /** By function: the chance of skipping it, because its calls tend to crash or hang. */
  readonly risks?: ReadonlyMap<string, number>;
  /** Whether an object from `maker` is to be preferred as the argument at `index`. */
  readonly prefers?: (callable: Callable, index: number, maker: string) => boolean;
  /** The most steps, if that is not MAX_BODY. */
  readonly longest?: number;
}

/** The most steps in a sequence. It keeps tests short, and leaves room for cleanup and observer calls. */
export const MAX_BODY = 16;
/** How deep the making of arguments for the making of arguments may go. */
const MAX_DEPTH = 4;
const TRIES = 6;

function isOnlyRead({ params }: Callable, index: number): boolean {
  const type = params[index]?.type;
  return type?.kind !== 'pointer' || type.to.isConst || type.cpp?.passing === 'value';
}

export class Builder {
  readonly steps: Step[] = [];
  readonly lifetimes: Lifetimes;
  readonly values: ValueMaker;
  private readonly spec: ApiSpec;

  constructor(
    private readonly context: BuilderContext,
    /** Above the id of every step that may yet be added by `keep`. */
    private nextId = 0,
    private readonly longest = context.longest ?? MAX_BODY,
    /** Where most of its values come from. */
    private readonly palette?: Palette,
  ) {
    this.spec = context.catalogue.spec;
    this.lifetimes = new Lifetimes(this.spec);
    this.values = new ValueMaker(this.spec, context.random, context.bytes, this.steps, palette);
  }

  /** Adds an existing step if it is valid here. */
  keep(step: Step): boolean {
    if (this.steps.length >= this.longest || !isValidStep(this.spec, this.lifetimes, this.steps, step)) return false;
    this.steps.push(step);
    this.lifetimes.apply(step);
    return true;
  }

  /** Adds an existing step, with other objects where its own are missing or destroyed. */
  keepOrMend(step: Step): boolean {
    if (this.keep(step)) return true;
    const callable = this.spec.get(step.op);
    const args = step.args.map((arg) => (refIn(arg) ? undefined : arg));
    return this.complete(callable, args, MAX_DEPTH, step.id) !== undefined;
  }

  /** Repeats a step, such as `add(list, item)`, with its last object made anew, so that a container grows. */
  again(step: Step): boolean {
    const [holder, ...others] = step.args.flatMap((arg) => this.lifetimes.find(arg)?.ref.step ?? []);
    const maker = this.steps.find(({ id }) => id === others.at(-1) && id !== holder);
    const id = this.nextId++;
    if (maker && !this.keep({ ...maker, id })) return false;
    const moved = mapRefs(step, (ref) => (ref.step === maker?.id ? { ...ref, step: id } : ref));
    return this.keepOrMend({ ...moved, id: this.nextId++ });
  }

  /** Repeats a step in a loop, in which one of its arguments mostly counts the rounds. */
  loop(step: Step, limit: number): boolean {
    const callable = this.spec.get(step.op);
    const positions = [...step.args.keys()].filter((index) => counterFor(callable, index));
    const { random } = this.context;
    const counts = random.chance(0.8) ? (random.chance(0.7) ? positions[0] : random.pick(positions)) : undefined;
    const first = counts === undefined ? undefined : counterFor(callable, counts);
    const call = first && counts !== undefined ? replaceArg(this.spec, step, counts, first, this.steps) : step;
    return this.keep({ ...call, id: this.nextId++, repeat: { limit, ...(first && { counts }) } });
  }

  /** Adds a call with fresh arguments but for those `given`, on `subject` if it takes such an object. */
  call(callable: Callable, subject?: Tracked, depth = 0, given: readonly (Arg | undefined)[] = []): Step | undefined {
    const risk = this.context.risks?.get(callable.name);
    if (risk !== undefined && this.context.random.chance(risk)) return undefined;
    const args: (Arg | undefined)[] = callable.params.map((_, index) => given[index]);
    const place = subject
      ? callable.contract.roles.findIndex(
          (role, index) =>
            role.kind === 'object' &&
            !role.indirect &&
            !role.times &&
            this.lifetimes.accepts(callable, index, role, subject, args) &&
            this.prefers(callable, index, subject.calls[0]),
        )
      : -1;
    if (subject && place >= 0) args[place] = refTo(subject.ref);
    return this.complete(callable, args, depth);
  }

  /** Fills the arguments that are undefined, and adds the step. */
  complete(callable: Callable, given: readonly (Arg | undefined)[], depth = 0, id = this.nextId++): Step | undefined {
    const { roles } = callable.contract;
    const chosen = [...given];
    for (const [index, role] of roles.entries()) {
      if (role.kind !== 'object') continue;
      chosen[index] ??= this.object(callable, index, role, chosen, depth);
      if (!chosen[index]) return undefined;
    }
    const { kind, form } = callable.operation;
    if (
      depth < MAX_DEPTH &&
      (kind === 'call' || form === 'constructor' || form === 'method' || callable.name === 'fopen')
    )
      this.prepare(callable, chosen, depth);
    for (const [index, role] of roles.entries()) {
      if (role.kind !== 'number' || role.style !== 'descriptor' || chosen[index] || this.context.random.chance(0.1))
        continue;
      if (this.context.random.chance(0.4)) this.help(WRITE_FILE);
      const opened = this.help(OPEN_FILE);
      chosen[index] = opened && refTo({ step: opened.id });
    }
    for (let tries = 0; tries < TRIES; tries++) {
      const tame = this.values.tame(callable);
      const made = roles.map(
        (role, index) =>
          chosen[index] ?? tame[index] ?? (role.kind === 'length' ? undefined : this.values.make(callable, index)),
      );
      const lengthAt = (index: number, of: number): Arg =>
        (chosen[of] && chosen[index]) ?? this.values.length(callable, index, made, (ref) => this.filled(ref));
      const args = roles.map((role, index) =>
        role.kind === 'length' ? lengthAt(index, role.of) : (made[index] ?? NULL),
      );
      const step = withRoom(this.spec, { id, op: callable.name, args }, this.steps);
      if (this.spec.satisfies(step) && meetsFactors(this.spec, step, this.steps))
        return this.keep(step) ? step : undefined;
    }
    return undefined;
  }

  /** Puts many items into a standard container. */
  private fill(container: Tracked, adder: Callable, depth: number): void {
    const count = manyItems(this.context.random, this.context.bytes.hints.numbers, 60);
    // A relation may run the steps twice, so most of the room is left free.
    const most = this.steps.length + (this.longest - this.steps.length) / 3;
    for (let left = count; left > 0 && this.size < most; left--) this.call(adder, container, depth);
  }

  /** About how many steps there are, with the cleanup. */
  get size(): number {
    return this.steps.length + this.lifetimes.objects.length;
  }

  /** Whether, in a history, the argument is what goes into another object, and so should not always be the same. */
  private isItem(index: number, { type }: ObjectRole, args: readonly (Arg | undefined)[]): boolean {
    const holder = this.palette && index > 0 ? this.lifetimes.find(args[0]) : undefined;
    return holder !== undefined && holder.type !== type;
  }

  private prefers(callable: Callable, index: number, maker = ''): boolean {
    return this.context.prefers?.(callable, index, maker) ?? true;
  }

  private object(
    callable: Callable,
    index: number,
    role: ObjectRole,
    args: readonly (Arg | undefined)[],
    depth: number,
  ): Arg | undefined {
    const { random, catalogue } = this.context;
    const isNullable = callable.contract.nullable.includes(index);
    if (isNullable && random.chance(callable.contract.usuallyNull?.includes(index) ? USUAL_CHANCE : 0.025)) return NULL;
    const mayRepeat = index > 0 && random.chance(0.1);
    const isFree = (object: Tracked): boolean => mayRepeat || !args.some((arg) => this.lifetimes.find(arg) === object);
    const fitting = (): Tracked[] =>
      this.lifetimes.objects.filter(
        (object) => this.lifetimes.accepts(callable, index, role, object, args) && isFree(object),
      );
    const present = fitting().filter(({ calls }) => this.prefers(callable, index, calls[0]));
    let object = random.chance(0.5) ? present.at(-1) : random.pick(present);
    // To write a struct again takes one step less than to make another.
    const isItem = this.isItem(index, role, args) && !(object?.isStruct && isOnlyRead(callable, index));
    if (depth < MAX_DEPTH && (!object || (role.memberOf === undefined && random.chance(isItem ? 0.45 : 0.08)))) {
      const holder = role.memberOf === undefined ? undefined : this.lifetimes.find(args[role.memberOf]);
      const makers = holder
        ? catalogue.consumers(holder.type, holder.destructor)
        : catalogue.producers(role, random.chance(depth > 1 ? 1 : depth > 0 ? 0.9 : 0.7));
      const chosen = role.effect === 'initialises' ? constructorName(role.type) : random.pick(role.preparedBy ?? []);
      const preferred = this.context.prefers ? makers.filter(({ name }) => this.prefers(callable, index, name)) : [];
      const maker =
        chosen === undefined ? random.pick(preferred.length > 0 ? preferred : makers) : this.spec.find(chosen);
      if (maker) this.call(maker, holder, depth + 1);
      object = fitting().at(-1);
    }
    object ??= this.context.prefers && fitting().at(-1);
    if (!object) return isNullable ? NULL : undefined;
    return objectArg(role, object.ref);
  }

  private help(name: string): Step | undefined {
    const helper = this.spec.find(name);
    return helper && this.call(helper, undefined, MAX_DEPTH);
  }

  /** Sets up what a call reads besides its arguments: the fields of its structs, its file, and its callbacks' input. */
  private prepare(callable: Callable, args: readonly (Arg | undefined)[], depth: number): void {
    const { random, catalogue } = this.context;
    for (const [index, role] of callable.contract.roles.entries()) {
      if (role.kind === 'bytes' && role.style === 'path' && random.chance(0.3)) this.help(WRITE_FILE);
      if (role.kind === 'callback' && role.scripts[0] === 'feed' && random.chance(0.8)) this.help(SUPPLY);
      const object = role.kind === 'object' && role.effect === 'uses' ? this.lifetimes.find(args[index]) : undefined;
      const writers =
        object && (object.isStruct || (object.isAutomatic && (index > 0 || callable.operation.form !== 'method')))
          ? catalogue.writers(object.type)
          : [];
      if (!object || writers.length === 0) continue;
      const [adder] = object.type.startsWith('std::') ? writers : [];
      if (adder && object.calls.length === 1 && this.palette && this.longest > MAX_BODY && random.chance(0.5)) {
        this.fill(object, adder, depth + 1);
        continue;
      }
      const isWritten = this.steps.some(
        ({ op, args: [target] }) => writers.some(({ name }) => name === op) && this.lifetimes.find(target) === object,
      );
      const isRenewed =
        role.kind === 'object' && this.isItem(index, role, args) && isOnlyRead(callable, index) && writers.length <= 2;
      if (!random.chance(isRenewed ? 0.9 : isWritten ? 0.25 : 0.7)) continue;
      for (const writer of writers)
        if (random.chance(isWritten && !isRenewed ? 0.5 : Math.max(0.4, 1.9 / writers.length)))
          this.call(writer, object, adder ? depth + 1 : MAX_DEPTH);
    }
  }

  /** How much of an earlier output buffer holds data, as the step that filled it tells. */
  private filled(ref: Ref): Arg {
    const { random } = this.context;
    const source = this.steps.find(({ id }) => id === ref.step);
    const total = lengthOf(source?.args[ref.arg ?? -1]) ?? 0;
    if (!source || random.chance(0.15)) return number(total);
    const { operation, contract, params } = this.spec.get(source.op);
    const position = lengthPosition(contract, ref.arg);
    if (source.args[position]?.kind === 'cell') return refTo({ step: source.id, arg: position });
    if (operation.kind !== 'write')
      return operation.result.kind === 'int' && contract.resultNames.length === 0
        ? refTo({ step: source.id })
        : number(total);
    const reader = this.spec.find(readerName(operation.record.name, params[position]?.name ?? ''));
    const left = reader && this.complete(reader, source.args.slice(0, 1));
    return left ? { kind: 'rest', total, ref: { step: left.id } } : number(total);
  }

  /** Picks a live object for the next call, often the one that the last call used. */
  subject(): Tracked | undefined {
    const live = this.lifetimes.objects.filter(({ state }) => state === 'live');
    const last = refIn(this.steps.at(-1)?.args[0]);
    const recent =
      last && this.context.random.chance(0.4) ? live.find(({ ref }) => keyOf(ref) === keyOf(last)) : undefined;
    return recent ?? this.context.random.pick(live);
  }

  finish(): Sequence {
    return { steps: this.steps, cleanup: this.lifetimes.cleanup(this.nextId).slice(0, MAX_STEPS - this.steps.length) };
  }
}
