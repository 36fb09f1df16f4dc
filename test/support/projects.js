import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/system/files.js';

export const PANTRY = packageFile('examples/pantry');
export const MAIN = packageFile('dist/cli/main.js');
export const progress = { note() {}, status() {} };

export const fixture = (name) => packageFile(`test/libraries/${name}`);

/** A new folder with these files, on top of a copy of `base` if one is given. */
export function folderWith(files = {}, base) {
  const folder = mkdtempSync(join(process.env.HOLDFAST_TEST_ROOT, 'case-'));
  if (base) cpSync(base, folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), 'latin1')]));
}

export function edit(file, from, to) {
  const text = readFileSync(file, 'utf8');
  if (!text.includes(from)) throw new Error(`${file} does not hold ${from}`);
  writeFileSync(file, text.replace(from, to));
}

/** The command in a process of its own. Such a run is too short to earn back what V8's optimiser costs. */
export function spawned(args, options = {}) {
  return execa(process.execPath, ['--no-opt', MAIN, ...args], { reject: false, cwd: folderWith(), ...options });
}

const idle = [];
const TAKES_JOBS = /^(run|unit|check|diff|witness|init|api|contracts|bench (history|mutants)|gym (build|eval))( |$)/;

/** The command in a resident process. It has one worker unless `--jobs` says otherwise, since the test files fill the cores. */
export async function holdfast(given, { cwd = folderWith(), env } = {}) {
  const args =
    TAKES_JOBS.test(given.join(' ')) && !given.includes('--jobs')
      ? given.toSpliced(given.includes('--') ? given.indexOf('--') : given.length, 0, '--jobs', '1')
      : given;
  const resident = idle.pop() ?? fork(packageFile('test/support/resident.js'), { execArgv: [] });
  const answered = new AbortController();
  const { signal } = answered;
  resident.send({ args, cwd, env: { ...process.env, ...env } });
  const [result] = await Promise.race([
    once(resident, 'message', { signal }),
    once(resident, 'exit', { signal }).then(([code]) => Promise.reject(new Error(`holdfast died with ${code}`))),
  ]).finally(() => answered.abort());
  idle.push(resident);
  return result;
}

/** Runs the main job, and gives its summary and the text of all its tests. */
export async function written(library, ...args) {
  const out = join(folderWith(), 'out');
  const result = await holdfast(['run', library, '--out', out, '--json', ...args]);
  if (result.exitCode > 1) throw new Error(result.stderr);
  const files = contentsOf(join(out, 'suite'));
  const programs = Object.keys(files).filter((name) => /\.(c|cpp)$/.test(name));
  return {
    stderr: result.stderr,
    out,
    files,
    programs,
    summary: JSON.parse(result.stdout),
    text: programs.map((name) => files[name]).join('\n'),
  };
}
