// From the corpus of a run to the drafts of its tests.
import { draftTests } from '../../suite/assert/draft.js';
import type { SequenceTest } from '../../program/test-case.js';
import { MOST_TESTS, mostTests } from '../../build/settings.js';
import { withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import type { SearchResult } from '../../search/result.js';
import { select } from '../../suite/select.js';
import { amplify } from '../../suite/amplify/amplify.js';
import type { EarlierSuite } from './earlier-suite.js';
import type { Mutation } from './mutation.js';
import type { Subject } from './analyze.js';
import type { Progress } from '../../system/progress.js';

export interface Choosing {
  readonly subject: Subject;
  readonly searched: SearchResult;
  readonly earlier: EarlierSuite | undefined;
  readonly mutation: Mutation | undefined;
  readonly signal: AbortSignal | undefined;
  readonly progress: Progress;
}

export interface Chosen {
  /** The most valuable first. Those beyond the `room` stand in for any that prove unfit. */
  readonly drafts: readonly SequenceTest[];
  readonly room: number;
  /** Those of them that are there to kill mutants. */
  readonly added: readonly SequenceTest[];
}

/** Runs spent on shrinking each test. */
const EFFORT = { usual: 200, hurried: 15 };

/** Shares of the suite for tests that add no coverage: those of relations, and each sort that sharpening adds. */
const SPARED = { all: 0.2, sharpened: 0.05 };

/** `authored` is the number of a model's tests. */
export function chooseTests(choosing: Choosing, authored: number): Promise<Chosen> {
  const { subject, searched, earlier, mutation, signal, progress } = choosing;
  const { harness, machine, neverPin, hints, settings, choices } = subject;
  const { spec, corpus } = searched;
  return withRunner(harness, async (runner) => {
    progress.status('Choosing and shrinking tests');
    const old = (await earlier?.replay(spec, runner)) ?? [];
    const effort = signal?.aborted ? EFFORT.hurried : EFFORT.usual;
    const usual = mostTests(settings, corpus.edgeCount);
    const sequences = await select(
      spec,
      corpus.entries.filter((entry) => earlier?.goesFurther(entry) ?? true).map(({ sequence }) => sequence),
      { harness, effort, jobs: machine.jobs, room: usual - authored, spared: usual * SPARED.all },
    );

    progress.status('Adding assertions');
    const sharpening = {
      oracles: new OracleSet(spec, choices),
      hints,
      neverPin,
      seed: settings.search.seed,
      room: usual * SPARED.sharpened,
    };
    const most = Math.max(0, (settings.suite.max_tests ?? MOST_TESTS) - (earlier?.size ?? 0));
    const sharp = signal?.aborted ? [...sequences] : await amplify(sharpening, runner, sequences);
    const reserve = sharp.splice(usual, Math.max(0, sequences.length - usual));
    const drafted = await draftTests(spec, runner, [...sharp, ...reserve], neverPin);
    const chosen = [...new Map(drafted.map((test) => [test.id, test])).values()];
    const kept = Math.min(most, earlier ? usual : Math.max(usual, sharp.length));

    const standing = mutation && old.length > 0 ? await draftTests(spec, runner, old, neverPin) : [];
    const spare = most - Math.min(kept, chosen.length);
    const added = (await mutation?.strengthen(searched, [...standing, ...chosen.slice(0, kept)], spare, signal)) ?? [];
    return { drafts: chosen.toSpliced(kept, 0, ...added), room: Math.min(most, kept + added.length), added };
  });
}
