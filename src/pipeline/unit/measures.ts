// CITYWALK's measures, for each method and in total.
import { type Coverage, totalCoverage } from '../../program/share.js';
import { sumOf } from '../../program/lists.js';
import type { Measures, MethodMeasures, UnitMeasures } from '../../store/run-record.js';
import { type TestAttempt, ERRORS, PHASES } from '../../suite/unit/attempt.js';
import type { RequestCounts } from '../../llm/loop.js';
import { type Method, placeOf, titleOf } from '../../source/index/facts.js';

type MethodCost = RequestCounts & { readonly seconds: number };

export interface MethodOutcome {
  readonly method: Method;
  readonly file: string;
  readonly attempts: readonly TestAttempt[];
  readonly coverage: Coverage;
  readonly spent: MethodCost;
  readonly reason?: string;
}

const rate = (part: number, whole: number): number | undefined =>
  whole === 0 ? undefined : Math.round((1000 * part) / whole) / 1000;

function countsOf<Key extends string>(
  keys: readonly Key[],
  found: readonly (Key | undefined)[],
): Record<string, number> {
  return Object.fromEntries(
    keys.map((key) => [key, found.filter((each) => each === key).length] as const).filter(([, count]) => count > 0),
  );
}

function tallyOf(attempts: readonly TestAttempt[]): Measures['engine'] {
  const without = (...fates: TestAttempt['fate'][]): number =>
    attempts.filter(({ fate }) => !fates.includes(fate)).length;
  const [proposed, compiled, passed] = [
    attempts.length,
    without('uncompiled'),
    without('uncompiled', 'failed', 'unfit'),
  ];
  return {
    proposed,
    compiled,
    passed,
    kept: attempts.filter(({ fate }) => fate === 'kept').length,
    compileRate: rate(compiled, proposed),
    passRate: rate(passed, proposed),
  };
}

function measuresOf(outcomes: readonly MethodOutcome[]): Measures {
  const attempts = outcomes.flatMap((each) => each.attempts);
  const sum = (key: keyof MethodCost): number => sumOf(outcomes, ({ spent }) => spent[key]);
  return {
    ...tallyOf(attempts),
    model: tallyOf(attempts.filter(({ author }) => author === 'model')),
    engine: tallyOf(attempts.filter(({ author }) => author === 'engine')),
    coverage: totalCoverage(outcomes.map(({ coverage }) => coverage)),
    errors: countsOf(
      ERRORS,
      attempts.flatMap(({ errors }) => errors),
    ),
    mended: countsOf(
      PHASES,
      attempts.map(({ mendedBy }) => mendedBy),
    ),
    seconds: Math.round(10 * sum('seconds')) / 10,
    ...{ requests: sum('requests'), inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') },
  };
}

export function listing(method: Method): Pick<MethodMeasures, 'name' | 'place' | 'access' | 'complexity'> {
  return { name: titleOf(method), place: placeOf(method), access: method.access, complexity: method.complexity };
}

export function unitMeasures(outcomes: readonly MethodOutcome[]): UnitMeasures {
  return {
    total: measuresOf(outcomes),
    methods: outcomes.map((outcome) => ({
      ...listing(outcome.method),
      ...measuresOf([outcome]),
      file: outcome.attempts.some(({ fate }) => fate === 'kept') ? outcome.file : undefined,
      reason: outcome.reason,
      tests: outcome.attempts
        .filter(({ author, fate }) => author === 'model' || fate === 'kept')
        .map(({ name, author, fate, errors, mendedBy, reason }) => ({
          name,
          author,
          fate,
          errors,
          mendedBy,
          reason: fate === 'kept' ? undefined : reason || undefined,
        })),
    })),
  };
}
