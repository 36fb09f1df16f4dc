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
import { copyFolder, readText, writeTexts } from '../../source/files.js';
import type { Files } from '../../source/template.js';
import {
  type Adapter,
  type Bench,
  type Entry,
  type Failures,
  HANG,
  HOME,
  type Premises,
  ROOT,
  type Survey,
  type Test,
  type Unbuilt,
} from '../adapter.js';
import type { Unit } from './commands.js';
import { BuildFault, Linker } from './linker.js';
import { blocksIn, definedAs, execute, type Stage, symptomOf, withoutTests } from './programs.js';
import { isUsage, type Program, type Recording, record, SUITE } from './recording.js';
import { surveyOf, WITHIN } from './survey.js';

const nameOf = ({ id }: Test): string => id.split(WITHIN)[1] ?? '';
const hasMain = (text: string): boolean => /\bmain\s*\([^;{]*\{/.test(masked(text));

function unbuilt(error: unknown): Unbuilt {
  if (error instanceof BuildFault) return { error: error.message };
  throw error;
}

export class Native implements Adapter {
  readonly name = 'native';
  readonly sharesProcess = false;
  readonly production: readonly string[];
  readonly numbered: readonly string[];
  private readonly strictness = new Map<Unit, boolean>();

  private constructor(
    private readonly premises: Premises,
    private readonly recording: Recording,
  ) {
    this.numbered = recording.system === 'sources' ? premises.subject.files.filter(isSource) : [];
    const compiled = new Set(recording.units.flatMap(({ file, includes }) => [file, ...includes]));
    this.production = premises.subject.files.filter(
      (file) => compiled.has(join(ROOT, file)) && partOf(file, true) === 'library' && !this.isTestFile(file),
    );
  }

  static async open(premises: Premises): Promise<Native> {
    return new Native(premises, await cached(premises.home, () => record(premises)));
  }

  isTestFile(path: string): boolean {
    return (
      isUsage(this.premises.subject.root, join(ROOT, path)) ||
      ((isSource(path) || isHeader(path)) && !this.premises.subject.files.includes(path))
    );
  }

  survey(): Promise<Survey> {
    return surveyOf(this.premises, this.recording, this.production);
  }

  unsurveyed(known: readonly Test[]): Test[] {
    const { root, files } = this.premises.subject;
    const seen = new Set(known.flatMap((test) => test.files));
    const holdsTests = (text: string): boolean => hasMain(text) || blocksIn(text).length > 0;
    const isLinked = (file: string): boolean =>
      this.recording.programs.some(({ units }) =>
        units.some((unit) => [unit.file, ...unit.includes].includes(join(ROOT, file))),
      );
    return files
      .filter((file) => isSource(file) && /test/i.test(file) && this.isTestFile(file) && !seen.has(file))
      .filter((file) => !isLinked(file) && holdsTests(readText(root, file)))
      .map((file) => ({ id: file, files: [file], group: '' }));
  }

  private programOf({ group }: Test): Program {
    const program = this.recording.programs.find(({ output }) => output === join(HOME, group));
    if (!program)
      throw new JobError(
        `The project's build no longer makes ${group}.`,
        'Install what its tests need, or build the cases again.',
      );
    return program;
  }

  private unitsOf(test: Test): Unit[] {
    return this.programOf(test).units.filter(({ file }) => test.files.includes(relative(ROOT, file)));
  }

  private async stageIn(folder: string): Promise<Stage> {
    return {
      machine: this.premises.machine,
      tree: await copyFolder(join(this.premises.home, 'stage'), join(folder, 'tree')),
    };
  }

  private async test(linker: Linker, stage: Stage, production: Files, tests: readonly Test[]): Promise<Failures> {
    await linker.hold(production);
    const [failures, programs] = [new Map<string, string>(), new Map<string, string>()];
    for (const test of tests) {
      const key = [test.group, ...test.files].join();
      const program = programs.get(key) ?? (await linker.link(this.programOf(test), this.unitsOf(test), () => false));
      programs.set(key, program);
      // One hang is enough to wait for.
      const symptom = [...failures.values()].includes(HANG)
        ? HANG
        : symptomOf(await execute(stage, program, test.launch ?? { cwd: ROOT, args: [] }));
      if (symptom) failures.set(test.id, symptom);
    }
    for (const program of programs.values()) await rm(program, { force: true });
    return failures;
  }

  /** A new file is compiled as the project's test is, in the compiler's own standard if that of the test would not do. */
  private unitFor(file: string, like: Test, linker: Linker): Unit {
    const [model] = this.unitsOf(like);
    const folders = linker.library.flatMap(({ flags, cwd }) =>
      flags.flatMap((flag) =>
        /^-I./.test(flag) ? `-idirafter${join(flag.startsWith('-I/') ? '' : cwd, flag.slice(2))}` : [],
      ),
    );
    const headers = this.production.filter(isHeader).flatMap((header) => [dirname(header), dirname(dirname(header))]);
    const isKept = (flag: string): boolean =>
      !/^-(ansi|std=)/.test(flag) || (isCppSource(file) && /\+\+(1[147]|2)/.test(flag)) || like.files.includes(file);
    const flags = [
      ...(model?.flags ?? []).filter(isKept),
      ...(like.files.includes(file) ? [] : ['-UNDEBUG']),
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

  /** Each file with a `main` is a program. The others go into each, or are one together. */
  private async stage(
    linker: Linker,
    folder: string,
    production: Files,
    { like, handed, hidden }: Entry,
  ): Promise<() => Promise<string | undefined>> {
    await linker.hold(new Map([...production, ...hidden]));
    const all = [...handed].filter(([file]) => isSource(file));
    const hasBlocks = (text: string): boolean => blocksIn(text).length > 0;
    // Beside a framework's tests, a program of its own is an experiment.
    const sources = all.some(([, text]) => hasBlocks(text))
      ? all.filter(([, text]) => hasBlocks(text) || !hasMain(text))
      : all;
    const own = this.programOf(like);
    const needsMocks =
      sources.some(([, text]) => text.includes('gmock/gmock')) &&
      own.rest.some((arg) => /^(-l|\/usr\/.*\/lib)gtest/.test(arg));
    const model = needsMocks ? { ...own, rest: [...own.rest, '-lgmock'] } : own;
    const [mains, others] = [true, false].map((wanted) =>
      sources.flatMap(([file, text]) => (hasMain(text) === wanted ? this.unitFor(file, like, linker) : [])),
    );
    const programs: string[] = [];
    for (const units of mains?.length ? mains.map((main) => [main, ...(others ?? [])]) : [others ?? []])
      programs.push(
        await linker.link(model, units, (file) => hidden.has(file) && !hasMain(hidden.get(file) ?? ''), handed),
      );
    // So that it cannot read itself.
    for (const program of programs) await chmod(program, 0o111);
    const stage = await this.stageIn(folder);
    await writeTexts(join(stage.tree, 'source'), new Map([...hidden, ...handed]));
    const { cwd = ROOT, args = [] } = like.launch ?? {};
    const launch = { cwd, args: like.files.every((file) => handed.has(file)) && nameOf(like) === '' ? args : [] };
    return async () => {
      for (const program of programs) {
        const symptom = symptomOf(await execute(stage, program, launch));
        if (symptom) return symptom;
      }
      return undefined;
    };
  }

  bench(folder: string): Bench {
    const linker = new Linker(this.premises, this.recording, folder, this.strictness);
    let stage: Promise<Stage> | undefined;
    return {
      test: async (production, tests) =>
        this.test(linker, await (stage ??= this.stageIn(folder)), production, tests).catch(unbuilt),
      stage: async (production, entry) =>
        this.stage(linker, await freshFolder(folder, 'stage-'), production, entry).catch(unbuilt),
    };
  }

  without(tests: readonly Test[]): Files {
    const namesIn = (file: string): string[] => tests.filter(({ files }) => files.includes(file)).map(nameOf);
    return new Map(
      [...new Set(tests.flatMap(({ files }) => files))].map((file) => [
        file,
        withoutTests(readText(this.premises.subject.root, file), namesIn(file)),
      ]),
    );
  }

  alone(test: Test): Files {
    const isOwn = ({ name }: { name: string }): boolean => name === definedAs(nameOf(test));
    const cut = (text: string): string =>
      blocksIn(text).some(isOwn) && !/\bTEST_P\b/.test(text)
        ? edited(
            text,
            blocksIn(text).filter((each) => !isOwn(each)),
          )
        : text;
    return new Map(test.files.map((file) => [file, cut(readText(this.premises.subject.root, file))]));
  }

  witnessPath(_: string, { files: [file = ''] }: Test): string {
    return join(dirname(file), `witness_test${isCppSource(file) ? '.cpp' : '.c'}`);
  }

  verifyCommand(test: Test): string[] {
    const { system, options } = this.recording;
    const here = (text: string): string => quote([text]).replaceAll(ROOT, '"$root"').replaceAll(HOME, '"$root"');
    const given = options.map(here).join(' ');
    const top = this.premises.subject.files.includes(`${SUITE}/CMakeLists.txt`) ? SUITE : '.';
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
