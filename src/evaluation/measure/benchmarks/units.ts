// `holdfast unit` on each whole project, counted as CITYWALK counts: the branches of the methods that are not private.
import { join } from 'node:path';
import type { CheckResult } from '../../../pipeline/check.js';
import type { UnitSummary } from '../../../pipeline/unit/write.js';
import type { Fraction } from '../../../program/share.js';
import { sumOf } from '../../../program/lists.js';
import { type Benchmark, openResults, timeOption } from '../benchmark.js';
import { copyLibrary, defaultLibraries, LIBRARIES_HELP } from '../libraries.js';
import { holdfast } from '../processes.js';
import { outOf, shareOf } from '../table.js';

const pooledBranches = (methods: UnitSummary['unit']['methods']): Fraction => ({
  covered: sumOf(methods, ({ coverage }) => coverage.branches.covered),
  total: sumOf(methods, ({ coverage }) => coverage.branches.total),
});

export const units: Benchmark = (command) =>
  command('units', 'what the tests of `holdfast unit` cover of their methods')
    .argument('[libraries...]', LIBRARIES_HELP, defaultLibraries('units'))
    .option('--time <time>', "the length of each project's one search", timeOption, '3m')
    .option('--seed <n>', 'the random seed', '1')
    .action(async (names, { time, seed, out }) => {
      const results = openResults(out, 'units', { time, seed });
      const rows = await results.measureEach(names, async (name, folder) => {
        const { root, title } = await copyLibrary(name, folder);
        const place = [root, '--out', join(folder, 'out')];
        const { unit, seconds, tests, framework } = await holdfast<UnitSummary>(
          'unit',
          ...place,
          '--time',
          time,
          '--seed',
          seed,
        );
        const { passed } = await holdfast<CheckResult>('check', ...place);
        const counted = unit.methods.filter(
          ({ access, coverage }) => access !== 'private' && coverage.branches.total > 0,
        );
        const [all, open] = [
          pooledBranches(counted),
          pooledBranches(counted.filter(({ access }) => access === 'public')),
        ];
        return { title, methods: counted.length, all, open, seconds, tests, passed, framework };
      });
      results.print(rows, {
        Project: ({ title }) => title,
        Methods: ({ methods }) => methods,
        Branches: ({ all }) => shareOf(all),
        'Public methods only': ({ open }) => shareOf(open),
        'Search per method': ({ seconds, methods }) => `${(seconds.search / methods).toFixed(1)} s`,
        'Tests that pass': ({ passed, tests, framework }) => `${outOf(passed, tests)}, ${framework}`,
        'Whole run, s': ({ seconds }) => seconds.build + seconds.search + seconds.finish,
      });
    });
