// Measures the tables on queues in docs/measurements.md. Every process has a cache of its own, which starts empty.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { program } from 'commander';
import { readBytes } from '../dist/system/files.js';
import { fetchSource, recipeOf } from './measure-sources.js';
import { freePort, startHoldfast, startRedis, startWorker } from './queue-rig.js';

program
  .name('node scripts/measure-queue.js')
  .argument('[parts...]', 'any of gym, search and kills', ['gym', 'search', 'kills'])
  .option('--project <name>', 'of the gym and the kills', 'cjson')
  .option('--cases <n>', 'of the gym', '60')
  .option('--libraries <names...>', 'of the search', ['cjson', 'zlib', 'tinyxml2'])
  .option('--time <time>', 'of the search', '60s')
  .option('--seeds <n...>', 'of the search', ['1'])
  .parse();
const options = program.opts();

const home = mkdtempSync(join(tmpdir(), 'holdfast-queue-'));
const fresh = () => mkdtempSync(join(home, 'each-'));
const [port, data] = [await freePort(), fresh()];
const url = `redis://127.0.0.1:${port}`;
let redis = await startRedis(data, port);

/** CPU seconds of a process and of all that it has started, living or ended. */
function cpuOf(pid) {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /, '').split(' ').slice(11, 15);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readBytes(`/proc/${pid}/task/${task}/children`).match(/\d+/g) ?? [],
    );
    return [...ticks.map((each) => each / 100), ...children.map(cpuOf)].reduce((sum, each) => sum + each);
  } catch {
    return 0;
  }
}

const hire = (core) => startWorker(url, fresh(), { core });
const begin = (args, out, cache = fresh()) =>
  startHoldfast([...args, '--out', out, '--json'], { env: { HOLDFAST_CACHE: cache } });

async function resultOf(command) {
  const { exitCode, stdout, stderr } = await command.ended;
  if (exitCode > 1) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** What each job cost, from the line `first` until `isOver`. */
async function costOf(command, workers, first, isOver) {
  const sample = () => [[command], workers, [redis]].map((some) => some.reduce((sum, { pid }) => sum + cpuOf(pid), 0));
  await command.until(first);
  const before = sample();
  let after = before;
  for (; !isOver(command.output()); await setTimeout(250))
    after = sample().map((each, index) => Math.max(each, after[index]));
  await command.ended;
  const [jobs, sent, received] = /Shared (\S+) jobs.*: (\S+) kB sent, (\S+) kB/
    .exec(command.output())
    .slice(1)
    .map((each) => Number(each.replaceAll(',', '')));
  const [coordinator, worker, server] = after.map((each, index) => ((1000 * (each - before[index])) / jobs).toFixed(1));
  return `${jobs} jobs. Each: ${(sent / jobs).toFixed(1)} kB out, ${(received / jobs).toFixed(1)} kB back; CPU ms: worker ${worker}, coordinator ${coordinator}, Redis ${server}`;
}

/** With no workers, it is local. */
async function timed(args, count, first, isOver) {
  const workers = await Promise.all(Array.from({ length: count }, (_, core) => hire(core)));
  const [out, started] = [join(fresh(), 'out'), performance.now()];
  const command = begin([...args, ...(count > 0 ? ['--queue', url] : ['--jobs', '2'])], out);
  const [cost, [summary, ended]] = await Promise.all([
    count > 0 ? costOf(command, workers, first, isOver) : '',
    resultOf(command).then((result) => [result, performance.now()]),
  ]);
  await Promise.all(workers.map((each) => each.stop()));
  return { out, summary, cost, seconds: (ended - started) / 1000 };
}

function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readBytes(join(folder, name))]));
}
const compared = (one, other, part) =>
  isDeepStrictEqual(contentsOf(join(one, part)), contentsOf(join(other, part))) ? 'the same' : 'DIFFERENT';
const rootOf = async (name) => (await fetchSource(recipeOf(name))).root;
const gymArgs = async () => ['gym', 'build', await rootOf(options.project), '--cases', options.cases];
let localGym;

async function gym() {
  const runs = [];
  for (const count of [0, 1, 2]) {
    const run = await timed(await gymArgs(), count, /Building cases/, (output) => /Shared|holdfast:/.test(output));
    const { cases, injections } = run.summary;
    localGym ??= run;
    runs.push(run);
    console.log(
      `gym, ${count} workers: ${cases} cases of ${injections} injections, ${compared(localGym.out, run.out, 'cases')}, ${run.seconds.toFixed(0)} s. ${run.cost}`,
    );
  }
  console.log(`gym: two workers are ${(runs[1].seconds / runs[2].seconds).toFixed(2)} times as fast as one`);
}

async function search() {
  for (const name of options.libraries)
    for (const seed of options.seeds)
      for (const count of [0, 2]) {
        const args = ['run', await rootOf(name), '--time', options.time, '--seed', seed];
        const { summary, cost } = await timed(args, count, /Searching/, (output) => /Searched|holdfast:/.test(output));
        const [lines, branches] = Object.values(summary.coverage).map(({ covered, total }) =>
          ((100 * covered) / total).toFixed(1),
        );
        console.log(
          `${name}, seed ${seed}, ${count} workers: ${summary.sequences.run} sequences in ${summary.seconds.search} s, ${summary.sequences.kept} kept, lines ${lines}%, branches ${branches}%. ${cost}`,
        );
      }
}

/** Kills a worker, then Redis, and then the coordinator if `isKilled`. `reached` waits for a share of the job. */
async function battered(args, reached, isKilled) {
  const [out, cache, workers] = [join(fresh(), 'out'), fresh(), [await hire(0), await hire(1)]];
  let command = begin([...args, '--queue', url], out, cache);
  await reached(command, out, 0.2);
  await workers.pop().stop('SIGKILL');
  workers.push(await hire(1));
  await reached(command, out, 0.45);
  await redis.stop('SIGKILL');
  await setTimeout(8000);
  redis = await startRedis(data, port);
  if (isKilled) {
    await reached(command, out, 0.7);
    await command.stop('SIGKILL');
    command = begin([...args, '--queue', url], out, cache);
  }
  const summary = await resultOf(command);
  await Promise.all(workers.map((each) => each.stop()));
  return { out, summary };
}

async function kills() {
  const made = (out) => (existsSync(join(out, 'cases')) ? readdirSync(join(out, 'cases')).length : 0);
  localGym ??= await timed(await gymArgs(), 0);
  const built = await battered(
    await gymArgs(),
    (command, out, share) => command.until(() => made(out) >= share * options.cases),
    true,
  );
  console.log(
    `kills, gym: ${built.summary.cases} cases of ${built.summary.injections} injections (${localGym.summary.injections} with no kill), ${compared(localGym.out, built.out, 'cases')}`,
  );

  const args = ['run', await rootOf(options.project), '--runs', '300000'];
  const run = (output) => Number(/.*Searching: ([\d,]+)/s.exec(output)?.[1].replaceAll(',', '') ?? 0);
  const calm = await timed(args, 0);
  const { out, summary } = await battered(
    args,
    (command, _, share) => command.until(() => run(command.output()) >= (share * 300_000) / 2),
    false,
  );
  console.log(
    `kills, search: ${summary.sequences.run} sequences, and a suite that is ${compared(calm.out, out, 'suite')}`,
  );
}

try {
  for (const part of program.processedArgs[0]) await { gym, search, kills }[part]();
} finally {
  await redis.stop();
  rmSync(home, { recursive: true, force: true });
}
