import { saying } from '../../contracts/docs/phrases.js';
import { binary, literal } from '../../program/expression.js';
import { Lifetimes } from '../../program/lifetimes.js';
import { type Arg, refTo, type Step, withArg } from '../../program/sequence.js';
import { comparison, isComparer, isOrdering, meansEqual, operandsOf } from '../equality.js';
import { need } from '../probe.js';
import { law, type Relation, UNMENTIONED, unless } from '../relation.js';
import { Track } from '../twins.js';

/** Equality is symmetric, an ordering is antisymmetric and transitive, and what is made in the same way is equal. */
export const equalitySymmetric: Relation = {
  name: 'equality-symmetric',
  suggest: (survey) => survey.calls.filter((each) => isComparer(survey, each)).map((each) => [each]),
  instantiate(survey, [comparer]) {
    const places = comparer && operandsOf(survey, comparer);
    if (!comparer || !places) return undefined;
    const [left, right] = places;
    const orders = isOrdering(survey, comparer);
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
      derive(probe) {
        const anchor = comparison(probe, places);
        const [a, b] = [need(anchor.args[left]), need(anchor.args[right])];
        need(a.kind !== 'null' && b.kind !== 'null');
        const ask = (first: Arg, second: Arg): Step => {
          const step = probe.again(withArg(withArg(anchor, left, first), right, second));
          probe.observerCalls.add(step.id);
          return step;
        };
        const type = survey.typeOf(comparer);
        const isProper = (arg: Arg): ReturnType<typeof probe.isValid> =>
          arg.kind === 'ref' ? probe.isValid(type, { kind: 'value', ref: arg.ref }) : literal(1);
        const sign = (step: Step, operator: '<' | '>' | '<='): ReturnType<typeof binary> =>
          binary(probe.result(step), operator, literal(0));
        probe.assume(isProper(a), isProper(b));
        const swapped = ask(b, a);
        if (orders) probe.check('symmetry', binary(sign(anchor, '<'), '==', sign(swapped, '>')));
        probe.check('symmetry', binary(meansEqual(probe, anchor), '==', meansEqual(probe, swapped)));
        const lifetimes = new Lifetimes(probe.spec, probe.steps);
        const others = lifetimes.objects.filter(
          (each) => each.type === type && each.state === 'live' && ![a, b].some((arg) => lifetimes.find(arg) === each),
        );
        for (const third of orders && !saying([comparer], /toleran|epsilon|within/i)
          ? probe.some(others, 2).map(({ ref }) => refTo(ref))
          : []) {
          const onward = ask(b, third);
          probe.check(
            'transitivity',
            sign(ask(a, third), '<='),
            sign(anchor, '<='),
            sign(onward, '<='),
            isProper(third),
          );
        }
        if (isPartial || a.kind !== 'ref' || probe.steps.length > 16 || probe.salt % 2 === 0) return;
        const twin = new Track(probe);
        twin.replayAll(probe.before);
        probe.check(
          'reflexivity',
          meansEqual(probe, ask(a, twin.arg(a))),
          lifetimes.find(a)?.isStruct
            ? literal(saying([comparer], /\binvalid\b/) ? 0 : 1)
            : meansEqual(probe, ask(a, a)),
        );
      },
    };
  },
};
