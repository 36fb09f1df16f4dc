// LISA-Bench for any repository: how many of its past bugs would have been caught.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Opening } from '../../pipeline/stages/build.js';
import type { RunJobOptions } from '../../pipeline/run.js';
import { exportSide } from '../../pipeline/diff/sides.js';
import { fisher, intervalOf, type Rate } from '../../program/statistics.js';
import { plural, printable } from '../../program/words.js';
import { libraryFolder } from '../../build/discover.js';
import { loadSettings } from '../../build/settings.js';
import { flag, whole } from '../../build/values.js';
import { save } from '../../store/folder.js';
import { hideFromGit } from '../../store/ignore.js';
import { asJson } from '../../store/json.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { withScratch } from '../../system/cache.js';
import { JobError, UsageError } from '../../system/errors.js';
import { realPath } from '../../system/files.js';
import { Repository } from '../../system/git.js';
import { blind, candidateFixes } from './fixes.js';
import { type Bug, loadBugs, type Measure, MEASURES } from './history-file.js';
import { tryBug } from './history-trials.js';

export interface HistoryOptions extends Omit<Opening, 'excluded'> {
  readonly flags?: RunJobOptions['flags'];
  readonly out: string;
  /** Commits, and a file with one on each line. With neither, `count` of them are looked for. */
  readonly fix?: readonly string[];
  readonly fixes?: string;
  readonly count?: string;
  /** Some of MEASURES, joined by commas. */
  readonly measure?: string;
  readonly against?: string;
  /** Holdfast or its settings were tuned on these bugs. */
  readonly development?: boolean;
}

export interface HistoryRate extends Rate {
  readonly interval: readonly [number, number];
  /** Over the bugs that both have. */
  readonly against?: Rate & { readonly own: number; readonly p: number };
}

export interface HistoryResult {
  readonly format: 1;
  readonly set: 'development' | 'test';
  readonly budget: { readonly seconds: number } | { readonly runs: number };
  readonly seed: number;
  readonly rates: Partial<Record<Measure, HistoryRate>>;
  readonly bugs: readonly Bug[];
}

const USUAL_COUNT = 5;
/** For each bug that is wanted. */
const MOST_CANDIDATES = 10;

function measuresOf({ measure = 'regression,discovery' }: HistoryOptions): Measure[] {
  const names = measure.split(',').map((each) => each.trim());
  const unknown = names.find((name) => !MEASURES.some((each) => each === name));
  if (unknown !== undefined)
    throw new UsageError(`--measure: there is no measure "${unknown}"`, `Give any of ${MEASURES.join(', ')}.`);
  return MEASURES.filter((each) => names.includes(each));
}

function listedFixes({ fix = [], fixes }: HistoryOptions): string[] {
  if (fixes === undefined) return [...fix];
  if (!existsSync(fixes))
    throw new UsageError(`--fixes: there is no file ${fixes}`, 'Give a file with one commit on each line.');
  const listed = readFileSync(fixes, 'utf8')
    .split(/[\r\n]+/)
    .flatMap((line) => /^\s*([^\s#]+)/.exec(line)?.[1] ?? []);
  if (listed.length === 0) throw new UsageError(`--fixes: ${fixes} names no commit.`, 'Put one on each line.');
  return [...fix, ...listed];
}

function rateOf(measure: Measure, bugs: readonly Bug[], earlier: readonly Bug[] | undefined): HistoryRate {
  const among = (some: readonly Bug[], others: readonly Bug[]): Rate => {
    const tried = some.filter((bug) => bug[measure] && others.some((other) => other.fix === bug.fix && other[measure]));
    return { successes: tried.filter((bug) => bug[measure]?.caught).length, trials: tried.length };
  };
  const rate = among(bugs, bugs);
  const [own, other] = [among(bugs, earlier ?? []), among(earlier ?? [], bugs)];
  return {
    ...rate,
    interval: intervalOf(rate),
    ...(earlier && { against: { ...other, own: own.successes, p: fisher(own, other) } }),
  };
}

export async function benchHistory(options: HistoryOptions): Promise<HistoryResult> {
  const { flags, progress, queue } = options;
  const [folder, out] = [libraryFolder(options.folder), realPath(options.out)];
  const { time, runs, seed } = loadSettings(folder, flags).search;
  const [measures, listed, count] = [
    measuresOf(options),
    listedFixes(options),
    flag('count', options.count, whole(1), USUAL_COUNT),
  ];
  const earlier = options.against === undefined ? undefined : loadBugs(options.against);
  const repository = await Repository.at(folder);
  if (!repository)
    throw new UsageError(`${folder} is not in a git repository.`, "Give the library's folder in a clone.");
  await checkOutputFolder(out, folder, 'history');
  const isSought = listed.length === 0;
  const pairs = new Map<string, string>();
  for (const name of isSought ? (await candidateFixes(repository)).slice(0, count * MOST_CANDIDATES) : listed) {
    const fix = await repository.commit(name, 'A fix');
    pairs.set(fix, await repository.parent(fix, name));
  }

  const bugs: Bug[] = [];
  const result = (): HistoryResult => ({
    format: 1,
    set: options.development ? 'development' : 'test',
    budget: runs === undefined ? { seconds: time } : { runs },
    seed,
    rates: Object.fromEntries(measures.map((measure) => [measure, rateOf(measure, bugs, earlier)])),
    bugs,
  });
  await hideFromGit(out, ['history']);
  const measure = ([fix, parent]: readonly [string, string]): Promise<void> =>
    withScratch(async (scratch) => {
      const label = fix.slice(0, 10);
      const pair = {
        fix: (await exportSide(repository, fix, scratch)).folder,
        parent: (await exportSide(repository, parent, scratch)).folder,
        out: join(out, 'history', label),
        ...{ flags, queue },
        progress: { note() {}, status: (line: string) => progress.status(`${label}, ${line}`) },
      };
      await blind(pair.fix, pair.parent);
      progress.status(`Trying bugs: ${bugs.length} of ${isSought ? count : pairs.size} done`);
      const trials = await tryBug(pair, measures, isSought);
      if (!trials) return progress.note(`${label}: passed over, since it was not reproduced`);
      const bug: Bug = { fix };
      for (const name of measures) {
        const { caught = false, detail = '' } = trials[name] ?? {};
        bug[name] = { caught, detail };
        progress.note(
          `${label}: ${name} ${caught ? 'caught' : 'missed'} it: ${detail.split('\n').map(printable).join('\n')}`,
        );
      }
      bugs.push(bug);
      await save(out, 'history.json', asJson(result()));
    });
  for (const pair of pairs) if (!isSought || bugs.length < count) await measure(pair);
  if (bugs.length === 0)
    throw new JobError(
      `No fix of a wrong result was found and reproduced, among ${plural(pairs.size, 'candidate')}.`,
      'Name the commits with --fix or --fixes.',
    );
  return result();
}
