// What the relations share that cut the work of one call into parts.
import type { Callable } from '../program/api-spec.js';
import { contentOf, isBytes, number } from '../program/sequence.js';
import type { Key } from './compare.js';
import { areAlike } from './dataflow.js';
import { takesPlainValues } from './effects.js';
import { compareRuns, succeeding } from './paired-runs.js';
import { piecesOf } from './streams/pieces.js';
import type { LawCandidate } from './relation.js';
import { need, type RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

/**
 * How a call says how much to do: by an amount, by both ends of a range with or without the last, by a start and a
 * count, or by a place and the bytes that go there. A variant is one of these and the index of its first input.
 */
const FORMS = ['closed', 'open', 'run', 'amount', 'bytes'] as const;
type WorkExtent = { readonly form: (typeof FORMS)[number]; readonly at: number };

export const MOST_CALLS = 40;
/** Past this, a sum may rightly wrap or saturate where its parts do not. */
const LARGEST = 2 ** 31;

export function extentOf(traits: ApiTraits, callable: Callable, variant: string): WorkExtent | undefined {
  const [word, index] = variant.split(' ');
  const [form, at] = [FORMS.find((each) => each === word), Number(index)];
  const [first, second] = traits.dataflow(callable).inputs.slice(at);
  const role = callable.contract.roles[first?.position ?? -1];
  const isFree =
    role?.kind === 'number' &&
    !['truth', 'character'].includes(role.style) &&
    first?.type.kind === 'int' &&
    !first.type.group;
  const hasSecond =
    form === 'amount' ||
    (form === 'bytes'
      ? second?.kind === 'bytes'
      : form === 'run'
        ? second?.type.kind === 'int'
        : areAlike(first, second));
  return form && isFree && hasSecond && takesPlainValues(traits, callable) ? { form, at } : undefined;
}

export const variantsOf = (traits: ApiTraits, members: readonly [Callable, ...Callable[]]): LawCandidate[] =>
  FORMS.flatMap((form) => traits.dataflow(members[0]).inputs.map((_, at) => ({ members, variant: `${form} ${at}` })));

/** Where the anchor's work starts, and how many units it has. */
export function spanOf(test: RelationTest, { form, at }: WorkExtent): readonly [start: number, count: number] {
  const valueAt = (index: number): number => need(test.spec.valueOf(test.input(test.anchor, index).arg));
  const start = form === 'amount' ? 0 : valueAt(at);
  const count =
    form === 'amount' ? valueAt(at) : valueAt(at + 1) - (form === 'run' ? 0 : start - Number(form === 'closed'));
  need(Number.isSafeInteger(start) && Number.isSafeInteger(start + count) && (form !== 'amount' || count < LARGEST));
  return [start, count];
}

export const keysOf = (...values: number[]): Key[] => values.map((value) => ({ arg: number(value) }));

export function partsOfWork(test: RelationTest, extent: WorkExtent): Key[][] {
  const { form, at } = extent;
  if (form === 'bytes') {
    const start = need(test.spec.valueOf(test.input(test.anchor, at).arg));
    // A place may be counted in characters.
    const { arg } = test.input(test.anchor, at + 1);
    need(isBytes(arg) && !/[\x80-\xff]/.test(contentOf(arg)));
    const [head, tail] = piecesOf(test, test.anchor, test.input(test.anchor, at + 1));
    return [
      [...keysOf(start), head],
      [...keysOf(start + need(test.spec.valueOf(head.lengthArg))), tail],
    ];
  }
  const [start, count] = spanOf(test, extent);
  need(count >= 2);
  const cut = 1 + (test.salt % (count - 1));
  const part = (from: number, units: number): Key[] =>
    form === 'amount' ? keysOf(units) : keysOf(from, form === 'run' ? units : from + units - Number(form === 'closed'));
  return [part(start, cut), part(start + cut, count - cut)];
}

/** Checks that the calls, all of which must succeed, leave the object as the anchor does. */
export function compareWith(test: RelationTest, callable: Callable, calls: readonly (readonly Key[])[]): void {
  need(test.inputs(test.anchor).every(({ arg }) => arg.kind !== 'ref' && arg.kind !== 'rest'));
  compareRuns(test, {
    isNear: true,
    actual: succeeding(test),
    expected(run) {
      run.replayAll(test.before);
      for (const keys of test.isContrast ? calls.slice(0, -1) : calls)
        test.assumeSuccess(test.call(callable, run.arg(test.subject), keys));
    },
  });
}

export const SAME_WORK = 'the same work gives another result when it is cut into parts';
