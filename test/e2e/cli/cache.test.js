import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf, folderWith, holdfast } from '../../support/projects.js';

test('the cache keeps to its cap by dropping what is longest unused, and can be cleared', async () => {
  const megabyte = 'x'.repeat(2 ** 20);
  const cache = folderWith({
    ...Object.fromEntries(
      ['old', 'recent'].flatMap((name) => [
        [`builds/${name}/a`, megabyte],
        [`builds/${name}.json`, '{}'],
      ]),
    ),
    ...{ 'scratch/job-killed/a': '', 'answers/model/a': megabyte, 'mine.txt': '', grown: '' },
  });
  utimesSync(join(cache, 'builds/old.json'), 1, 1);
  const env = { HOLDFAST_CACHE: cache, HOLDFAST_CACHE_SIZE: '1.5M' };
  await holdfast(['api', 'nowhere'], { env });
  expect(Object.keys(contentsOf(cache)).sort()).toEqual([
    'answers/model/a',
    'builds/recent.json',
    'builds/recent/a',
    'mine.txt',
  ]);
  expect((await holdfast(['cache', '--clear'], { env })).stdout).toMatch(
    /holds 0 MiB of builds.* 1 MiB of a model's answers/,
  );
  await holdfast(['cache', '--clear', '--answers'], { env });
  expect(Object.keys(contentsOf(cache))).toEqual(['mine.txt']);
  expect(await holdfast(['cache'], { env: { HOLDFAST_CACHE_SIZE: 'big' } })).toMatchObject({ exitCode: 2 });
});
