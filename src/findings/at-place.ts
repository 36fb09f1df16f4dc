// Triage for `witness --at`: of all that a search broke, what best fits the place that the report names.
import { firstOfEach } from '../program/lists.js';
import { weightOf } from '../program/sequence.js';
import { type Aim, NEARNESS, nearnessOf } from '../search/aim/aim.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { assess, type Assessment } from './assess.js';
import { confirm } from './confirm.js';
import { type Finding, idOf, isBadEnding } from './finding.js';
import type { TriageContext } from './reduce.js';
import type { TriageRequest } from './triage.js';

export interface ReportedPlace {
  /** An aim at the named place, and at nothing else that the report leads to. */
  readonly aim: Aim;
  /** The lines of the functions at that place. */
  readonly spans: readonly { readonly file: string; readonly first: number; readonly last: number }[];
  /** Whether the report speaks of a crash. */
  readonly isCrash: boolean;
  /** Crashes of calls that ran the place until they were passed a null. */
  readonly nulls: readonly Violation[];
}

interface NearDefect {
  readonly defect: Assessment;
  readonly nearness: number;
  readonly isFromNull: boolean;
}

/** How many violations of one key are assessed, and how many witnesses of one kind are built. */
const MOST = { violations: 5, built: 4 };
const BASES = ['declared', 'stated', 'law', 'implied'];

/** The defects among one key's violations whose calls run the reported function. */
async function nearest(
  context: TriageContext,
  request: TriageRequest,
  { aim, nulls }: ReportedPlace,
  violations: readonly Violation[],
): Promise<NearDefect[]> {
  const found: NearDefect[] = [];
  for (const violation of violations.slice(0, MOST.violations)) {
    const defect = await assess(context, violation, request);
    if (!defect || request.retired.has(idOf(defect.family))) continue;
    if (defect.doubt && (defect.kind === 'leak' || defect.kind === 'hang')) break;
    const { features } = await context.trace(defect.reproducer.sequence);
    // A run that was cut short has no edges. The stack of a crash is looked at later.
    const isCut = defect.kind === 'crash' || defect.kind === 'hang';
    const nearness = isCut ? NEARNESS.function : nearnessOf(aim, features);
    if (nearness >= NEARNESS.function) found.push({ defect, nearness, isFromNull: nulls.includes(violation) });
    if (nearness === NEARNESS.line && !defect.doubt) break;
  }
  return found;
}

/** A key to sort by: the lower the better, and an earlier number counts for more than all later ones. */
function rankOf(
  { isCrash, aim }: ReportedPlace,
  { defect: { kind, doubt, rule, test, functions }, nearness }: NearDefect,
): number[] {
  return [
    kind === 'crash' ? (isCrash ? 0 : 2) : isBadEnding(kind) ? 3 : 1,
    kind === 'crash' ? aim.entries.indexOf(functions[0] ?? '') : 0,
    Number(doubt !== undefined),
    Number(rule?.support.doubt !== undefined),
    -nearness,
    BASES.indexOf(rule?.support.basis ?? 'stated'),
    weightOf(test.sequence),
  ];
}

/** Confirms defects, the best first, and stops at the first that leaves no doubt. */
export async function triageAt(
  context: TriageContext,
  request: TriageRequest,
  place: ReportedPlace,
): Promise<Finding[]> {
  const leadsThere = ({ kind, key }: Violation): boolean =>
    kind === 'contract' || kind === 'relation' || place.aim.entries.includes(key);
  const groups = [...place.nulls.map((each) => [each]), ...request.violationLog.groups()].map((violations) =>
    violations.filter(leadsThere),
  );
  const ranked = (await Promise.all(groups.map((violations) => nearest(context, request, place, violations))))
    .flat()
    .map((near) => ({ ...near, rank: rankOf(place, near) }))
    .sort((a, b) => a.rank.map((each, index) => each - (b.rank[index] ?? 0)).find(Boolean) ?? 0);
  const isThere = ({ file, line }: NonNullable<Finding['stack']>[number]): boolean =>
    place.spans.some((span) => span.file === file && span.first <= line && line <= span.last);
  const [confirmed, built] = [[] as Finding[], [] as Finding['kind'][]];
  for (const [index, { defect, isFromNull }] of firstOfEach(ranked, (each) => each.defect.test.id).entries()) {
    // The report itself says that a crash at its place is a fault.
    const isBacked = defect.kind === 'crash' && place.isCrash;
    const spent = built.filter((kind) => kind === defect.kind).length;
    if (spent >= MOST.built || (defect.doubt && !isBacked && confirmed.length > 0)) continue;
    built.push(defect.kind);
    const found = await confirm(context.oracles.intended, request, defect, `witness_${index}`);
    const isElsewhere = found?.kind === 'crash' && !found.stack?.some(isThere);
    if (!found || (isElsewhere && !isFromNull) || request.retired.has(found.id)) continue;
    const doubt = isElsewhere ? 'the crash is not in the reported function' : isBacked ? undefined : found.doubt;
    confirmed.push({ ...found, doubt });
    if (!doubt) break;
  }
  return confirmed;
}
