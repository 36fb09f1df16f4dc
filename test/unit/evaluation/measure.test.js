import { afterEach, expect, test, vi } from 'vitest';
import { openResults } from '../../../src/evaluation/measure/benchmark.js';
import { COVERAGE_COLUMNS } from '../../../src/evaluation/measure/benchmarks/coverage.js';
import { markdownTable } from '../../../src/evaluation/measure/table.js';
import { folderWith } from '../../support/projects.js';

afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

test('a row of the coverage table has the medians over its seeds', () => {
  const run = (seed, covered) => ({
    ...{ title: 'dice 1.0', lines: 9, alone: [], peakMiB: 100 + seed },
    summary: {
      ...{ seed, coverage: { branches: { covered, total: 200 } }, api: { called: 3, functions: 4 }, tests: covered },
      ...{ sequences: { run: 1000 }, findings: [{ id: 'same' }], seconds: { finish: 2 } },
    },
  });
  const [, , row] = markdownTable([[run(1, 100), run(2, 120), run(3, 180)]], COVERAGE_COLUMNS).split('\n');
  expect(row.replace(/ +/g, ' ')).toBe(
    '| dice 1.0 | 1, 2, 3 | 60.0% (50.0 to 90.0) of 200 | 3 of 4 | 120 | 9 | 1,000 | 1 | 2 | 103 | not checked |',
  );
});

test('a benchmark names what failed, and measures only that again, unless the build or the options changed', async () => {
  const [out, printed] = [folderWith(), vi.spyOn(console, 'log').mockReturnValue()];
  vi.spyOn(console, 'error').mockReturnValue();
  const measured = async (options, build, failing) => {
    const [results, seen] = [openResults(out, 'sizes', options, build), []];
    const rows = await results.measureEach(['a', 'bb'], async (name) => {
      seen.push(name);
      if (name === failing) throw new Error('no such package');
      return { size: name.length };
    });
    results.print(rows, { Size: ({ size }) => size });
    return seen;
  };
  expect(await measured({ time: '1m' }, 'one', 'a')).toEqual(['a', 'bb']);
  expect(printed).toHaveBeenLastCalledWith('| Size |\n| ---- |\n| 2    |\n\na failed: no such package');
  expect(process.exitCode).toBe(1);

  expect(await measured({ time: '1m' }, 'one')).toEqual(['a']);
  expect(printed).toHaveBeenLastCalledWith('| Size |\n| ---- |\n| 1    |\n| 2    |');
  expect(await measured({ time: '2m' }, 'one')).toEqual(['a', 'bb']);
  expect(await measured({ time: '1m' }, 'two')).toEqual(['a', 'bb']);
});
