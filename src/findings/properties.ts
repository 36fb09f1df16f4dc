// A failed `assert` of one of the user's properties, as a defect.
import { plainName } from '../program/cpp-name.js';
import { withCleanup } from '../program/lifetimes.js';
import { settle } from '../program/observation.js';
import { appliedIn, propertyKey, propertyNamed } from '../program/property.js';
import type { Step } from '../program/sequence.js';
import type { OracleTally, Violation } from '../search/oracles/violation-log.js';
import { libertiesAgainst } from '../search/properties/check.js';
import { isFairToProperties } from '../search/properties/proposals.js';
import { type Defect, sequenceTest } from './finding.js';
import { type Reproducer, shrunk, type TriageContext } from './reduce.js';
import { howOften } from './signs/rule.js';
import { sign, type Weighing, weigh } from './weigh.js';

/** The steps up to the first call of a property that fails, and the `assert` that does. */
export async function failureIn(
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
): Promise<(Defect & Weighing & { topic: string; reproducer: Reproducer }) | undefined> {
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
