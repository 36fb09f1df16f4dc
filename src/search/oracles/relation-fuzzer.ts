// Generates the sequences that test relations, and divides their time among the rules.
import type { Outcome, Trace } from '../../program/observation.js';
import { type Random, runningTotals } from '../../program/random.js';
import { type Sequence, type Step, withoutUnused } from '../../program/sequence.js';
import type { BaseSequence } from '../../relations/relation-test.js';
import type { Rule } from '../../relations/relation.js';
import { type Derived, derive } from '../../relations/rules.js';
import { MAX_BODY } from '../builder.js';
import { objectRoles } from '../catalogue.js';
import { isCovered, MODEL } from '../../relations/models/model.js';
import type { Generator } from '../generator.js';
import { nudged } from '../mutators/nudge.js';
import { isInGroup, type KeptBase, type PoolGroup } from './base-pools.js';
import { BASES } from './bases.js';
import { irregularity } from './irregular.js';
import type { OracleSet } from './oracle-set.js';
import type { OracleTally } from './violation-log.js';
import { withFuture } from './future.js';
import { HistoryGenerator } from './history.js';
import type { OutcomeChecker } from './outcome-checker.js';
import { ValueCases } from './value-cases.js';
import { type Bearing, resultsIn, type UsefulBase, WorkingPool } from './working-pool.js';

export interface RelationCase extends Derived {
  readonly rule: Rule;
  readonly base: BaseSequence;
}

/** The share of cases that vary a base of the rule's pool. */
const VARIED = 0.55;
/** As many edges take as long to run as one step takes to make and send. */
const EDGES_PER_STEP = 1000;
/** How often a rule is to hold for each failure, so that triage can count its failures as a sliver. */
const SLIVER = 50;
/** The weight of a law that only behaviour speaks for. There are many, and none can end in a finding. */
const UNHINTED = 0.15;
/** The weight of a rule that a reference model covers. It is still tested a little, so that the suite can assert it. */
const COVERED = 0.1;
const STEPS_PER_RUN = 6;
const MOST_WAITING = 40;
/** How much more often a rule is tested if an aimed search favours one of its functions. */
const FAVOUR = 12;
const SALTS = 2 ** 16;

/**
 * The weight of a rule. It is low if the rule cannot end in a finding, or already has enough violations for one. It is
 * high if the rule seldom applies, or is documented and has yet to apply. It is highest if a few irregular sequences
 * broke it and a regular one is still to be found, or if more tests may show its few failures to be a sliver.
 */
export function urgency({ support }: Pick<Rule, 'support'>, tally: OracleTally | undefined): number {
  const { held = 0, broken = 0, excused = 0 } = tally ?? {};
  if (broken > 60) return held > 60 ? 0.2 : 0.05;
  if (support.doubt) return broken === 0 ? 0.5 : 0.15;
  if (broken > 0 && broken < 10 && held >= 4 * broken && held < SLIVER * (broken + 1)) return 12;
  if (broken === 0 && excused > 0 && excused < 20 && held < 1000) return 12;
  const isWrittenDown = support.basis === 'stated' || support.basis === 'declared';
  return held < 200 && (held > 0 || isWrittenDown) ? 4 : 1;
}

/** Lowers the weight of an unbroken rule that has hardly applied in several turns of its group, and may never do more. */
function patience(tally: OracleTally | undefined, { turn = 0, groups = 1 }: Partial<PoolGroup> = {}): number {
  const { held = 0, broken = 0, excused = 0 } = tally ?? {};
  return broken + excused > 0 ? 1 : Math.min(1, (3 + held / 6) / (1 + Math.min(24, turn / groups)));
}

/** How many of a slice's runs a case uses up. A model's long history takes as long as many ordinary sequences. */
export const runsOf = ({ rule, sequence }: RelationCase): number =>
  rule.relation === MODEL ? Math.ceil(sequence.steps.length / STEPS_PER_RUN) : 1;

