// Runs programs that are built for coverage, and has llvm-cov count what they ran.
import { readdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import pMap from 'p-map';
import { LENIENT } from '../../build/flags.js';
import { ownPaths } from '../../build/own-files.js';
import { runTool, WITH_COVERAGE } from '../../build/variants.js';
import type { Body } from '../../program/body.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { freshFolder } from '../../system/files.js';
import { buildProgram } from '../programs/build.js';
import type { RunConditions, TestProgram } from '../programs/program.js';
import type { TestSite } from '../programs/site.js';
import { type Counts, type LlvmExport, readCounts, readFolded } from './counts.js';
import { coverageByFile, type FileCoverage, tallyFor } from './tally.js';

const unmeasurable = (output: string): JobError =>
  new JobError(`The suite's coverage could not be measured: ${firstError(output)}`, 'Run `holdfast doctor`.');

/** What one of LLVM's tools prints. */
async function llvmTool({ machine, library, folder }: TestSite, tool: string, ...args: string[]): Promise<string> {
  const { ok, stdout, output } = await runTool(machine, library, folder, [join(machine.toolchain.bin, tool), ...args]);
  if (!ok) throw unmeasurable(output);
  return stdout;
}

/** The first LLVM whose output needs `readFolded`. */
const FOLDS_SINGLE_WAYS = 20;

/** A folder into which programs write their counts as they exit. */
export class Profile {
  private constructor(
    private readonly site: TestSite,
    private readonly folder: string,
  ) {}

  static async open(site: TestSite): Promise<Profile> {
    return new Profile(site, await freshFolder(site.folder, 'profile-'));
  }

  /** Makes a program count into this profile. Programs that run at the same time need different numbers. */
  conditions(number = 0): RunConditions {
    return { env: { LLVM_PROFILE_FILE: join(this.folder, `${number}-%m.profraw`) }, write: [this.folder] };
  }

  /** The files that programs have written. */
  async files(): Promise<string[]> {
    return (await readdir(this.folder)).map((name) => join(this.folder, name));
  }

  /** The arguments of llvm-cov. Every program holds the whole library, but only those parts of its headers that it uses. */
  private async inputs([first, ...others]: readonly TestProgram[], more: readonly Profile[]): Promise<string[]> {
    const [merged, empty] = [`${this.folder}.profdata`, `${this.folder}.profraw`];
    // llvm-profdata needs an input even if no program wrote one.
    await writeFile(empty, '');
    const raw = await Promise.all([this, ...more].map((profile) => profile.files()));
    await llvmTool(this.site, 'llvm-profdata', 'merge', '-o', merged, empty, ...raw.flat());
    return [`-instr-profile=${merged}`, first?.path ?? '', ...others.map(({ path }) => `-object=${path}`)];
  }

  private async export(...args: string[]): Promise<LlvmExport> {
    const text = await llvmTool(this.site, 'llvm-cov', 'export', '-skip-expansions', ...args);
    return (JSON.parse(text) as { data: LlvmExport[] }).data[0] ?? { files: [], functions: [] };
  }

  /** What the programs ran of the library's own files, by this profile and `more` together. */
  async counts(programs: readonly TestProgram[], more: readonly Profile[] = []): Promise<Counts> {
    const { machine, library } = this.site;
    const { major } = machine.toolchain;
    const inputs = await this.inputs(programs, more);
    const [exported, pathOf] = [await this.export(...inputs), ownPaths(library)];
    const files = [...new Set(exported.functions.map(({ filenames: [file = ''] }) => file))].filter(pathOf);
    const shown =
      major >= FOLDS_SINGLE_WAYS && files.length > 0
        ? await llvmTool(this.site, 'llvm-cov', 'show', '-show-branches=count', '-show-expansions', ...inputs, ...files)
        : '';
    return readCounts(exported, major, pathOf, readFolded(shown, files));
  }

  /** Only the functions, which is quicker, of `files` by their absolute paths, and of the program's own file by its name. */
  async functionCounts(program: TestProgram, files: readonly string[]): Promise<Counts> {
    const pathOf = (file: string): string | undefined =>
      basename(file) === program.file ? program.file : files.find((each) => each === resolve(file));
    // All functions are exported whatever is named, and naming one file leaves out the lines of the others.
    const { functions } = await this.export(
      '-num-threads=1',
      ...(await this.inputs([program], [])),
      ...files.slice(0, 1),
    );
    return readCounts({ files: [], functions }, this.site.machine.toolchain.major, pathOf);
  }
}

/** Runs programs that were built WITH_COVERAGE, and removes them. `selection` has the tests of each that is not run whole. */
export async function countsOfPrograms(
  site: TestSite,
  programs: readonly TestProgram[],
  selection?: ReadonlyMap<TestProgram, readonly string[]>,
): Promise<Counts> {
  if (programs.length === 0) return new Map();
  const profile = await Profile.open(site);
  const record = async (program: TestProgram, index: number): Promise<void> => {
    const [tests, conditions] = [selection?.get(program), profile.conditions(index)];
    if (tests?.length === 0) return;
    const { output } = await program.run({ ...conditions, tests });
    if (program.protocol.read(output).isComplete) return;
    // A process that is killed writes no counts. Alone, a test can lose only its own.
    for (const test of tests ?? []) await program.run({ ...conditions, tests: [test] });
  };
  await pMap(programs, record, { concurrency: site.machine.jobs });
  const counts = await profile.counts(programs);
  await Promise.all(programs.map((program) => program.remove()));
  return counts;
}

/** Builds and runs whole programs. The site's variant is the measured one. Code that was never compiled is not in the counts. */
export async function countsOf(site: TestSite, files: readonly string[]): Promise<Counts> {
  const build = async (file: string): Promise<TestProgram> => {
    const { program, output } = await buildProgram(site, file, { flags: [...LENIENT, ...WITH_COVERAGE] });
    if (!program) throw unmeasurable(output);
    return program;
  };
  return countsOfPrograms(site, await pMap(files, build, { concurrency: site.machine.jobs }));
}

/** The figures of each file of the library, with the `bodies` that were never compiled. */
export async function measureCoverage(
  site: TestSite,
  files: readonly string[],
  bodies: readonly Body[],
): Promise<Record<string, FileCoverage>> {
  return coverageByFile(tallyFor(site.library, await countsOf(site, files), bodies));
}
