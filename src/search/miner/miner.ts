// Mines likely invariants of each function, as Daikon does, and keeps those that survive fresh sequences.
import { readReturns } from '../../contracts/docs/cases.js';
import { quotesOf } from '../../contracts/docs/phrases.js';
import type { Hints } from '../../contracts/usage.js';
import type { Guarantee } from '../../program/contract.js';
import { evaluate } from '../../program/evaluate.js';
import { conjuncts, type Expression, partsOf, TRUE } from '../../program/expression.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { hasBit, type Trace } from '../../program/observation.js';
import { Random } from '../../program/random.js';
import { allSteps, MAX_STEPS, RESULT, type Step } from '../../program/sequence.js';
import { ApiTraits } from '../../relations/traits.js';
import type { Runner } from '../../exec/harness/runner.js';
import { claimText } from '../oracles/oracle-set.js';
import { Catalogue } from '../catalogue.js';
import { risksOf } from '../endings.js';
import { Generator } from '../generator.js';
import type { SearchResult } from '../result.js';
import { isTrueOfResult, type Sample, Sampler, tabulate } from './samples.js';
import { mine } from './templates.js';

export interface MiningPlan {
  readonly hints: Hints;
  readonly seed: number;
  readonly neverPin: ReadonlySet<string>;
  /** Sequences to spend: half on samples, and half on trying to refute what they suggest. */
  readonly runs: number;
}

/** Calls that are sampled of each function. */
const MOST_SAMPLES = 150;
/** Candidate invariants that go on to be tested. */
const MOST_PER_FUNCTION = 8;
const BATCH = 250;
/** How many times an invariant must hold on fresh calls, after the samples that suggested it. */
const LEAST_CONFIRMATIONS = 10;
/** A random stream that no slice uses. */
const STREAM = 2 ** 30;
/** The shape of `f(x) == old(f(x))`. Its parts are the `==`, the `old`, two calls and their two arguments. */
const BEFORE_AND_AFTER = { calls: 2, parts: 6 };

/** An invariant that rules out a result which the docs list says only that the search has not met that case. */
export function contradictsDocs(spec: ApiSpec, callable: Callable, { given, holds }: Guarantee): boolean {
  const isAboutResult = partsOf(holds).every((part) => !('index' in part) || part.index === RESULT);
  return readReturns(quotesOf(callable), spec.constants).cases.some(({ value, test }) => {
    const candidates = value ? [value.value] : [-1, 1].filter((each) => evaluate(test, () => each) === 1n).slice(0, 1);
    const isRuledOut = (result: number): boolean =>
      evaluate(given, () => result) !== 0n && evaluate(holds, () => result) === 0n;
    return isAboutResult && candidates.some(isRuledOut);
  });
}

function candidatesFor(spec: ApiSpec, callable: Callable, runs: readonly (Sample & { trace: Trace })[]): Guarantee[] {
  const { success, failure, ensures, dropped } = callable.contract;
  const minedIn = (given: Expression): Guarantee[] =>
    mine(tabulate(runs.filter((run) => given === TRUE || isTrueOfResult(given, run, run.trace)))).map(
      ({ kind, holds }) => ({ ground: 'mined', topic: kind, given, holds }),
    );
  const always = minedIn(TRUE);
  const isKnown = ({ given, holds }: Guarantee): boolean => {
    // Among the calls that were picked by their result, a claim about the result alone adds nothing.
    const onlyRestatesCondition =
      given !== TRUE &&
      partsOf(holds).every(
        (part) => part.kind !== 'call' && part.kind !== 'content' && (part.kind !== 'param' || part.index === RESULT),
      );
    return (
      onlyRestatesCondition ||
      [...(given === TRUE ? [] : always), ...ensures]
        .flatMap((each) => conjuncts(each.holds))
        .some((each) => JSON.stringify(each) === JSON.stringify(holds))
    );
  };
  const isResultDescribed = ensures.some(({ topic }) => topic === 'codes' || topic === 'bounds');
  const isOnlyResult = ({ holds }: Guarantee): boolean =>
    partsOf(holds).every(
      (part) => part.kind === 'binary' || part.kind === 'number' || (part.kind === 'param' && part.index === RESULT),
    );
  // Judged by shape alone: an observer call gives the same before and after.
  const looksUnchanged = ({ holds }: Guarantee): boolean =>
    partsOf(holds).filter(({ kind }) => kind === 'call').length === BEFORE_AND_AFTER.calls &&
    partsOf(holds).length === BEFORE_AND_AFTER.parts &&
    holds.kind === 'binary' &&
    holds.operator === '==';
  // The last two kinds say least, so they are the first to go where a function has too many.
  return [...always, ...[success, failure].flatMap((given) => (given ? minedIn(given) : []))]
    .filter(
      (each) =>
        !isKnown(each) &&
        !(isResultDescribed && isOnlyResult(each)) &&
        !contradictsDocs(spec, callable, each) &&
        !dropped.includes(claimText(callable, each)),
    )
    .sort((a, b) => Number(looksUnchanged(a) || isOnlyResult(a)) - Number(looksUnchanged(b) || isOnlyResult(b)))
    .slice(0, MOST_PER_FUNCTION);
}

