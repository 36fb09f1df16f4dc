// A finding stays open until its witness passes or the user gives a verdict, however short the later searches are.
import { basename } from 'node:path';
import pMap from 'p-map';
import { buildsOf } from '../../../findings/builds/named.js';
import { idOf } from '../../../findings/finding.js';
import { isReported } from '../../../findings/reported.js';
import { runWitness, type WitnessSites } from '../../../findings/run-witness.js';
import { knownIds, retiredIds } from '../../../findings/verdicts.js';
import { statusOf, type WitnessStatus } from '../../../findings/witness-outcome.js';
import { isFreshKey } from '../../../program/fresh-memory.js';
import { withCleanup } from '../../../program/lifetimes.js';
import { isPropertyKey, WITH_ASSERTS } from '../../../program/property.js';
import { storedSequences } from '../../../program/stored-steps.js';
import { firstMisuse } from '../../../program/validate.js';
import type { Harness } from '../../../exec/harness/build.js';
import { withRunner } from '../../../exec/harness/runner.js';
import { OracleSet } from '../../../search/oracles/oracle-set.js';
import { type FindingsRecord, type ListName, LISTS, type StoredFinding } from '../../../store/finding-record.js';
import { loadFindings } from '../../../store/findings.js';
import { freshFolder } from '../../../system/files.js';
import { asKnown, contractsHash, type Destination, entryOf, inList, recordWith } from './finding-entries.js';
import type { FindingsAndTests } from './findings-and-tests.js';
import { type Project, siteFor } from '../build.js';
import type { Progress } from '../../../system/progress.js';

export interface FindingsReview extends Destination {
  readonly sites: WitnessSites;
  /** What this job found. Without a search, it has neither a spec nor rules. */
  readonly found: Pick<FindingsAndTests, ListName> & Partial<Pick<FindingsAndTests, 'spec' | 'rules' | 'knowledge'>>;
  readonly harness: Harness | undefined;
  /** Builds the project as `holdfast unit` does. Absent where this job is `unit`. */
  readonly inside?: () => Promise<Project>;
  readonly progress: Progress;
}

const UNTESTED: Partial<Record<WitnessStatus, string>> = {
  'does not build':
    'Its witness does not build, so it cannot be shown fixed. If it is, say so with `holdfast triage --fixed`.',
  'does not apply':
    'Its witness stops at a call that used to work. If that is the fix, say so with `holdfast triage --fixed`.',
};
const RULED_OUT = 'your contracts or settings have changed since it was found, and no longer bear it out';

/** Runs the witness against the build in which it failed. */
async function replay(
  { sites, inside }: FindingsReview,
  { source, witness, needsSanitizers, isInternal }: StoredFinding,
): Promise<WitnessStatus> {
  const name = needsSanitizers ? 'sanitized' : 'optimized';
  const folder = await freshFolder(sites[name].folder, 'replay-');
  const stored = { file: basename(witness), source };
  const outcome = await runWitness({ ...sites[name], folder }, stored);
  return statusOf(
    outcome.kind === 'does not build' && isInternal && inside
      ? await runWitness(await siteFor(await inside(), name, folder), stored)
      : outcome,
  );
}

/** Whether the user has withdrawn the rule that it breaks, or forbidden its calls. Undefined if this job cannot tell. */
async function isRuledOut(review: FindingsReview, entry: StoredFinding): Promise<boolean | undefined> {
  const { spec, rules = [] } = review.found;
  if (entry.contracts === undefined || entry.contracts === contractsHash(review, entry.source)) return false;
  if (!spec || !review.harness || !entry.functions.every((name) => spec.find(name))) return undefined;
  const [steps] = storedSequences([entry.steps], spec.constants);
  if (!steps) return true;
  if (!steps.every(({ op }) => spec.find(op))) return undefined;
  const oracles = new OracleSet(spec, { declared: [], dropped: [] });
  const keys = [...rules.map(({ key }) => key), ...entry.functions.flatMap((name) => oracles.promiseKeys(name))];
  const isRule =
    (entry.kind === 'contract' || entry.kind === 'relation') &&
    !isFreshKey(entry.key ?? '') &&
    !isPropertyKey(entry.key ?? '') &&
    !isReported(entry) &&
    !buildsOf(entry.source);
  if ((isRule && !keys.includes(entry.key ?? '')) || firstMisuse(oracles.intended, steps)) return true;
  const [trace] = await withRunner(review.harness, (runner) =>
    runner.trace(oracles.intended, [withCleanup(oracles.intended, steps)], { alone: true }),
  );
  return trace?.ending === 'misuse';
}

