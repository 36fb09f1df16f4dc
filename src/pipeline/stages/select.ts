// The select stage: from the search's corpus to drafts of tests, which are chosen, shrunk, amplified and given assertions.
import { MOST_TESTS, mostTests } from '../../build/settings.js';
import { type Runner, withRunner } from '../../exec/harness/runner.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Sequence } from '../../program/sequence.js';
import type { SequenceTest } from '../../program/test-case.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import type { SearchResult } from '../../search/result.js';
import { amplify } from '../../suite/amplify/amplify.js';
import { draftTests } from '../../suite/assert/draft.js';
import { select } from '../../suite/select.js';
import type { Job } from '../job.js';
import type { Subject } from './analyze.js';
import type { EarlierSuite } from '../run/earlier-suite.js';
import type { Mutation } from '../run/mutation.js';
import type { ModelResults } from './search.js';
import { stage } from '../stage.js';

/** Runs spent on shrinking each test. An interrupted job is hurried. */
const EFFORT = { usual: 200, hurried: 15 };

/** Shares of the suite for tests that add no coverage: all of them together, and each kind that the amplifier adds. */
const SPARED = { all: 0.2, amplified: 0.05 };

interface Drafting {
  readonly subject: Pick<Subject, 'harness' | 'machine' | 'neverPin' | 'hints' | 'settings' | 'choices'>;
  readonly spec: ApiSpec;
  readonly sequences: readonly Sequence[];
  readonly selection: Pick<Parameters<typeof select>[2], 'room' | 'spared' | 'only'>;
  /** For each kind of test that the amplifier adds. */
  readonly roomToAmplify: number;
  /** The selected sequences beyond this many are reserves, and come after those that the amplifier adds. */
  readonly reservesFrom?: number;
  readonly signal: AbortSignal | undefined;
  readonly onSelected?: () => void;
}

/** The steps that `run` and `unit` share. `wanted` counts the sequences that are not reserves. */
export async function draftFrom(
  runner: Runner,
  drafting: Drafting,
): Promise<{ drafts: SequenceTest[]; wanted: number }> {
  const { subject, spec, selection, roomToAmplify: room, signal } = drafting;
  const { harness, machine, neverPin, hints, settings, choices } = subject;
  const effort = signal?.aborted ? EFFORT.hurried : EFFORT.usual;
  const selected = await select(spec, drafting.sequences, { ...selection, harness, effort, jobs: machine.jobs });
  drafting.onSelected?.();
  const amplifier = { oracles: new OracleSet(spec, choices), hints, neverPin, seed: settings.search.seed, room };
  const amplified = signal?.aborted ? [...selected] : await amplify(amplifier, runner, selected);
  const { reservesFrom = selected.length } = drafting;
  const reserves = amplified.splice(reservesFrom, Math.max(0, selected.length - reservesFrom));
  return { drafts: await draftTests(spec, runner, [...amplified, ...reserves], neverPin), wanted: amplified.length };
}

interface SelectInput extends Pick<Job, 'progress'>, Pick<Drafting, 'subject' | 'signal'> {
  readonly searched: SearchResult;
  readonly ofModel: Pick<ModelResults, 'tests'>;
  readonly earlier: EarlierSuite | undefined;
  readonly mutation: Mutation | undefined;
}

export interface SelectedTests {
  /** The most valuable first. Those beyond `room` stand in for any that prove unfit. */
  readonly drafts: readonly SequenceTest[];
  /** How many tests the suite may gain. */
  readonly room: number;
  /** The drafts that are there to kill mutants. */
  readonly killers: readonly SequenceTest[];
}

export const selectTests = stage('select', (input: SelectInput): Promise<SelectedTests> => {
  const { subject, searched, ofModel, earlier, mutation, signal, progress } = input;
  const { harness, neverPin, settings } = subject;
  const { spec, corpus } = searched;
  return withRunner(harness, async (runner) => {
    progress.status('Choosing and shrinking tests');
    const old = (await earlier?.replay(spec, runner)) ?? [];
    const usual = mostTests(settings, corpus.edgeCount);
    const { drafts, wanted } = await draftFrom(runner, {
      ...{ subject, spec, signal },
      sequences: corpus.entries.filter((entry) => earlier?.goesFurther(entry) ?? true).map(({ sequence }) => sequence),
      selection: { room: usual - ofModel.tests.length, spared: usual * SPARED.all },
      roomToAmplify: usual * SPARED.amplified,
      reservesFrom: usual,
      onSelected: () => progress.status('Adding assertions'),
    });
    const distinct = [...new Map(drafts.map((test) => [test.id, test])).values()];
    const most = Math.max(0, (settings.suite.max_tests ?? MOST_TESTS) - (earlier?.size ?? 0));
    const kept = Math.min(most, earlier ? usual : Math.max(usual, wanted));

    const standing = mutation && old.length > 0 ? await draftTests(spec, runner, old, neverPin) : [];
    const spare = most - Math.min(kept, distinct.length);
    const killers =
      (await mutation?.strengthen(searched, [...standing, ...distinct.slice(0, kept)], spare, signal)) ?? [];
    return { drafts: distinct.toSpliced(kept, 0, ...killers), room: Math.min(most, kept + killers.length), killers };
  });
});
