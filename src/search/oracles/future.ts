// Leads an object through many calls whose arguments meet: up to the call under test, and after it, since hidden state
// shows only in what later calls do.
import type { Callable } from '../../program/api-spec.js';
import type { Tracked } from '../../program/lifetimes.js';
import { type Arg, MAX_STEPS, nextId, type Step } from '../../program/sequence.js';
import { fitsRole } from '../../program/validate.js';
import { invariant } from '../../relations/kinds/invariant.js';
import type { Rule } from '../../relations/relation.js';
import { onlyAsks } from '../../relations/sight.js';
import type { ApiTraits } from '../../relations/traits.js';
import { Builder, MAX_BODY } from '../builder.js';
import type { Generator } from '../generator.js';
import { Palette } from '../palette.js';
import { isRegularSource, objectionTo } from './irregular.js';
import { SmallWorld } from './small-world.js';

/** How many changes follow the anchor. Trials are to tell what holds in plain use, and the search attacks that. */
const FUTURES = { trial: [0, 0, 1, 2, 3, 5], attack: [0, 1, 2, 4, 6, 8, 10, 14] } as const;
/** How many questions with arguments end a future. */
const SWEEP = { trial: 6, attack: 12 };
const MOST_KEYS = 4;
const ECHO = 0.25;
/** The chance that a history has a function which would mostly wipe out the work of the others. */
const WIPING = 0.15;

/** The subject of a sequence's last step. */
const lastSubject = (traits: ApiTraits, steps: readonly Step[]): Arg | undefined =>
  steps.at(-1)?.args[traits.dataflow(traits.spec.get(steps.at(-1)?.op ?? '')).subject];

/** More calls on one object of a sequence. */
export class Sequel {
  private readonly builder: Builder;
  private readonly world: SmallWorld;
  private noted = 0;
  /** The call whose key later ones come back to: the last that put something in, or else the last of the past. */
  private theme: Step | undefined;
  subject: Tracked | undefined;

  constructor(
    private readonly traits: ApiTraits,
    private readonly generator: Generator,
    past: readonly Step[],
    object = lastSubject(traits, past),
  ) {
    const { random, hints } = generator;
    // It serves the fields of structs, and the items of arrays.
    this.builder = new Builder(generator, nextId(past), MAX_STEPS, new Palette(random, hints, 3, false));
    this.world = new SmallWorld(traits, generator);
    for (const step of past) this.builder.keep(step);
    this.theme = past.at(-1);
    this.turnTo(object);
  }

  get steps(): readonly Step[] {
    return this.builder.steps;
  }

  turnTo(object: Arg | undefined): void {
    const found = this.builder.lifetimes.find(object);
    this.subject = found?.state === 'live' ? found : undefined;
  }

  private updatedWorld(): SmallWorld {
    for (const step of this.steps.slice(this.noted)) this.world.note(step);
    this.noted = this.steps.length;
    return this.world;
  }

  /** Adds a call, with the key of the theme at a chance of `echo`. `objects` has, by position, those that it is to take. */
  add(callable: Callable, echo = ECHO, objects: readonly (Arg | undefined)[] = []): Step | undefined {
    const { builder, subject } = this;
    const own = this.updatedWorld().argsFor(callable, this.generator.random.chance(echo) ? this.theme : undefined);
    const given = callable.params.map((_, position) => objects[position] ?? own[position]);
    // The values may break a precondition.
    const on = objects.length > 0 ? undefined : subject;
    return subject && (builder.call(callable, on, 0, given) ?? builder.call(callable, on, 0, objects));
  }

  private calls(except: readonly string[]): Readonly<Record<'queries' | 'changers', readonly Callable[]>> {
    const { traits, generator, subject } = this;
    if (!subject) return { queries: [], changers: [] };
    const [maker = ''] = subject.calls;
    return traits.memoized(`sequel ${subject.type} ${subject.destructor} ${maker} ${except.join()}`, () => {
      const all = generator.catalogue
        .consumers(subject.type, subject.destructor)
        .filter((each) => traits.on(subject.type).includes(each) && !objectionTo(each) && !except.includes(each.name))
        .filter((each) => isRegularSource(traits.spec, each, traits.dataflow(each).subject, maker))
        .filter((each) => traits.dataflow(each).outputs.every(({ object }) => object !== subject.type));
      return {
        queries: all.filter((each) => onlyAsks(traits, each)),
        changers: all.filter((each) => !onlyAsks(traits, each)),
      };
    });
  }

