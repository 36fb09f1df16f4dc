import { checkSameObserverCalls } from '../compare.js';
import { COPY_LAWS, copyOf, copySupport, makesItsLike, onSourceAlone, suggestCopiers } from '../copies.js';
import { equalityOf, isEqual, isEqualToItself } from '../equality.js';
import { asGiven, compareRuns, withoutAnchor } from '../paired-runs.js';
import type { Relation } from '../relation.js';

/** A copy is equal to its original, and goes on as the original would have. */
export const copyEqual: Relation = {
  name: 'copy-equal',
  weight: 3,
  isUnmistakable: true,
  paired: COPY_LAWS,
  suggest: suggestCopiers,
  instantiate(traits, copier) {
    if (!makesItsLike(traits, copier)) return undefined;
    const type = traits.typeOf(copier);
    const equality = equalityOf(traits, type);
    return {
      statement: `what ${copier.name} makes is equal to the original, and behaves as it does`,
      support: copySupport(copier),
      derive(test) {
        const source = test.subject;
        const further = onSourceAlone(test);
        if (further.length > 0 && test.salt % 4 !== 1) {
          const actual = asGiven(test, (anchor, run) => run.substitute(source, copyOf(test, anchor)));
          return compareRuns(test, { expected: withoutAnchor(test), actual, further, excepts: true });
        }
        test.keep(...test.before, test.anchor);
        const copy = copyOf(test, test.anchor);
        const exempt = traits.observerCalls(type).filter((each) => traits.isExempt(each, copier));
        if (equality && exempt.every((each) => traits.isExempt(each, equality)))
          test.check(equality.name, isEqual(test, equality, copy, source), isEqualToItself(test, equality, source));
        const kept = traits.observerCalls(type).filter((each) => !exempt.includes(each));
        checkSameObserverCalls(test, copy, source, kept);
      },
    };
  },
};
