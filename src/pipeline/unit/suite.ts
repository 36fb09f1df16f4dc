// The unit tests in the suite's folder. They stand beside those of `holdfast run` and the user's, and replace only their own.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cmakeLists, UNIT_CMAKE, UNITS_ALONE } from '../../emit/cmake.js';
import { type Available, FRAMEWORKS, locate } from '../../emit/frameworks/choose.js';
import { usesMocks } from '../../emit/frameworks/mocks.js';
import { supportFiles } from '../../emit/suite.js';
import { frameworkSupport } from '../../suite/verify/port.js';
import { isSource } from '../../program/language.js';
import type { Library } from '../../build/library.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { checksumOf, checksumOfText } from '../../store/checksums.js';
import { addCopy } from '../../store/copies.js';
import { hideFromGit } from '../../store/ignore.js';
import { asJson } from '../../store/json.js';
import { isListedByRun } from '../../store/suite-files.js';
import { loadUnitRecord, saveUnitRecord, UNIT_RECORD, type UnitRecord } from '../../store/unit-record.js';
import { asBytes, readBytes, writeAtomically } from '../../system/files.js';
import type { TestAttempt } from '../../suite/unit/attempt.js';
import { type Method, titleOf } from '../../source/index/facts.js';
import { hashesByTest } from '../../suite/update/statements.js';
import { openSuite, runSuite, withMissingFiles } from '../check/suite.js';
import type { Project } from '../stages/build.js';
import type { Progress } from '../../system/progress.js';

export interface UnitFiles {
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

export class UnitSuite {
  readonly folder: string;
  private readonly record: UnitRecord;

  constructor(private readonly out: string) {
    this.folder = join(out, 'suite');
    this.record = loadUnitRecord(this.folder);
  }

  /** A file that the user wrote, or has changed, is theirs. */
  isFree = (name: string): boolean =>
    !existsSync(join(this.folder, name)) ||
    this.record.files[name]?.sha256 === checksumOf(readBytes(join(this.folder, name)));

  /** The titles of the methods that an earlier run wrote this file for. */
  methodsOf(name: string): readonly string[] {
    return existsSync(join(this.folder, name)) ? (this.record.files[name]?.methods ?? []) : [];
  }

  /** What an earlier run wrote into this file, by the name of each test. */
  testsOf(name: string): NonNullable<UnitRecord['files'][string]['tests']> {
    return existsSync(join(this.folder, name)) ? (this.record.files[name]?.tests ?? {}) : {};
  }

  /** What fails of the unit tests that are there. */
  async failures(project: Project, scratch: string): Promise<readonly Failure[]> {
    const isOfUnits = (file: string): boolean => this.record.files[file]?.tests !== undefined;
    if (!Object.keys(this.record.files).some(isOfUnits)) return [];
    const open = await openSuite(project, this.folder, scratch);
    const outcome = await runSuite(open, new Map([...open.sources].filter(([file]) => isOfUnits(file))));
    return withMissingFiles(outcome, open.provenance.missingFiles().filter(isOfUnits)).failures;
  }

  private cmakeFor({ library, available }: UnitFiles, texts: ReadonlyMap<string, string>): string {
    const frameworkOf = (name: string): (typeof FRAMEWORKS)[number] | undefined =>
      FRAMEWORKS.find(({ inSource }) => inSource.test(texts.get(name) ?? ''));
    const names = [...texts.keys()].filter(isSource).sort();
    const framework = available?.framework ?? names.map(frameworkOf).find(Boolean);
    const files = names.filter((name) => framework && frameworkOf(name) === framework);
    const linked = framework && {
      framework,
      vendored: locate(framework, library)?.vendored,
      files,
      hasMocks: files.some((name) => usesMocks(texts.get(name) ?? '')),
    };
    return cmakeLists(
      library,
      names.filter((name) => !frameworkOf(name)),
      linked,
      true,
    );
  }

  /** Gives the folder that it wrote to. After an interruption, files that are there already stay, being the better ones. */
  async save(written: UnitFiles, wasInterrupted: boolean, progress: Progress): Promise<string> {
    const { out, record } = this;
    const isApart = wasInterrupted && written.files.some(({ name }) => existsSync(join(this.folder, name)));
    const folder = isApart ? join(out, 'suite.interrupted') : this.folder;
    await hideFromGit(out, isApart ? ['suite.interrupted'] : []);
    const earlier = Object.keys(isApart ? {} : record.files).filter((name) => existsSync(join(folder, name)));
    const texts = new Map([
      ...earlier.map((name) => [name, readBytes(join(folder, name))] as const),
      ...written.files.map(({ name, text }) => [name, text] as const),
    ]);
    const all = {
      ...Object.fromEntries(written.files.map(({ name, text }) => [name, text])),
      ...(written.available ? frameworkSupport() : supportFiles()),
      [UNIT_CMAKE]: this.cmakeFor(written, texts),
      'CMakeLists.txt': UNITS_ALONE,
    };
    const files = isApart ? {} : { ...record.files };
    for (const [name, text] of Object.entries(all)) {
      const path = join(folder, name);
      const file = written.files.find((each) => each.name === name);
      const methods = file?.methods.map(titleOf);
      const hashes = hashesByTest(asBytes(text));
      const tests =
        file &&
        Object.fromEntries(
          file.kept.map(({ name: test, method, author }) => [
            test,
            { method: titleOf(method), author, lines: hashes.get(test) },
          ]),
        );
      const sha256 = checksumOfText(text);
      if (isApart) await addCopy(folder, name, text);
      else if (this.isFree(name)) {
        if (methods && existsSync(path)) await addCopy(join(out, 'suite.previous'), name, readFileSync(path));
        await writeAtomically(path, text);
      } else if (sha256 !== checksumOf(readBytes(path)) && !isListedByRun(folder, name)) {
        if (name === 'CMakeLists.txt' && readBytes(path).includes(UNIT_CMAKE)) continue;
        await addCopy(join(out, 'suite.proposed'), name, text);
        progress.note(
          `${name} is yours, and stays. What Holdfast would have written is in ${join(out, 'suite.proposed')}`,
        );
        continue;
      }
      if (sha256 === checksumOf(readBytes(path))) files[name] = { sha256, methods, tests };
    }
    if (isApart) await addCopy(folder, UNIT_RECORD, asJson({ format: 1, files }));
    else await saveUnitRecord(folder, { format: 1, files });
    return folder;
  }
}
