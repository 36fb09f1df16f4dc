// Checks a suite apart from the code that wrote it: a compiler alone builds the library and the tests.
import { join } from 'node:path';
import pMap from 'p-map';
import { contentId } from '../dist/program/content-id.js';
import { LENIENT } from '../dist/build/flags.js';
import { cppLink } from '../dist/build/variants.js';
import { cached, withScratch } from '../dist/system/cache.js';
import { firstError } from '../dist/system/diagnostics.js';
import { runConfined } from '../dist/system/sandbox.js';
import { programsIn } from './measure-run.js';

const ROUNDS = 20;
const SECONDS_PER_PROGRAM = 60;
const SANITIZERS = [
  '-fsanitize=address,undefined',
  '-fno-sanitize=function,pointer-overflow',
  '-fno-sanitize-recover=all',
];

class Unbuilt extends Error {}

async function check({ machine, library }, suite, work, compiler, flags) {
  const { sandbox, toolchain, jobs: concurrency } = machine;
  const compile = (cwd, args) =>
    runConfined(sandbox, { command: [compiler, ...flags, ...args], cwd, read: [library.home, suite], write: [cwd] });
  const build = async (cwd, args) => {
    const { ok, output } = await compile(cwd, args);
    if (!ok) throw new Unbuilt(firstError(output));
    return output;
  };

  // The objects stay beside the library's other builds, for the next seed.
  const folder = join(library.home, `alone-${contentId([compiler, flags])}`);
  const quiet = compiler === toolchain.clang ? LENIENT : ['-w'];
  const compileUnit = async (unit, index) => {
    await build(folder, [...quiet, '-c', ...unit.flags, unit.file, '-o', `${index}.o`]);
    return join(folder, `${index}.o`);
  };
  const objects = await cached(folder, () => pMap(library.units, compileUnit, { concurrency }));

  const { output: unknown } = await compile(work, [
    '-fsyntax-only',
    ...library.warnings,
    '-x',
    library.language,
    '/dev/null',
  ]);
  const userFlags = [
    ...library.includes.map((each) => `-I${each}`),
    ...(library.standard ? [`-std=${library.standard}`] : []),
    ...library.warnings.filter((flag) => !unknown.includes(`'${flag}'`)),
  ];
  const link = [
    ...objects,
    ...library.libraries.map((name) => `-l${name}`),
    '-pthread',
    ...(library.language === 'c' ? [] : cppLink(machine, { compiler })),
  ];
  const programs = programsIn(suite);
  const outputs = await pMap(
    programs,
    (file) => build(work, [...userFlags, join(suite, file), ...link, '-o', `${file}.bin`]),
    {
      concurrency,
    },
  );
  const warnings = outputs
    .flatMap((output) => output.split('\n'))
    .filter((line) => line.startsWith(suite) && line.includes(': warning: ')).length;

  const failed = new Set();
  let [passed, slowest] = [0, 0];
  for (let round = 0; round < ROUNDS; round++) {
    const started = performance.now();
    let isClean = true;
    for (const file of programs) {
      const job = { command: [`./${file}.bin`], cwd: work, write: [work], env: { ASAN_OPTIONS: 'detect_leaks=1' } };
      if ((await runConfined(sandbox, job, SECONDS_PER_PROGRAM)).ok) continue;
      isClean = false;
      failed.add(file);
    }
    slowest = Math.max(slowest, Math.round((performance.now() - started) / 10) / 100);
    passed += Number(isClean);
  }
  return { passed, rounds: ROUNDS, slowest, warnings, failed: [...failed] };
}

/** For each compiler, how the suite's rounds went, or the `error` that kept it from being built. */
export async function standAlone(project, suite) {
  const { gcc, clang } = project.machine.toolchain;
  const using = (compiler, flags) =>
    withScratch((work) => check(project, suite, work, compiler, flags)).catch((error) => {
      if (error instanceof Unbuilt) return { error: error.message };
      throw error;
    });
  return {
    gcc: gcc ? await using(gcc, ['-O2', '-DNDEBUG']) : { error: 'gcc is not installed' },
    sanitizers: await using(clang, SANITIZERS),
  };
}

export function describeRounds({ error, passed, rounds, slowest, warnings, failed }) {
  if (error !== undefined) return `not built: ${error}`;
  const culprits = failed.length > 0 ? ` (failed: ${failed.join(', ')})` : '';
  return `${passed} of ${rounds} passed${culprits}, slowest ${slowest.toFixed(2)} s, ${warnings} warnings`;
}
