// The end of a run's build stage: reads what earlier runs left in the output folder, and makes the builds that tests run against.
import { join } from 'node:path';
import type { VariantName } from '../../build/variants.js';
import { type Available, chooseFramework } from '../../emit/frameworks/choose.js';
import type { TestSite } from '../../exec/programs/site.js';
import { plural } from '../../program/words.js';
import { loadCorpus } from '../../store/corpus.js';
import { earlierOutcome } from '../check/earlier.js';
import { hasUnitTests } from '../check/inside.js';
import type { Job } from '../job.js';
import type { Subject } from '../stages/analyze.js';
import { openSites, type Project } from '../stages/build.js';
import { Checkpoints } from '../stages/search/checkpoints.js';
import { EarlierSuite } from './earlier-suite.js';
import { Mutation, type MutationFlags } from './mutation.js';
import type { Resumed } from '../stages/search.js';
import { stage } from '../stage.js';
import type { Summary } from '../../report/summary.js';
import { warmUp } from '../tasks/search.js';

interface ResumeInput extends Pick<Job, 'out' | 'scratch' | 'progress'> {
  readonly subject: Subject;
  /** Ignores what earlier runs left. */
  readonly isFresh: boolean;
  readonly mutationFlags: MutationFlags;
  /** Builds the project as `holdfast unit` does, for a suite that has unit tests. */
  readonly inside: () => Promise<Project>;
}

interface RunStart {
  /** The suite that this run extends. */
  readonly earlier: EarlierSuite | undefined;
  /** How the suite that is there fares against the library as it is now. */
  readonly before: Pick<Summary, 'failures' | 'skipped'>;
  /** Undefined for a plain suite. `isAskedFor` says whether a flag, a setting or the earlier suite named it. */
  readonly framework: { readonly available: Available | undefined; readonly isAskedFor: boolean };
  readonly resumed: Resumed;
  readonly checkpoints: Checkpoints;
  readonly sites: Readonly<Record<VariantName, TestSite>>;
  readonly mutation: Mutation | undefined;
}

export const resume = stage('build', async (input: ResumeInput): Promise<RunStart> => {
  const { out, scratch, progress, subject, isFresh, mutationFlags, inside } = input;
  const { library, spec, settings } = subject;
  const suite = join(out, 'suite');
  warmUp(subject);
  const earlier = isFresh ? undefined : EarlierSuite.open(suite, subject);
  const asked = earlier?.record.framework ?? settings.suite.framework;
  const available = chooseFramework(library, asked, (line) => progress.note(line));
  const corpus = isFresh ? [] : loadCorpus(out, library, spec.constants, progress);
  if (earlier) progress.note(`Extending the suite of ${plural(earlier.size, 'test')}`);
  if (corpus.length > 0) progress.note(`Resuming from ${plural(corpus.length, 'sequence')} of an earlier search`);

  const sites = await openSites(subject, scratch, progress);
  const mutation = await Mutation.open(subject, mutationFlags, scratch, progress);

  if (earlier) progress.status('Running the suite as it is');
  const forSuite = hasUnitTests(suite) ? inside : () => Promise.resolve(subject);
  const outcome = isFresh
    ? undefined
    : await earlierOutcome(suite, earlier !== undefined, forSuite, scratch, earlier?.outdated);
  const { failures = [], skipped = [] } = outcome ?? {};

  const checkpoints = new Checkpoints(out, subject);
  const seeds = [...(earlier?.sequences ?? []), ...corpus];
  return {
    ...{ earlier, checkpoints, sites, mutation },
    before: { failures, skipped },
    framework: { available, isAskedFor: asked !== undefined },
    resumed: {
      seeds: seeds.length > 0 ? seeds : undefined,
      earlierViolations: isFresh ? undefined : checkpoints.earlier().earlierViolations,
    },
  };
});
