// Chooses, of all that a search broke, what best fits a report that names its place.
import { weightOf } from '../program/sequence.js';
import { type Aim, NEARNESS, nearnessOf } from '../search/aim/aim.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { type Assessment, assess } from './assess.js';
import { confirm } from './confirm.js';
import { type Finding, idOf } from './finding.js';
import type { TriageContext } from './reduce.js';
import type { Trial } from './triage.js';

export interface Place {
  /** At the named place alone. */
  readonly aim: Aim;
  /** The functions there. */
  readonly spans: readonly { readonly file: string; readonly first: number; readonly last: number }[];
  /** Whether the report speaks of a crash. */
  readonly isCrash: boolean;
  /** Crashes of calls that ran the place until they were passed a null. */
  readonly nulls: readonly Violation[];
}

interface Near {
  readonly defect: Assessment;
  readonly nearness: number;
  readonly isNullTrial: boolean;
}

/** Suspects of one key, and witnesses of one kind. */
const MOST = { violations: 5, built: 4 };
const BASES = ['declared', 'stated', 'law', 'implied'];

async function nearest(
  context: TriageContext,
  trial: Trial,
  { aim, nulls }: Place,
  violations: readonly Violation[],
): Promise<Near[]> {
  const found: Near[] = [];
  for (const violation of violations.slice(0, MOST.violations)) {
    const defect = await assess(context, violation, trial.violationLog.tally(violation.key), trial.endings);
    if (!defect || trial.retired.has(idOf(defect.family))) continue;
    if (defect.doubt && (defect.kind === 'leak' || defect.kind === 'hang')) break;
    const { features } = await context.trace(defect.reproducer.sequence);
    // A run that was cut short has no edges. The stack of a crash is looked at later.
    const isCut = defect.kind === 'crash' || defect.kind === 'hang';
    const nearness = isCut ? NEARNESS.function : nearnessOf(aim, features);
    if (nearness >= NEARNESS.function) found.push({ defect, nearness, isNullTrial: nulls.includes(violation) });
    if (nearness === NEARNESS.line && !defect.doubt) break;
  }
  return found;
}

/** The lower the better, the first number counting most. */
function rankOf({ isCrash, aim }: Place, { defect: { kind, doubt, rule, test, functions }, nearness }: Near): number[] {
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
export async function triageAt(context: TriageContext, trial: Trial, place: Place): Promise<Finding[]> {
  const leadsThere = ({ kind, key }: Violation): boolean =>
    kind === 'contract' || kind === 'relation' || place.aim.entries.includes(key);
  const cases = [...place.nulls.map((each) => [each]), ...trial.violationLog.groups()].map((violations) =>
    violations.filter(leadsThere),
  );
  const ranked = (await Promise.all(cases.map((violations) => nearest(context, trial, place, violations))))
    .flat()
    .map((near) => ({ ...near, rank: rankOf(place, near) }))
    .sort((a, b) => a.rank.map((each, index) => each - (b.rank[index] ?? 0)).find(Boolean) ?? 0)
    .filter(({ defect }, index, all) => all.findIndex((each) => each.defect.test.id === defect.test.id) === index);
  const isThere = ({ file, line }: NonNullable<Finding['stack']>[number]): boolean =>
    place.spans.some((span) => span.file === file && span.first <= line && line <= span.last);
  const [confirmed, built] = [[] as Finding[], [] as Finding['kind'][]];
  for (const [index, { defect, isNullTrial }] of ranked.entries()) {
    // The report itself says that a crash at its place is a fault.
    const isBacked = defect.kind === 'crash' && place.isCrash;
    const spent = built.filter((kind) => kind === defect.kind).length;
    if (spent >= MOST.built || (defect.doubt && !isBacked && confirmed.length > 0)) continue;
    built.push(defect.kind);
    const found = await confirm(context.oracles.intended, trial, defect, `witness_${index}`);
    const isElsewhere = found?.kind === 'crash' && !found.stack?.some(isThere);
    if (!found || (isElsewhere && !isNullTrial) || trial.retired.has(found.id)) continue;
    const doubt = isElsewhere ? 'the crash is not in the reported function' : isBacked ? undefined : found.doubt;
    confirmed.push({ ...found, doubt });
    if (!doubt) break;
  }
  return confirmed;
}
