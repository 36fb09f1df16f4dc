import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { lengthPosition } from '../../program/contract.js';
import { allOf, anyOf, binary, literal } from '../../program/expression.js';
import { affirms, named, namedOnly } from '../../program/lexicon.js';
import { type Arg, lengthOf, number, refTo, RESULT, type Step, text } from '../../program/sequence.js';
import { identifiersIn, words } from '../../program/words.js';
import { lengthOfValue } from '../compare.js';
import { caveat, ifSuccessKnown, implied, type Relation, stated, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

const stemOf = ({ name }: Callable): string[] =>
  words(name)
    .filter((word) => !namedOnly('boundFiller', word) && !/^\d$/.test(word))
    .map((word) => word.replace(/(ed|e)$/, ''));

/**
 * For each parameter of the bound function, the position of the writer's that means the same. Position p - 0.5 stands
 * for the length of the string at p.
 */
function mappingOf(writer: Callable, bound: Callable): number[] | undefined {
  const { roles } = writer.contract;
  const input = roles.findIndex((role) => role.kind === 'bytes');
  const length = lengthPosition(writer.contract, input);
  const mapping = bound.params.map(({ name, type }, index) => {
    const role = bound.contract.roles[index];
    if (role?.kind === 'bytes') return input;
    if (role?.kind === 'length') return length;
    if (role?.kind === 'object') return roles.findIndex((each) => each.kind === 'object' && each.type === role.type);
    const alike = writer.params.findIndex(
      (each, at) =>
        each.name === name && each.type.kind === type.kind && (roles[at]?.kind === 'number' || at === length),
    );
    if (alike >= 0 || role?.kind !== 'number') return alike;
    if (role.style === 'size' && input >= 0) return length >= 0 ? length : input - 0.5;
    return bound.params.length === 1 && input < 0 ? roles.findIndex(({ kind }) => kind === 'number') : -1;
  });
  return mapping.length > 0 && !mapping.includes(-1) ? mapping : undefined;
}

const outputOf = (traits: ApiTraits, writer: Callable): number | undefined =>
  traits.dataflow(writer).outputs.find(({ kind, size }) => kind === 'bytes' && size === undefined)?.position;
const linkOf = (writer: Callable, bound: Callable): ReturnType<typeof saying> =>
  quotesOf(bound).find(({ text }) => identifiersIn(text).includes(writer.name)) ??
  quotesOf(writer).find(({ text }) => identifiersIn(text).includes(bound.name));

/**
 * The anchor, half of the time with its text replaced by a run of one of its punctuation marks, since escaping makes
 * those grow most.
 */
function worstCase(test: RelationTest): Step {
  const { anchor, salt } = test;
  const { roles } = test.spec.get(anchor.op).contract;
  const args = anchor.args.map((arg, index) => {
    const role = roles[index];
    if (arg.kind !== 'text' || role?.kind !== 'bytes' || role.style === 'path' || salt % 2 === 0) return arg;
    const marks = arg.text.match(/[^a-z\d%]/gi) ?? [];
    const mark = marks[(salt >> 1) % marks.length];
    return mark === undefined ? arg : text(mark.repeat(arg.text.length));
  });
  return { ...anchor, args };
}

function askBound(test: RelationTest, anchor: Step, bound: Callable, mapping: readonly number[]): Step {
  const args = mapping.map((position): Arg => {
    const arg = need(anchor.args[Math.ceil(position)]);
    need(
      arg.kind !== 'null' &&
        (arg.kind !== 'ref' || test.spec.get(anchor.op).contract.roles[position]?.kind === 'object'),
    );
    return Number.isInteger(position) ? (arg.kind === 'cell' ? arg.initial : arg) : number(need(lengthOf(arg)));
  });
  return test.add(bound, args);
}

/** A function that tells how much room is needed tells enough, and the exact amount if it says so. */
export const boundCovers: Relation = {
  name: 'bound-covers',
  suggest: (traits) =>
    traits.calls
      .filter((bound) => bound.operation.result.kind === 'int' && named('bound', bound.name))
      .filter((bound) => traits.size(traits.typeOf(bound)) !== bound)
      .flatMap((bound) => {
        const writers = traits.calls.filter(
          (writer) => writer !== bound && outputOf(traits, writer) !== undefined && mappingOf(writer, bound),
        );
        const linked = writers.filter((writer) => linkOf(writer, bound));
        // As `x_bound` or `x_encoded_size` is for `x_encode`.
        const isNamedFor = (writer: Callable): boolean =>
          stemOf(bound).every((word) => stemOf(writer).includes(word)) &&
          stemOf(writer).every(
            (word) => stemOf(bound).includes(word) || [word, `${word}e`].some((verb) => namedOnly('produces', verb)),
          );
        return (linked.length > 0 ? linked : writers.filter(isNamedFor)).map((writer) => [writer, bound]);
      }),
  instantiate(traits, writer, bound) {
    const [mapping, output] = [mappingOf(writer, bound), outputOf(traits, writer)];
    if (!mapping || output === undefined) return undefined;
    const isExact = saying([bound], 'exactly') && !saying([bound], 'upperBound');
    const [isCounted, isLeftOut] = [saying([bound], 'terminator'), saying([bound], 'leftOut')];
    const { length: counter } = need(traits.dataflow(writer).outputs.find(({ position }) => position === output));
    const terminates = counter === undefined || writer.contract.docs.some(({ text }) => affirms('terminator', text));
    const support = unless(stated(linkOf(writer, bound)) ?? implied(bound, writer), caveat([bound], 'estimate'));
    const room = lengthPosition(writer.contract, output);
    return {
      statement: `${bound.name} is ${isExact ? 'exactly' : 'at least'} what ${writer.name} needs`,
      support: counter === RESULT ? support : ifSuccessKnown(support, writer),
      derive(test) {
        test.keep(...test.before);
        const anchor = worstCase(test);
        const asked = askBound(test, anchor, bound, mapping);
        const limit = test.result(asked);
        const roomy = Math.min(
          4 * Math.max(...anchor.args.map((arg) => (arg.kind === 'space' ? 0 : (lengthOf(arg) ?? 0)))) + 256,
          300_000,
        );
        const isOutput = (index: number): boolean =>
          index === output || index === room || writer.contract.roles[index]?.kind === 'cell';
        const inputs = anchor.args.map((arg, index) => (isOutput(index) ? undefined : arg));
        const written = test.add(writer, inputs, roomy);
        const made = need(test.outputs(written).find(({ slot }) => slot.position === output));
        const length = lengthOfValue(made);
        test.assume(
          test.succeeded(asked),
          test.succeeded(written),
          test.isWhole(written, made),
          binary(limit, '>=', literal(0)),
        );
        const exactly = anyOf(
          binary(length, '==', limit),
          ...(isCounted || terminates ? [binary(binary(length, '+', literal(1)), '==', limit)] : []),
        );
        const includes = isCounted && !isLeftOut && !made.length;
        test.check('size', isExact ? exactly : binary(length, includes ? '<' : '<=', limit));
        const isPure = traits.typeOf(writer) === undefined || traits.isQuery(writer);
        if (room < 0 || !writer.contract.failure || isLeftOut || (terminates && !isCounted) || !isPure) return;
        const tight = test.add(writer, inputs.with(room, refTo({ step: asked.id })), roomy);
        test.check('room', test.succeeded(tight), allOf(binary(length, '<=', limit), binary(length, '>', literal(0))));
      },
    };
  },
};
