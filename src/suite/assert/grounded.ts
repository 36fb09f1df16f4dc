// Adds assertions that have a ground other than observation: the user's contracts, the docs, relations and mined invariants.
import { isDeepStrictEqual } from 'node:util';
import { bindClaim } from '../../program/bind.js';
import type { Guarantee } from '../../program/contract.js';
import { conjuncts, refsIn, TRUE } from '../../program/expression.js';
import { GROUNDS, isPromised } from '../../program/ground.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { hasBit, type Trace } from '../../program/observation.js';
import { keyOf, refIn, type Step, without } from '../../program/sequence.js';
import { type Asserted, type Invariant, isPinned, type SequenceTest } from '../../program/test-case.js';
import type { Runner } from '../../exec/harness/runner.js';

/** How many tests may spell out one promise, and how many promises one test. */
const MOST_USES = { declared: 12, documented: 3, relation: 3, mined: 1, observed: 0 };
const MOST_PER_TEST = 3;

const strength = ({ ground }: Pick<Invariant, 'ground'>): number => GROUNDS.indexOf(ground);
const noteOf = ({ quote, basis }: Guarantee): string =>
  quote ? `"${quote.text}"` : (basis ?? '').replace(/^\w+, /, '');

function heldIn(
  spec: ApiSpec,
  { sequence, observers }: SequenceTest,
  { verdicts }: Trace,
): { promise: Guarantee; step: Step }[] {
  return verdicts.flatMap((verdict) => {
    const step = sequence.steps[verdict.at];
    const promises =
      step && verdict.of === 'promises' && !observers.includes(step.id) ? spec.get(step.op).contract.ensures : [];
    return promises.flatMap((promise, index) =>
      step && hasBit(verdict.held, index) && promise.topic !== 'const' && !promise.doubt ? [{ promise, step }] : [],
    );
  });
}

/** The place of the observed value that says just what the claim says. */
function restatement({ given, holds }: Asserted, invariants: readonly Invariant[]): number {
  if (conjuncts(given).length > 0 || holds.kind !== 'binary' || holds.operator !== '==') return -1;
  const { left, right } = holds;
  return invariants.findIndex(
    (each) =>
      isPinned(each) &&
      each.ref &&
      left.kind === 'value' &&
      right.kind === 'number' &&
      keyOf(each.ref) === keyOf(left.ref) &&
      (each.expected.kind === 'int' || each.expected.kind === 'null'),
  );
}

/**
 * Adds to each test the promises and mined invariants that applied in it, the strongest first. A test that pins what
 * it observed needs no premises, since it fixes the case that they tell apart.
 */
export async function withGrounds(
  spec: ApiSpec,
  runner: Runner,
  tests: readonly SequenceTest[],
  keepsPremises: boolean,
): Promise<SequenceTest[]> {
  const uses = new Map<Guarantee, number>();
  const codes = new Set<string>();
  return (await runner.traceEach(spec, tests, { alone: true })).map(({ trace, ...test }) => {
    const isFocus = ({ step }: { step: Step }): number => Number(step.id === test.focus);
    const held = heldIn(spec, test, trace).sort(
      (a, b) => strength(a.promise) - strength(b.promise) || isFocus(b) - isFocus(a),
    );
    const invariants = [...test.invariants];
    const added: Asserted[] = [];
    for (const { promise, step } of held) {
      const { ground, topic } = promise;
      const bound = bindClaim(spec, step, promise);
      const result = keepsPremises
        ? undefined
        : invariants.filter(isPinned).find(({ ref }) => ref?.step === step.id && ref.arg === undefined)?.expected;
      // A pinned result says more than the list of codes. That stands once beside each, so that `check --update` accepts no other.
      const code =
        topic === 'codes' && result ? `${step.op} ${result.kind === 'int' ? result.value : result.kind}` : undefined;
      if (code !== undefined && (codes.has(code) || !isPromised(ground))) continue;
      const claim: Asserted = {
        ...bound,
        ...(!keepsPremises && { given: TRUE }),
        step: step.id,
        label: topic,
        ground,
        note: noteOf(promise),
      };
      const same = restatement(claim, invariants);
      const pinned = invariants[same];
      if (pinned && isPromised(ground) && strength(pinned) > strength(claim))
        invariants[same] = { ...pinned, ground, note: claim.note };
      const isSpent =
        (code === undefined && (uses.get(promise) ?? 0) >= (topic === 'codes' ? 1 : MOST_USES[ground])) ||
        added.length >= MOST_PER_TEST;
      const isAside = ground === 'mined' && (step.id !== test.focus || added.some((each) => each.ground === ground));
      const isSaid = added.some((each) => isDeepStrictEqual([each.given, each.holds], [claim.given, claim.holds]));
      if (pinned || isSpent || isAside || isSaid || claim.holds.kind === 'number') continue;
      if (code !== undefined) codes.add(code);
      uses.set(promise, (uses.get(promise) ?? 0) + 1);
      added.push(claim);
    }
    return { ...test, invariants: [...added, ...invariants] };
  });
}

/** Turns a relation's premises into what its test observes: each status is asserted, and the rest goes without saying. */
export function withPremisesObserved(test: SequenceTest): SequenceTest {
  const claims = test.invariants.flatMap((each) => (isPinned(each) ? [] : [each]));
  const statuses = claims
    .flatMap(({ given }) => conjuncts(given))
    .flatMap((holds): [string, Asserted][] => {
      const [ref] = refsIn(holds);
      const isStatus =
        holds.kind === 'binary' &&
        holds.left.kind === 'value' &&
        holds.operator === '==' &&
        holds.right.kind === 'number';
      return ref && isStatus
        ? [[JSON.stringify(holds), { given: TRUE, holds, step: ref.step, label: 'status', ground: 'observed' }]]
        : [];
    });
  const invariants = [...new Map(statuses).values(), ...claims.map((claim) => ({ ...claim, given: TRUE }))];
  return { ...test, invariants };
}

/** Keeps only what is intended. A test with nothing of that kind goes. */
export function promisesOnly(spec: ApiSpec, tests: readonly SequenceTest[]): SequenceTest[] {
  return tests.flatMap((test) => {
    const invariants = test.invariants.filter(({ ground }) => isPromised(ground));
    const needed = invariants.flatMap((each) =>
      isPinned(each) ? [each.ref?.step] : [each.step, ...refsIn(each.given, each.holds).map(({ step }) => step)],
    );
    const isUsed = (id: number): boolean =>
      needed.includes(id) || test.sequence.steps.some(({ args }) => args.some((arg) => refIn(arg)?.step === id));
    const isIdle = ({ id, op }: Step): boolean =>
      (test.observers.includes(id) || spec.get(op).contract.observes === true) && !isUsed(id);
    const gone = new Set<number>();
    const steps = test.title ? test.sequence.steps : without(test.sequence.steps, isIdle, gone);
    const cleanup = test.sequence.cleanup.filter(({ args }) => !args.some((arg) => gone.has(refIn(arg)?.step ?? -1)));
    return invariants.length > 0 ? [{ ...test, invariants, sequence: { steps, cleanup } }] : [];
  });
}
