// Kills runs on one output folder at random moments, and after each looks at all that is stored there.
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { program } from 'commander';
import { execa } from 'execa';
import { parse } from 'smol-toml';
import { listsOf } from '../dist/store/finding-record.js';
import { loadFindings } from '../dist/store/findings.js';
import { isListedByRun } from '../dist/store/suite-files.js';
import { loadSuiteRecord } from '../dist/store/suite-record.js';
import { packageFile } from '../dist/system/files.js';
import { testsIn } from '../dist/suite/update/test-file.js';

program.name('node scripts/measure-kills.js').option('--kills <n>', 'how many', '30').parse();

const home = mkdtempSync(join(tmpdir(), 'holdfast-kills-'));
const [library, out, suite] = ['pantry', 'out', 'out/suite'].map((name) => join(home, name));
cpSync(packageFile('examples/pantry'), library, { recursive: true });
const start = (...args) =>
  execa(process.execPath, [packageFile('dist/cli/main.js'), ...args, library, '--out', out], {
    reject: false,
    env: { HOLDFAST_CACHE: join(home, 'cache') },
  });
const run = (seed) => start('run', '--runs', '1500', '--seed', String(seed));
const read = (...path) => readFileSync(join(out, ...path), 'utf8');

/** Throws unless every store opens and every file of the suite is as a run wrote it. Gives the names of the tests. */
function inspect() {
  for (const name of ['summary.json', 'corpus.json', 'findings.sarif']) JSON.parse(read(name));
  parse(read('contracts.toml'));
  const { findings, doubtful } = listsOf(loadFindings(out));
  const lost = [...findings, ...doubtful].filter(({ witness }) => !existsSync(join(out, witness)));
  const files = readdirSync(suite).filter((name) => name !== 'generated.sha256');
  if (lost.length > 0 || !files.every((name) => isListedByRun(suite, name)) || !read('report.html').includes('</html>'))
    throw new Error('a file is missing or cut short');
  const names = files.flatMap((name) => testsIn(read('suite', name)).map((test) => `${name} ${test.name}`));
  if (loadSuiteRecord(suite).tests.length !== names.length) throw new Error('the record and the suite disagree');
  return names;
}

await start('run', '--runs', '100');
const began = performance.now();
await run(1);
const length = performance.now() - began;
let [tests, kills, faults] = [inspect(), 0, 0];
const stages = {};
for (let seed = 2; kills < Number(program.opts().kills); seed++) {
  // One kill in three meets a cold cache, and one the few milliseconds in which the results are saved.
  if (seed % 3 === 0) rmSync(join(home, 'cache/builds'), { recursive: true, force: true });
  const [running, watcher] = [run(seed), watch(out)];
  const saving = new Promise((resolve) =>
    watcher.on('change', (_, name) => name.startsWith('suite.draft') && resolve()),
  );
  await Promise.race([
    running,
    seed % 3 === 1 ? saving.then(() => setTimeout(Math.random() * 40)) : setTimeout(Math.random() * length),
  ]);
  running.kill('SIGKILL');
  watcher.close();
  const { isTerminated, stderr, exitCode } = await running;
  const stage = seed % 3 === 1 ? 'Saving' : (/^\w+/.exec(stderr.split('\n').at(-1))?.[0] ?? 'Starting');
  if (isTerminated) [kills, stages[stage]] = [kills + 1, (stages[stage] ?? 0) + 1];
  try {
    const now = inspect();
    if (exitCode > 1) throw new Error(stderr);
    if (!tests.every((name) => now.includes(name))) throw new Error('a test is lost');
    tests = now;
  } catch (error) {
    faults++;
    console.log(`After a kill in ${stage}: ${error.message}`);
  }
}
const [last, checked] = [await run(0), await start('check')];
console.log(
  `${kills} kills, ${faults} faults. By stage: ${Object.entries(stages)
    .map((each) => each.join(' '))
    .join(', ')}`,
);
console.log(`The next run exits with ${last.exitCode}, and check says: ${checked.stdout}`);
rmSync(home, { recursive: true });
process.exitCode = faults > 0 || last.exitCode > 1 || checked.exitCode !== 0 ? 1 : 0;
