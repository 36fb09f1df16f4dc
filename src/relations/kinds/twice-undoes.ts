import { saying } from '../../contracts/docs/phrases.js';
import { implied, type Relation, unless } from '../relation.js';
import { asGiven, compareTwins, withoutAnchor } from '../twins.js';

/** Some changes are their own inverse. */
export const twiceUndoes: Relation = {
  name: 'twice-undoes',
  suggest: (survey) =>
    survey.calls
      .filter(
        (each) =>
          survey.does(each, /^(reverse|toggle|flip|negate|neg|transpose|complement|swap|not)$/) &&
          !survey.does(each, /^(remove|sort|find|iter|insert|pop)$/),
      )
      .map((each) => [each]),
  instantiate(survey, [callable]) {
    if (!callable || !survey.typeOf(callable) || survey.onlyAsks(callable)) return undefined;
    // With a flag to give, it sets an option of that name.
    if (callable.contract.roles.some((role) => role.kind === 'number' && role.style === 'truth')) return undefined;
    return {
      statement: `a second ${callable.name} undoes the first`,
      support: unless(
        implied(callable),
        saying([callable], /\b(grow|extend|saturat|clamp|overflow|invalid|UTF|read(ing)? mode)/i),
      ),
      derive(probe) {
        const actual = asGiven(probe, (first) =>
          probe.assume(probe.succeeded(first), probe.succeeded(probe.again(first))),
        );
        compareTwins(probe, { expected: withoutAnchor(probe), actual });
      },
    };
  },
};
