import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import { FAIL_ALLOCATION, givesAllocator } from '../../program/helpers.js';
import { mentions } from '../../program/lexicon.js';
import { number } from '../../program/sequence.js';
import { visibleChangers } from '../effects.js';
import { compareRuns, withoutAnchor } from '../paired-runs.js';
import { caveat, type Relation, stated, unless, UNMENTIONED } from '../relation.js';
import { need } from '../relation-test.js';

/** Where the docs make the promise and the library takes an allocator, one of the call's first allocations may fail. */
const LAST_FAILING = 3;

function promiseOf(callable: Callable): Quote | undefined {
  // "The buffer is untouched" promises nothing of the object.
  const isAboutOutput = ({ text, about }: Quote): boolean =>
    callable.params.some(
      ({ name }, index) =>
        callable.contract.roles[index]?.kind !== 'object' && (name === about || text.includes(`*${name} `)),
    ) || mentions('outputKept', text);
  const isOnFailure = ({ text, about }: Quote): boolean =>
    mentions('onFailure', text) ||
    /\bthrow/i.test(text) ||
    /_(INVALID|ERR)| -1\b/.test(text) ||
    (about === 'retval' && !/_OK\b/.test(text) && !mentions('success', text));
  return quotesOf(callable, 'general').find(
    (quote) =>
      quote.scope !== 'mention' && mentions('unchanged', quote.text) && isOnFailure(quote) && !isAboutOutput(quote),
  );
}

/** A call that reports failure, or throws, leaves its object as it was. */
export const failureChangesNothing: Relation = {
  name: 'failure-changes-nothing',
  isUnmistakable: true,
  weight: 0.5,
  paired: {
    isExact: true,
    candidates: (traits, effects) => visibleChangers(traits, effects).map((each) => ({ members: [each] })),
  },
  suggest: (traits) =>
    traits.calls.filter(
      (each) => !traits.isQuery(each) && (promiseOf(each) || traits.does(each, 'stores', 'removes', 'pops')),
    ),
  instantiate(traits, callable) {
    const { failure } = callable.contract;
    const mayThrow = traits.spec.api.cpp !== undefined && saying([callable], /\bthrow/i, 'mention') !== undefined;
    if (!(failure || mayThrow) || !traits.typeOf(callable)) return undefined;
    const promise = promiseOf(callable);
    const narrowed = promise && mentions('narrowing', promise.text) ? promise : undefined;
    return {
      statement: `a failed ${callable.name} changes nothing`,
      support: unless(stated(promise) ?? UNMENTIONED, caveat([callable], 'partialFailure') ?? narrowed),
      derive(test) {
        const isStarved = promise !== undefined && test.salt % 2 === 1 && test.before.some(givesAllocator);
        const failAllocation = (nth: number): void => {
          if (isStarved) test.call(need(test.spec.find(FAIL_ALLOCATION)), undefined, [{ arg: number(nth) }]);
        };
        compareRuns(test, {
          expected: withoutAnchor(test),
          actual(run) {
            run.replayAll(test.before);
            failAllocation(1 + ((test.salt >> 1) % LAST_FAILING));
            const anchor = run.replay(test.anchor);
            // Cancels the failure in case the call made fewer allocations, or it would hit a later call.
            failAllocation(0);
            if (mayThrow && !isStarved && (!failure || test.salt % 4 === 0)) test.thrower = anchor;
            else test.assume(test.failed(anchor));
          },
        });
      },
    };
  },
};
