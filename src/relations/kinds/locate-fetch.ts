import type { Callable } from '../../program/api-spec.js';
import { binary, literal, NIL } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { isHeldBy, Lifetimes } from '../../program/lifetimes.js';
import { refTo, type Step, withArg } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { areAlike, type ValueSlot } from '../dataflow.js';
import { caveat, implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** The one input and the one output of a query. */
function endsOf(traits: ApiTraits, callable: Callable): readonly [ValueSlot, ValueSlot] | undefined {
  const { subject, inputs, outputs } = traits.dataflow(callable);
  const [[input], [output]] = [inputs, outputs];
  return subject >= 0 && input && output && inputs.length + outputs.length === 2 && traits.isQuery(callable)
    ? [input, output]
    : undefined;
}

/** An object is located by a path, and an integer by its position. */
function leadsBack(traits: ApiTraits, locator: Callable, fetcher: Callable): boolean {
  const [member, place] = endsOf(traits, locator) ?? [];
  const [key, fetched] = endsOf(traits, fetcher) ?? [];
  if (!member || !place || !key || traits.typeOf(locator) !== traits.typeOf(fetcher)) return false;
  if (!traits.does(fetcher, 'finds') || !areAlike(member, fetched)) return false;
  if (member.kind === 'object') {
    const nouns = [...traits.words(fetcher), ...words(key.name)];
    return (
      place.kind === 'bytes' &&
      areAlike(place, key) &&
      traits.words(locator).some((word) => namedOnly('route', word) && nouns.includes(word))
    );
  }
  const role = fetcher.contract.roles[key.position];
  return (
    [member, place].every(({ type }) => type.kind === 'int') &&
    traits.does(locator, 'locates') &&
    [locator, fetcher].every((each) => traits.nouns(each, 'locates', 'finds', 'filler') === '') &&
    role?.kind === 'number' &&
    role.style === 'index' &&
    traits.size(traits.typeOf(locator)) !== undefined
  );
}

/** The anchor, with one of the members of its container as the argument. */
function aboutMember(test: RelationTest, { position, object }: ValueSlot): Step {
  const lifetimes = new Lifetimes(test.spec, test.before);
  const holder = need(lifetimes.find(test.subject));
  const members = lifetimes.objects.filter(
    (each) => each.type === object && each.state === 'live' && isHeldBy(each.holder, holder),
  );
  return withArg(test.anchor, position, refTo(need(test.some(members, 1)[0]).ref));
}

/** The path or position that is given for a member leads back into the container. */
export const locateFetch: Relation = {
  name: 'locate-fetch',
  suggest: (traits) =>
    traits.pairs(
      (locator) => traits.does(locator, 'route', 'locates'),
      (fetcher) => traits.does(fetcher, 'finds'),
    ),
  instantiate(traits, locator, fetcher) {
    if (!leadsBack(traits, locator, fetcher)) return undefined;
    const [member] = need(endsOf(traits, locator));
    const isPath = member.kind === 'object';
    return {
      statement: `${fetcher.name} finds ${isPath ? 'a member' : 'the value'} at the place that ${locator.name} gives`,
      support: unless(implied(locator, fetcher), isPath ? undefined : caveat([locator], 'inexact')),
      derive(test) {
        const located = isPath ? aboutMember(test, member) : test.anchor;
        test.keep(...test.before, located);
        const place = test.output(located);
        test.assumeSuccess(located);
        if (isPath) {
          test.assume(binary(place.value, '!=', NIL), test.isWhole(located, place));
          const [found] = test.outputs(test.call(fetcher, test.subject, [place]));
          // Of two members with one name, a path may lead to either.
          return test.check('member', binary(need(found).value, '!=', NIL));
        }
        const size = test.ask(need(traits.size(traits.typeOf(locator))));
        test.assume(binary(place.value, '>=', literal(0)), binary(place.value, '<', size));
        const fetched = test.call(fetcher, test.subject, [place]);
        const [[found], [sought]] = [test.outputs(fetched), test.inputs(located)];
        test.check('value', binary(need(found).value, '==', need(sought).value), test.succeeded(fetched));
      },
    };
  },
};
