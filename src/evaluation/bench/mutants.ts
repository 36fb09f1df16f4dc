// `holdfast bench mutants`: the mutation score of a written suite, or of the project's own tests.
import picomatch from 'picomatch';
import type { CheckJobOptions } from '../../pipeline/check.js';
import { findSuites, ownSuite } from '../../pipeline/check/find.js';
import { mutantExecutor, prepareScorer, score } from '../../pipeline/tasks/mutants.js';
import { openProject } from '../../pipeline/stages/build.js';
import { type Mutant, OPERATORS, type MutationOperator } from '../../program/mutant.js';
import type { Fate } from '../../suite/mutants/scoring.js';
import { sampleOf, switchMutants } from '../../exec/switched.js';
import { intervalOf } from '../../program/statistics.js';
import { libraryFolder } from '../../build/discover.js';
import { flag, whole } from '../../build/values.js';
import { withScratch } from '../../system/cache.js';
import { UsageError } from '../../system/errors.js';

export interface MutantsOptions extends CheckJobOptions {
  readonly ownTests?: boolean;
  readonly testCommand?: string;
  readonly sample?: string;
  /** A path or a pattern, from the library's root. */
  readonly files?: string;
}

interface MutantTally {
  readonly tried: number;
  readonly killed: number;
}

export interface MutantsResult extends MutantTally {
  readonly format: 1;
  /** How many there are to draw from. */
  readonly mutants: number;
  readonly score: number;
  readonly interval: readonly [number, number];
  readonly operators: Readonly<Record<MutationOperator, MutantTally>>;
  readonly tests: number;
  /** These fail with no mutant, and are left out. */
  readonly failing: readonly string[];
  readonly seed: number;
  readonly survivors: readonly (Pick<Mutant, 'file' | 'line' | 'operator' | 'original' | 'replacement'> & {
    readonly fate: Fate;
  })[];
}

const USUAL_SAMPLE = 300;

function mutantsIn(all: readonly Mutant[], files = '**'): Mutant[] {
  const isChosen = picomatch(files || '**', { dot: true });
  const mutants = all.filter(({ file }) => files === '**' || file === files || isChosen(file));
  if (mutants.length > 0) return mutants;
  throw new UsageError(
    `--files: no mutant is in ${files}`,
    "Give a source file's path or a pattern, from the library's root.",
  );
}

function resultOf(
  judged: MutantsResult['survivors'],
  { mutants, tests, failing, seed }: Pick<MutantsResult, 'mutants' | 'tests' | 'failing' | 'seed'>,
): MutantsResult {
  const tallyOf = (some: typeof judged): MutantTally => ({
    tried: some.length,
    killed: some.filter(({ fate }) => fate === 'killed').length,
  });
  const { tried, killed } = tallyOf(judged);
  return {
    ...{ format: 1, mutants, tried, killed, score: killed / tried },
    interval: intervalOf({ successes: killed, trials: tried }),
    operators: Object.fromEntries(
      OPERATORS.map((name) => [name, tallyOf(judged.filter(({ operator }) => operator === name))]),
    ) as MutantsResult['operators'],
    ...{ tests, failing, seed },
    survivors: judged.flatMap(({ file, line, operator, original, replacement, fate }) =>
      fate === 'killed' ? [] : { file, line, operator, original, replacement, fate },
    ),
  };
}

export function benchMutants(options: MutantsOptions): Promise<MutantsResult> {
  const { progress, testCommand: command } = options;
  const size = flag('sample', options.sample, whole(1), USUAL_SAMPLE);
  const suites =
    options.ownTests || command !== undefined ? undefined : findSuites(options, libraryFolder(options.folder));
  return withScratch(async (scratch) => {
    const project = await openProject({ ...options, excluded: suites });
    const { machine, library, settings } = project;
    progress.status('Building the library again, with its mutants');
    const switched = await switchMutants(machine, library);
    const mutants = mutantsIn(switched.mutants, options.files);
    progress.status('Building the tests, and learning what each reaches');
    const tests = { command, suite: suites && ownSuite(suites, library) };
    const executor = await mutantExecutor(project, switched, tests, () =>
      prepareScorer(project, switched, tests, scratch),
    );
    const { seed } = settings.search;
    const sample = sampleOf(mutants, size, seed);
    const { fates, ...counted } = await score(executor, sample, (done) =>
      progress.status(`Trying mutants: ${done} of ${sample.length}`),
    );
    const judged = sample.map((mutant, index) => ({ ...mutant, fate: fates[index] ?? 'unreached' }));
    return resultOf(judged, { ...counted, mutants: mutants.length, seed });
  });
}
