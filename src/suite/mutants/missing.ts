// `--only-missing`: keeps the tests that run a line or kill a mutant which the project's own tests do not.
import type { TestCase } from '../../program/test-case.js';
import type { MutantBuild } from './mutant-build.js';
import type { Mutant } from '../../program/mutant.js';
import type { Fate, Scorer } from './scoring.js';
import { sampleOf, type Switched } from '../../exec/switched.js';

export interface AddedCoverage {
  /** How many of the project's own tests passed, and so count. */
  readonly ownTests: number;
  /** Lines with a statement or an operator: those that the project's tests run, and those that only the kept ones do. */
  readonly lines: { readonly total: number; readonly own: number; readonly added: number };
  /** Of the mutants that were tried, the same. */
  readonly kills: { readonly total: number; readonly own: number; readonly added: number };
}

/** The size of the sample of mutants. Each costs a run of the project's tests. */
const MOST_TRIED = 300;

/** A test that is not a sequence cannot be measured, and is kept. */
export async function onlyMissing(
  mutantBuild: MutantBuild,
  own: Scorer,
  { switches, mutants }: Switched,
  tests: readonly TestCase[],
  seed: number,
  fatesOf: (sample: readonly Mutant[]) => Promise<readonly Fate[]>,
): Promise<{ kept: TestCase[]; addition: AddedCoverage }> {
  const sample = sampleOf(mutants, MOST_TRIED, seed);
  const fates = await fatesOf(sample);
  const alive = new Set(sample.filter((_, index) => fates[index] !== 'killed').map(({ id }) => id));
  const unreached = new Set(switches.map(({ id }) => id).filter((id) => !own.isReached(id)));
  const linesRun = (): number =>
    new Set(switches.filter(({ id }) => !unreached.has(id)).map(({ file, line }) => `${line} ${file}`)).size;
  const before = { lines: linesRun(), alive: alive.size };
  const kept: TestCase[] = [];
  for (const test of tests) {
    const { reached = [], killed = [] } = test.kind === 'sequence' ? await mutantBuild.runAgainst(test, alive) : {};
    const news = [...reached.filter((id) => unreached.delete(id)), ...killed.filter((id) => alive.delete(id))];
    if (news.length > 0 || test.kind === 'source') kept.push(test);
  }
  return {
    kept,
    addition: {
      ownTests: own.count,
      lines: {
        total: new Set(switches.map(({ file, line }) => `${line} ${file}`)).size,
        own: before.lines,
        added: linesRun() - before.lines,
      },
      kills: { total: sample.length, own: sample.length - before.alive, added: before.alive - alive.size },
    },
  };
}
