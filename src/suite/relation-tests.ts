// Tests of the relations that the search confirmed and could not break: one for each, and more where they check other code.
import type { Hints } from '../contracts/usage.js';
import { relationStatus } from '../findings/signs/rule.js';
import { contentId } from '../program/content-id.js';
import { refsIn } from '../program/expression.js';
import { withCleanup } from '../program/lifetimes.js';
import { edgeOf, settle, type Trace } from '../program/observation.js';
import { Random } from '../program/random.js';
import { reduce } from '../program/reduce.js';
import { type Check, type Sequence, weightOf, without, withSources } from '../program/sequence.js';
import type { SequenceTest } from '../program/test-case.js';
import type { Rule } from '../relations/relation.js';
import { derive } from '../relations/rules.js';
import type { Runner } from '../exec/harness/runner.js';
import { RelationFuzzer } from '../search/oracles/relation-fuzzer.js';
import type { OracleSet } from '../search/oracles/oracle-set.js';
import { irregularity } from '../search/oracles/irregular.js';
import type { ViolationLog } from '../search/oracles/violation-log.js';
import { checkVerdicts } from '../search/oracles/outcome-checker.js';
import { Catalogue } from '../search/catalogue.js';
import { Generator } from '../search/generator.js';

export interface RelationTestPlan {
  readonly oracles: OracleSet;
  readonly violationLog: ViolationLog;
  readonly hints: Hints;
  readonly seed: number;
  readonly neverPin: ReadonlySet<string>;
  /** The suite's other tests. */
  readonly drafts: readonly SequenceTest[];
}

interface RelationTestCandidate {
  readonly rule: Rule;
  readonly sequence: Sequence;
  readonly features: readonly number[];
  readonly weight: number;
}

/** How many rules get a test of their own. */
const MOST_RULES = 40;
/** Tests beyond each relation's first: for one relation, and in all. */
const MOST_FURTHER = { each: 2, all: 12 };
const TRIES = 60;
/** How many of the suite's other tests each relation is also tried on. */
const MOST_BASES = 30;
const MOST_CHECKS = 3;
const HEAVIEST = 20;
/** A random stream that no slice of the search uses. */
const STREAM = 2 ** 30 + 1;
const BASES: readonly Rule['support']['basis'][] = ['declared', 'stated', 'implied', 'law', 'tried'];

const alwaysHeld = (rule: Rule, violationLog: ViolationLog): boolean => {
  const tally = violationLog.tally(rule.key);
  return !rule.support.doubt && tally.held > 0 && tally.broken === 0 && relationStatus(rule, tally) === 'confirmed';
};

/** A few of the checks that held, one of each kind first, and only the observer calls that they need. */
function trimmed(
  { strict }: OracleSet,
  sequence: Sequence,
  observerCalls: ReadonlySet<number>,
  trace: Trace,
): Sequence {
  const { held } = checkVerdicts(sequence, trace);
  const isRepeat = (check: Check): number => Number(held.findLast(({ label }) => label === check.label) !== check);
  const chosen = held.toSorted((a, b) => isRepeat(a) - isRepeat(b)).slice(0, MOST_CHECKS);
  const checks = held.filter((check) => chosen.includes(check));
  const needed = withSources(
    sequence.steps,
    checks.flatMap(({ step, given, holds }) => [step, ...refsIn(given, holds).map((ref) => ref.step)]),
  );
  const steps = without(settle(sequence, trace).steps, ({ id }) => observerCalls.has(id) && !needed.has(id));
  return { ...withCleanup(strict, steps.slice(0, steps.findLastIndex(({ id }) => needed.has(id)) + 1)), checks };
}

