// Proposes sequences that call one of the user's properties, on objects in as many states as can be reached.
import { rangeOf } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { replaceArg } from '../../program/edit.js';
import { FAIL_ALLOCATION } from '../../program/helpers.js';
import type { Tracked } from '../../program/lifetimes.js';
import { counterFor, isLoopable } from '../../program/loops.js';
import { usesPipes } from '../../program/pipes.js';
import { propertyNamed } from '../../program/property.js';
import type { Random } from '../../program/random.js';
import {
  type Arg,
  nextId,
  number,
  refTo,
  renumber,
  type Sequence,
  type Step,
  text,
  textsIn,
} from '../../program/sequence.js';
import { Builder } from '../builder.js';
import { type Catalogue, objectRoles } from '../catalogue.js';
import type { Generator } from '../generator.js';

/** The most steps. The rest of a sequence's room is for its cleanup. */
const LONGEST = 48;
/** How many calls a history adds. */
const HISTORIES = [1, 2, 3, 4, 6, 8, 12, 20, 32] as const;
/** A loop brings its object to about one of these sizes, at which containers tend to be full. */
const SIZES = [8, 16, 16, 32, 32, 64, 64, 100, 128, 256, 1024] as const;
/** The single calls with which a history passes such a size. */
const CROSSING = 4;
/** Steps that are kept free for the last call of the property, and for what makes its arguments. */
const RESERVED = 5;
/** No builder gives a step an id from here on. */
const FIRST_LOOP_ID = 10_000;
const BASES_TRIED = 4;

/** The properties for which every argument can be made. */
export const usableProperties = (catalogue: Catalogue): Callable[] =>
  catalogue.spec.properties.filter((each) => !each.contract.unusable && !catalogue.missingType(each));

/**
 * Nobody writes a property to hold when memory runs out, or under a callback that does not do its job. In a pipe's loop,
 * only the last round would report its asserts.
 */
export const isFairToProperties = (spec: ApiSpec, steps: readonly Step[]): boolean =>
  !usesPipes(steps) &&
  steps.every(
    ({ op, args }) =>
      op !== FAIL_ALLOCATION &&
      spec.get(op).contract.roles.every((role, index) => {
        const arg = args[index];
        const isJob = role.kind === 'callback' && role.scripts[0] !== 'zero' && role.scripts[0] !== 'one';
        return !isJob || arg?.kind !== 'callback' || arg.script === role.scripts[0];
      }),
  );

/** Grows one sequence. */
class PropertySequence {
  private readonly builder: Builder;
  private readonly random: Random;
  private readonly spec: ApiSpec;
  /** How often an argument is one that an earlier step had, or next to it, so that values meet. */
  private readonly reuse: number;

  constructor(
    private readonly generator: Generator,
    private readonly property: Callable,
    base: readonly Step[],
  ) {
    [this.random, this.spec] = [generator.random, generator.catalogue.spec];
    this.reuse = this.random.pick([0.2, 0.5, 0.9]);
    this.builder = new Builder(generator, nextId(base), LONGEST);
  }

  private earlierValue({ params, contract }: Callable, index: number): Arg | undefined {
    const [{ random }, { steps }] = [this, this.builder];
    const [role, type] = [contract.roles[index], params[index]?.type];
    if (role?.kind === 'bytes' && (role.style === 'text' || role.style === 'data') && !role.isClosed && !role.least) {
      const found =
        random.pick(textsIn(random.chance(0.7) ? steps : [])) ?? random.pick(textsIn(this.generator.other()));
      return found === undefined || (role.style === 'text' && found.includes('\0')) ? undefined : text(found);
    }
    if (role?.kind !== 'number' || role.constants.length > 0 || role.style === 'descriptor' || type?.kind !== 'int')
      return undefined;
    const seen = steps.flatMap(({ args }) => args.flatMap((arg) => (arg.kind === 'number' ? arg.value : [])));
    const value = (random.pick(random.chance(0.7) ? seen : []) ?? random.below(6)) + random.pick([0, 0, 0, 1, -1]);
    const [least, most] = rangeOf(type);
    return Number.isInteger(value) && least <= value && value <= most && !type.group ? number(value) : undefined;
  }

