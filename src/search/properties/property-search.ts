// The last part of a search's budget goes to the user's properties. They have a corpus of their own, so no experiment,
// relation or ordinary test ever sees a call of one, and nothing is learned from an `assert` that fails.
import type { Runner } from '../../exec/harness/runner.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { withCleanup } from '../../program/lifetimes.js';
import { isFit } from '../../program/observation.js';
import { propertyIn } from '../../program/property.js';
import { allSteps, MAX_STEPS, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { RuleChoices } from '../../relations/rules.js';
import { Backlog } from '../backlog.js';
import { BudgetMeter, type SearchBudget } from '../budget.js';
import { catalogueOf } from '../catalogue.js';
import { candidateFrom } from '../corpus.js';
import { risksOf } from '../endings.js';
import { OracleSet } from '../oracles/oracle-set.js';
import { OutcomeChecker } from '../oracles/outcome-checker.js';
import type { SearchResult } from '../result.js';
import { SharedDeadline } from '../shared/deadline.js';
import { revalidated } from '../shared/revalidate.js';
import type { SliceExecutor, SliceResult } from '../slice.js';
import { SearchState, type SearchTuning } from '../state.js';
import { checkProperties } from './check.js';
import { usableProperties } from './proposals.js';

/** The part of a search's plan that counts here. Its budget is the properties' own. */
interface PropertyPlan extends SearchTuning {
  readonly budget: SearchBudget;
  readonly choices: RuleChoices;
  readonly seeds?: readonly (readonly Step[])[];
  readonly signal?: AbortSignal;
  /** Present if the slices run on a queue. */
  readonly share?: unknown;
  readonly isDone?: (state: SearchResult) => boolean;
  readonly onProgress?: (state: SearchResult) => void;
}

/** The properties' share of the budget grows with their number. */
const SHARE = { least: 0.25, each: 0.025, most: 0.4 };
/** The first slices are small, since each step past an early return needs the one before it. */
const sliceSize = (index: number): number => (index < 16 ? 250 : 1000);
/** Under `--runs`, a slice is cut when all but this many before it are merged. */
const REPEATABLE_LAG = 4;
/** No slice of the rest of the search has the random streams from here on. */
const FIRST_INDEX = 2 ** 24;

/** What is left for the library's own functions, and what the properties get. */
export function splitBudget(spec: ApiSpec, budget: SearchBudget): [SearchBudget, SearchBudget] {
  const count = spec.properties.filter(({ contract }) => !contract.unusable).length;
  const share = count > 0 ? Math.min(SHARE.most, SHARE.least + SHARE.each * (count - 1)) : 0;
  if ('seconds' in budget) return [{ seconds: budget.seconds * (1 - share) }, { seconds: budget.seconds * share }];
  const runs = Math.floor(budget.runs * share);
  return [{ runs: budget.runs - runs }, { runs }];
}

/** Runs the calls of properties that an earlier suite has. */
async function adoptSeeds(own: SearchState, plan: PropertyPlan, runner: Runner): Promise<void> {
  const oracles = new OracleSet(own.spec, plan.choices);
  const [{ strict }, checker] = [oracles, new OutcomeChecker(oracles)];
  const isSeed = (steps: readonly Step[]): boolean => !!propertyIn(strict, steps) && !firstMisuse(strict, steps);
  const seeds = (plan.seeds ?? [])
    .filter(isSeed)
    .map((steps) => ({ sequence: withCleanup(strict, steps) }))
    .filter(({ sequence }) => allSteps(sequence).length <= MAX_STEPS);
  for (const { sequence, trace } of seeds.length > 0 ? await runner.traceEach(strict, seeds, { alone: true }) : []) {
    checkProperties(strict, checker, own.endings, sequence, trace);
    if (isFit(trace)) own.corpus.add(candidateFrom(sequence, trace));
  }
  own.log(checker.violationLog.entries());
}

/** Adds to `state` what the properties did, and gives the sequences that reached the most of them. */
export async function searchProperties(
  state: SearchState,
  plan: PropertyPlan,
  executor: SliceExecutor,
  runner: Runner,
): Promise<(readonly Step[])[]> {
  const [{ spec }, { signal, share }] = [state, plan];
  if (signal?.aborted || plan.isDone?.(state) || usableProperties(catalogueOf(spec)).length === 0) return [];
  const [own, budget] = [new SearchState(spec, { ...plan, aim: undefined }), new BudgetMeter(plan.budget)];
  const [reached, risks, runBefore] = [state.corpus.snapshot(), risksOf(state.endings), state.run];
  await adoptSeeds(own, plan, runner);
  budget.release(1);
  const backlog = new Backlog<() => SliceResult | Promise<SliceResult>>(budget.isRepeatable);
  const deadline = new SharedDeadline();
  const submit = async (index: number): Promise<() => SliceResult | Promise<SliceResult>> => {
    const cut = own.slice(FIRST_INDEX + index, budget.take(sliceSize(index)), budget.deadline);
    const slice = {
      ...{ ...cut, risks, dictionary: reached.dictionary, firstWithProperty: reached.corpus.length },
      ...{ corpus: [...reached.corpus, ...cut.corpus], weights: [...reached.weights, ...cut.weights] },
    };
    const submittedAt = Date.now();
    const result = await executor.run({ slice, contracts: spec.contracts });
    if (!share) return () => result;
    budget.deadline &&= deadline.extended(budget.deadline, submittedAt, result.ms ?? 0);
    return () => revalidated(result, slice, spec, own.corpus, runner);
  };
  const giveUp = AbortSignal.any([deadline.overdue, ...(share && signal ? [signal] : [])]);
  for (let index = 0; !signal?.aborted; ) {
    const width = budget.isRepeatable ? REPEATABLE_LAG : executor.width;
    while (backlog.size < width && budget.runsLeft > 0 && budget.msLeft > 0) backlog.add(submit(index++));
    const next = await backlog.next(giveUp);
    if (!next) break;
    own.merge(await next());
    state.run = runBefore + own.run;
    plan.onProgress?.(state);
  }
  state.log(own.violationLog.entries());
  for (const [name, counts] of own.endings) state.endings.set(name, counts);
  return own.corpus.entries.map(({ sequence }) => sequence.steps);
}
