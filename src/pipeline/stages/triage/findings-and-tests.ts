// Triages a search's violations into findings. The drafts that pin none of them become tests, with grounds and mined invariants.
import { dirname } from 'node:path';
import { filterAll, holdsForAny } from '../../../program/lists.js';
import { isPropertyKey } from '../../../program/property.js';
import { propertyTests } from '../../../suite/property-tests.js';
import { relationTests } from '../../../suite/relation-tests.js';
import { replayInOtherBuilds } from '../../../findings/builds/replay.js';
import { makesBadState } from '../../../findings/culprit.js';
import { type Defect, type Finding, isBadEnding } from '../../../findings/finding.js';
import { isBrokenIn } from '../../../findings/group.js';
import { type KnownFindings, reviewKnown } from '../../../findings/known.js';
import { pinsFailure } from '../../../findings/property-taint.js';
import type { WitnessSites } from '../../../findings/run-witness.js';
import { checkShortcuts } from '../../../findings/shortcuts/check.js';
import { EFFORT, openTriageContext, triage, type TriageRequest } from '../../../findings/triage.js';
import { isUnjudgedIn } from '../../../findings/unjudged.js';
import { retiredIds } from '../../../findings/verdicts.js';
import { mineInvariants } from '../../../search/miner/miner.js';
import { promisesOnly, withGrounds, withPremisesObserved } from '../../../suite/assert/grounded.js';
import type { ApiSpec } from '../../../program/api-spec.js';
import type { Sequence } from '../../../program/sequence.js';
import type { SequenceTest, TestCase } from '../../../program/test-case.js';
import type { Rule } from '../../../relations/relation.js';
import { withRunner } from '../../../exec/harness/runner.js';
import { OracleSet } from '../../../search/oracles/oracle-set.js';
import type { SearchResult } from '../../../search/result.js';
import { loadFindings } from '../../../store/findings.js';
import type { Subject } from '../analyze.js';
import type { Progress } from '../../../system/progress.js';

export interface FindingsAndTestsInput extends Pick<TriageRequest, 'onJudged'> {
  readonly subject: Subject;
  readonly searched: SearchResult;
  readonly sites: WitnessSites;
  readonly drafts: readonly SequenceTest[];
  /** The folder of the suite that this run will replace. */
  readonly suite: string;
  readonly isHurried: boolean;
  /** False leaves out the mined invariants. */
  readonly mines?: boolean;
  /** Runs the search's sequences in other builds than the sanitized one too. */
  readonly triesOtherBuilds?: boolean;
  readonly progress: Progress;
}

export interface FindingsAndTests {
  /** With the mined invariants. */
  readonly spec: ApiSpec;
  readonly rules: readonly Rule[];
  readonly findings: readonly Finding[];
  readonly doubtful: readonly Finding[];
  readonly known: readonly Finding[];
  readonly knowledge: KnownFindings;
  readonly tests: readonly TestCase[];
  /** The tests in which a finding's rule is broken. */
  readonly tainted: readonly TestCase[];
}

/** The miner gets this share of the runs that the search had, up to a limit. */
const MINING = { share: 0.25, most: 16_000 };

/** The harness checks no promise or relation of a call in a loop, so such a call may hide the defect. */
const isRepeatedIn = ({ functions, kind }: Defect, { steps }: Sequence): boolean =>
  !isBadEnding(kind) && steps.some(({ op, repeat }) => repeat && functions.includes(op));

const mayShowElsewhere = ({ builds, functions }: Defect, { steps }: Sequence): boolean =>
  builds !== undefined && steps.some(({ op }) => functions.includes(op));

