import { saying } from '../../contracts/docs/phrases.js';
import { refIn } from '../../program/sequence.js';
import { copyOf, copySupport, makesItsLike, onSourceAlone, suggestCopiers } from '../copies.js';
import { need } from '../probe.js';
import { doubted, type Relation, unless } from '../relation.js';
import { asGiven, compareTwins, onObject, withoutAnchor } from '../twins.js';

/** Changing a copy leaves the original as it was. */
export const copyIndependent: Relation = {
  name: 'copy-independent',
  isUnmistakable: true,
  suggest: suggestCopiers,
  instantiate(survey, [copier]) {
    if (!copier || !makesItsLike(survey, copier)) return undefined;
    const promised = copySupport(copier);
    const mayBeHandle = copier.operation.form === 'constructor' && promised.basis === 'law';
    return {
      statement: `changing what ${copier.name} makes leaves the original as it was`,
      support: unless(
        mayBeHandle ? doubted(promised, 'a C++ class may be a handle, whose copies share what is behind it') : promised,
        saying([copier], /(?<!not |nothing |no )\bshare[sd]?\b(?! no)|\brefer/i),
      ),
      derive(probe) {
        const changes = onSourceAlone(probe).filter(({ op, args }) => {
          const callable = probe.spec.get(op);
          return (
            survey.calls.includes(callable) &&
            !survey.onlyAsks(callable) &&
            args.filter((arg) => refIn(arg)).length === 1
          );
        });
        need(changes.length > 0);
        const actual = asGiven(probe, (anchor) => {
          const copy = copyOf(probe, anchor);
          for (const step of changes) probe.again(onObject(step, copy));
        });
        compareTwins(probe, { expected: withoutAnchor(probe), actual, further: [] });
      },
    };
  },
};
