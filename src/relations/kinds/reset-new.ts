import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { mentions } from '../../program/lexicon.js';
import { refIn, type Step } from '../../program/sequence.js';
import { visibleChangers } from '../effects.js';
import { isSetting } from '../keyed.js';
import { compareRuns, splitAtBirth, succeeding, usesObject } from '../paired-runs.js';
import { ifSuccessKnown, implied, type Relation, stated, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { isChangeCounter } from '../sight.js';

/** After a reset, an object behaves as one that was just made. */
export const resetNew: Relation = {
  name: 'reset-new',
  isUnmistakable: true,
  paired: {
    candidates: (traits, effects) =>
      visibleChangers(traits, effects)
        .filter((each) => traits.dataflow(each).inputs.length === 0)
        .map((each) => ({ members: [each] })),
    hint: (_, reset) => (saying([reset], 'emptying', 'own') ? 'the docs say that it leaves nothing' : undefined),
  },
  suggest: (traits) =>
    traits.calls.filter((each) => traits.nouns(each, 'resets') === '' && traits.dataflow(each).inputs.length === 0),
  instantiate(traits, reset) {
    if (!traits.typeOf(reset)) return undefined;
    const type = traits.typeOf(reset);
    const promise = saying([reset], 'asNew');
    const isTotal = promise !== undefined && !saying([reset], 'keeping');
    const onlyEmpties = !promise && traits.does(reset, 'clears');
    const counts = (callable: Callable): boolean => {
      const isAction = traits.dataflow(callable).inputs.length > 0 || !traits.isQuery(callable);
      const isContent = isAction || callable === traits.size(type) || traits.does(callable, 'contents');
      if (!isTotal && isChangeCounter(traits, callable)) return false;
      return isTotal || isContent || (!onlyEmpties && !traits.does(callable, 'lifetimeTotal'));
    };
    // A summary that names one part of the state, such as a position, may mean only that part.
    const [summary] = quotesOf(reset);
    const isPartial = summary && mentions('partialReset', summary.text) && !mentions('everything', summary.text);
    return {
      statement: `after ${reset.name}, an object behaves as a new one`,
      support: ifSuccessKnown(stated(promise) ?? unless(implied(reset), isPartial ? summary : undefined), reset),
      derive(test) {
        const [birth, life] = splitAtBirth(test);
        const own = life.filter((step) => usesObject(step, test.subject));
        const mayPersist = (each: Callable): boolean =>
          each.operation.kind === 'call' && (isSetting(traits, each) || traits.does(each, 'assigns'));
        need(own.length > 0 && (isTotal || !own.some(({ op }) => mayPersist(test.spec.get(op)))));
        // Nothing else may have a part in the object's life, or be needed after it.
        const isOwn = (step: Step): boolean =>
          step.args.every((arg) => !refIn(arg) || refIn(arg)?.step === refIn(test.subject)?.step);
        const fields = own.filter(({ op }) => test.spec.get(op).operation.kind === 'write');
        const next = test.after.filter((step) => usesObject(step, test.subject) && isOwn(step));
        const again = own.filter((step) => isOwn(step) && !fields.includes(step)).slice(test.salt % own.length);
        const further = [...fields, ...(next.length > 0 ? next : again)];
        need(fields.every(isOwn));

        compareRuns(test, {
          expected: (run) => run.replayAll(birth),
          actual: succeeding(test),
          further: test.salt % 4 === 0 && fields.length === 0 ? [] : further,
          counts,
          excepts: true,
        });
      },
    };
  },
};
