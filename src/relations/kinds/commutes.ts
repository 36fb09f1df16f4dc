import { saying } from '../../contracts/docs/phrases.js';
import { type Step, without } from '../../program/sequence.js';
import { compareRuns, type Replica } from '../paired-runs.js';
import { type Relation, tried } from '../relation.js';
import { need } from '../relation-test.js';
import { lastCall, plainChangers } from '../neighbours.js';

/** Two calls leave the same object in either order. */
export const commutes: Relation = {
  name: 'commutes',
  weight: 0.3,
  paired: {
    candidates: (traits, effects) => plainChangers(traits, effects).map((each) => ({ members: [each, each] })),
  },
  instantiate(traits, first, second) {
    if (traits.typeOf(first) === undefined || traits.typeOf(first) !== traits.typeOf(second)) return undefined;
    const promise = first === second ? saying([first], 'orderFree', 'own') : undefined;
    return {
      statement: `${first.name} and ${first === second ? 'another such call' : second.name} leave the same in either order`,
      support: promise ? tried('the docs say that the order does not matter', promise) : tried(),
      derive(test) {
        const other = lastCall(test, second);
        need(JSON.stringify(other.args) !== JSON.stringify(test.anchor.args));
        const before = without(test.before, (step) => step === other);
        const inOrder = (run: Replica, ...steps: Step[]): void => {
          run.replayAll(before);
          test.assumeSuccess(...steps.map((step) => run.replay({ ...step, id: test.anchor.id })));
        };
        compareRuns(test, {
          isNear: true,
          expected: (run) => inOrder(run, other, test.anchor),
          actual: (run) => inOrder(run, test.anchor, other),
        });
      },
    };
  },
};
