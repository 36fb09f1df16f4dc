import { ON_FAILURE, quotesOf, UNCHANGED } from '../../contracts/docs/phrases.js';
import type { Quote } from '../../program/contract.js';
import type { Callable } from '../../program/model.js';
import { type Relation, stated, UNMENTIONED, unless } from '../relation.js';
import { ADD, REMOVE, TAKE } from '../survey.js';
import { asGiven, compareTwins, withoutAnchor } from '../twins.js';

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

export const failureChangesNothing: Relation = {
  name: 'failure-changes-nothing',
  isUnmistakable: true,
  suggest: (survey) =>
    survey.calls
      .filter(
        (each) =>
          !survey.onlyAsks(each) &&
          (promiseOf(each) ||
            [ADD, REMOVE, TAKE].some((verbs) => survey.does(each, verbs) && !survey.does(each, /^(read|put)$/))),
      )
      .map((each) => [each]),
  instantiate(survey, [callable]) {
    if (!callable?.contract.failure || !survey.typeOf(callable)) return undefined;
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
        exception ?? (promise && /\b(except|unless)\b/.test(promise.text) ? promise : undefined),
      ),
      derive(probe) {
        compareTwins(probe, {
          expected: withoutAnchor(probe),
          actual: asGiven(probe, (anchor) => probe.assume(probe.failed(anchor))),
        });
      },
    };
  },
};
