// Shrinks a suspect to the least that still shows the same thing.
import { bindClaim } from '../program/bind.js';
import { refsIn } from '../program/expression.js';
import { FAIL_ALLOCATION } from '../program/helpers.js';
import { withCleanup } from '../program/lifetimes.js';
import { hasBit, settle, type Trace } from '../program/observation.js';
import { allSteps, type Check, refIn, type Sequence, type Step, without } from '../program/sequence.js';
import { shrink } from '../program/shrink.js';
import type { Base } from '../relations/probe.js';
import type { Rule } from '../relations/relation.js';
import { derive } from '../relations/rules.js';
import type { Docket } from '../search/attack/oracle-set.js';
import { irregularity } from '../search/attack/irregular.js';
import type { Suspect } from '../search/attack/ledger.js';
import { checkVerdicts } from '../search/attack/watch.js';

export interface Court {
  readonly docket: Docket;
  /** Runs under the docket's fair model. */
  trace(sequence: Sequence): Promise<Trace>;
  /** The most runs to spend on shrinking one suspect. */
  readonly effort: number;
}

/** Exactly the steps of a witness, and the claim that fails in it, if it is about one. */
export interface Exhibit {
  readonly sequence: Sequence;
  readonly check?: Check;
  /** The step that it is about. */
  readonly focus: Step;
  /** The sequence that it was derived from. */
  readonly base: Base;
}

const SALTS_TRIED = 3;
/** A run that hangs uses its whole allowance of work, so it gets this many times fewer. */
const HANG_COST = 6;
const hasEnded = ({ ending }: Trace): boolean => ending === 'clean' || ending === 'leak';
const ranThrough = (trace: Trace): boolean => hasEnded(trace) && trace.thrown.length === 0;

/** `attempt` gives the exhibit for some steps, if they still show the fault. A fair exhibit is never traded for an unfair one. */
async function shrunk(
  court: Court,
  suspect: Suspect,
  attempt: (steps: readonly Step[]) => Promise<Exhibit | undefined>,
): Promise<Exhibit | undefined> {
  const { fair } = court.docket;
  const isFair = ({ sequence }: Exhibit): boolean => irregularity(fair, sequence.steps) === undefined;
  let best = await attempt(suspect.steps);
  const keeps = async (steps: readonly Step[]): Promise<readonly Step[] | undefined> => {
    const exhibit = await attempt(steps);
    if (!exhibit || (best && isFair(best) && !isFair(exhibit))) return undefined;
    best = exhibit;
    return exhibit.base.steps;
  };
  if (best)
    await shrink(fair, best.base.steps, keeps, suspect.kind === 'hang' ? court.effort / HANG_COST : court.effort, true);
  return best;
}

export function reducePromise(court: Court, suspect: Suspect): Promise<Exhibit | undefined> {
  const { fair } = court.docket;
  return shrunk(court, suspect, async (steps) => {
    const [proposed, focus] = [withCleanup(fair, steps), steps.at(-1)];
    const index = court.docket.promiseKeys(focus?.op ?? '').indexOf(suspect.key);
    const promise = focus && fair.get(focus.op).contract.ensures[index];
    if (!focus || !promise) return undefined;
    const trace = await court.trace(proposed);
    const isBroken = trace.verdicts.some(
      ({ at, of, broken }) => of === 'promises' && at === steps.length - 1 && hasBit(broken, index),
    );
    const sequence = settle(proposed, trace);
    const check = { ...bindClaim(fair, focus, promise), step: focus.id, label: promise.topic };
    return isBroken && ranThrough(trace)
      ? { sequence, check, focus, base: { ...suspect, steps: sequence.steps } }
      : undefined;
  });
}

/** The steps that share a value, directly or not, with those that are wanted. */
function connected(steps: readonly Step[], wanted: ReadonlySet<number>): Step[] {
  const ids = new Set(wanted);
  for (let size = -1; size < ids.size; ) {
    size = ids.size;
    for (const { id, args } of steps) {
      const linked = [id, ...args.flatMap((arg) => refIn(arg)?.step ?? [])];
      if (linked.some((each) => ids.has(each))) for (const each of linked) ids.add(each);
    }
  }
  return steps.filter(({ id }) => ids.has(id));
}

