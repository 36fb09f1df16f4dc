import { visibleChangers } from '../effects.js';
import { compareRuns, succeedingTwice, withoutAnchor } from '../paired-runs.js';
import { caveat, implied, type Relation, unless } from '../relation.js';

/** Some changes are their own inverse. */
export const twiceUndoes: Relation = {
  name: 'twice-undoes',
  paired: {
    candidates: (traits, effects) => visibleChangers(traits, effects).map((each) => ({ members: [each] })),
  },
  suggest: (traits) =>
    traits.calls.filter(
      (each) => traits.does(each, 'involution') && !traits.does(each, 'changes', 'finds', 'sorts', 'view', 'compares'),
    ),
  instantiate(traits, callable) {
    if (!traits.typeOf(callable) || traits.isQuery(callable)) return undefined;
    // With a flag to give, it sets an option of that name.
    if (callable.contract.roles.some((role) => role.kind === 'number' && role.style === 'truth')) return undefined;
    return {
      statement: `a second ${callable.name} undoes the first`,
      support: unless(implied(callable), caveat([callable], 'grows', 'clamping', 'irreversible')),
      derive: (test) => compareRuns(test, { expected: withoutAnchor(test), actual: succeedingTwice(test) }),
    };
  },
};
