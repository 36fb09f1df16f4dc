import { saying } from '../../contracts/docs/phrases.js';
import { storageOf } from '../caveats.js';
import { findersFor, isFound, sharesKey } from '../keyed.js';
import { areAlike } from '../ports.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { checkStored } from '../stored.js';

const REMOVAL = /\b(remov|delet|eras|unset|clear|drop|renam)/i;

/** Replacing what is stored under a key or at a position leaves the new value there. */
export const replaceKeeps: Relation = {
  name: 'replace-keeps',
  suggest: (survey) =>
    survey.calls
      .filter((replacer) => survey.does(replacer, /^replace$/) && !survey.onlyAsks(replacer))
      .flatMap((replacer) => findersFor(survey, replacer).map((finder) => [replacer, finder])),
  instantiate(survey, [replacer, finder]) {
    if (!replacer || !finder || !sharesKey(survey, replacer, finder)) return undefined;
    const [{ inputs }, wanted] = [survey.ports(replacer), survey.ports(finder)];
    const keys = wanted.inputs.length;
    const [key, value] = [inputs[keys - 1], inputs[keys]];
    const output = wanted.outputs.findIndex((port) => areAlike(port, value));
    const [isUnlike, isNamed] = [key?.kind !== value?.kind, /key|name|index|pos/i.test(key?.name ?? '')];
    // Text that is searched and replaced, or a member that is swapped for another, is meant to go.
    const givesValue = output >= 0 && !survey.does(finder, /^(test|is|has|contains|exists|index|count|find)$/);
    const isByKey = givesValue ? isUnlike || isNamed : isUnlike && (isNamed || value?.kind === 'object');
    if (inputs.length !== keys + 1 || !isByKey || /key|name/i.test(value?.name ?? '')) return undefined;
    const support = unless({ ...implied(replacer, finder), basis: 'law' }, saying([replacer], REMOVAL));
    const storage = storageOf(survey, replacer, finder, ifSuccessKnown(support, replacer));
    const isExact = givesValue && value?.kind !== 'object' && !storage.support.doubt;
    return {
      statement: `${finder.name} ${isExact ? 'gives what' : 'still finds what'} ${replacer.name} has ${isExact ? 'stored' : 'replaced'}`,
      support,
      derive(probe) {
        const given = probe.inputs(probe.anchor);
        need(given.every(({ arg }) => arg.kind !== 'null'));
        probe.keep(...probe.before);
        const wasThere = need(isFound(probe, probe.call(finder, probe.subject, given)));
        probe.keep(probe.anchor);
        const found = probe.call(finder, probe.subject, given);
        probe.check('found', need(isFound(probe, found)), wasThere);
        if (!isExact) return;
        probe.assume(wasThere, probe.succeeded(probe.anchor));
        checkStored(probe, storage, found, [[need(given[keys]), output]]);
      },
    };
  },
};
