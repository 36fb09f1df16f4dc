// Generates the sequences that test relations, and divides their time among the rules.
import type { Outcome, Trace } from '../../program/observation.js';
import { type Random, runningTotals } from '../../program/random.js';
import type { Sequence, Step } from '../../program/sequence.js';
import type { BaseSequence } from '../../relations/relation-test.js';
import type { Rule } from '../../relations/relation.js';
import { type Derived, derive } from '../../relations/rules.js';
import type { Generator } from '../generator.js';
import { BASES } from './bases.js';
import type { OracleSet } from './oracle-set.js';
import type { OracleTally } from './violation-log.js';
import { HistoryGenerator } from './history.js';
import type { OutcomeChecker } from './outcome-checker.js';

export interface RelationCase extends Derived {
  readonly rule: Rule;
  readonly base: BaseSequence;
}

const MOST_REMEMBERED = 12;
const MOST_WAITING = 40;
/** How much more often a rule is tested if an aimed search favours one of its functions. */
const FAVOUR = 12;
const SALTS = 2 ** 16;

/**
 * The weight of a rule. It is low if the rule cannot end in a finding, or already has enough violations for one. It is
 * high if the rule seldom applies, or is documented and has yet to apply. It is highest if a few irregular sequences
 * broke it and a regular one is still to be found.
 */
export function urgency({ support }: Pick<Rule, 'support'>, tally: OracleTally | undefined): number {
  const { held = 0, broken = 0, excused = 0 } = tally ?? {};
  if (broken > 60) return held > 60 ? 0.2 : 0.05;
  if (support.doubt) return broken === 0 ? 0.5 : 0.15;
  if (broken === 0 && excused > 0 && excused < 20 && held < 1000) return 12;
  const isWrittenDown = support.basis === 'stated' || support.basis === 'declared';
  return held < 200 && (held > 0 || isWrittenDown) ? 4 : 1;
}

export class RelationFuzzer {
  private readonly totals: readonly number[];
  private readonly rules: readonly Rule[];
  /** By rule: base sequences on which it applied, to mutate. */
  private readonly usefulBases = new Map<Rule, BaseSequence[]>();
  private readonly waitingCases: RelationCase[] = [];
  private readonly random: Random;
  private readonly histories: HistoryGenerator;

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    tallies: ReadonlyMap<string, OracleTally>,
    favourites: readonly string[] = [],
  ) {
    const callable = new Set(generator.catalogue.functions.map(({ name }) => name));
    this.random = generator.random;
    this.histories = new HistoryGenerator(oracles, generator);
    this.rules = oracles.rules.filter(({ members }) =>
      members.every((name) => callable.has(name) || name.includes('.')),
    );
    // The square root keeps a function with many rules from taking most of the time.
    this.totals = runningTotals(
      this.rules.map(
        (rule) =>
          ((rule.kind.weight ?? 1) *
            (rule.members.some((name) => favourites.includes(name)) ? FAVOUR : 1) *
            urgency(rule, tallies.get(rule.key))) /
          Math.sqrt(oracles.rulesAt(rule.members[0] ?? '').length),
      ),
    );
  }

  get isIdle(): boolean {
    return this.rules.length === 0;
  }

  private caseOn(rule: Rule, steps: readonly Step[], anchor: Step | undefined): RelationCase | undefined {
    const base = anchor && { steps, anchor: anchor.id, salt: this.random.below(SALTS) };
    const derived = base && derive(this.oracles.traits, rule, base);
    return base && derived && { ...derived, rule, base };
  }

  /** Queues a few cases on the last calls of a sequence that reached new code. */
  consider(steps: readonly Step[]): void {
    for (const step of this.waitingCases.length < MOST_WAITING ? steps.slice(-3) : [])
      for (const rule of this.oracles.rulesAt(step.op)) {
        const derived = this.random.chance(4 / this.oracles.rulesAt(step.op).length)
          ? this.caseOn(rule, steps, step)
          : undefined;
        if (derived) this.waitingCases.push(derived);
      }
  }

  private propose(batch: readonly Sequence[]): RelationCase | undefined {
    const { random } = this;
    if (random.chance(0.15)) {
      const { steps = [] } = random.pick(batch) ?? {};
      const step = random.pick(steps);
      const rule = step && random.pick(this.oracles.rulesAt(step.op));
      return rule && this.caseOn(rule, steps, step);
    }
    const rule = this.rules[random.weighted(this.totals)];
    return rule && this.caseFor(rule);
  }

  /** Tries to make a case for `rule`, from a base on which it applied before, from the corpus, or afresh. */
  caseFor(rule: Rule): RelationCase | undefined {
    const { random, generator } = this;
    const [op = ''] = rule.members;
    const own = BASES[rule.relation]?.(rule, this.oracles, generator);
    if (own)
      return this.caseOn(
        rule,
        own,
        own.findLast((step) => step.op === op),
      );
    const parent = random.chance(0.45)
      ? random.pick(this.usefulBases.get(rule) ?? [])?.steps
      : random.chance(0.4)
        ? generator.other()
        : undefined;
    const steps = parent?.some((step) => step.op === op)
      ? generator.mutation(parent).steps
      : parent && random.chance(0.5)
        ? generator.extension(parent, this.oracles.strict.get(op))
        : this.histories.endingIn(this.oracles.strict.get(op));
    const calls = steps.filter((step) => step.op === op);
    return this.caseOn(rule, steps, random.chance(0.6) ? calls.at(-1) : random.pick(calls));
  }

  /** Gives at most `count` cases. Some are based on the ordinary sequences of `batch`. */
  cases(count: number, batch: readonly Sequence[]): RelationCase[] {
    const waiting = this.waitingCases.splice(0, count);
    return [...waiting, ...Array.from({ length: count - waiting.length }, () => this.propose(batch) ?? []).flat()];
  }

  record(checker: OutcomeChecker, tested: RelationCase, outcome: Outcome | Trace): void {
    const { rule, base } = tested;
    if (!checker.checkRelation(rule, base, tested, outcome)) return;
    const bases = this.usefulBases.get(rule) ?? [];
    this.usefulBases.set(rule, bases);
    if (bases.length < MOST_REMEMBERED) bases.push(base);
    else if (outcome.novel || this.random.chance(0.1)) bases[this.random.below(MOST_REMEMBERED)] = base;
  }
}
