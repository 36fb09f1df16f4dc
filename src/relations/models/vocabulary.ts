// All the meanings that a function of a collection may have. Of two that explain a function equally well, the earlier
// is taken.
import { additionMeanings } from './additions.js';
import { countOf, isOnLine, type Layout, MOST_ROWS, rowsOf } from './contents.js';
import { figuresOf, type RowMeaning, type Slot } from './meaning.js';
import { lineMeaningsOf } from './runs.js';
import { selectionMeanings } from './selections.js';
import { TEXT_MEANINGS } from './texts.js';
import { asking, changing, wholeMeanings } from './wholes.js';

export interface RowVocabulary {
  readonly meanings: ReadonlyMap<string, RowMeaning>;
  readonly figures: ReturnType<typeof figuresOf>;
}

/** For such as `reserve` and `compact`. */
const KEEPS = 'leaves the contents as they are';

/** As `reversed()` is to `reverse()`. */
const onCopy = (meaning: RowMeaning): RowMeaning => ({
  name: `works on a copy, and there ${meaning.name}`,
  slots: meaning.slots,
  changes: false,
  isOnCopy: true,
  apply(rows, args, bounds) {
    const effect = meaning.apply(rows, args, bounds);
    return effect && { tag: 'done', edge: effect.edge, picked: effect.rows ?? rows };
  },
});

/** As in `union(result, a, b)`. */
const fromTwo = (meaning: RowMeaning): RowMeaning =>
  changing(
    `starts from the items of another, and ${meaning.name}`,
    ['items', 'items'],
    (_, [first, ...rest], bounds) => {
      const effect = meaning.apply(rowsOf(first), rest, bounds);
      return effect && { tag: 'done', edge: effect.edge, rows: effect.rows };
    },
  );

/** Asking a bounded object for room may move its bound. */
const keeping = (slots: Slot[]): RowMeaning =>
  changing(
    `${KEEPS}${slots.length > 0 ? ', whatever room it is asked for' : ''}`,
    slots,
    (_, [count], { capacity, universe }) =>
      count === undefined || ((capacity ?? universe) === undefined && countOf(count) < 2 * MOST_ROWS)
        ? { tag: 'done', edge: count === 0n ? 'empty' : undefined }
        : undefined,
  );

export const AS_ON_TWIN = asking('answers alike wherever the contents are alike', [], () => ({ tag: 'done' }));

export const isKeeping = ({ name }: RowMeaning): boolean => name.startsWith(KEEPS);

function build(layout: Layout): RowVocabulary {
  const built = [
    ...additionMeanings(layout),
    ...wholeMeanings(layout),
    ...(layout.isBytes ? TEXT_MEANINGS : isOnLine(layout) ? lineMeaningsOf(layout) : []),
  ];
  const changers = built.filter(({ changes, slots }) => changes && !slots.includes('peer') && !slots.includes('limit'));
  const all = [
    ...[keeping([]), keeping(['count']), AS_ON_TWIN],
    ...selectionMeanings(layout),
    ...built,
    ...changers.map(onCopy),
    ...changers.filter(({ slots }) => slots.join() === 'items').map(fromTwo),
  ];
  return { meanings: new Map(all.map((each) => [each.name, each])), figures: figuresOf(layout) };
}

const byLayout = new WeakMap<Layout, RowVocabulary>();
const byShape = new Map<string, RowVocabulary>();

/** No meaning depends on the domains of the columns, which experiments go on to widen. */
export function vocabularyOf(layout: Layout): RowVocabulary {
  const known = byLayout.get(layout);
  if (known) return known;
  const shape = [
    layout.isBytes,
    layout.order,
    layout.keys,
    layout.hasHandles,
    ...layout.columns.map(({ sort }) => sort),
  ].join();
  const vocabulary = byShape.get(shape) ?? build(layout);
  byShape.set(shape, vocabulary);
  byLayout.set(layout, vocabulary);
  return vocabulary;
}
