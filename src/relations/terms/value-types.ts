// What a library offers for a type of value: ways to tell a proper one, to compare two, and to look into one.
import { saying } from '../../contracts/docs/phrases.js';
import { isNumber } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
import { mentions, named } from '../../program/lexicon.js';
import { areNamedAsPair } from '../codec.js';
import { isComparer, isOrdering, isReadBack } from '../equality.js';
import type { ApiTraits } from '../traits.js';
import { canFail, isBinary, isClosed, type ValueFunction, valueFunction, valueFunctions } from './functions.js';

interface ValueType {
  /** True of a proper value. */
  readonly validator?: ValueFunction;
  /** Gives 0, or false, unless the value stands for an error. */
  readonly errorGetter?: ValueFunction;
  /** True of a value that holds nothing. There may be many such, which differ in their fields. */
  readonly emptiness?: ValueFunction;
  readonly equality?: ValueFunction;
  /** Answers with a sign. */
  readonly ordering?: ValueFunction;
  readonly less?: ValueFunction;
  /** Makes one from a text. */
  readonly parser?: ValueFunction;
  /** The library makes such values and may refuse to, but has no check for one that was filled by hand. */
  readonly isGuarded?: boolean;
  /** Fields and functions that take only the value, and give numbers or bytes. */
  readonly parts: readonly ValueFunction[];
  /** What two values are compared by, if the library does not compare them. */
  readonly views: readonly Callable[];
}

const MOST_VIEWS = 8;

export const isValidator = (f: ValueFunction): boolean =>
  f.isPredicate && f.ins.length === 1 && f.does('validates') && !f.does('denies');

export const answersWithSign = (traits: ApiTraits, f: ValueFunction): boolean =>
  isBinary(f) && !f.isPredicate && isComparer(traits, f.callable) && isOrdering(traits, f.callable);

/** The library's function that brings a text into its normal form, if it has just one. */
export const normaliserOf = (traits: ApiTraits): ValueFunction | undefined =>
  traits.memoized('normaliser', () => {
    const all = valueFunctions(traits).filter(
      (f) => f.ins.length === 1 && f.ins[0]?.kind === 'bytes' && isClosed(f) && f.does('normalises'),
    );
    return all.length === 1 ? all[0] : undefined;
  });

/** Whether it turns a value into a number from which another function makes the value again. */
export const isConversion = (traits: ApiTraits, f: ValueFunction): boolean =>
  f.ins.length === 1 &&
  f.ins[0]?.kind === 'object' &&
  f.outs[0]?.kind === 'number' &&
  valueFunctions(traits).some((g) => g.ins.length === 1 && areNamedAsPair(traits, f.callable, g.callable));

/** Whether it adds or measures in the value's own steps, and reports a result that is out of range. */
export const isPlainStep = (traits: ApiTraits, f: ValueFunction): boolean =>
  canFail(f) && traits.nouns(f.callable, 'advances', 'subtracts') === '';

export const speaksOfUnicode = (traits: ApiTraits): boolean =>
  traits.memoized('unicode', () =>
    traits.calls.some((each) => /utf|unicode/i.test(each.name) || saying([each], /\butf|unicode/i, 'general')),
  );

function viewsOf(traits: ApiTraits, type: string, unary: readonly ValueFunction[]): Pick<ValueType, 'parts' | 'views'> {
  const own = traits.spec.callables.filter(
    (each) => each.params.length === 1 && !each.contract.unusable && traits.typeOf(each) === type,
  );
  const fields = own.filter(
    ({ operation }) =>
      operation.kind === 'read' &&
      isNumber(operation.result) &&
      !('live' in operation.field) &&
      !mentions('hidden', `${operation.record.doc} ${operation.field.section}`) &&
      !named('unspecified', operation.field.name),
  );
  const record = fields[0]?.operation.kind === 'read' ? fields[0].operation.record : undefined;
  const shows = ({ outs: [out], callable }: ValueFunction): boolean =>
    out !== undefined && out.kind !== 'object' && (!traits.isUnspecified(callable) || isReadBack(traits, callable));
  const texts = (f: ValueFunction): number => Number(f.outs[0]?.kind === 'bytes');
  const getters = unary.filter(shows).sort((a, b) => texts(b) - texts(a));
  const parts = [...getters, ...fields.flatMap((each) => valueFunction(traits, each) ?? [])];
  if (record?.fields?.length === fields.length && !record.unionMembers) return { parts, views: fields };
  const ofContainer = own.filter(
    (each) => each.operation.kind === 'helper' && traits.dataflow(each).outputs.some(({ kind }) => kind !== 'object'),
  );
  return { parts, views: [...getters.map(({ callable }) => callable), ...ofContainer].slice(0, MOST_VIEWS) };
}

export function valueType(traits: ApiTraits, type: string | undefined): ValueType {
  return traits.memoized(`value type ${type}`, () => {
    if (type === undefined) return { parts: [], views: [] };
    const own = valueFunctions(traits).filter(({ ins }) => ins.every(({ object }) => object === type));
    const [unary, binary] = [own.filter(({ ins }) => ins.length === 1), own.filter(({ ins }) => ins.length === 2)];
    const givesCode = (f: ValueFunction): boolean => f.callable.operation.result.kind === 'int';
    return {
      validator: unary.find(isValidator),
      isGuarded:
        !unary.some(isValidator) &&
        valueFunctions(traits).some(
          (f) => f.outs[0]?.object === type && canFail(f) && f.ins.every(({ object }) => object === undefined),
        ),
      errorGetter: unary.find((f) => givesCode(f) && f.does('flawed')),
      emptiness: unary.find((f) => givesCode(f) && traits.nouns(f.callable, 'accessor') === 'empty'),
      equality: binary.find((f) => isComparer(traits, f.callable) && !isOrdering(traits, f.callable)),
      ordering: binary.find((f) => answersWithSign(traits, f)),
      less: binary.find((f) => f.isPredicate && ownName(f.name) === 'less'),
      parser: valueFunctions(traits).find(
        (f) => f.ins.length === 1 && f.ins[0]?.kind === 'bytes' && f.outs[0]?.object === type && f.does('compiles'),
      ),
      ...viewsOf(traits, type, unary),
    };
  });
}
