// The meanings that a function's types allow, each with the ways to bind its slots to the function's inputs.
import type { Layout } from '../../../relations/models/contents.js';
import type { RowMeaning, Slot } from '../../../relations/models/meaning.js';
import { FULL_ROOM, type Input, isReadOnly, type PlainFunction } from '../../../relations/models/methods.js';
import type { Setting } from '../../../relations/models/model.js';
import { AS_ON_TWIN, vocabularyOf } from '../../../relations/models/vocabulary.js';
import type { Conjecture } from './operands.js';

/** A function with some of its inputs held. */
export type HeldForm = Pick<Conjecture, 'method' | 'settings'>;

const MOST_OPTIONS = 5;

/** An enum or a truth chooses what the function does, so each of its values has a meaning of its own. */
export function formsOf(method: PlainFunction): HeldForm[] {
  const options = method.inputs.map((input) => (input.sort === 'number' && input.options) || []);
  const settings = options.map(([first]): Setting => first ?? null);
  const at = options.findIndex(({ length }) => length > 0);
  const all = at < 0 ? [settings] : (options[at] ?? []).slice(0, MOST_OPTIONS).map((each) => settings.with(at, each));
  return all.map((each) => ({ method, settings: each }));
}

/**
 * What to try where no meaning takes every input, in groups that stand together: a buffer is ample, a number is the
 * length of the text before it, or the last number is a flag or an option.
 */
export function narrowedForms({ method, settings }: HeldForm): HeldForm[][] {
  const { inputs } = method;
  const isFree = (at: number): boolean => settings[at] === null && inputs[at]?.sort === 'number';
  const room = inputs.findIndex((input) => input.sort === 'number' && input.isRoom);
  const length = inputs.findIndex((_, at) => {
    const before = inputs[at - 1];
    return isFree(at) && before?.sort === 'text' && !before.isCounted;
  });
  const flagged = (held: readonly Setting[]): Setting[][][] => {
    const last = held.length - 1;
    const values = isReadOnly(method) || inputs.some(({ sort }) => sort === 'peer') ? [0n, 1n] : [0n];
    return last > 0 && last !== room && isFree(last) && held[last] === null
      ? [values.map((value) => held.with(last, value))]
      : [];
  };
  const ample = room < 0 ? [] : [[settings.with(room, BigInt(FULL_ROOM))]];
  const measured = length < 0 ? [] : [settings.with(length, 'length')];
  const groups = [...ample, ...flagged(settings), ...measured.flatMap((each) => [[each], ...flagged(each)])];
  return groups.map((group) => group.map((each) => ({ method, settings: each })));
}

function accepts({ columns, isBytes }: Layout, slot: Slot, input: Input): boolean {
  if (input.sort === 'peer') return slot === 'items' || slot === 'peer';
  if (input.sort === 'handle') return slot === 'handle';
  if (input.sort === 'number' && input.isRoom) return slot === 'count';
  if (typeof slot === 'number') return input.sort === columns[slot]?.sort;
  if (slot !== 'items') return input.sort === (slot === 'prefix' ? 'text' : slot === 'peer' ? 'peer' : 'number');
  if (input.sort !== 'list') return isBytes && input.sort === 'text';
  return input.columns.map(({ sort }) => sort).join() === columns.map(({ sort }) => sort).join();
}

/** Those that keep the order of the inputs come first. */
function bindings(
  layout: Layout,
  slots: readonly Slot[],
  inputs: readonly Input[],
  free: readonly number[],
): number[][] {
  const [slot, ...others] = slots;
  if (slot === undefined) return [[]];
  return free.flatMap((at) => {
    const input = inputs[at];
    const rest = free.filter((each) => each !== at);
    return input && accepts(layout, slot, input)
      ? bindings(layout, others, inputs, rest).map((tail) => [at, ...tail])
      : [];
  });
}

export function guessesFor(
  layout: Layout,
  form: HeldForm,
  isWanted: (meaning: RowMeaning) => unknown = () => true,
): Conjecture[] {
  const { method, settings } = form;
  const free = settings.flatMap((each, at) => (each === null ? [at] : []));
  const isMade = method.made !== undefined;
  const givesRows = isMade || method.outputs.some(({ kind }) => kind === 'text' || kind === 'buffer');
  const isPossible = ({ slots, changes, isOnCopy }: RowMeaning): boolean =>
    slots.length === free.length &&
    (changes
      ? !isReadOnly(method) && method.cursor !== 'opens'
      : isOnCopy
        ? givesRows
        : isMade || method.outputs.length > 0);
  return [...vocabularyOf(layout).meanings.values()]
    .filter((meaning) => meaning !== AS_ON_TWIN && isPossible(meaning) && isWanted(meaning))
    .flatMap((meaning) =>
      bindings(layout, meaning.slots, method.inputs, free).map((binding) => ({ ...form, meaning, binding })),
    );
}
