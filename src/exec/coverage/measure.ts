import { readdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pMap from 'p-map';
import type { Body } from '../../program/body.js';
import type { Coverage, Fraction } from '../../program/share.js';
import { partOf } from '../../build/classify.js';
import { LENIENT } from '../../build/flags.js';
import type { Library } from '../../build/library.js';
import { ownPaths } from '../../build/own-files.js';
import { runTool, WITH_COVERAGE } from '../../build/variants.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { freshFolder } from '../../system/files.js';
import { buildProgram } from '../programs/build.js';
import type { TestProgram } from '../programs/program.js';
import { type Counts, type Exported, readCounts, readFolded } from './counts.js';
import { lcovRecordsOf, type Tally, tally } from './tally.js';
import type { TestSite } from '../programs/site.js';

export type { Coverage, Fraction };

export interface FileCoverage extends Coverage {
  /** The lines, from 1 and in order, that hold code which never ran. */
  readonly uncovered: readonly number[];
}

/** One file's record in lcov's format: `DA:line,count` for each line of code, then the totals found and hit. */
export function readRecord(record: string): FileCoverage {
  const total = (key: string): number => Number(new RegExp(`^${key}:(\\d+)$`, 'm').exec(record)?.[1] ?? 0);
  return {
    lines: { covered: total('LH'), total: total('LF') },
    branches: { covered: total('BRH'), total: total('BRF') },
    uncovered: [...record.matchAll(/^DA:(\d+),0$/gm)].map(([, line]) => Number(line)),
  };
}

export const readRecords = (records: readonly (readonly [string, string])[]): Record<string, FileCoverage> =>
  Object.fromEntries(records.map(([file, record]) => [file, readRecord(record)]));

const unmeasurable = (output: string): JobError =>
  new JobError(`The suite's coverage could not be measured: ${firstError(output)}`, 'Run `holdfast doctor`.');

/** What one of LLVM's tools prints. */
export async function llvmTool(
  { machine, library, folder }: TestSite,
  tool: string,
  ...args: string[]
): Promise<string> {
  const { ok, stdout, output } = await runTool(machine, library, folder, [join(machine.toolchain.bin, tool), ...args]);
  if (!ok) throw unmeasurable(output);
  return stdout;
}

/** Each file's record, by its path. */
function readLcov(text: string): [string, string][] {
  return text.split(/^end_of_record$/m).map((record) => [/^SF:(.*)$/m.exec(record)?.[1] ?? '', record]);
}

/** Every program holds the whole library, but only those parts of its headers that it uses. */
const inputsOf = (profile: string, [first, ...others]: readonly TestProgram[]): string[] => [
  `-instr-profile=${profile}`,
  first?.path ?? '',
  ...others.map(({ path }) => `-object=${path}`),
];

export const exportCoverage = (
  site: TestSite,
  profile: string,
  programs: readonly TestProgram[],
  ...options: string[]
): Promise<string> => llvmTool(site, 'llvm-cov', 'export', ...inputsOf(profile, programs), ...options);

/** llvm-cov's record in lcov's format for each of the library's own files, by its path from the root. */
async function ownRecords(
  site: TestSite,
  profile: string,
  programs: readonly TestProgram[],
): Promise<[string, string][]> {
  const pathOf = ownPaths(site.library);
  return readLcov(await exportCoverage(site, profile, programs, '-format=lcov')).flatMap(
    ([file, record]): [string, string][] => {
      const path = pathOf(file);
      return path === undefined ? [] : [[path, record]];
    },
  );
}

/** The first LLVM whose output needs `readFolded`. */
const FOLDS_SINGLE_WAYS = 20;

/** What a profile says of the library's own files. */
export async function countsIn(site: TestSite, profile: string, programs: readonly TestProgram[]): Promise<Counts> {
  const { library } = site;
  const records = await ownRecords(site, profile, programs);
  // Of the JSON only the functions are read, and naming one file keeps the rest of it short.
  const one = records.slice(0, 1).map(([path]) => join(library.root, path));
  const { data } = JSON.parse(await exportCoverage(site, profile, programs, '-skip-expansions', ...one)) as Exported;
  const [functions, pathOf] = [data[0]?.functions ?? [], ownPaths(library)];
  const files = [...new Set(functions.map(({ filenames: [file = ''] }) => file))].filter(pathOf);
  const shown =
    site.machine.toolchain.major >= FOLDS_SINGLE_WAYS && files.length > 0
      ? await llvmTool(
          site,
          'llvm-cov',
          'show',
          '-show-branches=count',
          '-show-expansions',
          ...inputsOf(profile, programs),
          ...files,
        )
      : '';
  return readCounts(records, functions, readFolded(shown, files), pathOf);
}

async function compiled(site: TestSite, files: readonly string[]): Promise<TestProgram[]> {
  const build = async (file: string): Promise<TestProgram> => {
    const { program, output } = await buildProgram(site, file, { flags: [...LENIENT, ...WITH_COVERAGE] });
    if (!program) throw unmeasurable(output);
    return program;
  };
  return pMap(files, build, { concurrency: site.machine.jobs });
}

/** The tests to run of each program that is not run whole. */
export type Selection = ReadonlyMap<TestProgram, readonly string[]>;

/** Runs the programs, reads their profile, and removes them. */
async function profiled<T>(
  site: TestSite,
  programs: readonly TestProgram[],
  read: (site: TestSite, profile: string, programs: readonly TestProgram[]) => Promise<T>,
  selection?: Selection,
): Promise<T> {
  const profiles = await freshFolder(site.folder, 'profiles-');
  const merged = `${profiles}.profdata`;
  const record = async (program: TestProgram, index: number): Promise<void> => {
    const [tests, env] = [selection?.get(program), { LLVM_PROFILE_FILE: join(profiles, `${index}-%m.profraw`) }];
    if (tests?.length === 0) return;
    const { output } = await program.run({ tests, env, write: [profiles] });
    if (program.protocol.read(output).isComplete) return;
    // A process that is killed writes no counts. Alone, a test can lose only its own.
    for (const test of tests ?? []) await program.run({ tests: [test], env, write: [profiles] });
  };
  // llvm-profdata needs an input even if no program wrote one.
  await writeFile(join(profiles, 'empty.profraw'), '');
  await pMap(programs, record, { concurrency: site.machine.jobs });
  const raw = (await readdir(profiles)).map((name) => join(profiles, name));
  await llvmTool(site, 'llvm-profdata', 'merge', '-o', merged, ...raw);
  const result = await read(site, merged, programs);
  await Promise.all(programs.map((program) => program.remove()));
  return result;
}

/** The lines and branches that the programs run, as llvm-cov records them. Code that was never compiled is not in them. */
export async function lcovRecords(site: TestSite, files: readonly string[]): Promise<[string, string][]> {
  return files.length > 0 ? profiled(site, await compiled(site, files), ownRecords) : [];
}

/** What programs that were built WITH_COVERAGE run. They are removed. */
export async function countsOfPrograms(
  site: TestSite,
  programs: readonly TestProgram[],
  selection?: Selection,
): Promise<Counts> {
  return programs.length > 0 ? profiled(site, programs, countsIn, selection) : new Map();
}

/** The same, of the files of a plain suite. */
export async function countsOf(site: TestSite, files: readonly string[]): Promise<Counts> {
  return countsOfPrograms(site, await compiled(site, files));
}

/** The coverage of the library's whole text. Those of the `bodies` that are not its own are left out. */
export function tallyFor(library: Library, counts: Counts, bodies: readonly Body[]): Tally {
  const pathOf = ownPaths(library);
  // A header and the build's copy of it hold the same bodies.
  const own = new Map<string, [string, Body]>();
  for (const body of bodies) {
    const path = pathOf(body.file);
    if (path !== undefined) own.set(path + body.key.slice(body.file.length), [path, body]);
  }
  // A test that the user added to the suite may include a helper of the project's own tests.
  const defining = new Set([...own.values()].map(([path]) => path));
  const counted = [...counts].filter(([path]) => defining.has(path) || partOf(basename(path)) !== 'usage');
  return tally(new Map(counted), [...own.values()]);
}

/** The figures of each file, for the files of a plain suite. */
export async function measureCoverage(
  site: TestSite,
  files: readonly string[],
  bodies: readonly Body[],
): Promise<Record<string, FileCoverage>> {
  return readRecords(lcovRecordsOf(tallyFor(site.library, await countsOf(site, files), bodies)));
}

export function totalCoverage(files: readonly Coverage[]): Coverage {
  const sum = (key: keyof Coverage): Fraction =>
    files.reduce((all, { [key]: each }) => ({ covered: all.covered + each.covered, total: all.total + each.total }), {
      covered: 0,
      total: 0,
    });
  return { lines: sum('lines'), branches: sum('branches') };
}
