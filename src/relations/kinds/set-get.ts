import { storageOf } from '../caveats.js';
import { ifSuccessKnown, implied, type Relation } from '../relation.js';
import { need } from '../relation-test.js';
import { checkStored, gettersOf, storedSlots } from '../stored.js';

/** A getter gives what its setter was given. */
export const setGet: Relation = {
  name: 'set-get',
  isNamedPlainly: true,
  suggest: (traits) => traits.calls.flatMap((setter) => gettersOf(traits, setter).map((getter) => [setter, getter])),
  instantiate(traits, setter, getter) {
    const matches = storedSlots(traits, setter, getter);
    if (!matches) return undefined;
    const keys = traits.dataflow(getter).inputs.length;
    const storage = storageOf(traits, setter, getter, ifSuccessKnown(implied(setter, getter), setter));
    return {
      statement: `${getter.name} gives what ${setter.name} was given`,
      support: storage.support,
      derive(test) {
        test.keep(...test.before, test.anchor);
        test.assumeSuccess(test.anchor);
        const given = test.inputs(test.anchor);
        checkStored(
          test,
          storage,
          test.call(getter, test.subject, given.slice(0, keys)),
          matches.map(([input, output]) => [need(given[input]), output]),
        );
      },
    };
  },
};
