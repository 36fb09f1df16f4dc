// Takes Holdfast to each library as a new user would: `run`, and then `check`.
import { join } from 'node:path';
import type { CheckResult } from '../../../pipeline/check.js';
import { type Benchmark, openResults, timeOption } from '../benchmark.js';
import { buildLibrary, copyLibrary, defaultLibraries, LIBRARIES_HELP } from '../libraries.js';
import { holdfast } from '../processes.js';
import { outOf, shareOf } from '../table.js';
import { watchedRun } from '../usage.js';

export const firstRun: Benchmark = (command) =>
  command('first-run', 'whether a short run with the default settings gives a suite that passes')
    .argument('[libraries...]', LIBRARIES_HELP, defaultLibraries('first-run'))
    .option('--time <time>', 'the length of each search', timeOption, '20s')
    .action(async (names, { time, out }) => {
      const results = openResults(out, 'first-run', { time });
      const rows = await results.measureEach(names, async (name, folder) => {
        const copy = await copyLibrary(name, folder);
        const { summary, seconds } = await watchedRun(copy.root, folder, ['--time', time]);
        const { passed } = await holdfast<CheckResult>('check', copy.root, '--out', join(folder, 'out'));
        const { library } = await buildLibrary(copy.root);
        return { ...copy, system: library.system, summary, seconds, passed };
      });
      results.print(rows, {
        Library: ({ title }) => title,
        'Built with': ({ system, hasSettings }) => `${system}${hasSettings ? ', and settings' : ''}`,
        'Functions called': ({ summary: { api } }) => outOf(api.called, api.functions),
        'Tests that pass': ({ summary, passed }) => `${outOf(passed, summary.tests)}, ${summary.framework}`,
        Branches: ({ summary }) => shareOf(summary.coverage.branches),
        Findings: ({ summary }) => summary.findings.length,
        Seconds: ({ seconds }) => seconds,
      });
    });