async function candidatesFor(
  { oracles, drafts }: RelationTestPlan,
  runner: Runner,
  attacker: RelationFuzzer,
  rule: Rule,
): Promise<RelationTestCandidate[]> {
  const { strict, traits } = oracles;
  const known = drafts.flatMap(({ sequence: { steps }, observers }, salt) => {
    const own = without(steps, ({ id }) => observers.includes(id));
    const anchor = own.findLast(({ op }) => op === rule.members[0])?.id;
    return anchor === undefined ? [] : [{ steps: own, anchor, salt }];
  });
  const bases = Array.from({ length: TRIES }, () => attacker.caseFor(rule)?.base ?? []).flat();
  const regular = [...bases, ...known.slice(0, MOST_BASES)]
    .flatMap((base) => derive(traits, rule, { ...base, isBrief: true }) ?? [])
    .filter(({ sequence }) => !irregularity(strict, sequence.steps));
  return (regular.length > 0 ? await runner.traceEach(strict, regular) : [])
    .filter(
      ({ sequence: { steps }, observerCalls, trace }) =>
        trace.ending === 'clean' && trace.thrown.every((at) => observerCalls.has(steps[at]?.id ?? -1)),
    )
    .map(({ sequence: whole, observerCalls, trace }) => {
      const sequence = trimmed(oracles, whole, observerCalls, trace);
      return { rule, sequence, features: trace.features.map(edgeOf), weight: 1 + weightOf(sequence) };
    })
    .filter(({ sequence }) => sequence.checks?.length && weightOf(sequence) <= HEAVIEST)
    .sort((a, b) => b.features.length / b.weight - a.features.length / a.weight);
}

async function testOf(
  { strict }: OracleSet,
  runner: Runner,
  candidate: RelationTestCandidate,
): Promise<SequenceTest[]> {
  const { rule, sequence: proposed } = candidate;
  const [trace] = await runner.trace(strict, [proposed], { alone: true, disturbed: true });
  if (trace?.ending !== 'clean' || checkVerdicts(proposed, trace).held.length !== proposed.checks?.length) return [];
  const sequence = settle(proposed, trace);
  const ground = rule.support.basis === 'declared' ? 'declared' : 'relation';
  return [
    {
      kind: 'sequence',
      id: contentId(sequence),
      title: rule.relation,
      sequence,
      focus: sequence.steps.findLast(({ op }) => op === rule.members[0])?.id ?? 0,
      observers: [],
      invariants: (proposed.checks ?? []).map((check) => ({ ...check, ground, note: rule.statement })),
    },
  ];
}

export async function relationTests(plan: RelationTestPlan, runner: Runner): Promise<SequenceTest[]> {
  const { oracles, violationLog, hints, seed, neverPin } = plan;
  const generator = new Generator(new Catalogue(oracles.strict), new Random(seed, STREAM), { hints });
  const attacker = new RelationFuzzer(oracles, generator, violationLog.tallies);
  const rank = ({ support, kind }: Rule): number =>
    support.basis === 'declared' ? 0 : BASES.indexOf(support.basis) + 4 / (kind.weight ?? 1);
  const rules = oracles.rules.filter(
    (rule) =>
      alwaysHeld(rule, violationLog) &&
      !rule.members.some((name) => neverPin.has(name)) &&
      (rule.support.basis === 'declared' || (rule.kind.weight ?? 1) >= 0.5),
  );
  const candidates: RelationTestCandidate[][] = [];
  for (const rule of rules.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_RULES))
    candidates.push(await candidatesFor(plan, runner, attacker, rule));
  const firsts = candidates.flatMap((each) => each.slice(0, 1));
  const checked = new Set(firsts.flatMap(({ features }) => features));
  const further = reduce(
    candidates.flat().map((item) => ({ ...item, item, features: item.features.filter((edge) => !checked.has(edge)) })),
  );
  const isEarly = ({ rule }: RelationTestCandidate, index: number): boolean =>
    further.slice(0, index).filter((each) => each.rule === rule).length < MOST_FURTHER.each;
  const tests: SequenceTest[] = [];
  for (const candidate of [...firsts, ...further.filter(isEarly).slice(0, MOST_FURTHER.all)])
    tests.push(...(await testOf(oracles, runner, candidate)));
  return tests;
}
