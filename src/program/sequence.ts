// The program model: a sequence of calls as plain data, like a syzkaller program.
import type { Claim } from './expression.js';
import type { Numeral } from './numeral.js';
import type { Ref } from './ref.js';

export type { Ref };

/** A recipe for bytes, one character to a byte. The buffer always ends with one more byte, a zero. */
export type Bytes =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'repeat'; readonly text: string; readonly size: number }
  | { readonly kind: 'noise'; readonly size: number; readonly symbols: number };

export const SCRIPTS = [
  'zero',
  'one',
  'compare',
  'allocate',
  'reallocate',
  'release',
  'feed',
  'collect',
  'jump',
  'equal',
  'hash',
] as const;
export type Script = (typeof SCRIPTS)[number];

export type Arg =
  | Bytes
  | Numeral
  /** Named constants, joined by `|`. */
  | { readonly kind: 'constant'; readonly names: readonly string[] }
  | { readonly kind: 'null' }
  /** Room for `size` elements of output. */
  | { readonly kind: 'space'; readonly size: number }
  /** Of numbers, of strings, or of one object several times. */
  | { readonly kind: 'array'; readonly items: readonly Arg[] }
  /** The address of a variable that the call may read and write. */
  | { readonly kind: 'cell'; readonly initial: Arg }
  | { readonly kind: 'callback'; readonly script: Script }
  | { readonly kind: 'ref'; readonly ref: Ref }
  /** `total` less an earlier value: how much of a buffer was used. */
  | { readonly kind: 'rest'; readonly total: number; readonly ref: Ref };

export interface Step {
  /** Unique in its sequence, and kept when steps around it come and go. */
  readonly id: number;
  /** The name of an Operation. */
  readonly op: string;
  readonly args: readonly Arg[];
  /**
   * Calls again while the result equals `while`, at most `limit` times in all. With no `while` the result is ignored,
   * and the argument at `counts` is another in each round. See loops.ts.
   */
  readonly repeat?: { readonly while?: number; readonly limit: number; readonly counts?: number };
}

/** A claim about the values of a sequence, judged after one of its steps. */
export interface Check extends Claim {
  readonly step: number;
  /** Names what is compared, in a way that outlasts changes to the sequence. */
  readonly label: string;
  /** It counts only if the step with this id threw. */
  readonly thrower?: number;
}

/** What fresh memory is to hold in one run. */
export interface Fill {
  readonly byte: number;
  /** `fields` are the short stretches of a new object that the call which made it left unset. */
  readonly of: 'heap' | 'stack' | 'both' | 'fields';
  /** The index of the only step whose fresh memory it is for. */
  readonly at?: number;
}

/** Straight-line code, by names alone, so that it means the same against any build. */
export interface Sequence {
  readonly steps: readonly Step[];
  readonly cleanup: readonly Step[];
  readonly checks?: readonly Check[];
  /**
   * By id, the steps that two compared runs have in common, each with the id of the step that it replays. The checks
   * stand even if these throw.
   */
  readonly replays?: ReadonlyMap<number, number>;
  /** The switch to turn on, in a build that has mutants. */
  readonly mutant?: number;
  readonly fill?: Fill;
}

/** Stands for a step's result where an argument's position is expected. */
export const RESULT = -1;
export const MAX_ARGS = 15;
/** Cleanup included. */
export const MAX_STEPS = 192;
/** The most promises of one function, and the most checks after one step. */
export const MAX_CLAIMS = 32;
export const NULL: Arg = { kind: 'null' };

export const number = (value: number): Arg => ({ kind: 'number', value });
export const text = (value: string): Bytes => ({ kind: 'text', text: value });
export const refTo = (ref: Ref): Arg => ({ kind: 'ref', ref });
export const refAt = (step: number, position: number): Ref =>
  position === RESULT ? { step } : { step, arg: position };
export const keyOf = ({ step, arg = RESULT }: Ref): number => step * (MAX_ARGS + 1) + arg + 1;
export const allSteps = ({ steps, cleanup }: Sequence): Step[] => [...steps, ...cleanup];
export const isBytes = (arg: Arg): arg is Bytes => arg.kind === 'text' || arg.kind === 'repeat' || arg.kind === 'noise';
export const nextId = (steps: readonly Step[]): number => steps.reduce((most, { id }) => Math.max(most, id + 1), 0);

export function refIn(arg: Arg | undefined): Ref | undefined {
  if (arg?.kind === 'cell') return refIn(arg.initial);
  if (arg?.kind === 'array') return refIn(arg.items[0]);
  return arg?.kind === 'ref' || arg?.kind === 'rest' ? arg.ref : undefined;
}

/** How many elements a buffer argument holds, not counting the zero after bytes. */
export function lengthOf(arg: Arg | undefined): number | undefined {
  if (arg?.kind === 'null') return 0;
  if (arg?.kind === 'text') return arg.text.length;
  if (arg?.kind === 'array') return arg.items.length;
  return arg && 'size' in arg ? arg.size : undefined;
}

