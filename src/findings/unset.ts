// Shrinks and weighs an answer that depends on memory which was never given a value.
import { cite } from '../contracts/docs/quotes.js';
import type { ApiSpec } from '../program/api-spec.js';
import { type Dependence, dependenceOfLast, unsetBy } from '../program/fresh-memory.js';
import { mentions } from '../program/lexicon.js';
import type { Step } from '../program/sequence.js';
import { libertiesIn } from '../search/oracles/irregular.js';
import type { Violation } from '../search/oracles/violation-log.js';
import { type Defect, familyOf, sequenceTest } from './finding.js';
import { type Reproducer, shrunk, type TriageContext } from './reduce.js';
import { stubSign } from './signs/rule.js';
import { type Signs, sign, type Weighing, weigh } from './weigh.js';

type UnsetDefect = Defect & Weighing & { readonly topic: string; readonly reproducer: Reproducer };

/** An attempt takes several runs, so shrinking gets this many times fewer. */
const ATTEMPT_COST = 3;
const PLACES = { fields: 'a field of its object', heap: 'memory that it allocated', stack: 'a local variable' };

interface UnsetUse extends Pick<Dependence, 'step' | 'isCopied'> {
  /** The call whose fresh memory it is. */
  readonly maker: Step;
  readonly of: keyof typeof PLACES;
}

const leftUnset = ({ maker, of }: UnsetUse): string => `${maker.op} leaves ${PLACES[of]} unset`;

export function unsetSigns(spec: ApiSpec, steps: readonly Step[], use: UnsetUse): Signs {
  const [{ step, isCopied, maker, of }, why] = [use, leftUnset(use)];
  const numbers = (op: string): string[] =>
    spec.get(op).contract.roles.flatMap((role) => (role.kind === 'number' ? role.style : []));
  const isOwn = maker === step;
  // Room for items is the caller's to fill, where a field is not.
  const isRoom = of === 'heap' && !isOwn && (isCopied || numbers(maker.op).length > 0 || steps.length < 3);
  const isElement = !isOwn && (isCopied ? numbers(step.op).length > 0 : numbers(step.op).includes('index'));
  const warning = steps
    .flatMap(({ op }) => spec.get(op).contract.docs)
    .find(({ text, scope }) => scope !== 'general' && mentions('unset', text));
  return [
    (isOwn || !isCopied) && sign('unset-used', `${why}, and what ${step.op} does follows from what it held`),
    of === 'fields' && isCopied && sign('unset-field', `${why}, and ${step.op} gives it out`),
    isRoom && sign('unset-room', 'that memory may be room for items, which the caller is to fill first'),
    isElement && sign('unset-element', `${step.op} may be asked for an item that was never stored`),
    warning && sign('unset-documented', `the docs say ${cite(warning)}`),
    stubSign(steps),
  ];
}

export async function unsetDefect(context: TriageContext, violation: Violation): Promise<UnsetDefect | undefined> {
  const [spec, run] = [context.oracles.intended, context.trace.bind(context)];
  const reproducer = await shrunk({ ...context, effort: context.effort / ATTEMPT_COST }, violation, async (steps) => {
    const found = await dependenceOfLast(spec, run, steps);
    const isKept = found?.step.op === violation.steps.at(-1)?.op && !(found?.isCopied && violation.label === 'used');
    return found && isKept
      ? { sequence: { steps, cleanup: [] }, focus: found.step, base: { ...violation, steps } }
      : undefined;
  });
  const { steps = [] } = reproducer?.sequence ?? {};
  const [found, unset] = await Promise.all([dependenceOfLast(spec, run, steps), unsetBy(spec, run, steps)]);
  if (!reproducer || !found || !unset) return undefined;
  const [{ step, ref, seen, isCopied }, { maker, of }] = [found, unset];
  const use = { step, isCopied, maker, of };
  return {
    kind: 'contract',
    topic: 'uninitialised',
    family: familyOf(spec, 'uninitialised', [maker.op]),
    key: violation.key,
    functions: [...new Set([step.op, maker.op])],
    reason: `what ${step.op} gives depends on uninitialised memory${maker === step ? '' : ` from ${maker.op}`}`,
    expected: `${step.op} gives the same answer whatever fresh memory holds`,
    why: `${leftUnset(use)}, and nothing else differs between the runs.`,
    ...weigh('contract', [...unsetSigns(spec, steps, use), ...libertiesIn(spec, steps)]),
    reproducer,
    test: {
      ...sequenceTest(reproducer.sequence, step.id, [{ ref, expected: seen, ground: 'observed' }]),
      refills: of === 'stack' ? 'stack' : 'heap',
    },
  };
}
