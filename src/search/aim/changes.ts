// Which functions differ between two versions, comments and layout aside.
import { diffArrays } from 'diff';
import { withoutComments } from '../../program/c-source.js';
import { addTo } from '../../program/lists.js';
import type { CodeMap, MappedRoutine } from './code-map.js';

/** A function to aim at. */
export interface AimTarget {
  readonly routine: MappedRoutine;
  /** The lines that matter most, such as the changed ones. Empty if all matter alike. */
  readonly lines: readonly number[];
}

export interface Changes {
  readonly targets: readonly AimTarget[];
  /** By file: the lines that are new. */
  readonly added: ReadonlyMap<string, readonly number[]>;
}

/** Beyond so many edits a file counts as rewritten. */
const MOST_EDITS = 4000;
/** A macro or type with more users than this would aim at everything. */
const MOST_USERS = 60;

function linesOf(text: string): { code: string; line: number }[] {
  return withoutComments(text)
    .split('\n')
    .map((code, index) => ({ code: code.replace(/("(?:[^"\\]|\\.)*")|\s+/g, '$1'), line: index + 1 }))
    .filter(({ code }) => code !== '');
}

/** The lines of `after` that are new, and those that follow what was only removed. */
export function changedLines(before: string, after: string): { added: number[]; cut: number[] } {
  const [old, now] = [linesOf(before), linesOf(after)];
  const codes = (lines: typeof old): string[] => lines.map(({ code }) => code);
  const parts = diffArrays(codes(old), codes(now), { maxEditLength: MOST_EDITS });
  if (!parts) return { added: now.map(({ line }) => line), cut: [] };
  const [added, cut]: [number[], number[]] = [[], []];
  let at = 0;
  for (const [index, { count, added: isAdded, removed }] of parts.entries()) {
    if (isAdded) added.push(...now.slice(at, at + count).map(({ line }) => line));
    if (!removed) at += count;
    else if (!parts[index + 1]?.added && now[at]) cut.push(now[at]?.line ?? 0);
  }
  return { added, cut };
}

export function changesIn(map: CodeMap, before: ReadonlyMap<string, string>): Changes {
  const targets = new Map<MappedRoutine, number[]>();
  const added = new Map<string, number[]>();
  const indirect = new Set<MappedRoutine>();
  for (const [file, text] of map.texts) {
    if (before.get(file) === text) continue;
    const lines = changedLines(before.get(file) ?? '', text);
    added.set(file, lines.added);
    for (const line of [...lines.added, ...lines.cut])
      for (const routine of map.at(file, line)) {
        // What was cut from between two functions is part of neither.
        if (routine.first === line && lines.cut.includes(line)) continue;
        if (routine.edges.length > 0) addTo(targets, routine, line);
        else if (routine.kind !== 'function') indirect.add(routine);
      }
  }
  for (const users of [...indirect].map((each) => map.usersOf(each)).filter(({ length }) => length <= MOST_USERS))
    for (const user of users) targets.set(user, targets.get(user) ?? []);
  return { targets: [...targets].map(([routine, lines]) => ({ routine, lines })), added };
}
