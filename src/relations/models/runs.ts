// The meanings of a sorted set of integers, such as a set of ranges or a bitset.
import { type Bounds, countOf, MOST_ROWS, type Rows, upTo, wholeOf } from './contents.js';
import type { Upshot, RowMeaning } from './meaning.js';
import { asking, becomes, changing } from './wholes.js';

/** The first and the last of each run of consecutive members. */
function runsOf(rows: Rows): [bigint, bigint][] {
  const runs: [bigint, bigint][] = [];
  for (const [member] of rows) {
    const last = runs.at(-1);
    if (last && last[1] + 1n === member) last[1] = member;
    else runs.push([wholeOf(member), wholeOf(member)]);
  }
  return runs;
}

function gap(rows: Rows, from: bigint, length: bigint, { most }: Bounds): Upshot | undefined {
  if (length > MOST_ROWS) return undefined;
  let start = from;
  for (const [member] of rows)
    if (wholeOf(member) >= start && wholeOf(member) < start + length) start = wholeOf(member) + 1n;
  if (length === 0n) return { tag: 'none', edge: 'empty' };
  return start + length - 1n > most ? { tag: 'none', edge: 'beyond' } : { tag: 'some', results: [start] };
}

const shift = (name: string, sign: bigint): RowMeaning =>
  changing(name, ['shift'], (before, [by], { least, most }) => {
    const moved = before.map(([member]) => wholeOf(member) + sign * wholeOf(by));
    const rows = moved.filter((member) => member >= least && member <= most).map((member) => [member]);
    return becomes(rows, rows.length < before.length ? 'overflow' : undefined);
  });

function everyValue({ least, most }: Bounds, isWanted: (value: bigint) => boolean): Upshot | undefined {
  if (most - least > MOST_ROWS) return undefined;
  const values = upTo(Number(most - least) + 1).map((step) => least + BigInt(step));
  return becomes(values.filter(isWanted).map((value) => [value]));
}

const runAt = (name: string, second: (first: bigint, last: bigint) => bigint): RowMeaning =>
  asking(name, ['place'], (rows, [at]) => {
    const run = runsOf(rows)[countOf(at)];
    return run ? { tag: 'some', results: [run[0], second(...run)] } : { tag: 'none', edge: 'beyond' };
  });

export const RUN_MEANINGS: readonly RowMeaning[] = [
  asking('counts the runs of consecutive members', [], (rows) => ({
    tag: 'done',
    results: [BigInt(runsOf(rows).length)],
  })),
  runAt('gives the ends of a run of members', (_, last) => last),
  runAt('gives the start of a run of members, and the value after it', (_, last) => last + 1n),
  runAt('gives the start and the length of a run of members', (first, last) => last - first + 1n),
  asking('finds the first value that is no member', [], (rows, _, bounds) => gap(rows, bounds.least, 1n, bounds)),
  asking('finds the next value that is no member', [0], (rows, [from], bounds) => gap(rows, wholeOf(from), 1n, bounds)),
  asking('finds the first gap of a length', ['count'], (rows, [length], bounds) =>
    gap(rows, bounds.least, wholeOf(length), bounds),
  ),
  asking('finds the next gap of a length', [0, 'count'], (rows, [from, length], bounds) =>
    gap(rows, wholeOf(from), wholeOf(length), bounds),
  ),
  shift('adds a number to every member', 1n),
  shift('subtracts a number from every member', -1n),
  changing('adds every value', [], (_, __, bounds) => everyValue(bounds, () => true)),
  changing('toggles every value', [], (rows, _, bounds) => {
    const members = new Set(rows.flat());
    return everyValue(bounds, (value) => !members.has(value));
  }),
];
