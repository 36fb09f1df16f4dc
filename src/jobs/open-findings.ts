// A finding stays open until its witness passes or the user gives a verdict, however short the later searches are.
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pMap from 'p-map';
import type { Sites } from '../findings/confirm.js';
import { idOf } from '../findings/finding.js';
import type { Verdicts } from '../findings/verdicts.js';
import { statusOfWitness, type WitnessStatus } from '../findings/known.js';
import { knownIds, retiredIds } from '../findings/verdicts.js';
import { withCleanup } from '../program/lifetimes.js';
import { storedSequences } from '../program/stored-steps.js';
import { firstMisuse } from '../program/validate.js';
import type { Harness } from '../runner/harness.js';
import { withRunner } from '../runner/runner.js';
import { Docket } from '../search/attack/docket.js';
import { type FindingsRecord, type ListName, LISTS, type StoredFinding } from '../store/finding-record.js';
import { loadFindings } from '../store/findings.js';
import { freshFolder } from '../system/files.js';
import { contractsHash, type Destination, entryOf, inList, recordWith } from './finding-entries.js';
import type { Investigation } from './investigate.js';
import { type Project, siteFor } from './open.js';
import type { Progress } from './progress.js';

export interface Review extends Destination {
  readonly verdicts: Verdicts;
  readonly sites: Sites;
  /** What this job found. Without a search, it has neither a model nor rules. */
  readonly found: Pick<Investigation, ListName> & Partial<Pick<Investigation, 'model' | 'rules' | 'knowledge'>>;
  readonly harness: Harness | undefined;
  /** Whether this job is `holdfast unit`. If not, `inside` builds the project as that does. */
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
  { sites, inside }: Review,
  { source, witness, needsSanitizers, isInternal }: StoredFinding,
): Promise<WitnessStatus> {
  const name = needsSanitizers ? 'sanitized' : 'optimized';
  const folder = await freshFolder(sites[name].folder, 'replay-');
  await writeFile(join(folder, basename(witness)), source);
  const status = await statusOfWitness({ ...sites[name], folder }, basename(witness));
  return status === 'does not build' && isInternal && inside
    ? statusOfWitness(await siteFor(await inside(), name, folder), basename(witness))
    : status;
}

/** Whether the user has withdrawn the rule that it breaks, or forbidden its calls. Undefined if this job cannot tell. */
async function isRuledOut(review: Review, entry: StoredFinding): Promise<boolean | undefined> {
  const { model, rules = [] } = review.found;
  if (entry.contracts === undefined || entry.contracts === contractsHash(review, entry.source)) return false;
  if (!model || !review.harness || !entry.functions.every((name) => model.find(name))) return undefined;
  const [steps] = storedSequences([entry.steps], model.constants);
  if (!steps) return true;
  if (!steps.every(({ op }) => model.find(op))) return undefined;
  const docket = new Docket(model, { declared: [], dropped: [] });
  const keys = [...rules.map(({ key }) => key), ...entry.functions.flatMap((name) => docket.promiseKeys(name))];
  const isRule = entry.kind === 'contract' || entry.kind === 'relation';
  if ((isRule && !keys.includes(entry.key ?? '')) || firstMisuse(docket.fair, steps)) return true;
  const [trace] = await withRunner(review.harness, (runner) =>
    runner.trace(docket.fair, [withCleanup(docket.fair, steps)], { alone: true }),
  );
  return trace?.ending === 'misuse';
}

/** The record of findings after this job: what it found, and every earlier one that is still open. */
export async function reviewFindings(review: Review): Promise<FindingsRecord> {
  const { out, library, verdicts, found, inside, progress } = review;
  const stored = loadFindings(out);
  const retired = retiredIds(verdicts);
  const covered = [...(found.knowledge?.present ?? knownIds(verdicts))];
  const idsOf = ({ id, rule }: Pick<StoredFinding, 'id' | 'rule'>): string[] => [id, idOf(rule)];
  const asKnown = (entry: Parameters<typeof inList>[1]): StoredFinding =>
    inList(
      review,
      { ...entry, knownAs: covered },
      'known',
      verdicts.get(entry.id)?.why ?? 'It seems to have the same cause as a known finding.',
    );

  const fresh = LISTS.flatMap((list) =>
    found[list].map((finding) => {
      const entry = { ...entryOf(review, finding), isInternal: inside === undefined };
      return list === 'known' ? asKnown(entry) : inList(review, entry, list, finding.doubt);
    }),
  );

  /** Undefined once it is closed. */
  const carried = async (entry: StoredFinding): Promise<StoredFinding | undefined> => {
    const status = await replay(review, entry);
    if (entry.library !== library.name && status === 'does not build') return entry;
    if (status === 'passes')
      return void (entry.list === 'findings' && progress.note(`${entry.id} is fixed: its witness passes`));
    if (status !== 'fails' && verdicts.get(entry.id)?.verdict === 'fixed') return undefined;
    const { list, knownAs = [] } = entry;
    const isKnown =
      idsOf(entry).some((id) => covered.includes(id)) ||
      (list === 'known' &&
        covered.length > 0 &&
        !verdicts.has(entry.id) &&
        knownAs.every((id) => covered.includes(id)));
    if (isKnown) return asKnown(entry);
    const ruledOut = await isRuledOut(review, entry);
    const doubt = ruledOut
      ? RULED_OUT
      : (entry.doubt ?? (ruledOut === undefined && entry.remark === RULED_OUT ? RULED_OUT : undefined));
    const stamped = ruledOut === false ? { ...entry, contracts: contractsHash(review, entry.source) } : entry;
    return inList(review, stamped, doubt ? 'doubtful' : 'findings', doubt ?? UNTESTED[status]);
  };

  const earlier = stored.findings.filter((entry) => !idsOf(entry).some((id) => retired.has(id)));
  /** Of one id: an earlier witness is tried only while there is no newer and surer one that fails. */
  const reviewId = async (id: string): Promise<StoredFinding[]> => {
    const open = fresh.filter((each) => each.id === id);
    const waiting = earlier.filter(
      (each) => each.id === id && !open.some(({ source, doubt }) => (source === each.source && !doubt) || each.doubt),
    );
    for (const entry of waiting) {
      const isHidden = open.some(({ list }) => list !== 'doubtful');
      const kept = isHidden ? entry : await carried(entry);
      if (kept) open.push(kept);
    }
    const isFirstDoubtful = open[0]?.list === 'doubtful';
    const sure = open.filter(({ list }) => list !== 'doubtful');
    return isFirstDoubtful && sure.length > 0 ? sure : open;
  };
  if (earlier.length > 0) progress.status('Running the witnesses of earlier findings');
  const ids = [...new Set([...fresh, ...earlier].map(({ id }) => id))];
  const findings = (await pMap(ids, reviewId, { concurrency: review.sites.sanitized.machine.jobs })).flat();

  // In another clone, a known crash has no witness until a search finds it again.
  const known = findings.filter(({ id, list }) => list === 'known' && verdicts.has(id) && !verdicts.get(id)?.witness);
  const privateWitnesses = {
    ...Object.fromEntries(known.map(({ id, source }) => [id, source])),
    ...stored.privateWitnesses,
  };
  return { ...recordWith(review, stored, findings), privateWitnesses };
}
