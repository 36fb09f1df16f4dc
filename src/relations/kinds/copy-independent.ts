import { saying } from '../../contracts/docs/phrases.js';
import { refIn } from '../../program/sequence.js';
import { COPY_LAWS, copyOf, copySupport, makesItsLike, onSourceAlone, suggestCopiers } from '../copies.js';
import { asGiven, compareRuns, onObject, withoutAnchor } from '../paired-runs.js';
import { caveat, doubted, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';

/** Changing a copy leaves the original as it was. */
export const copyIndependent: Relation = {
  name: 'copy-independent',
  isUnmistakable: true,
  paired: COPY_LAWS,
  suggest: suggestCopiers,
  instantiate(traits, copier) {
    if (!makesItsLike(traits, copier)) return undefined;
    const promised = copySupport(copier);
    const mayBeHandle = copier.operation.form === 'constructor' && promised.basis === 'law';
    return {
      statement: `changing what ${copier.name} makes leaves the original as it was`,
      support: unless(
        mayBeHandle ? doubted(promised, 'a C++ class may be a handle, whose copies share what is behind it') : promised,
        saying([copier], 'sharesNothing') ? undefined : caveat([copier], 'sharing'),
      ),
      derive(test) {
        const changes = onSourceAlone(test).filter(({ op, args }) => {
          const callable = test.spec.get(op);
          return (
            traits.calls.includes(callable) &&
            !traits.isQuery(callable) &&
            args.filter((arg) => refIn(arg)).length === 1
          );
        });
        need(changes.length > 0);
        const actual = asGiven(test, (anchor) => {
          const copy = copyOf(test, anchor);
          for (const step of changes) test.again(onObject(step, copy));
        });
        compareRuns(test, { expected: withoutAnchor(test), actual, further: [] });
      },
    };
  },
};
