// Gives objects a history of calls before a relation is tested on them, since few bugs show on a new object.
import type { Callable } from '../../program/api-spec.js';
import type { NameConcept } from '../../program/lexicon.js';
import type { Tracked } from '../../program/lifetimes.js';
import { isLoopable } from '../../program/loops.js';
import { isSmallValue } from '../../program/operation.js';
import { type Arg, nextId, refIn, type Step } from '../../program/sequence.js';
import { fitsRole } from '../../program/validate.js';
import { areAlike } from '../../relations/dataflow.js';
import { manyItems } from '../arrays.js';
import { Builder, MAX_BODY } from '../builder.js';
import { objectRoles } from '../catalogue.js';
import type { Generator } from '../generator.js';
import { Palette } from '../palette.js';
import { Sequel } from './future.js';
import { isRegularSource, objectionTo } from './irregular.js';
import type { OracleSet } from './oracle-set.js';

type CallsOnObject = Readonly<Record<'queries' | 'changers' | 'fillers' | 'removers', readonly Callable[]>>;
type GivenArgs = (Arg | undefined)[];

/** The share of short histories that fill a container and take one thing out, which is when its links go stale. */
const CHURN = 0.3;
/** How many calls an object has been through before the one under test. */
const SHORT = [0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 10, 13] as const;
/** The shares of histories that are long, and that begin with a loop. One long one costs as much as ten others. */
const GROWN = { long: 0.1, looped: 0.1 };
/** The share of the other histories whose arguments come from a small world, and how many changes they have. */
const DENSE = { share: 0.75, trial: [1, 2, 3, 4, 6, 8], attack: [3, 4, 6, 8, 10, 12, 16, 22] } as const;
const MOST_ROUNDS = [70, 70, 140, 140, 300, 1100] as const;
/** The steps that a long history leaves free for the relation. */
const SPARE = 24;
const MOST_EXAMPLES = 24;

