// Keeps a test only if it adds coverage of a focal method, or kills a mutant of one.
import pMap from 'p-map';
import type { Suite } from '../../emit/suite.js';
import type { BuildOutcome, ProgramBuilder } from '../../exec/programs/build.js';
import { reduce } from '../../program/reduce.js';
import type { SequenceTest } from '../../program/test-case.js';
import { WITH_COVERAGE } from '../../build/variants.js';
import { type TestAttempt, type PassingTest, reject } from './attempt.js';
import type { CoveredSoFar } from './coverage.js';
import { killers } from './kills.js';
import type { UnitTarget } from './target.js';

/** Runs each test of the engine's verified suite by itself, to see what it covers. */
export async function probeSuite(
  { focalCoverage, machine }: UnitTarget,
  builder: ProgramBuilder,
  { programs, files, tests }: Suite,
  attemptOf: (test: SequenceTest) => TestAttempt | undefined,
): Promise<PassingTest<SequenceTest>[]> {
  const build = async (file: string): Promise<[string, BuildOutcome]> => [
    file,
    await builder.build(builder.freshFile(), { text: files[file], flags: ['-w', ...WITH_COVERAGE] }),
  ];
  const built = new Map(await pMap(programs, build, { concurrency: machine.jobs }));
  const probe = async ({ test, name, file }: Suite['tests'][number]): Promise<PassingTest<SequenceTest>[]> => {
    const attempt = test.kind === 'sequence' ? attemptOf(test) : undefined;
    const program = built.get(file)?.program;
    if (!attempt || test.kind !== 'sequence') return [];
    const probed = program && (await focalCoverage.probe(program, [name]));
    attempt.name = name;
    reject(attempt, probed ? 'needless' : 'unfit', probed ? '' : 'it fails when it runs alone, without the sanitizers');
    return program && probed ? [{ attempt, probed, program, name, builder, test }] : [];
  };
  return (await pMap(tests, probe, { concurrency: machine.jobs })).flat();
}

/** The few that keep all that any of them adds to `covered`, which gains that. */
export function keepByCoverage<T>(covered: CoveredSoFar, candidates: readonly PassingTest<T>[]): void {
  const rated = candidates.map((candidate) => ({
    item: candidate,
    weight: 1,
    features: covered
      .newPoints(candidate.probed)
      .flatMap(([{ keys }, points]) => points.map((point) => `${keys[0]} ${point}`)),
  }));
  for (const { item } of reduce(rated)) {
    covered.add(item.probed);
    item.attempt.fate = 'kept';
  }
}

export async function keepByKills(
  { sites, focal, settings }: UnitTarget,
  candidates: readonly PassingTest<unknown>[],
): Promise<void> {
  const having = (fate: TestAttempt['fate']): PassingTest<unknown>[] =>
    candidates.filter(({ attempt }) => attempt.fate === fate);
  for (const { attempt } of await killers(
    sites.optimized,
    focal,
    settings.search.seed,
    having('kept'),
    having('needless'),
  ))
    attempt.fate = 'kept';
}
