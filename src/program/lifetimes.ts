// Follows who owns each object through a sequence, without running it, and plans the cleanup.
import { pointee } from './api.js';
import { type Finishing, MEMORY, type ObjectRole, type Yield } from './contract.js';
import type { Callable, ApiSpec } from './api-spec.js';
import { factsOf } from './operation.js';
import {
  type Arg,
  keyOf,
  NULL,
  nextId,
  number,
  RESULT,
  type Ref,
  refAt,
  refIn,
  refTo,
  type Sequence,
  type Step,
} from './sequence.js';

/** A handle or struct of a sequence, as it stands after some step. */
export interface Tracked {
  readonly ref: Ref;
  readonly type: string;
  readonly isConst: boolean;
  /** The caller's own struct, as against a pointer that the library gave. */
  readonly isStruct: boolean;
  /** A C++ variable, which its scope destroys. */
  readonly isAutomatic: boolean;
  /** The objects that the call which made it was given. */
  readonly sources: readonly Tracked[];
  /** A `spent` object was moved from, and can only be destroyed. */
  state: 'blank' | 'live' | 'spent' | 'gone';
  /** A `given` object was offered to its holder, which may have refused it. */
  ownership: Yield['ownership'] | 'given';
  destructor: string | undefined;
  holder: Tracked | undefined;
  /** How many references were taken beyond the first. */
  references: number;
  finished: Finishing | undefined;
  /** The objects that may point to this one, which are destroyed before it. */
  readonly after: Tracked[];
  /** The operation that made it, and those that have used it. */
  readonly calls: string[];
}

export const isHeldBy = (object: Tracked | undefined, holder: Tracked): boolean =>
  object !== undefined && (object === holder || isHeldBy(object.holder, holder));

/** Orders the cleanup so that `earlier` is destroyed before `later`, unless the opposite is already settled. */
function order(earlier: Tracked, later: Tracked): void {
  if (earlier !== later && !earlier.after.includes(later)) later.after.push(earlier);
}

export function objectArg({ indirect, times }: ObjectRole, ref: Ref): Arg {
  if (times !== undefined) return { kind: 'array', items: Array.from({ length: times }, () => refTo(ref)) };
  return indirect ? { kind: 'cell', initial: refTo(ref) } : refTo(ref);
}

function isReadOnly(params: Callable['params'], position: number): boolean {
  const type = params[position]?.type;
  return type !== undefined && (pointee(type)?.isConst ?? true);
}

const rootOf = (object: Tracked): Tracked =>
  object.destructor === undefined && object.sources[0] ? rootOf(object.sources[0]) : object;

/**
 * The step that destroys an object. If the destructor takes a second object, it gets the one of `sources` that has that
 * type.
 */
export function destruction(destructor: Callable, ref: Ref, id: number, sources: readonly Tracked[] = []): Step {
  const { roles } = destructor.contract;
  const own =
    roles.find((role) => role.kind === 'object' && role.effect === 'destroys') ??
    roles.find(({ kind }) => kind === 'object');
  const args = roles.map((role, index): Arg => {
    const type = destructor.params[index]?.type;
    if (role.kind === 'cell' && destructor.contract.nullable.includes(index)) return NULL;
    if (role.kind === 'cell')
      return { kind: 'cell', initial: type && pointee(type)?.kind === 'pointer' ? NULL : number(0) };
    if (role.kind === 'object' && role !== own) {
      const source = sources.find((each) => each.type === role.type);
      return source ? refTo(source.ref) : NULL;
    }
    if (role.kind === 'object') return objectArg(role, ref);
    return role.kind === 'number' ? number(0) : NULL;
  });
  return { id, op: destructor.name, args };
}

export class Lifetimes {
  readonly objects: Tracked[] = [];
  private readonly byKey = new Map<number, Tracked>();

  constructor(
    private readonly spec: ApiSpec,
    steps: readonly Step[] = [],
  ) {
    for (const step of steps) this.apply(step);
  }

  find(arg: Arg | undefined): Tracked | undefined {
    const ref = refIn(arg);
    return ref && this.byKey.get(keyOf(ref));
  }

