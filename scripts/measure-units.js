// Measures the table of `holdfast unit` in docs/measurements.md from Debian's source packages.
import { readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { execa } from 'execa';
import { cacheFolder } from '../dist/system/cache.js';
import { packageFile } from '../dist/system/files.js';
import { percent } from './measure-run.js';
import { fetchSource, installMissing, recipeOf } from './measure-sources.js';

/** CITYWALK's branch coverage with GPT-4o, from its Table 7. */
const PAPER = { tinyxml2: 65.66, 'yaml-cpp': 35.56, re2: 35.64, 'ninja-build': 49.72, leveldb: 24.64 };

program
  .name('node scripts/measure-units.js')
  .argument('[names...]', 'Debian source packages', Object.keys(PAPER))
  .option('--time <time>', "the length of each project's one search", '3m')
  .option('--seed <n>', 'the random seed', '1')
  .option('--out <folder>', 'for the suites', join(cacheFolder(), 'units'))
  .parse();
const { time, seed, out } = program.opts();

const holdfast = (...args) =>
  execa(process.execPath, [packageFile('dist/cli/main.js'), ...args, '--json'], {
    reject: false,
    stderr: 'inherit',
    maxBuffer: 1 << 28,
  });

const pooled = (methods) =>
  methods.reduce(
    ({ covered, total }, { coverage: { branches } }) => ({
      covered: covered + branches.covered,
      total: total + branches.total,
    }),
    { covered: 0, total: 0 },
  );

console.log('| Project | Methods | Branches | Covered | Paper | Public only | Search per method | Tests | Whole run |');
for (const name of program.processedArgs[0]) {
  const recipe = recipeOf(name);
  await installMissing(recipe.needs);
  const { root, version } = await fetchSource(recipe);
  const results = resolve(out, name);
  rmSync(results, { recursive: true, force: true });
  if ((await holdfast('unit', root, '--time', time, '--seed', seed, '--out', results)).exitCode > 1) {
    process.exitCode = 1;
    continue;
  }
  const { unit, seconds, tests, framework } = JSON.parse(readFileSync(join(results, 'summary.json'), 'utf8'));
  const checked = JSON.parse((await holdfast('check', root, '--out', results)).stdout);
  const counted = unit.methods.filter(({ access, coverage }) => access !== 'private' && coverage.branches.total > 0);
  const cells = [
    `${name} ${version}`,
    counted.length,
    pooled(counted).total,
    `${percent(pooled(counted)).toFixed(1)}%`,
    `${PAPER[name]?.toFixed(1)}%`,
    `${percent(pooled(counted.filter(({ access }) => access === 'public'))).toFixed(1)}%`,
    `${(seconds.search / counted.length).toFixed(1)} s`,
    `${checked.passed} of ${tests} pass, ${framework}`,
    `${Math.round((seconds.build + seconds.search + seconds.finish) / 60)} min`,
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
