// Experiments on the values that a call tolerates: NULL, and the range of an integer.
import { docSentences } from '../../contracts/numbers.js';
import { covers } from '../../contracts/docs/intent.js';
import { rangeOf } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { replaceArg } from '../../program/edit.js';
import { binary, literal, param, printExpression } from '../../program/expression.js';
import { named } from '../../program/lexicon.js';
import { edgeOf, isComplete, TROUBLE, type Trace } from '../../program/observation.js';
import { NULL, number } from '../../program/sequence.js';
import { meetsFactors } from '../../program/sizes.js';
import type { Experiment, SampleCall, TracedCall, TracedSequence } from './experiment.js';
import { factsOf } from './intent.js';

const MOST_SAMPLE_CALLS = 5;
const LADDER = [1, 2, 4, 8, 16, 64, 1024, 65_536];
/** A call that does not end with a larger number than this may only have been given much to do. */
const LARGEST_QUICK = 1024;
/** How far past a disputed bound it is probed. */
const STRIDES = [1, 2, 7, 100];
const FORBIDS_NULL = /(not|never|n't) be (a )?(@c )?null|non-?null/i;

const edgesOf = ({ features }: Trace): string =>
  features
    .map(edgeOf)
    .sort((a, b) => a - b)
    .join();

/** The sample calls that reach the most code per step, since a call that gives up early tolerates anything. */
function deepest(sampleCalls: readonly TracedCall[]): TracedCall[] {
  return sampleCalls
    .toSorted(
      (a, b) => b.trace.features.length / (b.before.length + 1) - a.trace.features.length / (a.before.length + 1),
    )
    .slice(0, MOST_SAMPLE_CALLS);
}

/**
 * NULL is valid where nothing forbids it, the call survives it, and takes another path because of it. Where the code
 * provides for NULL and the call still crashes with it, that crash is reported.
 */
export async function learnNulls(experiment: Experiment): Promise<void> {
  const { contract, params, operation } = experiment.callable;
  const sound = deepest(
    (await experiment.run(experiment.returned, true))
      .filter(({ trace }) => trace.ending === 'clean')
      .flatMap(({ call }) => experiment.returned.filter((each) => each.call === call)),
  );
  for (const [index, { name, type }] of params.entries()) {
    const role = contract.roles[index];
    if (
      type.kind !== 'pointer' ||
      type.cpp ||
      operation.pattern?.includes(`$${index} + `) ||
      (role?.kind === 'callback' && role.scripts[0] === 'jump') ||
      (role?.kind === 'bytes' && (role.isClosed || role.conversions)) ||
      role?.kind === 'context' ||
      role?.kind === 'length' ||
      contract.nullable.includes(index)
    )
      continue;
    // For a path, NULL tends to mean the standard streams.
    if (role?.kind === 'bytes' && role.style === 'path') continue;
    if (docSentences(operation, name).some((sentence) => FORBIDS_NULL.test(sentence))) continue;
    const { nullability, checks } = factsOf(experiment.callable, index);
    const nullChecks = checks.filter(({ of }) => of === 'null');
    if (nullability === 'never' || nullChecks.some(({ kind }) => kind === 'assertion')) continue;
    const nulled = sound.map(({ before, call, trace }) => ({
      before,
      call: replaceArg(experiment.spec, call, index, NULL),
      usual: edgesOf(trace),
    }));
    const tried = await experiment.run(nulled);
    const crashed = tried.filter(({ trace }) => trace.ending === 'crash');
    // A check that no run survives is one that a callee makes for its other callers.
    const guard = crashed.length < tried.length ? nullChecks[0] : undefined;
    if (crashed.length > 0 && (nullability === 'allowed' || guard)) {
      const because = guard ? `${guard.file}:${guard.line} checks ${guard.text}` : 'its declaration allows NULL';
      experiment.suspect.push(...crashed);
      experiment.conclude(index, 'null crash', `makes the call crash if it is NULL, though ${because}`, undefined, {
        acceptsNull: [...experiment.callable.contract.acceptsNull, index],
      });
    }
    if (
      tried.length === 0 ||
      !tried.every(({ trace }) => isComplete(trace) && !trace.thrown.includes(trace.at)) ||
      tried.every(({ trace, usual }) => edgesOf(trace) === usual)
    )
      continue;
    if ((await experiment.run(nulled, true)).some(({ trace }) => trace.ending !== 'clean')) continue;
    experiment.conclude(
      index,
      'null',
      'may be NULL',
      `a branch handled it cleanly in ${tried.length} of ${tried.length} runs`,
      { nullable: [...experiment.callable.contract.nullable, index] },
    );
  }
}

/** Requires an adding call first, since even position 0 exists only in a container that is not empty. */
function requireFilled(experiment: Experiment): void {
  const { roles } = experiment.callable.contract;
  const [role] = roles;
  if (role?.kind !== 'object') return;
  const fills = ({ name, contract }: Callable): boolean =>
    name !== experiment.name &&
    named('adds', name) &&
    !contract.unusable &&
    contract.roles[0]?.kind === 'object' &&
    contract.roles[0].type === role.type;
  const preparedBy = experiment.spec.callables.filter(fills).map(({ name }) => name);
  if (preparedBy.length === 0) return;
  experiment.conclude(
    0,
    'state',
    `must first go through ${preparedBy.join(' or ')}`,
    'the call does not check its position',
    {
      roles: roles.with(0, { ...role, preparedBy }),
    },
  );
}

type FailedValue = TracedSequence & { readonly value: number };

/** Runs each sample call with each of `values` for the integer at `index`. */
function runWith(
  experiment: Experiment,
  sampleCalls: readonly SampleCall[],
  index: number,
  values: readonly number[],
  cleansUp = false,
): Promise<FailedValue[]> {
  const type = experiment.callable.params[index]?.type;
  const [least, most] = type?.kind === 'int' ? rangeOf(type) : [0, 0];
  const varied = values
    .filter((value) => value >= least && value <= most)
    .flatMap((value) =>
      sampleCalls.map(({ before, call }) => ({
        before,
        call: replaceArg(experiment.spec, call, index, number(value), before),
        value,
      })),
    );
  return experiment.run(
    varied.filter(({ before, call }) => meetsFactors(experiment.spec, call, before)),
    cleansUp,
  );
}

/** The failure nearest zero on the side of `sign`, and the largest magnitude that is known to work before it. */
async function boundary(
  experiment: Experiment,
  index: number,
  sign: number,
): Promise<{ failure: FailedValue; safe: number } | undefined> {
  const sampleCalls = deepest(experiment.returned).slice(0, 3);
  const failureAt = async (magnitude: number): Promise<FailedValue | undefined> =>
    (await runWith(experiment, sampleCalls, index, [sign * magnitude])).find(({ trace }) => !isComplete(trace));
  const extreme = await failureAt(2 ** 31 - 1);
  if (!extreme) return undefined;
  let safe = 0;
  for (const rung of LADDER) {
    let failure = await failureAt(rung);
    // Just short of a hang the call would be slow, so only a crash is narrowed down.
    while (failure?.trace.ending === 'crash' && sign * failure.value - safe > 1) {
      const middle = (safe + sign * failure.value) >> 1;
      const nearer = await failureAt(middle);
      if (nearer) failure = nearer;
      else safe = middle;
    }
    if (failure) return { failure, safe };
    safe = rung;
  }
  return { failure: extreme, safe };
}

/** Keeps the generator away from the side of an integer on which the call crashes or does not end, and reports that call. */
export async function learnRanges(experiment: Experiment): Promise<void> {
  const { contract, params } = experiment.callable;
  for (const [index, { type }] of params.entries()) {
    const role = contract.roles[index];
    if (
      type.kind !== 'int' ||
      type.group ||
      role?.kind !== 'number' ||
      role.combines ||
      role.isClosed ||
      role.style === 'truth' ||
      role.style === 'descriptor'
    )
      continue;
    for (const sign of [-1, 1]) {
      const found = await boundary(experiment, index, sign);
      if (!found) continue;
      const { value, trace } = found.failure;
      if (trace.ending !== 'hang' || sign * value <= LARGEST_QUICK) experiment.suspect.unshift(found.failure);
      // A value that worked stays allowed, even if a smaller one did not.
      const worked = experiment.returned.map(({ call }) => sign * (experiment.spec.valueOf(call.args[index]) ?? 0));
      // A position past a container's end but within its storage does not crash, and is still invalid. So only 0 is
      // allowed.
      const isPosition =
        role.style === 'index' &&
        contract.roles[0]?.kind === 'object' &&
        !isProvidedFor(experiment.callable, index, value);
      if (isPosition && sign > 0) requireFilled(experiment);
      const bound = isPosition ? 0 : Math.max(found.safe, ...worked.filter((each) => each < 2 ** 16));
      const condition = binary(param(index), sign < 0 ? '>=' : '<=', literal(sign * bound + 0));
      const claim = `is kept to ${printExpression(
        condition,
        params.map(({ name }) => name),
      )}`;
      experiment.conclude(index, `range ${sign}`, claim, `with ${value} the call ${TROUBLE[trace.ending]}`, {
        safeRanges: [...(experiment.callable.contract.safeRanges ?? []), condition],
      });
    }
  }
}

/** Whether the function's own guard bounds an integer on the side of `value`, or the docs take that value on. */
function isProvidedFor(callable: Callable, index: number, value: number): boolean {
  const side = value < 0 ? 'below' : 'above';
  return (
    factsOf(callable, index).checks.some(({ kind, bounds }) => kind === 'guard' && bounds?.includes(side)) ||
    covers(callable, index, value) !== undefined
  );
}

/**
 * Calls past each learned bound that the function is meant to cope with, since the generator no longer will. Tells
 * whether there is such a bound.
 */
export async function probePastRanges(experiment: Experiment): Promise<boolean> {
  const disputed = (experiment.callable.contract.safeRanges ?? []).flatMap((range) => {
    if (range.kind !== 'binary' || range.left.kind !== 'param' || range.right.kind !== 'number') return [];
    const [{ index }, { value }, sign] = [range.left, range.right, range.operator === '>=' ? -1 : 1];
    const values = STRIDES.map((stride) => value + sign * stride).filter((each) => Math.abs(each) <= LARGEST_QUICK);
    return isProvidedFor(experiment.callable, index, value + sign) ? [{ index, values }] : [];
  });
  const sampleCalls = [...experiment.returned.slice(0, 2), ...experiment.returned.slice(2).slice(-4)];
  for (const { index, values } of disputed)
    experiment.suspect.push(
      ...(await experiment.supposing({ safeRanges: [] }, () => runWith(experiment, sampleCalls, index, values, true))),
    );
  return disputed.length > 0;
}
