// The verify stage: compiles and runs the drafts, keeps those that pass in every build, and joins them to the earlier suite.
import type { VariantName } from '../../build/variants.js';
import type { Available } from '../../emit/frameworks/choose.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { withPlatformGuards } from '../../suite/verify/portable.js';
import { verify } from '../../suite/verify/verify.js';
import type { Job } from '../job.js';
import type { Subject } from './analyze.js';
import { type Assembled, assemble } from './verify/assemble.js';
import type { EarlierSuite } from '../run/earlier-suite.js';
import type { FindingsAndTests } from './triage/findings-and-tests.js';
import type { Mutation } from '../run/mutation.js';
import { type Published, publish } from './verify/publish.js';
import type { SelectedTests } from './select.js';
import { stage } from '../stage.js';
import type { UnwrittenTests } from '../../suite/unreached.js';

interface VerifyInput extends Pick<Job, 'progress'>, SelectedTests {
  readonly subject: Pick<Subject, 'harness' | 'settings'>;
  readonly searched: { readonly spec: ApiSpec };
  readonly found: Pick<FindingsAndTests, 'spec' | 'tests' | 'tainted' | 'knowledge'>;
  readonly sites: Readonly<Record<VariantName, TestSite>>;
  readonly framework: { readonly available: Available | undefined; readonly isAskedFor: boolean };
  readonly earlier: EarlierSuite | undefined;
  readonly mutation: Mutation | undefined;
  readonly interrupted: boolean;
}

export interface VerifiedSuite {
  /** The tests that this run adds. */
  readonly published: Published;
  /** Those and the earlier ones, with their coverage. */
  readonly whole: Assembled;
  readonly leftOut: UnwrittenTests;
}

export const verifySuite = stage('verify', async (input: VerifyInput): Promise<VerifiedSuite> => {
  const { subject, searched, found, drafts, room, killers, sites, framework, earlier, mutation, progress } = input;
  const additions = earlier
    ? await withRunner(subject.harness, (runner) => earlier.additions(found.spec, runner, found.tests, killers))
    : found.tests;
  const placed = additions.slice(0, room);
  const tests = (await mutation?.keep(found.spec, placed)) ?? placed;

  progress.status('Compiling and running the suite');
  const spec = earlier?.reserving(found.spec) ?? found.spec;
  const stable = await verify(spec, [sites.sanitized, sites.optimized], tests);
  const guarded = input.interrupted ? stable : await withPlatformGuards(spec, sites.optimized, stable);
  const witnesses = found.knowledge.files;
  const published = await publish({ ...framework, spec, site: sites.sanitized, witnesses, progress }, guarded);
  const { available } = framework;
  return {
    published,
    whole: await assemble({ spec: searched.spec, sites, available, earlier, progress }, published),
    leftOut: {
      cut: additions.slice(room),
      needless: placed.filter((test) => !tests.includes(test)),
      tainted: found.tainted,
      unpromised: subject.settings.suite.promises_only ? drafts : [],
    },
  };
});
