import { ownName } from '../../program/cpp-name.js';
import { refTo } from '../../program/sequence.js';
import { areApart, checkBecomes, withReplica } from '../operators.js';
import { law, type Relation } from '../relation.js';
import { need } from '../relation-test.js';

/** What a move constructor makes is what its source was. */
export const moveKeeps: Relation = {
  name: 'move-keeps',
  isUnmistakable: true,
  suggest: (traits) =>
    traits.calls.filter(({ name, operation }) => operation.form === 'constructor' && ownName(name) === 'move'),
  instantiate(traits, mover) {
    if (mover.params.length !== 1 || mover.params[0]?.type.cpp?.passing !== 'moved') return undefined;
    return {
      statement: `what ${mover.name} makes is what its source was`,
      support: law(mover),
      derive(test) {
        const source = test.subject;
        need(areApart(test, source, source));
        const replica = withReplica(test);
        checkBecomes(test, replica, traits.typeOf(mover), [[refTo({ step: test.anchor.id }), source]]);
      },
    };
  },
};
