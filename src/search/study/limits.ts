import { docSentences } from '../../contracts/numbers.js';
import { rangeOf } from '../../program/api.js';
import { replaceArg } from '../../program/edit.js';
import { binary, type Expression, literal, printExpression } from '../../program/expression.js';
import { edgeOf, type Trace } from '../../program/observation.js';
import { NULL, number, withArg } from '../../program/sequence.js';
import { type Lab, ranThrough, type Tried } from './lab.js';

const MOST_SPECIMENS = 5;
const MODERATE = 65_536;
const FORBIDS_NULL = /(not|never|n't) be (a )?(@c )?null|non-?null/i;

const edgesOf = ({ features }: Trace): string =>
  features
    .map(edgeOf)
    .sort((a, b) => a - b)
    .join();

/** Those that reach the most, since a call that gives up early tolerates anything. */
function deepest(specimens: readonly Tried[]): Tried[] {
  return specimens
    .toSorted(
      (a, b) => b.trace.features.length / (b.before.length + 1) - a.trace.features.length / (a.before.length + 1),
    )
    .slice(0, MOST_SPECIMENS);
}

/** NULL is valid where the docs do not forbid it, the call survives it, and takes another path because of it. */
export async function studyNulls(lab: Lab): Promise<void> {
  const { contract, params, operation } = lab.callable;
  const sound = deepest(
    (await lab.run(lab.returned, true))
      .filter(({ trace }) => trace.ending === 'clean')
      .flatMap(({ call }) => lab.returned.filter((each) => each.call === call)),
  );
  for (const [index, { name, type }] of params.entries()) {
    const role = contract.roles[index];
    if (
      type.kind !== 'pointer' ||
      role?.kind === 'context' ||
      role?.kind === 'length' ||
      contract.nullable.includes(index)
    )
      continue;
    if (docSentences(operation, name).some((sentence) => FORBIDS_NULL.test(sentence))) continue;
    const nulled = sound.map(({ before, call, trace }) => ({
      before,
      call: replaceArg(lab.model, call, index, NULL),
      usual: edgesOf(trace),
    }));
    const tried = await lab.run(nulled);
    if (
      tried.length === 0 ||
      !tried.every(({ trace }) => ranThrough(trace)) ||
      tried.every(({ trace, usual }) => edgesOf(trace) === usual)
    )
      continue;
    if ((await lab.run(nulled, true)).some(({ trace }) => trace.ending !== 'clean')) continue;
    lab.conclude(
      index,
      'null',
      'may be NULL',
      `a branch handled it cleanly in ${tried.length} of ${tried.length} runs`,
      { nullable: [...lab.callable.contract.nullable, index] },
    );
  }
}

/** Keeps an integer away from the side on which the call crashes or does not end. */
export async function studyRanges(lab: Lab): Promise<void> {
  const { contract, params } = lab.callable;
  const specimens = deepest(lab.returned).slice(0, 3);
  for (const [index, { type }] of params.entries()) {
    const role = contract.roles[index];
    if (
      type.kind !== 'int' ||
      type.group ||
      role?.kind !== 'number' ||
      role.combines ||
      role.style === 'truth' ||
      role.style === 'descriptor'
    )
      continue;
    const param: Expression = { kind: 'param', index };
    const [least, most] = rangeOf(type);
    const trials = [
      { value: -1, condition: binary(param, '>=', literal(0)) },
      { value: -(2 ** 31), condition: binary(param, '>=', literal(-MODERATE)) },
      { value: 2 ** 31 - 1, condition: binary(param, '<=', literal(MODERATE)) },
    ];
    for (const { value, condition } of trials.filter((trial) => trial.value >= least && trial.value <= most)) {
      const failure = (
        await lab.run(specimens.map(({ before, call }) => ({ before, call: withArg(call, index, number(value)) })))
      ).find(({ trace }) => !ranThrough(trace));
      if (!failure) continue;
      const claim = `is kept to ${printExpression(
        condition,
        params.map(({ name }) => name),
      )}`;
      lab.conclude(index, `range ${Math.sign(value)}`, claim, `${value} ended in: ${failure.trace.ending}`, {
        requires: [...lab.callable.contract.requires, condition],
      });
    }
  }
}
