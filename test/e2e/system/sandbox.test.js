import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { tryLock } from '../../../src/system/kernel.js';
import { openMachine } from '../../../src/system/machine.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { fixture, folderWith, holdfast, MAIN } from '../../support/projects.js';

const SMALL = { processes: 20, memory: 64, disk: 8 };
const tools = folderWith({
  'attempt.c': `#include <dlfcn.h>
int main(int count, char **args) { return !((int (*)(const char *))dlsym(0, args[1]))(args[2]); }`,
  // Runs a command on a kernel that seems to have no Landlock.
  'older.c': `#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(int count, char **args) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, 444, 0, 1),
    BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 38), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) || execv(args[1], args + 1);
}`,
  'tmpfile.c': '#include <stdio.h>\nint main(void) { FILE *file = tmpfile(); return !file || fputs("x", file) < 0; }',
  'path/bwrap': '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2\nexit 1\n',
});
const withoutNamespaces = { PATH: `${join(tools, 'path')}:${process.env.PATH}` };
const socketPath = join(tools, 'socket');
const servers = [0, 1].map(() => createServer((socket) => socket.destroy()));

beforeAll(async () => {
  vi.stubEnv('SOME_SECRET', 'not-for-the-library');
  chmodSync(join(tools, 'path/bwrap'), 0o755);
  for (const [name, ...more] of [
    ['attempt', join(fixture('intruder'), 'intruder.c'), '-rdynamic'],
    ['older'],
    ['tmpfile'],
  ])
    await execa('gcc', [`${name}.c`, ...more, '-o', name], { cwd: tools });
  await once(servers[0].listen(0, '127.0.0.1'), 'listening');
  await once(servers[1].listen(socketPath), 'listening');
});
afterAll(() => {
  vi.unstubAllEnvs();
  for (const server of servers) server.close();
});

const attempt = (sandbox, name, argument, job = {}) =>
  runConfined(
    sandbox,
    {
      ...job,
      command: [join(tools, 'attempt'), `intruder_${name}`, argument],
      read: [join(tools, 'attempt'), ...(job.read ?? [])],
    },
    60,
  );

/** The attempts that worked. It may read one folder, and write none. */
async function intrusions(sandbox) {
  const [readable, hidden] = [folderWith({ file: 'text' }), folderWith({ secret: 'planted' })];
  const file = join(readable, 'file');
  const before = statSync(file);
  const worked = [];
  for (const [name, argument] of [
    ['write', join(readable, 'made')],
    ['write', join(hidden, 'made')],
    ['read', join(hidden, 'secret')],
    ['read', `/proc/${process.pid}/environ`],
    ['read', `/proc/${process.pid}/root${hidden}/secret`],
    ...['chmod', 'backdate', 'truncate'].map((each) => [each, file]),
    ['connect', String(servers[0].address().port)],
    ['connect_local', socketPath],
    ['signal', String(process.pid)],
  ])
    if ((await attempt(sandbox, name, argument, { read: [readable] })).ok) worked.push(name);
  const { mode, mtimeMs, size } = statSync(file);
  return { worked, isTouched: mode !== before.mode || mtimeMs !== before.mtimeMs || size !== before.size };
}

test('with no sandbox every intrusion works, so the tests below can fail', async () => {
  const { worked, isTouched } = await intrusions((await openMachine(1, 'none')).sandbox);
  expect([worked.length, isTouched]).toEqual([11, true]);
});

