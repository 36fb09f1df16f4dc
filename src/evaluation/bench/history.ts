// `holdfast bench history`, which is LISA-Bench for any repository: how many of its past bugs would have been caught.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configure, type Opening } from '../../pipeline/stages/build.js';
import type { RunJobOptions } from '../../pipeline/run.js';
import { exportSide } from '../../pipeline/diff/sides.js';
import { fisher, intervalOf, type Rate } from '../../program/statistics.js';
import { plural, printable } from '../../program/words.js';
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
import { type PastBug, loadBugs, type HistoryMeasure, MEASURES } from './history-file.js';
import { measureBug } from './history-measures.js';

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

interface HistoryRate extends Rate {
  readonly interval: readonly [number, number];
  /** The earlier result, over the bugs that both measured. `own` is how many of those were caught here. */
  readonly against?: Rate & { readonly own: number; readonly p: number };
}

export interface HistoryResult {
  readonly format: 1;
  readonly set: 'development' | 'test';
  readonly budget: { readonly seconds: number } | { readonly runs: number };
  readonly seed: number;
  readonly rates: Partial<Record<HistoryMeasure, HistoryRate>>;
  readonly bugs: readonly PastBug[];
}

const USUAL_COUNT = 5;
/** How many commits are tried for each bug that is wanted. */
const MOST_CANDIDATES = 10;

function measuresOf({ measure = 'regression,discovery' }: HistoryOptions): HistoryMeasure[] {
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

function rateOf(
  measure: HistoryMeasure,
  bugs: readonly PastBug[],
  earlier: readonly PastBug[] | undefined,
): HistoryRate {
  const among = (some: readonly PastBug[], others: readonly PastBug[]): Rate => {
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

interface HistoryPlan {
  readonly repository: Repository;
  readonly out: string;
  readonly measures: readonly HistoryMeasure[];
  /** The parent of each fix. */
  readonly commits: ReadonlyMap<string, string>;
  /** Whether the commits were guessed from their messages. One then counts only if `diff` reproduces its bug. */
  readonly areGuessed: boolean;
  readonly count: number;
}

/** Reads the options, and fails on any mistake that can be seen before the first build. */
async function resolveOptions(
  options: HistoryOptions,
): Promise<{ plan: HistoryPlan; resultOf: (bugs: readonly PastBug[]) => HistoryResult }> {
  const [{ folder, settings }, out] = [configure(options), realPath(options.out)];
  const [measures, listed] = [measuresOf(options), listedFixes(options)];
  const count = flag('count', options.count, whole(1), USUAL_COUNT);
  const earlier = options.against === undefined ? undefined : loadBugs(options.against);
  const repository = await Repository.at(folder);
  if (!repository)
    throw new UsageError(`${folder} is not in a git repository.`, "Give the library's folder in a clone.");
  await checkOutputFolder(out, folder, 'history');
  const [areGuessed, commits] = [listed.length === 0, new Map<string, string>()];
  for (const name of areGuessed ? (await candidateFixes(repository)).slice(0, count * MOST_CANDIDATES) : listed) {
    const fix = await repository.commit(name, 'A fix');
    commits.set(fix, await repository.parent(fix, name));
  }
  const { time, runs, seed } = settings.search;
  return {
    plan: { repository, out, measures, commits, areGuessed, count: areGuessed ? count : commits.size },
    resultOf: (bugs) => ({
      format: 1,
      set: options.development ? 'development' : 'test',
      budget: runs === undefined ? { seconds: time } : { runs },
      seed,
      rates: Object.fromEntries(measures.map((measure) => [measure, rateOf(measure, bugs, earlier)])),
      bugs,
    }),
  };
}

/** Undefined for a guessed commit whose bug is not reproduced. */
function measureFix(
  { repository, out, measures, areGuessed }: HistoryPlan,
  [fix, parent]: readonly [string, string],
  { flags, progress, queue }: HistoryOptions,
): Promise<PastBug | undefined> {
  const label = fix.slice(0, 10);
  return withScratch(async (scratch) => {
    const versions = {
      fix: (await exportSide(repository, fix, scratch)).folder,
      parent: (await exportSide(repository, parent, scratch)).folder,
      ...{ out: join(out, 'history', label), flags, queue },
      progress: { note() {}, status: (line: string) => progress.status(`${label}, ${line}`) },
    };
    await blind(versions.fix, versions.parent);
    if (areGuessed && !(await measureBug('diff', versions)).caught) {
      progress.note(`${label}: passed over, since it was not reproduced`);
      return undefined;
    }
    const bug: PastBug = { fix };
    for (const name of measures) {
      const { caught, detail } = (bug[name] = await measureBug(name, versions));
      progress.note(
        `${label}: ${name} ${caught ? 'caught' : 'missed'} it: ${detail.split('\n').map(printable).join('\n')}`,
      );
    }
    return bug;
  });
}

export async function benchHistory(options: HistoryOptions): Promise<HistoryResult> {
  const { plan, resultOf } = await resolveOptions(options);
  const bugs: PastBug[] = [];
  await hideFromGit(plan.out, ['history']);
  for (const commits of plan.commits) {
    if (bugs.length === plan.count) break;
    options.progress.status(`Trying bugs: ${bugs.length} of ${plan.count} done`);
    const bug = await measureFix(plan, commits, options);
    if (!bug) continue;
    bugs.push(bug);
    await save(plan.out, 'history.json', asJson(resultOf(bugs)));
  }
  if (bugs.length > 0) return resultOf(bugs);
  throw new JobError(
    `No fix of a wrong result was found and reproduced, among ${plural(plan.commits.size, 'candidate')}.`,
    'Name the commits with --fix or --fixes.',
  );
}
