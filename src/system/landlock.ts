// The sandboxes that need no namespaces.
import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Confined, Launch, Sandbox } from './sandbox.js';
import { SYSTEM_PATHS, wardenArguments } from './warden.js';

function launch(warden: string, options: readonly string[], job: Confined): Launch {
  if (job.mounts || job.hasNetwork) throw new Error('Only bubblewrap can give a job mounts or a network.');
  return { file: warden, args: [...options, '--temporary-in', tmpdir(), ...wardenArguments(job)] };
}

/** Settings that tools look for. Under bubblewrap they are simply missing, but Landlock's refusal counts as an error. */
const toolSettings = (): string[] =>
  readdirSync('/etc').flatMap((name) => (/^(python[\d.]*|perl|localtime)$/.test(name) ? `/etc/${name}` : []));

/** Landlock and seccomp. `tools` are folders that every job may read. */
export function landlock(warden: string, tools: readonly string[]): Sandbox {
  const shared = [...SYSTEM_PATHS, ...toolSettings(), ...tools].filter((path) => existsSync(path));
  return {
    name: 'landlock',
    launch: (job) =>
      launch(
        warden,
        ['--confine', 'landlock', ...[...shared, ...(job.read ?? [])].flatMap((path) => ['--read', path])],
        { ...job, env: { GIT_CONFIG_NOSYSTEM: '1', ...job.env } },
      ),
  };
}

/** No confinement. Only the warden's limits on resources hold. */
export function unconfined(warden: string): Sandbox {
  return { name: 'none', launch: (job) => launch(warden, [], job) };
}
