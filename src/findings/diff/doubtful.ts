// Crashes, hangs and leaks of new functions that a run would doubt. A review shows them, unless the calls are to blame.
import { quotesOf } from '../../contracts/docs/phrases.js';
import * as blame from '../blame.js';
import { assess, type Assessment } from '../assess.js';
import { confirm } from '../confirm.js';
import { endingKey, type Finding, idOf, isBadEnding } from '../finding.js';
import type { TriageContext } from '../reduce.js';
import type { WitnessSites } from '../run-witness.js';
import { knownIds, retiredIds, type UserVerdicts } from '../verdicts.js';
import { irregularity } from '../../search/oracles/irregular.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { Endings } from '../../search/endings.js';

export interface DoubtfulSearch {
  /** For each function, in the order in which to try them. */
  readonly violations: readonly Violation[];
  /** What is already reported without a doubt. */
  readonly found: readonly Finding[];
  readonly isNew: (name: string) => boolean;
  readonly endings: Endings;
  readonly sites: WitnessSites;
  readonly verdicts: UserVerdicts;
}

/** How many violations of one function and one way of ending are tried. */
const MOST_VIOLATIONS = 6;
const SAYS_IT_STOPS = /\b(abort(s|ed)?|asserts|panics|exits|terminates|(never|not) returns?)\b/i;

/** It crashed, and no call of it was seen to return. A call that leaked did return. */
export function neverReturned(endings: Endings, name: string): boolean {
  const { crash, clean, leak } = endings.get(name) ?? {};
  return Boolean(crash) && !clean && !leak;
}

/** Whether the failing call has an argument that is a guess, or one that the docs may forbid. */
async function isCallMisused(context: TriageContext, { kind, reproducer }: Assessment): Promise<boolean> {
  const { intended } = context.oracles;
  const callable = intended.get(reproducer.focus.op);
  const reason =
    irregularity(intended, reproducer.sequence.steps) ??
    blame.guesswork(intended, reproducer.focus) ??
    (kind === 'leak'
      ? (blame.droppedResult(intended, reproducer) ?? (await blame.refusedRelease(context, reproducer)))
      : (blame.demandOf(callable) ??
        blame.hookOf(intended, callable) ??
        (await blame.unknownRelease(context, reproducer)) ??
        (await blame.countsGroups(context, reproducer))));
  return reason !== undefined;
}

/** Whether the sequence holds a guess or an extreme. That cannot explain a function that fails in every sequence. */
function isSequenceRisky(
  { oracles: { intended } }: TriageContext,
  { kind, reproducer: { sequence, focus } }: Assessment,
): boolean {
  const isExtreme = sequence.steps.some(({ args }) =>
    args.some((arg) => arg.kind !== 'constant' && Math.abs(intended.valueOf(arg) ?? 0) > blame.LARGEST_ORDINARY),
  );
  return (
    isExtreme ||
    sequence.steps.some((step) => blame.guesswork(intended, step)) ||
    blame.sharedOwnership(intended, sequence.steps, kind) !== undefined ||
    (kind === 'hang' && sequence.steps.some(blame.isMuchWork)) ||
    (kind === 'crash' && blame.isUncheckedOperator(focus.op))
  );
}

/** The first fault that these violations of one function show, or `excused` if the docs or the user allow it. */
async function faultAmong(
  context: TriageContext,
  { isNew, endings, sites, verdicts }: DoubtfulSearch,
  violations: readonly Violation[],
): Promise<Finding | 'excused' | undefined> {
  const { intended } = context.oracles;
  const settled = new Set([...retiredIds(verdicts), ...knownIds(verdicts)]);
  for (const violation of violations.filter(({ isRegular }) => isRegular).slice(0, MOST_VIOLATIONS)) {
    const defect = await assess(context, violation, { held: 0, broken: 0, excused: 0 }, endings);
    if (!defect) continue;
    const { sequence, focus } = defect.reproducer;
    if (settled.has(idOf(defect.family))) return 'excused';
    if (![focus, ...sequence.steps].some(({ op }) => isNew(op)) || (await isCallMisused(context, defect))) continue;
    if (!neverReturned(endings, focus.op) && isSequenceRisky(context, defect)) continue;
    const found = await confirm(intended, { sites, purpose: 'new fault' }, defect, 'doubted');
    if (!found || found.hasBadArgument) continue;
    const isMeant = found.isDeliberate && quotesOf(intended.get(focus.op)).some(({ text }) => SAYS_IT_STOPS.test(text));
    return isMeant || settled.has(found.id) ? 'excused' : found;
  }
  return undefined;
}

/** `untried` are the new functions that never returned, and of which every crash may be the caller's doing. */
export async function doubtfulFaults(
  context: TriageContext,
  search: DoubtfulSearch,
): Promise<{ faults: Finding[]; untried: string[] }> {
  const { violations, found, isNew, endings } = search;
  const reported = new Set(found.flatMap((each) => [each, ...each.also].map(({ key }) => key)));
  const keyOf = ({ kind, key }: Violation): string => endingKey(kind, key);
  const badEndings = violations.filter(({ kind }) => isBadEnding(kind));
  const faults: Finding[] = [];
  for (const key of new Set(badEndings.map(keyOf))) {
    if (reported.has(key)) continue;
    const fault = await faultAmong(
      context,
      search,
      badEndings.filter((each) => keyOf(each) === key),
    );
    if (fault !== undefined) reported.add(key);
    if (typeof fault === 'object' && ![...found, ...faults].some(({ id }) => id === fault.id)) faults.push(fault);
  }
  const isUntried = (name: string): boolean =>
    isNew(name) && neverReturned(endings, name) && !reported.has(endingKey('crash', name));
  return { faults, untried: [...endings.keys()].filter(isUntried).sort() };
}
