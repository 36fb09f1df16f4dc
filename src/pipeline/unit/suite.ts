// The unit tests in the suite's folder. They stand beside those of `holdfast run` and the user's, and replace only their own.
import { join } from 'node:path';
import { cmakeLists, UNITS_ALONE } from '../../emit/cmake.js';
import { type Available, FRAMEWORKS, locate } from '../../emit/frameworks/choose.js';
import type { Framework } from '../../emit/frameworks/framework.js';
import { usesMocks } from '../../emit/frameworks/mocks.js';
import { supportFiles } from '../../emit/suite.js';
import { completedHeaders } from '../stages/verify/edited-headers.js';
import { isSource } from '../../program/language.js';
import type { Library } from '../../build/library.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { type SuiteDraft, saveSuite } from '../../store/suite.js';
import { CMAKE_LISTS, UNIT_CMAKE } from '../../store/suite-files.js';
import { SuiteFolder } from '../../store/suite-folder.js';
import type { UnitRecord } from '../../store/unit-record.js';
import { asBytes } from '../../system/files.js';
import type { TestAttempt } from '../../suite/unit/attempt.js';
import { type Method, titleOf } from '../../source/index/facts.js';
import { hashesByTest } from '../../suite/update/statements.js';
import { openSuite, runAsWritten } from '../check/suite.js';
import type { Project } from '../stages/build.js';
import type { Progress } from '../../system/progress.js';

interface UnitTestFiles {
  readonly library: Library;
  readonly available: Available | undefined;
  readonly files: readonly {
    readonly name: string;
    readonly text: string;
    /** The focal methods whose tests belong there. */
    readonly methods: readonly Method[];
    readonly kept: readonly TestAttempt[];
  }[];
}

/** The files of an earlier run may be for another framework than today's, or plain, so each is known by what it includes. */
function cmakeFor({ library, available }: UnitTestFiles, texts: Readonly<Record<string, string>>): string {
  const frameworkOf = (name: string): Framework | undefined =>
    FRAMEWORKS.find(({ inSource }) => inSource.test(texts[name] ?? ''));
  const names = Object.keys(texts).filter(isSource).sort();
  const framework = available?.framework ?? names.map(frameworkOf).find(Boolean);
  const files = names.filter((name) => frameworkOf(name) === framework);
  const hasMocks = files.some((name) => usesMocks(texts[name] ?? ''));
  const linked = framework && { framework, vendored: locate(framework, library)?.vendored, files, hasMocks };
  const plain = names.filter((name) => !frameworkOf(name));
  return cmakeLists(library, plain, linked, true);
}

function entryFor({ text, methods, kept }: UnitTestFiles['files'][number]): NonNullable<SuiteDraft['units']>[string] {
  const hashes = hashesByTest(asBytes(text));
  const tests = kept.map(
    ({ name, method, author }) => [name, { method: titleOf(method), author, lines: hashes.get(name) }] as const,
  );
  return { methods: methods.map(titleOf), tests: Object.fromEntries(tests) };
}

export class UnitSuite {
  readonly folder: string;
  private readonly current: SuiteFolder;

  constructor(private readonly out: string) {
    this.folder = join(out, 'suite');
    this.current = new SuiteFolder(this.folder);
  }

  /** A file that the user wrote, or has changed, is theirs. */
  isFree = (name: string): boolean => !this.current.has(name) || this.current.isByUnit(name);

  /** The titles of the methods that an earlier run wrote this file for. */
  methodsOf(name: string): readonly string[] {
    return this.current.has(name) ? (this.current.units[name]?.methods ?? []) : [];
  }

  /** What an earlier run wrote into this file, by the name of each test. */
  testsOf(name: string): NonNullable<UnitRecord['files'][string]['tests']> {
    return this.current.has(name) ? (this.current.units[name]?.tests ?? {}) : {};
  }

  /** What fails of the unit tests that are there. */
  async failures(project: Project, scratch: string): Promise<readonly Failure[]> {
    const isOfUnits = (file: string): boolean => this.current.units[file]?.tests !== undefined;
    if (!Object.keys(this.current.units).some(isOfUnits)) return [];
    const open = await openSuite(project, this.folder, scratch);
    return (await runAsWritten(open, isOfUnits)).failures;
  }

  /** Gives the folder that it wrote to. */
  save(written: UnitTestFiles, wasInterrupted: boolean, progress: Progress): Promise<string> {
    const { current } = this;
    const texts = Object.fromEntries(written.files.map(({ name, text }) => [name, text]));
    // Tests that are set apart after an interruption are built by themselves.
    const isApart = wasInterrupted && written.files.some(({ name }) => current.has(name));
    const earlier = Object.keys(current.units).filter((name) => !isApart && current.has(name));
    const all = { ...Object.fromEntries(earlier.map((name) => [name, current.read(name)])), ...texts };
    const files = {
      ...texts,
      ...supportFiles(written.available ? 'framework' : 'plain'),
      [UNIT_CMAKE]: cmakeFor(written, all),
      [CMAKE_LISTS]: UNITS_ALONE,
    };
    const units = Object.fromEntries(written.files.map((file) => [file.name, entryFor(file)]));
    const completed = isApart ? {} : completedHeaders(current, files, progress);
    const draft = { files: { ...files, ...completed }, edited: Object.keys(completed), units };
    return saveSuite(this.out, draft, wasInterrupted, (line) => progress.note(line));
  }
}
