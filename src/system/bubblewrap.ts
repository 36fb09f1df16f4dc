import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { execa } from 'execa';
import { JobError } from './errors.js';
import { type Confined, type Launch, runConfined, type Sandbox } from './sandbox.js';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const SYSTEM_SETTINGS = ['/etc/alternatives', '/etc/ld.so.cache', '/etc/ld.so.conf', '/etc/ld.so.conf.d'];
const NETWORK_SETTINGS = ['/etc/resolv.conf', '/etc/hosts', '/etc/nsswitch.conf', '/etc/ssl/certs', '/etc/pki'];
const FILE_LIMIT = 1 << 30;
const TMP_LIMIT = 512 << 20;

function systemMounts(): string[] {
  return [...SYSTEM_FOLDERS, ...SYSTEM_SETTINGS]
    .filter((path) => existsSync(path))
    .flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
    );
}

/** Starts one empty job to prove that the sandbox works. `tools` are folders that every job may read. */
export async function openBubblewrap(tools: readonly string[]): Promise<Sandbox> {
  const help = await execa('bwrap', ['--help'], { reject: false });
  if (help.failed) throw new JobError('bubblewrap, the sandbox, is not installed.', 'Run `holdfast doctor --install`.');
  const tmpSize = help.stdout.includes('--size') ? ['--size', String(TMP_LIMIT)] : [];
  const base = [
    ...['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--hostname', 'sandbox'],
    ...systemMounts(),
    ...['--proc', '/proc', '--dev', '/dev', ...tmpSize, '--tmpfs', '/tmp'],
  ];
  const sandbox: Sandbox = {
    name: 'bubblewrap',
    launch(job: Confined): Launch {
      const env = { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: '/tmp', LC_ALL: 'C', TZ: 'UTC', ...job.env };
      return {
        // bubblewrap's own environment can be read through /proc, so it too starts with none.
        file: 'env',
        args: [
          ...['-i', `PATH=${process.env.PATH ?? ''}`, 'bwrap', ...base],
          ...(job.hasNetwork
            ? ['--share-net', ...NETWORK_SETTINGS.flatMap((path) => ['--ro-bind-try', path, path])]
            : []),
          ...[...tools, ...(job.read ?? [])].flatMap((path) => ['--ro-bind', path, path]),
          ...(job.write ?? []).flatMap((path) => ['--bind', path, path]),
          ...(job.mounts ?? []).flatMap(({ from, to, isWritable }) => [isWritable ? '--bind' : '--ro-bind', from, to]),
          ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
          ...['--remount-ro', '/', '--chdir', job.cwd ?? '/tmp', '--'],
          ...['prlimit', '--core=0', `--fsize=${FILE_LIMIT}`, '--nofile=1024'],
          ...(job.memory === undefined ? [] : [`--as=${job.memory * 2 ** 20}`]),
          ...['--', ...job.command],
        ],
      };
    },
  };
  const trial = await runConfined(sandbox, { command: ['true'] }, 30);
  if (trial.ok) return sandbox;
  throw new JobError(
    `The sandbox cannot start: ${trial.output.trim()}`,
    'bubblewrap needs user namespaces. In Docker, add `--security-opt seccomp=unconfined --security-opt apparmor=unconfined ' +
      '--security-opt systempaths=unconfined`. On Ubuntu 24.04 and later, allow them for bwrap in AppArmor, or run ' +
      '`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  );
}