  /**
   * Adds `count` changes, with questions between them. Each history leaves some functions out, as in swarm testing, and
   * comes back to those in `focus`. With `fills`, it begins by putting something in.
   */
  live(count: number, focus: readonly Callable[], except: readonly string[] = [], fills = false): void {
    const { traits } = this;
    const { random } = this.generator;
    const { queries, changers } = this.calls(except);
    const wipes = (each: Callable): boolean =>
      traits.does(each, 'resets') || traits.dataflow(each).inputs.some(({ object }) => object === this.subject?.type);
    const kept = random.pick([0.4, 0.7, 1]);
    const swarm = random.shuffled(changers.filter((each) => random.chance(wipes(each) ? WIPING : kept)));
    const takers = changers.filter((each) => traits.does(each, 'takesItems'));
    const filler = (random.chance(0.85) ? random.pick(takers) : undefined) ?? random.pick(changers);
    const [asked, made] = [
      focus.filter((each) => queries.includes(each)),
      focus.filter((each) => changers.includes(each) && !wipes(each)),
    ];
    const asking = asked.length > 0 ? random.pick([0.5, 1]) : random.pick([0, 0, 0.2, 0.5]);
    const filling = fills ? random.between(1, 1 + Math.floor(count / 3)) : 0;
    for (let turn = 0; turn < count; turn++) {
      const isFilling = turn < filling || (fills && turn === count - 1 && random.chance(0.3));
      const chosen = isFilling || random.chance(0.2) ? filler : random.chance(0.2) ? random.pick(made) : undefined;
      const change = chosen ?? swarm[turn % swarm.length] ?? random.pick(changers);
      const step = change && this.add(change);
      if (step && fills && change === filler) this.theme = step;
      // A query may fill a cache, which the next change must then keep true.
      const query = random.chance(asking) && random.pick(asked.length > 0 && random.chance(0.8) ? asked : queries);
      if (query && !wipes(query) && !traits.does(query, 'view')) this.add(query);
    }
  }

  /** Adds up to `count` questions that take arguments: first about the theme's key, and then about the others. */
  sweep(count: number, except: readonly string[]): void {
    const { traits, builder, subject } = this;
    const { random } = this.generator;
    const world = this.updatedWorld();
    const questions = this.calls(except).queries.map((query) => {
      const [key, ...others] = traits.dataflow(query).inputs;
      if (!key || key.kind === 'object') return [];
      const first = world.argsFor(query, this.theme);
      const keys = others.length > 0 ? [] : world.keysFor(key).filter((arg) => fitsRole(query, key.position, arg));
      const more = keys.filter((arg) => JSON.stringify(arg) !== JSON.stringify(first[key.position]));
      return [
        first,
        ...more.slice(0, MOST_KEYS).map((arg) => query.params.map((_, at) => (at === key.position ? arg : undefined))),
      ].map((args) => ({ query, args }));
    });
    const [firsts, rest] = [questions.flatMap((each) => each.slice(0, 1)), questions.flatMap((each) => each.slice(1))];
    // Half of the room is kept for the other keys.
    const chosen = [
      ...random.shuffled(firsts).slice(0, Math.max(count >> 1, count - rest.length)),
      ...random.shuffled(rest),
    ];
    for (const { query, args } of chosen.slice(0, count)) builder.call(query, subject, 0, args);
  }
}

/** Replaces what follows the anchor, if the rule is one that compares futures. */
export function withFuture(
  traits: ApiTraits,
  generator: Generator,
  rule: Rule,
  steps: readonly Step[],
  anchor: Step | undefined,
): readonly Step[] {
  if (!anchor || !rule.kind.paired || rule.kind === invariant) return steps;
  const { random, longest = MAX_BODY } = generator;
  const purpose = longest > MAX_BODY ? 'attack' : 'trial';
  const sequel = new Sequel(traits, generator, steps.slice(0, steps.indexOf(anchor) + 1));
  if (!sequel.subject) return steps;
  const [members, except] = [rule.members.map((name) => traits.spec.get(name)), rule.except ?? []];
  const isMissing = ({ name }: Callable): boolean =>
    sequel.steps.every(({ op, id }) => op !== name || id === anchor.id);
  // A relation may take the arguments for its other calls from here.
  for (const member of rule.kind.paired.borrowsCall ? members.slice(-1).filter(isMissing) : members.slice(2))
    if (!onlyAsks(traits, member)) sequel.add(member);
  sequel.live(random.pick(FUTURES[purpose]), members, except);
  sequel.sweep(SWEEP[purpose], except);
  return sequel.steps;
}
