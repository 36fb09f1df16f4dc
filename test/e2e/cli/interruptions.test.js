import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test, vi } from 'vitest';
import * as library from '../../../src/cli/library/index.js';
import { TINY } from '../../support/bad-input.js';
import { contentsOf, folderWith, holdfast, MAIN, spawned } from '../../support/projects.js';

const folder = folderWith(TINY);

/** Options for a job of the library, whose signal aborts at the first progress event that matches. */
function abortingAt(pattern, events = []) {
  const controller = new AbortController();
  const onProgress = (event) => events.push(event) && pattern.test(event.text) && controller.abort(new Error('enough'));
  return { signal: controller.signal, onProgress };
}

const says = (running, words) =>
  new Promise((resolve) => running.stderr.on('data', (text) => String(text).includes(words) && resolve()));

// One run is interrupted while another waits for its output folder. The other tests start from the suite that they leave.
let interrupted, waiting, first;
beforeAll(async () => {
  const out = join(folderWith(), 'out');
  const args = ['run', folder, '--out', out, '--jobs', '1', '--json'];
  const one = spawned([...args, '--time', '1h'], { forceKillAfterDelay: false });
  await says(one, 'Searching');
  const other = spawned([...args, '--runs', '100']);
  await says(other, 'Waiting for another');
  one.kill('SIGTERM');
  [interrupted, waiting] = [await one, await other];
  first = { out, files: contentsOf(join(out, 'suite')) };
});

test('an interrupted search saves what it found', () => {
  expect(interrupted.exitCode).toBe(143);
  const summary = JSON.parse(interrupted.stdout);
  expect(summary).toMatchObject({ interrupted: true, suite: 'suite' });
  expect(waiting.stderr).toMatch(new RegExp(`Extending the suite of ${summary.tests} tests?\\n`));
});

test('a second run on one output folder waits for the first, and finds that its suite passes', async () => {
  expect([waiting.exitCode, JSON.parse(waiting.stdout).failures]).toEqual([0, []]);
  expect((await holdfast(['check', folder, '--out', first.out])).exitCode).toBe(0);
});

function descendantsOf(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}
const commandOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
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
    const resuming = library.run({ folder, out, runs: 1, jobs: 1, ...abortingAt(/^Resuming from \d+ sequence/) });
    await expect(resuming).rejects.toThrow('enough');
  },
);

test.each([
  ['the output folder', '400k', '1g'],
  ['the cache', '1g', '1m'],
])('a full disk under %s is named, and the suite stays whole', async (_, outSize, cacheSize) => {
  const [out, cache, saved] = [folderWith(), folderWith(), folderWith()];
  const script = `mount -t tmpfs -o size=${outSize} none "$0" && cp -r "${first.out}"/. "$0" &&
    ${outSize === '1g' ? `mount -t tmpfs -o size=${cacheSize} none "${cache}" && export HOLDFAST_CACHE="${cache}"` : 'head -c 1M /dev/zero > "$0/ballast"'}
    "${process.execPath}" "${MAIN}" run "${folder}" --out "$0" --runs 1 --jobs 1; status=$?; cp -r "$0"/. "${saved}"; exit $status`;
  const { exitCode, stderr } = await execa('unshare', ['-Urm', 'sh', '-c', script, out], { reject: false });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('holdfast: The disk is full')]);
  expect(contentsOf(saved)).toMatchObject(contentsOf(first.out));
});

test('a program gets progress events, and its signal saves a search or cancels a build', async () => {
  const [out, events] = [join(folderWith(), 'out'), []];
  const summary = await library.run({ folder, out, time: '1h', jobs: 1, ...abortingAt(/^Searching/, events) });
  expect(summary).toMatchObject({ interrupted: true, suite: 'suite' });
  expect(events).toContainEqual({ kind: 'note', text: 'Found 1 function in tiny.h' });
  expect(await library.check({ folder, out, jobs: 1 })).toMatchObject({ passed: summary.tests, failed: 0 });

  const slow = folderWith({ ...TINY, Makefile: 'all:\n\tsleep 600\n' });
  const controller = new AbortController();
  const building = library.run({ folder: slow, out: join(slow, 'out'), signal: controller.signal });
  await vi.waitFor(() => expect(descendantsOf(process.pid).map(commandOf)).toContain('sleep 600'), { timeout: 60_000 });
  controller.abort(new Error('enough'));
  await expect(building).rejects.toThrow('enough');
  await expect(library.run({ folder, jobs: 0, out })).rejects.toBeInstanceOf(library.UsageError);
});
