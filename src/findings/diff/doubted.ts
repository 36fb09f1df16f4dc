// Crashes, hangs and leaks of new functions that a run would doubt. A review shows them, unless the calls are to blame.
import { quotesOf } from '../../contracts/docs/phrases.js';
import * as blame from '../blame.js';
import { type Indictment, indict } from '../assess.js';
import { confirm, type Sites } from '../confirm.js';
import { type Finding, idOf } from '../finding.js';
import type { Court } from '../reduce.js';
import { knownIds, retiredIds, type Verdicts } from '../verdicts.js';
import { extensionOf } from '../../program/language.js';
import { irregularity } from '../../search/attack/irregular.js';
import type { Suspect } from '../../search/attack/ledger.js';
import type { Endings } from '../../search/endings.js';

export interface Doubting {
  /** The most telling of each function first. */
  readonly suspects: readonly Suspect[];
  /** What is already reported without a doubt. */
  readonly found: readonly Finding[];
  readonly isNew: (name: string) => boolean;
  readonly endings: Endings;
  readonly sites: Sites;
  readonly verdicts: Verdicts;
}

/** Of one function and one way of ending. */
const MOST_SUSPECTS = 6;
const STOPPED = /Assertion|ABRT|ended with status/;
const SAYS_IT_STOPS = /\b(abort(s|ed)?|asserts|panics|exits|terminates|(never|not) returns?)\b/i;

/** It crashed, and no call of it was seen to return. A call that leaked did return. */
export function neverReturned(endings: Endings, name: string): boolean {
  const { crash, clean, leak } = endings.get(name) ?? {};
  return Boolean(crash) && !clean && !leak;
}

/** Whether the failing call has an argument that is a guess, or one that the docs may forbid. */
async function isCallMisused(court: Court, { kind, exhibit }: Indictment): Promise<boolean> {
  const { fair } = court.docket;
  const callable = fair.get(exhibit.focus.op);
  const reason =
    irregularity(fair, exhibit.sequence.steps) ??
    blame.guesswork(fair, exhibit.focus) ??
    (kind === 'leak'
      ? (blame.droppedResult(fair, exhibit) ?? (await blame.refusedRelease(court, exhibit)))
      : (blame.demandOf(callable) ??
        blame.hookOf(fair, callable) ??
        (await blame.unknownRelease(court, exhibit)) ??
        (await blame.countsGroups(court, exhibit))));
  return reason !== undefined;
}

/** Whether the sequence holds a guess or an extreme. That cannot explain a function that fails in every sequence. */
function isSequenceRisky({ docket: { fair } }: Court, { kind, exhibit: { sequence, focus } }: Indictment): boolean {
  const isExtreme = sequence.steps.some(({ args }) =>
    args.some((arg) => arg.kind !== 'constant' && Math.abs(fair.valueOf(arg) ?? 0) > blame.LARGEST_ORDINARY),
  );
  return (
    isExtreme ||
    sequence.steps.some((step) => blame.guesswork(fair, step)) ||
    blame.sharedOwnership(fair, sequence.steps, kind) !== undefined ||
    (kind === 'hang' && sequence.steps.some(blame.isMuchWork)) ||
    (kind === 'crash' && blame.isUncheckedOperator(focus.op))
  );
}

/** The first fault that these suspects of one function bear out, or `excused` if the docs or the user allow it. */
async function faultAmong(
  court: Court,
  { isNew, endings, sites, verdicts }: Doubting,
  suspects: readonly Suspect[],
): Promise<Finding | 'excused' | undefined> {
  const { fair } = court.docket;
  const settled = new Set([...retiredIds(verdicts), ...knownIds(verdicts)]);
  for (const suspect of suspects.filter(({ isRegular }) => isRegular).slice(0, MOST_SUSPECTS)) {
    const charge = await indict(court, suspect, { held: 0, broken: 0, excused: 0 }, endings);
    if (!charge) continue;
    const { sequence, focus } = charge.exhibit;
    if (settled.has(idOf(charge.family))) return 'excused';
    if (![focus, ...sequence.steps].some(({ op }) => isNew(op)) || (await isCallMisused(court, charge))) continue;
    if (!neverReturned(endings, focus.op) && isSequenceRisky(court, charge)) continue;
    const found = await confirm(fair, sites, charge, `doubted${extensionOf(sites.sanitized.library)}`);
    if (!found || found.hasBadArgument) continue;
    const isMeant =
      STOPPED.test(found.happened) && quotesOf(fair.get(focus.op)).some(({ text }) => SAYS_IT_STOPS.test(text));
    return isMeant || settled.has(found.id) ? 'excused' : { ...found, also: [] };
  }
  return undefined;
}

/** `untried` are the new functions that never returned, and for which no crash can be held against the library. */
export async function doubtedFaults(
  court: Court,
  doubting: Doubting,
): Promise<{ faults: Finding[]; untried: string[] }> {
  const { suspects, found, isNew, endings } = doubting;
  const told = new Set(found.flatMap((each) => [each, ...each.also].map(({ key }) => key)));
  const keyOf = ({ kind, key }: Suspect): string => `${kind}(${key})`;
  const troubles = suspects.filter(({ kind }) => kind === 'crash' || kind === 'hang' || kind === 'leak');
  const faults: Finding[] = [];
  for (const key of new Set(troubles.map(keyOf))) {
    if (told.has(key)) continue;
    const fault = await faultAmong(
      court,
      doubting,
      troubles.filter((each) => keyOf(each) === key),
    );
    if (fault !== undefined) told.add(key);
    if (typeof fault === 'object' && ![...found, ...faults].some(({ id }) => id === fault.id)) faults.push(fault);
  }
  const isUntried = (name: string): boolean =>
    isNew(name) && neverReturned(endings, name) && !told.has(`crash(${name})`);
  return { faults, untried: [...endings.keys()].filter(isUntried).sort() };
}
