import type { Callable } from '../../program/api-spec.js';
import { storageOf } from '../caveats.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation } from '../relation.js';
import { checkStored, gettersOf, storedPorts } from '../stored.js';

export const setGet: Relation = {
  name: 'set-get',
  isNamedPlainly: true,
  suggest: (survey) =>
    survey.calls.flatMap((setter) => gettersOf(survey, setter).map((getter): Callable[] => [setter, getter])),
  instantiate(survey, [setter, getter]) {
    const matches = setter && getter && storedPorts(survey, setter, getter);
    if (!setter || !getter || !matches) return undefined;
    const keys = survey.ports(getter).inputs.length;
    const storage = storageOf(survey, setter, getter, ifSuccessKnown(implied(setter, getter), setter));
    return {
      statement: `${getter.name} gives what ${setter.name} was given`,
      support: storage.support,
      derive(probe) {
        probe.keep(...probe.before, probe.anchor);
        probe.assume(probe.succeeded(probe.anchor));
        const given = probe.inputs(probe.anchor);
        checkStored(
          probe,
          storage,
          probe.call(getter, probe.subject, given.slice(0, keys)),
          matches.map(([input, output]) => [need(given[input]), output]),
        );
      },
    };
  },
};