const withPromises = (spec: ApiSpec, more: (callable: Callable) => readonly Guarantee[]): ApiSpec =>
  spec.map((callable) => ({ ...callable.contract, ensures: [...callable.contract.ensures, ...more(callable)] }));

/** Adds to each function's contract the invariants that held on its samples, and then survived fresh sequences. */
export async function mineInvariants(
  { spec, corpus, endings }: SearchResult,
  runner: Runner,
  plan: MiningPlan,
): Promise<ApiSpec> {
  const random = new Random(plan.seed, STREAM);
  const catalogue = new Catalogue(spec);
  const examples = corpus.entries.map(({ sequence }) => sequence.steps);
  const other = (): readonly Step[] => random.pick(examples) ?? [];
  const generator = new Generator(catalogue, random, {
    hints: plan.hints,
    risks: risksOf(endings),
    other,
    interestingShare: 0.15,
  });
  const sampler = new Sampler(new ApiTraits(spec), plan.neverPin);
  const count = Math.min(MOST_SAMPLES, Math.floor(plan.runs / 2 / catalogue.functions.length));
  const leading = (callable: Callable): readonly Step[] => {
    const found = random.chance(0.5)
      ? random.pick(examples.filter((steps) => steps.some(({ op }) => op === callable.name)))
      : undefined;
    const steps = found ? generator.mutation(found).steps : (generator.leadingTo(callable, random.below(9)) ?? []);
    return steps.slice(0, steps.findLastIndex(({ op }) => op === callable.name) + 1);
  };

  const candidates = new Map<string, Guarantee[]>();
  for (const callable of catalogue.functions) {
    const samples = Array.from({ length: count }, () => sampler.sample(leading(callable)) ?? [])
      .flat()
      .filter(({ sequence }) => allSteps(sequence).length <= MAX_STEPS);
    const runs = samples.length === 0 ? [] : await runner.traceEach(spec, samples);
    const ran = runs.filter(
      ({ sequence, call, trace }) =>
        trace.ending === 'clean' && trace.thrown.length === 0 && !trace.skipped.includes(sequence.steps.indexOf(call)),
    );
    candidates.set(callable.name, ran.length === 0 ? [] : candidatesFor(spec, callable, ran));
  }

  const hopeful = withPromises(spec, ({ name }) => candidates.get(name) ?? []);
  const open = catalogue.functions.filter(({ name }) => candidates.get(name)?.length);
  const held = new Map<Guarantee, number>();
  const trials = [
    ...corpus.entries.map(({ sequence }) => sequence),
    ...Array.from({ length: open.length > 0 ? plan.runs / 2 : 0 }, (_, index) => open[index % open.length]).flatMap(
      (callable) => (callable ? [withCleanup(spec, leading(callable))] : []),
    ),
  ].filter(({ steps }) => steps.length > 0);
  for (let start = 0; start < trials.length; start += BATCH) {
    const batch = trials.slice(start, start + BATCH);
    (await runner.run(hopeful, batch)).forEach(({ verdicts: checkedCalls }, index) => {
      // For each call, the harness gives a bit for each promise that held, and for each that broke. One break is final.
      for (const checked of checkedCalls)
        hopeful.find(batch[index]?.steps[checked.at]?.op ?? '')?.contract.ensures.forEach((promise, bit) => {
          held.set(
            promise,
            hasBit(checked.broken, bit)
              ? Number.NEGATIVE_INFINITY
              : (held.get(promise) ?? 0) + Number(hasBit(checked.held, bit)),
          );
        });
    });
  }
  return withPromises(spec, ({ name }) =>
    (candidates.get(name) ?? [])
      .filter((promise) => (held.get(promise) ?? 0) >= LEAST_CONFIRMATIONS)
      .map((promise) => ({
        ...promise,
        basis: `${promise.topic}, held on ${held.get(promise)} of ${held.get(promise)} fresh calls`,
      })),
  );
}
