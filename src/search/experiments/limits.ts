// Experiments on the values that a call tolerates: NULL, and the range of an integer.
import * as names from '../../contracts/names.js';
import { docSentences } from '../../contracts/numbers.js';
import { rangeOf } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { replaceArg } from '../../program/edit.js';
import { binary, literal, printExpression } from '../../program/expression.js';
import { edgeOf, isComplete, TROUBLE, type Trace } from '../../program/observation.js';
import { NULL, number, withArg } from '../../program/sequence.js';
import { type Experiment, type TracedCall } from './experiment.js';

const MOST_SAMPLE_CALLS = 5;
const LADDER = [1, 2, 4, 8, 16, 64, 1024, 65_536];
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

/** NULL is valid where the docs do not forbid it, the call survives it, and takes another path because of it. */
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
    const nulled = sound.map(({ before, call, trace }) => ({
      before,
      call: replaceArg(experiment.spec, call, index, NULL),
      usual: edgesOf(trace),
    }));
    const tried = await experiment.run(nulled);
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
    names.adds(name) &&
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

/** Keeps an integer away from the side on which the call crashes or does not end. */
export async function learnRanges(experiment: Experiment): Promise<void> {
  const { contract, params } = experiment.callable;
  const sampleCalls = deepest(experiment.returned).slice(0, 3);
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
    const [least, most] = rangeOf(type);
    for (const sign of [-1, 1]) {
      const firstFailure = async (
        magnitudes: readonly number[],
      ): Promise<(TracedCall & { value: number }) | undefined> => {
        const values = magnitudes
          .map((magnitude) => sign * magnitude)
          .filter((value) => value >= least && value <= most);
        const varied = values.flatMap((value) =>
          sampleCalls.map(({ before, call }) => ({ before, call: withArg(call, index, number(value)), value })),
        );
        return (await experiment.run(varied)).find(({ trace }) => !isComplete(trace));
      };
      const extreme = await firstFailure([2 ** 31 - 1]);
      if (!extreme) continue;
      const { value, trace } = (await firstFailure(LADDER)) ?? extreme;
      // A value that worked stays allowed, even if a smaller one did not.
      const worked = experiment.returned.map(({ call }) => sign * (experiment.spec.valueOf(call.args[index]) ?? 0));
      // A position past a container's end but within its storage does not crash, and is still invalid. So only 0 is
      // allowed.
      const isPosition = role.style === 'index' && contract.roles[0]?.kind === 'object';
      if (isPosition && sign > 0) requireFilled(experiment);
      const bound = isPosition
        ? 0
        : Math.max(
            LADDER.findLast((magnitude) => magnitude < sign * value) ?? 0,
            ...worked.filter((each) => each < 2 ** 16),
          );
      const condition = binary({ kind: 'param', index }, sign < 0 ? '>=' : '<=', literal(sign * bound + 0));
      const claim = `is kept to ${printExpression(
        condition,
        params.map(({ name }) => name),
      )}`;
      experiment.conclude(index, `range ${sign}`, claim, `with ${value} the call ${TROUBLE[trace.ending]}`, {
        requires: [...experiment.callable.contract.requires, condition],
      });
    }
  }
}
