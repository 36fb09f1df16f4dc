// The suite that a run extends: what its tests reach, so that only tests which add to that are written.
import { join } from 'node:path';
import { propertiesId } from '../../build/property-programs.js';
import { withCleanup } from '../../program/lifetimes.js';
import { ApiSpec } from '../../program/api-spec.js';
import { edgeOf } from '../../program/observation.js';
import { propertyIn, WITH_ASSERTS } from '../../program/property.js';
import { allSteps, MAX_STEPS, type Sequence, type Step } from '../../program/sequence.js';
import { storedSequences } from '../../program/stored-steps.js';
import type { SequenceTest, TestCase } from '../../program/test-case.js';
import { firstMisuse } from '../../program/validate.js';
import { sumOf } from '../../program/lists.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { CorpusEntry } from '../../search/corpus.js';
import { testFilesIn } from '../../store/suite-files.js';
import { SuiteFolder } from '../../store/suite-folder.js';
import { loadSuiteRecord, type SuiteRecord } from '../../store/suite-record.js';
import { UsageError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { testsIn } from '../../suite/update/test-file.js';
import type { Subject } from '../stages/analyze.js';

/** An edge, or the name of an operation. */
type Reached = number | string;

const featuresOf = (sequence: Sequence, { features }: { readonly features: Iterable<number> }): Reached[] => [
  ...[...features].map(edgeOf),
  ...allSteps(sequence).map(({ op }) => op),
];

export const titleOf = ({ title, sequence, focus }: SequenceTest): string | undefined =>
  title && `${allSteps(sequence).find(({ id }) => id === focus)?.op}: ${title}`;

export class EarlierSuite {
  /** The files that are still there, with one character for each byte. */
  readonly sources: ReadonlyMap<string, string>;
  readonly sequences: readonly Step[][];
  /** A deleted test counts too, or the next run would write it again in another shape. */
  private readonly reached = new Set<Reached>();

  readonly record: SuiteRecord;
  /** The files that test properties which have changed since. This run writes them again. */
  readonly outdated: readonly string[];

  private constructor(
    readonly folder: string,
    whole: SuiteRecord,
    { spec, library }: Subject,
  ) {
    const current = new SuiteFolder(folder);
    this.outdated = (
      whole.properties === propertiesId(library)
        ? []
        : [...new Set(whole.tests.filter(({ steps }) => steps).map(({ file }) => file))]
    ).filter((file) => current.isByRun(file) && current.read(file).includes(WITH_ASSERTS));
    const record = { ...whole, tests: whole.tests.filter(({ file }) => !this.outdated.includes(file)) };
    this.record = record;
    const texts = new Map(testFilesIn(folder).map((file) => [file, readBytes(join(folder, file))]));
    const recorded = [...new Set(record.tests.map(({ file }) => file))].filter((file) => texts.has(file));
    const displaced = new Set(record.tests.filter(({ file }) => !texts.has(file)).map(({ name }) => name));
    const renamed = [...texts].filter(
      ([, text]) => displaced.size > 0 && testsIn(text).some(({ name }) => displaced.has(name)),
    );
    this.sources = new Map([...recorded.map((file) => [file, texts.get(file) ?? ''] as const), ...renamed]);
    this.sequences = storedSequences(
      whole.tests.map(({ steps }) => steps),
      spec.constants,
    );
  }

  /** Undefined if the folder holds no suite that a run wrote for this library. */
  static open(folder: string, subject: Subject): EarlierSuite | undefined {
    const { library, spec, settings } = subject;
    const record = loadSuiteRecord(folder);
    const earlier = record && new EarlierSuite(folder, record, subject);
    // A library that has a new name still has the functions.
    const isKnown = earlier?.sequences.some((steps) =>
      steps.some(({ op }) => spec.api.functions.some(({ name }) => name === op)),
    );
    if (!record || (record.library !== library.name && !isKnown)) return undefined;
    const { framework = record.framework } = settings.suite;
    if (framework !== record.framework)
      throw new UsageError(
        `The suite in ${folder} is written for ${record.framework}, so tests for ${framework} cannot join it.`,
        'Replace it with --fresh, or choose another folder with --out.',
      );
    return earlier;
  }

  /** How many tests it has. */
  get size(): number {
    return sumOf([...this.sources.values()], (text) => Math.max(1, testsIn(text).length));
  }

  /** Runs its sequences against the library as it is now, and gives those that are still valid. */
  async replay(spec: ApiSpec, runner: Runner): Promise<Sequence[]> {
    const valid = this.sequences
      .filter((steps) => !firstMisuse(spec, steps) && !propertyIn(spec, steps))
      .map((steps) => ({ sequence: withCleanup(spec, steps) }))
      .filter(({ sequence }) => allSteps(sequence).length <= MAX_STEPS);
    for (const { sequence, trace } of await runner.traceEach(spec, valid, { alone: true }))
      for (const feature of featuresOf(sequence, trace)) this.reached.add(feature);
    return valid.map(({ sequence }) => sequence);
  }

  /** Whether the sequence reaches an edge or a function that the suite does not. */
  goesFurther({ sequence, ...found }: CorpusEntry): boolean {
    return featuresOf(sequence, found).some((feature) => !this.reached.has(feature));
  }

  /** The tests that reach other code, check another relation, or are `wanted` for another reason. */
  async additions(
    spec: ApiSpec,
    runner: Runner,
    tests: readonly TestCase[],
    wanted: readonly TestCase[],
  ): Promise<TestCase[]> {
    const seen = new Set(this.record.tests.flatMap(({ id, title }) => [id, title]));
    const unseen = tests.filter(({ id }) => !seen.has(id));
    const useful = new Set(wanted.map(({ id }) => id));
    for (const test of await runner.traceEach(
      spec,
      unseen.filter((each) => each.kind === 'sequence'),
      { alone: true },
    )) {
      const features = featuresOf(test.sequence, test.trace).filter((each) => !this.reached.has(each));
      // A property that has its tests gains none.
      if ((features.length > 0 && test.propertyFile === undefined) || (test.title && !seen.has(titleOf(test))))
        useful.add(test.id);
      if (test.propertyFile === undefined) for (const feature of features) this.reached.add(feature);
    }
    return unseen.filter(({ id, kind }) => kind === 'source' || useful.has(id));
  }

  /** A spec under which no new test gets the name of an earlier one. */
  reserving({ api, contracts }: ApiSpec): ApiSpec {
    const names = [
      ...this.record.tests.map(({ name, plainName = name }) => plainName),
      ...[...this.sources.values()].flatMap((text) => testsIn(text).map(({ name }) => name)),
    ];
    return new ApiSpec({ ...api, identifiers: [...api.identifiers, ...names] }, contracts);
  }
}
