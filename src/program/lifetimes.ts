import { pointee } from './api.js';
import { MEMORY, type ObjectRole, type Yield } from './contract.js';
import type { Callable, Model } from './model.js';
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
  state: 'blank' | 'live' | 'gone';
  /** A `given` object was offered to its holder, which may have refused it. */
  ownership: Yield['ownership'] | 'given';
  destructor: string | undefined;
  holder: Tracked | undefined;
  /** The objects that may point to this one, which are destroyed before it. */
  readonly after: Tracked[];
}

const isHeldBy = (object: Tracked | undefined, holder: Tracked): boolean =>
  object !== undefined && (object === holder || isHeldBy(object.holder, holder));

export function destruction(destructor: Callable, ref: Ref, id: number): Step {
  const args = destructor.contract.roles.map((role): Arg => {
    if (role.kind === 'object') return role.indirect ? { kind: 'cell', initial: refTo(ref) } : refTo(ref);
    return role.kind === 'number' ? number(0) : NULL;
  });
  return { id, op: destructor.name, args };
}

/** Follows who owns what through a sequence, without running it. */
export class Lifetimes {
  readonly objects: Tracked[] = [];

  constructor(
    private readonly model: Model,
    steps: readonly Step[] = [],
  ) {
    for (const step of steps) this.apply(step);
  }

  find(arg: Arg | undefined): Tracked | undefined {
    const ref = refIn(arg);
    return ref && this.objects.find((object) => keyOf(object.ref) === keyOf(ref));
  }

  /** Whether `object` may be the argument at `index`, given those of `args` that are already chosen. */
  accepts(
    { params, contract }: Callable,
    index: number,
    role: ObjectRole,
    object: Tracked,
    args: readonly (Arg | undefined)[],
  ): boolean {
    if (object.type !== role.type || object.state !== (role.effect === 'initialises' ? 'blank' : 'live')) return false;
    const isReadOnly = (position: number): boolean => {
      const type = params[position]?.type;
      return type !== undefined && (pointee(type)?.isConst ?? true);
    };
    if (object.isConst && !isReadOnly(index)) return false;
    if (role.family !== undefined && role.effect !== 'initialises' && object.destructor !== role.family) return false;
    for (let other = 0; other < args.length; other++) {
      const chosen = other === index ? undefined : this.find(args[other]);
      if (!chosen) continue;
      if (chosen === object && !(isReadOnly(index) && isReadOnly(other))) return false;
      // Nothing may come to hold itself.
      const otherRole = contract.roles[other];
      if (role.effect === 'transfers' && isHeldBy(chosen, object)) return false;
      if (otherRole?.kind === 'object' && otherRole.effect === 'transfers' && isHeldBy(object, chosen)) return false;
    }
    if (role.memberOf !== undefined)
      return (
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
  allows({ op, args }: Step): boolean {
    const callable = this.model.get(op);
    return callable.contract.roles.every((role, index) => {
      const object = this.find(args[index]);
      if (role.kind !== 'object') return object?.state !== 'gone';
      return (
        args[index]?.kind === 'null' || (object !== undefined && this.accepts(callable, index, role, object, args))
      );
    });
  }

  apply({ id, op, args }: Step): void {
    const { contract, operation, params } = this.model.get(op);
    const used = contract.roles.flatMap((role, index) =>
      role.kind === 'object' ? (this.find(args[index]) ?? []) : [],
    );
    const [first] = used;
    const orders = (earlier: Tracked, later: Tracked): void => {
      if (earlier !== later && !earlier.after.includes(later)) later.after.push(earlier);
    };

    for (const { position, type, ownership, destructor } of contract.yields) {
      if (args[position]?.kind === 'null') continue;
      const initialised = contract.roles[position]?.kind === 'object' ? this.find(args[position]) : undefined;
      const declared = position === RESULT ? operation.result : pointee(params[position]?.type ?? operation.result);
      const object = initialised ?? {
        ...{
          ref: refAt(id, position),
          type,
          isStruct: declared?.kind === 'record',
          isConst: (declared && pointee(declared)?.isConst) ?? false,
        },
        ...{ state: 'live' as const, ownership, destructor, holder: undefined, after: [] },
      };
      const isBlank = operation.kind === 'construct' && this.model.initialised.has(type);
      Object.assign(object, {
        ownership,
        destructor,
        state: isBlank ? 'blank' : 'live',
        holder: ownership === 'owned' ? undefined : first,
      });
      if (!initialised) this.objects.push(object);
      for (const source of used) {
        if (ownership === 'owned') orders(object, source);
        else orders(source, object);
      }
    }

    contract.roles.forEach((role, index) => {
      const object = this.find(args[index]);
      if (role.kind !== 'object' || !object) return;
      if (role.effect === 'destroys') {
        for (const each of this.objects) if (isHeldBy(each, object)) each.state = 'gone';
      } else if (role.effect === 'transfers') {
        const holder = this.find(role.holder === RESULT ? refTo({ step: id }) : args[role.holder ?? 0]);
        Object.assign(object, { ownership: 'given', holder: isHeldBy(holder, object) ? undefined : holder });
        if (holder) orders(holder, object);
      } else if (first && role.effect === 'uses') orders(first, object);
    });
  }

  /**
   * Destroys all that may still be the caller's, holders before what they hold. The harness skips a step
   * whose object has gone by then, and such a step is removed before the sequence is kept.
   */
  cleanup(firstId: number, spared: readonly (Tracked | undefined)[] = []): Step[] {
    const steps: Step[] = [];
    const seen = new Set<Tracked>();
    const visit = (object: Tracked): void => {
      if (seen.has(object)) return;
      seen.add(object);
      object.after.forEach(visit);
      if (
        !spared.includes(object) &&
        object.state === 'live' &&
        object.ownership !== 'borrowed' &&
        object.destructor !== undefined
      ) {
        steps.push(destruction(this.model.get(object.destructor), object.ref, firstId + steps.length));
      }
    };
    this.objects.toReversed().forEach(visit);
    return steps;
  }
}

/** How many of the steps are set-up: those before the first call that makes nothing. */
export function setUpLength(model: Model, steps: readonly Step[]): number {
  const first = steps.findIndex(({ op }) => {
    const { operation, contract } = model.get(op);
    return (
      operation.kind === 'call' &&
      !contract.yields.some(({ ownership, type }) => ownership === 'owned' && type !== MEMORY)
    );
  });
  return first < 0 ? steps.length : first;
}

export function withCleanup(model: Model, steps: readonly Step[]): Sequence {
  return { steps, cleanup: new Lifetimes(model, steps).cleanup(nextId(steps)) };
}
