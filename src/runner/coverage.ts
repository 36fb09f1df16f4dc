import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import pMap from 'p-map';
import { LENIENT } from '../project/flags.js';
import type { Library } from '../project/library.js';
import { runTool } from '../project/variants.js';
import { firstError } from '../system/diagnostics.js';
import { JobError } from '../system/errors.js';
import { freshFolder } from '../system/files.js';
import type { Finished } from '../system/sandbox.js';
import { TestProgram, type TestSite } from './test-program.js';

export interface Fraction {
  readonly covered: number;
  readonly total: number;
}

export interface Coverage {
  readonly lines: Fraction;
  readonly branches: Fraction;
}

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

function checked(result: Finished): Finished {
  if (result.ok) return result;
  throw new JobError(
    `The suite's coverage could not be measured: ${firstError(result.output)}`,
    'Run `holdfast doctor`.',
  );
}

/** What one of LLVM's tools prints. */
export async function llvmTool(
  { machine, library, folder }: TestSite,
  tool: string,
  ...args: string[]
): Promise<string> {
  return checked(await runTool(machine, library, folder, [join(machine.toolchain.bin, tool), ...args])).stdout;
}

/** Each file's record, by its path. */
export function readLcov(text: string): [string, string][] {
  return text.split(/^end_of_record$/m).map((record) => [/^SF:(.*)$/m.exec(record)?.[1] ?? '', record]);
}

/** The headers hold the code if they are over this many times the size of the sources. */
const HEADER_RATIO = 4;

export function livesInHeaders({ units, headers }: Library): boolean {
  const size = (files: readonly { readonly file: string }[]): number =>
    files.reduce((sum, { file }) => sum + statSync(file).size, 0);
  return size(headers) > HEADER_RATIO * size(units.filter(({ own }) => own));
}

/** What the programs reach, as a record in lcov's format for each of the library's own source files, by its path from the root. */
export async function lcovRecords(
  site: TestSite,
  files: readonly string[],
  withHeaders = false,
): Promise<[string, string][]> {
  const programs = files.map((file) => new TestProgram(site, file));
  const hasHeaders = withHeaders || livesInHeaders(site.library);
  const flags = [...LENIENT, ...(hasHeaders ? ['-fcoverage-mapping'] : [])];
  await pMap(programs, async (program) => checked(await program.compile(flags)), { concurrency: site.machine.jobs });
  return programs.length > 0 ? recordsOf(site, programs, hasHeaders) : [];
}

/** The same, of programs that are built already. They are removed. */
export async function recordsOf(
  site: TestSite,
  programs: readonly TestProgram[],
  hasHeaders: boolean,
): Promise<[string, string][]> {
  const { machine, library, folder } = site;
  const profiles = await freshFolder(folder, 'profiles-');
  const merged = `${profiles}.profdata`;
  const record = (program: TestProgram, index: number): Promise<Finished> =>
    program.execute([], { LLVM_PROFILE_FILE: join(profiles, `${index}-%m.profraw`) }, [profiles]);
  await pMap(programs, record, { concurrency: machine.jobs });

  await llvmTool(
    site,
    'llvm-profdata',
    'merge',
    '-o',
    merged,
    ...(await readdir(profiles)).map((name) => join(profiles, name)),
  );
  // Every program holds the whole library, but only those parts of its headers that it uses.
  const exported = await llvmTool(
    site,
    'llvm-cov',
    'export',
    '-format=lcov',
    `-instr-profile=${merged}`,
    programs[0]?.path ?? '',
    ...(hasHeaders ? programs.slice(1).map(({ path }) => `-object=${path}`) : []),
  );
  const own = new Set(
    [...library.units.filter((unit) => unit.own), ...(hasHeaders ? library.headers : [])].map(({ file }) => file),
  );
  await Promise.all(programs.map((program) => program.remove()));
  return readLcov(exported).flatMap(([file, text]): [string, string][] =>
    own.has(file) ? [[relative(library.root, file), text]] : [],
  );
}

/** llvm-cov's figures for the suite's programs. */
export async function measureCoverage(site: TestSite, files: readonly string[]): Promise<Record<string, FileCoverage>> {
  return readRecords(await lcovRecords(site, files));
}

export function totalCoverage(files: readonly Coverage[]): Coverage {
  const sum = (key: keyof Coverage): Fraction =>
    files.reduce((all, { [key]: each }) => ({ covered: all.covered + each.covered, total: all.total + each.total }), {
      covered: 0,
      total: 0,
    });
  return { lines: sum('lines'), branches: sum('branches') };
}
