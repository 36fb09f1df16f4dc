import { isByte } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { literal } from '../../program/expression.js';
import { type Arg, number } from '../../program/sequence.js';
import { asGiven, compareRuns } from '../paired-runs.js';
import { caveat, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

const MOST_ITEMS = 8;

function fit(traits: ApiTraits, batch: Callable, single: Callable): boolean {
  const [[many, ...others], [one, ...rest]] = [traits.dataflow(batch).inputs, traits.dataflow(single).inputs];
  if (!many || !one || others.length + rest.length > 0 || many.type.kind !== 'pointer') return false;
  if (many.kind === 'array')
    return many.type.to.spelling.replace(/^const /, '') === one.type.spelling.replace(/^const /, '');
  return many.kind === 'bytes' && isByte(one.type);
}

/** One call with many values equals many calls with one. */
export const batchItems: Relation = {
  name: 'batch-items',
  suggest: (traits) =>
    traits.pairs(
      (batch) => traits.does(batch, 'takesItems') && !traits.isQuery(batch),
      (single, batch) => {
        const [ours, theirs] = [batch, single].map((each) =>
          traits.nouns(each, 'appends', 'many', 'bytes', 'single').replace(/s$/, ''),
        );
        return traits.does(single, 'takesItems') && fit(traits, batch, single) && ours === theirs;
      },
    ),
  instantiate(traits, batch, single) {
    if (!fit(traits, batch, single)) return undefined;
    const [ours, theirs] = [batch, single].map((each) => caveat([each], 'eviction'));
    return {
      statement: `${batch.name} does what ${single.name} does for each value in turn`,
      support: ifSuccessKnown(
        unless(implied(batch, single), ours?.text === theirs?.text ? undefined : (ours ?? theirs)),
        single,
      ),
      derive(test) {
        const { arg, lengthArg } = test.input(test.anchor);
        const all: readonly Arg[] =
          arg.kind === 'array'
            ? arg.items
            : Array.from(need(arg.kind === 'text' && arg.text), (each) => number(each.charCodeAt(0)));
        const items = all.slice(0, lengthArg ? need(test.spec.valueOf(lengthArg)) : undefined);
        need(
          items.length <= MOST_ITEMS &&
            (arg.kind === 'array' || items.every((item) => item.kind === 'number' && item.value < 128)),
        );
        compareRuns(test, {
          isNear: true,
          expected(run) {
            run.replayAll(test.before);
            for (const item of items) test.assumeSuccess(test.call(single, run.arg(test.subject), [{ arg: item }]));
          },
          actual: asGiven(test, (anchor) => test.assume(test.tookAll(anchor, literal(items.length)))),
        });
      },
    };
  },
};