  /** The generator's own lists hold only a few items. */
  private longList(callable: Callable, index: number): Arg | undefined {
    const role = callable.contract.roles[index];
    if (role?.kind !== 'array' || role.size !== undefined) return undefined;
    const lists = Array.from({ length: this.random.pick([1, 1, 2, 4, 8]) }, () =>
      this.builder.values.make(callable, index),
    );
    return { kind: 'array', items: lists.flatMap((each) => (each.kind === 'array' ? each.items : [])) };
  }

  private call(callable: Callable, object?: Tracked): Step | undefined {
    const { builder, random } = this;
    const args = callable.params.map(
      (_, index) =>
        this.longList(callable, index) ?? (random.chance(this.reuse) ? this.earlierValue(callable, index) : undefined),
    );
    const places = callable.contract.roles.flatMap((role, index) =>
      object &&
      role.kind === 'object' &&
      !role.indirect &&
      !role.times &&
      builder.lifetimes.accepts(callable, index, role, object, [])
        ? [index]
        : [],
    );
    const place = random.pick(places);
    if (object && place !== undefined) args[place] = refTo(object.ref);
    return builder.complete(callable, args) ?? builder.call(callable, object);
  }

  /** The live objects of the types that the property takes. */
  subjects(): Tracked[] {
    const types = objectRoles(this.property).map(({ type }) => type);
    return this.builder.lifetimes.objects.filter(
      (object) => object.state === 'live' && types.some((type) => this.spec.isA(object.type, type)),
    );
  }

  /** Adds the steps, without their calls of properties. After each, the property is called with this chance. */
  replay(steps: readonly Step[], chance = 0): void {
    for (const step of steps) {
      if (propertyNamed(this.spec, step.op) || !this.builder.keep(step)) continue;
      if (this.random.chance(chance) && this.subjects().length > 0) this.check();
    }
  }

  /** What may change an object: the library's functions, and the writers of a struct or container that the caller made. */
  private changers({ type, destructor, calls }: Tracked): Callable[] {
    const { catalogue } = this.generator;
    const isByHand = this.spec.get(calls[0] ?? '').operation.kind !== 'call';
    const keeps = (each: Callable): boolean =>
      !each.contract.observes && objectRoles(each).every(({ effect }) => effect !== 'destroys');
    return [...catalogue.consumers(type, destructor).filter(keeps), ...(isByHand ? catalogue.writers(type) : [])];
  }

  /** Repeats a step until just short of a size, and then crosses that one call at a time, with the property after each. */
  private grow(step: Step, object: Tracked | undefined): void {
    const [{ builder, random }, callable] = [this, this.spec.get(step.op)];
    const counts = random.pick([...step.args.keys()].filter((index) => counterFor(callable, index)));
    const first = counts === undefined ? undefined : counterFor(callable, counts);
    const counted = first && counts !== undefined ? replaceArg(this.spec, step, counts, first) : step;
    const done = builder.steps.filter(({ op }) => op === step.op).length;
    const repeat = {
      limit: Math.max(2, random.pick(SIZES) - done - CROSSING / 2),
      ...(counts !== undefined && { counts }),
    };
    if (!builder.keep({ ...counted, repeat, id: FIRST_LOOP_ID + builder.steps.length })) return;
    for (let count = CROSSING; count > 0 && this.hasRoom; count--) {
      this.call(callable, object);
      this.call(this.property, object);
    }
  }

  private get hasRoom(): boolean {
    return this.builder.steps.length < LONGEST - RESERVED;
  }

