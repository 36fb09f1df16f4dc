// Runs compiled tests against mutants, each only against those that it reaches.
import { readFile, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import type { RunConditions } from '../../exec/programs/program.js';
import { JobError } from '../../system/errors.js';
import { freshFolder } from '../../system/files.js';
import { MOST_SWITCHES, type Mutant } from '../../program/mutant.js';

/** Tests that can be run in one process. */
export interface TestGroup {
  readonly tests: readonly string[];
  passes(tests: readonly string[], conditions: RunConditions): Promise<boolean>;
  /** Why its last run failed. */
  readonly lastError?: () => string;
}

export const FATES = ['killed', 'survived', 'unreached'] as const;
export type Fate = (typeof FATES)[number];

interface TestReach {
  readonly group: TestGroup;
  readonly test: string;
  readonly seconds: number;
  /** The ids of the mutants whose code it runs. */
  readonly switches: ReadonlySet<number>;
}

/** A run that takes this much longer than with no mutant counts as endless. */
const TIMEOUT = { seconds: 3, times: 5 };
/** In seconds, with no mutant. */
const LONGEST_TEST = 300;

export class Scorer {
  private constructor(
    private readonly reaches: readonly TestReach[],
    /** The tests that fail with no mutant, which are left out. */
    readonly failing: readonly string[],
    private readonly concurrency: number,
  ) {}

  /** Runs each test once, to learn what it reaches. */
  static async prepare(groups: readonly TestGroup[], scratch: string, concurrency: number): Promise<Scorer> {
    const tests = groups.flatMap((group) => group.tests.map((test) => ({ group, test })));
    const folder = await freshFolder(scratch, 'reached-');
    const measure = async ({ group, test }: (typeof tests)[number], index: number): Promise<TestReach | undefined> => {
      const [file, start] = [join(folder, String(index)), performance.now()];
      await writeFile(file, '');
      await truncate(file, MOST_SWITCHES);
      if (!(await group.passes([test], { env: { HOLDFAST_REACHED: file }, write: [folder], seconds: LONGEST_TEST })))
        return undefined;
      const [seconds, bytes, switches] = [(performance.now() - start) / 1000, await readFile(file), new Set<number>()];
      for (let id = bytes.indexOf(1); id >= 0; id = bytes.indexOf(1, id + 1)) switches.add(id);
      return { group, test, seconds, switches };
    };
    const found = await pMap(tests, measure, { concurrency });
    const reaches = found.filter((each) => each !== undefined);
    if (reaches.length === 0)
      throw new JobError(
        `No test passes, of ${tests.length}, even with no mutant. ${groups[0]?.lastError?.() ?? ''}`.trim(),
        'Mend the tests first. They run under the sanitizers.',
      );
    if (reaches.every(({ switches }) => switches.size === 0))
      throw new JobError(
        "No test runs any of the library's code.",
        'A test command must build the library from its sources, in the folder where it starts.',
      );
    return new Scorer(
      reaches,
      tests.filter((_, index) => !found[index]).map(({ test }) => test),
      concurrency,
    );
  }

  get count(): number {
    return this.reaches.length;
  }

  isReached(id: number): boolean {
    return this.reaches.some(({ switches }) => switches.has(id));
  }

  async fateOf(id: number): Promise<Fate> {
    const reaching = this.reaches.filter(({ switches }) => switches.has(id));
    for (const group of new Set(reaching.map((each) => each.group))) {
      const own = reaching.filter((each) => each.group === group);
      const seconds = TIMEOUT.seconds + TIMEOUT.times * Math.max(...own.map((each) => each.seconds));
      const passes = (mutant: number): Promise<boolean> =>
        group.passes(
          own.map(({ test }) => test),
          { env: { HOLDFAST_MUTANT: String(mutant) }, seconds },
        );
      // Tests that fail together with no mutant, or that an earlier mutant has spoilt, kill nothing.
      if (!(await passes(id)) && (await passes(0))) return 'killed';
    }
    return reaching.length > 0 ? 'survived' : 'unreached';
  }

  fates(mutants: readonly Mutant[]): Promise<Fate[]> {
    return pMap(mutants, ({ id }) => this.fateOf(id), { concurrency: this.concurrency });
  }
}
