import { refIn, type Step } from '../../program/sequence.js';
import { compareRuns, onObject, succeeding, usesObject } from '../paired-runs.js';
import { caveat, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';

/** Merging one object into another equals adding to the second all that was added to the first. */
export const merge: Relation = {
  name: 'merge',
  suggest: (traits) => traits.calls.filter((each) => traits.does(each, 'merges')),
  instantiate(traits, merger) {
    const [other, ...rest] = traits.dataflow(merger).inputs;
    const role = merger.contract.roles[other?.position ?? -1];
    if (!other || rest.length > 0 || other.object !== traits.typeOf(merger) || traits.isConst(merger)) return undefined;
    if (role?.kind !== 'object' || role.effect !== 'uses') return undefined;
    return {
      statement: `${merger.name} does what adding the other's values one by one does`,
      support: ifSuccessKnown(unless(implied(merger), caveat([merger], 'eviction', 'precedence')), merger),
      derive(test) {
        const source = test.input(test.anchor).arg;
        const maker = need(test.before.find(({ id }) => id === refIn(source)?.step));
        const all = test.before.filter((step) => usesObject(step, source) && !traits.isQuery(test.spec.get(step.op)));
        const adds = all.filter(({ op }) => traits.typeOf(test.spec.get(op)) !== undefined);
        const isPlainAdd = ({ op, args }: Step): boolean => {
          const adder = test.spec.get(op);
          const isPlaced = traits.does(adder, 'front') || (traits.does(adder, 'inserts', 'sets') && args.length > 2);
          const isNamedSo = traits.does(adder, 'stores') && traits.nouns(adder, 'stores', 'appends', 'datum') === '';
          return isNamedSo && !isPlaced && args.filter((arg) => refIn(arg)).length === 1;
        };
        const isBare = [maker, ...all.filter((step) => !adds.includes(step))].every(
          (step) => test.inputs(step).length === 0 && traits.typeOf(test.spec.get(step.op)) === undefined,
        );
        need(isBare && adds.every(isPlainAdd) && !usesObject({ ...maker, args: [source] }, test.subject));
        // The other object has no options, so a merge may have to reconcile any that this one was made with.
        const own = test.before.find(({ id }) => id === refIn(test.subject)?.step);
        need(!own?.args.some(({ kind }) => kind === 'number' || kind === 'constant'));
        compareRuns(test, {
          isNear: true,
          further: test.after.filter((step) => !usesObject(step, source)),
          expected(run) {
            run.replayAll(test.before);
            for (const step of adds) test.assumeSuccess(run.replay(onObject(step, test.subject)));
          },
          actual: succeeding(test),
        });
      },
    };
  },
};
