import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { factsOf } from '../../program/operation.js';
import { without } from '../../program/sequence.js';
import { askBoth, checkSameAnswers, chooseObserverCalls } from '../compare.js';
import { compareRuns, type Replica } from '../paired-runs.js';
import { caveat, type Relation, tried, unless } from '../relation.js';
import { isIncidental, isQuestion, onlyAsks, QUERY } from '../sight.js';
import type { ApiTraits } from '../traits.js';

/** Whether it may write to its object. What cannot is left to `read-only`, which takes far less of the search. */
function mayWrite(traits: ApiTraits, callable: Callable): boolean {
  const { subject } = traits.dataflow(callable);
  const isLazy = traits.spec.api.cpp?.classes.some(
    ({ name, hasMutable }) => hasMutable && name === traits.typeOf(callable),
  );
  const writes = factsOf(callable.operation)?.params[subject]?.effects?.writes;
  const type = callable.params[subject]?.type;
  return (
    type !== undefined && pointee(type) !== undefined && (writes ?? (!traits.isConst(callable) || isLazy === true))
  );
}

/** Asking a question changes no later answer. It does where a cache or a hint is not kept up to date. */
export const queryChangesNothing: Relation = {
  name: QUERY,
  isFitted: true,
  weight: 2,
  paired: {
    isExact: true,
    candidates: (traits, { calls }) =>
      calls
        .filter((each) => traits.isQuery(each) || !traits.does(each, 'changes', 'replaces', 'settles', 'resets'))
        .filter((each) => isQuestion(traits, each) && !isIncidental(traits, each) && mayWrite(traits, each))
        .map((each) => ({ members: [each] })),
  },
  instantiate(traits, query) {
    const type = traits.typeOf(query);
    if (type === undefined || !isQuestion(traits, query)) return undefined;
    const hint = traits.isConst(query)
      ? `${query.name} takes its object as const`
      : `${query.name} gives an answer, and the same one when it is asked again`;
    // To look into a cache may count as a use of the entry, which shows only when one is evicted.
    const use = traits.isConst(query) ? undefined : caveat(traits.on(type), 'recency');
    return {
      statement: `a call of ${query.name} changes no later answer`,
      support: unless(tried(hint), use),
      derive(test) {
        const { anchor, subject } = test;
        // An earlier query would fill the cache in both runs.
        const before = without(test.before, ({ op }) => {
          const callable = test.spec.get(op);
          return traits.typeOf(callable) === type && isQuestion(traits, callable) && onlyAsks(traits, callable);
        });
        const expected = (run: Replica): void => run.replayAll(before);
        compareRuns(test, {
          expected,
          actual(run) {
            expected(run);
            const first = run.replay(anchor);
            if (!traits.isQuery(query) && test.salt % 2 === 0) checkSameAnswers(test, test.again(first), first);
          },
          // Calls that both runs make would bring their caches into step.
          isExtra: ({ op, id }) => op === query.name && (Math.imul(id + 1, 0x9e37_79b1) >>> 16) % 2 === 0,
          // The cache is likeliest to serve the same function, and any other query may refresh it.
          atEnd(objects) {
            const others = chooseObserverCalls(test, [query]).map(([, keys]) => keys);
            for (const keys of test.some([test.inputs(anchor), ...others], 3))
              if (keys.every(({ arg }) => arg.kind !== 'ref')) askBoth(test, query, objects, keys, {});
          },
          object: { arg: subject, type },
        });
      },
    };
  },
};
