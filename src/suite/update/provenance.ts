// Which tests of a suite Holdfast wrote, what the user has added to them, and which files have gone missing.
import { masked } from '../../program/c-source.js';
import { ownName } from '../../program/cpp-name.js';
import { identifiersIn } from '../../program/words.js';
import { SuiteFolder } from '../../store/suite-folder.js';
import { loadSuiteRecord } from '../../store/suite-record.js';
import { addedHashes, printHashes, statementsOf } from './statements.js';
import { hasTable, isProgram, testsIn, unlistedTests, type WrittenDefinition } from './test-file.js';

/** What the suite's records say of a test. */
interface RecordedTest {
  readonly name: string;
  readonly file: string;
  /** The names that it calls. Of a unit test, those in the title of its method. */
  readonly calls: readonly string[];
  readonly lines: string | undefined;
}

interface TestOrigin extends RecordedTest {
  /** The hashes of the statements that the user has added or changed. Undefined if the record is too old to tell. */
  readonly added: ReadonlySet<string> | undefined;
}

const callsIn = (steps: unknown): string[] =>
  [...JSON.stringify(steps ?? []).matchAll(/"op":"([^"]+)"/g)].map(([, op = '']) => ownName(op));

export class Provenance {
  private readonly recorded: readonly RecordedTest[];
  private readonly deleted: readonly string[];
  private readonly folder: SuiteFolder;
  private readonly origins = new Map<string, TestOrigin>();

  /** `sources` has the text of each file of tests, with one character for each byte. */
  constructor(
    suite: string,
    private readonly sources: ReadonlyMap<string, string>,
    isOfLibrary: (name: string) => boolean,
  ) {
    const record = loadSuiteRecord(suite);
    this.folder = new SuiteFolder(suite);
    this.deleted = record?.deleted ?? [];
    this.recorded = [
      ...(record?.tests ?? []).map(({ name, file, lines, steps }) => ({ name, file, lines, calls: callsIn(steps) })),
      ...Object.entries(this.folder.units).flatMap(([file, { tests = {} }]) =>
        Object.entries(tests).map(([name, { method, lines }]) => ({ name, file, lines, calls: identifiersIn(method) })),
      ),
    ];
    const tests = [...sources].flatMap(([file, source]) => testsIn(source).map((test) => ({ file, source, test })));
    const shape = (names: readonly string[]): string => [...new Set(names.filter(isOfLibrary))].sort().join();
    const gone = this.recorded.filter(({ name }) => !tests.some(({ test }) => test.name === name));
    const pristine = new Set([...sources.keys()].filter((file) => this.isPristine(file)));
    for (const { file, source, test } of tests) {
      const statements = statementsOf(source, test);
      const named = this.recorded.filter(({ name }) => name === test.name);
      // A test under a new name is still Holdfast's, if it has the calls or the statements of a recorded one that is gone.
      const calls = shape(masked(source.slice(test.open, test.end)).match(/\w+(?=\s*\()/g) ?? []);
      const renamed = gone.filter((each) => shape(each.calls) === calls || each.lines === printHashes(statements));
      const [origin] = (named.length > 0 ? named : renamed)
        .map((each) => ({
          ...each,
          added: pristine.has(file)
            ? new Set<string>()
            : each.lines === undefined
              ? undefined
              : addedHashes(statements, each.lines),
        }))
        .sort(
          (a, b) => Number(b.file === file) - Number(a.file === file) || (a.added?.size ?? 0) - (b.added?.size ?? 0),
        );
      if (origin) this.origins.set(`${file} ${test.name}`, origin);
    }
  }

  /** Whether the file is as Holdfast last wrote it. */
  isPristine(file: string): boolean {
    return this.folder.isByRun(file) || this.folder.isByUnit(file);
  }

  /** Undefined for a test that the user wrote. */
  of(file: string, test: string): TestOrigin | undefined {
    return this.origins.get(`${file} ${test}`);
  }

  /** Whether Holdfast wrote what stands at that offset of a test, as far as its records tell. */
  wrote(file: string, source: string, test: WrittenDefinition, offset: number): boolean {
    const origin = this.of(file, test.name);
    const statement = statementsOf(source, test).find(({ start, end }) => start <= offset && offset < end);
    return origin !== undefined && !origin.added?.has(statement?.hash ?? '');
  }

  /** What to record of the generated tests in a file's new text: the hashes of all statements but the user's. */
  recordsFor(file: string, text: string): { file: string; name: string; lines: string }[] {
    return testsIn(text).flatMap((test) => {
      const origin = this.of(file, test.name);
      if (!origin?.added) return [];
      const own = statementsOf(text, test).filter(({ hash }) => !origin.added?.has(hash));
      return [{ file: origin.file, name: origin.name, lines: printHashes(own) }];
    });
  }

  /** The recorded files that are gone or hold no test, unless their tests stand elsewhere or the user has said that it is meant. */
  missingFiles(): string[] {
    const present = new Set([...this.origins.values()].map(({ file }) => file));
    const holdsTests = (source: string): boolean =>
      testsIn(source).length + unlistedTests(source).length > 0 || (isProgram(source) && !hasTable(source));
    return [...new Set(this.recorded.map(({ file }) => file))].filter(
      (file) => !this.deleted.includes(file) && !present.has(file) && !holdsTests(this.sources.get(file) ?? ''),
    );
  }
}
