// Shrinks a violation to the least that still shows the same thing.
import { bindClaim } from '../program/bind.js';
import { refsIn } from '../program/expression.js';
import { faultLabel } from '../program/fault.js';
import { FAIL_ALLOCATION, TAKE_LOG } from '../program/helpers.js';
import { withCleanup } from '../program/lifetimes.js';
import { holdsForAny } from '../program/lists.js';
import { unrolled } from '../program/loops.js';
import { hasBit, isComplete, settle, type Trace } from '../program/observation.js';
import { allSteps, type Check, refIn, type Sequence, type Step, without, withSources } from '../program/sequence.js';
import { shrink } from '../program/shrink.js';
import type { BaseSequence } from '../relations/relation-test.js';
import type { Rule } from '../relations/relation.js';
import { type Derived, derive } from '../relations/rules.js';
import type { OracleSet } from '../search/oracles/oracle-set.js';
import { libertiesIn } from '../search/oracles/irregular.js';
import { withFewerLiberties } from '../search/oracles/preference.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { checkVerdicts } from '../search/oracles/outcome-checker.js';

export interface TriageContext {
  readonly oracles: OracleSet;
  /** Runs a sequence under the `intended` spec of the oracles. */
  trace(sequence: Sequence): Promise<Trace>;
  /** The most runs to spend on shrinking one violation. */
  readonly effort: number;
}

/** Exactly the steps of a witness, and the claim that fails in it, if it is about one. */
export interface Reproducer {
  readonly sequence: Sequence;
  readonly check?: Check;
  /** The step that it is about. */
  readonly focus: Step;
  /** The sequence that it was derived from. */
  readonly base: BaseSequence;
}

const SALTS_TRIED = 3;
const MOST_UNROLLED = 4;
/** Two random results may agree by chance, so a control runs this often. */
const CONTROLS = 6;
/** A run that hangs uses its whole allowance of work, so it gets this many times fewer. */
const HANG_COST = 6;
const ranThrough = (trace: Trace, throws = 0): boolean => isComplete(trace) && trace.thrown.length === throws;

/**
 * `attempt` gives the reproducer for some steps, if they still show the fault. Each liberty that it takes is then put to
 * the test: if the fault shows without it, it goes. No step of shrinking may add one.
 */
export async function shrunk(
  context: TriageContext,
  violation: Violation,
  attempt: (steps: readonly Step[]) => Promise<Reproducer | undefined>,
): Promise<Reproducer | undefined> {
  const { intended } = context.oracles;
  const isSlow = [violation.kind, violation.label].some((ending) => ending === 'hang' || ending === 'excess');
  const effort = isSlow ? context.effort / HANG_COST : context.effort;
  const first = await attempt(violation.steps);
  if (!first) return undefined;
  let [best, allowed] = [first, libertiesIn(intended, first.sequence.steps).length];
  const keeps = async (steps: readonly Step[], most = allowed): Promise<readonly Step[] | undefined> => {
    const reproducer = await attempt(steps);
    const taken = reproducer ? libertiesIn(intended, reproducer.sequence.steps).length : 0;
    if (!reproducer || taken > most) return undefined;
    [best, allowed] = [reproducer, taken];
    return reproducer.base.steps;
  };
  for (let before = Number.POSITIVE_INFINITY; allowed < before; ) {
    await shrink(intended, best.base.steps, keeps, effort, true);
    before = allowed;
    for (const steps of withFewerLiberties(intended, best.base.steps)) if (await keeps(steps, before - 1)) break;
  }
  return best;
}

