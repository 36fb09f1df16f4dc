// Takes the figures of docs/measurements.md for one library from a cold cache, and checks its suite.
// Usage: node scripts/measure.js LIBRARY [options for `holdfast run`]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openProject } from '../dist/pipeline/stages/build.js';
import { describeRounds, standAlone } from './measure-alone.js';
import { medianLines, percent, watchedRun } from './measure-run.js';

const [folder, ...options] = process.argv.slice(2);
const work = mkdtempSync(join(tmpdir(), 'holdfast-measure-'));
process.env.HOLDFAST_CACHE = join(work, 'cache');

try {
  const out = join(work, 'out');
  const { summary, seconds, peakMiB } = await watchedRun(folder, out, options);
  const project = await openProject({ folder, progress: { note() {}, status() {} } });
  const suite = join(out, summary.suite);
  const { gcc, sanitizers } = await standAlone(project, suite);
  const { branches } = summary.coverage;
  console.log({
    library: project.library.name,
    branches: `${percent(branches).toFixed(1)}% (${branches.covered} of ${branches.total})`,
    functions: `${summary.api.called} of ${summary.api.functions}`,
    sequences: summary.sequences.run,
    tests: summary.tests,
    assertions: summary.assertions,
    findings: summary.findings.map(({ id }) => id),
    doubtful: summary.doubtful.length,
    medianLines: medianLines(suite),
    coldSeconds: Math.round(seconds),
    peakMiB,
    gcc: describeRounds(gcc),
    sanitizers: describeRounds(sanitizers),
  });
} finally {
  rmSync(work, { recursive: true, force: true });
}
