// Turns the violations of a search between two versions into findings with witnesses.
import pMap from 'p-map';
import type { AimTarget } from '../../search/aim/changes.js';
import { familyOf, idOf } from '../finding.js';
import type { TriageContext } from '../reduce.js';
import { extensionOf } from '../../program/language.js';
import { firstOfEach } from '../../program/lists.js';
import { allSteps } from '../../program/sequence.js';
import type { Aim } from '../../search/aim/aim.js';
import { lighter, type Violation, type ViolationLog } from '../../search/oracles/violation-log.js';
import type { SearchResult } from '../../search/result.js';
import { VersionPair } from '../../search/version-pair.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { WitnessSites } from '../run-witness.js';
import { witnessTitle } from '../text.js';
import { groupByCause } from './causes.js';
import { neverGives } from './never-gives.js';
import { brokenPromises } from './promises.js';
import type { DifferenceFinding } from './result.js';
import { shrinkDifferences, type ShrunkDifference } from './shrink.js';
import { witnessFor } from './witness.js';
import { wordsFor } from './wording.js';

/** One side of a comparison. */
export interface ComparedVersion {
  /** Its name in messages, such as BASE. */
  readonly role: string;
  readonly sites: WitnessSites;
  readonly runner: Runner;
  /** Under the older docs and contracts, and under the newer. */
  readonly contexts: readonly [TriageContext, TriageContext];
}

/** The witnesses pass against the first, and fail against the second. */
type ComparedVersions = readonly [ComparedVersion, ComparedVersion];

export interface DifferenceContext {
  /** `difference` for the review of a change, and `report` where the first version is the fix of a reported fault. */
  readonly purpose: 'difference' | 'report';
  /** It ran under the older version's docs and contracts. */
  readonly searched: SearchResult;
  readonly aim: Aim;
  readonly targets: readonly AimTarget[];
}

/** Violations that are shrunk, in all and for one function; and for one cause, differences and bad endings that are tried as its witness. */
const MOST = { violations: 80, perFunction: 3, tried: 4, badEndings: 2 };

/** Every function's lightest comes before any function's second. */
function violationsOf(violationLog: ViolationLog, ...kinds: Violation['kind'][]): Violation[] {
  const groups = violationLog.groups().filter(([first]) => first && kinds.includes(first.kind));
  return Array.from({ length: MOST.perFunction }, (_, rank) => groups.flatMap((each) => each[rank] ?? []).sort(lighter))
    .flat()
    .slice(0, MOST.violations);
}

/** The first of the differences with one cause that has a witness. What it breaks is not yet known. */
async function findingOf(
  { searched: { spec }, purpose }: DifferenceContext,
  [{ role: passing, sites: older }, { role: failing, sites: newer }]: ComparedVersions,
  cause: string | undefined,
  members: readonly ShrunkDifference[],
  file: string,
): Promise<(Omit<DifferenceFinding, 'breaks' | 'isBroken'> & { shrunk: ShrunkDifference }) | undefined> {
  // In a review, a new crash must not hide behind a plainer difference of the same cause.
  const badEndings = members.filter(
    ({ divergence, doubt }) => purpose === 'difference' && divergence.kind === 'ending' && !doubt,
  );
  for (const shrunk of new Set([...badEndings.slice(0, MOST.badEndings), ...members.slice(0, MOST.tried)])) {
    const { divergence, sequence, doubt } = shrunk;
    const [{ op }, ending] = [divergence.step, divergence.kind === 'ending' ? divergence.ending : undefined];
    const { subject, base, head } = wordsFor(spec, divergence);
    const verb = ending ? '' : 'is ';
    const family = familyOf(spec, 'difference', [cause ?? op]);
    const witness = await witnessFor(spec, shrunk, [older, newer], file, [
      witnessTitle(family, newer.sanitized.library.name, purpose),
      `It passes against ${passing} and fails against ${failing}${ending && ending !== 'hang' ? ', when built with the sanitizers' : ''}.`,
    ]);
    if (!witness) continue;
    return {
      ...witness,
      ...{ id: idOf(family), kind: 'difference', family, key: family, base, head, cause, ending, shrunk, also: [] },
      functions: [op],
      steps: allSteps(sequence),
      reason: `${subject} ${verb}${base} in ${passing}, and ${head} in ${failing}`,
      expected: `${subject} ${verb}${base}, as in ${passing}`,
      why: cause ? `The likeliest cause is the change to ${cause}.` : 'No changed function was seen to cause it.',
      happened: `in ${failing} it ${verb}${head}${witness.report ? `: ${witness.report}` : ''}`,
      alsoIn: [...new Set(members.map((each) => each.divergence.step.op))].filter((each) => each !== op),
      remark: doubt,
    };
  }
  return undefined;
}

export async function findDifferences(
  context: DifferenceContext,
  [older, newer]: ComparedVersions,
  kind: 'difference' | 'mending',
): Promise<DifferenceFinding[]> {
  const { searched, aim, targets } = context;
  const [{ spec, violationLog }, { machine, library }] = [searched, newer.sites.sanitized];
  const versions = new VersionPair(spec, older.runner, newer.runner);
  const badEndings = kind === 'difference' ? violationsOf(violationLog, 'crash', 'hang', 'leak') : [];
  const violations = [...violationsOf(violationLog, kind), ...badEndings.filter(({ isRegular }) => isRegular)];
  const differences = await shrinkDifferences(versions, [older.contexts[0], newer.contexts[0]], violations);
  const found = await pMap(
    groupByCause(differences, aim, violationLog, targets),
    async ([cause, members], index) => {
      const name = typeof cause === 'string' ? undefined : cause.routine.names[0];
      return (await findingOf(context, [older, newer], name, members, `${kind}_${index}${extensionOf(library)}`)) ?? [];
    },
    { concurrency: machine.jobs },
  );
  const findings: DifferenceFinding[] = [];
  for (const { shrunk, ...finding } of firstOfEach(found.flat(), ({ id }) => id)) {
    const base = await brokenPromises(older.contexts, violationLog, shrunk.sequence.steps);
    const head = await brokenPromises(newer.contexts, violationLog, shrunk.sequence.steps);
    const brokenKeys = [...head.keys()].filter((key) => !base.has(key));
    const isBroken =
      !shrunk.doubt &&
      (finding.ending !== undefined || brokenKeys.length > 0 || (await neverGives(versions, searched, shrunk)));
    const breaks = { base: [...new Set(base.values())], head: [...new Set(head.values())] };
    findings.push({ ...finding, breaks, brokenKeys, isBroken });
  }
  return findings;
}
