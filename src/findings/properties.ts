// A failed `assert` of one of the user's properties, as a defect.
import { plainName } from '../program/cpp-name.js';
import { Lifetimes, withCleanup } from '../program/lifetimes.js';
import { firstOfEach, holdsForAny } from '../program/lists.js';
import { settle } from '../program/observation.js';
import { appliedIn, propertyKey, propertyNamed } from '../program/property.js';
import { type Arg, nextId, refIn, refTo, type Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import type { OracleTally, Violation } from '../search/oracles/violation-log.js';
import { libertiesAgainst } from '../search/properties/check.js';
import { isFairToProperties } from '../search/properties/proposals.js';
import type { Assessment } from './assess.js';
import { sequenceTest } from './finding.js';
import { type Reproducer, shrunk, type TriageContext } from './reduce.js';
import { howOften } from './signs/rule.js';
import { sign, weigh } from './weigh.js';

/** The most calls of a property that are tried after one step of a test. */
const MOST_CALLS = 8;

/** The steps up to the first call of a property that fails, and the `assert` that does. */
async function failureIn(
  context: TriageContext,
  steps: readonly Step[],
): Promise<{ steps: readonly Step[]; assertion: string } | undefined> {
  const { intended } = context.oracles;
  if (!isFairToProperties(intended, steps)) return undefined;
  const trace = await context.trace({ steps, cleanup: [] });
  const broken = appliedIn(intended, steps, trace).find(({ isBroken }) => isBroken);
  if (!broken || trace.thrown.length > 0) return undefined;
  const ran = settle({ steps: steps.slice(0, broken.at + 1), cleanup: [] }, trace);
  return { steps: ran.steps, assertion: trace.fault?.assertion?.text ?? '' };
}

export async function propertyDefect(
  context: TriageContext,
  violation: Violation,
  tally: OracleTally,
): Promise<Assessment | undefined> {
  const { intended } = context.oracles;
  const reproducer = await shrunk(context, violation, async (proposed): Promise<Reproducer | undefined> => {
    const { steps = [] } = (await failureIn(context, proposed)) ?? {};
    const focus = steps.at(-1);
    return focus && { sequence: withCleanup(intended, steps), focus, base: { ...violation, steps } };
  });
  const property = reproducer && propertyNamed(intended, reproducer.focus.op);
  const failure = reproducer && (await failureIn(context, reproducer.sequence.steps));
  if (!reproducer || !property || !failure) return undefined;
  const { name, file, line } = property;
  return {
    kind: 'contract',
    topic: 'property',
    // No edit of its body, and no other `assert` that fails first, gives the finding another id.
    family: propertyKey(plainName(name)),
    key: violation.key,
    functions: [name],
    reason: `${name} fails at assert(${failure.assertion})`,
    expected: `${name} holds, and so ${failure.assertion}`,
    why: `You stated this property (${file}:${line}). It held ${howOften(tally)}.`,
    ...weigh('contract', [sign('property', 'you stated this property'), ...libertiesAgainst(intended, failure.steps)]),
    reproducer,
    test: sequenceTest(reproducer.sequence, reproducer.focus.id),
  };
}

/**
 * Whether a property that failed in `focus` also fails on what these steps make. Its other arguments are those that it
 * failed with, or those of a step. A test with such steps would pin what the property says is wrong.
 */
export function failsProperty(context: TriageContext, focus: Step, steps: readonly Step[]): Promise<boolean> {
  const { intended } = context.oracles;
  const { params, contract } = intended.get(focus.op);
  const lifetimes = new Lifetimes(intended);
  const trials = steps.flatMap((step, at) => {
    lifetimes.apply(step);
    const given = intended.get(step.op).params;
    const choicesAt = (index: number): Arg[] => {
      const [role, own] = [contract.roles[index], focus.args[index]];
      if (role?.kind === 'object')
        return lifetimes.objects
          .filter(({ state, type }) => state === 'live' && intended.isA(type, role.type))
          .map(({ ref }) => refTo(ref))
          .reverse();
      const alike = step.args.filter((_, place) => given[place]?.type.spelling === params[index]?.type.spelling);
      return [...alike, ...(own ? [own] : [])].filter((arg) => !refIn(arg));
    };
    const lists = params.reduce<Arg[][]>(
      (made, _, index) =>
        made.flatMap((args) => choicesAt(index).map((arg) => [...args, arg])).slice(0, 8 * MOST_CALLS),
      [[]],
    );
    // A call that takes nothing from these steps says nothing about them.
    return firstOfEach(lists, (args) => JSON.stringify(args))
      .filter((args) => args.some((arg) => refIn(arg) !== undefined || step.args.includes(arg)))
      .map((args) => [...steps.slice(0, at + 1), { id: nextId(steps), op: focus.op, args }])
      .filter((trial) => !firstMisuse(intended, trial))
      .slice(0, MOST_CALLS);
  });
  return holdsForAny(trials, (trial) => failureIn(context, trial));
}
