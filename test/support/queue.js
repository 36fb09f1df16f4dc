// A real Redis on loopback, and the processes around it, for the tests of --queue.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { packageFile } from '../../src/system/files.js';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A process whose output can be waited for. */
function watched(file, args, options) {
  const child = execa(file, args, { reject: false, all: true, ...options });
  const state = { output: '', hasEnded: false };
  child.all.on('data', (text) => (state.output += text));
  const ended = child.then((result) => Object.assign(state, { hasEnded: true }) && result);
  return {
    pid: child.pid,
    ended,
    output: () => state.output,
    /** Throws if it ends first. */
    async until(isSo) {
      const holds = typeof isSo === 'function' ? isSo : () => isSo.test(state.output);
      for (; !(await holds()); await setTimeout(25))
        if (state.hasEnded) throw new Error(`${file} ended before ${String(isSo)}:\n${state.output}`);
    },
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}

/** With its append-only file in `folder`. Started again with the same folder and port, it has what it had. */
export async function startRedis(folder, port, ...settings) {
  mkdirSync(folder, { recursive: true });
  const usual = ['--port', String(port), '--bind', '127.0.0.1', '--dir', folder, '--appendonly', 'yes', '--save', ''];
  const server = watched('redis-server', [...usual, ...settings]);
  await server.until(/Ready to accept/i);
  return server;
}

/** Holdfast's command. Such a process is too short to earn back what V8's optimiser costs. */
export const startHoldfast = (args, env) =>
  watched(process.execPath, ['--no-opt', packageFile('dist/cli/main.js'), ...args], { env });

export async function startWorker(url, cache, env) {
  const worker = startHoldfast(['worker', '--queue', url, '--jobs', '1'], { HOLDFAST_CACHE: cache, ...env });
  await worker.until(/^Worker .* at /m);
  return worker;
}
