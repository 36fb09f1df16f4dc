// Checks a suite apart from the code that wrote it: a compiler alone builds the library and the tests.
import { join } from 'node:path';
import pMap from 'p-map';
import { contentId } from '../../program/content-id.js';
import { LENIENT } from '../../build/flags.js';
import { cppLink } from '../../build/variants.js';
import { cached, withScratch } from '../../system/cache.js';
import { firstError } from '../../system/diagnostics.js';
import { type Finished, runConfined } from '../../system/sandbox.js';
import type { Project } from '../../pipeline/stages/build.js';
import { programsIn } from './suite-figures.js';

const ROUNDS = 20;
const SECONDS_PER_PROGRAM = 60;
const SANITIZERS = [
  '-fsanitize=address,undefined',
  '-fno-sanitize=function,pointer-overflow',
  '-fno-sanitize-recover=all',
];

class Unbuilt extends Error {}

/** How `ROUNDS` runs of a suite went, or the error that kept it from being built. */
export type Rounds =
  | { readonly error: string }
  | { readonly passed: number; readonly rounds: number; readonly warnings: number; readonly failed: readonly string[] };

async function buildAndRun(
  { machine, library }: Project,
  suite: string,
  work: string,
  compiler: string,
  flags: readonly string[],
): Promise<Rounds> {
  const { sandbox, toolchain, jobs: concurrency } = machine;
  const compile = (cwd: string, args: readonly string[]): Promise<Finished> =>
    runConfined(sandbox, { command: [compiler, ...flags, ...args], cwd, read: [library.home, suite], write: [cwd] });
  const build = async (cwd: string, args: readonly string[]): Promise<string> => {
    const { ok, output } = await compile(cwd, args);
    if (!ok) throw new Unbuilt(firstError(output));
    return output;
  };

  // The objects stay beside the library's other builds, for the next seed.
  const folder = join(library.home, `alone-${contentId([compiler, flags])}`);
  const quiet = compiler === toolchain.clang ? LENIENT : ['-w'];
  const compileUnit = async (unit: Project['library']['units'][number], index: number): Promise<string> => {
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

  const failed = new Set<string>();
  let passed = 0;
  for (let round = 0; round < ROUNDS; round++) {
    let isClean = true;
    for (const file of programs) {
      const job = { command: [`./${file}.bin`], cwd: work, write: [work], env: { ASAN_OPTIONS: 'detect_leaks=1' } };
      if ((await runConfined(sandbox, job, SECONDS_PER_PROGRAM)).ok) continue;
      isClean = false;
      failed.add(file);
    }
    passed += Number(isClean);
  }
  return { passed, rounds: ROUNDS, warnings, failed: [...failed] };
}

/** The rounds with `gcc -O2 -DNDEBUG`, and those with clang under the sanitizers. */
export async function standAlone(project: Project, suite: string): Promise<Rounds[]> {
  const { gcc, clang } = project.machine.toolchain;
  const using = (compiler: string, flags: readonly string[]): Promise<Rounds> =>
    withScratch((work) => buildAndRun(project, suite, work, compiler, flags)).catch((error: unknown) => {
      if (error instanceof Unbuilt) return { error: error.message };
      throw error;
    });
  return [
    gcc ? await using(gcc, ['-O2', '-DNDEBUG']) : { error: 'gcc is not installed' },
    await using(clang, SANITIZERS),
  ];
}
