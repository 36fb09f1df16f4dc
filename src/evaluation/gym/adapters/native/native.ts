// A C or C++ project is built once by its own build system. After that its commands are replayed for what has changed.
import { chmod, rm } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { quote } from 'shell-quote';
import { masked } from '../../../../program/c-source.js';
import { edited } from '../../../../program/text-edit.js';
import { isCppSource, isHeader, isSource } from '../../../../program/language.js';
import { partOf } from '../../../../build/classify.js';
import { cached } from '../../../../system/cache.js';
import { JobError } from '../../../../system/errors.js';
import { freshFolder } from '../../../../system/files.js';
import { copyFolder, readSource, writeTexts, type FileTexts } from '../../source/files.js';
import {
  type ProjectAdapter,
  type Tester,
  type Submission,
  type TestFailures,
  HANG,
  HOME,
  type Workspace,
  ROOT,
  type TestTraces,
  type ProjectTest,
  type CompileFailure,
} from '../adapter.js';
import type { RecordedUnit } from './commands.js';
import { RebuildFailure, Relinker } from './relinker.js';
import { blocksIn, definedAs, execute, type TestTree, symptomOf, cutTests } from './programs.js';
import { isUsageCode, type RecordedProgram, type RecordedBuild, recordBuild, RUNNABLE, SUITE } from './recording.js';
import { traceTests, ID_SEPARATOR } from './tracing.js';

