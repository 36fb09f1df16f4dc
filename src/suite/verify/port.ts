// Takes a verified plain suite to a framework, and proves it again in that form.
import { readdir, writeFile } from 'node:fs/promises';
import pMap from 'p-map';
import { join } from 'node:path';
import { headerFlags } from '../../build/library.js';
import { cmakeLists } from '../../emit/cmake.js';
import { askingForOperands, checksIn, operandsIn } from '../../emit/frameworks/checks.js';
import type { Available } from '../../emit/frameworks/choose.js';
import { CAST_DIAGNOSTICS, respelled, withCasts } from '../../emit/frameworks/conversions.js';
import { type Plain, SUPPORT_HEADER, translate, withCppIncludes } from '../../emit/frameworks/translate.js';
import { printSuite, type Suite, supportFiles } from '../../emit/suite.js';
import { ProgramBuilder } from '../../exec/programs/build.js';
import { PROGRAMS_FOLDER } from '../../store/suite-files.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { callsOf, type TestCase } from '../../program/test-case.js';
import { cppStandard, frameworkLink } from '../../exec/programs/framework.js';
import type { TestSite } from '../../exec/programs/site.js';
import { firstError } from '../../system/diagnostics.js';
import { freshFolder, packageFile, readBytes, writeFiles } from '../../system/files.js';
import { blameFailures, blameLink, blameMessages, messagesIn } from './blame.js';
import { type Objection, orAgainstAll, verifyInRounds } from './loop.js';
import type { Verified } from './verify.js';

export interface Ported extends Verified {
  /** The same tests as whole programs, which make the same calls. */
  readonly plain: Suite;
}

type TypedProgram = Omit<Plain, 'tests' | 'isSource'>;

const WARNINGS = ['-Wall', '-Wextra', '-Wno-deprecated-declarations'];
/** Clang names one wrong argument of a call at a time. */
const MOST_CASTS_IN_A_CALL = 8;

function namesFiles(spec: ApiSpec, test: TestCase): boolean {
  return (
    test.kind === 'source' ||
    callsOf(test).some((name) => spec.get(name).contract.roles.some((role) => 'style' in role && role.style === 'path'))
  );
}

class FrameworkVerifier {
  private readonly standard: string;
  private readonly typedPrograms = new Map<string, TypedProgram>();
  /** Set once a test has left a file although none of its calls takes a path. Every test then gets a temporary folder. */
  private allNeedFolders = false;
  private readonly builder: ProgramBuilder;

  constructor(
    private readonly spec: ApiSpec,
    private readonly site: TestSite,
    private readonly available: Available,
    fileCount: number,
  ) {
    this.standard = cppStandard(site.library, available.framework.leastStandard);
    this.builder = new ProgramBuilder(site, available, fileCount);
  }

  /** What clang says of a text. */
  private async diagnose(file: string, text: string, flags: readonly string[]): Promise<string> {
    const { machine, library, folder } = this.site;
    await writeFile(join(folder, file), text);
    const command = [
      machine.toolchain.clang,
      '-fsyntax-only',
      `-std=${this.standard}`,
      ...headerFlags(library),
      ...flags,
      file,
    ];
    return (await this.builder.tool(command)).output;
  }

  /** Makes a plain program valid C++, and learns from clang's diagnostics the types that it compares. */
  private async withTypes(file: string, original: string): Promise<TypedProgram> {
    const { library } = this.site;
    const scratch = `study_${file}.cpp`;
    let text = library.language === 'c' ? withCppIncludes(respelled(original), library) : original;
    for (let round = 0; library.language === 'c' && round < MOST_CASTS_IN_A_CALL; round++) {
      const before = text;
      text = withCasts(text, scratch, await this.diagnose(scratch, text, CAST_DIAGNOSTICS));
      if (text === before) break;
    }
    const checks = checksIn(text);
    const diagnostics = await this.diagnose(scratch, askingForOperands(text, checks), [
      '-include',
      'operands.h',
      '-ferror-limit=0',
      '-fno-caret-diagnostics',
    ]);
    return { file, text, checks, operands: operandsIn(diagnostics) };
  }

  private async print(tests: readonly TestCase[]): Promise<Suite> {
    const { spec, site, available } = this;
    const plain = printSuite(spec, { ...site.library, declarationsFirst: false }, tests);
    const typedOf = async (file: string): Promise<TypedProgram> => {
      const text = plain.files[file] ?? '';
      const typed = this.typedPrograms.get(file + text) ?? (await this.withTypes(file, text));
      this.typedPrograms.set(file + text, typed);
      return typed;
    };
    const taken = new Set<string>();
    const files = (await pMap(plain.programs, typedOf, { concurrency: site.machine.jobs })).map((typed) => {
      const own = plain.tests.filter(({ file }) => file === typed.file);
      const needs = own.map(({ name, test }) => ({
        name,
        needsFolder: this.allNeedFolders || namesFiles(spec, test),
      }));
      const first = own[0]?.test;
      const topic = first?.kind === 'sequence' ? first.home?.topic : undefined;
      const {
        file,
        text,
        tests: places,
      } = translate(available, { ...typed, tests: needs, topic, isSource: first?.kind === 'source' }, taken);
      return {
        file,
        text,
        tests: own.map((each, index) => ({ ...each, ...places[index], file, invariantAt: new Map<number, number>() })),
      };
    });
    return {
      programs: files.map(({ file }) => file),
      tests: files.flatMap((each) => each.tests),
      files: Object.fromEntries(files.map(({ file, text }) => [file, text])),
    };
  }

