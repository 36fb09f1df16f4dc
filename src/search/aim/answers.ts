// What a sequence's last call gives, in each form in which a report might quote it.
import { allOf, binary, builtin, type Expression, FALSE, literal, valueAt } from '../../program/expression.js';
import { exactly, integerOf, isInteger } from '../../program/integers.js';
import type { Trace } from '../../program/observation.js';
import { keyOf, nextId, type Ref, refAt, refIn, refTo, type Step } from '../../program/sequence.js';
import type { ApiTraits } from '../../relations/traits.js';
import { Builder } from '../builder.js';
import type { Generator } from '../generator.js';
import { observersOf } from '../observer-calls.js';
import type { ToldValue } from './account.js';

/** One text, one number, or the numbers of a struct. */
export interface Answer {
  readonly refs: readonly Ref[];
  readonly isText: boolean;
}

const ROOM = 256;
/** A margin below this share of its number would be lost in printing. */
const NEGLIGIBLE = 1e-12;

function answersOf(traits: ApiTraits, { id, op }: Step): Answer[] {
  const callable = traits.spec.get(op);
  const outputs = traits.dataflow(callable).outputs.filter(({ kind }) => kind === 'number' || kind === 'bytes');
  return [
    ...outputs.map(({ kind, position }) => ({ refs: [refAt(id, position)], isText: kind === 'bytes' })),
    ...(callable.operation.result.kind === 'int' ? [{ refs: [{ step: id }], isText: false }] : []),
  ];
}

/** The steps, then calls that print and read the object that the last one made or changed, and all that these give. */
export function withAnswers(
  generator: Generator,
  traits: ApiTraits,
  own: readonly Step[],
): { steps: readonly Step[]; answers: Answer[] } {
  const [last, builder] = [own.at(-1), new Builder(generator, nextId(own), 2 * own.length + 24)];
  for (const step of own) builder.keep(step);
  if (!last) return { steps: own, answers: [] };
  const callable = traits.spec.get(last.op);
  const { outputs, subject } = traits.dataflow(callable);
  const position = outputs.find(({ kind }) => kind === 'object')?.position;
  const made = position === undefined ? undefined : (refIn(last.args[position]) ?? refAt(last.id, position));
  const object = builder.lifetimes.find(made ? refTo(made) : traits.isQuery(callable) ? undefined : last.args[subject]);
  const { all = [], printers = [] } = object ? observersOf(generator.catalogue, traits, object) : {};
  const observe = (observers: typeof all): Step[] =>
    observers
      .filter((each) => traits.dataflow(each).inputs.length === 0)
      .flatMap((each) => {
        const given = each.contract.roles.map(({ kind }, index) =>
          kind === 'output'
            ? ({ kind: 'space', size: ROOM } as const)
            : index === traits.dataflow(each).subject && object
              ? refTo(object.ref)
              : undefined,
        );
        return builder.complete(each, given, Number.POSITIVE_INFINITY) ?? [];
      });
  const printed = observe(printers).flatMap((step) => answersOf(traits, step).filter(({ isText }) => isText));
  const fields = observe(
    all.filter(({ operation }) => operation.kind === 'read' && operation.result.kind !== 'pointer'),
  );
  const record = fields.length > 0 ? [{ refs: fields.map(({ id }) => ({ step: id })), isText: false }] : [];
  return { steps: builder.steps, answers: [...answersOf(traits, last), ...record, ...printed] };
}

/** Whether the value has the form of the answer. */
export const fitsAnswer = ({ refs, isText }: Answer, { numbers, constant, isTruth }: ToldValue): boolean =>
  isText ? !constant && !isTruth : numbers.length === refs.length;

const isTrue = ({ isTruth, numbers }: ToldValue): boolean => isTruth === true && numbers[0]?.value === 1;

export function isAnswer(trace: Trace, answer: Answer, value: ToldValue): boolean {
  return (
    fitsAnswer(answer, value) &&
    answer.refs.every((ref, index) => {
      const [seen, told] = [trace.values.get(keyOf(ref)), value.numbers[index]];
      if (seen?.kind === 'text' || seen?.kind === 'bytes') return answer.isText && seen.text === value.text;
      if (!told) return false;
      if (seen?.kind === 'float') return Math.abs(seen.value - told.value) <= (value.margin ?? 0);
      if (seen?.kind !== 'int') return false;
      // C's predicates may give any positive number for true. A negative one is likelier an error.
      return isTrue(value) ? seen.value > 0n : isInteger(told) && seen.value === integerOf(told);
    })
  );
}

function numberIs(seen: Expression, value: ToldValue, index: number): Expression {
  const [told = exactly(0n), margin = 0] = [value.numbers[index], value.margin];
  if (isTrue(value)) return binary(seen, '>', FALSE);
  const end = (side: number): Expression => literal(Number((told.value + side * margin).toPrecision(15)));
  return margin > NEGLIGIBLE * Math.abs(told.value)
    ? allOf(binary(seen, '>=', end(-1)), binary(seen, '<=', end(1)))
    : binary(seen, '==', { ...told, name: value.constant });
}

/** That the answer is this value. */
export const answerIs = ({ refs, isText }: Answer, value: ToldValue): Expression =>
  allOf(
    ...refs.map((ref, index) =>
      isText
        ? builtin('same_text', valueAt(ref), { kind: 'text', text: value.text })
        : numberIs(valueAt(ref), value, index),
    ),
  );
