import { ON_FAILURE, quotesOf, UNCHANGED } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import { FAIL_ALLOCATION, givesAllocator } from '../../program/helpers.js';
import { number } from '../../program/sequence.js';
import { compareRuns, withoutAnchor } from '../paired-runs.js';
import { type Relation, stated, UNMENTIONED, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { ADD, REMOVE, TAKE } from '../traits.js';

/** Where the docs make the promise and the library takes an allocator, one of the call's first allocations may fail. */
const LAST_FAILING = 3;
/** A promise that is not about all of the object. */
const NARROW =
  /\b(except|unless|(parameters|settings|options) (are|stay|remain) (left )?(unchanged|untouched|as|the same|not (chang|modifi|alter)ed))\b/i;

function promiseOf(callable: Callable): Quote | undefined {
  const isAboutOutput = (text: string): boolean =>
    /\*\w+ (is|are|stays?) |^(\w+ ){0,6}(outputs?|buffer|dst|out)\b(?!.*\band\b)/.test(text) &&
    !/\b(position|container|object)\b/.test(text);
  return quotesOf(callable, 'general').find(({ text, scope, about }) => {
    const isCase = about === 'retval' && !/_OK\b|success/i.test(text);
    const isParam = callable.params.some(
      ({ name }, index) => name === about && callable.contract.roles[index]?.kind !== 'object',
    );
    return (
      scope !== 'mention' &&
      UNCHANGED.test(text) &&
      (ON_FAILURE.test(text) || isCase) &&
      !isParam &&
      !isAboutOutput(text)
    );
  });
}

/** A call that reports failure leaves its object as it was. */
export const failureChangesNothing: Relation = {
  name: 'failure-changes-nothing',
  isUnmistakable: true,
  suggest: (traits) =>
    traits.calls.filter(
      (each) =>
        !traits.isQuery(each) &&
        (promiseOf(each) ||
          [ADD, REMOVE, TAKE].some((verbs) => traits.does(each, verbs) && !traits.does(each, /^(read|put)$/))),
    ),
  instantiate(traits, callable) {
    if (!callable.contract.failure || !traits.typeOf(callable)) return undefined;
    const promise = promiseOf(callable);
    const exception = quotesOf(callable, promise?.scope === 'general' ? 'general' : 'shared').find(
      ({ text, scope }) =>
        /\b(partial(ly)?|sticky|(may|can) have been|up to (the|that) (error|point|failure)|(stay|remain)s? (added|written|stored|applied)|unspecified state|error (flag|state))\b/i.test(
          text,
        ) ||
        (scope !== 'general' &&
          text !== promise?.text &&
          promise?.scope === 'general' &&
          /\b(unlike|even (on|after|if it|when it|in case of) (a )?(fail|error))/i.test(text)),
    );
    return {
      statement: `a failed ${callable.name} changes nothing`,
      support: unless(
        stated(promise) ?? UNMENTIONED,
        exception ?? (promise && NARROW.test(promise.text) ? promise : undefined),
      ),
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
            test.assume(test.failed(anchor));
          },
        });
      },
    };
  },
};
