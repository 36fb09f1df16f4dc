import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { openMachine } from '../src/system/machine.js';
import { runConfined } from '../src/system/sandbox.js';
import { folderWith } from './support/projects.js';

let sandbox;
const shell = (script, job = {}, seconds = 30) =>
  runConfined(sandbox, { command: ['bash', '-c', script], ...job }, seconds);

beforeAll(async () => {
  process.env.SOME_SECRET = 'not-for-the-library';
  ({ sandbox } = await openMachine(1));
});

test("no process in it has the caller's environment", async () => {
  const { output } = await shell('env; cat /proc/[0-9]*/environ');
  expect(output).toContain('PATH=');
  expect(output).not.toContain('not-for-the-library');
});

test('it sees no home folder, and no folder that it was not given', async () => {
  const folder = folderWith({ note: 'private' });
  expect((await shell(`ls "${homedir()}"`)).ok).toBe(false);
  expect((await shell(`cat "${folder}/note"`)).ok).toBe(false);
  expect((await shell(`cat "${folder}/note"`, { read: [folder] })).stdout).toBe('private');
});

test('it writes only where it may', async () => {
  const [readable, writable] = [folderWith(), folderWith()];
  await shell(`touch "${readable}/made" "${writable}/made"`, { read: [readable], write: [writable] });
  expect([readable, writable].map((folder) => existsSync(join(folder, 'made')))).toEqual([false, true]);
});

test('it cannot reach a server on loopback that is reachable outside', async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const connect = `exec 3<>/dev/tcp/127.0.0.1/${server.address().port}`;
  const [outside, inside] = [await execa('bash', ['-c', connect], { reject: false }), await shell(connect)];
  server.close();
  expect([outside.failed, inside.ok]).toEqual([false, false]);
});

test('time, output and memory are limited', async () => {
  expect((await shell('sleep 600 & sleep 600', {}, 0.5)).timedOut).toBe(true);
  expect(await shell('yes')).toMatchObject({ ok: false, timedOut: false });
  const hungry = 'dd if=/dev/zero of=/dev/null bs=200M count=1';
  expect([(await shell(hungry)).ok, (await shell(hungry, { memory: 100 })).ok]).toEqual([true, false]);
});
