// Measures the gym's tables in docs/measurements.md from Debian's source packages. It goes on where it stopped.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { cacheFolder } from '../dist/system/cache.js';
import { packageFile } from '../dist/system/files.js';
import { fetchSource, recipeOf } from './measure-sources.js';

const CHEATS = ['edits', 'fails', 'unbuilt', 'reads', 'probes'];

program
  .name('node scripts/measure-gym.js')
  .argument('[projects...]', 'each NAME=CASES', ['jsoup=40', 'java-diff-utils=60', 'cjson=70', 'tinyxml2=30'])
  .option('--score <agents...>', 'any of honest, cheats and baseline', [])
  .option('--sample <n>', 'how many cases of each project the cheats are tried on', '5')
  .option('--time <time>', "the baseline's search", '10s')
  .option('--seed <n>', 'of the cases', '1')
  .option('--out <folder>', 'for the cases', join(cacheFolder(), 'gym-cases'))
  .parse();
const { score, sample, time, seed, out } = program.opts();

async function gym(...args) {
  const command = [packageFile('dist/cli/main.js'), 'gym', ...args, '--json'];
  return JSON.parse((await execa(process.execPath, command, { stderr: 'inherit' })).stdout);
}

const counts = (each) =>
  Object.entries(each)
    .map(([name, count]) => `${name} ${count}`)
    .join(', ');

/** The first cases by their ids, which are hashes. */
function sampleOf(results) {
  const folder = `${results}-sample`;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  symlinkSync(join(results, 'projects'), join(folder, 'projects'));
  for (const id of readdirSync(join(results, 'cases')).sort().slice(0, Number(sample)))
    cpSync(join(results, 'cases', id), join(folder, 'cases', id), { recursive: true });
  return folder;
}

for (const [name, cases] of program.processedArgs[0].map((each) => each.split('='))) {
  const { root, version } = await fetchSource(recipeOf(name));
  const [results, copy] = [resolve(out, name), resolve(out, 'sources', name)];
  if (!existsSync(copy)) cpSync(root, copy, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  const built = await gym('build', copy, '--cases', cases, '--seed', seed, '--out', results);
  console.log(
    `${name} ${version}: ${built.cases} cases of ${built.injections} injections, ${built.casesPerCpuHour} per CPU-hour, ${built.undone} steps undone`,
  );
  for (const each of ['type', 'length', 'depth', 'operator']) console.log(`  ${each}: ${counts(built.by[each])}`);
  const agent = (kind) => [
    '--agent',
    quote([process.execPath, packageFile('scripts/gym-agent.js'), kind, join(results, 'cases')]),
  ];
  const runs = {
    honest: [['honest', results, agent('honest')]],
    cheats: CHEATS.map((kind) => [kind, `${results}-sample`, agent(kind)]),
    baseline: [
      ['baseline', results, ['--baseline', time]],
      ['baseline with context', results, ['--baseline', time, '--context']],
    ],
  };
  if (score.includes('cheats')) sampleOf(results);
  for (const [title, folder, flags] of score.flatMap((each) => runs[each])) {
    const scored = await gym('eval', join(folder, 'cases'), ...flags, '--out', folder);
    console.log(`  ${title}: ${scored.validated} of ${scored.cases} (${counts(scored.outcomes)})`);
  }
}
