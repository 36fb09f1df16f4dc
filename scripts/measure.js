// Takes the figures of docs/measurements.md for one library, and checks its suite apart from the code that wrote it.
// Usage: node scripts/measure.js LIBRARY [options for `holdfast run`]
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { openProject } from '../dist/jobs/open.js';
import { LENIENT } from '../dist/project/flags.js';
import { packageFile } from '../dist/system/files.js';
import { runConfined } from '../dist/system/sandbox.js';

const ROUNDS = 20;
const [folder, ...options] = process.argv.slice(2);
const work = mkdtempSync(join(tmpdir(), 'holdfast-measure-'));
process.env.HOLDFAST_CACHE = join(work, 'cache');

/** The proportional set size of a process and all its descendants, in MiB. */
function memoryOf(pid) {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) / 1024;
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + memoryOf(child), own);
  } catch {
    return 0; // It has just ended.
  }
}

async function coldRun() {
  const started = performance.now();
  const running = execa(
    process.execPath,
    [packageFile('dist/cli/main.js'), 'run', folder, '--json', '--out', work, ...options],
    { reject: false },
  );
  let peakMiB = 0;
  const timer = setInterval(() => (peakMiB = Math.max(peakMiB, memoryOf(running.pid))), 250);
  const { stdout, stderr, exitCode } = await running.finally(() => clearInterval(timer));
  if (exitCode > 1) throw new Error(stderr);
  return { summary: JSON.parse(stdout), seconds: (performance.now() - started) / 1000, peakMiB };
}

/** Builds the library and the suite with nothing but `compiler`, and runs the suite many times. */
async function standAlone({ machine, library }, programs, compiler, flags) {
  const run = (...command) =>
    runConfined(machine.sandbox, { command, cwd: work, write: [work], env: { ASAN_OPTIONS: 'detect_leaks=1' } });
  const build = async (...args) => {
    const { ok, output } = await run(compiler, ...flags, ...args);
    if (!ok) throw new Error(output);
    return output;
  };
  const objects = library.units.map((_, index) => `${index}.o`);
  for (const [index, unit] of library.units.entries())
    await build(
      ...(compiler === machine.toolchain.clang ? LENIENT : ['-w']),
      '-c',
      ...unit.flags,
      unit.file,
      '-o',
      objects[index],
    );
  const { output: unknown } = await run(compiler, '-fsyntax-only', ...library.warnings, 'suite/holdfast_data.h');
  const userFlags = [
    ...library.includes.map((each) => `-I${each}`),
    ...(library.standard ? [`-std=${library.standard}`] : []),
    ...library.warnings.filter((flag) => !unknown.includes(`'${flag}'`)),
  ];
  let warnings = 0;
  for (const file of programs) {
    const output = await build(
      ...userFlags,
      `suite/${file}`,
      ...objects,
      ...library.libraries.map((name) => `-l${name}`),
      '-o',
      `${file}.bin`,
    );
    warnings += output.match(/^suite\/.*: warning: /gm)?.length ?? 0;
  }
  let [passed, slowest] = [0, 0];
  for (let round = 0; round < ROUNDS; round++) {
    const started = performance.now();
    const results = [];
    for (const file of programs) results.push(await run(`./${file}.bin`));
    slowest = Math.max(slowest, (performance.now() - started) / 1000);
    passed += Number(results.every(({ ok }) => ok));
  }
  return `${passed} of ${ROUNDS} passed, slowest ${slowest.toFixed(2)} s, ${warnings} warnings`;
}

try {
  const { summary, seconds, peakMiB } = await coldRun();
  const project = await openProject({ folder, progress: { note() {}, status() {} } });
  const { gcc, clang } = project.machine.toolchain;
  const programs = readdirSync(join(work, 'suite')).filter((name) => name.endsWith('.c'));
  const lengths = programs
    .flatMap((file) =>
      readFileSync(join(work, 'suite', file), 'latin1').match(/^static void \w+\(void\) \{\n[^]*?^\}/gm),
    )
    .map((body) => body.split('\n').length)
    .sort((a, b) => a - b);
  const { covered, total } = summary.coverage.branches;
  const sanitizers = [
    '-fsanitize=address,undefined',
    '-fno-sanitize=function,pointer-overflow',
    '-fno-sanitize-recover=all',
  ];
  console.log({
    library: project.library.name,
    branches: `${((100 * covered) / total).toFixed(1)}% (${covered} of ${total})`,
    functions: `${summary.api.called} of ${summary.api.functions}`,
    sequences: summary.sequences.run,
    tests: lengths.length,
    assertions: summary.assertions,
    findings: summary.findings.map(({ id }) => id),
    doubtful: summary.doubtful.length,
    medianLines: lengths[lengths.length >> 1],
    coldSeconds: Math.round(seconds),
    peakMiB: Math.round(peakMiB),
    gcc: await standAlone(project, programs, gcc, ['-O2', '-DNDEBUG']),
    sanitizers: await standAlone(project, programs, clang, sanitizers),
  });
} finally {
  rmSync(work, { recursive: true, force: true });
}
