// The whole suite that a run saves: the new tests alone, or joined to the earlier ones.
import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { propertiesId } from '../../../build/property-programs.js';
import { cmakeLists } from '../../../emit/cmake.js';
import type { Available } from '../../../emit/frameworks/choose.js';
import { type Suite, supportFiles } from '../../../emit/suite.js';
import { CHECK_HEADER, type PrintedTest } from '../../../emit/suite-file.js';
import type { ApiSpec } from '../../../program/api-spec.js';
import { storedSequences } from '../../../program/stored-steps.js';
import { identifiersIn } from '../../../program/words.js';
import { countsOf } from '../../../exec/coverage/measure.js';
import type { Failure } from '../../../exec/programs/protocol.js';
import type { TestSite } from '../../../exec/programs/site.js';
import type { SuiteDraft } from '../../../store/suite.js';
import { CMAKE_LISTS, PROGRAMS_FOLDER } from '../../../store/suite-files.js';
import { SuiteFolder } from '../../../store/suite-folder.js';
import { printSuiteRecord, SUITE_RECORD, type SuiteRecord } from '../../../store/suite-record.js';
import { asBytes, freshFolder, readText, writeFiles } from '../../../system/files.js';
import { assertionsIn } from '../../../suite/update/assertions.js';
import { hashesByTest } from '../../../suite/update/statements.js';
import { testsIn, withTestsOf } from '../../../suite/update/test-file.js';
import { lineAt, textOf } from '../../../program/text-edit.js';
import { sumOf } from '../../../program/lists.js';
import { checkFiles } from '../../../suite/check/files.js';
import { type EarlierSuite, titleOf } from '../../run/earlier-suite.js';
import type { Progress } from '../../../system/progress.js';
import { completedHeaders } from './edited-headers.js';
import type { Published } from './publish.js';
import { type SuiteCoverage, measureSuite } from '../../../suite/check/coverage.js';

interface Assembly {
  readonly spec: ApiSpec;
  readonly sites: Readonly<Record<'sanitized' | 'measured', TestSite>>;
  readonly available: Available | undefined;
  readonly earlier: EarlierSuite | undefined;
  readonly progress: Progress;
}

export interface Assembled extends Pick<Published, 'suite' | 'dropped' | 'assertions'>, SuiteCoverage {
  readonly draft: SuiteDraft;
}

/** generated.json, with the new tests after the earlier ones. */
function recordOf(
  { sites, earlier }: Assembly,
  { suite, plain, framework }: Published,
  moved: ReadonlyMap<string, string>,
): SuiteRecord {
  const plainNames = new Map(plain.tests.map(({ test, name }) => [test.id, name]));
  const hashes = new Map(suite.programs.map((file) => [file, hashesByTest(asBytes(suite.files[file] ?? ''))]));
  const tests = suite.tests.map(({ test, name, file }) => ({
    lines: hashes.get(file)?.get(name),
    ...{ name, file: moved.get(file) ?? file, id: test.id },
    plainName: plainNames.get(test.id) === name ? undefined : plainNames.get(test.id),
    ...(test.kind === 'sequence' && { title: titleOf(test), steps: test.sequence.steps }),
  }));
  return {
    format: 1,
    library: sites.sanitized.library.name,
    framework,
    system: sites.sanitized.library.system,
    properties: propertiesId(sites.sanitized.library),
    deleted: earlier?.record.deleted.filter((file) => !tests.some((test) => test.file === file)) ?? [],
    tests: [...(earlier?.record.tests ?? []), ...tests],
  };
}

/** The tests of a file as it stands, known by their text alone. */
function printedIn(file: string, source: string, record: SuiteRecord, spec: ApiSpec): PrintedTest[] {
  const found = testsIn(source);
  const recorded = new Map(
    record.tests.toSorted((a, b) => Number(a.file === file) - Number(b.file === file)).map((each) => [each.name, each]),
  );
  const hashes = hashesByTest(asBytes(source));
  const tests = found.length > 0 ? found : [{ name: parse(file).name, start: 0, end: source.length }];
  return tests.map(({ name, ...range }) => {
    const text = textOf(source, range);
    // A test that the user has renamed still has its statements.
    const origin = recorded.get(name) ?? record.tests.find(({ lines }) => lines && lines === hashes.get(name));
    const [steps = []] = storedSequences([origin?.steps], spec.constants);
    const calls = [...steps.map(({ op }) => op), ...identifiersIn(text)].filter((each) => spec.find(each));
    const grounds = assertionsIn(text).map(({ ground }) => ground);
    return {
      ...{ name, file, firstLine: lineAt(source, range.start), lastLine: lineAt(source, range.end) },
      test: { kind: 'source', id: origin?.id ?? name, name, text, calls, grounds },
      assertions: grounds.length,
      invariantAt: new Map<number, number>(),
    };
  });
}

/**
 * Appends the new tests to the earlier files of the same names. Where a file then fails to build, or a test that passed
 * fails, they get a file with a new name, which `moved` gives.
 */
