// Takes a verified plain suite to a framework, and proves it again in that form.
import { readdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pMap from 'p-map';
import { cmakeLists } from '../../emit/cmake.js';
import { askingForOperands, checksIn, operandsIn } from '../../emit/frameworks/checks.js';
import type { Available } from '../../emit/frameworks/choose.js';
import { CAST_DIAGNOSTICS, respelled, withCasts } from '../../emit/frameworks/conversions.js';
import { type Plain, SUPPORT_HEADER, translate, withCppIncludes } from '../../emit/frameworks/translate.js';
import { type PrintedTest, printSuite, type Suite, supportFiles } from '../../emit/suite.js';
import { ProgramBuilder } from '../../exec/programs/build.js';
import { PROGRAMS_FOLDER } from '../../store/suite-files.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { callsOf, type TestCase } from '../../program/test-case.js';
import { headerFlags } from '../../build/library.js';
import { runTool } from '../../build/variants.js';
import { cppStandard, frameworkLink } from '../../exec/programs/framework.js';
import type { TestSite } from '../../exec/programs/site.js';
import { firstError } from '../../system/diagnostics.js';
import { freshFolder, packageFile, readBytes, writeFiles } from '../../system/files.js';
import type { Objection, Verified } from './verify.js';

export interface Ported extends Verified {
  /** The same tests as whole programs, which make the same calls. */
  readonly plain: Suite;
}

type Studied = Omit<Plain, 'tests' | 'isSource'>;

const WARNINGS = ['-Wall', '-Wextra', '-Wno-deprecated-declarations'];
/** Clang names one wrong argument of a call at a time. */
const MOST_CASTS_IN_A_CALL = 8;

function namesFiles(spec: ApiSpec, test: TestCase): boolean {
  return (
    test.kind === 'source' ||
    callsOf(test).some((name) => spec.get(name).contract.roles.some((role) => 'style' in role && role.style === 'path'))
  );
}

/** A message counts against each test that it, or the notes around it, point into. If there is none, an error counts against all. */
function blamed(tests: readonly PrintedTest[], { ok, output }: { ok: boolean; output: string }): Objection[] {
  const places = [...output.matchAll(/^(\S+?):(\d+):\d+: (.*)/gm)];
  const found = tests.flatMap(({ test, file, firstLine, lastLine }) => {
    const place = places.find(
      ([, path = '', line]) => basename(path) === file && firstLine <= Number(line) && Number(line) <= lastLine,
    );
    return place
      ? [
          {
            test,
            reason: `the C++ compiler objects: ${/(error|warning): (.*)/.exec(output.slice(place.index))?.[2] ?? place[3]}`,
          },
        ]
      : [];
  });
  return ok || found.length > 0
    ? found
    : tests.map(({ test }) => ({ test, reason: `it does not build as C++: ${firstError(output)}` }));
}

class Porter {
  private readonly standard: string;
  private readonly studied = new Map<string, Studied>();
  private readonly compiled = new Set<string>();
  /** Set once a test has made a file that no contract foretold. */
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

  private async ask(file: string, text: string, flags: readonly string[]): Promise<string> {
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
    return (await runTool(machine, library, folder, command)).output;
  }

  /** Makes a plain program valid C++, and learns the types that it compares. */
  private async study(file: string, original: string): Promise<Studied> {
    const { library } = this.site;
    const scratch = `study_${file}.cpp`;
    let text = library.language === 'c' ? withCppIncludes(respelled(original), library) : original;
    for (let round = 0; library.language === 'c' && round < MOST_CASTS_IN_A_CALL; round++) {
      const before = text;
      text = withCasts(text, scratch, await this.ask(scratch, text, CAST_DIAGNOSTICS));
      if (text === before) break;
    }
    const checks = checksIn(text);
    const told = await this.ask(scratch, askingForOperands(text, checks), [
      '-include',
      'operands.h',
      '-ferror-limit=0',
      '-fno-caret-diagnostics',
    ]);
    return { file, text, checks, operands: operandsIn(told) };
  }

  async print(tests: readonly TestCase[]): Promise<Suite> {
    const { spec, site, available } = this;
    const plain = printSuite(spec, { ...site.library, declarationsFirst: false }, tests);
    const study = async (file: string): Promise<Studied> => {
      const text = plain.files[file] ?? '';
      const studied = this.studied.get(file + text) ?? (await this.study(file, text));
      this.studied.set(file + text, studied);
      return studied;
    };
    const taken = new Set<string>();
    const files = (await pMap(plain.programs, study, { concurrency: site.machine.jobs })).map((studied) => {
      const own = plain.tests.filter(({ file }) => file === studied.file);
      const wishes = own.map(({ name, test }) => ({
        name,
        needsFolder: this.allNeedFolders || namesFiles(spec, test),
      }));
      const first = own[0]?.test;
      const topic = first?.kind === 'sequence' ? first.home?.topic : undefined;
      const {
        file,
        text,
        tests: places,
      } = translate(available, { ...studied, tests: wishes, topic, isSource: first?.kind === 'source' }, taken);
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

  private async compile({ programs, files, tests }: Suite): Promise<Objection[]> {
    const { machine } = this.site;
    const { gcc } = machine.toolchain;
    const open = programs.filter((file) => !this.compiled.has(`${file}${files[file]}`));
    const tasks = open
      .toSorted((a, b) => (files[b]?.length ?? 0) - (files[a]?.length ?? 0))
      .flatMap((file) => {
        const own = tests.filter((each) => each.file === file);
        const review = async (compiler: string): Promise<Objection[]> => {
          const { output } = await this.builder.compile(file, { flags: WARNINGS, reviewer: compiler });
          // The library may be one that gcc cannot read at all.
          return blamed(own, { ok: true, output });
        };
        return [
          async () => blamed(own, await this.builder.compile(file, { flags: WARNINGS })),
          ...(gcc ? [() => review(gcc)] : []),
        ];
      });
    const framework = async (): Promise<Objection[]> => frameworkLink(this.site, this.available).then(() => []);
    const objections = (await pMap([framework, ...tasks], (task) => task(), { concurrency: machine.jobs })).flat();
    for (const file of open) this.compiled.add(`${file}${files[file]}`);
    return objections;
  }

  /** With no answer, the suite is to be printed again as it is. */
  async examine(suite: Suite): Promise<Objection[] | undefined> {
    const { folder } = this.site;
    await writeFiles(folder, suite.files);
    const refused = await this.compile(suite);
    if (refused.length > 0 || suite.tests.length === 0) return refused;
    const linked = await this.builder.link(suite.programs);
    if (!linked.program) {
      const missing = [...linked.output.matchAll(/undefined symbol: (\w+)/g)].map(([, name]) => name);
      const users = suite.tests.filter(({ test }) => callsOf(test).some((name) => missing.includes(name)));
      return (users.length > 0 ? users : suite.tests).map(({ test }) => ({
        test,
        reason: `it does not link: ${firstError(linked.output)}`,
      }));
    }
    const current = await freshFolder(folder, 'current-');
    const { failures } = await linked.program.runTests(
      suite.tests.map(({ name }) => name),
      { cwd: current },
    );
    if (!this.allNeedFolders && (await readdir(current)).length > 0) {
      this.allNeedFolders = true;
      return undefined;
    }
    return failures.flatMap((failure) => {
      const reason = failure.kind === 'fault' ? failure.reason : `it fails with ${this.available.framework.title}`;
      const named = suite.tests.filter(({ name }) => name === failure.test);
      return (named.length > 0 ? named : suite.tests).map(({ test }) => ({ test, reason }));
    });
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
  const porter = new Porter(spec, site, available, verified.suite.programs.length);
  const all = verified.suite.tests.map(({ test }) => test);
  const dropped = [...verified.dropped];
  let tests = all.filter((test) => test.kind === 'sequence' || test.text.includes('RUN_TESTS('));
  for (;;) {
    const suite = await porter.print(tests);
    const objections = await porter.examine(suite);
    if (objections?.length === 0) {
      const whole = all.filter((test) => test.kind === 'source' && !tests.includes(test));
      const others = apart(printSuite(spec, site.library, whole));
      const programs = [...suite.programs, ...others.programs];
      return {
        dropped,
        plain: printSuite(spec, site.library, [...tests, ...whole]),
        suite: {
          programs,
          tests: [...suite.tests, ...others.tests],
          files: {
            ...suite.files,
            ...support,
            ...others.files,
            'CMakeLists.txt': cmakeLists(site.library, others.programs, { ...available, files: suite.programs }),
          },
        },
      };
    }
    tests = tests.filter((test) => {
      const objection = objections?.find((each) => each.test === test);
      if (objection && test.kind === 'sequence') dropped.push(objection);
      return !objection;
    });
  }
}
