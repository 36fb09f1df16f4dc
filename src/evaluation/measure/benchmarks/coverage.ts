// How much of a library its suite covers, and whether that suite passes when a compiler alone builds it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Benchmark, openResults, pairsOf, seedsOption, timeOption } from '../benchmark.js';
import { checkSameLibrary, hideUsage } from '../hide-usage.js';
import { buildLibrary, copyLibrary, defaultLibraries, LIBRARIES_HELP } from '../libraries.js';
import { type Rounds, standAlone } from '../stand-alone.js';
import { medianLines } from '../suite-figures.js';
import { type Columns, medianOf, outOf, shareOf } from '../table.js';
import { type WatchedRun, watchedRun } from '../usage.js';
import { groupBy, sumOf } from '../../../program/lists.js';

interface CoverageRun extends WatchedRun {
  readonly title: string;
  readonly lines: number;
  readonly alone: readonly Rounds[];
}

/** Empties the project's tests, examples and samples, and lists them in hidden.txt. */
async function hideTests(root: string, folder: string): Promise<void> {
  const { library } = await buildLibrary(root);
  writeFileSync(join(folder, 'hidden.txt'), `${hideUsage(root, library).join('\n')}\n`);
  checkSameLibrary(library, (await buildLibrary(root)).library);
}

function passedAlone(runs: readonly CoverageRun[]): string {
  const all = runs.flatMap(({ alone }) => alone);
  const built = all.filter((rounds) => 'passed' in rounds);
  if (all.length === 0) return 'not checked';
  if (built.length < all.length) return 'not built';
  const total = (key: 'passed' | 'rounds' | 'warnings'): number => sumOf(built, (rounds) => rounds[key]);
  return `${outOf(total('passed'), total('rounds'))}, ${total('warnings')} warnings`;
}

const median =
  (figure: (run: CoverageRun) => number) =>
  (runs: readonly CoverageRun[]): number =>
    medianOf(runs.map(figure));

/** A row is one library's runs, one for each seed. */
export const COVERAGE_COLUMNS: Columns<readonly [CoverageRun, ...CoverageRun[]]> = {
  Library: ([{ title }]) => title,
  Seeds: (runs) => runs.map(({ summary }) => summary.seed).join(', '),
  Branches: (runs) => shareOf(...runs.map(({ summary }) => summary.coverage.branches)),
  'Functions called': (runs) => outOf(median(({ summary }) => summary.api.called)(runs), runs[0].summary.api.functions),
  Tests: median(({ summary }) => summary.tests),
  'Lines in a test': median(({ lines }) => lines),
  Sequences: median(({ summary }) => summary.sequences.run),
  Findings: (runs) => new Set(runs.flatMap(({ summary }) => summary.findings.map(({ id }) => id))).size,
  'Finishing, s': median(({ summary }) => summary.seconds.finish),
  'Memory, MiB': (runs) => Math.max(...runs.map(({ peakMiB }) => peakMiB)),
  'Passed alone': passedAlone,
};

export const coverage: Benchmark = (command) =>
  command('coverage', 'what the suites cover, and whether they pass when built apart from Holdfast')
    .argument('[libraries...]', LIBRARIES_HELP, defaultLibraries('coverage'))
    .option('--time <time>', 'the length of each search', timeOption, '5m')
    .option('--seeds <list>', 'one run for each', seedsOption, ['1'])
    .option('--hidden', "hide the projects' tests, examples and samples")
    .option('--skip-alone', 'do not build and run the suites apart from Holdfast')
    .action(async (names, { time, seeds, hidden, skipAlone, out }) => {
      const results = openResults(out, 'coverage', { time, hidden, skipAlone });
      const runs = await results.measureEach(pairsOf(names, seeds), async ([name, seed], folder) => {
        const { root, title } = await copyLibrary(name, folder);
        if (hidden) await hideTests(root, folder);
        const run = await watchedRun(root, folder, ['--time', time, '--seed', seed, '--framework', 'plain']);
        const alone = skipAlone ? [] : await standAlone(await buildLibrary(root), run.suite);
        return { ...run, title, lines: medianLines(run.suite), alone };
      });
      results.print([...groupBy(runs, ({ title }) => title).values()], COVERAGE_COLUMNS);
    });
