// What sharing a job through a queue gains, what it costs, and whether kills change the result.
import { existsSync, readdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Summary } from '../../../report/summary.js';
import { contentId } from '../../../program/content-id.js';
import { filesUnder, readBytes } from '../../../system/files.js';
import type { GymBuildSummary } from '../../gym/results/build-summary.js';
import { type Benchmark, openResults, pairsOf, seedsOption, timeOption } from '../benchmark.js';
import { Cluster } from '../cluster.js';
import { copyLibrary, defaultLibraries, LIBRARIES_HELP } from '../libraries.js';
import { jsonFrom, type WatchedProcess } from '../processes.js';
import { shareOf } from '../table.js';

const COST = 'Each job: kB out, kB back; CPU ms of a worker, the coordinator, Redis';

/** The same for two folders only if their files are the same, byte for byte. */
const hashOf = (folder: string): string =>
  contentId(
    filesUnder(folder)
      .map((file) => resolve(folder, file))
      .sort()
      .map((file) => [relative(folder, file), readBytes(file)]),
  ).slice(0, 12);

export const queueSearch: Benchmark = (command) =>
  command('queue-search', 'a timed search on two local cores, and with two workers')
    .argument('[libraries...]', LIBRARIES_HELP, defaultLibraries('queue-search'))
    .option('--time <time>', 'the length of each search', timeOption, '60s')
    .option('--seeds <list>', 'one run for each', seedsOption, ['1'])
    .action(async (names, { time, seeds, out }) => {
      const results = openResults(out, 'queue-search', { time });
      const items = pairsOf(pairsOf(names, seeds), [0, 2]);
      const rows = await results.measureEach(items, ([[name, seed], workers], folder) =>
        Cluster.with(folder, workers, async (cluster) => {
          const { root, title } = await copyLibrary(name, folder);
          const run = cluster.start(['run', root, '--time', time, '--seed', seed]);
          const cost = await cluster.costPerJob(run, /Searching/, /Searched/);
          return { title, workers, cost, summary: await jsonFrom<Summary>(run) };
        }),
      );
      results.print(rows, {
        Library: ({ title }) => title,
        Seed: ({ summary }) => summary.seed,
        Workers: ({ workers }) => workers,
        Sequences: ({ summary }) => summary.sequences.run,
        Branches: ({ summary }) => shareOf(summary.coverage.branches),
        Lines: ({ summary }) => shareOf(summary.coverage.lines),
        [COST]: ({ cost }) => cost,
      });
    });

export const queueGym: Benchmark = (command) =>
  command('queue-gym', 'building gym cases on two local cores, and with one and two workers')
    .argument('[libraries...]', LIBRARIES_HELP, defaultLibraries('queue-gym'))
    .option('--cases <n>', 'how many', '60')
    .action(async (names, { cases, out }) => {
      const results = openResults(out, 'queue-gym', { cases });
      const rows = await results.measureEach(pairsOf(names, [0, 1, 2]), ([name, workers], folder) =>
        Cluster.with(folder, workers, async (cluster) => {
          const { root, title } = await copyLibrary(name, folder);
          const [build, started] = [cluster.start(['gym', 'build', root, '--cases', cases]), performance.now()];
          const cost = await cluster.costPerJob(build, /Building cases/, /Shared/);
          const { injections } = await jsonFrom<GymBuildSummary>(build);
          const seconds = (performance.now() - started) / 1000;
          return { title, workers, cost, injections, seconds, hash: hashOf(join(cluster.out, 'cases')) };
        }),
      );
      results.print(rows, {
        Project: ({ title }) => title,
        Workers: ({ workers }) => workers,
        Injections: ({ injections }) => injections,
        Seconds: ({ seconds }) => seconds,
        'Hash of the cases': ({ hash }) => hash,
        [COST]: ({ cost }) => cost,
      });
    });

const casesIn = (out: string): number => (existsSync(join(out, 'cases')) ? readdirSync(join(out, 'cases')).length : 0);
const sequencesOf = (run: WatchedProcess): number =>
  Number(/.*Searching: ([\d,]+)/s.exec(run.output())?.[1]?.replaceAll(',', '') ?? 0);

/** Kills a worker at a fifth of the job, then Redis, and then the coordinator if it can resume. */
async function withKills(
  cluster: Cluster,
  args: readonly string[],
  shareDone: (run: WatchedProcess) => number,
  killsCoordinator: boolean,
): Promise<WatchedProcess> {
  const run = cluster.start(args);
  await run.until(() => shareDone(run) >= 0.2);
  await cluster.killWorker();
  await run.until(() => shareDone(run) >= 0.45);
  await cluster.killRedis();
  if (!killsCoordinator) return run;
  await run.until(() => shareDone(run) >= 0.7);
  await run.stop('SIGKILL');
  return cluster.start(args);
}

export const queueKills: Benchmark = (command) =>
  command('queue-kills', 'whether killing a worker, Redis or the coordinator changes the result')
    .argument('[libraries...]', LIBRARIES_HELP, defaultLibraries('queue-kills'))
    .option('--cases <n>', 'of the gym', '60')
    .option('--runs <n>', 'of the search', '300000')
    .action(async (names, { cases, runs, out }) => {
      const results = openResults(out, 'queue-kills', { cases, runs });
      const items = pairsOf(pairsOf(names, ['cases', 'suite']), [0, 2]);
      const rows = await results.measureEach(items, ([[name, product], workers], folder) =>
        Cluster.with(folder, workers, async (cluster) => {
          const [{ root, title }, isGym] = [await copyLibrary(name, folder), product === 'cases'];
          const args = isGym ? ['gym', 'build', root, '--cases', cases] : ['run', root, '--runs', runs];
          // Both kills fall in the first half of a search, so that it is still going when Redis comes back.
          const shareDone = (run: WatchedProcess): number =>
            isGym ? casesIn(cluster.out) / Number(cases) : (2 * sequencesOf(run)) / Number(runs);
          await jsonFrom(workers > 0 ? await withKills(cluster, args, shareDone, isGym) : cluster.start(args));
          return { title, product, workers, hash: hashOf(join(cluster.out, product)) };
        }),
      );
      results.print(rows, {
        Library: ({ title }) => title,
        Result: ({ product }) => product,
        Run: ({ workers }) => (workers > 0 ? 'shared, with kills' : 'local'),
        Hash: ({ hash }) => hash,
      });
    });