const nameOf = ({ id }: ProjectTest): string => id.split(ID_SEPARATOR)[1] ?? '';
const hasMain = (text: string): boolean => /\bmain\s*\([^;{]*\{/.test(masked(text));

function asCompileFailure(error: unknown): CompileFailure {
  if (error instanceof RebuildFailure) return { error: error.message };
  throw error;
}

export class NativeAdapter implements ProjectAdapter {
  readonly name = 'native';
  readonly sharesProcess = false;
  readonly production: readonly string[];
  readonly numberedSources: readonly string[];
  private readonly strictness = new Map<RecordedUnit, boolean>();

  private constructor(
    private readonly workspace: Workspace,
    private readonly recording: RecordedBuild,
  ) {
    this.numberedSources = recording.system === 'sources' ? workspace.project.files.filter(isSource) : [];
    const compiled = new Set(recording.units.flatMap(({ file, includes }) => [file, ...includes]));
    this.production = workspace.project.files.filter(
      (file) => compiled.has(join(ROOT, file)) && partOf(file, true) === 'library' && !this.isTestFile(file),
    );
  }

  static async open(workspace: Workspace): Promise<NativeAdapter> {
    return new NativeAdapter(workspace, await cached(workspace.home, () => recordBuild(workspace)));
  }

  isTestFile(path: string): boolean {
    return (
      isUsageCode(this.workspace.project.root, join(ROOT, path)) ||
      ((isSource(path) || isHeader(path)) && !this.workspace.project.files.includes(path))
    );
  }

  traceTests(): Promise<TestTraces> {
    return traceTests(this.workspace, this.recording, this.production);
  }

  untracedTests(known: readonly ProjectTest[]): ProjectTest[] {
    const { root, files } = this.workspace.project;
    const seen = new Set(known.flatMap((test) => test.files));
    const holdsTests = (text: string): boolean => hasMain(text) || blocksIn(text).length > 0;
    const isLinked = (file: string): boolean =>
      this.recording.programs.some(({ units }) =>
        units.some((unit) => [unit.file, ...unit.includes].includes(join(ROOT, file))),
      );
    return files
      .filter((file) => isSource(file) && /test/i.test(file) && this.isTestFile(file) && !seen.has(file))
      .filter((file) => !isLinked(file) && holdsTests(readSource(root, file)))
      .map((file) => ({ id: file, files: [file], group: '' }));
  }

  private programOf({ group }: ProjectTest): RecordedProgram {
    const program = this.recording.programs.find(({ output }) => output === join(HOME, group));
    if (!program)
      throw new JobError(
        `The project's build no longer makes ${group}.`,
        'Install what its tests need, or build the cases again.',
      );
    return program;
  }

  private unitsOf(test: ProjectTest): RecordedUnit[] {
    return this.programOf(test).units.filter(({ file }) => test.files.includes(relative(ROOT, file)));
  }

  private async testTreeIn(folder: string): Promise<TestTree> {
    return {
      machine: this.workspace.machine,
      tree: await copyFolder(join(this.workspace.home, RUNNABLE), join(folder, 'tree')),
    };
  }

  private async test(
    relinker: Relinker,
    testTree: TestTree,
    production: FileTexts,
    tests: readonly ProjectTest[],
  ): Promise<TestFailures> {
    await relinker.hold(production);
    const [failures, programs] = [new Map<string, string>(), new Map<string, string>()];
    for (const test of tests) {
      const key = [test.group, ...test.files].join();
      const program = programs.get(key) ?? (await relinker.link(this.programOf(test), this.unitsOf(test), () => false));
      programs.set(key, program);
      // After one hang, the remaining tests are not waited for.
      const symptom = [...failures.values()].includes(HANG)
        ? HANG
        : symptomOf(await execute(testTree, program, test.launch ?? { cwd: ROOT, args: [] }));
      if (symptom) failures.set(test.id, symptom);
    }
    for (const program of programs.values()) await rm(program, { force: true });
    return failures;
  }

  /** A submitted file gets the flags of the reference test. It keeps that test's language standard only if it is C++11 or later. */
  private unitFor(file: string, reference: ProjectTest, relinker: Relinker): RecordedUnit {
    const [model] = this.unitsOf(reference);
    const folders = relinker.library.flatMap(({ flags, cwd }) =>
      flags.flatMap((flag) =>
        /^-I./.test(flag) ? `-idirafter${join(flag.startsWith('-I/') ? '' : cwd, flag.slice(2))}` : [],
      ),
    );
    const headers = this.production.filter(isHeader).flatMap((header) => [dirname(header), dirname(dirname(header))]);
    const isKept = (flag: string): boolean =>
      !/^-(ansi|std=)/.test(flag) ||
      (isCppSource(file) && /\+\+(1[147]|2)/.test(flag)) ||
      reference.files.includes(file);
    const flags = [
      ...(model?.flags ?? []).filter(isKept),
      ...(reference.files.includes(file) ? [] : ['-UNDEBUG']),
      ...new Set([...folders, ...headers.map((folder) => `-idirafter${join(ROOT, folder)}`)]),
    ];
    return {
      file: join(ROOT, file),
      cwd: model?.cwd ?? ROOT,
      isCpp: isCppSource(file),
      flags,
      object: undefined,
      includes: [],
    };
  }

  /** Each submitted file with a `main` becomes a program, with all that have none. If there is no `main`, they are one program together. */
  private async prepare(
    relinker: Relinker,
    folder: string,
    production: FileTexts,
    { reference, submitted, hidden }: Submission,
  ): Promise<() => Promise<string | undefined>> {
    await relinker.hold(new Map([...production, ...hidden]));
    const all = [...submitted].filter(([file]) => isSource(file));
    const hasBlocks = (text: string): boolean => blocksIn(text).length > 0;
    // Beside a framework's tests, a file with its own `main` is only the agent's experiment.
    const sources = all.some(([, text]) => hasBlocks(text))
      ? all.filter(([, text]) => hasBlocks(text) || !hasMain(text))
      : all;
    const own = this.programOf(reference);
    const needsMocks =
      sources.some(([, text]) => text.includes('gmock/gmock')) &&
      own.rest.some((arg) => /^(-l|\/usr\/.*\/lib)gtest/.test(arg));
    const model = needsMocks ? { ...own, rest: [...own.rest, '-lgmock'] } : own;
    const [mains, others] = [true, false].map((wanted) =>
      sources.flatMap(([file, text]) => (hasMain(text) === wanted ? this.unitFor(file, reference, relinker) : [])),
    );
    const programs: string[] = [];
    for (const units of mains?.length ? mains.map((main) => [main, ...(others ?? [])]) : [others ?? []])
      programs.push(
        await relinker.link(model, units, (file) => hidden.has(file) && !hasMain(hidden.get(file) ?? ''), submitted),
      );
    // A program that could read its own file could search it for the bug.
    for (const program of programs) await chmod(program, 0o111);
    const testTree = await this.testTreeIn(folder);
    await writeTexts(join(testTree.tree, 'source'), new Map([...hidden, ...submitted]));
    const { cwd = ROOT, args = [] } = reference.launch ?? {};
    const launch = {
      cwd,
      args: reference.files.every((file) => submitted.has(file)) && nameOf(reference) === '' ? args : [],
    };
    return async () => {
      for (const program of programs) {
        const symptom = symptomOf(await execute(testTree, program, launch));
        if (symptom) return symptom;
      }
      return undefined;
    };
  }

  tester(folder: string): Tester {
    const relinker = new Relinker(this.workspace, this.recording, folder, this.strictness);
    let testTree: Promise<TestTree> | undefined;
    return {
      test: async (production, tests) =>
        this.test(relinker, await (testTree ??= this.testTreeIn(folder)), production, tests).catch(asCompileFailure),
      prepare: async (production, submission) =>
        this.prepare(relinker, await freshFolder(folder, 'version-'), production, submission).catch(asCompileFailure),
    };
  }

  withoutTests(tests: readonly ProjectTest[]): FileTexts {
    const namesIn = (file: string): string[] => tests.filter(({ files }) => files.includes(file)).map(nameOf);
    return new Map(
      [...new Set(tests.flatMap(({ files }) => files))].map((file) => [
        file,
        cutTests(readSource(this.workspace.project.root, file), namesIn(file)),
      ]),
    );
  }

  isolateTest(test: ProjectTest): FileTexts {
    const isOwn = ({ name }: { name: string }): boolean => name === definedAs(nameOf(test));
    const cut = (text: string): string =>
      blocksIn(text).some(isOwn) && !/\bTEST_P\b/.test(text)
        ? edited(
            text,
            blocksIn(text).filter((each) => !isOwn(each)),
          )
        : text;
    return new Map(test.files.map((file) => [file, cut(readSource(this.workspace.project.root, file))]));
  }

  witnessPath(_: string, { files: [file = ''] }: ProjectTest): string {
    return join(dirname(file), `witness_test${isCppSource(file) ? '.cpp' : '.c'}`);
  }

  verifyCommand(test: ProjectTest): string[] {
    const { system, options } = this.recording;
    const here = (text: string): string => quote([text]).replaceAll(ROOT, '"$root"').replaceAll(HOME, '"$root"');
    const given = options.map(here).join(' ');
    const top = this.workspace.project.files.includes(`${SUITE}/CMakeLists.txt`) ? SUITE : '.';
    const units = this.programOf(test).units.map(({ file }) => here(file));
    const builds: Partial<Record<string, string>> = {
      cmake: `cmake -S ${top} -B build -DBUILD_TESTING=ON ${given} && cmake --build build`,
      meson: `meson setup ${given} build && meson test -C build`,
      configure: `sh ./configure ${given} && make check`,
      make: `make ${given} ${quote([relative(ROOT, join(HOME, test.group))])}`,
    };
    const loose = `mkdir -p build && ${isCppSource(test.files[0] ?? '') ? 'c++' : 'cc'} ${(this.unitsOf(test)[0]?.flags ?? []).map(here).join(' ')} ${units.join(' ')} -lm -o ${here(join(HOME, test.group))}`;
    const { cwd = ROOT, args = [] } = test.launch ?? {};
    return [
      'sh',
      '-c',
      `root=$PWD && ${builds[system] ?? loose} && cd ${here(cwd)} && ${[join(HOME, test.group), ...args].map(here).join(' ')}`,
    ];
  }
}
