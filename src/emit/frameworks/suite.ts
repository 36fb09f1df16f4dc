// Prints a whole suite for a framework. That takes clang, which tells the casts that C++ needs and the types that are compared.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { headerFlags } from '../../build/library.js';
import { runTool } from '../../build/variants.js';
import { cppStandard } from '../../exec/programs/framework.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { callsOf, type TestCase } from '../../program/test-case.js';
import { packageFile, readBytes, writeFiles } from '../../system/files.js';
import { cmakeLists } from '../cmake.js';
import { CMAKE_LISTS, PROGRAMS_FOLDER } from '../../store/suite-files.js';
import { isTestFunction, printSuite, type Suite, suiteFiles, supportFiles } from '../suite.js';
import { printFile, type SuiteFile } from '../suite-file.js';
import type { Available } from './choose.js';
import { CAST_DIAGNOSTICS, fileAsCpp } from './conversions.js';
import { operandTypesIn } from './operand-types.js';
import { printForFramework, type TypedFile } from './print.js';

const TYPE_DIAGNOSTICS = ['-include', 'operands.h', '-ferror-limit=0', '-fno-caret-diagnostics'];

function namesFiles(spec: ApiSpec, test: TestCase): boolean {
  return (
    test.kind === 'source' ||
    callsOf(test).some((name) => spec.get(name).contract.roles.some((role) => 'style' in role && role.style === 'path'))
  );
}

export class FrameworkPrinter {
  /** By plain text, so that clang is not asked again about a file that has not changed. */
  private readonly typed = new Map<string, TypedFile>();

  private constructor(
    private readonly spec: ApiSpec,
    private readonly site: TestSite,
    private readonly available: Available,
  ) {}

  /** Writes the support headers to the site's folder, where the printed files can then be built. */
  static async open(spec: ApiSpec, site: TestSite, available: Available): Promise<FrameworkPrinter> {
    const operands = readBytes(packageFile('runtime/operands.h'));
    await writeFiles(site.folder, { ...supportFiles(), ...supportFiles('framework'), 'operands.h': operands });
    return new FrameworkPrinter(spec, site, available);
  }

  private async withTypes(original: SuiteFile): Promise<TypedFile> {
    const { machine, library, folder } = this.site;
    const path = `study_${original.name}.cpp`;
    const standard = cppStandard(library, this.available.framework.leastStandard);
    const command = [machine.toolchain.clang, '-fsyntax-only', `-std=${standard}`, ...headerFlags(library)];
    const diagnose = (flags: readonly string[]) => async (program: string) => {
      await writeFile(join(folder, path), program);
      return (await runTool(machine, library, folder, [...command, ...flags, path])).output;
    };
    const file =
      library.language === 'c' ? await fileAsCpp(original, library, path, diagnose(CAST_DIAGNOSTICS)) : original;
    return { ...file, types: await operandTypesIn(file, diagnose(TYPE_DIAGNOSTICS)) };
  }

  /** The files of those tests that are functions. With `allNeedFolders`, each test works in a folder of its own. */
  async print(tests: readonly TestCase[], allNeedFolders = false): Promise<Suite> {
    const { spec, site, available } = this;
    const typed = await pMap(
      suiteFiles(spec, { ...site.library, declarationsFirst: false }, tests),
      async (file): Promise<TypedFile> => {
        const key = file.name + printFile(file).text;
        const known = this.typed.get(key) ?? (await this.withTypes(file));
        this.typed.set(key, known);
        return { ...known, tests: file.tests.map((test, at) => ({ ...test, body: known.tests[at]?.body ?? [] })) };
      },
      { concurrency: site.machine.jobs },
    );
    const taken = new Set<string>();
    const needsFolder = (test: TestCase): boolean => allNeedFolders || namesFiles(spec, test);
    const printed = typed.map((file) => printForFramework(available, file, needsFolder, taken));
    return {
      programs: printed.map(({ name }) => name),
      tests: printed.flatMap((file) => file.tests),
      files: Object.fromEntries(printed.map(({ name, text }) => [name, text])),
    };
  }

  /** Adds to printed files the support headers, CMakeLists.txt, and the `whole` programs, which stand apart since each has a main. */
  complete(linked: Suite, whole: readonly TestCase[]): Suite {
    const { library } = this.site;
    const plain = printSuite(this.spec, library, whole);
    const moved = (file: string): string => `${PROGRAMS_FOLDER}/${file}`;
    const beside = [...plain.programs, ...(whole.some(isTestFunction) ? Object.keys(supportFiles()) : [])];
    const programs = plain.programs.map(moved);
    return {
      programs: [...linked.programs, ...programs],
      tests: [...linked.tests, ...plain.tests.map((test) => ({ ...test, file: moved(test.file) }))],
      files: {
        ...linked.files,
        ...supportFiles('framework'),
        ...Object.fromEntries(beside.map((file) => [moved(file), plain.files[file] ?? ''])),
        [CMAKE_LISTS]: cmakeLists(library, programs, { ...this.available, files: linked.programs }),
      },
    };
  }
}
