import { isByte } from '../../program/api.js';
import { literal } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, number } from '../../program/sequence.js';
import { evictionOf } from '../keyed.js';
import { need } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { ADD, type Survey } from '../survey.js';
import { asGiven, compareTwins } from '../twins.js';

const MANY =
  /^(all|many|array|n|batch|bulk|multiple|multi|items|values|elements|bytes|data|extend|buf|buffer|block|str|string)$/;
const ONE = /^(one|single|item|value|element|byte|char|c)$/;
const VERB = new RegExp(`${ADD.source}|^(write|update|feed|extend)$`);
const MOST_ITEMS = 8;

function fit(survey: Survey, batch: Callable, single: Callable): boolean {
  const [[many, ...others], [one, ...rest]] = [survey.ports(batch).inputs, survey.ports(single).inputs];
  if (!many || !one || others.length + rest.length > 0 || many.type.kind !== 'pointer') return false;
  if (many.kind === 'array')
    return many.type.to.spelling.replace(/^const /, '') === one.type.spelling.replace(/^const /, '');
  return many.kind === 'bytes' && isByte(one.type);
}

/** One call with many values equals many calls with one. */
export const batchItems: Relation = {
  name: 'batch-items',
  suggest: (survey) =>
    survey.pairs(
      (batch) => survey.does(batch, VERB) && !survey.onlyAsks(batch),
      (single, batch) => {
        const [ours, theirs] = [survey.nouns(batch, MANY), survey.nouns(single, ONE)];
        const isSynonym = [...ours, ...theirs].every((word) => /^(add|push|append|put|write|enqueue|back)$/.test(word));
        return (
          survey.does(single, VERB) &&
          fit(survey, batch, single) &&
          (isSynonym || ours.join().replace(/s$/, '') === theirs.join())
        );
      },
    ),
  instantiate(survey, [batch, single]) {
    if (!batch || !single || !fit(survey, batch, single)) return undefined;
    const isShared = evictionOf(batch)?.text === evictionOf(single)?.text;
    return {
      statement: `${batch.name} does what ${single.name} does for each value in turn`,
      support: ifSuccessKnown(
        unless(implied(batch, single), isShared ? undefined : (evictionOf(batch) ?? evictionOf(single))),
        single,
      ),
      derive(probe) {
        const { arg, lengthArg } = need(probe.inputs(probe.anchor)[0]);
        const all: readonly Arg[] =
          arg.kind === 'array'
            ? arg.items
            : Array.from(need(arg.kind === 'text' && arg.text), (each) => number(each.charCodeAt(0)));
        const items = all.slice(0, lengthArg ? need(probe.spec.valueOf(lengthArg)) : undefined);
        need(
          items.length <= MOST_ITEMS &&
            (arg.kind === 'array' || items.every((item) => item.kind === 'number' && item.value < 128)),
        );
        compareTwins(probe, {
          isNear: true,
          expected(track) {
            track.replayAll(probe.before);
            for (const item of items)
              probe.assume(probe.succeeded(probe.call(single, track.arg(probe.subject), [{ arg: item }])));
          },
          actual: asGiven(probe, (anchor) => probe.assume(probe.tookAll(anchor, literal(items.length)))),
        });
      },
    };
  },
};
