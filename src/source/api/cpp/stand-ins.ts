// Parameters for which a test gives something plainer: the end of a range, an iterator, a braced list.
import { type ApiFunction, isText, type Param, pointee } from '../../../program/api.js';
import { SIZE } from '../../../program/c-types.js';
import { ownName } from '../../../program/cpp-name.js';
import { named } from '../../../program/lexicon-names.js';

const EDITS = /^(erase|remove|insert|emplace)$/i;

const replaced = (source: ApiFunction, index: number, text: string, ...params: Param[]): ApiFunction => ({
  ...source,
  pattern: source.pattern?.replace(new RegExp(`\\$${index}\\b`), () => text),
  params: source.params.toSpliced(index, 1, ...params),
});

/** The end of a range of characters is given as its length. */
export function withRanges(source: ApiFunction): ApiFunction {
  return source.params.reduce((changed, { name, type }, index) => {
    const start = source.params[index - 1];
    const isEnd =
      isText(type) &&
      !type.cpp &&
      start?.type.spelling === type.spelling &&
      named('rangeEnd', name) &&
      (['rangeStart', 'key', 'text'] as const).some((concept) => named(concept, start.name));
    return isEnd && pointee(type)?.isConst
      ? replaced(changed, index, `$${index - 1} + $${index}`, { name: 'length', type: SIZE })
      : changed;
  }, source);
}

/**
 * An iterator into the method's own object is given as its distance from `begin()`, which `size()` can bound.
 * `iterators` are the positions of such parameters. Undefined if they may be another object's.
 */
export function withPlaces(source: ApiFunction, iterators: readonly number[]): ApiFunction | undefined {
  const name = ownName(source.name);
  const removes = /^(erase|remove)$/i.test(name);
  if (!EDITS.test(name) || iterators.join() !== (removes && iterators.length === 2 ? '1,2' : '1')) return undefined;
  const place = removes && iterators.length === 1 ? 'element' : 'gap';
  return iterators.reduce(
    (changed, index) =>
      replaced(changed, index, `std::next($0.begin(), $${index})`, {
        name: index === 1 ? 'position' : 'end_position',
        type: SIZE,
        place,
      }),
    source,
  );
}

/** A last parameter that is an `initializer_list` is given as two items. */
export function withList(source: ApiFunction, item: Param['type'], spelling: string): ApiFunction {
  const index = source.params.length - 1;
  const items = ['first_item', 'second_item'].map((name) => ({ name, type: item, isExact: true }));
  return replaced(source, index, `${spelling}{$${index}, $${index + 1}}`, ...items);
}
