// Finds the commits that fix a wrong result, and blinds the copy of a fix so that it gives nothing away.
import { cp, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isManual } from '../../contracts/docs/markup.js';
import { isHeader, isSource } from '../../program/language.js';
import { partOf } from '../../build/classify.js';
import { listTree, removeEscapingLinks } from '../../build/tree.js';
import type { Repository } from '../../system/git.js';

const FIXES = /\b(fix(e[sd])?|bug|correct(s|ed)?|wrong(ly)?|incorrect(ly)?|regression)\b/i;
const CRASHES =
  /\b(crash\w*|segfault|segv|overflow|overread|over-read|underflow|leak\w*|use.after|double.free|out.of.bounds|oob|null (pointer|deref)\w*|cve|fuzz\w*|[aum]b?san|undefined behaviou?r)\b/i;
const OTHER_KINDS =
  /\b(warnings?|typos?|spelling|comments?|docs?|documentation|build|compil\w+|cmake|makefile|style|indent\w*|whitespace|windows|msvc)\b/i;
const WRONG_RESULTS = {
  isCode: (file: string): boolean => (isSource(file) || isHeader(file)) && partOf(file) === 'library',
  mostLines: 80,
  withCrashes: false,
};
const BUILD_FILE = /^(CMakeLists\.txt|meson\.build|Makefile(\.\w+)?|configure(\.\w+)?)$|\.cmake$/;
const RELEASE_NOTES = /^(change(s|log)|news|history|announce|release.?notes|readme|todo)/i;

/** The small changes to the library's code whose subject speaks of a fix, newest first. By default none that speaks of a crash. */
export async function candidateFixes(
  repository: Repository,
  { isCode, mostLines, withCrashes } = WRONG_RESULTS,
): Promise<string[]> {
  const log = await repository.read([
    'log',
    '--no-merges',
    '--min-parents=1',
    '--no-renames',
    '--no-ext-diff',
    '--relative',
    '--numstat',
    '--format=%x01%H%x02%s%x02%b%x02',
  ]);
  return log.split('\x01').flatMap((entry) => {
    const [id = '', subject = '', body = '', counts = ''] = entry.split('\x02');
    const lines = [...counts.matchAll(/^(\d+)\t(\d+)\t(.+)$/gm)]
      .filter(([, , , file = '']) => isCode(file))
      .reduce((sum, [, added, removed]) => sum + Number(added) + Number(removed), 0);
    const isOther = [OTHER_KINDS, ...(withCrashes ? [] : [CRASHES])].some((kinds) => kinds.test(`${subject} ${body}`));
    return FIXES.test(subject) && !isOther && lines > 0 && lines <= mostLines ? [id] : [];
  });
}

/** Gives the fix's folder the parent's tests, samples, manuals and changelogs in place of its own. */
export async function blind(fix: string, parent: string): Promise<void> {
  const mayReveal = (file: string): boolean =>
    !BUILD_FILE.test(basename(file)) &&
    (partOf(file) === 'usage' || isManual(file) || RELEASE_NOTES.test(basename(file)));
  removeEscapingLinks(fix);
  for (const file of listTree(fix).files.filter(mayReveal)) await rm(join(fix, file));
  for (const file of listTree(parent).files.filter(mayReveal))
    await cp(join(parent, file), join(fix, file), { preserveTimestamps: true });
}
