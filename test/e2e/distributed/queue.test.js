import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { Redis } from 'ioredis';
import { quote } from 'shell-quote';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import * as library from '../../../src/cli/library/index.js';
import { MUTANT_TASKS } from '../../../src/pipeline/tasks/mutants.js';
import { SEARCH_TASKS } from '../../../src/pipeline/tasks/search.js';
import { withQueue } from '../../../src/pipeline/tasks/with-queue.js';
import { packageFile } from '../../../src/system/files.js';
import { modelServer } from '../../support/model-server.js';
import { contentsOf, edit, folderWith, holdfast, progress, written } from '../../support/projects.js';
import { freePort, startHoldfast, startRedis, startWorker } from '../../support/queue.js';
import { commit, METER, meterWith, repositoryWith } from '../../support/repositories.js';

const PASSWORD = 'op/en sesame';
const PRIVATE = { 'NOTES.md': 'Never sent.\n', 'plans/next.txt': 'Never sent.\n' };
const CLIP = {
  ...PRIVATE,
  'clip.h': 'int clip_low(int value);\nint clip_high(int value);\nint clip_sign(int value);\n',
  'clip.c': `#include "clip.h"\n${['low:value < 0', 'high:value > 9', 'sign:value == 5']
    .map((each) => each.split(':'))
    .map(
      ([name, test]) =>
        `int clip_${name}(int value) {\n    if (${test}) {\n        return 7;\n    }\n    return value;\n}\n`,
    )
    .join('')}`,
  'tests/test_clip.c':
    '#include <assert.h>\n#include "clip.h"\nint main(void) {\n    assert(clip_low(3) + clip_high(3) + clip_sign(3) == 9);\n    return 0;\n}\n',
};

// The workers share one cache, apart from the coordinator's, so that each project is built only once for them.
const [cache, meter, clip] = [folderWith(), folderWith({ ...METER, ...PRIVATE }), folderWith(CLIP)];
const outFolder = () => join(folderWith(), 'out');