  /**
   * Adds many calls of a few functions. Each history leaves most functions out, since one that mixes them all seldom
   * gets far from the empty state (Groce's swarm testing).
   */
  addHistory(checkChance: number): void {
    const { builder, random } = this;
    const share = random.pick([0.25, 0.5, 1]);
    let loops = random.pick([0, 0, 0, 0, 1, 2]);
    const allowed = new Map<Callable, boolean>();
    const isAllowed = (each: Callable): boolean =>
      allowed.set(each, allowed.get(each) ?? random.chance(share)).get(each) === true;
    for (let count = random.pick(HISTORIES); count > 0 && this.hasRoom; count--) {
      const object = (random.chance(0.9) ? random.pick(this.subjects()) : undefined) ?? builder.subject();
      const all = object ? this.changers(object) : [];
      const callable = random.pick(all.filter(isAllowed)) ?? random.pick(all);
      if (!callable || random.chance(this.generator.risks?.get(callable.name) ?? 0)) continue;
      allowed.set(callable, true);
      const step = this.call(callable, object);
      if (step && loops > 0 && isLoopable(callable) && random.chance(0.4)) {
        this.grow(step, object);
        loops--;
      }
      if (random.chance(checkChance)) this.check();
    }
  }

  /** Makes an object of each type of which the property takes more than there are. */
  makeObjects(): void {
    const roles = objectRoles(this.property);
    for (const role of roles) {
      const present = this.subjects().filter(({ type }) => this.spec.isA(type, role.type));
      const maker = this.random.pick(this.generator.catalogue.producers(role, this.random.chance(0.7)));
      if (maker && present.length < roles.filter(({ type }) => type === role.type).length) this.builder.call(maker);
    }
  }

  /** Sets the fields of the structs that the property takes, and that no call has filled. */
  fillStructs(): void {
    for (const object of this.subjects().filter(({ calls }) => calls.length === 1))
      if (this.spec.get(object.calls[0] ?? '').operation.kind === 'construct')
        for (const writer of this.generator.catalogue.writers(object.type))
          if (this.random.chance(0.8)) this.call(writer, object);
  }

  check(): Step | undefined {
    return this.call(this.property, this.random.pick(this.subjects()));
  }

  /** Undefined if the property could not be called at the end. */
  finish(): Sequence | undefined {
    if (!this.check() || !isFairToProperties(this.spec, this.builder.steps)) return undefined;
    return renumber(this.builder.finish());
  }
}

/** The steps, with the property called on what they leave. */
export function endingWith(generator: Generator, property: Callable, steps: readonly Step[]): Sequence | undefined {
  const sequence = new PropertySequence(generator, property, steps);
  sequence.replay(steps);
  return sequence.finish();
}

/** The start of a sequence of the corpus that leaves an object for the property, if a few tries find one. */
function stateFromCorpus(generator: Generator, property: Callable): readonly Step[] {
  const { random } = generator;
  for (let tries = 0; tries < BASES_TRIED; tries++) {
    const whole = generator.other();
    const steps = random.chance(0.5) ? whole : whole.slice(0, random.between(1, whole.length));
    const trial = new PropertySequence(generator, property, steps);
    trial.replay(steps);
    if (trial.subjects().length > 0) return steps;
  }
  return [];
}

/** Calls the property on a state of the corpus, or after a history. With `isCheckedOften`, also on the way there. */
export function proposeFor(generator: Generator, property: Callable, isCheckedOften = false): Sequence | undefined {
  const { random } = generator;
  // With no object to take, a property can still see the library's global state.
  if (objectRoles(property).length === 0)
    return endingWith(generator, property, random.chance(0.1) ? generator.other() : []);
  const reached = random.chance(0.55) ? stateFromCorpus(generator, property) : [];
  const base = reached.length > 0 ? reached : (generator.leadingTo(property, 0) ?? []);
  const [sequence, chance] = [new PropertySequence(generator, property, base), isCheckedOften ? 0.5 : 0];
  sequence.replay(base, chance);
  sequence.makeObjects();
  sequence.fillStructs();
  if (reached.length === 0 || random.chance(0.4)) sequence.addHistory(chance);
  return sequence.finish();
}
