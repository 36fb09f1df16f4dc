// A struct with fields for input and output, and the functions that move bytes from one to the other.
import type { Callable } from '../program/api-spec.js';
import type { Expression } from '../program/expression.js';
import { named } from '../program/lexicon.js';
import { type Arg, number, type Step } from '../program/sequence.js';
import { need, type RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

/** The operation that points a stream's fields at its input or its output. */
export function bufferSetter(
  traits: ApiTraits,
  type: string | undefined,
  kind: 'bytes' | 'output',
): Callable | undefined {
  return traits.spec.callables.find(
    ({ operation, contract: { roles, unusable } }) =>
      operation.kind === 'write' &&
      operation.record.name === type &&
      !unusable &&
      roles[1]?.kind === kind &&
      roles[2]?.kind === 'length',
  );
}

/** The arguments after the stream that ask a coder to finish. */
export function finishing({ contract }: Callable): Arg[] | undefined {
  const args = contract.roles.slice(1).map((role): Arg | undefined => {
    const last = role.kind === 'number' ? role.constants.find(({ name }) => named('lastCall', name)) : undefined;
    return last && { kind: 'constant', names: [last.name] };
  });
  return args.every((arg) => arg !== undefined) ? args : undefined;
}

export const endOf = ({ contract }: Callable): Expression | undefined =>
  contract.resultNames
    .filter(({ name }) => named('ended', name))
    .map((each): Expression => ({ kind: 'number', ...each }))[0];

/**
 * Runs an encoder or decoder over all of the input. Gives the step that holds its output buffer, and the step of the
 * call.
 */
export function code(
  test: RelationTest,
  coder: Callable,
  stream: Arg,
  input: Arg,
  size: number,
  room: number,
): readonly [Step, Step] {
  const type = test.traits.typeOf(coder);
  test.add(need(bufferSetter(test.traits, type, 'bytes')), [stream, input, number(size)]);
  const output = test.add(need(bufferSetter(test.traits, type, 'output')), [stream], room);
  return [output, test.add(coder, [stream, ...need(finishing(coder))])];
}
