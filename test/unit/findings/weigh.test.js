import { expect, test } from 'vitest';
import { confidenceOf, sign, standingsOf, weigh } from '../../../src/findings/weigh.js';
import { WEIGHTS } from '../../../src/findings/weights.js';

const named = (...names) => names.map((name) => sign(name, `about ${name}`));

test('the confidence is the logistic of the weights, and a sign counts once', () => {
  const weights = { 'kind:leak': 1, own: Math.log(3) - 1, other: -Math.log(9) };
  expect(confidenceOf('leak', [{ name: 'own' }, { name: 'own' }], weights)).toBeCloseTo(0.75);
  expect(confidenceOf('leak', [{ name: 'own' }, { name: 'other' }], weights)).toBeCloseTo(0.25);
});

test('the reasons are the three heaviest signs, and only what is no finding has a doubt', () => {
  const signs = named('documented', 'own-memory', 'unread-demand', 'documented-value');
  expect(weigh('crash', [false, ...signs, undefined])).toMatchObject({
    reasons: [
      { side: 'for', text: 'about documented-value' },
      { side: 'against', text: 'about unread-demand' },
      { side: 'for', text: 'about own-memory' },
    ],
    doubt: undefined,
  });
  expect(weigh('crash', signs.slice(0, 3)).doubt).toBe('about unread-demand');
});

test('no sign is a veto', () => {
  const strongest = named('own-memory', 'documented-value', 'passed-checks', 'worked-before');
  const vetoes = Object.keys(WEIGHTS).filter((name) => weigh('crash', [...strongest, ...named(name)]).doubt);
  expect(vetoes).toEqual([]);
});

test('a group stands as its likeliest member, and five doubtful groups are listed', () => {
  const judged = [0.1, 0.9, 0.2, 0.41, 0.6, 0.5, 0.55, 0.65, 0.45].map((confidence, index) => ({
    confidence,
    group: Math.max(1, index),
  }));
  expect(standingsOf(judged)).toEqual([...['finding', 'finding', 'dropped', 'dropped'], ...Array(5).fill('doubtful')]);
});
