import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { lengthPosition } from '../../program/contract.js';
import { binary, builtin, literal } from '../../program/expression.js';
import { lengthOf, RESULT, refTo } from '../../program/sequence.js';
import { type Relation, stated } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** The position of the size of the buffer that a function without side effects fills. */
function roomOf(traits: ApiTraits, callable: Callable): number {
  const [output] = traits.dataflow(callable).outputs;
  const isPure = traits.typeOf(callable) === undefined || traits.isQuery(callable);
  return isPure && output?.length === RESULT ? lengthPosition(callable.contract, output.position) : -1;
}

/**
 * The length that a function says it needs does not depend on the buffer that it is given, and a buffer of that length
 * is enough.
 */
export const anyRoom: Relation = {
  name: 'any-room',
  suggest: (traits) =>
    traits.calls.filter((each) => saying([each], 'wholeLength', 'own') ?? saying([each], 'exactFit', 'general')),
  instantiate(traits, writer) {
    const room = roomOf(traits, writer);
    if (room < 0) return undefined;
    const fits = writer.contract.failure && saying([writer], 'exactFit', 'general');
    const position = need(traits.dataflow(writer).outputs[0]).position;
    return {
      statement: fits
        ? `${writer.name} needs no more room than it fills`
        : `${writer.name} returns the whole length, and writes the same start, whatever its room`,
      support: stated(fits ?? saying([writer], 'wholeLength', 'own')) ?? { basis: 'implied', quotes: [] },
      derive(test) {
        const { anchor } = test;
        const inputs = anchor.args.map((arg, index) => (index === room || index === position ? undefined : arg));
        const size = Math.min(4 * Math.max(...inputs.map((arg) => lengthOf(arg) ?? 0)) + 512, 300_000);
        test.keep(...test.before);
        const roomy = test.add(writer, inputs, size);
        const tight = fits ? test.add(writer, inputs.with(room, refTo({ step: roomy.id })), size) : test.again(anchor);
        test.assume(test.succeeded(roomy), ...(fits ? [] : [test.succeeded(tight)]));
        test.check('length', binary(test.result(tight), '==', test.result(roomy)));
        const [start, whole] = [test.outputs(tight)[0], test.output(roomy)];
        const given = test.spec.valueOf(anchor.args[room]) ?? 0;
        if (!fits && start && given > 4)
          test.check(
            'start',
            builtin('same_bytes', start.value, whole.value, literal(given - 4)),
            binary(test.result(roomy), '>=', literal(given)),
          );
      },
    };
  },
};
