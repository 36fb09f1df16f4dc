// What a sequence's last call gives, in each form in which a report might quote it.
import { allOf, binary, builtin, type Expression, valueAt } from '../../program/expression.js';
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

export function isAnswer(trace: Trace, answer: Answer, value: ToldValue): boolean {
  return (
    fitsAnswer(answer, value) &&
    answer.refs.every((ref, index) => {
      const [seen, told] = [trace.values.get(keyOf(ref)), value.numbers[index]];
      if (seen?.kind === 'text' || seen?.kind === 'bytes') return answer.isText && seen.text === value.text;
      if (!told) return false;
      if (seen?.kind === 'int') return isInteger(told) && seen.value === integerOf(told);
      return seen?.kind === 'float' && seen.value === told.value;
    })
  );
}

/** That the answer is this value. */
export const answerIs = ({ refs, isText }: Answer, { text, numbers, constant }: ToldValue): Expression =>
  allOf(
    ...refs.map((ref, index) =>
      isText
        ? builtin('same_text', valueAt(ref), { kind: 'text', text })
        : binary(valueAt(ref), '==', { ...(numbers[index] ?? exactly(0n)), name: constant }),
    ),
  );