export class HistoryGenerator {
  /** By function: some of its calls in the corpus. */
  private readonly examples = new Map<string, Step[]>();

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
  ) {}

  /** The calls that can be made on such an object: only the regular ones, if there are any. */
  private callsOn({ type, destructor, calls: [maker = ''] }: Tracked): CallsOnObject {
    const { traits, strict } = this.oracles;
    return traits.memoized(`callsOn ${type} ${destructor} ${maker}`, () => {
      const all = this.generator.catalogue.consumers(type, destructor).filter((each) => traits.calls.includes(each));
      const regular = all.filter(
        (each) => !objectionTo(each) && isRegularSource(strict, each, traits.dataflow(each).subject, maker),
      );
      const known = regular.length > 0 ? regular : all;
      const [queries, changers] = [
        known.filter((each) => traits.isQuery(each)),
        known.filter((each) => !traits.isQuery(each)),
      ];
      const doing = (...verbs: NameConcept[]): Callable[] => changers.filter((each) => traits.does(each, ...verbs));
      return { queries, changers, fillers: doing('takesItems'), removers: doing('removes', 'handsOver') };
    });
  }

  /**
   * The literals of a call in the corpus. The corpus has a call for each way to succeed and to fail, but mostly on an
   * object that is empty, and so has nothing to lose.
   */
  private likeExample({ name, contract }: Callable): GivenArgs {
    const { random } = this.generator;
    for (const step of this.generator.other()) {
      const known = this.examples.get(step.op) ?? [];
      known[known.length < MOST_EXAMPLES ? known.length : random.below(MOST_EXAMPLES)] = step;
      this.examples.set(step.op, known);
    }
    const args = random.pick(this.examples.get(name) ?? [])?.args ?? [];
    return args.map((arg, index) =>
      refIn(arg) || arg.kind === 'null' || contract.roles[index]?.kind === 'object' ? undefined : arg,
    );
  }

  /** The key, or keys, that an earlier call on `subject` used, since a fresh key is seldom there. */
  private usedKeys({ steps, lifetimes }: Builder, callable: Callable, subject: Tracked): GivenArgs {
    const { traits, strict } = this.oracles;
    const { random } = this.generator;
    const keys = traits.dataflow(callable).inputs.slice(0, random.pick([1, 2]));
    const keysIn = ({ op, args }: Step): Arg[] => {
      const { inputs } = traits.dataflow(strict.get(op));
      const used = keys.map((key, index) => {
        const arg = key.kind !== 'object' && areAlike(inputs[index], key) && args[inputs[index]?.position ?? -1];
        return arg && fitsRole(callable, key.position, arg) ? arg : undefined;
      });
      return used[0] && args.some((arg) => lifetimes.find(arg) === subject)
        ? used.filter((arg) => arg !== undefined)
        : [];
    };
    const end = random.chance(0.5) ? steps.length : random.between(1, steps.length);
    const hasKeys = (step: Step): boolean => keysIn(step).length > 0;
    const source =
      keys.length > 0 ? (steps.slice(0, end).findLast(hasKeys) ?? steps.slice(end).find(hasKeys)) : undefined;
    const given: GivenArgs = [];
    for (const [index, arg] of (source ? keysIn(source) : []).entries()) given[keys[index]?.position ?? 0] = arg;
    return given;
  }

  private remove(builder: Builder, remover: Callable, subject: Tracked): Step | undefined {
    const given = this.generator.random.chance(0.6) ? this.usedKeys(builder, remover, subject) : [];
    return builder.call(remover, subject, 0, given);
  }

  /**
   * Drafts a call. `builder` holds the steps that lead up to it, and `objects` are those that the `last` step takes.
   */
  private draftCall(
    callable: Callable,
    start: readonly Step[] = [],
    palette?: Palette,
  ): { draft: Builder; builder: Builder; last?: Step; objects: Tracked[] } {
    const draft = new Builder(this.generator, nextId(start), undefined, palette);
    for (const step of start) draft.keep(step);
    const last = draft.call(callable, draft.subject());
    const builder = new Builder(this.generator, nextId(draft.steps), undefined, palette);
    for (const step of draft.steps.slice(0, -1)) builder.keep(step);
    const objects =
      last?.args.flatMap((arg) => builder.lifetimes.find(arg) ?? []).filter(({ state }) => state === 'live') ?? [];
    return { draft, builder, last, objects };
  }

  /** Adds twice to a container, and then removes from it. Empty if that cannot be done. */
  addThenRemove(remover: Callable): readonly Step[] {
    const { builder, objects } = this.draftCall(remover);
    const [subject] = objects;
    const adder = subject && this.generator.random.pick(this.callsOn(subject).fillers);
    if (!subject || !adder) return [];
    const added = builder.call(adder, subject);
    const isFilled = added && (this.generator.random.chance(0.5) ? builder.again(added) : builder.call(adder, subject));
    return isFilled && this.remove(builder, remover, subject) ? builder.steps : [];
  }

  /**
   * Adds `count` calls on an object, after loops of `rounds` in all. Each history leaves some functions out, as in swarm
   * testing, or the object would be cleared as often as it is filled.
   */
  private live(builder: Builder, object: Tracked, count: number, rounds = 0): void {
    const { random, longest = MAX_BODY } = this.generator;
    const { queries, changers, fillers, removers } = this.callsOn(object);
    const isGrown = count > MAX_BODY || rounds > 0;
    // Long runs of one function are what fill a container.
    const filler = (random.chance(0.85) ? random.pick(fillers) : undefined) ?? random.pick(changers);
    const remover = random.pick(removers);
    const looped =
      rounds > 0 && [filler, ...random.shuffled([...fillers, ...changers])].find((each) => each && isLoopable(each));
    // Several loops give runs of equal items, in no order.
    const loops = random.pick([1, 1, 3, 8]);
    for (let left = loops; looped && left > 0; left--) {
      const first = builder.call(looped, object);
      if (first) builder.loop(first, Math.ceil(rounds / loops));
    }
    if (filler && remover && !isGrown && count > 0 && random.chance(CHURN)) {
      for (let left = random.between(1, 4); left > 0; left--) builder.call(filler, object);
      this.remove(builder, remover, object);
      return;
    }
    const others = changers.filter(() => random.chance(isGrown ? 0.3 : 0.7));
    const shares = {
      filler: random.pick(count > MAX_BODY ? [0.5, 0.8, 0.95, 1] : [0, 0.4, 0.6, 0.9]),
      query: random.pick([0, 0.05, 0.15, 0.35]),
      example: random.pick(isGrown ? [0, 0, 0, 0.05] : [0, 0, 0.2, 0.7]),
    };
    const drained = isGrown && remover ? Math.floor(count * random.pick([0, 0, 0.15, 0.4])) : 0;
    const most = longest > MAX_BODY ? longest - SPARE : Number.POSITIVE_INFINITY;
    for (let left = count; left > 0 && builder.size < most; left--) {
      const usual = random.chance(shares.filler) ? (left <= drained ? remover : filler) : random.pick(others);
      // A query may fill a cache, which the next change must then keep true.
      const next =
        (random.chance(left <= 2 ? 2 * shares.query : shares.query) ? random.pick(queries) : usual) ?? filler;
      // An object that a call of the history brought in is not to stay empty.
      const other = random.chance(0.1) ? random.pick(builder.lifetimes.objects) : undefined;
      const target = other?.type === object.type && other.state === 'live' ? other : object;
      if (next && removers.includes(next)) this.remove(builder, next, target);
      else if (next) builder.call(next, target, 0, random.chance(shares.example) ? this.likeExample(next) : []);
    }
  }

  /** Whether calls can change such an object, and it is more than a few numbers. */
  hasState(type: string | undefined): boolean {
    const { traits, strict } = this.oracles;
    return traits.memoized(
      `hasState ${type}`,
      () =>
        traits.on(type).some((each) => !traits.isQuery(each)) &&
        !strict.api.records.some((record) => record.name === type && isSmallValue(record)),
    );
  }

  /** How many calls a history has, and how many rounds the loop before them. */
  private extent(): { count: number; rounds: number } {
    const { random, hints, longest = MAX_BODY } = this.generator;
    const roll = longest > MAX_BODY ? random.fraction() : 1;
    if (roll < GROWN.long) return { count: Math.ceil(manyItems(random, hints.numbers, 120) * 1.2) + 10, rounds: 0 };
    const rounds = roll < GROWN.long + GROWN.looped ? manyItems(random, hints.numbers, random.pick(MOST_ROUNDS)) : 0;
    return { count: random.pick(SHORT), rounds };
  }

  /** A history of many changes on a few values that meet, and then the call. */
  private denseTo(callable: Callable, start: readonly Step[]): readonly Step[] | undefined {
    const { random, hints, longest = MAX_BODY } = this.generator;
    // An object that is made small is soon full.
    const palette = random.chance(0.8) ? new Palette(random, hints, random.pick([2, 4, 8, 16]), false) : undefined;
    const { builder, last } = this.draftCall(callable, start, palette);
    const objects = (last?.args ?? []).map((arg) =>
      this.hasState(builder.lifetimes.find(arg)?.type) ? arg : undefined,
    );
    const stateful = objects.filter((arg) => arg !== undefined);
    if (stateful.length === 0) return undefined;
    const sequel = new Sequel(this.oracles.traits, this.generator, builder.steps, stateful[0]);
    for (const object of stateful) {
      const count = random.pick(DENSE[longest > MAX_BODY ? 'attack' : 'trial']);
      sequel.turnTo(object);
      sequel.live(stateful.length > 1 ? random.below(count) : count, [callable], [], true);
    }
    return sequel.add(callable, 0.55, objects) && sequel.steps.length <= longest ? sequel.steps : undefined;
  }

  /**
   * Gives each object of a call a history, mostly of changes, then makes the call, and adds a few more. The objects may
   * be those of the steps at `start`.
   */
  endingIn(callable: Callable, start: readonly Step[] = []): readonly Step[] {
    const { random, hints, bytes } = this.generator;
    const hasState = objectRoles(callable).some(({ type }) => this.hasState(type));
    const { count, rounds } = hasState ? this.extent() : { count: random.pick([0, 0, 0, 1, 2]), rounds: 0 };
    const isGrown = count > MAX_BODY || rounds > 0;
    const isDense = hasState && !isGrown && random.chance(DENSE.share);
    const dense = isDense ? this.denseTo(callable, random.chance(0.4) ? start : []) : undefined;
    if (dense) return dense;
    const isShared = random.chance(hasState ? (isGrown ? 1 : 0.65) : 0.25);
    const palette = isShared
      ? new Palette(random, hints, count + rounds + random.pick([1, 1, 12]), bytes.isBold)
      : undefined;
    const { draft, builder, last, objects } = this.draftCall(callable, start, palette);
    const subject = objects.find(({ type }) => this.hasState(type)) ?? objects[0];
    if (!last || !subject) return draft.steps;
    // Either operand may be the large one.
    const main = random.pick(objects.filter(({ type }) => type === subject.type));
    for (const object of new Set(objects)) {
      if (object === main) this.live(builder, object, start.length > 0 && random.chance(0.5) ? 0 : count, rounds);
      else if (this.hasState(object.type))
        this.live(builder, object, random.pick([0, 1, 1, 2, 3, 5, count >> 1, count]));
    }
    if (palette && random.chance(0.2)) palette.share = 0.3;
    const roll = random.fraction();
    const chosen =
      roll < 0.45 ? this.usedKeys(builder, callable, subject) : roll < 0.6 ? this.likeExample(callable) : [];
    const given = last.args.map((arg, index) => (builder.lifetimes.find(arg) ? arg : chosen[index]));
    builder.complete(callable, given, 0, last.id);
    const { queries, changers } = this.callsOn(subject);
    for (let left = random.below(4); left > 0; left--) {
      const next = random.pick(random.chance(0.75) ? changers : queries);
      if (next) builder.call(next, random.chance(0.6) ? subject : random.pick(objects));
    }
    return builder.steps;
  }
}