/** The ids of the rules that the user has marked as known, and that are not yet fixed. */
const coveredIds = ({ found, verdicts }: FindingsReview): string[] => [
  ...(found.knowledge?.present ?? knownIds(verdicts)),
];

/** The witness of a report has an id of its own, beside that of its rule. */
const idsOf = ({ id, rule }: StoredFinding): string[] => [id, idOf(rule)];

/** It is known by a verdict on it, or because it was grouped with known findings of which none is fixed yet. */
function isKnown(review: FindingsReview, entry: StoredFinding): boolean {
  const { id, list, knownAs = [] } = entry;
  const covered = coveredIds(review);
  if (idsOf(entry).some((each) => covered.includes(each))) return true;
  const wentWithOthers = list === 'known' && !review.verdicts.has(id);
  return wentWithOthers && covered.length > 0 && knownAs.every((each) => covered.includes(each));
}

/** An earlier finding in the list where it now belongs. Undefined once it is closed. */
async function carriedOver(review: FindingsReview, entry: StoredFinding): Promise<StoredFinding | undefined> {
  const status = await replay(review, entry);
  if (status === 'does not build' && entry.library !== review.library.name) return entry;
  // A property that the user has removed, renamed, made static or given other parameters takes its finding with it.
  const isWithdrawn = review.found.spec?.api.properties?.every(({ name }) => !entry.functions.includes(name));
  if (entry.source.includes(WITH_ASSERTS) && (status === 'does not build' || isWithdrawn)) return undefined;
  if (status === 'passes' && entry.list === 'findings')
    review.progress.note(`${entry.id} is fixed: its witness passes`);
  if (
    status === 'passes' ||
    (status !== 'fails' && idsOf(entry).some((id) => review.verdicts.get(id)?.verdict === 'fixed'))
  )
    return undefined;
  if (isKnown(review, entry)) return asKnown(review, entry, coveredIds(review));
  const ruledOut = await isRuledOut(review, entry);
  const doubt = (ruledOut ?? entry.remark === RULED_OUT) ? RULED_OUT : entry.doubt;
  const rehashed = ruledOut === false ? { ...entry, contracts: contractsHash(review, entry.source) } : entry;
  return inList(review, rehashed, doubt ? 'doubtful' : 'findings', doubt ?? UNTESTED[status]);
}

/**
 * The open findings with one id, the one to list first. Two faults of one function share an id, so an earlier witness is kept
 * behind a new one, and is run only when that is gone. A doubtful one is never listed before a sure one.
 */
async function openUnder(
  review: FindingsReview,
  fresh: readonly StoredFinding[],
  earlier: readonly StoredFinding[],
): Promise<StoredFinding[]> {
  const isSure = ({ list }: StoredFinding): boolean => list !== 'doubtful';
  const open = [...fresh];
  for (const entry of earlier) {
    if (fresh.some((each) => entry.doubt !== undefined || (each.source === entry.source && isSure(each)))) continue;
    const kept = open.some(isSure) ? entry : await carriedOver(review, entry);
    if (kept) open.push(kept);
  }
  return open.some(isSure) ? open.slice(open.findIndex(isSure)) : open;
}

/** The record of findings after this job: what it found, and every earlier one that is still open. */
export async function reviewFindings(review: FindingsReview): Promise<FindingsRecord> {
  const { out, verdicts, found, inside, sites, progress } = review;
  const [stored, retired] = [loadFindings(out), retiredIds(verdicts)];
  const fresh = LISTS.flatMap((list) =>
    found[list].map((finding) => {
      const entry = { ...entryOf(review, finding), isInternal: inside === undefined };
      return list === 'known' ? asKnown(review, entry, coveredIds(review)) : inList(review, entry, list, finding.doubt);
    }),
  );
  const earlier = stored.findings.filter((entry) => !idsOf(entry).some((id) => retired.has(id)));
  if (earlier.length > 0) progress.status('Running the witnesses of earlier findings');
  const withId = (all: readonly StoredFinding[], id: string): StoredFinding[] => all.filter((each) => each.id === id);
  const open = await pMap(
    new Set([...fresh, ...earlier].map(({ id }) => id)),
    (id) => openUnder(review, withId(fresh, id), withId(earlier, id)),
    { concurrency: sites.sanitized.machine.jobs },
  );
  const findings = open.flat();

  // In another clone, a known crash has no witness until a search finds it again.
  const unpublished = findings.filter(({ id }) => verdicts.get(id)?.verdict === 'known' && !verdicts.get(id)?.witness);
  const witnesses = Object.fromEntries(unpublished.map(({ id, source }) => [id, source]));
  return { ...recordWith(review, stored, findings), privateWitnesses: { ...witnesses, ...stored.privateWitnesses } };
}
