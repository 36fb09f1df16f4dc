import { saying } from '../../contracts/docs/phrases.js';
import { binary, literal } from '../../program/expression.js';
import { Lifetimes } from '../../program/lifetimes.js';
import { type Arg, refTo, type Step, withArg } from '../../program/sequence.js';
import { comparison, isComparer, isOrdering, meansEqual, operandsOf } from '../equality.js';
import { need } from '../relation-test.js';
import { law, type Relation, UNMENTIONED, unless } from '../relation.js';
import { Replica } from '../paired-runs.js';

/** Equality is symmetric, an ordering is antisymmetric and transitive, and what is made in the same way is equal. */
export const equalitySymmetric: Relation = {
  name: 'equality-symmetric',
  suggest: (traits) => traits.calls.filter((each) => isComparer(traits, each)).map((each) => [each]),
  instantiate(traits, [comparer]) {
    const places = comparer && operandsOf(traits, comparer);
    if (!comparer || !places) return undefined;
    const [left, right] = places;
    const orders = isOrdering(traits, comparer);
    // A C++ class may be a handle, whose `==` asks for the same thing behind it.
    const isPartial =
      comparer.name.includes('operator==') ||
      saying([comparer], /\b(NaN|identity|same object|address|unordered|incomparable)\b/i) !== undefined;
    return {
      statement: orders
        ? `${comparer.name} is a consistent ordering`
        : `${comparer.name} is symmetric, and finds equal what was made in the same way`,
      support: unless(
        orders && !saying([comparer], /negative|-1\b|\b(less|before|precedes|order\w*|sign|strcmp|memcmp)\b|< ?0/i)
          ? UNMENTIONED
          : law(comparer),
        saying(
          [comparer],
          /\b(not symmetric|asymmetric|subset|pattern|wildcard|prefix of|partial order|relative to)\b/i,
        ),
      ),
      derive(test) {
        const anchor = comparison(test, places);
        const [a, b] = [need(anchor.args[left]), need(anchor.args[right])];
        need(a.kind !== 'null' && b.kind !== 'null');
        const ask = (first: Arg, second: Arg): Step => {
          const step = test.again(withArg(withArg(anchor, left, first), right, second));
          test.observerCalls.add(step.id);
          return step;
        };
        const type = traits.typeOf(comparer);
        const isProper = (arg: Arg): ReturnType<typeof test.isValid> =>
          arg.kind === 'ref' ? test.isValid(type, { kind: 'value', ref: arg.ref }) : literal(1);
        const sign = (step: Step, operator: '<' | '>' | '<='): ReturnType<typeof binary> =>
          binary(test.result(step), operator, literal(0));
        test.assume(isProper(a), isProper(b));
        const swapped = ask(b, a);
        if (orders) test.check('symmetry', binary(sign(anchor, '<'), '==', sign(swapped, '>')));
        test.check('symmetry', binary(meansEqual(test, anchor), '==', meansEqual(test, swapped)));
        const lifetimes = new Lifetimes(test.spec, test.steps);
        const others = lifetimes.objects.filter(
          (each) => each.type === type && each.state === 'live' && ![a, b].some((arg) => lifetimes.find(arg) === each),
        );
        for (const third of orders && !saying([comparer], /toleran|epsilon|within/i)
          ? test.some(others, 2).map(({ ref }) => refTo(ref))
          : []) {
          const onward = ask(b, third);
          test.check(
            'transitivity',
            sign(ask(a, third), '<='),
            sign(anchor, '<='),
            sign(onward, '<='),
            isProper(third),
          );
        }
        if (isPartial || a.kind !== 'ref' || test.steps.length > 16 || test.salt % 2 === 0) return;
        const replica = new Replica(test);
        replica.replayAll(test.before);
        test.check(
          'reflexivity',
          meansEqual(test, ask(a, replica.arg(a))),
          lifetimes.find(a)?.isStruct
            ? literal(saying([comparer], /\binvalid\b/) ? 0 : 1)
            : meansEqual(test, ask(a, a)),
        );
      },
    };
  },
};
