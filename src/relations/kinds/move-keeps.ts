import { ownName } from '../../program/cpp-name.js';
import { refTo } from '../../program/sequence.js';
import { areApart, checkBecomes, withTwins } from '../operators.js';
import { need } from '../probe.js';
import { law, type Relation } from '../relation.js';

/** What a move constructor makes is what its source was. */
export const moveKeeps: Relation = {
  name: 'move-keeps',
  isUnmistakable: true,
  suggest: (survey) =>
    survey.calls
      .filter(({ name, operation }) => operation.form === 'constructor' && ownName(name) === 'move')
      .map((each) => [each]),
  instantiate(survey, [mover]) {
    if (mover?.params.length !== 1 || mover.params[0]?.type.cpp?.passing !== 'moved') return undefined;
    return {
      statement: `what ${mover.name} makes is what its source was`,
      support: law(mover),
      derive(probe) {
        const source = probe.subject;
        need(areApart(probe, source, source));
        const twins = withTwins(probe);
        checkBecomes(probe, twins, survey.typeOf(mover), [[refTo({ step: probe.anchor.id }), source]]);
      },
    };
  },
};
