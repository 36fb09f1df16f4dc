// Chooses, of all that a search broke, what best fits a report that names its place.
import { extensionOf } from '../program/language.js';
import { weightOf } from '../program/sequence.js';
import { type Aim, NEARNESS, nearnessOf } from '../search/aim/aim.js';
import type { Suspect } from '../search/attack/ledger.js';
import { type Indictment, indict } from './assess.js';
import { confirm } from './confirm.js';
import { type Finding, idOf } from './finding.js';
import type { Court } from './reduce.js';
import type { Trial } from './triage.js';

export interface Place {
  /** At the named place alone. */
  readonly aim: Aim;
  /** The functions there. */
  readonly spans: readonly { readonly file: string; readonly first: number; readonly last: number }[];
  /** Whether the report speaks of a crash. */
  readonly isCrash: boolean;
  /** Crashes of calls that ran the place until they were passed a null. */
  readonly nulls: readonly Suspect[];
}

interface Near {
  readonly charge: Indictment;
  readonly nearness: number;
  readonly isNullTrial: boolean;
}

/** Suspects of one key, and witnesses of one kind. */
const MOST = { suspects: 5, built: 4 };
const BASES = ['declared', 'stated', 'law', 'implied'];

async function nearest(
  court: Court,
  trial: Trial,
  { aim, nulls }: Place,
  suspects: readonly Suspect[],
): Promise<Near[]> {
  const found: Near[] = [];
  for (const suspect of suspects.slice(0, MOST.suspects)) {
    const charge = await indict(court, suspect, trial.ledger.tally(suspect.key), trial.endings);
    if (!charge || trial.retired.has(idOf(charge.family))) continue;
    if (charge.doubt && (charge.kind === 'leak' || charge.kind === 'hang')) break;
    const { features } = await court.trace(charge.exhibit.sequence);
    // A run that was cut short has no edges. The stack of a crash is looked at later.
    const isCut = charge.kind === 'crash' || charge.kind === 'hang';
    const nearness = isCut ? NEARNESS.function : nearnessOf(aim, features);
    if (nearness >= NEARNESS.function) found.push({ charge, nearness, isNullTrial: nulls.includes(suspect) });
    if (nearness === NEARNESS.line && !charge.doubt) break;
  }
  return found;
}

/** The lower the better, the first number counting most. */
function rankOf({ isCrash, aim }: Place, { charge: { kind, doubt, rule, test, functions }, nearness }: Near): number[] {
  const isWrongResult = kind === 'contract' || kind === 'relation';
  return [
    kind === 'crash' ? (isCrash ? 0 : 2) : isWrongResult ? 1 : 3,
    kind === 'crash' ? aim.entries.indexOf(functions[0] ?? '') : 0,
    Number(doubt !== undefined),
    Number(rule?.support.doubt !== undefined),
    -nearness,
    BASES.indexOf(rule?.support.basis ?? 'stated'),
    weightOf(test.sequence),
  ];
}

/** The confirmed ones, the best first. The last may be one with no doubt, and no other is. */
export async function triageAt(court: Court, trial: Trial, place: Place): Promise<Finding[]> {
  const leadsThere = ({ kind, key }: Suspect): boolean =>
    kind === 'contract' || kind === 'relation' || place.aim.entries.includes(key);
  const cases = [...place.nulls.map((each) => [each]), ...trial.ledger.cases()].map((suspects) =>
    suspects.filter(leadsThere),
  );
  const ranked = (await Promise.all(cases.map((suspects) => nearest(court, trial, place, suspects))))
    .flat()
    .map((near) => ({ ...near, rank: rankOf(place, near) }))
    .sort((a, b) => a.rank.map((each, index) => each - (b.rank[index] ?? 0)).find(Boolean) ?? 0)
    .filter(({ charge }, index, all) => all.findIndex((each) => each.charge.test.id === charge.test.id) === index);
  const isThere = ({ file, line }: NonNullable<Finding['stack']>[number]): boolean =>
    place.spans.some((span) => span.file === file && span.first <= line && line <= span.last);
  const [confirmed, built] = [[] as Finding[], [] as Finding['kind'][]];
  for (const [index, { charge, isNullTrial }] of ranked.entries()) {
    // The report itself says that a crash at its place is a fault.
    const isBacked = charge.kind === 'crash' && place.isCrash;
    const spent = built.filter((kind) => kind === charge.kind).length;
    if (spent >= MOST.built || (charge.doubt && !isBacked && confirmed.length > 0)) continue;
    built.push(charge.kind);
    const file = `witness_${index}${extensionOf(trial.sites.sanitized.library)}`;
    const found = await confirm(court.docket.fair, trial.sites, charge, file);
    const isElsewhere = found?.kind === 'crash' && !found.stack?.some(isThere);
    if (!found || (isElsewhere && !isNullTrial) || trial.retired.has(found.id)) continue;
    const doubt = isElsewhere ? 'the crash is not in the reported function' : isBacked ? undefined : found.doubt;
    confirmed.push({ ...found, doubt, also: [] });
    if (!doubt) break;
  }
  return confirmed;
}