/** The first check that a rule's sequence for this base breaks, with only the steps that it needs. */
export async function breach(court: Court, rule: Rule, base: Base, label?: string): Promise<Exhibit | undefined> {
  const derived = derive(court.docket.survey, rule, base);
  const trace = derived && (await court.trace(derived.sequence));
  if (!derived || !trace || !hasEnded(trace) || court.docket.survey.isUpset(derived.sequence, trace)) return undefined;
  const check = checkVerdicts(derived.sequence, trace).broken.find(
    (each) => label === undefined || each.label === label,
  );
  const { steps } = settle(derived.sequence, trace);
  const focus = steps.find(({ op }) => op === rule.members[0]) ?? steps[0];
  if (!check || !focus) return undefined;
  // A call is skipped if an object that it needs is NULL. What was to follow from that call then need not hold.
  const planned = derived.sequence.steps;
  const own = planned
    .slice(0, planned.findIndex(({ id }) => id === check.step) + 1)
    .findLast(({ op }) => op === rule.members[0]);
  if (own && !steps.some(({ id }) => id === own.id)) return undefined;
  const needed = new Set(refsIn(check.given, check.holds).map(({ step }) => step));
  const upToCheck = steps.slice(0, steps.findIndex(({ id }) => id === check.step) + 1);
  const isNeeded = ({ id }: Step): boolean => !derived.looks.has(id) || needed.has(id) || id === check.step;
  const lean = without(upToCheck, (step) => !isNeeded(step));
  // Steps can also meet in a file, or in the allocator.
  const meetOutside = lean.some(
    ({ op }) =>
      op === FAIL_ALLOCATION ||
      court.docket.fair.get(op).contract.roles.some((role) => role.kind === 'bytes' && role.style === 'path'),
  );
  for (const kept of [meetOutside ? lean : connected(lean, needed), upToCheck]) {
    const last =
      kept.findLast(({ id }) => needed.has(id) || (id === check.step && !derived.looks.has(id))) ?? kept.at(-1);
    const moved = { ...check, step: last?.id ?? check.step };
    const sequence = {
      ...withCleanup(court.docket.fair, kept.slice(0, kept.findIndex((step) => step === last) + 1)),
      checks: [moved],
    };
    if ([...needed].some((id) => !sequence.steps.some((step) => step.id === id))) continue;
    const again = await court.trace(sequence);
    if (!ranThrough(again) || checkVerdicts(sequence, again).broken.length === 0) continue;
    // What fails without the rule's own call is some state of the whole library.
    const isAboutIt =
      !steps.some(({ op }) => op === rule.members[0]) || sequence.steps.some(({ op }) => op === focus.op);
    return isAboutIt ? { sequence: settle(sequence, again), check: moved, focus, base } : undefined;
  }
  return undefined;
}

export async function reduceRelation(court: Court, rule: Rule, suspect: Suspect): Promise<Exhibit | undefined> {
  let { salt } = suspect;
  const exhibit = await shrunk(court, suspect, async (steps) => {
    for (let turn = 0; turn < SALTS_TRIED; turn++) {
      const found = await breach(court, rule, { steps, anchor: suspect.anchor, salt: salt + turn }, suspect.label);
      if (!found) continue;
      salt += turn;
      return found;
    }
    return undefined;
  });
  // Two runs that differ even when they do the same depend on something that the relation does not know.
  const control = exhibit && derive(court.docket.survey, rule, exhibit.base, true);
  const isTwin =
    control &&
    exhibit &&
    JSON.stringify(control.sequence) !== JSON.stringify(derive(court.docket.survey, rule, exhibit.base)?.sequence);
  const isUnstable =
    control &&
    isTwin &&
    checkVerdicts(control.sequence, await court.trace(control.sequence)).broken.some(
      ({ label }) => label === suspect.label,
    );
  return isUnstable ? undefined : exhibit;
}

export function reduceTrouble(court: Court, suspect: Suspect): Promise<Exhibit | undefined> {
  return shrunk(court, suspect, async (steps) => {
    const proposed = withCleanup(court.docket.fair, steps);
    const trace = await court.trace(proposed);
    const sequence = settle(proposed, trace);
    const focus = suspect.kind === 'leak' ? sequence.steps.at(-1) : allSteps(proposed)[trace.at];
    if (
      !focus ||
      trace.ending !== suspect.kind ||
      trace.whileReading ||
      trace.thrown.length > 0 ||
      (suspect.kind !== 'leak' && focus.op !== suspect.key)
    )
      return undefined;
    const end = sequence.steps.indexOf(focus);
    const ran =
      suspect.kind === 'leak' || end < 0 ? sequence : withCleanup(court.docket.fair, sequence.steps.slice(0, end + 1));
    return { sequence: ran, focus, base: { ...suspect, steps: ran.steps } };
  });
}