export function reducePromise(context: TriageContext, violation: Violation): Promise<Reproducer | undefined> {
  const { intended } = context.oracles;
  return shrunk(context, violation, async (steps) => {
    const [proposed, focus] = [withCleanup(intended, steps), steps.at(-1)];
    const index = context.oracles.promiseKeys(focus?.op ?? '').indexOf(violation.key);
    const promise = focus && intended.get(focus.op).contract.ensures[index];
    if (!focus || !promise) return undefined;
    const trace = await context.trace(proposed);
    const isBroken = trace.verdicts.some(
      ({ at, of, broken }) => of === 'promises' && at === steps.length - 1 && hasBit(broken, index),
    );
    const sequence = settle(proposed, trace);
    const check = { ...bindClaim(intended, focus, promise), step: focus.id, label: promise.topic };
    return isBroken && ranThrough(trace)
      ? { sequence, check, focus, base: { ...violation, steps: sequence.steps } }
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

/** What a judge finds wrong becomes a check, which the harness must then find false too. */
async function withJudgement(context: TriageContext, derived: Derived | undefined): Promise<Derived | undefined> {
  if (!derived?.judge) return derived;
  const { sequence, judge } = derived;
  const trace = await context.trace(sequence);
  const broken = isComplete(trace) ? judge(trace)?.broken : undefined;
  if (broken) return { ...derived, sequence: { ...sequence, checks: [broken] } };
  return sequence.checks?.length ? derived : undefined;
}

/** Tests a relation on `base`. Gives the first check that fails, or the first with this `label`, with only the steps that it needs. */
export async function findCounterexample(
  context: TriageContext,
  rule: Rule,
  base: BaseSequence,
  label?: string,
): Promise<Reproducer | undefined> {
  const derived = await withJudgement(context, derive(context.oracles.traits, rule, base));
  const trace = derived && (await context.trace(derived.sequence));
  if (!derived || !trace || !isComplete(trace) || context.oracles.traits.threwUnsafely(derived.sequence, trace))
    return undefined;
  // A throw would end the witness, so the rule must fail without the calls that threw.
  const threw = trace.thrown.map((at) => derived.sequence.replays?.get(derived.sequence.steps[at]?.id ?? -1));
  const quiet = without(base.steps, ({ id }) => threw.includes(id));
  if (quiet.length < base.steps.length) return findCounterexample(context, rule, { ...base, steps: quiet }, label);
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
  const upToCheck = without(
    steps.slice(0, steps.findIndex(({ id }) => id === check.step) + 1),
    (step) => derived.observerCalls.has(step.id) && trace.thrown.includes(planned.indexOf(step)),
  );
  const sources = withSources(steps, [...needed, check.step]);
  const isNeeded = ({ id }: Step): boolean => !derived.observerCalls.has(id) || sources.has(id);
  const lean = without(upToCheck, (step) => !isNeeded(step));
  // Steps can also meet in a file, in the allocator, or in the log of callbacks.
  const meetOutside = lean.some(
    ({ op }) =>
      op === FAIL_ALLOCATION ||
      op === TAKE_LOG ||
      context.oracles.intended.get(op).contract.roles.some((role) => role.kind === 'bytes' && role.style === 'path'),
  );
  for (const kept of [meetOutside ? lean : connected(lean, needed), upToCheck]) {
    const last =
      kept.findLast(({ id }) => needed.has(id) || (id === check.step && !derived.observerCalls.has(id))) ?? kept.at(-1);
    const moved = { ...check, step: last?.id ?? check.step };
    const sequence = {
      ...withCleanup(context.oracles.intended, kept.slice(0, kept.findIndex((step) => step === last) + 1)),
      checks: [moved],
    };
    if ([...needed].some((id) => !sequence.steps.some((step) => step.id === id))) continue;
    const again = await context.trace(sequence);
    if (!ranThrough(again, Number(check.thrower !== undefined)) || checkVerdicts(sequence, again).broken.length === 0)
      continue;
    // If the check still fails without the relation's own call, the cause is global state and not that call.
    const isAboutIt =
      !steps.some(({ op }) => op === rule.members[0]) || sequence.steps.some(({ op }) => op === focus.op);
    return isAboutIt ? { sequence: settle(sequence, again), check: moved, focus, base } : undefined;
  }
  return undefined;
}

/** A relation may take a loop of its base for one call. A failure that is due to that goes when the calls are written out. */
async function survivesUnrolling(context: TriageContext, rule: Rule, base: BaseSequence): Promise<boolean> {
  const steps = unrolled(base.steps, MOST_UNROLLED);
  const bases = Array.from({ length: CONTROLS }, (_, turn) => ({ ...base, steps, salt: base.salt + turn }));
  if (steps.length === base.steps.length || !bases.some((each) => derive(context.oracles.traits, rule, each)))
    return true;
  return holdsForAny(bases, (each) => findCounterexample(context, rule, each));
}

export async function reduceRelation(
  context: TriageContext,
  rule: Rule,
  violation: Violation,
): Promise<Reproducer | undefined> {
  let { salt } = violation;
  const reproducer = await shrunk(context, violation, async (steps) => {
    for (let turn = 0; turn < SALTS_TRIED; turn++) {
      const found = await findCounterexample(
        context,
        rule,
        { steps, anchor: violation.anchor, salt: salt + turn },
        violation.label,
      );
      if (!found) continue;
      salt += turn;
      return found;
    }
    return undefined;
  });
  if (reproducer && !(await survivesUnrolling(context, rule, reproducer.base))) return undefined;
  // In the control, both sides of the relation make the same calls. If even they differ, the results depend on something else.
  const control = reproducer && derive(context.oracles.traits, rule, reproducer.base, true);
  const isTwin =
    control &&
    reproducer &&
    JSON.stringify(control.sequence) !==
      JSON.stringify(derive(context.oracles.traits, rule, reproducer.base)?.sequence);
  const differs = async (): Promise<boolean> =>
    control !== undefined &&
    checkVerdicts(control.sequence, await context.trace(control.sequence)).broken.some(
      ({ label }) => label === violation.label,
    );
  const isUnstable = isTwin && (await holdsForAny(Array.from({ length: CONTROLS }), differs));
  return isUnstable ? undefined : reproducer;
}

export function reduceBadEnding(context: TriageContext, violation: Violation): Promise<Reproducer | undefined> {
  // A crash must stay at the place where it first shows. A stored violation's own label may be another build's.
  let label: string | undefined;
  return shrunk(context, violation, async (steps) => {
    const proposed = withCleanup(context.oracles.intended, steps);
    const trace = await context.trace(proposed);
    const sequence = settle(proposed, trace);
    const focus =
      violation.kind === 'leak' && trace.leakedAt === undefined
        ? sequence.steps.at(-1)
        : allSteps(proposed)[trace.leakedAt ?? trace.at];
    if (
      !focus ||
      trace.ending !== violation.kind ||
      trace.whileReading ||
      (trace.fault && faultLabel(trace.fault) !== (label ??= faultLabel(trace.fault))) ||
      trace.thrown.length > 0 ||
      ((violation.kind !== 'leak' || trace.leakedAt !== undefined) && focus.op !== violation.key)
    )
      return undefined;
    const end = sequence.steps.indexOf(focus);
    const ran =
      violation.kind === 'leak' || end < 0
        ? sequence
        : withCleanup(context.oracles.intended, sequence.steps.slice(0, end + 1));
    return { sequence: ran, focus, base: { ...violation, steps: ran.steps } };
  });
}