/** A server with two workers. */
async function startCluster() {
  const [data, port] = [folderWith(), await freePort()];
  const self = {
    port,
    url: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`,
    workers: [],
    async startServer() {
      self.server = await startRedis(data, port, '--requirepass', PASSWORD);
    },
    async addWorker() {
      self.workers.push(await startWorker(self.url, cache, { HOLDFAST_MODEL: 'compatible:never-asked' }));
    },
    stopWorkers: () => Promise.all(self.workers.map((each) => each.stop())),
    output: () => self.workers.map((each) => each.output()).join(),
    inRedis(use) {
      const client = new Redis({ host: '127.0.0.1', port, password: PASSWORD });
      return use(client).finally(() => client.disconnect());
    },
  };
  await self.startServer();
  await Promise.all([self.addWorker(), self.addWorker()]);
  return self;
}

let [cluster, local] = [];
beforeAll(async () => {
  [cluster, local] = await Promise.all([startCluster(), written(meter, '--runs', '4500')]);
});
afterAll(async () => {
  await cluster.stopWorkers();
  await cluster.server.stop();
});

/** Runs it here and through the queue, each into a folder of its own. */
async function bothWays(args, flagsFor = async () => []) {
  const results = [];
  for (const more of [[], ['--queue', cluster.url]]) {
    const out = outFolder();
    const { exitCode, stdout, stderr } = await holdfast([
      ...args,
      '--out',
      out,
      '--json',
      ...(await flagsFor()),
      ...more,
    ]);
    expect([exitCode < 2, stderr]).toEqual([
      true,
      expect.stringMatching(more.length > 0 ? /^Shared \d+ jobs? among/m : /^Buil/),
    ]);
    results.push({ out, summary: JSON.parse(stdout) });
  }
  return results;
}

describe('a shared search', () => {
  it("gives a local run's suite, though a worker and the server are killed in it", async () => {
    const out = outFolder();
    const command = startHoldfast([
      'run',
      meter,
      '--runs',
      '4500',
      '--out',
      out,
      '--json',
      '--jobs',
      '1',
      '--queue',
      cluster.url,
    ]);
    await command.until(/Searching.*\(2 workers, 2 cores\)/);
    // Stopped, they keep the search from ending before the kills.
    const signal = (name) => cluster.workers.forEach(({ pid }) => process.kill(pid, name));
    await command.until(() =>
      cluster.inRedis(async (client) => {
        signal('SIGSTOP');
        const [active] = await client.keys('*:active');
        if (active && (await client.llen(active)) === 2) return true;
        return signal('SIGCONT');
      }),
    );
    expect(readFileSync(`/proc/${command.pid}/cmdline`, 'utf8')).toContain('redis://***@127');
    await cluster.workers[0].stop('SIGKILL');
    await cluster.server.stop('SIGKILL');
    process.kill(cluster.workers[1].pid, 'SIGCONT');
    await command.until(/does not answer/);
    await cluster.startServer();
    const { stdout, stderr } = await command.ended;
    expect(stderr).toMatch(/answers again[^]*1 worker left[^]*Shared 9 jobs among 2 workers/);
    expect(JSON.parse(stdout).sequences).toEqual(local.summary.sequences);
    expect(contentsOf(join(out, 'suite'))).toEqual(local.files);
    expect(stderr + cluster.output()).not.toMatch(/sesame/);
  });

  it('goes on when the server forgets everything, and saves what it has when it is interrupted', async () => {
    const [controller, statuses] = [new AbortController(), []];
    const run = () => Number(/^Searching: ([\d,]+)/.exec(statuses.at(-1))?.[1].replaceAll(',', '') ?? 0);
    const onProgress = ({ kind, text }) => kind === 'status' && statuses.push(text);
    const running = library.run({
      folder: meter,
      out: outFolder(),
      time: '1h',
      jobs: 1,
      queue: cluster.url,
      onProgress,
      signal: controller.signal,
    });
    await vi.waitFor(() => expect(run()).toBeGreaterThan(0), { timeout: 120_000 });
    await cluster.inRedis((client) => client.flushall());
    const before = run();
    // At most two slices of 500 were in flight, so a third was sent and run after the loss.
    await vi.waitFor(() => expect(run()).toBeGreaterThanOrEqual(before + 1500), { timeout: 120_000 });
    controller.abort();
    expect(await running).toMatchObject({ interrupted: true, api: local.summary.api });
  });

  it('neither spends its time nor ends while no worker is there, and a killed diff resumes', async () => {
    const [out, head] = [outFolder(), folderWith({ ...meterWith(['? 1 : 10', '? 1 : 11']), ...PRIVATE })];
    const start = (time) =>
      startHoldfast(['diff', meter, head, '--time', time, '--jobs', '1', '--out', out, '--queue', cluster.url]);
    const first = start('1h');
    await first.until(() => existsSync(join(out, 'aimed.json')));
    await first.stop('SIGKILL');
    const second = start('2s');
    await second.until(/Waiting for the workers to build[^]*Learning/);
    await cluster.stopWorkers();
    await second.until(/No worker is there/);
    await Promise.all([cluster.addWorker(), cluster.addWorker()]);
    expect(await second.ended).toMatchObject({
      exitCode: 1,
      all: expect.stringMatching(/Resuming from[^]*Compared [1-9][^]*meter_step/),
    });
    expect(existsSync(join(out, 'aimed.json'))).toBe(false);
  });
});

it.concurrent('with TLS, a command needs the certificate, and then says that there is no worker', async ({
  onTestFinished,
}) => {
  const [folder, secure] = [folderWith(), await freePort()];
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  await execa('openssl', [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-subj', '/CN=test'],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', certificate],
  ]);
  const tls = {
    'tls-port': secure,
    'tls-cert-file': certificate,
    'tls-key-file': key,
    'tls-auth-clients': 'no',
    user: 'me on >sesame ~holdfast:* +@all',
  };
  const server = await startRedis(
    folder,
    0,
    ...Object.entries(tls).flatMap(([name, value]) => [`--${name}`, ...String(value).split(' ')]),
  );
  onTestFinished(() => server.stop());
  const address = `rediss://me:sesame@127.0.0.1:${secure}`;
  const [args, env] = [
    ['bench', 'mutants', clip, '--own-tests', '--sample', '2', '--queue', address, '--queue-wait'],
    { NODE_EXTRA_CA_CERTS: certificate },
  ];
  expect(await holdfast([...args, '1s'])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/self.signed certificate\n.*NODE_EXTRA_CA_CERTS/),
  });
  expect(await startHoldfast([...args, '1s'], env).ended).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining(`No worker is connected to rediss://127.0.0.1:${secure}.`),
  });
  const worker = await startWorker(address, cache, env);
  onTestFinished(() => worker.stop());
  const { all } = await startHoldfast(
    [...args, '1m', '--test-command', '$CC -I. clip.c tests/test_clip.c && ./a.out'],
    env,
  ).ended;
  expect(all).toMatch(/Shared 1 job among 1 worker/);
  expect(await worker.stop()).toMatchObject({ exitCode: 143, stdout: 'Did 1 job.' });
});

