// What a library offers for a type of value: ways to tell a proper one, to compare two, and to look into one.
import { saying } from '../../contracts/docs/phrases.js';
import { isNumber } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
import { mentions, named } from '../../program/lexicon.js';
import { isComparer, isOrdering } from '../equality.js';
import type { ApiTraits } from '../traits.js';
import { isBinary, isClosed, type ValueFunction, valueFunctions } from './functions.js';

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
  /** Fields and functions that take only the value, and give numbers or bytes. */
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

export const speaksOfUnicode = (traits: ApiTraits): boolean =>
  traits.memoized('unicode', () =>
    traits.calls.some((each) => /utf|unicode/i.test(each.name) || saying([each], /\butf|unicode/i, 'general')),
  );

function viewsOf(traits: ApiTraits, type: string, unary: readonly ValueFunction[]): Callable[] {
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
  if (record?.fields?.length === fields.length && !record.unionMembers) return fields;
  const shows = ({ outs: [out], callable }: ValueFunction): boolean =>
    out !== undefined && out.kind !== 'object' && !traits.isUnspecified(callable);
  const texts = (f: ValueFunction): number => Number(f.outs[0]?.kind === 'bytes');
  return [
    ...unary
      .filter(shows)
      .sort((a, b) => texts(b) - texts(a))
      .map(({ callable }) => callable),
    // Those of a standard container.
    ...own.filter(
      (each) => each.operation.kind === 'helper' && traits.dataflow(each).outputs.some(({ kind }) => kind !== 'object'),
    ),
  ].slice(0, MOST_VIEWS);
}

export function valueType(traits: ApiTraits, type: string | undefined): ValueType {
  return traits.memoized(`value type ${type}`, () => {
    if (type === undefined) return { views: [] };
    const own = valueFunctions(traits).filter(({ ins }) => ins.every(({ object }) => object === type));
    const [unary, binary] = [own.filter(({ ins }) => ins.length === 1), own.filter(({ ins }) => ins.length === 2)];
    const givesCode = (f: ValueFunction): boolean => f.callable.operation.result.kind === 'int';
    return {
      validator: unary.find(isValidator),
      errorGetter: unary.find((f) => givesCode(f) && f.does('flawed')),
      emptiness: unary.find((f) => givesCode(f) && traits.nouns(f.callable, 'accessor') === 'empty'),
      equality: binary.find((f) => isComparer(traits, f.callable) && !isOrdering(traits, f.callable)),
      ordering: binary.find((f) => answersWithSign(traits, f)),
      less: binary.find((f) => f.isPredicate && ownName(f.name) === 'less'),
      parser: valueFunctions(traits).find(
        (f) => f.ins.length === 1 && f.ins[0]?.kind === 'bytes' && f.outs[0]?.object === type && f.does('compiles'),
      ),
      views: viewsOf(traits, type, unary),
    };
  });
}
