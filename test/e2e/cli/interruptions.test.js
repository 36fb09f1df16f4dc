import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { beforeAll, expect, test, vi } from 'vitest';
import * as library from '../../../dist/cli/library/index.js';
import { contentsOf, folderWith, holdfast, MAIN, spawned, written } from '../../support/projects.js';
import { METER } from '../../support/repositories.js';

const folder = folderWith(METER);
let first;
beforeAll(async () => {
  first = await written(folder, '--runs', '1000');
});

const says = (running, words) =>
  new Promise((resolve) => running.stderr.on('data', (text) => String(text).includes(words) && resolve()));

function descendantsOf(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}
const isAlive = (pid) => !/^$|\) Z /.test(existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/stat`, 'utf8') : '');

test.each(['bubblewrap', 'landlock'])(
  'a kill leaves the suite whole and no process in %s, and the next run resumes',
  async (sandbox) => {
    const out = folderWith({ 'suite.draft-abc123/left': '' }, first.out);
    writeFileSync(join(out, 'corpus.json'), '');
    const running = spawned(['run', folder, '--out', out, '--time', '1h', '--jobs', '1', '--sandbox', sandbox]);
    await vi.waitFor(() => expect(readFileSync(join(out, 'corpus.json'), 'utf8')).not.toBe(''), { timeout: 120_000 });
    const processes = await vi.waitFor(() => descendantsOf(running.pid), { timeout: 20_000 });
    running.kill('SIGKILL');
    await running;
    expect(processes.length).toBeGreaterThan(2);
    await vi.waitFor(() => expect(processes.filter(isAlive)).toEqual([]), { timeout: 20_000 });
    expect(contentsOf(join(out, 'suite'))).toEqual(first.files);
    expect(readdirSync(out).filter((name) => name.startsWith('suite.draft'))).toEqual([]);
    if (sandbox === 'landlock') return;
    expect((await holdfast(['run', folder, '--out', out, '--runs', '100'])).stderr).toMatch(
      /Resuming from \d+ sequences/,
    );
  },
);

test('a second run on one output folder waits for the first, and extends its suite', async () => {
  const out = join(folderWith(), 'out');
  const one = spawned(['run', folder, '--out', out, '--time', '1h', '--jobs', '1'], { forceKillAfterDelay: false });
  await says(one, 'Searching');
  const other = spawned(['run', folder, '--out', out, '--runs', '200', '--jobs', '1']);
  await says(other, 'Waiting for another');
  one.kill('SIGINT');
  expect([(await one).exitCode, (await other).stderr]).toEqual([130, expect.stringContaining('Extending the suite')]);
  expect((await holdfast(['check', folder, '--out', out])).exitCode).toBe(0);
});

test.each([
  ['the output folder', '400k', '1g'],
  ['the cache', '1g', '1m'],
])('a full disk under %s is named, and the suite stays whole', async (_, outSize, cacheSize) => {
  const [out, cache, saved] = [folderWith(), folderWith(), folderWith()];
  const script = `mount -t tmpfs -o size=${outSize} none "$0" && cp -r "${first.out}"/. "$0" &&
    ${outSize === '1g' ? `mount -t tmpfs -o size=${cacheSize} none "${cache}" && export HOLDFAST_CACHE="${cache}"` : 'head -c 1M /dev/zero > "$0/ballast"'}
    "${process.execPath}" "${MAIN}" run "${folder}" --out "$0" --runs 200 --jobs 1; status=$?; cp -r "$0"/. "${saved}"; exit $status`;
  const { exitCode, stderr } = await execa('unshare', ['-Urm', 'sh', '-c', script, out], { reject: false });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('holdfast: The disk is full')]);
  expect(contentsOf(saved)).toMatchObject(contentsOf(first.out));
});

test.each(['corpus.json', 'run.json', 'summary.json', 'suite/generated.json'])(
  'a %s from a newer version is refused, untouched',
  async (name) => {
    const out = folderWith({ [name]: '{"format": 2, "other": true}' }, first.out);
    const before = contentsOf(out);
    expect(await holdfast(['run', folder, '--out', out, '--fresh'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/is in format 2.*\nUpgrade Holdfast/),
    });
    expect(contentsOf(out)).toEqual(before);
  },
);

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

test('a program gets progress events, and its signal saves a search or cancels a build', async () => {
  const [out, events] = [join(folderWith(), 'out'), []];
  const abortingAt = (words, controller = new AbortController()) => ({
    signal: controller.signal,
    onProgress: (event) => events.push(event) && event.text.startsWith(words) && controller.abort(new Error('enough')),
  });
  const summary = await library.run({ folder, out, time: '1h', jobs: 1, ...abortingAt('Searching') });
  expect(summary).toMatchObject({ interrupted: true, suite: 'suite' });
  expect(events).toContainEqual({ kind: 'note', text: 'Found 9 functions in meter.h' });
  expect(await library.check({ folder, out, jobs: 1 })).toMatchObject({ passed: summary.tests, failed: 0 });

  const slow = folderWith({ ...METER, Makefile: 'all:\n\tsleep 600\n' });
  const controller = new AbortController();
  const building = library.run({ folder: slow, out: join(slow, 'out'), signal: controller.signal });
  await setTimeout(500);
  controller.abort(new Error('enough'));
  await expect(building).rejects.toThrow('enough');
  await expect(library.run({ folder, jobs: 0, out })).rejects.toBeInstanceOf(library.UsageError);
});