  /** Whether `object` may be the argument at `index`, given those of `args` that are already chosen. */
  accepts(
    { params, contract, operation }: Callable,
    index: number,
    role: ObjectRole,
    object: Tracked,
    args: readonly (Arg | undefined)[],
  ): boolean {
    if (object.state !== (role.effect === 'initialises' ? 'blank' : 'live') || !this.spec.isA(object.type, role.type))
      return false;
    if (
      object.type !== role.type &&
      (role.indirect || (index === 0 && operation.form === 'method' && this.spec.isRecorder(object.type)))
    )
      return false;
    if (params[index]?.type.cpp?.passing === 'moved' && !(object.isAutomatic && object.ownership === 'owned'))
      return false;
    if (object.isAutomatic && role.effect === 'destroys' && operation.kind === 'helper') return false;
    if (role.preparedBy && !object.calls.some((name) => role.preparedBy?.includes(name))) return false;
    if (object.finished?.precluded.includes(operation.name)) return false;
    if (object.isConst && !isReadOnly(params, index)) return false;
    if (role.family !== undefined && role.effect !== 'initialises' && object.destructor !== role.family) return false;
    for (let other = 0; other < args.length; other++) {
      const chosen = other === index ? undefined : this.find(args[other]);
      if (!chosen) continue;
      if (chosen === object && (object.isStruct || !isReadOnly(params, index) || !isReadOnly(params, other)))
        return false;
      // Nothing may come to hold itself.
      const otherRole = contract.roles[other];
      if (role.effect === 'transfers' && isHeldBy(chosen, object)) return false;
      if (otherRole?.kind === 'object' && otherRole.effect === 'transfers' && isHeldBy(object, chosen)) return false;
    }
    // Only what the holder itself handed out is sure to be its member.
    if (role.memberOf !== undefined)
      return (
        object.ownership === 'borrowed' &&
        object.holder !== undefined &&
        (args[role.memberOf]?.kind === 'null' || object.holder === this.find(args[role.memberOf]))
      );
    if (role.effect === 'transfers') return object.ownership === 'owned';
    return (
      role.effect !== 'destroys' ||
      (object.ownership === 'owned' && object.after.every(({ state }) => state === 'gone'))
    );
  }

  /** Whether each object that the step names exists and may be used so. */
  allows({ op, args }: Step, callable = this.spec.get(op)): boolean {
    return callable.contract.roles.every((role, index) => {
      const object = this.find(args[index]);
      if (role.kind !== 'object') return object?.state !== 'gone';
      return (
        args[index]?.kind === 'null' || (object !== undefined && this.accepts(callable, index, role, object, args))
      );
    });
  }

  apply(step: Step): void {
    const callable = this.spec.get(step.op);
    const { roles, yields } = callable.contract;
    const objects = roles.map((role, index) => (role.kind === 'object' ? this.find(step.args[index]) : undefined));
    const used = objects.filter((object) => object !== undefined);
    for (const made of yields) {
      if (made.position === RESULT || step.args[made.position]?.kind !== 'null')
        this.begin(callable, step.id, made, made.position === RESULT ? undefined : objects[made.position], used);
    }
    objects.forEach((object, index) => {
      const role = roles[index];
      if (role?.kind === 'bytes') this.keepAlive(callable, step, index, used[0]);
      if (role?.kind !== 'object' || !object) return;
      if (role.effect === 'uses') object.calls.push(step.op);
      const isMoved = this.spec.api.cpp !== undefined && callable.params[index]?.type.cpp?.passing === 'moved';
      if (role.invalidates || isMoved) this.invalidate(object, step.id);
      if (isMoved) object.state = 'spent';
      if (role.retains) object.references++;
      if (object.finished?.resets.includes(step.op)) object.finished = undefined;
      if (role.finishes && !role.finishes.when) object.finished = role.finishes;
      if (role.effect === 'destroys' && object.references > 0) object.references--;
      else if (role.effect === 'destroys') {
        for (const each of this.objects) if (isHeldBy(each, object)) each.state = 'gone';
      } else if (role.effect === 'transfers') {
        const holder = role.holder === RESULT ? this.find(refTo({ step: step.id })) : objects[role.holder ?? 0];
        object.ownership = 'given';
        object.holder = isHeldBy(holder, object) ? undefined : holder;
        // Even an object that came from its holder is the holder's to destroy from here on.
        if (holder?.after.includes(object)) holder.after.splice(holder.after.indexOf(object), 1);
        if (holder) order(holder, object);
      } else if (used[0] && role.effect === 'uses') order(used[0], object);
    });
  }

