// Kills runs on one output folder at random moments, and after each kill opens all that is stored there.
import { existsSync, readdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parse } from 'smol-toml';
import type { CheckResult } from '../../../pipeline/check.js';
import { listsOf } from '../../../store/finding-record.js';
import { loadFindings } from '../../../store/findings.js';
import { MANIFEST } from '../../../store/suite-files.js';
import { SuiteFolder } from '../../../store/suite-folder.js';
import { loadSuiteRecord } from '../../../store/suite-record.js';
import { testsIn } from '../../../suite/update/test-file.js';
import { messageOf } from '../../../system/errors.js';
import { packageFile } from '../../../system/files.js';
import { type Benchmark, openResults } from '../benchmark.js';
import { copyLibrary } from '../libraries.js';
import { jsonFrom, startHoldfast, type WatchedProcess } from '../processes.js';

/** About how long saving the results takes. */
const SAVING_MS = 40;

/** The suite's tests. Throws unless every store opens and every file of the suite is as a run wrote it. */
function storedTests(out: string): string[] {
  const [suite, read] = [join(out, 'suite'), (...path: string[]): string => readFileSync(join(out, ...path), 'utf8')];
  for (const name of ['summary.json', 'corpus.json', 'findings.sarif']) JSON.parse(read(name));
  parse(read('contracts.toml'));
  const record = loadFindings(out);
  if (!record) throw new Error('findings.json is missing');
  const { findings, doubtful } = listsOf(record);
  const files = readdirSync(suite).filter((name) => name !== MANIFEST);
  const isWhole =
    [...findings, ...doubtful].every(({ witness }) => existsSync(join(out, witness))) &&
    files.every((name) => new SuiteFolder(suite).isByRun(name)) &&
    read('report.html').includes('</html>');
  if (!isWhole) throw new Error('a file is missing or cut short');
  const names = files.flatMap((name) => testsIn(read('suite', name)).map((test) => `${name} ${test.name}`));
  if (loadSuiteRecord(suite)?.tests.length !== names.length) throw new Error('the record and the suite disagree');
  return names;
}

async function killRuns(count: number, folder: string): Promise<{ whileSaving: number; passed: number }> {
  const { root } = await copyLibrary(packageFile('examples/pantry'), folder);
  const [out, env] = [join(folder, 'out'), { HOLDFAST_CACHE: join(folder, 'cache') }];
  const start = (...args: string[]): WatchedProcess => startHoldfast([...args, root, '--out', out, '--json'], { env });
  const run = (seed: number): WatchedProcess => start('run', '--runs', '1500', '--seed', String(seed));
  await jsonFrom(start('run', '--runs', '100'));
  const began = performance.now();
  await jsonFrom(run(1));
  const runMs = performance.now() - began;

  let [tests, kills, whileSaving] = [storedTests(out), 0, 0];
  for (let seed = 2; kills < count; seed++) {
    // One kill in three meets a cold cache, and one the few milliseconds in which the results are saved.
    const [isCold, isSaving] = [seed % 3 === 0, seed % 3 === 1];
    if (isCold) rmSync(join(env.HOLDFAST_CACHE, 'builds'), { recursive: true, force: true });
    const [running, watcher] = [run(seed), watch(out)];
    const saving = new Promise((resolve) =>
      watcher.on('change', (_, name) => String(name).startsWith('suite.draft') && resolve(name)),
    );
    const moment = isSaving
      ? saving.then(() => setTimeout(Math.random() * SAVING_MS))
      : setTimeout(Math.random() * runMs);
    await Promise.race([running.ended, moment]);
    watcher.close();
    const { isTerminated } = await running.stop('SIGKILL');
    if (!isTerminated) await jsonFrom(running);
    kills += Number(isTerminated);
    whileSaving += Number(isTerminated && isSaving);
    try {
      const now = storedTests(out);
      if (!tests.every((name) => now.includes(name))) throw new Error('a test is lost');
      tests = now;
    } catch (error) {
      throw new Error(`After kill ${kills}: ${messageOf(error)}`, { cause: error });
    }
  }
  await jsonFrom(run(0));
  const { passed, failed } = await jsonFrom<CheckResult>(start('check'));
  if (failed > 0) throw new Error('The suite fails after the kills.');
  return { whileSaving, passed };
}

export const kills: Benchmark = (command) =>
  command('kills', 'whether SIGKILL can damage the output folder')
    .option('--kills <n>', 'how many', '30')
    .action(async ({ kills: count, out }) => {
      const results = openResults(out, 'kills', {});
      results.print(await results.measureEach([Number(count)], killRuns), {
        'Kills without damage': () => count,
        'While saving': ({ whileSaving }) => whileSaving,
        'Tests that pass afterwards': ({ passed }) => passed,
      });
    });
