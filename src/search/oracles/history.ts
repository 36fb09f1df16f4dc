// Gives an object a history of calls before a relation is tested on it, since few bugs show on a new object.
import type { Tracked } from '../../program/lifetimes.js';
import type { NameConcept } from '../../program/lexicon.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, nextId, refTo, type Step } from '../../program/sequence.js';
import { fitsRole } from '../../program/validate.js';
import { areAlike } from '../../relations/dataflow.js';
import { usesObject } from '../../relations/paired-runs.js';
import { Builder } from '../builder.js';
import type { Generator } from '../generator.js';
import type { OracleSet } from './oracle-set.js';
import { isRegularSource, objectionTo } from './irregular.js';

type CallsOnObject = Readonly<Record<'known' | 'changers' | 'fillers' | 'removers', readonly Callable[]>>;

/** The share of histories that fill a container and take one thing out, which is when its links go stale. */
const CHURN = 0.3;
/** How many calls an object has been through before the one under test. */
const HISTORIES = [0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 10, 13] as const;

export class HistoryGenerator {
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
      const changers = known.filter((each) => !traits.isQuery(each));
      const doing = (...verbs: NameConcept[]): Callable[] => changers.filter((each) => traits.does(each, ...verbs));
      return { known, changers, fillers: doing('takesItems'), removers: doing('removes', 'handsOver') };
    });
  }

  /**
   * Arguments for a call on `subject`, half of the time with a key that an earlier call used, since a fresh key is
   * seldom there.
   */
  private onUsedKey({ steps }: Builder, callable: Callable, subject: Tracked): (Arg | undefined)[] {
    const { traits, strict } = this.oracles;
    const { random } = this.generator;
    const [object, ports] = [refTo(subject.ref), traits.dataflow(callable)];
    const [key] = ports.inputs;
    const used = steps
      .filter((step) => usesObject(step, object))
      .flatMap(({ op, args }) => {
        const [first] = traits.dataflow(strict.get(op)).inputs;
        return first?.kind !== 'object' && areAlike(first, key) ? (args[first?.position ?? -1] ?? []) : [];
      });
    const chosen = random.chance(0.5) ? (random.chance(0.5) ? used.at(-1) : random.pick(used)) : undefined;
    return callable.params.map((_, index) =>
      index === ports.subject
        ? object
        : index === key?.position && chosen && fitsRole(callable, index, chosen)
          ? chosen
          : undefined,
    );
  }

  /**
   * Drafts a call. `builder` holds the steps that lead up to it, and `objects` are those that the `last` step takes.
   */
  private draftCall(callable: Callable): { draft: Builder; builder: Builder; last?: Step; objects: Tracked[] } {
    const draft = new Builder(this.generator);
    const last = draft.call(callable);
    const builder = new Builder(this.generator, nextId(draft.steps));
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
    return isFilled && builder.complete(remover, this.onUsedKey(builder, remover, subject)) ? builder.steps : [];
  }

  /** Gives an object a history, mostly of changes, then calls `callable` on it, and adds a few more calls. */
  endingIn(callable: Callable): readonly Step[] {
    const { random } = this.generator;
    const { draft, builder, last, objects } = this.draftCall(callable);
    const [subject] = objects;
    if (!last || !subject) return draft.steps;
    const { known, changers, fillers, removers } = this.callsOn(subject);
    // Long runs of one function are what fill a container.
    const favourite = random.pick(fillers) ?? random.pick(changers);
    const favouriteShare = random.pick([0, 0.4, 0.6, 0.9]);
    const addCalls = (count: number, share: number): void => {
      for (let left = count; left > 0; left--) {
        const next = random.chance(favouriteShare) ? favourite : random.pick(random.chance(share) ? changers : known);
        if (next) builder.call(next, random.chance(0.6) ? subject : random.pick(objects));
      }
    };
    const remover = random.chance(CHURN) ? random.pick(removers) : undefined;
    if (remover && favourite) {
      for (let left = random.between(1, 4); left > 0; left--) builder.call(favourite, subject);
      builder.complete(remover, this.onUsedKey(builder, remover, subject));
    } else addCalls(random.pick(HISTORIES), 0.95);
    const keyed = this.onUsedKey(builder, callable, subject);
    const given = last.args.map((arg, index) =>
      builder.lifetimes.find(arg) ? arg : callable.contract.roles[index]?.kind === 'object' ? undefined : keyed[index],
    );
    builder.complete(callable, given, 0, last.id);
    addCalls(random.below(4), 0.7);
    return builder.steps;
  }
}
