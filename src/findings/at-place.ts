// Chooses, of all that a search broke, what best fits a report that names its place.
import { extensionOf } from '../program/language.js';
import { weightOf } from '../program/sequence.js';
import { type Aim, NEARNESS, nearnessOf } from '../search/aim.js';
import type { Suspect } from '../search/attack/ledger.js';
import { type Indictment, indict } from './charges.js';
import { confirm } from './confirm.js';
import { type Finding, idOf } from './finding.js';
import type { Court } from './reduce.js';
import type { Trial } from './triage.js';

export interface Place {
  /** At the named place alone. */
  readonly aim: Aim;
  /** Of the functions there. */
  readonly names: readonly string[];
  /** Whether the report speaks of a crash. */
  readonly isCrash: boolean;
}

interface Near {
  readonly charge: Indictment;
  readonly nearness: number;
}

/** Of one key, and of the charges whose witnesses are built. */
const MOST = { suspects: 5, built: 6 };
const BASES = ['declared', 'stated', 'law', 'implied'];

async function nearest(court: Court, trial: Trial, { aim }: Place, suspects: readonly Suspect[]): Promise<Near[]> {
  const found: Near[] = [];
  for (const suspect of suspects.slice(0, MOST.suspects)) {
    const charge = await indict(court, suspect, trial.ledger.tally(suspect.key), trial.endings);
    if (!charge || trial.retired.has(idOf(charge.family))) continue;
    const { features } = await court.trace(charge.exhibit.sequence);
    // A run that was cut short has no edges. The stack of a crash is looked at later.
    const isCut = charge.kind === 'crash' || charge.kind === 'hang';
    const nearness = isCut ? NEARNESS.function : nearnessOf(aim, features);
    if (nearness >= NEARNESS.function) found.push({ charge, nearness });
    if (nearness === NEARNESS.line && !charge.doubt) break;
  }
  return found;
}

/** The lower the better, the first number counting most. */
function rankOf({ isCrash }: Place, { charge: { kind, doubt, rule, test }, nearness }: Near): number[] {
  const isWrongResult = kind === 'contract' || kind === 'relation';
  return [
    Number(isCrash ? kind !== 'crash' : !isWrongResult),
    Number(doubt !== undefined),
    Number(rule?.support.doubt !== undefined),
    -nearness,
    BASES.indexOf(rule?.support.basis ?? 'stated'),
    weightOf(test.sequence),
  ];
}

/** The confirmed ones, the best first. The last may be one with no doubt, and no other is. */
export async function triageAt(court: Court, trial: Trial, place: Place): Promise<Finding[]> {
  const leadsThere = ({ kind, steps }: Suspect): boolean =>
    kind === 'contract' || kind === 'relation' || steps.some(({ op }) => place.aim.entries.includes(op));
  const cases = trial.ledger.cases().map((suspects) => suspects.filter(leadsThere));
  const ranked = (await Promise.all(cases.map((suspects) => nearest(court, trial, place, suspects))))
    .flat()
    .map((near) => ({ charge: near.charge, rank: rankOf(place, near) }))
    .sort((a, b) => a.rank.map((each, index) => each - (b.rank[index] ?? 0)).find(Boolean) ?? 0)
    .filter(({ charge }, index, all) => all.findIndex((each) => each.charge.test.id === charge.test.id) === index);
  const confirmed: Finding[] = [];
  for (const [index, { charge }] of ranked.slice(0, MOST.built).entries()) {
    if (charge.doubt && charge.kind !== 'crash' && confirmed.length > 0) continue;
    const file = `witness_${index}${extensionOf(trial.sites.sanitized.library)}`;
    const found = await confirm(court.docket.fair, trial.sites, charge, file);
    const isElsewhere = found?.kind === 'crash' && !found.stack?.some((name) => place.names.includes(name));
    if (!found || isElsewhere || trial.retired.has(found.id)) continue;
    // The report itself says that a crash here is a fault.
    const doubt = found.kind === 'crash' && place.isCrash ? undefined : found.doubt;
    confirmed.push({ ...found, doubt, also: [] });
    if (!doubt) break;
  }
  return confirmed;
}
