import { saying } from '../../contracts/docs/phrases.js';
import { refIn, type Step } from '../../program/sequence.js';
import { evictionOf } from '../keyed.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { ADD } from '../survey.js';
import { asGiven, compareTwins, onObject, usesObject } from '../twins.js';

/** Merging one object into another equals adding to the second all that was added to the first. */
export const merge: Relation = {
  name: 'merge',
  suggest: (survey) =>
    survey.calls
      .filter((each) => survey.does(each, /^(merge|union|or|combine|concat|extend|append)$/))
      .map((each) => [each]),
  instantiate(survey, [merger]) {
    const [other, ...rest] = merger ? survey.ports(merger).inputs : [];
    const role = merger?.contract.roles[other?.position ?? -1];
    if (
      !merger ||
      !other ||
      rest.length > 0 ||
      other.object !== survey.typeOf(merger) ||
      survey.isConst(merger) ||
      role?.kind !== 'object' ||
      role.effect !== 'uses'
    )
      return undefined;
    return {
      statement: `${merger.name} does what adding the other's values one by one does`,
      support: ifSuccessKnown(
        unless(
          implied(merger),
          evictionOf(merger) ??
            saying(
              [merger],
              /\b(approximat|keeps? (its|the existing)|not (replac|overwrit)|preced|wins?|conflict|sorted)/i,
            ),
        ),
        merger,
      ),
      derive(probe) {
        const source = need(probe.inputs(probe.anchor)[0]).arg;
        const maker = need(probe.before.find(({ id }) => id === refIn(source)?.step));
        const all = probe.before.filter(
          (step) => usesObject(step, source) && !survey.onlyAsks(probe.spec.get(step.op)),
        );
        const adds = all.filter(({ op }) => survey.typeOf(probe.spec.get(op)) !== undefined);
        const isPlainAdd = ({ op, args }: Step): boolean => {
          const adder = probe.spec.get(op);
          return (
            survey.does(adder, ADD) &&
            survey.nouns(adder, ADD, /^(back|value|sample)$/).length === 0 &&
            !survey.does(adder, /^(prepend|unshift)$/) &&
            args.filter((arg) => refIn(arg)).length === 1 &&
            !(survey.does(adder, /^(insert|set)$/) && args.length > 2)
          );
        };
        const isBare = [maker, ...all.filter((step) => !adds.includes(step))].every(
          (step) => probe.inputs(step).length === 0 && survey.typeOf(probe.spec.get(step.op)) === undefined,
        );
        need(isBare && adds.every(isPlainAdd) && !usesObject({ ...maker, args: [source] }, probe.subject));
        compareTwins(probe, {
          isNear: true,
          further: probe.after.filter((step) => !usesObject(step, source)),
          expected(track) {
            track.replayAll(probe.before);
            for (const step of adds) probe.assume(probe.succeeded(track.replay(onObject(step, probe.subject))));
          },
          actual: asGiven(probe, (anchor) => probe.assume(probe.succeeded(anchor))),
        });
      },
    };
  },
};
