// Makes the values of one case. They come from the library's own makers and from each other, since few random values are
// valid and fewer are related.
import type { Callable } from '../../../program/api-spec.js';
import { constructorName } from '../../../program/operation.js';
import type { Random } from '../../../program/random.js';
import { type Arg, mapRefs, refIn, refTo, type Step } from '../../../program/sequence.js';
import type { ValueSlot } from '../../../relations/dataflow.js';
import {
  type Blank,
  canFail,
  fits,
  unitOf,
  type ValueFunction,
  valueFunction,
  valueFunctions,
} from '../../../relations/terms/functions.js';
import { outputArg, stepsMaking } from '../../../relations/terms/terms.js';
import { valueType } from '../../../relations/terms/value-types.js';
import { Builder } from '../../builder.js';
import type { Generator } from '../../generator.js';
import { objectionTo } from '../irregular.js';
import type { OracleSet } from '../oracle-set.js';
import { type AcceptedCalls, FEW_EXAMPLES } from './accepted-calls.js';
import { CaseLiterals } from './case-literals.js';

const LONGEST = 60;
/** How many calls deep a value is made. */
const DEEPEST = 2;
/** Past this many steps, objects are made from literals alone. */
const CROWDED = 12;
/** Tells the builder to make no objects of its own, and to set no fields. */
const AS_GIVEN = Number.POSITIVE_INFINITY;
const CORPUS_LOOKS = 4;
const MOST_ITEMS = 20;
const MOST_CHANGES = 4;