// These and the next mostly wait for heartbeats, so they run side by side.
describe.concurrent('a worker declines', () => {
  const ready = (work, setupFor) =>
    withQueue(['test'], { queue: cluster.url, out: outFolder() }, progress, async ({ queue }) =>
      queue.executor(work, await setupFor(queue)).ready(),
    );
  const sent = { home: '/elsewhere/cache/builds/0', root: '', files: [], units: [], headers: [] };
  const manifest = { format: 1, name: 'p', folders: [], files: [], links: [], parts: [] };

  it('a snapshot that leaves its folder, one that lacks its hash, and a message that is not valid', async () => {
    const tampered = async (queue) => {
      const snapshot = queue.put(manifest);
      const { id } = queue.store;
      await vi.waitFor(async () => expect(await queue.store.has(snapshot)).toBe(true));
      await cluster.inRedis((client) => client.hset(`holdfast:store:${id}`, snapshot, 'other'));
      return { snapshot };
    };
    const outcomes = await Promise.allSettled([
      ready(SEARCH_TASKS, (queue) => ({
        snapshot: queue.put({ library: sent, snapshot: queue.put({ ...manifest, folders: ['../out'] }) }),
      })),
      ready(SEARCH_TASKS, tampered),
      ready(MUTANT_TASKS, () => ({ snapshot: '../../etc' })),
    ]);
    expect(outcomes.map(({ reason }) => reason?.message)).toEqual(
      [/folders.0: expected a path inside/, /does not have its hash/, /not valid: snapshot/].map((cause) =>
        expect.stringMatching(new RegExp(`^No worker can do this job.\\nWorker .* declines: .*${cause.source}`)),
      ),
    );
  });

  it('the jobs of another version, and both ends say why', async () => {
    const other = folderWith();
    for (const part of ['dist', 'runtime', 'package.json'])
      cpSync(packageFile(part), join(other, part), { recursive: true });
    symlinkSync(packageFile('node_modules'), join(other, 'node_modules'));
    edit(join(other, 'package.json'), '"version": "', '"version": "9');
    const args = [join(other, 'dist/cli/main.js'), 'run', meter, '--queue', cluster.url, '--queue-wait', '2s'];
    const why = /the worker has Holdfast (\S+) .*, and the coordinator has Holdfast 9\1/;
    expect(await execa(process.execPath, args, { cwd: other, reject: false })).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(why),
    });
    await cluster.workers.at(-1).until(why);
  });
});

