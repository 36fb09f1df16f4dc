// One test for each relation that the search confirmed and could not break.
import type { Hints } from '../contracts/usage.js';
import { contentId } from '../program/content-id.js';
import { refsIn } from '../program/expression.js';
import { withCleanup } from '../program/lifetimes.js';
import { settle, type Trace } from '../program/observation.js';
import { Random } from '../program/random.js';
import { type Check, type Sequence, weightOf, without } from '../program/sequence.js';
import type { SequenceTest } from '../program/test-case.js';
import type { Rule } from '../relations/relation.js';
import { derive } from '../relations/rules.js';
import type { Runner } from '../runner/runner.js';
import { Attacker } from '../search/attack/attacker.js';
import type { Docket } from '../search/attack/docket.js';
import { irregularity } from '../search/attack/irregular.js';
import type { Ledger } from '../search/attack/ledger.js';
import { checkVerdicts } from '../search/attack/watch.js';
import { Catalogue } from '../search/catalogue.js';
import { Generator } from '../search/generator.js';
import { standingOf } from './standing.js';

export interface Showcase {
  readonly docket: Docket;
  readonly ledger: Ledger;
  readonly hints: Hints;
  readonly seed: number;
  readonly neverPin: ReadonlySet<string>;
}

const MOST_RULES = 40;
const TRIES = 60;
const MOST_CHECKS = 3;
const HEAVIEST = 20;
const STREAM = 2 ** 30 + 1;
const BASES: readonly Rule['support']['basis'][] = ['declared', 'stated', 'implied', 'law'];

const isUpheld = (rule: Rule, ledger: Ledger): boolean => {
  const tally = ledger.tally(rule.key);
  return !rule.support.doubt && tally.held > 0 && tally.broken === 0 && standingOf(rule, tally) === 'confirmed';
};

/** A few of the checks that held, one of each kind first, and only the looks that they need. */
function trimmed({ strict }: Docket, sequence: Sequence, looks: ReadonlySet<number>, trace: Trace): Sequence {
  const { held } = checkVerdicts(sequence, trace);
  const isRepeat = (check: Check): number => Number(held.findLast(({ label }) => label === check.label) !== check);
  const chosen = held.toSorted((a, b) => isRepeat(a) - isRepeat(b)).slice(0, MOST_CHECKS);
  const checks = held.filter((check) => chosen.includes(check));
  const needed = new Set(
    checks.flatMap(({ step, given, holds }) => [step, ...refsIn(given, holds).map((ref) => ref.step)]),
  );
  const steps = without(settle(sequence, trace).steps, ({ id }) => looks.has(id) && !needed.has(id));
  return { ...withCleanup(strict, steps.slice(0, steps.findLastIndex(({ id }) => needed.has(id)) + 1)), checks };
}

export async function relationTests(
  { docket, ledger, hints, seed, neverPin }: Showcase,
  runner: Runner,
): Promise<SequenceTest[]> {
  const { strict, survey } = docket;
  const random = new Random(seed, STREAM);
  const attacker = new Attacker(docket, new Generator(new Catalogue(strict), random, { hints }), ledger.tallies);
  const rank = ({ support, kind }: Rule): number =>
    support.basis === 'declared' ? 0 : BASES.indexOf(support.basis) + 4 / (kind.weight ?? 1);
  const rules = docket.rules.filter(
    (rule) =>
      isUpheld(rule, ledger) &&
      !rule.members.some((name) => neverPin.has(name)) &&
      (rule.support.basis === 'declared' || (rule.kind.weight ?? 1) >= 0.5),
  );
  const tests: SequenceTest[] = [];
  for (const rule of rules.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_RULES)) {
    const derived = Array.from({ length: TRIES }, () => attacker.against(rule)).flatMap(
      (attack) => (attack && derive(survey, rule, attack.base)) ?? [],
    );
    const fair = derived.filter(({ sequence }) => !irregularity(strict, sequence.steps));
    const options = (fair.length > 0 ? await runner.traceEach(strict, fair) : [])
      .filter(({ trace }) => trace.ending === 'clean' && trace.thrown.length === 0)
      .map(({ sequence, looks, trace }) => ({
        sequence: trimmed(docket, sequence, looks, trace),
        worth: trace.features.length,
      }))
      .filter(({ sequence }) => sequence.checks?.length && weightOf(sequence) <= HEAVIEST)
      .sort((a, b) => b.worth / (1 + weightOf(b.sequence)) - a.worth / (1 + weightOf(a.sequence)));
    const [best] =
      options.length > 0 ? await runner.traceEach(strict, options.slice(0, 1), { alone: true, disturbed: true }) : [];
    if (
      best?.trace.ending !== 'clean' ||
      checkVerdicts(best.sequence, best.trace).held.length !== best.sequence.checks?.length
    )
      continue;
    const sequence = settle(best.sequence, best.trace);
    const ground = rule.support.basis === 'declared' ? 'declared' : 'relation';
    tests.push({
      kind: 'sequence',
      id: contentId(sequence),
      title: rule.relation,
      sequence,
      focus: sequence.steps.findLast(({ op }) => op === rule.members[0])?.id ?? 0,
      observers: [],
      invariants: (best.sequence.checks ?? []).map((check) => ({ ...check, ground, note: rule.statement })),
    });
  }
  return tests;
}
