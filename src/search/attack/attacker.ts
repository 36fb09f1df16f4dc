import type { Tracked } from '../../program/lifetimes.js';
import type { Callable } from '../../program/model.js';
import type { Outcome } from '../../program/observation.js';
import { type Random, runningTotals } from '../../program/random.js';
import { nextId, type Sequence, type Step } from '../../program/sequence.js';
import type { Base } from '../../relations/probe.js';
import type { Rule } from '../../relations/relation.js';
import { derive } from '../../relations/rules.js';
import { ADD, REMOVE, TAKE } from '../../relations/survey.js';
import { Builder } from '../builder.js';
import type { Generator } from '../generator.js';
import type { Docket } from './docket.js';
import { isFairSource, objectionTo } from './irregular.js';
import type { Tally } from './ledger.js';
import type { Watch } from './watch.js';

export interface Attack {
  readonly rule: Rule;
  readonly base: Base;
  readonly sequence: Sequence;
}

type Repertoire = Readonly<Record<'known' | 'changers' | 'fillers' | 'removers', readonly Callable[]>>;

/** The share of histories that fill a container and take one thing out, which is when its links go stale. */
const CHURN = 0.3;
/** How many calls an object has been through before the one under test. */
const HISTORIES = [0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 10, 13] as const;
const MOST_REMEMBERED = 12;
const MOST_WAITING = 40;
const FAVOUR = 12;
const SALTS = 2 ** 16;

/** A rule gets less of the time if it cannot end in a finding, or has what a finding needs. */
function urgency({ support }: Rule, tally: Tally | undefined): number {
  const { held = 0, broken = 0 } = tally ?? {};
  if (broken > 60 && held > 60) return 0.2;
  return broken > 60 ? 0.05 : support.doubt ? 0.15 : 1;
}

/** Builds sequences that put relations to the test. */
export class Attacker {
  private readonly totals: readonly number[];
  private readonly rules: readonly Rule[];
  /** By rule: bases on which it applied. */
  private readonly footholds = new Map<Rule, Base[]>();
  private readonly fresh: Attack[] = [];
  private readonly random: Random;

  constructor(
    private readonly docket: Docket,
    private readonly generator: Generator,
    tallies: ReadonlyMap<string, Tally>,
    favourites: readonly string[] = [],
  ) {
    const callable = new Set(generator.catalogue.functions.map(({ name }) => name));
    this.random = generator.random;
    this.rules = docket.rules.filter(({ members }) =>
      members.every((name) => callable.has(name) || name.includes('.')),
    );
    // A function with many rules does not get the time of many.
    this.totals = runningTotals(
      this.rules.map(
        (rule) =>
          ((rule.kind.weight ?? 1) *
            (rule.members.some((name) => favourites.includes(name)) ? FAVOUR : 1) *
            urgency(rule, tallies.get(rule.key))) /
          Math.sqrt(docket.rulesAt(rule.members[0] ?? '').length),
      ),
    );
  }

  get isIdle(): boolean {
    return this.rules.length === 0;
  }

  private attack(rule: Rule, steps: readonly Step[], anchor: Step | undefined): Attack | undefined {
    const base = anchor && { steps, anchor: anchor.id, salt: this.random.below(SALTS) };
    const sequence = base && derive(this.docket.survey, rule, base)?.sequence;
    return base && sequence && { rule, base, sequence };
  }

  /** A sequence that reached something new is worth every rule that it can serve. */
  consider(steps: readonly Step[]): void {
    for (const step of this.fresh.length < MOST_WAITING ? steps.slice(-3) : [])
      for (const rule of this.docket.rulesAt(step.op)) {
        const attack = this.random.chance(4 / this.docket.rulesAt(step.op).length)
          ? this.attack(rule, steps, step)
          : undefined;
        if (attack) this.fresh.push(attack);
      }
  }

