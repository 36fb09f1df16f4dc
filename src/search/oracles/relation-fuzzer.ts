// Generates the sequences that test relations, for each rule as many as its share of the time pays for.
import type { Outcome, Trace } from '../../program/observation.js';
import { type Random, runningTotals } from '../../program/random.js';
import { type Sequence, type Step, withoutUnused } from '../../program/sequence.js';
import type { BaseSequence } from '../../relations/relation-test.js';
import type { Rule } from '../../relations/relation.js';
import { type Derived, derive } from '../../relations/rules.js';
import { MAX_BODY } from '../builder.js';
import { objectRoles } from '../catalogue.js';
import { MODEL } from '../../relations/models/model.js';
import type { Generator } from '../generator.js';
import { nudged } from '../mutators/nudge.js';
import { isInGroup, type KeptBase, type PoolGroup } from './base-pools.js';
import { BASES } from './bases.js';
import { CorpusCalls } from './corpus-calls.js';
import { irregularity } from './irregular.js';
import type { OracleSet } from './oracle-set.js';
import type { OracleTally } from './violation-log.js';
import { withFuture } from './future.js';
import { HistoryGenerator } from './history.js';
import type { OutcomeChecker } from './outcome-checker.js';
import { shareOf } from './rule-shares.js';
import { ValueCases } from './value-cases.js';
import { type Bearing, resultsIn, type UsefulBase, WorkingPool } from './working-pool.js';

export interface RelationCase extends Derived {
  readonly rule: Rule;
  readonly base: BaseSequence;
}

/** The share of cases that vary a base of the rule's pool. */
const VARIED = 0.55;
/** The share of cases that are on a call in the corpus, while there is one that the rule has not had. */
const FROM_CORPUS = 0.3;
/** As many edges take as long to run as one step takes to make and send. */
const EDGES_PER_STEP = 1000;
/** Time is counted in steps: what a rule gets each time that it is drawn, what any try costs, and the fork after a crash. */
const COST = { turn: 100, attempt: 10, crash: 200 };
const STEPS_PER_RUN = 6;
const SALTS = 2 ** 16;

/** How many of a slice's runs a case uses up. A model's long history takes as long as many ordinary sequences. */
export const runsOf = ({ rule, sequence }: RelationCase): number =>
  rule.relation === MODEL ? Math.ceil(sequence.steps.length / STEPS_PER_RUN) : 1;

export class RelationFuzzer {
  private readonly totals: readonly number[];
  private readonly rules: readonly Rule[];
  private readonly pools = new Map<string, WorkingPool>();
  private readonly unread: { readonly base: UsefulBase; readonly sequence: Sequence }[] = [];
  /** The time that each rule has been given and has not spent, in steps. */
  private readonly credit = new Map<Rule, number>();
  private readonly random: Random;
  private readonly histories: HistoryGenerator;
  readonly values: ValueCases;
  readonly corpusCalls: CorpusCalls;

  constructor(
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    private readonly tallies: ReadonlyMap<string, OracleTally>,
    favourites: readonly string[] = [],
    private readonly group?: PoolGroup,
    corpus: readonly string[] = [],
  ) {
    const callable = new Set(generator.catalogue.functions.map(({ name }) => name));
    this.random = generator.random;
    this.histories = new HistoryGenerator(oracles, generator);
    this.values = new ValueCases(oracles, generator);
    this.rules = oracles.rules.filter(({ members }) =>
      members.every((name) => callable.has(name) || name.includes('.')),
    );
    this.corpusCalls = new CorpusCalls(corpus, group?.given ?? new Map(), this.random);
    this.totals = runningTotals(
      this.rules.map((rule) => shareOf(oracles, rule, tallies.get(rule.key), favourites, group)),
    );
  }

  get isIdle(): boolean {
    return this.rules.length === 0;
  }

  private charge(rule: Rule, cost: number): void {
    this.credit.set(rule, (this.credit.get(rule) ?? 0) - cost);
  }

  private caseOn(rule: Rule, steps: readonly Step[], anchor: Step | undefined): RelationCase | undefined {
    const base = anchor && { steps, anchor: anchor.id, salt: this.random.below(SALTS) };
    const derived = base && derive(this.oracles.traits, rule, base);
    this.charge(rule, steps.length + (derived?.sequence.steps.length ?? 0) + (derived?.sequence.checks?.length ?? 0));
    return base && derived && Object.assign(derived, { rule, base });
  }

  private propose(rule: Rule): RelationCase | undefined {
    const { generator, oracles, random } = this;
    this.charge(rule, COST.attempt);
    const call = this.isFavoured(rule) && random.chance(FROM_CORPUS) ? this.corpusCalls.next(rule) : undefined;
    if (!call) return this.caseFor(rule);
    return this.caseOn(rule, withFuture(oracles.traits, generator, rule, call.steps, call.anchor), call.anchor);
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

  /** Gives cases for about `count` runs. */
  cases(count: number): RelationCase[] {
    const cases: RelationCase[] = [];
    for (let left = count; left > 0; ) {
      const rule = this.rules[this.random.weighted(this.totals)];
      if (!rule) break;
      this.charge(rule, -COST.turn);
      while (left > 0 && (this.credit.get(rule) ?? 0) > 0) {
        const proposed = this.propose(rule);
        if (proposed) cases.push(proposed);
        left -= proposed ? runsOf(proposed) : 1;
      }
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
    const hasDied = outcome.ending !== 'clean' && outcome.ending !== 'leak';
    this.charge(rule, outcome.cost / EDGES_PER_STEP + (hasDied ? COST.crash : 0));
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
