import type { Callable } from '../../program/api-spec.js';
import { number, type Step, text } from '../../program/sequence.js';
import { checkSameAnswers, type Key } from '../compare.js';
import { areAlike, type ValueSlot } from '../dataflow.js';
import { refersTo, shareAnEffect, takesPlainValues, visibleChangers } from '../effects.js';
import { compareRuns, succeeding } from '../paired-runs.js';
import { type Effects, caveat, type LawCandidate, type Relation, tried, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import { onlyAsks } from '../sight.js';
import type { ApiTraits } from '../traits.js';

/**
 * A variant has a list for each function after the first, which says where each of its inputs comes from: `$2` is an
 * input of the first function, and anything else is a fixed value.
 */
const listsIn = (variant: string): string[][] => variant.split(';').map((list) => list.split(',').filter(Boolean));
const EMPTY = '""';
const MOST_FIXED = 2;
const MOST_INPUTS = 5;
/** Pairs of functions are tried as the parts of a third only where they are this few. */
const MOST_CHANGERS = 16;

const indexOf = (source: string): number => (source.startsWith('$') ? Number(source.slice(1)) : -1);

/** The ways to fill `wanted` from `given` in their order, with at most `spare` values that are fixed or repeated. */
function fillings(given: readonly ValueSlot[], wanted: readonly ValueSlot[], spare: number, next = 0): string[][] {
  const [slot, ...rest] = wanted;
  if (!slot) return [[]];
  const taken = given.flatMap((each, index) =>
    index >= next && areAlike(each, slot)
      ? fillings(given, rest, spare, index + 1).map((tail) => [`$${index}`, ...tail])
      : [],
  );
  const repeated = slot.kind === 'number' && areAlike(given[next - 1], slot) ? [`$${next - 1}`] : [];
  const fixed = spare === 0 ? [] : slot.kind === 'bytes' ? [EMPTY] : ['0', '1', ...repeated];
  return [
    ...taken,
    ...fixed.flatMap((value) => fillings(given, rest, spare - 1, next).map((tail) => [value, ...tail])),
  ];
}

function ways(traits: ApiTraits, first: Callable, others: readonly Callable[], spare: number): LawCandidate[] {
  const { inputs } = traits.dataflow(first);
  return others
    .map((other) => fillings(inputs, traits.dataflow(other).inputs, spare))
    .reduce<string[][][]>((all, lists) => all.flatMap((head) => lists.map((list) => [...head, list])), [[]])
    .filter((lists) => inputs.every((_, index) => lists.flat().includes(`$${index}`)))
    .filter((lists) =>
      others.every(
        (other, at) =>
          !areAlike(inputs[0], traits.dataflow(other).inputs[0]) ||
          lists[at]?.[0] === '$0' ||
          inputs[0]?.kind === 'number',
      ),
    )
    .map((lists) => ({ members: [first, ...others], variant: lists.join(';') }));
}

function candidates(traits: ApiTraits, effects: Effects): LawCandidate[] {
  const inputs = (each: Callable): number => traits.dataflow(each).inputs.length;
  const isPlain = (each: Callable): boolean => takesPlainValues(traits, each) && inputs(each) <= MOST_INPUTS;
  const changers = visibleChangers(traits, effects).filter(isPlain);
  const queries = effects.calls.filter((each) => onlyAsks(traits, each) && isPlain(each));
  const isMoreGeneral = (long: Callable, short: Callable): boolean =>
    inputs(long) > inputs(short) && inputs(long) <= inputs(short) + MOST_FIXED;
  const answerAlike = (a: Callable, b: Callable): boolean =>
    areAlike(traits.dataflow(a).outputs[0], traits.dataflow(b).outputs[0]);
  const special = (group: readonly Callable[], isNear: (a: Callable, b: Callable) => boolean): LawCandidate[] =>
    group.flatMap((short) =>
      group
        .filter((long) => isMoreGeneral(long, short) && isNear(short, long))
        .flatMap((long) => ways(traits, short, [long], inputs(long) - inputs(short))),
    );
  const inTurn = (changers.length > MOST_CHANGERS ? [] : changers).flatMap((whole) => {
    const parts = changers.filter(
      (part) => inputs(part) < inputs(whole) && inputs(part) > 0 && shareAnEffect(effects, whole, part),
    );
    return parts.flatMap((a) => parts.flatMap((b) => (a === b ? [] : ways(traits, whole, [a, b], 0))));
  });
  return [...special(changers, (a, b) => shareAnEffect(effects, a, b)), ...special(queries, answerAlike), ...inTurn];
}

function keysFrom(test: RelationTest, list: readonly string[]): Key[] {
  return list.map((source) => {
    if (indexOf(source) < 0)
      return source === EMPTY ? { arg: text(''), lengthArg: number(0) } : { arg: number(Number(source)) };
    const datum = test.input(test.anchor, indexOf(source));
    return need(datum.arg.kind !== 'ref' && datum.arg.kind !== 'rest' && datum);
  });
}

function hintOf(traits: ApiTraits, first: Callable, others: readonly Callable[]): string | undefined {
  if (others.every((other) => refersTo(first, other))) return `the docs of ${first.name} refer to the other calls`;
  const [out, back] = others;
  if (traits.does(first, 'replaces') && out && back && traits.does(out, 'removes') && traits.does(back, 'adds'))
    return 'the names say that to replace is to remove and then to add';
  const isVariant = (other: Callable): boolean =>
    traits.words(first).every((word) => traits.words(other).includes(word));
  return others.every(isVariant) ? 'the names differ only by an addition' : undefined;
}

/** A function does what a more general one does with some arguments fixed, or what two others do in turn. */
export const standsFor: Relation = {
  name: 'stands-for',
  isFitted: true,
  weight: 1.5,
  paired: { candidates, hasOneVariant: true },
  instantiateVariant(traits, variant, first, ...others) {
    const lists = listsIn(variant);
    const { inputs } = traits.dataflow(first);
    const calls = others.map(({ name }, index) => {
      const values = (lists[index] ?? []).map((source) => inputs[indexOf(source)]?.name ?? source);
      return `${name} with ${values.join(', ')}`;
    });
    return {
      statement: `${first.name} does what ${calls.join(' and then ')} does`,
      support: unless(tried(hintOf(traits, first, others)), caveat([first], 'difference')),
      derive(test) {
        const callOn = (subject: RelationTest['subject']): Step[] =>
          others.map((other, index) => test.call(other, subject, keysFrom(test, need(lists[index]))));
        if (onlyAsks(traits, first)) {
          test.keep(...test.before, test.anchor);
          const step = need(callOn(test.subject)[0]);
          // Each may have its own way to say that there is no answer.
          test.assumeSuccess(test.anchor, step);
          return checkSameAnswers(test, test.anchor, step, { isNear: true });
        }
        compareRuns(test, {
          isNear: true,
          actual: succeeding(test),
          expected(run) {
            run.replayAll(test.before);
            test.assumeSuccess(...callOn(run.arg(test.subject)));
          },
        });
      },
    };
  },
};