export class RelationFuzzer {
  private readonly totals: readonly number[];
  private readonly rules: readonly Rule[];
  private readonly pools = new Map<string, WorkingPool>();
  private readonly unread: { readonly base: UsefulBase; readonly sequence: Sequence }[] = [];
  private readonly waitingCases: RelationCase[] = [];
  private readonly random: Random;
  private readonly histories: HistoryGenerator;
  readonly values: ValueCases;

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    private readonly tallies: ReadonlyMap<string, OracleTally>,
    favourites: readonly string[] = [],
    private readonly group?: PoolGroup,
  ) {
    const callable = new Set(generator.catalogue.functions.map(({ name }) => name));
    this.random = generator.random;
    this.histories = new HistoryGenerator(oracles, generator);
    this.values = new ValueCases(oracles, generator);
    this.rules = oracles.rules.filter(({ members }) =>
      members.every((name) => callable.has(name) || name.includes('.')),
    );
    // The square root keeps a function with many rules from taking most of the time.
    this.totals = runningTotals(
      this.rules.map(
        (rule) =>
          ((rule.kind.weight ?? 1) *
            ((rule.kind.paired ?? rule.draws) && rule.support.basis === 'tried' && !rule.support.hint ? UNHINTED : 1) *
            (rule.members.some((name) => favourites.includes(name)) ? FAVOUR : 1) *
            (this.isFavoured(rule) ? 2 * (group?.groups ?? 1) : 1) *
            patience(tallies.get(rule.key), group) *
            (isCovered(oracles.traits, rule) ? COVERED : 1) *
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
    if (random.chance(0.08)) {
      const { steps = [] } = random.pick(batch) ?? {};
      const step = random.pick(steps);
      const rule = step && random.pick(this.oracles.rulesAt(step.op));
      return rule && this.caseOn(rule, steps, step);
    }
    const rule = this.rules[random.weighted(this.totals)];
    return rule && this.caseFor(rule);
  }

  private varied({ steps, anchor, results }: UsefulBase): readonly Step[] {
    const { random, generator } = this;
    const roll = random.fraction();
    const small = roll < 0.5 ? nudged(generator, steps, anchor, results) : undefined;
    return small ?? (roll < 0.7 ? generator.mutateText(steps)?.steps : undefined) ?? generator.mutation(steps).steps;
  }

  /** Tries to make a case for `rule`, from a base on which it met something new, from the corpus, or afresh. */
  caseFor(rule: Rule): RelationCase | undefined {
    const { random, generator } = this;
    const [op = ''] = rule.members;
    const callsIn = (steps: readonly Step[]): Step[] => steps.filter((step) => step.op === op);
    const useful = random.chance(rule.draws ? VARIED / 2 : VARIED) ? this.poolOf(rule).pick(random) : undefined;
    const values = !useful || random.chance(0.5) ? this.values.baseFor(rule, useful?.steps) : undefined;
    if (values) return this.caseOn(rule, values, callsIn(values).at(-1));
    if (useful) {
      const steps = this.varied(useful);
      const calls = callsIn(steps);
      return this.caseOn(rule, steps, calls.find(({ id }) => id === useful.anchor) ?? calls.at(-1));
    }
    const own = BASES[rule.relation]?.(rule, this.oracles, generator);
    if (own) return this.caseOn(rule, own, callsIn(own).at(-1));
    const parent = random.chance(0.35) ? generator.other() : [];
    const steps =
      callsIn(parent).length > 0 && random.chance(0.6)
        ? generator.mutation(parent).steps
        : this.histories.endingIn(this.oracles.strict.get(op), random.chance(0.7) ? parent : []);
    const calls = callsIn(steps);
    // In a long history, an early call would waste the rest.
    const anchor = random.chance(0.6) ? calls.at(-1) : random.pick(calls.slice(-4));
    return this.caseWithin(rule, withFuture(this.oracles.traits, generator, rule, steps, anchor), anchor);
  }

  /** A relation may have to run a history twice, or need it short. So one that gives no case is cut, until it is short. */
  private caseWithin(rule: Rule, steps: readonly Step[], anchor: Step | undefined): RelationCase | undefined {
    const [made, end] = [this.caseOn(rule, steps, anchor), anchor ? steps.indexOf(anchor) : 0];
    if (made || end < MAX_BODY) return made;
    const shorter = withoutUnused(steps, end >> 1, end);
    return shorter.length < 0.8 * steps.length ? this.caseWithin(rule, shorter, anchor) : undefined;
  }

  /** Gives at most `count` cases. Some are based on the ordinary sequences of `batch`. */
  cases(count: number, batch: readonly Sequence[]): RelationCase[] {
    const waiting = this.waitingCases.splice(0, count);
    const cases = [...waiting];
    for (let left = count - waiting.length; left > 0; ) {
      const proposed = this.propose(batch);
      if (proposed) cases.push(proposed);
      left -= proposed ? runsOf(proposed) : 1;
    }
    return cases;
  }

  private bearing({ members }: Rule, { steps }: Sequence, at: number): Bearing {
    const { strict } = this.oracles;
    const op = steps[at]?.op;
    if (op !== undefined && members.includes(op) && steps.findLastIndex((step) => step.op === op) === at)
      return 'central';
    const takesState = (name: string): boolean =>
      objectRoles(strict.get(name)).some(({ type }) => this.histories.hasState(type));
    return (op === undefined ? members : [op]).some(takesState) ? 'history' : 'none';
  }

  private poolOf({ key }: Rule): WorkingPool {
    const pool = this.pools.get(key) ?? new WorkingPool(this.oracles.strict, this.group?.pools.get(key));
    this.pools.set(key, pool);
    return pool;
  }

  record(checker: OutcomeChecker, tested: RelationCase, outcome: Outcome | Trace): void {
    const { rule, base, sequence } = tested;
    const failures = (): number => checker.violationLog.tally(rule.key).broken;
    const before = failures();
    if (!checker.checkRelation(rule, base, tested, outcome)) return;
    // The tally is evidence. Variations of a rare failure would make it look common, and if only the bases that held were
    // varied, a wrong guess would look right.
    const { held, broken } = this.tallies.get(rule.key) ?? checker.violationLog.tally(rule.key);
    if (failures() > before && broken < 4 + held / 10) return;
    this.values.remember(tested);
    const burden = base.steps.length + outcome.cost / EDGES_PER_STEP;
    const added = this.poolOf(rule).offer(base, outcome, burden, (at) => this.bearing(rule, sequence, at));
    if (!added) return;
    // Its variations would mostly be irregular too, and their failures excused.
    added.isCentral &&= irregularity(this.oracles.strict, base.steps) === undefined;
    if ('values' in outcome) added.results = resultsIn(outcome);
    else if (this.isFavoured(rule)) this.unread.push({ base: added, sequence });
  }

  /** Runs the new bases again, to learn the sizes and positions that they give. */
  async readResults(trace: (sequences: readonly Sequence[]) => Promise<readonly Trace[]>): Promise<void> {
    const unread = this.unread.splice(0);
    const traces = unread.length > 0 ? await trace(unread.map(({ sequence }) => sequence)) : [];
    for (const [index, { base }] of unread.entries()) base.results = traces[index] ? resultsIn(traces[index]) : [];
  }

  private isFavoured({ key }: Pick<Rule, 'key'>): boolean {
    return this.group !== undefined && isInGroup(this.group, key);
  }

  /** By rule: the bases to keep for later slices. The other rules' pools began empty, so little in them is new. */
  get found(): Map<string, KeptBase[]> {
    return new Map([...this.pools].flatMap(([key, pool]) => (this.isFavoured({ key }) ? [[key, pool.found]] : [])));
  }
}
