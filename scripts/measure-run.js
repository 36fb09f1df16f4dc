// Runs `holdfast run` as a user would, and watches its memory from outside.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { isSource } from '../dist/program/language.js';
import { packageFile } from '../dist/system/files.js';

const SAMPLE_MS = 250;
/** The lines of progress that open and close the search. */
const SEARCH = { begins: /^Learning valid use/, ends: /^Searched / };

function orIfEnded(fallback, read) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** The proportional set size of a process and all its descendants, in MiB. */
function memoryOf(pid) {
  const read = (path) => orIfEnded('', () => readFileSync(`/proc/${pid}/${path}`, 'utf8'));
  const own = Number(/^Pss:\s+(\d+)/m.exec(read('smaps_rollup'))?.[1] ?? 0) / 1024;
  return orIfEnded([], () => readdirSync(`/proc/${pid}/task`))
    .flatMap((task) => read(`task/${task}/children`).match(/\d+/g) ?? [])
    .reduce((sum, child) => sum + memoryOf(child), own);
}

const peakOf = (samples) =>
  samples.length === 0 ? null : Math.round(samples.reduce((most, { MiB }) => Math.max(most, MiB), 0));

/** `searchMiB` is the peak in each tenth of the search, or null for one too short to be sampled. */
export async function watchedRun(folder, out, options) {
  const started = performance.now();
  const args = [packageFile('dist/cli/main.js'), 'run', folder, '--json', '--out', out, ...options];
  const running = execa(process.execPath, args, { reject: false });
  const search = {};
  createInterface({ input: running.stderr }).on('line', (line) => {
    for (const [moment, pattern] of Object.entries(SEARCH))
      if (pattern.test(line)) search[moment] ??= performance.now();
  });
  const samples = [];
  const timer = setInterval(() => samples.push({ at: performance.now(), MiB: memoryOf(running.pid) }), SAMPLE_MS);
  const { stdout, stderr, exitCode, shortMessage } = await running.finally(() => clearInterval(timer));
  if ((exitCode !== 0 && exitCode !== 1) || stdout === '')
    throw new Error(stderr.split('\n').slice(-12).join('\n') || shortMessage);
  const tenthOf = ({ at }) => Math.floor((10 * (at - search.begins)) / (search.ends - search.begins));
  return {
    summary: JSON.parse(stdout),
    seconds: (performance.now() - started) / 1000,
    peakMiB: peakOf(samples),
    searchMiB: Array.from({ length: 10 }, (_, tenth) => peakOf(samples.filter((sample) => tenthOf(sample) === tenth))),
  };
}

export const programsIn = (suite) => readdirSync(suite).filter(isSource);

export function medianLines(suite) {
  const lengths = programsIn(suite)
    .flatMap(
      (file) => readFileSync(join(suite, file), 'latin1').match(/^static void \w+\((void)?\) \{\n[^]*?^\}/gm) ?? [],
    )
    .map((body) => body.split('\n').length)
    .sort((a, b) => a - b);
  return lengths[lengths.length >> 1];
}

export const percent = ({ covered, total }) => (100 * covered) / total;