export async function deriveFindingsAndTests({
  subject,
  searched,
  sites,
  drafts,
  suite,
  isHurried,
  mines = true,
  triesOtherBuilds,
  onJudged,
  progress,
}: FindingsAndTestsInput): Promise<FindingsAndTests> {
  const { harness, hints, neverPin, verdicts, settings } = subject;
  const { violationLog, endings } = searched;
  const { seed } = settings.search;
  const isStrict = settings.suite.promises_only;
  const oracles = new OracleSet(searched.spec, subject.choices);
  progress.status(`Shrinking and confirming what was broken${mines ? ', and mining invariants' : ''}`);
  const earlier = loadFindings(dirname(suite));
  const knowledge = await reviewKnown(verdicts, earlier.privateWitnesses, sites.sanitized, suite);
  const triaging = withRunner(harness, async (runner) => {
    const context = openTriageContext(oracles, runner, isHurried ? EFFORT.hurried : EFFORT.usual);
    const sequences = drafts.map(({ sequence }) => sequence);
    const replaying = { ...subject, oracles, searched, sites, seed, progress, drafts: sequences };
    const [replayed, shortcuts] = triesOtherBuilds
      ? await Promise.all([replayInOtherBuilds(replaying), checkShortcuts(replaying)])
      : [];
    const { brokenRules, ...lists } = await triage(context, {
      violationLog,
      endings,
      sites,
      purpose: 'finding',
      retired: retiredIds(verdicts),
      known: knowledge.present,
      onJudged,
      elsewhere: [...(replayed?.defects ?? []), ...(shortcuts?.defects ?? [])],
    });
    // A short search may not meet an earlier finding again, and must still not pin what that says is wrong.
    const unmet = earlier.findings.flatMap(({ key, kind, functions }) =>
      key === undefined || (kind !== 'relation' && kind !== 'contract') || brokenRules.some((each) => each.key === key)
        ? []
        : [{ key, kind, functions, rule: oracles.rules.find((rule) => rule.key === key) }],
    );
    const unjudged = [...unmet, ...brokenRules.filter(({ doubt, rule }) => rule && !doubt)];
    const tainted = await filterAll(
      drafts,
      async ({ sequence }) =>
        (await holdsForAny(unmet, (each) => isBrokenIn(context, each, sequence.steps))) ||
        (await holdsForAny(unjudged, (each) => isUnjudgedIn(context, each, sequence.steps))) ||
        holdsForAny(
          brokenRules,
          async (each) =>
            isRepeatedIn(each, sequence) ||
            (replayed?.suspect.has(sequence) && mayShowElsewhere(each, sequence)) ||
            shortcuts?.spoiled.get(each.key)?.has(sequence) ||
            (await makesBadState(context, each, sequence.steps)) ||
            (isPropertyKey(each.key)
              ? pinsFailure(context, each.reproducer, sequence.steps)
              : isBrokenIn(context, each, sequence.steps)),
        ),
    );
    return { ...lists, tainted };
  });
  const mining = withRunner(harness, async (runner) => {
    const runs = isHurried || !mines ? 0 : Math.min(MINING.most, Math.floor(searched.run * MINING.share));
    const spec = await mineInvariants(searched, runner, { hints, seed, neverPin, runs });
    return {
      spec,
      ofProperties: mines ? await propertyTests({ ...searched, oracles, hints, seed }, runner) : [],
      related:
        isHurried || searched.run === 0
          ? []
          : await relationTests({ oracles, violationLog, hints, seed, neverPin, drafts }, runner),
    };
  });
  const [{ tainted, ...lists }, { spec, related, ofProperties }] = await Promise.all([triaging, mining]);

  for (const id of knowledge.stale) progress.note(`The witness of the known finding ${id} no longer builds`);
  const sound = drafts.filter((test) => !tainted.includes(test));
  const grounded = [
    ...(sound.length > 0 ? await withRunner(harness, (runner) => withGrounds(spec, runner, sound, isStrict)) : []),
    ...(isStrict ? related : related.map(withPremisesObserved)),
  ];
  return {
    spec,
    rules: oracles.rules,
    ...lists,
    knowledge,
    tainted,
    tests: [...knowledge.fixed, ...ofProperties, ...(isStrict ? promisesOnly(spec, grounded) : grounded)],
  };
}
