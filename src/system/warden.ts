// The warden is the program of runtime/sandbox/. It starts each job, holds it to its limits and ends what it leaves behind.
import { readdirSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { contentId } from '../program/content-id.js';
import { cached, cacheFolder } from './cache.js';
import { firstError } from './diagnostics.js';
import { JobError } from './errors.js';
import { isInside, packageFile, readBytes } from './files.js';
import { runOnHost } from './host-tool.js';
import type { Confined, Limits } from './sandbox.js';

/** What every job may read. Some of these do not exist. */
export const SYSTEM_PATHS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'],
  ...['/etc/alternatives', '/etc/ld.so.cache', '/etc/ld.so.conf', '/etc/ld.so.conf.d'],
];

export const isSystemPath = (path: string): boolean => SYSTEM_PATHS.some((folder) => isInside(folder, path));

/** A build may need most of the machine. */
const FOR_BUILDS: Limits = { processes: 4096, memory: Math.round((totalmem() / 2 ** 20) * 0.75), disk: 16_384 };

/** Gives the program's path. It is Holdfast's own code, so it is compiled outside the sandbox. */
export async function buildWarden(clang: string): Promise<string> {
  const home = packageFile('runtime/sandbox');
  const files = readdirSync(home).map((name) => join(home, name));
  const folder = join(cacheFolder(), 'warden', contentId([files.map(readBytes), clang]));
  const program = join(folder, 'warden');
  await cached(folder, async () => {
    const args = ['-O1', '-fuse-ld=lld', ...files.filter((file) => file.endsWith('.c')), '-o', program];
    const { ok, stderr } = await runOnHost(clang, args);
    if (!ok)
      throw new JobError(`The sandbox does not compile: ${firstError(stderr)}`, 'Run `holdfast doctor --install`.');
    return true;
  });
  return program;
}

/** The warden's arguments that all sandboxes share. A sandbox puts its own options before them. */
export function wardenArguments(job: Confined): string[] {
  const env = { PATH: '/usr/local/bin:/usr/bin:/bin', LC_ALL: 'C', TZ: 'UTC', ...job.env };
  const writable = [
    ...(job.write ?? []),
    ...(job.mounts ?? []).flatMap(({ to, isWritable }) => (isWritable ? to : [])),
  ];
  return [
    ...Object.entries(job.limits ?? FOR_BUILDS).flatMap(([name, most]) => [`--${name}`, String(most)]),
    ...(job.memory === undefined ? [] : ['--address-space', String(job.memory)]),
    ...(job.cwd === undefined ? [] : ['--cwd', job.cwd]),
    ...writable.flatMap((path) => ['--write', path]),
    ...(job.watch ? ['--log', job.watch.log, ...job.watch.folders.flatMap((path) => ['--watch', path])] : []),
    ...Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
    ...['--', ...job.command],
  ];
}