describe.each(['bubblewrap', 'landlock'])('%s', (name) => {
  let sandbox;
  const shell = (script, job = {}, seconds = 30) =>
    runConfined(sandbox, { command: ['bash', '-c', script], ...job }, seconds);
  beforeAll(async () => {
    ({ sandbox } = await openMachine(1, name));
  });

  test('stops every intrusion', async () => {
    expect(await intrusions(sandbox)).toEqual({ worked: [], isTouched: false });
  });

  test("no process in it has the caller's environment or home", async () => {
    const { output } = await shell('env; cat /proc/$$/environ /proc/$PPID/environ');
    expect(output).toContain('PATH=');
    expect(output).not.toContain('not-for-the-library');
    expect((await shell(`ls "${homedir()}"`)).ok).toBe(false);
  });

  test('a job can do what a build does, with its own files and processes', async () => {
    const folder = folderWith();
    const { ok, output } = await shell(
      `set -e; mkdir a b; echo 'echo ran' > a/s; chmod +x a/s; touch -d @5 a/s; mv a/s b; cp -p b/s t; ln -s t u; chmod 700 u; ./u
       truncate -s 0 b/s; echo > "$(mktemp)"; sleep 9 & kill $!; ${join(tools, 'tmpfile')}`,
      { cwd: folder, write: [folder], read: [join(tools, 'tmpfile')] },
    );
    expect({ ok, output }).toEqual({ ok: true, output: 'ran' });
    expect(statSync(join(folder, 't'))).toMatchObject({ mtimeMs: 5000, mode: 0o100700 });
  });

  test('a link in its folder leads nowhere else', async () => {
    const [folder, other] = [folderWith(), folderWith({ file: 'text' })];
    await shell(
      `ln -s ${other}/file soft; ln ${other}/file hard; for each in soft hard; do chmod 700 $each; echo > $each; done`,
      {
        cwd: folder,
        write: [folder],
        read: [other],
      },
    );
    expect([readFileSync(join(other, 'file'), 'utf8'), statSync(join(other, 'file')).mode & 0o100]).toEqual([
      'text',
      0,
    ]);
  });

  test.each([
    ['multiply', '20 processes and threads'],
    ['gorge', '64 MiB of memory'],
    ['fill', '8 MiB of files'],
    ['fill_unseen', '8 MiB of files'],
  ])('%s is ended at %s', async (what, limit) => {
    const within = (job, folder = folderWith()) => attempt(sandbox, what, folder, { write: [folder], ...job });
    expect((await within({ env: { BRIEFLY: '1' } })).ok).toBe(true);
    const { ok, output } = await within({ limits: SMALL });
    expect([ok, output.trim()]).toEqual([false, `sandbox: it went past its limit of ${limit}`]);
  });

  test('time, output and address space are limited', async () => {
    expect((await shell('sleep 20 & sleep 20', {}, 0.1)).timedOut).toBe(true);
    const { output, ...flooded } = await shell('head -c 65M /dev/zero');
    expect([flooded.ok, flooded.timedOut, output.slice(-25)]).toEqual([false, false, 'limit of 64 MiB of output']);
    const hungry = 'dd if=/dev/zero of=/dev/null bs=40M count=1';
    expect([(await shell(hungry)).ok, (await shell(hungry, { memory: 30 })).ok]).toEqual([true, false]);
  });

  test('a job leaves no process and no temporary folder', async () => {
    const folder = folderWith({ lock: '' });
    expect((await attempt(sandbox, 'linger', join(folder, 'lock'), { write: [folder] })).ok).toBe(true);
    const unlock = await tryLock(join(folder, 'lock'));
    unlock?.();
    const { stdout } = await shell('mkdir -p ~/a/b; chmod 0 ~/a; echo ~/a');
    expect([unlock !== undefined, existsSync(stdout)]).toEqual([true, false]);
  });
});

test('where user namespaces are off, it falls back to Landlock', async () => {
  expect((await holdfast(['doctor'], { env: withoutNamespaces })).stdout).toContain('sandbox: landlock');
});

test('where neither works it refuses with the remedies, unless told to go without', async () => {
  const library = folderWith({ 'one.h': 'static inline int one(void) { return 1; }\n' });
  const older = (...args) =>
    execa(join(tools, 'older'), [process.execPath, '--no-opt', MAIN, 'api', library, ...args], {
      env: withoutNamespaces,
      reject: false,
    });
  const refused = await older();
  expect(refused.exitCode).toBe(3);
  for (const words of ['No permissions to create new namespace', 'no Landlock', 'lsm=', '--sandbox none'])
    expect(refused.stderr).toContain(words);
  const allowed = await older('--sandbox', 'none');
  expect([allowed.exitCode, allowed.stderr]).toEqual([0, expect.stringContaining('there is no sandbox')]);
  expect((await holdfast(['api', library, '--sandbox', 'jail'])).exitCode).toBe(2);
});
