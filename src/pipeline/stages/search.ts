// The search stage: learns valid use by experiment, then generates call sequences until the budget is spent.
import type { SearchPlan } from '../../search/search.js';
import type { Subject } from './analyze.js';

export function planFor({
  settings,
  harness,
  hints,
  choices,
}: Pick<Subject, 'settings' | 'harness' | 'hints' | 'choices'>): SearchPlan {
  const { time, runs, least_alpha: leastAlpha, ...rest } = settings.search;
  return {
    ...rest,
    leastAlpha,
    harness,
    hints,
    choices,
    testsRelations: true,
    budget: runs === undefined ? { seconds: time } : { runs },
  };
}
