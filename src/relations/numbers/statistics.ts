// The vocabulary of figures that sum up a list of numbers.
import { type Exact, squareRoot, ZERO } from './exact.js';
import type { Meaning } from './meanings.js';

type List = readonly Exact[];

const total = (list: List): Exact => list.reduce((sum, each) => sum.add(each), ZERO);
const mean = (list: List): Exact => total(list).div(list.length);
const sorted = (list: List): Exact[] => list.toSorted((a, b) => a.compare(b));

function variance(list: List, lost: number): Exact | undefined {
  const middle = mean(list);
  return list.length > 1 ? total(list.map((each) => each.sub(middle).pow(2))).div(list.length - lost) : undefined;
}

const figure = (name: string, words: string, of: (list: List) => Exact | undefined): Meaning => ({
  name,
  phrase: `the ${name} of the numbers given as $0`,
  words,
  operands: ['list'],
  gives: 'number',
  of: (list) => (list.length > 0 ? of(list) : undefined),
});

export const STATISTICS: readonly Meaning[] = [
  figure('total', 'sum total', total),
  figure('mean', 'mean average avg', mean),
  figure('minimum', 'min minimum smallest lowest', (list) => sorted(list)[0]),
  figure('maximum', 'max maximum largest highest', (list) => sorted(list).at(-1)),
  figure('range', 'range span spread', (list) =>
    sorted(list)
      .at(-1)
      ?.sub(sorted(list)[0] ?? ZERO),
  ),
  figure('median', 'median', (list) => mean(sorted(list).slice((list.length - 1) >> 1, (list.length >> 1) + 1))),
  ...['population', 'sample'].flatMap((kind, lost) => [
    figure(`${kind} variance`, 'var variance', (list) => variance(list, lost)),
    figure(`${kind} standard deviation`, 'stddev stdev std sd deviation', (list) => {
      const square = variance(list, lost);
      return square && squareRoot(square);
    }),
  ]),
];
