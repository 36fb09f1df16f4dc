// The parts of a run that use mutants.
import { MutantBuild } from '../../suite/mutants/mutant-build.js';
import { onlyMissing } from '../../suite/mutants/missing.js';
import type { Mutant } from '../../program/mutant.js';
import type { Fate, Scorer } from '../../suite/mutants/scoring.js';
import { strengthen } from '../../suite/mutants/strengthen.js';
import { sampleOf, type Switched, switchMutants } from '../../exec/switched.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { SequenceTest, TestCase } from '../../program/test-case.js';
import { plural } from '../../program/words.js';
import { flag, whole } from '../../build/values.js';
import { buildHarness, type Harness } from '../../exec/harness/build.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { SearchResult } from '../../search/result.js';
import type { MutationFigures } from '../../report/summary.js';
import { UsageError } from '../../system/errors.js';
import { mutantExecutor, prepareScorer, score } from '../tasks/mutants.js';
import type { Subject } from '../stages/analyze.js';
import type { Progress } from '../../system/progress.js';

export interface MutationFlags {
  readonly strengthen?: boolean;
  /** The size of a sample that strengthening is not to see. */
  readonly holdOut?: string;
  readonly onlyMissing?: boolean;
  readonly testCommand?: string;
}

/** How many mutants to hold out. It throws on flags that do not go together, so call it before anything is built. */
export function parseHoldOut({
  strengthen: isOn,
  holdOut,
  onlyMissing: isMissing,
  testCommand,
}: MutationFlags): number {
  if (holdOut !== undefined && !isOn) throw new UsageError('--hold-out is for --strengthen.', 'Give both, or neither.');
  if (testCommand !== undefined && !isMissing)
    throw new UsageError('--test-command is for --only-missing.', 'Give both, or neither.');
  return flag('hold-out', holdOut, whole(1), 0);
}

export class Mutation {
  figures: MutationFigures = {};

  private constructor(
    private readonly subject: Subject,
    private readonly flags: MutationFlags,
    private readonly progress: Progress,
    private readonly built: {
      readonly switched: Switched;
      readonly harness: Harness;
      readonly own: Scorer | undefined;
    },
  ) {}

  /** Undefined if no flag asks for mutants. What cannot be built fails here, before the search. */
  static async open(
    subject: Subject,
    flags: MutationFlags,
    scratch: string,
    progress: Progress,
  ): Promise<Mutation | undefined> {
    if (!flags.strengthen && !flags.onlyMissing) return undefined;
    const { machine, library, spec } = subject;
    progress.status('Building the library again, with its mutants');
    const switched = await switchMutants(machine, library);
    const harness = await buildHarness(machine, switched.library, spec.api);
    if (flags.onlyMissing) progress.status("Building and running the project's own tests");
    const own = flags.onlyMissing
      ? await prepareScorer(subject, switched, { command: flags.testCommand }, scratch)
      : undefined;
    if (own?.failing.length)
      progress.note(
        `Left out ${plural(own.failing.length, 'failing test')} of the project's, the first ${own.failing[0]}`,
      );
    return new Mutation(subject, flags, progress, { switched, harness, own });
  }

  private inMutantBuild<T>(spec: ApiSpec, use: (mutantBuild: MutantBuild) => Promise<T>): Promise<T> {
    return withRunner(this.built.harness, (runner) => use(new MutantBuild(spec, runner)));
  }

  /** The tests to add. The search for them gets the same time or runs as the main search. */
  async strengthen(
    { spec, corpus }: SearchResult,
    tests: readonly SequenceTest[],
    room: number,
    signal?: AbortSignal,
  ): Promise<readonly SequenceTest[]> {
    if (!this.flags.strengthen || signal?.aborted) return [];
    const { hints, neverPin, settings } = this.subject;
    const { seed, time, runs } = settings.search;
    const { mutants } = this.built.switched;
    const hidden = new Set(sampleOf(mutants, parseHoldOut(this.flags), seed));
    const seen = mutants.filter((each) => !hidden.has(each)).map(({ id }) => id);
    const deadline = Date.now() + time * 1000;
    this.progress.status(`Strengthening: trying ${plural(seen.length, 'mutant')}`);
    const { added, killed } = await this.inMutantBuild(spec, (mutantBuild) =>
      strengthen(
        {
          ...{ mutantBuild, hints, neverPin, seed, room, corpus: corpus.entries.map(({ sequence }) => sequence.steps) },
          isOver: (count) => signal?.aborted === true || (runs === undefined ? Date.now() > deadline : count >= runs),
          onProgress: (alive, count) =>
            this.progress.status(`Strengthening: ${plural(alive, 'mutant')} alive, ${plural(count, 'test')} added`),
        },
        tests,
        seen,
      ),
    );
    this.figures = {
      strengthened: {
        mutants: seen.length,
        killedBefore: killed.before,
        killed: killed.after,
        tests: added.length,
        heldOut: hidden.size,
      },
    };
    return added;
  }

  /** With --only-missing, the tests that add something to the project's own. */
  async keep(spec: ApiSpec, tests: readonly TestCase[]): Promise<readonly TestCase[]> {
    const { own, switched } = this.built;
    if (!own) return tests;
    const executor = await mutantExecutor(this.subject, switched, { command: this.flags.testCommand }, () =>
      Promise.resolve(own),
    );
    const fatesOf = async (sample: readonly Mutant[]): Promise<Fate[]> => {
      const report = (done: number): void =>
        this.progress.status(`Running the project's tests against mutants: ${done} of ${sample.length}`);
      return (await score(executor, sample, report)).fates;
    };
    const { kept, addition } = await this.inMutantBuild(spec, (mutantBuild) =>
      onlyMissing(mutantBuild, own, switched, tests, this.subject.settings.search.seed, fatesOf),
    );
    this.figures = { ...this.figures, missing: addition };
    return kept;
  }
}