  /** The calls that can fairly be made on such an object. */
  private repertoire({ type, destructor, calls: [maker = ''] }: Tracked): Repertoire {
    const { survey, strict } = this.docket;
    return survey.remembered(`repertoire ${type} ${destructor} ${maker}`, () => {
      const all = this.generator.catalogue.consumers(type, destructor).filter((each) => survey.calls.includes(each));
      const fair = all.filter(
        (each) => !objectionTo(each) && isFairSource(strict, each, survey.ports(each).subject, maker),
      );
      const known = fair.length > 0 ? fair : all;
      const changers = known.filter((each) => !survey.onlyAsks(each));
      const doing = (...verbs: RegExp[]): Callable[] =>
        changers.filter((each) => verbs.some((verb) => survey.does(each, verb)));
      return { known, changers, fillers: doing(ADD, /^(write|update)$/), removers: doing(REMOVE, TAKE) };
    });
  }

  /** Gives an object a history, mostly of changes, then makes the call, and goes on a little. */
  private story(callable: Callable): readonly Step[] {
    const { random, generator } = this;
    const draft = new Builder(generator);
    const last = draft.call(callable);
    const builder = new Builder(generator, nextId(draft.steps));
    for (const step of draft.steps.slice(0, -1)) builder.keep(step);
    const objects =
      last?.args.flatMap((arg) => builder.lifetimes.find(arg) ?? []).filter(({ state }) => state === 'live') ?? [];
    const [subject] = objects;
    if (!last || !subject) return draft.steps;
    const { known, changers, fillers, removers } = this.repertoire(subject);
    // Long runs of one function are what fill a container.
    const favourite = random.pick(fillers) ?? random.pick(changers);
    const devotion = random.pick([0, 0.4, 0.6, 0.9]);
    const go = (count: number, share: number): void => {
      for (let left = count; left > 0; left--) {
        const next = random.chance(devotion) ? favourite : random.pick(random.chance(share) ? changers : known);
        if (next) builder.call(next, random.chance(0.6) ? subject : random.pick(objects));
      }
    };
    const remover = random.chance(CHURN) ? random.pick(removers) : undefined;
    if (remover && favourite) {
      for (let left = random.between(1, 4); left > 0; left--) builder.call(favourite, subject);
      builder.call(remover, subject);
    } else go(random.pick(HISTORIES), 0.95);
    builder.complete(
      callable,
      last.args.map((arg) => (builder.lifetimes.find(arg) ? arg : undefined)),
      0,
      last.id,
    );
    go(random.below(4), 0.7);
    return builder.steps;
  }

  private propose(batch: readonly Sequence[]): Attack | undefined {
    const { random } = this;
    if (random.chance(0.15)) {
      const { steps = [] } = random.pick(batch) ?? {};
      const step = random.pick(steps);
      const rule = step && random.pick(this.docket.rulesAt(step.op));
      return rule && this.attack(rule, steps, step);
    }
    const rule = this.rules[random.weighted(this.totals)];
    return rule && this.against(rule);
  }

  against(rule: Rule): Attack | undefined {
    const { random, generator } = this;
    const [op = ''] = rule.members;
    const parent = random.chance(0.45)
      ? random.pick(this.footholds.get(rule) ?? [])?.steps
      : random.chance(0.4)
        ? generator.other()
        : undefined;
    const steps = parent?.some((step) => step.op === op)
      ? generator.mutation(parent).steps
      : parent && random.chance(0.5)
        ? generator.extension(parent, this.docket.strict.get(op))
        : this.story(this.docket.strict.get(op));
    const calls = steps.filter((step) => step.op === op);
    return this.attack(rule, steps, random.chance(0.6) ? calls.at(-1) : random.pick(calls));
  }

  /** At most `count`, some of them from the ordinary sequences of `batch`. */
  attacks(count: number, batch: readonly Sequence[]): Attack[] {
    const waiting = this.fresh.splice(0, count);
    return [...waiting, ...Array.from({ length: count - waiting.length }, () => this.propose(batch) ?? []).flat()];
  }

  record(watch: Watch, { rule, base, sequence }: Attack, outcome: Outcome): void {
    if (!watch.probe(rule, base, sequence, outcome)) return;
    const bases = this.footholds.get(rule) ?? [];
    this.footholds.set(rule, bases);
    if (bases.length < MOST_REMEMBERED) bases.push(base);
    else if (outcome.novel || this.random.chance(0.1)) bases[this.random.below(MOST_REMEMBERED)] = base;
  }
}
