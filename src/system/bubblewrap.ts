import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { runOnHost } from './host-tool.js';
import type { Confined, Launch, Sandbox } from './sandbox.js';
import { SYSTEM_PATHS, wardenArguments } from './warden.js';

const NETWORK_SETTINGS = ['/etc/resolv.conf', '/etc/hosts', '/etc/nsswitch.conf', '/etc/ssl/certs', '/etc/pki'];
const TMP_LIMIT = 512 << 20;
const WARDEN = '/.warden';

function systemMounts(): string[] {
  return SYSTEM_PATHS.filter((path) => existsSync(path)).flatMap((path) =>
    lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
  );
}

/** Each job gets namespaces of its own. `tools` are folders that every job may read. */
export async function bubblewrap(warden: string, tools: readonly string[]): Promise<Sandbox> {
  const help = await runOnHost('bwrap', ['--help']);
  const tmpSize = help.stdout.includes('--size') ? ['--size', String(TMP_LIMIT)] : [];
  const base = [
    ...['--unshare-all', '--die-with-parent', '--new-session', '--as-pid-1', '--cap-drop', 'ALL'],
    ...['--hostname', 'sandbox', ...systemMounts(), '--ro-bind', warden, WARDEN],
    ...['--proc', '/proc', '--dev', '/dev', ...tmpSize, '--tmpfs', '/tmp'],
  ];
  return {
    name: 'bubblewrap',
    launch: (job: Confined): Launch => ({
      file: 'bwrap',
      args: [
        ...base,
        ...(job.hasNetwork
          ? ['--share-net', ...NETWORK_SETTINGS.flatMap((path) => ['--ro-bind-try', path, path])]
          : []),
        ...[...tools, ...(job.read ?? [])].flatMap((path) => ['--ro-bind', path, path]),
        ...(job.links ?? []).flatMap(({ path, target }) => ['--symlink', target, path]),
        ...(job.write ?? []).flatMap((path) => ['--bind', path, path]),
        ...(job.mounts ?? []).flatMap(({ from, to, isWritable }) => [isWritable ? '--bind' : '--ro-bind', from, to]),
        ...['--remount-ro', '/', '--chdir', '/', '--', WARDEN, '--write', '/dev/shm', ...wardenArguments(job)],
      ],
    }),
  };
}
