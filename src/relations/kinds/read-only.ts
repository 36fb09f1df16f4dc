import { saying } from '../../contracts/docs/phrases.js';
import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { asGiven, compareRuns, withoutAnchor } from '../paired-runs.js';
import { caveat, doubted, implied, type Relation, stated, type Support, unless } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** The position of an object that is passed as const. One that is passed by value may be a view to write through. */
const constObject = ({ params, contract }: Callable): number =>
  params.findLastIndex(
    ({ type }, index) =>
      contract.roles[index]?.kind === 'object' && pointee(type)?.isConst === true && type.cpp?.passing !== 'value',
  );

/** Only to reserve room takes a size. To shrink to one may cut the contents. */
const onlyTidies = (traits: ApiTraits, callable: Callable): boolean =>
  traits.does(callable, 'tidies') &&
  traits.nouns(callable, 'tidies', 'toFit') === '' &&
  !(traits.does(callable, 'shrinks') && traits.dataflow(callable).inputs.length > 0);

function constSupport({ spec }: ApiTraits, type: string): Support {
  const law: Support = { basis: 'law', quotes: [] };
  const isLazy = spec.api.cpp?.classes.some(
    ({ name, hasMutable }) => hasMutable && (spec.isA(type, name) || spec.isA(name, type)),
  );
  return isLazy ? doubted(law, 'its class has mutable fields, which const methods are meant to change') : law;
}

/** A call that is declared or documented to leave an object alone does so, and so does one that only manages its memory. */
export const readOnly: Relation = {
  name: 'read-only',
  weight: 0.15,
  isUnmistakable: true,
  suggest: (traits) =>
    traits.calls.filter(
      (each) =>
        constObject(each) >= 0 ||
        onlyTidies(traits, each) ||
        (traits.isQuery(each) && saying([each], 'readOnly', 'own')),
    ),
  instantiate(traits, callable) {
    const isConst = constObject(callable) >= 0;
    const position = isConst ? constObject(callable) : traits.dataflow(callable).subject;
    const role = callable.contract.roles[position];
    if (role?.kind !== 'object') return undefined;
    const promise = saying([callable], 'readOnly', 'own');
    return {
      statement: `${callable.name} leaves ${isConst ? `its const argument ${callable.params[position]?.name}` : 'the contents of its object'} as it was`,
      support: isConst
        ? constSupport(traits, role.type)
        : (stated(promise) ?? unless(implied(callable), caveat([callable], 'sideEffect'))),
      derive(test) {
        const arg = need(test.anchor.args[position]);
        const others = test.anchor.args.filter((each, index) => index !== position && each.kind === 'ref');
        // What the call may rightly change is kept out of the comparison.
        need(arg.kind === 'ref' && !others.some((each) => JSON.stringify(each) === JSON.stringify(arg)));
        const isAlone = others.length === 0 && callable.contract.yields.length === 0;
        need(isAlone || test.before.every(({ args }) => args.filter(({ kind }) => kind === 'ref').length <= 1));
        compareRuns(test, {
          expected: withoutAnchor(test),
          actual: asGiven(test),
          object: { arg, type: role.type },
          ...(!isAlone && { further: [] }),
        });
      },
    };
  },
};
