import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
import { binary } from '../../program/expression.js';
import { named, namedOnly } from '../../program/lexicon.js';
import { withArg } from '../../program/sequence.js';
import { binaryOf, isTrue, othersOf, withReplica } from '../operators.js';
import { law, type Relation } from '../relation.js';
import { need } from '../relation-test.js';

/** A member or free `hash`, or the call operator of a class that is named so. Its object comes last. */
const isHash = ({ name, params, operation }: Callable): boolean =>
  operation.result.kind === 'int' &&
  (ownName(name) === 'call'
    ? params.length === 2 && named('hash', name)
    : params.length === 1 && namedOnly('hash', ownName(name)));

function hashedType({ contract: { roles } }: Callable): string | undefined {
  const role = roles.at(-1);
  return role?.kind === 'object' ? role.type : undefined;
}

/** Equal objects have equal hashes. */
export const hashAgrees: Relation = {
  name: 'hash-agrees',
  isUnmistakable: true,
  suggest: (traits) =>
    traits.calls.filter(isHash).flatMap((hash) => {
      const equals = binaryOf(traits, 'equals', hashedType(hash));
      return equals ? [[hash, equals]] : [];
    }),
  instantiate(traits, hash, equals) {
    if (equals !== binaryOf(traits, 'equals', hashedType(hash))) return undefined;
    const place = hash.params.length - 1;
    return {
      statement: `${hash.name} gives the same for objects that ${equals.name} finds equal`,
      support: law(hash, equals),
      derive(test) {
        const object = need(test.anchor.args[place]);
        withReplica(test);
        test.keep(test.anchor);
        for (const other of othersOf(test, hashedType(hash), [object])) {
          const areEqual = isTrue(test, equals, object, other);
          const step = test.observeAgain(withArg(test.anchor, place, other));
          test.check('hash', binary(test.result(step), '==', test.result(test.anchor)), areEqual);
        }
      },
    };
  },
};