  /** A string that an earlier call gave, and that this one keeps, must outlive the object that keeps it. */
  private keepAlive({ operation }: Callable, step: Step, index: number, subject: Tracked | undefined): void {
    const text = this.find(step.args[index]);
    const { effects, someEffects, keptBy = -1 } = (text && factsOf(operation)?.params[index]) ?? {};
    if (!text || !(effects ?? someEffects)?.keeps) return;
    const holder = this.find(step.args[keptBy]) ?? this.find(refTo({ step: step.id })) ?? subject;
    if (holder) order(rootOf(holder), rootOf(text));
  }

  /** Ends the lives of the iterators and references into a container that has been changed. */
  private invalidate(changed: Tracked, step: number): void {
    const isAbove = (object: Tracked, part: Tracked | undefined): boolean =>
      part !== undefined && (part === object || isAbove(object, part.sources[0]));
    for (const object of this.objects)
      if (
        object.destructor === undefined &&
        object.ref.step !== step &&
        rootOf(object) === rootOf(changed) &&
        !isAbove(object, changed)
      )
        object.state = 'gone';
  }

  /** Starts the life of a new object, or of the `blank` struct that the call initialises. */
  private begin(
    { operation, params }: Callable,
    id: number,
    { position, type, ownership, destructor }: Yield,
    blank: Tracked | undefined,
    sources: readonly Tracked[],
  ): void {
    const declared = position === RESULT ? operation.result : pointee(params[position]?.type ?? operation.result);
    const isConst = declared?.kind === 'pointer' && declared.to.isConst;
    const object: Tracked = blank ?? {
      ref: refAt(id, position),
      type,
      isConst,
      isStruct: declared?.kind === 'record',
      isAutomatic: declared?.cpp?.passing === 'value',
      sources,
      state: 'live',
      ownership,
      destructor,
      holder: undefined,
      references: 0,
      finished: undefined,
      after: [],
      calls: [operation.name],
    };
    if (!blank) {
      this.objects.push(object);
      this.byKey.set(keyOf(object.ref), object);
    }
    object.state = operation.kind === 'construct' && this.spec.initialised.has(type) ? 'blank' : 'live';
    object.ownership = ownership;
    object.destructor = destructor;
    object.holder = ownership === 'owned' ? undefined : sources[0];
    for (const source of sources) {
      if (ownership === 'owned') order(object, source);
      else order(source, object);
    }
  }

  /**
   * Destroys all that may still be the caller's, holders before what they hold. The harness skips a step
   * whose object has gone by then, and such a step is removed before the sequence is kept.
   */
  cleanup(firstId: number, spared: readonly (Tracked | undefined)[] = []): Step[] {
    const ending: [Tracked, string][] = [];
    const seen = new Set<Tracked>();
    const visit = (object: Tracked): void => {
      if (seen.has(object)) return;
      seen.add(object);
      object.after.forEach(visit);
      if (
        !spared.includes(object) &&
        (object.state === 'live' || object.state === 'spent') &&
        object.ownership !== 'borrowed' &&
        object.destructor !== undefined
      ) {
        for (let held = 0; held <= object.references; held++) ending.push([object, object.destructor]);
      }
    };
    this.objects.toReversed().forEach(visit);
    // C++ destroys its variables last, in the reverse order of their making, and with them what they were given.
    const isScoped = (object: Tracked | undefined): boolean =>
      object?.isAutomatic === true && object.ownership === 'owned';
    const turn = (object: Tracked): number =>
      isScoped(object)
        ? this.objects.length - this.objects.indexOf(object)
        : object.ownership === 'given' && isScoped(object.holder)
          ? this.objects.length + 1
          : 0;
    return ending
      .sort(([a], [b]) => turn(a) - turn(b))
      .map(([{ ref, sources }, destructor], index) =>
        destruction(this.spec.get(destructor), ref, firstId + index, sources),
      );
  }
}

/** How many of the steps are set-up: those before the first call that makes nothing. */
export function setUpLength(spec: ApiSpec, steps: readonly Step[]): number {
  const first = steps.findIndex(({ op }) => {
    const { operation, contract } = spec.get(op);
    return (
      operation.kind === 'call' &&
      !contract.yields.some(({ ownership, type }) => ownership === 'owned' && type !== MEMORY)
    );
  });
  return first < 0 ? steps.length : first;
}

export function withCleanup(spec: ApiSpec, steps: readonly Step[]): Sequence {
  return { steps, cleanup: new Lifetimes(spec, steps).cleanup(nextId(steps)) };
}
