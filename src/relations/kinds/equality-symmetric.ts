import { saying } from '../../contracts/docs/phrases.js';
import { binary, type Expression, literal } from '../../program/expression.js';
import { Lifetimes } from '../../program/lifetimes.js';
import { type Arg, type Step, withArg } from '../../program/sequence.js';
import { comparison, isComparer, isOrdering, meansEqual, operandsOf, speaksOfSign } from '../equality.js';
import { othersOf } from '../operators.js';
import { Replica } from '../paired-runs.js';
import { caveat, law, type Relation, unless, UNMENTIONED } from '../relation.js';
import { need } from '../relation-test.js';

/** Equality is symmetric, an ordering is antisymmetric and transitive, and what is made in the same way is equal. */
export const equalitySymmetric: Relation = {
  name: 'equality-symmetric',
  suggest: (traits) => traits.calls.filter((each) => isComparer(traits, each)),
  instantiate(traits, comparer) {
    const places = operandsOf(traits, comparer);
    if (!places) return undefined;
    const [left, right] = places;
    const orders = isOrdering(traits, comparer);
    // A C++ class may be a handle, whose `==` asks for the same thing behind it.
    const isPartial = comparer.name.includes('operator==');
    const support = orders && !speaksOfSign(comparer) ? UNMENTIONED : law(comparer);
    return {
      statement: orders
        ? `${comparer.name} is a consistent ordering`
        : `${comparer.name} is symmetric, and finds equal what was made in the same way`,
      support: unless(
        support,
        caveat([comparer], 'partialOrder') ?? (orders ? caveat([comparer], 'tolerance') : undefined),
      ),
      derive(test) {
        const anchor = comparison(test, places);
        const [a, b] = [need(anchor.args[left]), need(anchor.args[right])];
        need(a.kind !== 'null' && b.kind !== 'null');
        const ask = (first: Arg, second: Arg): Step =>
          test.observeAgain(withArg(withArg(anchor, left, first), right, second));
        const type = traits.typeOf(comparer);
        const isProper = (arg: Arg): Expression =>
          arg.kind === 'ref' ? test.isValid(type, { kind: 'value', ref: arg.ref }) : literal(1);
        const sign = (step: Step, operator: '<' | '>' | '<='): Expression =>
          binary(test.result(step), operator, literal(0));
        test.assume(isProper(a), isProper(b));
        const swapped = ask(b, a);
        if (orders) test.check('symmetry', binary(sign(anchor, '<'), '==', sign(swapped, '>')));
        test.check('symmetry', binary(meansEqual(test, anchor), '==', meansEqual(test, swapped)));
        const { isStruct, sources = [] } = new Lifetimes(test.spec, test.steps).find(a) ?? {};
        for (const third of orders ? othersOf(test, type, [a, b], 2) : []) {
          const given = [sign(anchor, '<='), sign(ask(b, third), '<='), isProper(third)];
          test.check('transitivity', sign(ask(a, third), '<='), ...given);
        }
        // What was made from another kind of object may be a place in it, as an iterator is.
        if (sources.some((source) => source.type !== type)) return;
        if (isPartial || a.kind !== 'ref' || test.steps.length > 16 || test.salt % 2 === 0) return;
        const replica = new Replica(test);
        replica.replayAll(test.before);
        test.check(
          'reflexivity',
          meansEqual(test, ask(a, replica.arg(a))),
          isStruct ? literal(saying([comparer], 'invalid') ? 0 : 1) : meansEqual(test, ask(a, a)),
        );
      },
    };
  },
};
