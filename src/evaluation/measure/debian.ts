// Gets Debian's source packages through an apt state of its own, so the system's set-up is left alone.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { cached, cacheFolder } from '../../system/cache.js';
import { readBytes } from '../../system/files.js';
import { openMachine } from '../../system/machine.js';
import { runConfined } from '../../system/sandbox.js';

interface AptResult {
  readonly failed: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

type Apt = (tool: string, args: readonly string[], cwd?: string) => Promise<AptResult>;

const lastLine = ({ stderr }: AptResult): string => stderr.trim().split('\n').at(-1) ?? '';

/** Installs the missing packages as root, or with a sudo that asks nothing. Otherwise it says what to install. */
export async function installPackages(packages: readonly string[]): Promise<void> {
  const missing: string[] = [];
  for (const name of packages) {
    const { stdout } = await execa('dpkg-query', ['-W', '-f=${db:Status-Status}\n', name], { reject: false });
    if (!/^installed$/m.test(stdout ?? '')) missing.push(name);
  }
  if (missing.length === 0) return;
  console.error(`Installing ${missing.join(', ')}`);
  const apt = (...args: string[]): Promise<AptResult> => {
    const options = { reject: false, env: { DEBIAN_FRONTEND: 'noninteractive' } };
    return process.getuid?.() === 0
      ? execa('apt-get', args, options)
      : execa('sudo', ['-n', 'apt-get', ...args], options);
  };
  await apt('-qq', 'update');
  if ((await apt('-qq', '-y', '--no-install-recommends', 'install', ...missing)).failed)
    console.error(`Warning: the build may fail without them. Run: sudo apt-get install ${missing.join(' ')}`);
}

/** The system's own archives, asked for sources in place of binaries. */
async function privateApt(): Promise<Apt> {
  const state = join(cacheFolder(), 'debian', '.apt');
  rmSync(join(state, 'parts'), { recursive: true, force: true });
  for (const folder of ['parts', 'lists/partial', 'cache']) mkdirSync(join(state, folder), { recursive: true });
  const parts = '/etc/apt/sources.list.d';
  const lists = [
    '/etc/apt/sources.list',
    ...(existsSync(parts) ? readdirSync(parts) : []).map((name) => join(parts, name)),
  ];
  for (const [index, file] of lists.entries()) {
    const text = readBytes(file);
    if (file.endsWith('.sources'))
      writeFileSync(join(state, 'parts', `${index}.sources`), text.replace(/^Types:.*/gm, 'Types: deb-src'), 'latin1');
    else if (file.endsWith('.list'))
      writeFileSync(
        join(state, 'parts', `${index}.list`),
        (text.match(/^deb\s.*\n?/gm) ?? []).map((line) => line.replace('deb', 'deb-src')).join(''),
      );
  }
  const options = Object.entries({
    'Dir::Etc::sourcelist': '/dev/null',
    'Dir::Etc::sourceparts': join(state, 'parts'),
    'Dir::State::lists': join(state, 'lists'),
    'Dir::Cache': join(state, 'cache'),
  }).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
  const apt: Apt = (tool, args, cwd) => execa(tool, [...options, ...args], { cwd, reject: false });
  // An archive with no sources fails here, and the others still serve.
  const updated = await apt('apt-get', ['-qq', 'update']);
  if (updated.failed) console.error(`Warning: apt-get update: ${lastLine(updated)}`);
  return apt;
}

let opened: Promise<Apt> | undefined;

async function newestFirst(versions: readonly string[]): Promise<string[]> {
  const sorted: string[] = [];
  for (const version of new Set(versions)) {
    let at = 0;
    while (
      at < sorted.length &&
      (await execa('dpkg', ['--compare-versions', version, 'gt', sorted[at] ?? ''], { reject: false })).failed
    )
      at++;
    sorted.splice(at, 0, version);
  }
  return sorted;
}

async function download(source: string, folder: string, pinned?: string): Promise<string> {
  await installPackages(['dpkg-dev']);
  opened ??= privateApt();
  const apt = await opened;
  const { stdout } = await apt('apt-cache', ['showsrc', '--only-source', source]);
  let reason = 'apt knows no source package of that name';
  const versions = await newestFirst([...stdout.matchAll(/^Version: (.+)/gm)].map(([, each = '']) => each));
  for (const version of versions.sort((a, b) => Number(b === pinned) - Number(a === pinned))) {
    const got = await apt(
      'apt-get',
      ['-qq', 'source', '--only-source', '--download-only', `${source}=${version}`],
      folder,
    );
    if (got.failed) {
      reason = lastLine(got);
      continue;
    }
    await execa('dpkg-source', ['-x', `${source}_${version.replace(/^\d+:/, '')}.dsc`, 'source'], { cwd: folder });
    return version;
  }
  throw new Error(`${source} could not be fetched: ${reason}`);
}

/** The unpacked and patched source of the `pinned` version, or else of the newest that can be had. It is fetched once. */
export async function fetchSource(
  source: string,
  remake?: readonly string[],
  pinned?: string,
): Promise<{ root: string; version: string }> {
  const folder = join(cacheFolder(), 'debian', source);
  const root = join(folder, 'source');
  const version = await cached(folder, async () => {
    const fetched = await download(source, folder, pinned);
    if (!remake) return fetched;
    const { sandbox } = await openMachine(1);
    const job = {
      command: remake,
      cwd: root,
      write: [root],
      env: { PYTHONDONTWRITEBYTECODE: '1', PATH: '/usr/bin:/bin' },
    };
    const { ok, output } = await runConfined(sandbox, job);
    if (!ok) throw new Error(`The generated files of ${source} could not be remade:\n${output}`);
    return fetched;
  });
  if (pinned !== undefined && version !== pinned) console.error(`Warning: ${source} is ${version}, and not ${pinned}`);
  return { root, version };
}
