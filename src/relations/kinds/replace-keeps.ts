import { findersFor, isFound, sharesKey } from '../keyed.js';
import { need } from '../probe.js';
import { implied, type Relation } from '../relation.js';

/** Replacing what is stored under a key or at a position leaves something there. */
export const replaceKeeps: Relation = {
  name: 'replace-keeps',
  suggest: (survey) =>
    survey.calls
      .filter((replacer) => survey.does(replacer, /^replace$/) && !survey.onlyAsks(replacer))
      .flatMap((replacer) => findersFor(survey, replacer).map((finder) => [replacer, finder])),
  instantiate(survey, [replacer, finder]) {
    if (!replacer || !finder || !sharesKey(survey, replacer, finder)) return undefined;
    const [{ inputs }, keys] = [survey.ports(replacer), survey.ports(finder).inputs.length];
    const [key, value] = [inputs[keys - 1], inputs[keys]];
    // Text that is searched and replaced, or a member that is swapped for another, is meant to go.
    const isByKey = key?.kind !== value?.kind || /key|name|index|pos/i.test(key?.name ?? '');
    if (inputs.length !== keys + 1 || !isByKey || /key|name/i.test(value?.name ?? '')) return undefined;
    return {
      statement: `${finder.name} still finds what ${replacer.name} has replaced`,
      support: { ...implied(replacer, finder), basis: 'law' },
      derive(probe) {
        const given = probe.inputs(probe.anchor);
        need(given.every(({ arg }) => arg.kind !== 'null'));
        probe.keep(...probe.before);
        const wasThere = need(isFound(probe, probe.call(finder, probe.subject, given)));
        probe.keep(probe.anchor);
        probe.check('found', need(isFound(probe, probe.call(finder, probe.subject, given))), wasThere);
      },
    };
  },
};