  /** Compiles the files, the longest first, with clang and past gcc. */
  private async compile({ programs, files, tests }: Suite): Promise<Objection<TestCase>[]> {
    const { toolchain, jobs } = this.site.machine;
    const compileFile = async (file: string, reviewer?: string): Promise<Objection<TestCase>[]> => {
      const { ok, output } = await this.builder.compile(file, { flags: WARNINGS, reviewer });
      const own = tests.filter((each) => each.file === file);
      const messages = messagesIn(output).map(({ text, places, requiredFrom }) => ({
        text,
        places: [...requiredFrom, ...places],
      }));
      const found = blameMessages(messages, own, 'the C++ compiler');
      // The library may be one that gcc cannot read at all.
      return ok || reviewer ? found : orAgainstAll(found, own, `it does not build as C++: ${firstError(output)}`);
    };
    const tasks = programs
      .toSorted((a, b) => (files[b]?.length ?? 0) - (files[a]?.length ?? 0))
      .flatMap((file) => [() => compileFile(file), ...(toolchain.gcc ? [() => compileFile(file, toolchain.gcc)] : [])]);
    const framework = (): Promise<Objection<TestCase>[]> => frameworkLink(this.site, this.available).then(() => []);
    const objections = await pMap([framework, ...tasks], (task) => task(), { concurrency: jobs });
    return objections.flat();
  }

  async examine(tests: readonly TestCase[]): Promise<{ suite: Suite; objections: Objection<TestCase>[] }> {
    const suite = await this.print(tests);
    await writeFiles(this.site.folder, suite.files);
    const objections = await this.compile(suite);
    if (objections.length > 0 || suite.tests.length === 0) return { suite, objections };
    const { program, output } = await this.builder.link(suite.programs);
    if (!program) {
      const reason = `it does not link: ${firstError(output)}`;
      return { suite, objections: orAgainstAll(blameLink(output, suite.tests, reason), suite.tests, reason) };
    }
    const cwd = await freshFolder(this.site.folder, 'current-');
    const { failures } = await program.runTests(
      suite.tests.map(({ name }) => name),
      { cwd },
    );
    if (!this.allNeedFolders && (await readdir(cwd)).length > 0) {
      this.allNeedFolders = true;
      return this.examine(tests);
    }
    return {
      suite,
      objections: blameFailures(failures, suite.tests, `it fails with ${this.available.framework.title}`),
    };
  }
}

/** The headers that stand beside a framework's files. */
export function frameworkSupport(): Record<string, string> {
  const { 'holdfast_check.h': _, ...shared } = supportFiles();
  return { ...shared, [SUPPORT_HEADER]: readBytes(packageFile(`runtime/suite/${SUPPORT_HEADER}`)) };
}

/** Whole programs have a main of their own, so they stand apart. Those that use the plain runner have it beside them. */
function apart({ programs, tests, files }: Suite): Suite {
  const moved = (file: string): string => `${PROGRAMS_FOLDER}/${file}`;
  const needsRunner = programs.some((file) => files[file]?.includes('"holdfast_check.h"'));
  return {
    programs: programs.map(moved),
    tests: tests.map((test) => ({ ...test, file: moved(test.file) })),
    files: Object.fromEntries(
      [...programs, ...(needsRunner ? Object.keys(supportFiles()) : [])].map((file) => [
        moved(file),
        files[file] ?? '',
      ]),
    ),
  };
}

/**
 * Prints the tests for the framework, builds them with clang's sanitizers and past gcc's warnings, and runs them once.
 * A sequence that fails there is dropped. A program that was written as source stays the whole program that it was.
 */
export async function port(
  spec: ApiSpec,
  sanitized: TestSite,
  available: Available,
  verified: Verified,
): Promise<Ported> {
  const site = { ...sanitized, folder: await freshFolder(sanitized.folder, 'framework-') };
  const support = frameworkSupport();
  await writeFiles(site.folder, {
    ...supportFiles(),
    ...support,
    'operands.h': readBytes(packageFile('runtime/operands.h')),
  });
  const verifier = new FrameworkVerifier(spec, site, available, verified.suite.programs.length);
  const all = verified.suite.tests.map(({ test }) => test);
  const portable = all.filter((test) => test.kind === 'sequence' || test.text.includes('RUN_TESTS('));
  const { tests, dropped, last } = await verifyInRounds(portable, verifier);
  const whole = all.filter((test) => test.kind === 'source' && !tests.includes(test));
  const [linked, others] = [last.suite, apart(printSuite(spec, site.library, whole))];
  return {
    dropped: [...verified.dropped, ...dropped.filter(({ test }) => test.kind === 'sequence')],
    plain: printSuite(spec, site.library, [...tests, ...whole]),
    suite: {
      programs: [...linked.programs, ...others.programs],
      tests: [...linked.tests, ...others.tests],
      files: {
        ...linked.files,
        ...support,
        ...others.files,
        'CMakeLists.txt': cmakeLists(site.library, others.programs, { ...available, files: linked.programs }),
      },
    },
  };
}
