import { saying } from '../../contracts/docs/phrases.js';
import { binary, literal, NIL } from '../../program/expression.js';
import { isHeldBy, Lifetimes } from '../../program/lifetimes.js';
import type { Callable } from '../../program/api-spec.js';
import { refTo, type Step, withArg } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { areAlike, type Port } from '../ports.js';
import { need, type Probe } from '../probe.js';
import { implied, type Relation, unless } from '../relation.js';
import { FIND, type Survey } from '../survey.js';

const PATH = /^(path|pointer|xpath|key)$/;
const POSITION = /^(index|position|pos)$/;
/** The position may be that of another value. */
const INEXACT =
  /\b(insert\w*|would|near\w*|closest|less|greater|smaller|larger|above|below|at (least|most)|bisect\w*|convert\w*|cast|ignor\w*|modulo|mask\w*)\b/i;

/** The one input and the one output of a question. */
function endsOf(survey: Survey, callable: Callable): readonly [Port, Port] | undefined {
  const { subject, inputs, outputs } = survey.ports(callable);
  const [[input], [output]] = [inputs, outputs];
  return subject >= 0 && input && output && inputs.length + outputs.length === 2 && survey.onlyAsks(callable)
    ? [input, output]
    : undefined;
}

/** An object is located by a path, and an integer by its position. */
function leadsBack(survey: Survey, locator: Callable, fetcher: Callable): boolean {
  const [member, place] = endsOf(survey, locator) ?? [];
  const [key, fetched] = endsOf(survey, fetcher) ?? [];
  if (!member || !place || !key || survey.typeOf(locator) !== survey.typeOf(fetcher)) return false;
  if (!survey.does(fetcher, FIND) || !areAlike(member, fetched)) return false;
  if (member.kind === 'object') {
    const nouns = [...survey.words(fetcher), ...words(key.name)];
    return (
      place.kind === 'bytes' &&
      areAlike(place, key) &&
      survey.words(locator).some((word) => PATH.test(word) && nouns.includes(word))
    );
  }
  const role = fetcher.contract.roles[key.position];
  return (
    [member, place].every(({ type }) => type.kind === 'int') &&
    survey.nouns(locator, /^(find|get|of|first|last)$/).every((word) => POSITION.test(word)) &&
    survey.does(locator, POSITION) &&
    survey.nouns(fetcher, FIND, /^(item|element|value)$/).length === 0 &&
    role?.kind === 'number' &&
    role.style === 'index' &&
    survey.size(survey.typeOf(locator)) !== undefined
  );
}

/** The anchor, asked about one of the objects that its own holds. */
function aboutMember(probe: Probe, { position, object }: Port): Step {
  const lifetimes = new Lifetimes(probe.spec, probe.before);
  const holder = need(lifetimes.find(probe.subject));
  const members = lifetimes.objects.filter(
    (each) => each.type === object && each.state === 'live' && isHeldBy(each.holder, holder),
  );
  return withArg(probe.anchor, position, refTo(need(probe.some(members, 1)[0]).ref));
}

/** The path or position that is given for a member leads back into the container. */
export const locateFetch: Relation = {
  name: 'locate-fetch',
  suggest: (survey) =>
    survey
      .pairs(
        (locator) => survey.does(locator, PATH) || survey.does(locator, POSITION),
        (fetcher) => survey.does(fetcher, FIND),
      )
      .filter(([locator, fetcher]) => locator && fetcher && leadsBack(survey, locator, fetcher)),
  instantiate(survey, [locator, fetcher]) {
    if (!locator || !fetcher || !leadsBack(survey, locator, fetcher)) return undefined;
    const [member] = need(endsOf(survey, locator));
    const isPath = member.kind === 'object';
    return {
      statement: `${fetcher.name} finds ${isPath ? 'a member' : 'the value'} at the place that ${locator.name} gives`,
      support: unless(implied(locator, fetcher), isPath ? undefined : saying([locator], INEXACT)),
      derive(probe) {
        const located = isPath ? aboutMember(probe, member) : probe.anchor;
        probe.keep(...probe.before, located);
        const place = need(probe.outputs(located)[0]);
        probe.assume(probe.succeeded(located));
        if (isPath) {
          probe.assume(binary(place.value, '!=', NIL), probe.isWhole(located, place));
          const [found] = probe.outputs(probe.call(fetcher, probe.subject, [place]));
          // Of two members with one name, a path may lead to either.
          return probe.check('member', binary(need(found).value, '!=', NIL));
        }
        const size = probe.result(probe.call(need(survey.size(survey.typeOf(locator))), probe.subject));
        probe.assume(binary(place.value, '>=', literal(0)), binary(place.value, '<', size));
        const fetched = probe.call(fetcher, probe.subject, [place]);
        const [[found], [sought]] = [probe.outputs(fetched), probe.inputs(located)];
        probe.check('value', binary(need(found).value, '==', need(sought).value), probe.succeeded(fetched));
      },
    };
  },
};