export class ValueCase {
  private readonly builder: Builder;
  private readonly random: Random;
  /** The objects that it has made to be passed on. */
  private readonly objects: Arg[] = [];
  private readonly literals: CaseLiterals;
  /** How many accepted literals it has changed. Each change may spoil the case, so later ones are rarer. */
  private edits = 0;
  /** Structs are filled field by field where they can be, so that the rows of an array can be like them. */
  private isByHand = false;

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    private readonly accepted: AcceptedCalls,
  ) {
    this.builder = new Builder(generator, 0, LONGEST);
    this.random = generator.random;
    this.literals = new CaseLiterals(oracles, generator, accepted, this.builder);
  }

  /** Ends with the calls, in the reverse order. */
  endingIn(calls: readonly Callable[]): readonly Step[] | undefined {
    // Any call's values may be made first, for the others to be made from.
    this.isByHand = calls.some(({ contract }) => contract.roles.some(({ kind }) => kind === 'array'));
    const planned = new Map(
      this.random.shuffled([...calls.entries()]).map(([at, each]) => [at, this.argsFor(each, 0)]),
    );
    const isMade = [...calls.entries()].reverse().every(([at, callable]) => {
      const args = planned.get(at);
      return args && this.complete(callable, args);
    });
    return isMade ? this.builder.steps : undefined;
  }

  /** The same steps with one literal changed. */
  near(steps: readonly Step[]): readonly Step[] | undefined {
    return this.replay(steps, true) && this.builder.steps;
  }

  private complete(callable: Callable, args: readonly (Arg | undefined)[]): Step | undefined {
    const filled = callable.contract.roles.map((role, index): Arg | undefined => {
      if (args[index]) return args[index];
      if (role.kind === 'output') return { kind: 'space', size: Math.max(role.size ?? 0, 512) };
      return role.kind === 'object'
        ? this.made(valueFunction(this.oracles.traits, callable)?.blanks.get(index))
        : undefined;
    });
    return this.builder.complete(callable, filled, AS_GIVEN);
  }

  private made({ maker, initialiser }: Partial<Blank> = {}): Arg | undefined {
    const step = maker && this.builder.complete(maker, [], AS_GIVEN);
    const object = step && refTo({ step: step.id });
    if (object && initialiser) this.builder.complete(initialiser, [object], AS_GIVEN);
    return object;
  }

  private exampleOf({ name }: Callable): readonly Arg[] | undefined {
    if (this.random.chance(Math.min(0.85, this.accepted.count(name) / FEW_EXAMPLES))) return this.accepted.pick(name);
    for (let look = this.random.chance(0.4) ? CORPUS_LOOKS : 0; look > 0; look--) {
      const found = this.generator.other().find(({ op }) => op === name);
      if (found) return found.args;
    }
    return undefined;
  }

  /** The inputs of a call. Most literals of an example stay, so that the call is likely to succeed too. */
  private argsFor(callable: Callable, depth: number, subject?: Arg): (Arg | undefined)[] | undefined {
    const { random } = this;
    const f = valueFunction(this.oracles.traits, callable);
    const isChoosy = !f || canFail(f) || f.ins.some(({ kind }) => kind === 'bytes');
    // In C++, any function may refuse by throwing.
    const example =
      isChoosy || random.chance(this.oracles.strict.api.cpp ? 0.7 : 0.2) ? this.exampleOf(callable) : undefined;
    const slots = f?.ins ?? this.oracles.traits.dataflow(callable).inputs;
    const change = random.pick([0.4, 1, 1.5]) / slots.filter(({ kind }) => kind !== 'object').length;
    const isTame = random.chance(slots.length > 1 ? 0.2 : 0.05);
    const args: (Arg | undefined)[] = [subject];
    for (const slot of slots) {
      const shown = example?.[slot.position];
      const old = shown && shown.kind !== 'null' && !refIn(shown) ? shown : undefined;
      const isKept = old !== undefined && old.kind !== 'array' && !random.chance(change / (1 + this.edits));
      if (old && !isKept && f && canFail(f)) this.edits++;
      const arg =
        slot.kind === 'object'
          ? this.object(slot, depth, args)
          : (depth < DEEPEST && this.computed(slot, depth)) ||
            (isKept ? old : this.literals.make(callable, slot.position, old, args, isTame));
      if (!arg) return undefined;
      args[slot.position] = arg;
    }
    this.literals.note(args);
    return args;
  }

  private makersOf(slot: ValueSlot): readonly ValueFunction[] {
    const { traits } = this.oracles;
    return traits.memoized(`makers ${slot.object ?? `${slot.kind} ${slot.type.spelling}`}`, () =>
      valueFunctions(traits).filter(
        ({ outs: [out], callable }) =>
          fits(out, slot) &&
          !objectionTo(callable) &&
          (slot.kind !== 'number' || out?.type.spelling === slot.type.spelling),
      ),
    );
  }

  /** The first output of a new call. */
  private resultOf(f: ValueFunction, depth: number): Arg | undefined {
    const args = this.argsFor(f.callable, depth + 1);
    const [out] = f.outs;
    if (!args || !out) return undefined;
    if (f.isInPlace) args[out.position] = this.twin(args[out.position], false);
    const step = this.complete(f.callable, args);
    if (!step || !f.wrapper) return step && outputArg(step, out);
    const opened = this.builder.complete(f.wrapper.get, [outputArg(step, f.wrapper.slot)], AS_GIVEN);
    return opened && refTo({ step: opened.id });
  }

  /** Now and then, a number or a text that another function gives. */
  private computed(slot: ValueSlot, depth: number): Arg | undefined {
    const chance = slot.kind === 'bytes' ? 0.08 : unitOf(slot.type) ? 0.15 : 0.02;
    const maker = this.random.chance(chance) ? this.random.pick(this.makersOf(slot)) : undefined;
    return maker && this.resultOf(maker, depth);
  }

  /** Makes an object again. With `differs`, one literal of its making is changed. */
  private twin(original: Arg | undefined, differs: boolean): Arg | undefined {
    const ref = refIn(original);
    const ids = original && this.replay(stepsMaking(this.oracles.traits, this.builder.steps, [original]), differs);
    return ref && ids && refTo({ ...ref, step: ids.get(ref.step) ?? -1 });
  }

  /** Gives the new id of each step. */
  private replay(steps: readonly Step[], differs: boolean): Map<number, number> | undefined {
    const { builder, random, oracles } = this;
    const ids = new Map<number, number>();
    const places = steps.flatMap((step) =>
      oracles.traits
        .dataflow(oracles.strict.get(step.op))
        .inputs.flatMap(({ position }) => (refIn(step.args[position]) ? [] : { step, position })),
    );
    const changed = differs ? random.pick(places) : undefined;
    for (const step of steps) {
      const callable = oracles.strict.get(step.op);
      const { args } = mapRefs(step, (each) => ({ ...each, step: ids.get(each.step) ?? -1 }));
      const given = args.map((arg, index) => {
        const role = callable.contract.roles[index];
        if (step !== changed?.step) return arg;
        if (role?.kind === 'length' && role.of === changed.position) return undefined;
        return index === changed.position
          ? this.literals.make(
              callable,
              index,
              arg,
              steps.flatMap((each) => each.args),
              false,
            )
          : arg;
      });
      const again = builder.complete(callable, given, AS_GIVEN);
      if (!again) return undefined;
      ids.set(step.id, again.id);
    }
    return ids;
  }

  private object(slot: ValueSlot, depth: number, taken: readonly (Arg | undefined)[]): Arg | undefined {
    const { random, builder } = this;
    const earlier = random.pick(this.objects.filter((arg) => builder.lifetimes.find(arg)?.type === slot.object));
    if (earlier && depth > 0 && !taken.includes(earlier) && random.chance(0.75)) return earlier;
    const made =
      earlier && random.chance(0.4)
        ? this.twin(earlier, random.chance(0.85))
        : this.changed(slot, this.fresh(slot, depth));
    if (made) this.objects.push(made);
    return made;
  }

  /** Some values are reached only by setters. One that cannot refuse may leave a value that the library would never make. */
  private changed({ object: type }: ValueSlot, object: Arg | undefined): Arg | undefined {
    const {
      random,
      oracles: { traits },
    } = this;
    const setters = traits.memoized(`value setters ${type}`, () =>
      traits
        .on(type)
        .filter(
          (each) =>
            each.contract.success &&
            !traits.isQuery(each) &&
            valueFunction(traits, each)?.isInPlace !== false &&
            !objectionTo(each) &&
            each.contract.roles.every((role, index) =>
              role.kind === 'object'
                ? index === 0 && role.effect === 'uses'
                : ['number', 'bytes', 'length'].includes(role.kind),
            ),
        ),
    );
    for (let left = random.chance(0.4) ? random.between(1, MOST_CHANGES) : 0; object && left > 0; left--) {
      const setter = random.pick(setters);
      const args = setter && this.argsFor(setter, DEEPEST, object);
      if (setter && args) this.builder.complete(setter, args, AS_GIVEN);
    }
    return object;
  }

  private fresh(slot: ValueSlot, depth: number): Arg | undefined {
    const { random, builder, generator } = this;
    const type = slot.object ?? '';
    const isDeep = depth >= DEEPEST || builder.steps.length > CROWDED;
    const makers = this.makersOf(slot).filter(({ ins }) => !isDeep || ins.every(({ object }) => !object));
    const direct = makers.filter(({ ins }) => ins.every(({ object }) => !object));
    const isYielded = makers.some(({ callable }) => callable.contract.yields.some((made) => made.type === type));
    const isOpen = !isYielded && (this.isByHand || !valueType(this.oracles.traits, type).isGuarded);
    const writers = type.startsWith('std::') || isOpen ? generator.catalogue.writers(type) : [];
    const proven = makers.filter(({ name }) => this.accepted.count(name) > 0);
    const isAtHand = ({ object }: ValueSlot): boolean =>
      this.objects.some((arg) => builder.lifetimes.find(arg)?.type === object);
    const derived = makers.filter(({ ins }) => ins.some((each) => each.object !== undefined && isAtHand(each)));
    const maker = random.pick(
      random.pick([direct, direct, proven, derived, derived, makers].filter(({ length }) => length > 0)) ?? [],
    );
    if (maker && (writers.length === 0 || (!this.isByHand && random.chance(0.7)))) return this.resultOf(maker, depth);
    const role = { kind: 'object', type, effect: 'uses' } as const;
    const producer = random.pick(generator.catalogue.producers(role, true));
    const made =
      (this.oracles.strict.initialised.has(type)
        ? undefined
        : this.made({ maker: this.oracles.strict.find(constructorName(type)) })) ??
      (producer && builder.call(producer) && builder.lifetimes.objects.at(-1));
    const object = made && 'ref' in made ? refTo(made.ref) : undefined;
    const rounds = type.startsWith('std::') ? random.below(random.chance(0.15) ? MOST_ITEMS : 6) : 1;
    for (const writer of object ? Array.from({ length: rounds }, () => writers).flat() : []) {
      const args = this.argsFor(writer, DEEPEST, object);
      if (args) builder.complete(writer, args, AS_GIVEN);
    }
    return object;
  }
}
