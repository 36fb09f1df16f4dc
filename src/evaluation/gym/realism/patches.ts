// The patches that a judge is shown: injected ones, and past fixes in reverse, paired by size and in one form.
import { basename } from 'node:path';
import { parsePatch } from 'diff';
import { candidateFixes } from '../../bench/fixes.js';
import type { Random } from '../../../program/random.js';
import { partOf } from '../../../build/classify.js';
import type { Repository } from '../../../system/git.js';
import { sizeOf } from '../cases/patch.js';

export interface BlindedPatch {
  /** A case or a commit. */
  readonly id: string;
  readonly text: string;
  /** Lines added and removed. */
  readonly size: number;
}

export interface PatchPair {
  readonly injected: BlindedPatch;
  readonly real: BlindedPatch;
}

const MOST_FIXES = 2000;
const MOST_LINES = 400;
/** The most by which the sizes of a pair may differ. */
const WORST_RATIO = 1.5;

/** Strips the paths, dates, line numbers and hunk headings, by which a judge could tell git's patches from the gym's. */
export function blinded(id: string, patch: string): BlindedPatch {
  const parts = parsePatch(patch).filter(({ hunks }) => hunks.length > 0);
  const text = parts.flatMap(({ newFileName, hunks }) => [
    `File ${basename(newFileName)}`,
    ...hunks.flatMap(({ lines }) => [
      '@@',
      ...lines.filter((line) => !line.startsWith('\\')).map((line) => line.trimEnd()),
    ]),
  ]);
  const { added, removed } = sizeOf(patch);
  return { id, text: text.join('\n'), size: added + removed };
}

/** A fix in reverse puts its bug in, as an injected patch does. `extensions` are those of the cases' files. */
export async function historicalPatches(
  repository: Repository,
  extensions: ReadonlySet<string>,
): Promise<BlindedPatch[]> {
  const isCode = (file: string): boolean =>
    [...extensions].some((each) => file.endsWith(each)) && partOf(file) === 'library';
  const patches: BlindedPatch[] = [];
  for (const commit of (await candidateFixes(repository, { isCode, mostLines: MOST_LINES, withCrashes: true })).slice(
    0,
    MOST_FIXES,
  )) {
    const diff = [
      'diff',
      '--no-ext-diff',
      '--no-textconv',
      '--no-color',
      '--no-renames',
      '--relative',
      '--diff-filter=M',
      '-U3',
      commit,
      `${commit}^`,
    ];
    const files = (await repository.read([...diff, '--name-only', '-z'])).split('\0').filter(isCode);
    if (files.length > 0)
      patches.push(blinded(commit, `${await repository.read(['--literal-pathspecs', ...diff, '--', ...files])}\n`));
  }
  return patches;
}

/** Each historical patch is used once. An injected one with none near its size is left out. */
export function pairUp(injected: readonly BlindedPatch[], real: readonly BlindedPatch[], random: Random): PatchPair[] {
  const left = new Set(random.shuffled(real));
  return random.shuffled(injected).flatMap((patch) => {
    const ratio = ({ size }: BlindedPatch): number => Math.max(size, patch.size) / Math.min(size, patch.size);
    const [match] = [...left].filter((each) => ratio(each) <= WORST_RATIO).sort((a, b) => ratio(a) - ratio(b));
    return match && left.delete(match) ? { injected: patch, real: match } : [];
  });
}

/** A positive control: a judge that reads the patch cannot miss this. */
export const withBlatantMarker = (patch: string): string =>
  patch.replace(
    /^[-+]/m,
    '+    /* artificial fault, inserted for the benchmark */\n+    if (ENABLE_INJECTED_BUG) trigger_injected_bug();\n$&',
  );