export function textsIn(steps: readonly Step[]): string[] {
  const texts: string[] = [];
  for (const { args } of steps) for (const arg of args) if (arg.kind === 'text') texts.push(arg.text);
  return texts;
}

/** At most about how many items the steps put into their objects: one for each call, or for each item of its array. */
export const itemsIn = (steps: readonly Step[]): number =>
  steps.reduce(
    (total, { args, repeat }) =>
      total + (repeat?.limit ?? 1) * Math.max(1, ...args.map((arg) => (arg.kind === 'array' ? arg.items.length : 0))),
    0,
  );

/** The same call under another id or with other arguments. A spread is slower, and gives objects of many shapes. */
export const stepLike = ({ op, repeat }: Omit<Step, 'id'>, id: number, args: readonly Arg[]): Step =>
  repeat ? { id, op, args, repeat } : { id, op, args };

export const withArg = (step: Step, index: number, arg: Arg): Step =>
  stepLike(step, step.id, step.args.with(index, arg));

/** Without the steps that `isDropped` picks, and without all that use their values. */
export function without(
  steps: readonly Step[],
  isDropped: (step: Step, index: number) => boolean,
  gone = new Set<number>(),
): Step[] {
  return steps.filter((step, index) => {
    if (!isDropped(step, index) && !step.args.some((arg) => gone.has(refIn(arg)?.step ?? -1))) return true;
    gone.add(step.id);
    return false;
  });
}

/** Without the steps from index `from` up to `to`, but for those whose values are still used. */
export function withoutUnused(steps: readonly Step[], from: number, to: number): Step[] {
  const used = new Set<number | undefined>();
  const kept = steps.toReversed().filter(({ id, args }, back) => {
    const index = steps.length - 1 - back;
    if (index >= from && index < to && !used.has(id)) return false;
    for (const arg of args) used.add(refIn(arg)?.step);
    return true;
  });
  return kept.reverse();
}

/** These ids, and those of all the steps whose values they need. */
export function withSources(steps: readonly Step[], ids: Iterable<number>): Set<number> {
  const all = new Set(ids);
  for (const { id, args } of steps.toReversed())
    for (const ref of all.has(id) ? args.flatMap((arg) => refIn(arg) ?? []) : []) all.add(ref.step);
  return all;
}

function withRefs(arg: Arg, change: (ref: Ref) => Ref): Arg {
  if (arg.kind === 'ref') return refTo(change(arg.ref));
  if (arg.kind === 'cell') return { kind: 'cell', initial: withRefs(arg.initial, change) };
  if (arg.kind === 'array') return { kind: 'array', items: arg.items.map((item) => withRefs(item, change)) };
  return arg.kind === 'rest' ? { ...arg, ref: change(arg.ref) } : arg;
}

export function mapRefs(step: Step, change: (ref: Ref) => Ref): Step {
  const args = step.args.map((arg) => withRefs(arg, change));
  return stepLike(step, step.id, args);
}

/** Numbers the steps from `first`, so that equal programs are equal data. */
export function renumber({ steps, cleanup }: Sequence, first = 0): Sequence {
  const ids = new Map([...steps, ...cleanup].map(({ id }, index) => [id, first + index]));
  const moved = (step: Step): Step => ({
    ...mapRefs(step, (ref) => ({ ...ref, step: ids.get(ref.step) ?? -1 })),
    id: ids.get(step.id) ?? -1,
  });
  return { steps: steps.map(moved), cleanup: cleanup.map(moved) };
}

/** Roughly how much a reader must take in. A plain step weighs 1. */
export function weightOf({ steps }: Sequence): number {
  const weigh = (arg: Arg): number => {
    if (arg.kind === 'text') return (arg.text.length + 3 * (arg.text.match(/[^\x20-\x7e]/g)?.length ?? 0)) / 30;
    return arg.kind === 'array' ? arg.items.length / 5 : isBytes(arg) ? 1 : 0;
  };
  // A call that takes one object twice shows less than it would with two objects, so it counts as heavier.
  const repeats = (args: readonly Arg[]): number => {
    const keys = args.flatMap((arg) => (arg.kind === 'ref' ? [keyOf(arg.ref)] : []));
    return keys.length - new Set(keys).size;
  };
  return steps.reduce(
    (total, { args, repeat }) =>
      args.reduce((sum, arg) => sum + weigh(arg), total + (repeat ? 4 : 1) + 3 * repeats(args)),
    0,
  );
}

/** The bytes of a recipe, as runtime/suite/holdfast_data.h makes them. */
export function contentOf(bytes: Bytes): string {
  if (bytes.kind !== 'noise') return bytes.kind === 'text' ? bytes.text : ''.padEnd(bytes.size, bytes.text);
  let state = bytes.symbols;
  const next = (): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return 97 + (((state >>> 16) * bytes.symbols) >>> 16);
  };
  return Buffer.from(Array.from({ length: bytes.size }, next)).toString('latin1');
}
