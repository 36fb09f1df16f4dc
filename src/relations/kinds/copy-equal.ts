import { checkSameObserverCalls } from '../compare.js';
import { copyOf, copySupport, makesItsLike, onSourceAlone, suggestCopiers } from '../copies.js';
import { equalityOf, isEqual, isEqualToItself } from '../equality.js';
import type { Relation } from '../relation.js';
import { asGiven, compareTwins, withoutAnchor } from '../twins.js';

/** A copy is equal to its original, and goes on as the original would have. */
export const copyEqual: Relation = {
  name: 'copy-equal',
  isUnmistakable: true,
  suggest: suggestCopiers,
  instantiate(survey, [copier]) {
    if (!copier || !makesItsLike(survey, copier)) return undefined;
    const type = survey.typeOf(copier);
    const equality = equalityOf(survey, type);
    return {
      statement: `what ${copier.name} makes is equal to the original, and behaves as it does`,
      support: copySupport(copier),
      derive(probe) {
        const source = probe.subject;
        const further = onSourceAlone(probe);
        if (further.length > 0 && probe.salt % 2 === 0) {
          const actual = asGiven(probe, (anchor, track) => track.substitute(source, copyOf(probe, anchor)));
          return compareTwins(probe, { expected: withoutAnchor(probe), actual, further, excepts: true });
        }
        probe.keep(...probe.before, probe.anchor);
        const copy = copyOf(probe, probe.anchor);
        if (
          equality &&
          !survey
            .observerCalls(type)
            .some((observerCall) => survey.isExempt(observerCall, copier) && !survey.isExempt(observerCall, equality))
        )
          probe.check(equality.name, isEqual(probe, equality, copy, source), isEqualToItself(probe, equality, source));
        checkSameObserverCalls(
          probe,
          copy,
          source,
          survey.observerCalls(type).filter((observerCall) => !survey.isExempt(observerCall, copier)),
        );
      },
    };
  },
};
