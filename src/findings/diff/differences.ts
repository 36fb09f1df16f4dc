// Turns the violations of a search between two versions into findings with witnesses.
import pMap from 'p-map';
import type { AimTarget } from '../../search/aim/changes.js';
import { familyOf, idOf } from '../finding.js';
import type { TriageContext } from '../reduce.js';
import { extensionOf } from '../../program/language.js';
import { allSteps, type Step } from '../../program/sequence.js';
import type { Aim } from '../../search/aim/aim.js';
import { lighter, type Violation, type ViolationLog } from '../../search/oracles/violation-log.js';
import type { VersionPair } from '../../search/version-pair.js';
import { witnessTitle } from '../text.js';
import { type CauseGroup, groupByCause } from './causes.js';
import { neverGives } from './never-gives.js';
import { brokenPromises } from './promises.js';
import type { DifferenceFinding } from './result.js';
import { shrinkDifferences, type ShrunkDifference } from './shrink.js';
import { type VersionSites, witnessFor } from './witness.js';
import { wordsFor } from './wording.js';

/** The witnesses pass against the first version of each pair, and fail against the second. */
export interface DifferenceContext {
  readonly versions: VersionPair;
  readonly sites: VersionSites;
  /** For each version: one under the older docs and contracts, and one under the newer. */
  readonly contexts: readonly [readonly TriageContext[], readonly TriageContext[]];
  /** What the search kept, for its coverage or as a violation. */
  readonly corpus: readonly (readonly Step[])[];
  /** The two versions' names in messages, such as BASE and HEAD. */
  readonly roles: readonly [string, string];
  /** `difference` for the review of a change, and `report` where the first version is the fix of a reported fault. */
  readonly purpose: 'difference' | 'report';
  readonly violationLog: ViolationLog;
  readonly aim: Aim;
  readonly targets: readonly AimTarget[];
  /** Runs spent on shrinking one violation. */
  readonly effort: number;
}

/** A finding, with the keys of the promises that it newly breaks. */
export type DifferenceWithKeys = DifferenceFinding & { readonly brokenKeys: readonly string[] };

type WitnessedDifference = Omit<DifferenceFinding, 'breaks' | 'isBroken'> & { readonly shrunk: ShrunkDifference };

/** Violations that are shrunk, in all and for one function; and for one cause, differences and bad endings that are tried as its witness. */
const MOST = { violations: 80, perFunction: 3, tried: 4, badEndings: 2 };

/** Every function's lightest comes before any function's second. */
function violationsOf(violationLog: ViolationLog, ...kinds: Violation['kind'][]): Violation[] {
  const groups = violationLog.groups().filter(([first]) => first && kinds.includes(first.kind));
  return Array.from({ length: MOST.perFunction }, (_, rank) => groups.flatMap((each) => each[rank] ?? []).sort(lighter))
    .flat()
    .slice(0, MOST.violations);
}

async function findingOf(
  context: DifferenceContext,
  { cause, members }: CauseGroup,
  file: string,
): Promise<WitnessedDifference | undefined> {
  const { versions, sites, roles, targets } = context;
  const { spec } = versions;
  const [passing, failing] = roles;
  const name = targets[cause ?? -1]?.routine.names[0];
  // In a review, a new crash must not hide behind a plainer difference of the same cause.
  const badEndings = members.filter(
    ({ divergence, irregularity }) => context.purpose === 'difference' && divergence.kind === 'ending' && !irregularity,
  );
  for (const shrunk of new Set([...badEndings.slice(0, MOST.badEndings), ...members.slice(0, MOST.tried)])) {
    const { divergence } = shrunk;
    const { op } = divergence.step;
    const { subject, base, head } = wordsFor(spec, divergence);
    const verb = divergence.kind === 'ending' ? '' : 'is ';
    const family = familyOf(spec, 'difference', [name ?? op]);
    const expected = `${subject} ${verb}${base}, as in ${passing}`;
    const witness = await witnessFor(spec, shrunk, sites, file, [
      witnessTitle(family, sites.failing.library.name, context.purpose),
      `It passes against ${passing} and fails against ${failing}${divergence.kind === 'ending' && divergence.ending !== 'hang' ? ', when built with the sanitizers' : ''}.`,
    ]);
    if (!witness) continue;
    return {
      ...witness,
      ...{ id: idOf(family), kind: 'difference', family, key: family, expected, base, head, also: [] },
      functions: [op],
      calls: allSteps(shrunk.sequence).map((step) => step.op),
      reason: `${subject} ${verb}${base} in ${passing}, and ${head} in ${failing}`,
      why:
        name === undefined
          ? 'No changed function was seen to cause it.'
          : `The likeliest cause is the change to ${name}.`,
      happened: `in ${failing} it ${verb}${head}${witness.report ? `: ${witness.report}` : ''}`,
      cause: name,
      ending: divergence.kind === 'ending' ? divergence.ending : undefined,
      shrunk,
      alsoIn: [...new Set(members.map((each) => each.divergence.step.op))].filter((each) => each !== op),
      remark: shrunk.irregularity,
    };
  }
  return undefined;
}

export async function findDifferences(
  context: DifferenceContext,
  kind: 'difference' | 'mending',
): Promise<DifferenceWithKeys[]> {
  const { versions, violationLog, aim, targets, effort, sites, contexts } = context;
  const badEndings = kind === 'difference' ? violationsOf(violationLog, 'crash', 'hang', 'leak') : [];
  const shrunk = await shrinkDifferences(versions, violationsOf(violationLog, kind), badEndings, effort);
  const { machine, library } = sites.failing;
  const found = await pMap(
    groupByCause(shrunk, aim, violationLog, targets),
    (group, index) => findingOf(context, group, `${kind}_${index}${extensionOf(library)}`),
    { concurrency: machine.jobs },
  );
  const findings: DifferenceWithKeys[] = [];
  for (const each of found) {
    if (!each || findings.some(({ id }) => id === each.id)) continue;
    const { shrunk: own, ...finding } = each;
    const [base, head] = await Promise.all([
      brokenPromises(contexts[0], violationLog, own.sequence.steps),
      brokenPromises(contexts[1], violationLog, own.sequence.steps),
    ]);
    const brokenKeys = [...head.keys()].filter((key) => !base.has(key));
    const isBroken =
      finding.remark === undefined &&
      (finding.ending !== undefined || brokenKeys.length > 0 || (await neverGives(versions, context.corpus, own)));
    const breaks = { base: [...new Set(base.values())], head: [...new Set(head.values())] };
    findings.push({ ...finding, breaks, brokenKeys, isBroken });
  }
  return findings;
}
