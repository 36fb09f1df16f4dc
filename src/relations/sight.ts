// All that can be seen of an object: the calls that show it, and the parts of what they give.
import { saying } from '../contracts/docs/phrases.js';
import type { Callable } from '../program/api-spec.js';
import { isPathRole } from '../program/contract.js';
import { mentions } from '../program/lexicon.js';
import { number } from '../program/sequence.js';
import type { ApiTraits } from './traits.js';

/** The relation whose laws say which functions were found only to answer. */
export const QUERY = 'query-changes-nothing';

/** What a dump is given for where to start, and for how much. */
export const DUMPED = 1000;
export const WHOLE = [{ arg: number(0) }, { arg: number(DUMPED) }];

const MOST_INPUTS = 4;

/** The public fields of a struct, and the accessors of a standard type, such as the size and items of a vector. */
export function partsOf(traits: ApiTraits, type: string | undefined): readonly Callable[] {
  const isPart = (each: Callable): boolean => {
    const { operation } = each;
    return operation.kind === 'read'
      ? operation.record.name === type && !mentions('hidden', `${operation.record.doc} ${operation.field.section}`)
      : operation.kind === 'helper' &&
          operation.form === 'method' &&
          traits.typeOf(each) === type &&
          traits.isConst(each);
  };
  return traits.memoized(`parts ${type}`, () =>
    traits.spec.callables.filter((each) => !each.contract.unusable && isPart(each)),
  );
}

/** Whether it takes only its object and a few plain values, and tells something. */
export function isQuestion(traits: ApiTraits, callable: Callable): boolean {
  const { inputs, outputs } = traits.dataflow(callable);
  return (
    callable.operation.form !== 'constructor' &&
    callable.contract.roles.every((role) => role.kind !== 'callback' && !isPathRole(role)) &&
    outputs.every(({ object }) => object !== traits.typeOf(callable)) &&
    inputs.length <= MOST_INPUTS &&
    inputs.every(({ kind }) => kind === 'number' || kind === 'bytes') &&
    (outputs.length > 0 || callable.operation.result.kind === 'int')
  );
}

/** Whether it is meant only to read its object, or an experiment found that it does. */
export const onlyAsks = (traits: ApiTraits, callable: Callable): boolean =>
  traits.isQuery(callable) || (callable.contract.laws ?? []).some(({ relation }) => relation === QUERY);

/** Whether two objects with the same contents may answer differently. A name says little of one that takes a key. */
export const isIncidental = (traits: ApiTraits, callable: Callable): boolean =>
  traits.isUnspecified(callable) &&
  (traits.dataflow(callable).inputs.length === 0 || saying([callable], 'accident') !== undefined);

/** Whether it counts changes, as a version number does, so that two histories with one outcome differ in it. */
export const isChangeCounter = (traits: ApiTraits, callable: Callable): boolean =>
  traits.isQuery(callable) &&
  (traits.does(callable, 'revision') || saying([callable], 'everGreater', 'own') !== undefined);

/**
 * Every call and field that may show what an object holds. Some show only how it is stored, so they are used only by
 * rules whose exceptions an experiment has found.
 */
export const allObservers = (traits: ApiTraits, type: string | undefined): readonly Callable[] =>
  traits.memoized(`all observers ${type}`, () =>
    [
      ...traits.on(type).filter((each) => onlyAsks(traits, each) && isQuestion(traits, each)),
      ...partsOf(traits, type),
    ].filter((each) => !isIncidental(traits, each)),
  );

/** The calls that hand over the next item of a container or a cursor, and can tell that there is none. */
export const drainsOf = (traits: ApiTraits, type: string | undefined): readonly Callable[] =>
  traits.memoized(`drains ${type}`, () =>
    traits.on(type).filter((each) => {
      const { inputs, outputs } = traits.dataflow(each);
      const canRefuse = each.contract.failure !== undefined || outputs[0]?.object?.startsWith('std::optional<');
      const isItem = outputs.length > 0 && outputs.every(({ object }) => object !== type);
      return inputs.length === 0 && isItem && canRefuse && isQuestion(traits, each) && !traits.isConst(each);
    }),
  );

/** Whether it gives the whole of an object, as text, bytes or a vector. It may take where to start, and how much. */
export function isDump(traits: ApiTraits, callable: Callable): boolean {
  const { inputs, outputs } = traits.dataflow(callable);
  const [output] = outputs;
  return (
    outputs.length === 1 &&
    (output?.kind === 'bytes' || output?.object?.startsWith('std::vector<') === true) &&
    inputs.length <= 2 &&
    inputs.every(({ type }) => type.kind === 'int') &&
    isQuestion(traits, callable) &&
    onlyAsks(traits, callable)
  );
}