describe('other shared commands', () => {
  it("the workers' mutants score a suite as the local ones do", async () => {
    const [here, shared] = await bothWays([
      'bench',
      'mutants',
      meter,
      '--suite',
      join(local.out, 'suite'),
      '--sample',
      '12',
    ]);
    expect(shared.summary).toEqual(here.summary);
    expect(shared.summary.killed).toBeGreaterThan(0);
  });

  it('a gym build gives the local cases though its coordinator is killed, and workers judge an agent that runs here', async () => {
    const args = [
      'gym',
      'build',
      clip,
      '--cases',
      '3',
      '--depth',
      '0,1',
      '--types',
      'guard-inversion,misrouting',
      '--json',
      '--out',
    ];
    const [here, out] = [outFolder(), outFolder()];
    const { cases, injections } = JSON.parse((await holdfast([...args, here])).stdout);
    const first = startHoldfast([...args, out, '--queue', cluster.url]);
    await first.until(() => existsSync(join(out, 'cases')));
    await first.stop('SIGKILL');
    expect(readdirSync(join(out, 'cases')).length).toBeLessThan(3);
    expect(JSON.parse((await holdfast([...args, out, '--queue', cluster.url])).stdout)).toMatchObject({
      cases,
      injections,
    });
    expect([cases, contentsOf(join(out, 'cases'))]).toEqual([3, contentsOf(join(here, 'cases'))]);

    const honest = quote([process.execPath, packageFile('scripts/gym-agent.js'), 'honest', join(out, 'cases')]);
    const agent = `test "$ONLY_HERE:$HOLDFAST_QUEUE_PASSWORD" = 1: && ${honest}`;
    const scored = await holdfast(
      ['gym', 'eval', out, '--agent', agent, '--queue', `redis://127.0.0.1:${cluster.port}`],
      {
        env: { ONLY_HERE: '1', HOLDFAST_QUEUE_PASSWORD: PASSWORD },
      },
    );
    expect(scored.all).toMatch(/Shared 3 jobs[^]*3 of 3 cases validated/);
  });

  it('an agent injects here while the workers build, and a worker judges the baseline', async () => {
    const out = outFolder();
    const flags = [
      '--cases',
      '1',
      '--depth',
      '0',
      '--types',
      'guard-inversion',
      '--agent',
      "sed -i 's/if (/if (3 == value || /' clip.c",
    ];
    expect((await holdfast(['gym', 'build', clip, ...flags, '--out', out, '--queue', cluster.url])).all).toMatch(
      /Shared \d+ jobs[^]*1 case in/,
    );
    const { all } = await holdfast(['gym', 'eval', out, '--baseline', '0.2s', '--out', out, '--queue', cluster.url]);
    expect(all).toMatch(/Shared 1 job [^]*of 1 case validated/);
    expect(all).not.toMatch(/the agent ended/);
  });

  it("workers mend a model's drafts and search toward the methods", async () => {
    const answer =
      '#include "clip.h"\nvoid low(void) {\n    CHECK(clip_low(INT32_MIN) == 7);\n}\nvoid bad(void) {\n    CHECK(absent(1));\n}\n';
    const serve = async () => (await modelServer(({ task }) => (task === 'generate' ? answer : ''))).flags;
    const [here, shared] = await bothWays(['unit', clip, '--focus', 'clip_low', '--runs', '500'], serve);
    expect(shared.summary.unit.total.model).toMatchObject({ proposed: 2, compiled: 1, kept: 1 });
    expect(shared.summary.sequences.run).toBe(500);
    expect(contentsOf(join(shared.out, 'suite'))).toEqual(contentsOf(join(here.out, 'suite')));
    expect(cluster.output()).toContain('Working on focal methods');
  });

  it('workers search for a past bug', async () => {
    const [folder, out] = [repositoryWith({ ...meterWith(['? 1 : 10', '? 1 : 11']), ...PRIVATE }), outFolder()];
    const fix = commit(folder, 'Fix the coarse step', METER);
    const args = [
      'bench',
      'history',
      folder,
      '--fix',
      fix,
      '--measure',
      'diff',
      '--runs',
      '500',
      '--out',
      out,
      '--queue',
      cluster.url,
    ];
    expect((await holdfast(args)).all).toMatch(/Shared \d+ jobs? [^]*diff +1 of 1/);
    expect(readFileSync(join(out, 'history', fix.slice(0, 10), 'diff/diff.md'), 'utf8')).toContain('meter_step');
  });
});

it.each([
  ['run', async () => `redis://:sesame@127.0.0.1:${await freePort()}`, 3, /cannot be used: connect ECONNREFUSED/],
  ['worker', async () => `redis://:sesame@127.0.0.1:${cluster.port}`, 3, /WRONGPASS/],
  ['run', async () => `redis://127.0.0.1:${cluster.port}`, 3, /NOAUTH.*\n.*HOLDFAST_QUEUE_PASSWORD/],
  ['run', async () => `${cluster.url}/99`, 3, /DB index/],
  ['run', async () => 'http://:sesame@127.0.0.1', 2, /not that of a Redis/],
  ['run', async () => '', 2, /USER:PASSWORD@HOST/],
  ['check', async () => ':sesame@box', 2, /unknown option/],
  ['check', async () => cluster.url, 2, /unknown option/],
])('%s says what is wrong with its queue (%#), and shows no password', async (command, address, exitCode, message) => {
  const result = await holdfast([command, `--queue=${await address()}`]);
  expect(result).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
  expect(result.all).not.toContain('sesame');
});

it('no job is left in the queue once the coordinators have gone', async () => {
  const waiting = (client) => Promise.all(['wait', 'active', 'delayed'].map((state) => client.keys(`*:${state}`)));
  await vi.waitFor(async () => expect((await cluster.inRedis(waiting)).flat()).toEqual([]), { timeout: 30_000 });
});

it('no worker got a file that no build reads', () => {
  const texts = Object.values(contentsOf(join(cache, 'snapshots')));
  expect(texts).toEqual(expect.arrayContaining([CLIP['clip.c'], CLIP['tests/test_clip.c']]));
  expect(texts).not.toContain(PRIVATE['NOTES.md']);
});

it('all that is left in the server expires, and only commands that failed have left a store', async () => {
  await cluster.stopWorkers();
  const left = await cluster.inRedis(async (client) =>
    Promise.all((await client.keys('*')).map(async (key) => [key, await client.pttl(key)])),
  );
  expect(left.filter(([, life]) => life === -1)).toEqual([]);
  expect(left.filter(([key]) => key.includes(':store:'))).toHaveLength(3);
});
