import { quotesOf } from '../../contracts/docs/phrases.js';
import { type CType, isByte } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
import { literal } from '../../program/expression.js';
import { type Arg, number, refIn, type Step, without } from '../../program/sequence.js';
import { identifiersIn } from '../../program/words.js';
import type { Key } from '../compare.js';
import { areAlike, type ValueSlot } from '../dataflow.js';
import { visibleChangers } from '../effects.js';
import { asGiven, compareRuns, type Replica, usesObject } from '../paired-runs.js';
import { caveat, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest, type SlotValue } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

const MOST_ITEMS = 64;

const bare = ({ spelling }: CType): string => spelling.replace(/^const /, '');
const pusherOf = (traits: ApiTraits, { object }: ValueSlot): Callable | undefined =>
  traits.spec.find(`${object}::push_back`);

/** Both take the same inputs, but that the last is many values for one and a single value for the other. */
function fit(traits: ApiTraits, batch: Callable, single: Callable): boolean {
  const [ours, theirs] = [traits.dataflow(batch).inputs, traits.dataflow(single).inputs];
  const [many, one] = [ours.at(-1), theirs.at(-1)];
  const isRestAlike =
    ours.length === theirs.length && ours.slice(0, -1).every((slot, at) => areAlike(slot, theirs[at]));
  if (!many || !one || !isRestAlike || many.type.kind !== 'pointer') return false;
  const pusher = pusherOf(traits, many);
  if (pusher) return areAlike(traits.dataflow(pusher).inputs[0], one);
  return many.kind === 'array'
    ? one.kind === 'number' && bare(many.type.to) === bare(one.type)
    : many.kind === 'bytes' && isByte(one.type);
}

function itemsOf(test: RelationTest, { arg, lengthArg }: SlotValue): Arg[] {
  const all: readonly Arg[] =
    arg.kind === 'array'
      ? arg.items
      : Array.from(need(arg.kind === 'text' && arg.text), (each) => number(each.charCodeAt(0)));
  const items = all.slice(0, lengthArg ? need(test.spec.valueOf(lengthArg)) : undefined);
  const isPlain = arg.kind === 'array' || items.every((item) => item.kind === 'number' && item.value < 128);
  return need(items.length <= MOST_ITEMS && isPlain && items);
}

/**
 * Replays the history without the vector, and then makes a call for each item that was put into it. A struct may have
 * been written again since, so the steps that make the items are put off too. Gives the number of items.
 */
function addEachItem(test: RelationTest, run: Replica, vector: SlotValue, add: (item: Key) => void): number {
  const { before, spec, traits } = test;
  const own = before.filter((step) => step.id === refIn(vector.arg)?.step || usesObject(step, vector.arg));
  const pushes = own.filter(({ op }) => op === pusherOf(traits, vector.slot)?.name);
  need(own.length === pushes.length + 1 && own[0]?.args.length === 0 && own.every(({ repeat }) => !repeat));
  const items = pushes.map((step) => test.input(step).arg).filter(({ kind }) => kind === 'ref');
  const isWrite = (step: Step): boolean =>
    spec.get(step.op).operation.kind === 'write' && items.some((item) => usesObject(step, item));
  const first = before.findIndex((step) => pushes.includes(step));
  const isUsedAgain = (item: Arg): boolean =>
    before.slice(first).some((step) => usesObject(step, item) && !isWrite(step) && !pushes.includes(step));
  const shared = items.filter(isUsedAgain);
  need(!before.slice(first).some((step) => isWrite(step) && shared.some((item) => usesObject(step, item))));
  const putOff = first < 0 ? [] : before.slice(first).filter((step) => pushes.includes(step) || isWrite(step));
  run.replayAll(before.filter((step) => !putOff.includes(step)));
  for (const step of putOff) {
    if (pushes.includes(step)) add({ ...test.input(step), arg: run.arg(test.input(step).arg) });
    else run.replay(step);
  }
  return pushes.length;
}

function hint(traits: ApiTraits, batch: Callable, single: Callable): string | undefined {
  if (quotesOf(batch).some(({ text }) => identifiersIn(text).includes(ownName(single.name))))
    return `the docs of ${batch.name} refer to ${single.name}`;
  return traits.words(single).some((word) => traits.words(batch).includes(word))
    ? 'their names have the same verb'
    : undefined;
}

/** One call with many values equals many calls with one. */
export const batchItems: Relation = {
  name: 'batch-items',
  paired: {
    hint,
    candidates: (traits, effects) =>
      visibleChangers(traits, effects).flatMap((batch) =>
        visibleChangers(traits, effects).map((single) => ({ members: [batch, single] })),
      ),
  },
  suggest: (traits) =>
    traits.pairs(
      (batch) =>
        traits.does(batch, 'takesItems') && traits.dataflow(batch).inputs.length === 1 && !traits.isQuery(batch),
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
        const inputs = test.inputs(test.anchor);
        const many = need(inputs.at(-1));
        need(inputs.slice(0, -1).every(({ arg }) => !refIn(arg)));
        let count = 0;
        compareRuns(test, {
          isNear: true,
          expected(run) {
            const add = (item: Key): void =>
              test.assumeSuccess(test.call(single, run.arg(test.subject), [...inputs.slice(0, -1), item]));
            if (many.slot.kind === 'object') count = addEachItem(test, run, many, add);
            else {
              run.replayAll(test.before);
              count = itemsOf(test, many).map((arg) => add({ arg })).length;
            }
          },
          actual: asGiven(test, (anchor) => test.assume(test.tookAll(anchor, literal(count)))),
          further: without(test.after, (step) => many.slot.kind === 'object' && usesObject(step, many.arg)),
        });
      },
    };
  },
};