async function joinFiles(
  { sites }: Assembly,
  earlier: EarlierSuite,
  fresh: Suite,
  folder: string,
): Promise<{ texts: Map<string, string>; moved: Map<string, string> }> {
  const texts = new Map([...earlier.sources.keys()].map((file) => [file, readText(join(earlier.folder, file))]));
  const moved = new Map<string, string>();
  const failing = async (file: string, text: string): Promise<readonly Failure[]> => {
    await writeFile(join(folder, file), text);
    return (await checkFiles({ ...sites.sanitized, folder }, [file])).failures;
  };
  const isTaken = (file: string): boolean =>
    texts.has(file) || (existsSync(join(earlier.folder, file)) && !earlier.outdated.includes(file));
  for (const file of fresh.programs) {
    const [own = '', old] = [fresh.files[file], texts.get(file)];
    if (old !== undefined && isUtf8(Buffer.from(earlier.sources.get(file) ?? '', 'latin1'))) {
      const joined = withTestsOf(old, own);
      const after = await failing(file, joined);
      const before = new Set(after.length > 0 ? (await failing(file, old)).map(({ test }) => test) : []);
      if (
        testsIn(joined).length === testsIn(old).length + testsIn(own).length &&
        after.every(({ test }) => before.has(test))
      ) {
        texts.set(file, joined);
        continue;
      }
    }
    let place = file;
    for (let count = 2; isTaken(place) || (place !== file && fresh.programs.includes(place)); count++)
      place = file.replace(/(?=\.\w+$)/, `_${count}`);
    moved.set(file, place);
    texts.set(place, own);
  }
  return { texts, moved };
}

/** The earlier files may have been edited, so the figures of the whole come from reading and running them. */
async function extend(assembly: Assembly, earlier: EarlierSuite, published: Published): Promise<Assembled> {
  const { spec, sites, available, progress } = assembly;
  const { suite: fresh, framework, dropped } = published;
  const current = new SuiteFolder(earlier.folder);
  const isUsers = (name: string): boolean => current.has(name) && !current.isByRun(name);
  // The plain programs of a framework's suite keep their headers, though this run adds no such program.
  const hasPlain = [...earlier.sources].some(
    ([file, text]) => file.startsWith(`${PROGRAMS_FOLDER}/`) && text.includes(CHECK_HEADER),
  );
  const headers = Object.entries(hasPlain ? supportFiles() : {}).map(
    ([name, text]) => [`${PROGRAMS_FOLDER}/${name}`, text] as const,
  );
  const beside = Object.fromEntries(
    [...headers, ...Object.entries(fresh.files)].filter(
      ([name, text]) =>
        !fresh.programs.includes(name) && (!isUsers(name) || text === readText(join(earlier.folder, name))),
    ),
  );
  const completed = completedHeaders(current, fresh.files, progress);
  Object.assign(beside, completed);
  const folder = await freshFolder(sites.sanitized.folder, 'joined-');
  await cp(earlier.folder, folder, { recursive: true, dereference: true });
  await writeFiles(folder, beside);
  const { texts, moved } = await joinFiles(assembly, earlier, fresh, folder);
  await writeFiles(folder, Object.fromEntries(texts));

  const programs = [...texts.keys()];
  const linked = framework === 'plain' ? [] : programs.filter((file) => !file.startsWith(`${PROGRAMS_FOLDER}/`));
  const whole = programs.filter((file) => !linked.includes(file));
  const added = programs.filter((file) => !earlier.sources.has(file));
  if (!isUsers(CMAKE_LISTS))
    beside[CMAKE_LISTS] = cmakeLists(sites.sanitized.library, whole, available && { ...available, files: linked });
  else if (added.length > 0) progress.note(`Your own ${CMAKE_LISTS} is kept. Add ${added.join(', ')} to it`);

  const record = recordOf(assembly, published, moved);
  // A file of the user's that gains nothing is carried over as it is, byte for byte.
  const written = [...texts].filter(([file, text]) => !isUsers(file) || text !== readText(join(earlier.folder, file)));
  const files = { ...beside, ...Object.fromEntries(written), [SUITE_RECORD]: printSuiteRecord(record) };
  const tests = [...texts].flatMap(([file, text]) => printedIn(file, text, record, spec));
  const recorded = earlier.sequences.flat().map(({ op }) => op);
  return {
    dropped,
    draft: { files, edited: [...written.map(([file]) => file).filter(isUsers), ...Object.keys(completed)] },
    suite: { programs, files: Object.fromEntries(texts), tests },
    assertions: sumOf([...texts.values()], (text) => assertionsIn(text).length),
    ...(await measureSuite({ ...sites.measured, folder }, { programs, tests }, recorded)),
  };
}

export async function assemble(assembly: Assembly, published: Published): Promise<Assembled> {
  const { earlier, sites } = assembly;
  if (earlier) return extend(assembly, earlier, published);
  const { suite, plain } = published;
  await writeFiles(sites.measured.folder, plain.files);
  return {
    ...published,
    draft: { files: { ...suite.files, [SUITE_RECORD]: printSuiteRecord(recordOf(assembly, published, new Map())) } },
    counts: await countsOf(sites.measured, plain.programs),
  };
}
